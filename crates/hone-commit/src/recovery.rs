//! Finishing or undoing commits whose process is gone.

use std::collections::BTreeMap;
use std::io;

use crate::error::{Context, FileError, FileResult};
use crate::journal::Journal;
use crate::lock::{CommitLock, patiently};
use crate::record::{Record, RecordFile, Stage};
use crate::store::{RecoveryRecord, RecoveryState, Store};
use crate::tree::{NotRestored, Tree, Undo};

impl Store {
    /// Rolls back every unfinished commit that it may, and reports each record with its outcome. Those reported as
    /// `Restored` are gone; those that are live or have an obstacle are untouched.
    ///
    /// With no records, this lists one empty directory and takes no lock.
    pub fn recover(&self) -> Result<Vec<RecoveryRecord>, FileError> {
        let mut by_id = BTreeMap::new();
        for file in RecordFile::scan(&self.records)? {
            if file.is_record() || !by_id.contains_key(&file.id) {
                by_id.insert(file.id.clone(), file);
            }
        }
        Ok(by_id.values().filter_map(|file| self.recover_one(file)).collect())
    }

    fn recover_one(&self, file: &RecordFile) -> Option<RecoveryRecord> {
        let live = file.has_live_owner();
        let seen = if file.is_record() { self.inspect(file, live).map(|(report, _)| report) } else { None };
        if live || seen.as_ref().is_some_and(|report| report.obstacle.is_some()) {
            return seen;
        }
        let (mut record, file) = match Record::claim(self, &file.id) {
            Ok(Some(claimed)) => claimed,
            Ok(None) => return self.inspect(file, true).filter(|_| file.is_record()).map(|(report, _)| report),
            Err(error) => return seen.map(|report| failed(report, &error.into())),
        };
        let Some(file) = file else {
            // At most a torn journal, from a commit that wrote nothing else. It blocks nobody if it stays.
            let _ = record.remove();
            return None;
        };
        let (mut report, journal) = self.inspect(&file, false)?;
        let Some(journal) = journal else { return Some(report) };
        if let Err(problem) = self.finish(&mut record, &journal) {
            return Some(failed(report, &problem));
        }
        report.message = None;
        if report.state != RecoveryState::Committed {
            report.state = RecoveryState::Restored;
        }
        Some(report)
    }

    fn finish(&self, record: &mut Record, journal: &Journal) -> Result<(), NotRestored> {
        let _lock = wait_for_lock(journal)?;
        let tree = Tree::new(&*self.disk, &record.id, journal);
        match record.stage {
            Stage::Writing | Stage::Prepared => roll_back(record, &tree, Undo::Swapped(0)),
            Stage::Applying | Stage::Incomplete => roll_back(record, &tree, Undo::AfterCrash),
            // The rollback is over. A file that holds the new version now was made so by the user.
            Stage::Conflict => tree.check_restored().and_then(|()| roll_back(record, &tree, Undo::Swapped(0))),
            Stage::Committed => {
                record.advance(Stage::Committed)?;
                tree.remove_siblings()?;
                Ok(record.remove()?)
            }
        }
    }
}

fn failed(mut report: RecoveryRecord, problem: &NotRestored) -> RecoveryRecord {
    report.message = Some(problem.to_string());
    report.state = match problem {
        _ if report.state == RecoveryState::Committed => RecoveryState::Committed,
        NotRestored::Conflicts(_) => RecoveryState::RecoveryConflict,
        NotRestored::File(_) => RecoveryState::RecoveryIncomplete,
    };
    report
}

pub(crate) fn wait_for_lock(journal: &Journal) -> FileResult<CommitLock> {
    let lock = patiently(|| CommitLock::try_take(journal))?;
    lock.ok_or_else(|| io::Error::other("another commit is being written there")).to("lock", &journal.root)
}

/// Undoes a commit and removes its record, or keeps the record with the reason as its stage.
pub(crate) fn roll_back(record: &mut Record, tree: &Tree, undo: Undo) -> Result<(), NotRestored> {
    if undo == Undo::Swapped(0) {
        tree.roll_back(undo)?;
        return Ok(record.remove()?);
    }
    // No target is undone while the disk could still say that the commit stands.
    record.advance(if record.stage == Stage::Committed { Stage::Applying } else { record.stage })?;
    tree.roll_back(undo).inspect_err(|problem| {
        // If this fails the record stays at `Applying`, and the next recovery reaches the same verdict.
        let _ = record.advance(match problem {
            NotRestored::Conflicts(_) => Stage::Conflict,
            NotRestored::File(_) => Stage::Incomplete,
        });
    })?;
    Ok(record.remove()?)
}
