//! What can go wrong, told apart by what the caller should do next.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use crate::RecoveryRecord;

#[derive(Debug, Error)]
pub enum CommitError {
    /// Nothing was written; retry.
    #[error("another commit is being written in or around {}", root.display())]
    LockHeld { root: PathBuf },
    /// Nothing was written.
    #[error("the commit lock could not be taken: {0}")]
    LockFailed(FileError),
    /// The disk is not as the plan expects. No change remains, and the outside edit survives.
    #[error("{} {kind}", path.display())]
    Conflict { path: PathBuf, kind: ConflictKind },
    /// No target was touched.
    #[error("nothing was written: {0}")]
    PreparationFailed(FileError),
    /// Nothing was written.
    #[error("{what} is over the limit of {limit_mib} MiB for a commit")]
    Capacity { what: String, limit_mib: usize },
    /// Writing began and was undone; retry.
    #[error("the commit failed and every file was restored: {0}")]
    FailedAndRestored(FileError),
    /// Writing began and could not be undone. The recovery record is kept.
    #[error("commit {commit_id} failed ({cause}) and could not be undone ({problem})")]
    FailedNotRestored { commit_id: String, cause: String, problem: String },
    /// An earlier commit is unresolved. Nothing was written.
    #[error("an earlier commit is unresolved: {}", join(.0))]
    RecoveryPending(Vec<RecoveryRecord>),
}

impl CommitError {
    pub(crate) fn conflict(path: &Path, kind: ConflictKind) -> Self {
        Self::Conflict { path: shown(path), kind }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Error)]
pub enum ConflictKind {
    #[error("was changed on disk")]
    Changed,
    #[error("no longer exists")]
    Missing,
    #[error("already exists")]
    Exists,
    #[error("would be changed in two different ways")]
    ChangedTwice,
}

#[derive(Debug, Error)]
pub enum ResolveError {
    #[error("there is no recovery record {0}")]
    NotFound(String),
    #[error("recovery record {0} is in use by a running process")]
    InUse(String),
    #[error("recovery record {0} concerns files outside the allowed roots")]
    OutsideAllowedRoots(String),
    #[error(transparent)]
    File(#[from] FileError),
}

/// An I/O error together with what was being done, and to which file.
#[derive(Debug, Error)]
#[error("cannot {action} {}: {error}", path.display())]
pub struct FileError {
    pub action: &'static str,
    pub path: PathBuf,
    pub error: io::Error,
}

pub(crate) type FileResult<T = ()> = Result<T, FileError>;

pub(crate) trait Context<T> {
    fn to(self, action: &'static str, path: &Path) -> FileResult<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn to(self, action: &'static str, path: &Path) -> FileResult<T> {
        self.map_err(|error| FileError { action, path: shown(path), error })
    }
}

/// Turns "there is no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// A path as people write it, without the verbatim prefix of Windows.
pub(crate) fn shown(path: &Path) -> PathBuf {
    dunce::simplified(path).to_owned()
}

pub(crate) fn join(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
