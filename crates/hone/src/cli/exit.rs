//! How a command ends.

use std::io;

use hone_host::Reply;
use hone_model::{Error, ErrorCode};
use serde::Deserialize;
use serde_json::Value;

use super::paths::Paths;
use super::{print, terminal};

pub type Outcome<T = Exit> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Done = 0,
    /// The question was answered, and the answer is that nothing matches or that the code has errors.
    Negative = 1,
    BadRequest = 2,
    Refused = 3,
    Unusable = 4,
    Fault = 5,
}

pub struct Failure {
    pub envelope: Value,
    /// How to show the places that it lists.
    pub paths: Box<Paths>,
}

impl Failure {
    pub fn exit(&self) -> Exit {
        use ErrorCode::*;
        match ErrorCode::deserialize(&self.envelope["error"]["code"]).unwrap_or(UnhandledException) {
            UnhandledException | PluginFailed => Exit::Fault,
            DocumentNotFound | ProjectNotFound | SymbolNotFound | LocationNotFound => Exit::Negative,
            InvalidRequest
            | InvalidRange
            | WorkspaceNotOpen
            | WorkspaceSelectorRequired
            | WorkspacePathInvalid
            | DocumentAmbiguous
            | DocumentSelectorInvalid
            | ProjectAmbiguous
            | ProjectSelectorInvalid
            | SymbolAmbiguous
            | SymbolSelectorInvalid
            | LocationAmbiguous
            | LocationSelectorInvalid
            | ActionAmbiguous => Exit::BadRequest,
            WorkerUnavailable
            | WorkspaceLoadFailed
            | WorkspaceNotSupported
            | WorkspaceProjectOutsideRoot
            | WorkspaceChangedDuringLoad
            | WorkspaceOutOfDate
            | RecoveryPending
            | CodeActionsUnavailable
            | CommitLockFailed
            | CommitPreparationFailed
            | CommitFailed
            | SystemFailure => Exit::Unusable,
            _ => Exit::Refused,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { envelope: Reply::from(error).envelope, paths: Box::default() }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Error::new(ErrorCode::SystemFailure, error.to_string()).into()
    }
}

pub fn report(failure: &Failure) {
    terminal::err(&print::failure(&failure.envelope, &failure.paths));
}
