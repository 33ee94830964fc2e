//! The tools that the host itself provides.

mod changes;
mod commit;
mod server;
mod transaction;
mod workspace;

use hone_model::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::catalog::{Entry, Traits};
use crate::envelope::Success;
use crate::{CommitValidation, Config, OperationalMode};

/// A request. Its type gives the input schema, and `Data` the output schema.
pub(crate) trait HostTool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const TRAITS: Traits;

    type Data: Serialize + JsonSchema;

    fn run(self, call: &Call) -> Result<Success<Self::Data>>;
}

#[derive(PartialEq, Deserialize, JsonSchema)]
enum Detail {
    Minimal,
    Standard,
    Full,
}

/// The tools that the configuration allows.
pub(crate) fn entries(config: &Config) -> Vec<Entry> {
    let mut entries = vec![
        Entry::of::<server::ServerStatus>(),
        Entry::of::<server::GetErrorDetails>(),
        Entry::of::<workspace::Open>(),
        Entry::of::<workspace::List>(),
        Entry::of::<workspace::Status>(),
        Entry::of::<workspace::Reload>(),
        Entry::of::<workspace::Close>(),
    ];
    let (inspect, commit) = match config.mode {
        OperationalMode::InspectionOnly => return entries,
        OperationalMode::ApprovalRequired => (Entry::of::<commit::Review>(), Entry::of::<commit::CommitReceipt>()),
        _ => (Entry::of::<transaction::Preview>(), Entry::of::<commit::Commit>()),
    };
    entries.extend([Entry::of::<transaction::Start>(), Entry::of::<transaction::History>(), inspect]);
    if config.commit_validation == CommitValidation::NoNewCompilerErrors {
        entries.push(Entry::of::<commit::Validate>());
    }
    entries.extend([commit, Entry::of::<transaction::Rollback>()]);
    entries
}
