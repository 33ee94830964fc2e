//! Giving up on a record at the user's request, without losing anything that it holds.

use std::path::{Component, Path, PathBuf};

use crate::content::{Content, parent};
use crate::disk::NameChange;
use crate::error::{Context, FileResult, ResolveError, shown};
use crate::journal::Journal;
use crate::record::{Record, RecordFile};
use crate::recovery::wait_for_lock;
use crate::store::{Obstacle, Store, create_durable_directory};
use crate::tree::Tree;

impl Store {
    /// Keeps the files as they are now and retires the record. Returns the directory that then holds the record
    /// itself and, if it is readable, each file's versions under `old` and `new`, with any save that the commit had
    /// moved aside under `displaced`.
    pub fn keep_current_files(&self, commit_id: &str) -> Result<PathBuf, ResolveError> {
        let id = || commit_id.to_owned();
        let scanned = RecordFile::scan(&self.records)?;
        if !scanned.iter().any(|file| file.id == commit_id && file.is_record()) {
            return Err(ResolveError::NotFound(id()));
        }
        let (_record, file) = Record::claim(self, commit_id)?.ok_or_else(|| ResolveError::InUse(id()))?;
        let file = file.ok_or_else(|| ResolveError::NotFound(id()))?;
        let (report, journal) = self.inspect(&file, false).ok_or_else(|| ResolveError::NotFound(id()))?;
        if report.obstacle == Some(Obstacle::OutsideAllowedRoots) {
            return Err(ResolveError::OutsideAllowedRoots(id()));
        }

        // An earlier attempt may hold the only copy of a displaced save, so each attempt has a directory of its own.
        let (mut saved, mut attempt) = (self.directory.join("saved").join(commit_id), 1);
        while saved.exists() {
            attempt += 1;
            saved.set_file_name(format!("{commit_id}-{attempt}"));
        }
        create_durable_directory(&saved).to("create", &saved)?;
        if let Some(journal) = &journal {
            let _lock = journal.root.exists().then(|| wait_for_lock(journal)).transpose()?;
            let tree = Tree::new(&*self.disk, commit_id, journal);
            self.save_versions(&tree, journal, &saved)?;
            tree.abandon()?;
        }
        let retired = saved.join(file.path.file_name().unwrap_or_default());
        self.disk.change(NameChange::Rename(&file.path, &retired)).to("move", &file.path)?;
        for directory in [&saved, &self.records] {
            self.disk.sync_directory(directory).to("sync", directory)?;
        }
        Ok(shown(&saved))
    }

    fn save_versions(&self, tree: &Tree, journal: &Journal, saved: &Path) -> FileResult {
        self.disk.for_each(&tree.slots, |slot| {
            let entry = slot.entry;
            let (area, path) =
                entry.target.strip_prefix(&journal.root).map_or(("-outside-root", &*entry.target), |path| ("", path));
            let relative: PathBuf = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
            let displaced = slot.displaced()?.unwrap_or(Content::Absent);
            for (version, content) in [("old", &entry.old), ("new", &entry.new), ("displaced", &displaced)] {
                if content.exists() {
                    let path = saved.join(format!("{version}{area}")).join(&relative);
                    create_durable_directory(parent(&path))
                        .and_then(|()| self.disk.write(&path, content, None))
                        .and_then(|()| self.disk.sync_directory(parent(&path)))
                        .to("save", &path)?;
                }
            }
            Ok(())
        })
    }
}
