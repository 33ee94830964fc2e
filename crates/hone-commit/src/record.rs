//! A commit's files in the state directory: the journal, whose extension is its stage, and the owner's lock.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::content::Content;
use crate::disk::NameChange;
use crate::error::{Context, FileResult, if_present};
use crate::journal::{Journal, Unreadable};
use crate::lock::{FileLock, patiently};
use crate::store::Store;

const OWNER_EXTENSION: &str = "owner";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The journal may be torn. Nothing else was written.
    Writing,
    /// Siblings may exist, and be torn. No target was touched.
    Prepared,
    /// Every sibling was written whole. Any target may have been swapped.
    Applying,
    /// The rollback is durably done, but for files that held neither version.
    Conflict,
    /// As `Applying`, after a rollback that met an I/O error.
    Incomplete,
    /// Every target is durably new. Siblings may remain.
    Committed,
}

impl Stage {
    const ALL: [Self; 6] =
        [Self::Writing, Self::Prepared, Self::Applying, Self::Conflict, Self::Incomplete, Self::Committed];

    fn extension(self) -> &'static str {
        match self {
            Self::Writing => "writing",
            Self::Prepared => "prepared",
            Self::Applying => "applying",
            Self::Conflict => "conflict",
            Self::Incomplete => "incomplete",
            Self::Committed => "committed",
        }
    }
}

/// A file in the recovery directory, not yet read.
#[derive(Debug)]
pub(crate) struct RecordFile {
    pub id: String,
    pub path: PathBuf,
    /// `None` for an extension that is no stage.
    pub stage: Option<Stage>,
}

impl RecordFile {
    /// Every file but hidden ones, in order of name.
    pub fn scan(directory: &Path) -> FileResult<Vec<Self>> {
        let mut files = Vec::new();
        for entry in if_present(fs::read_dir(directory)).to("list", directory)?.into_iter().flatten() {
            let path = entry.to("list", directory)?.path();
            let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let stage = Stage::ALL.into_iter().find(|stage| has_extension(&path, stage.extension()));
            if !id.starts_with('.') {
                files.push(Self { id, path, stage });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// Whether this is more than an owner's lock or a journal that was never finished.
    pub fn is_record(&self) -> bool {
        self.stage != Some(Stage::Writing) && !has_extension(&self.path, OWNER_EXTENSION)
    }

    /// `None` if the file has gone since the scan.
    pub fn read(&self) -> Option<Result<(Stage, Journal), Unreadable>> {
        let bytes = if_present(fs::read(&self.path)).transpose()?;
        let journal = bytes.map_err(|error| Unreadable::Malformed(error.to_string())).and_then(|b| Journal::decode(&b));
        let stage = self.stage.ok_or_else(|| Unreadable::Malformed("its extension names no stage".to_owned()));
        Some(journal.and_then(|journal| Ok((stage?, journal))))
    }

    pub fn has_live_owner(&self) -> bool {
        File::open(self.path.with_extension(OWNER_EXTENSION))
            .and_then(FileLock::shared)
            .is_ok_and(|lock| lock.is_none())
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

/// The sole right to change the record with this id, for as long as this process lives.
pub(crate) struct Record<'a> {
    store: &'a Store,
    pub id: String,
    pub stage: Stage,
    /// Whether `stage` is known to survive a loss of power.
    durable: bool,
    _owner: FileLock,
}

impl<'a> Record<'a> {
    pub fn new(store: &'a Store) -> FileResult<Self> {
        loop {
            // Another process's recovery can take a brand-new lock for a leftover.
            if let Some(record) = Self::try_own(store, &uuid::Uuid::new_v4().simple().to_string())? {
                return Ok(record);
            }
        }
    }

    /// Takes over from a dead owner, and finds the record's file as it is now, if there is one.
    pub fn claim(store: &'a Store, id: &str) -> FileResult<Option<(Self, Option<RecordFile>)>> {
        let Some(mut record) = patiently(|| Self::try_own(store, id))? else { return Ok(None) };
        let file = RecordFile::scan(&store.records)?.into_iter().find(|file| file.id == id && file.is_record());
        record.stage = file.as_ref().and_then(|file| file.stage).unwrap_or(Stage::Writing);
        Ok(Some((record, file)))
    }

    fn try_own(store: &'a Store, id: &str) -> FileResult<Option<Self>> {
        let owner = FileLock::exclusive(&store.records.join(format!("{id}.{OWNER_EXTENSION}")))?;
        Ok(owner.map(|_owner| Self { store, id: id.to_owned(), stage: Stage::Writing, durable: false, _owner }))
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.store.records.join(format!("{}.{extension}", self.id))
    }

    pub fn write(&mut self, journal: &Journal) -> FileResult {
        let path = self.path(self.stage.extension());
        let bytes = journal.encode().to("record a commit in", &journal.root)?;
        self.store.disk.write(&path, &Content::File(bytes), None).to("write the recovery record", &path)?;
        self.advance(Stage::Prepared)
    }

    /// Returns once the record is durably at `stage`.
    pub fn advance(&mut self, stage: Stage) -> FileResult {
        if stage != self.stage {
            let (from, to) = (self.path(self.stage.extension()), self.path(stage.extension()));
            self.store.disk.change(NameChange::Rename(&from, &to)).to("update the recovery record", &from)?;
            (self.stage, self.durable) = (stage, false);
        }
        if !self.durable {
            self.sync()?;
            self.durable = true;
        }
        Ok(())
    }

    pub fn remove(&mut self) -> FileResult {
        self.store.disk.remove_if_present(&self.path(self.stage.extension()))?;
        self.sync()
    }

    fn sync(&self) -> FileResult {
        self.store.disk.sync_directory(&self.store.records).to("sync", &self.store.records)
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        // A leftover is harmless, and the next recovery removes it.
        let _ = fs::remove_file(self.path(OWNER_EXTENSION));
    }
}
