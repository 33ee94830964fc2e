//! The steps that change the user's files, forwards and backwards.
//!
//! Each target has one sibling. It holds the new version before the swap and, where the system can exchange files,
//! whatever was at the target after it. A rollback is the same swap the other way.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::content::{Content, parent};
use crate::disk::{Disk, NameChange};
use crate::error::{CommitError, ConflictKind, Context, FileError, FileResult, if_present, join, shown};
use crate::journal::{Entry, Journal};
use crate::plan::difference;

pub(crate) struct Tree<'a> {
    disk: &'a dyn Disk,
    journal: &'a Journal,
    pub slots: Vec<Slot<'a>>,
}

pub(crate) struct Slot<'a> {
    pub entry: &'a Entry,
    sibling: PathBuf,
}

/// Who rolls back, and so how much is known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Undo {
    /// The committing process, which swapped only this many targets.
    Swapped(usize),
    AfterCrash,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NotRestored {
    #[error("{}", describe_conflicts(.0))]
    Conflicts(Vec<PathBuf>),
    #[error(transparent)]
    File(#[from] FileError),
}

fn no_conflicts(mut paths: Vec<PathBuf>) -> Result<(), NotRestored> {
    paths.sort();
    if paths.is_empty() { Ok(()) } else { Err(NotRestored::Conflicts(paths)) }
}

fn describe_conflicts(paths: &[PathBuf]) -> String {
    const SHOWN: usize = 10;
    let names: Vec<_> = paths.iter().take(SHOWN).map(|path| shown(path).display().to_string()).collect();
    let more = if paths.len() > SHOWN { format!(" and {} more", paths.len() - SHOWN) } else { String::new() };
    format!("these files hold changes made outside the commit and were left alone: {}{more}", join(&names))
}

impl Slot<'_> {
    /// Where a rollback builds the old version, so that the sibling is never torn.
    fn scratch(&self) -> PathBuf {
        self.sibling.with_extension("undo.tmp")
    }

    fn is_foreign(&self, content: &Content) -> bool {
        content.exists() && *content != self.entry.old && *content != self.entry.new
    }

    /// Someone else's save, which a swap moved from the target to the sibling.
    pub fn displaced(&self) -> FileResult<Option<Content>> {
        Ok(Some(Content::read(&self.sibling)?).filter(|content| self.is_foreign(content)))
    }
}

impl<'a> Tree<'a> {
    pub fn new(disk: &'a dyn Disk, id: &str, journal: &'a Journal) -> Self {
        let slot = |(index, entry): (usize, &'a Entry)| Slot {
            entry,
            sibling: entry.target.with_file_name(format!(".hone-{id}-{index}.tmp")),
        };
        Self { disk, journal, slots: journal.entries.iter().enumerate().map(slot).collect() }
    }

    pub fn write_siblings(&self) -> FileResult {
        for directory in &self.journal.directories {
            match self.disk.change(NameChange::CreateDirectory(directory)) {
                Err(_) if directory.is_dir() => {}
                result => result.to("create", directory)?,
            }
        }
        self.disk.for_each(&self.slots, |Slot { entry, sibling }| {
            self.disk.write(sibling, &entry.new, entry.attributes).to("write", &entry.target)
        })
    }

    /// Makes every target durably new. Counts the swaps in `swapped`, for a rollback.
    pub fn swap_in(&self, swapped: &mut usize) -> Result<(), CommitError> {
        let failed = CommitError::FailedAndRestored;
        for slot in &self.slots {
            let Entry { target, old, new, .. } = slot.entry;
            let check = || match difference(old, &Content::read(target).map_err(failed)?) {
                Some(kind) => Err(CommitError::conflict(target, kind)),
                None => Ok(()),
            };
            check()?;
            if let Err(error) = self.swap(slot, old.exists(), new.exists()) {
                // On a network file system, a rename that reports a failure may still have happened.
                if Content::read(target).is_ok_and(|found| found == *new) {
                    *swapped += 1;
                    return Err(failed(error));
                }
                return check().and(Err(failed(error)));
            }
            *swapped += 1;
        }
        self.sync_directories().map_err(failed)?;
        // Checked last, so that a write through a handle opened before the swap has had time to arrive.
        for slot in &self.slots {
            if slot.displaced().map_err(failed)?.is_some() {
                return Err(CommitError::conflict(&slot.entry.target, ConflictKind::Changed));
            }
        }
        Ok(())
    }

    fn swap(&self, Slot { entry, sibling }: &Slot, exists_before: bool, exists_after: bool) -> FileResult {
        let target = &entry.target;
        match (exists_before, exists_after) {
            (false, _) => self.disk.change(NameChange::RenameNew(sibling, target)).to("create", target),
            (true, false) => self.disk.change(NameChange::Rename(target, sibling)).to("delete", target),
            (true, true) => match self.disk.change(NameChange::Exchange(sibling, target)) {
                Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                    self.disk.change(NameChange::Rename(sibling, target))
                }
                result => result,
            }
            .to("replace", target),
        }
    }

    /// Restores every target that it can, even after one has failed, and makes the result durable.
    pub fn roll_back(&self, undo: Undo) -> Result<(), NotRestored> {
        let mut conflicts = Vec::new();
        let mut outcome = Ok(());
        // Backwards, so that unused siblings give their space back first.
        for (index, slot) in self.slots.iter().enumerate().rev() {
            let restored = match undo {
                Undo::Swapped(count) if index >= count => self.disk.remove_if_present(&slot.sibling).map(|()| None),
                _ => self.restore(slot, undo),
            };
            outcome = outcome.and(restored.map(|conflict| conflicts.extend(conflict)));
        }
        outcome.and(self.remove_directories()).and(self.sync_directories())?;
        no_conflicts(conflicts)
    }

    /// Returns the path of a file that had to be left alone.
    fn restore(&self, slot: &Slot, undo: Undo) -> FileResult<Option<PathBuf>> {
        let (Entry { target, old, new, attributes }, sibling) = (slot.entry, &slot.sibling);
        self.disk.remove_if_present(&slot.scratch())?;
        let kept = Content::read(sibling)?;
        // After a crash, an empty sibling is an old file whose data never reached the disk, or a save cut short.
        let displaced = slot.is_foreign(&kept) && !(undo == Undo::AfterCrash && kept.bytes() == Some(&[]));
        let current = Content::read(target)?;

        if current != *new || (old == new && !displaced) {
            if displaced {
                return Ok(Some(sibling.clone()));
            }
            self.disk.remove_if_present(sibling)?;
            return Ok((current != *old).then(|| target.clone()));
        }

        if old.exists() && kept != *old && !displaced {
            let scratch = slot.scratch();
            let written = self.disk.write(&scratch, old, *attributes);
            let placed = written.and_then(|()| self.disk.change(NameChange::Rename(&scratch, sibling)));
            placed.to("restore", target).inspect_err(|_| drop(self.disk.remove_if_present(&scratch)))?;
        }
        let exists_after = old.exists() || displaced;
        self.swap(slot, new.exists(), exists_after)?;
        let saved_meanwhile = slot.displaced()?.is_some();
        if saved_meanwhile {
            self.swap(slot, exists_after, true)?;
        }
        if displaced || saved_meanwhile {
            // The journal has no copy of a save, so its way back is durable before the sibling goes.
            self.sync_directory(parent(target))?;
            if slot.displaced()?.is_some() {
                return Ok(Some(sibling.clone()));
            }
        } else if old.bytes().is_some() {
            // A build may have seen the new version, and would take the old time stamp for "up to date".
            let _ = File::options().write(true).open(target).and_then(|file| file.set_modified(SystemTime::now()));
        }
        self.disk.remove_if_present(sibling)?;
        Ok(saved_meanwhile.then(|| target.clone()))
    }

    /// After a rollback that met conflicts: the files that are still not as they were. Writes nothing.
    pub fn check_restored(&self) -> Result<(), NotRestored> {
        let mut conflicts = Vec::new();
        for slot in &self.slots {
            if slot.displaced()?.is_some() {
                conflicts.push(slot.sibling.clone());
            } else if Content::read(&slot.entry.target)? != slot.entry.old {
                conflicts.push(slot.entry.target.clone());
            }
        }
        no_conflicts(conflicts)
    }

    /// Durably removes every temporary file, and leaves the targets as they are.
    pub fn remove_siblings(&self) -> FileResult {
        self.disk.for_each(&self.slots, |slot| self.disk.remove_if_present(&slot.sibling))?;
        self.sync_directories()
    }

    /// As `remove_siblings`, for a commit whose rollback may have been cut short.
    pub fn abandon(&self) -> FileResult {
        self.slots.iter().try_for_each(|slot| self.disk.remove_if_present(&slot.scratch()))?;
        self.remove_siblings()
    }

    fn remove_directories(&self) -> FileResult {
        for directory in self.journal.directories.iter().rev().filter(|directory| directory.is_dir()) {
            match self.disk.change(NameChange::RemoveDirectory(directory)) {
                // Someone else has put a file there.
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
                result => result.to("remove", directory)?,
            }
        }
        Ok(())
    }

    fn sync_directories(&self) -> FileResult {
        let changed = self.journal.targets().chain(self.journal.directories.iter().map(PathBuf::as_path));
        let directories = Vec::from_iter(changed.map(parent).collect::<BTreeSet<_>>());
        self.disk.for_each(&directories, |directory| self.sync_directory(directory))
    }

    fn sync_directory(&self, directory: &Path) -> FileResult {
        if_present(self.disk.sync_directory(directory)).map(drop).to("sync", directory)
    }
}
