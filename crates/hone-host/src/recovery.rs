//! When unfinished commits are rolled back, and what an unresolved one forbids.

use std::path::Path;

use hone_commit::{RecoveryRecord, RecoveryState, Store};
use hone_model::{Error, ErrorCode, Result};
use parking_lot::Mutex;

use crate::Config;
use crate::policy::Policy;

pub(crate) struct Recovery {
    store: Store,
    /// An inspection-only host writes no source file, not even to restore it.
    may_restore: bool,
    /// The commits that this process rolled back. Their records are gone from the store.
    restored: Mutex<Vec<RecoveryRecord>>,
}

impl Recovery {
    pub fn start(config: &Config, policy: &Policy) -> Result<Self> {
        let store = Store::open(&config.state_directory, policy.allowed_roots());
        let store = store.map_err(|error| Error::invalid_request(error.to_string()))?;
        let recovery =
            Self { store, may_restore: config.recovers && config.mode.allows_mutation(), restored: Mutex::default() };
        if recovery.may_restore {
            recovery.run()?;
        }
        Ok(recovery)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn records(&self) -> Result<Vec<RecoveryRecord>> {
        Ok([self.restored.lock().clone(), self.store.list().map_err(unreadable)?].concat())
    }

    /// Fails if files in `root` may still be half changed after whatever recovery is allowed.
    pub fn clear_the_way(&self, root: &Path) -> Result<()> {
        let records = if self.may_restore { self.run()? } else { self.store.list().map_err(unreadable)? };
        let Some(record) = records.iter().find(|record| record.blocks(root)) else { return Ok(()) };
        let remedy = if self.may_restore { "`hone doctor`" } else { "`hone doctor --recover`" };
        let message = format!("An earlier commit may have left files half changed: {record}. Run {remedy}.");
        Err(Error::new(ErrorCode::RecoveryPending, message))
    }

    fn run(&self) -> Result<Vec<RecoveryRecord>> {
        let records = self.store.recover().map_err(unreadable)?;
        self.restored.lock().extend(records.iter().filter(|record| record.state == RecoveryState::Restored).cloned());
        Ok(records)
    }
}

fn unreadable(error: hone_commit::FileError) -> Error {
    Error::new(ErrorCode::RecoveryPending, format!("Unfinished commits cannot be checked for: {error}."))
}
