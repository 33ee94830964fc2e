//! From a plan to files on disk.

use std::fmt;

use crate::error::{CommitError, shown};
use crate::lock::CommitLock;
use crate::record::{Record, Stage};
use crate::recovery::roll_back;
use crate::tree::{Tree, Undo};
use crate::{Plan, RecoveryRecord, Store};

/// A plan that holds the commit lock, and agreed with the disk once it did.
#[derive(Debug)]
#[must_use = "nothing is written until `apply`"]
pub struct Locked<'a> {
    plan: Plan,
    store: &'a Store,
    _lock: CommitLock,
}

/// A commit whose files are all durably new.
#[derive(Debug)]
pub struct Applied {
    pub commit_id: String,
}

/// The phase that a commit is entering.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Writing the journal and the temporary files.
    Preparing,
    /// Swapping the targets.
    Applying,
    /// Removing the temporary files and the journal.
    Committed,
    /// Undoing, after a failure.
    Restoring,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Plan {
    /// Takes the commit lock without waiting, recovers any commit that died here, and checks the disk again.
    pub fn lock(mut self, store: &Store) -> Result<Locked<'_>, CommitError> {
        let mut lock = CommitLock::take(&self.journal)?;
        if !self.in_the_way(store.list().map_err(CommitError::PreparationFailed)?).is_empty() {
            // Recovery takes the lock of each record's own root, which may lie above or below this one.
            drop(lock);
            self.require_clear(store.recover().map_err(CommitError::PreparationFailed)?)?;
            lock = CommitLock::take(&self.journal)?;
            self.require_clear(store.list().map_err(CommitError::PreparationFailed)?)?;
        }
        self.check()?;
        Ok(Locked { plan: self, store, _lock: lock })
    }

    fn in_the_way(&self, mut records: Vec<RecoveryRecord>) -> Vec<RecoveryRecord> {
        let extent: Vec<_> = self.journal.extent().collect();
        records.retain(|record| record.concerns(&extent));
        records
    }

    fn require_clear(&self, records: Vec<RecoveryRecord>) -> Result<(), CommitError> {
        let mut records = self.in_the_way(records);
        if records.iter().any(|record| record.live) {
            return Err(CommitError::LockHeld { root: shown(&self.journal.root) });
        }
        records.retain(RecoveryRecord::is_unresolved);
        if records.is_empty() { Ok(()) } else { Err(CommitError::RecoveryPending(records)) }
    }
}

impl Locked<'_> {
    /// Writes every file or none. `on_phase` hears the commit's id and each phase as it begins.
    pub fn apply(self, mut on_phase: impl FnMut(&str, Phase)) -> Result<Applied, CommitError> {
        let journal = &self.plan.journal;
        let mut record = Record::new(self.store).map_err(CommitError::PreparationFailed)?;
        let commit_id = record.id.clone();
        let tree = Tree::new(&*self.store.disk, &commit_id, journal);

        on_phase(&commit_id, Phase::Preparing);
        let prepared = record.write(journal).and_then(|()| tree.write_siblings());
        if let Err(error) = prepared.and_then(|()| record.advance(Stage::Applying)) {
            // No target was touched. What cannot be cleared away now is left to recovery, with the record.
            let _ = roll_back(&mut record, &tree, Undo::Swapped(0));
            return Err(CommitError::PreparationFailed(error));
        }

        on_phase(&commit_id, Phase::Applying);
        let mut swapped = 0;
        let applied = tree.swap_in(&mut swapped);
        if let Err(cause) =
            applied.and_then(|()| record.advance(Stage::Committed).map_err(CommitError::FailedAndRestored))
        {
            on_phase(&commit_id, Phase::Restoring);
            return Err(match roll_back(&mut record, &tree, Undo::Swapped(swapped)) {
                Ok(()) => cause,
                Err(problem) => {
                    let cause = match cause {
                        CommitError::FailedAndRestored(error) => error.to_string(),
                        other => other.to_string(),
                    };
                    CommitError::FailedNotRestored { commit_id, cause, problem: problem.to_string() }
                }
            });
        }

        on_phase(&commit_id, Phase::Committed);
        // The commit stands. If tidying fails the record stays, and the next recovery finishes the job.
        let _ = tree.remove_siblings().and_then(|()| record.remove());
        Ok(Applied { commit_id })
    }
}
