//! The state directory, and what its records say without touching them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use crate::content::{parent, physical, physical_parent};
use crate::disk::{Disk, RealDisk};
use crate::error::{Context, FileError, FileResult, if_present, shown};
use crate::journal::{Journal, Unreadable};
use crate::platform;
use crate::record::{RecordFile, Stage};
use crate::tree::Tree;

/// The private directory that holds recovery records, and the roots within which this process may act on them.
#[derive(Clone)]
pub struct Store {
    pub(crate) directory: PathBuf,
    pub(crate) records: PathBuf,
    allowed_roots: Vec<PathBuf>,
    pub(crate) disk: Arc<dyn Disk>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecoveryState {
    Prepared,
    Applying,
    Committed,
    Restored,
    RecoveryConflict,
    RecoveryIncomplete,
}

/// Why recovery leaves a record untouched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Malformed,
    VersionUnsupported,
    OutsideAllowedRoots,
}

/// A commit that has not finished, or that recovery has just finished.
#[derive(Debug, Clone)]
pub struct RecoveryRecord {
    pub commit_id: String,
    /// The record's file, when it was read.
    pub path: PathBuf,
    /// `None` when there is an obstacle.
    pub solution: Option<PathBuf>,
    pub state: RecoveryState,
    pub obstacle: Option<Obstacle>,
    /// A running process is still committing or recovering it.
    pub live: bool,
    pub message: Option<String>,
    /// `None` if unknown.
    extent: Option<Vec<PathBuf>>,
}

impl RecoveryRecord {
    /// Whether the commit's process is gone and its files may be half changed.
    pub fn is_unresolved(&self) -> bool {
        !self.live && !matches!(self.state, RecoveryState::Committed | RecoveryState::Restored)
    }

    /// Whether this must be resolved before anyone works in `root`. An unreadable record blocks every root.
    pub fn blocks(&self, root: &Path) -> bool {
        self.is_unresolved() && self.concerns(&[&physical(root).unwrap_or_else(|_| root.to_owned())])
    }

    pub(crate) fn concerns(&self, paths: &[&Path]) -> bool {
        let overlaps = |own: &PathBuf| paths.iter().any(|path| path.starts_with(own) || own.starts_with(path));
        self.extent.as_ref().map_or(!self.live, |extent| extent.iter().any(overlaps))
    }
}

impl fmt::Display for RecoveryRecord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "commit {} is {:?}", self.commit_id, self.state)?;
        self.message.iter().try_for_each(|message| write!(f, " ({message})"))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Store").field("directory", &self.directory).finish_non_exhaustive()
    }
}

impl Store {
    /// Creates the directory if it is missing. It must be writable and not a link, and on Unix have mode 0700.
    /// With no `allowed_roots`, every root is allowed.
    pub fn open(directory: &Path, allowed_roots: &[PathBuf]) -> Result<Self, FileError> {
        // Collecting drops a trailing separator, which would make the system follow a link.
        let directory: PathBuf = std::path::absolute(directory).to("find", directory)?.components().collect();
        let records = directory.join("recovery");
        for path in [&directory, &records] {
            open_private_directory(path).to("use the state directory", path)?;
        }
        let allowed_roots =
            allowed_roots.iter().map(|root| physical(root).to("find", root)).collect::<FileResult<_>>()?;
        Ok(Self { directory, records, allowed_roots, disk: Arc::new(RealDisk) })
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Every record. Writes nothing and takes no exclusive lock.
    pub fn list(&self) -> Result<Vec<RecoveryRecord>, FileError> {
        let files = RecordFile::scan(&self.records)?;
        let describe = |file: &RecordFile| Some(self.inspect(file, file.has_live_owner())?.0);
        Ok(files.iter().filter(|file| file.is_record()).filter_map(describe).collect())
    }

    /// Describes a record, and gives its journal if recovery may act on it. `None` if the file has gone.
    pub(crate) fn inspect(&self, file: &RecordFile, live: bool) -> Option<(RecoveryRecord, Option<Journal>)> {
        let mut record = RecoveryRecord {
            commit_id: file.id.clone(),
            path: shown(&file.path),
            solution: None,
            state: RecoveryState::RecoveryConflict,
            obstacle: None,
            live,
            message: None,
            extent: None,
        };
        let (stage, journal) = match file.read()? {
            Ok(contents) => contents,
            Err(why) => {
                record.message = Some(why.to_string());
                record.obstacle = Some(match why {
                    Unreadable::Version(_) => Obstacle::VersionUnsupported,
                    Unreadable::Malformed(_) => Obstacle::Malformed,
                });
                return Some((record, None));
            }
        };
        record.extent = Some(journal.extent().map(Path::to_owned).collect());
        record.state = match stage {
            Stage::Writing | Stage::Prepared => RecoveryState::Prepared,
            Stage::Applying => RecoveryState::Applying,
            Stage::Conflict => RecoveryState::RecoveryConflict,
            Stage::Incomplete => RecoveryState::RecoveryIncomplete,
            Stage::Committed => RecoveryState::Committed,
        };
        if !self.allows(&journal) {
            record.obstacle = Some(Obstacle::OutsideAllowedRoots);
            record.message = Some("the commit concerns files outside the allowed roots".to_owned());
            return Some((record, None));
        }
        record.solution = Some(journal.solution.clone());
        if stage == Stage::Conflict {
            let problem = Tree::new(&*self.disk, &file.id, &journal).check_restored().err();
            record.message = Some(problem.map_or("no file is in conflict any more".to_owned(), |why| why.to_string()));
        }
        Some((record, Some(journal)))
    }

    /// Resolves paths afresh, since a directory may have become a link after the record was written.
    fn allows(&self, journal: &Journal) -> bool {
        let inside = |path: io::Result<PathBuf>| {
            path.is_ok_and(|path| self.allowed_roots.iter().any(|root| path.starts_with(root)))
        };
        self.allowed_roots.is_empty()
            || (inside(physical(&journal.root)) && journal.targets().all(|target| inside(physical_parent(target))))
    }
}

fn open_private_directory(path: &Path) -> io::Result<()> {
    if if_present(fs::symlink_metadata(path))?.is_none() {
        create_durable_directory(path)?;
    }
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_symlink() {
        Err(io::Error::other("it is a link"))
    } else if !metadata.is_dir() {
        Err(io::ErrorKind::NotADirectory.into())
    } else {
        platform::check_private_directory(path, &metadata)
    }
}

/// Creates a private directory and its missing parents, so that they survive a loss of power.
pub(crate) fn create_durable_directory(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
    platform::create_private_directory(path)?;
    missing.into_iter().try_for_each(|created| platform::sync_directory(parent(created)))
}
