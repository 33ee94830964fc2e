//! Operating-system locks, which a process gives up however it ends.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::content::parent;
use crate::error::{CommitError, Context, FileError, FileResult, if_present, shown};
use crate::journal::Journal;
use crate::platform;

const CONTROL_DIRECTORY: [&str; 2] = [".vs", "hone"];

/// Creates `<root>/.vs/hone`, which ignores itself in Git, and returns its path. The root must exist.
pub fn control_directory(root: &Path) -> Result<PathBuf, FileError> {
    fs::metadata(root).to("find", root)?;
    let directory = control_path(root);
    fs::create_dir_all(&directory).to("create", &directory)?;
    let ignore = directory.join(".gitignore");
    if !fs::symlink_metadata(&ignore).is_ok_and(|metadata| metadata.len() > 0) {
        fs::write(&ignore, "*\n").to("write", &ignore)?;
    }
    Ok(directory)
}

fn control_path(root: &Path) -> PathBuf {
    root.join(PathBuf::from_iter(CONTROL_DIRECTORY))
}

fn lock_path(root: &Path) -> PathBuf {
    control_path(root).join("locks").join("commit.lock")
}

#[derive(Debug)]
pub(crate) struct FileLock(File);

impl FileLock {
    /// Creates the file if need be. `None` if someone else holds it.
    pub fn exclusive(path: &Path) -> FileResult<Option<Self>> {
        loop {
            let file = OpenOptions::new().write(true).create(true).truncate(false).open(path).to("open", path)?;
            let Some(lock) = Self::taken(file.try_lock(), file).to("lock", path)? else { return Ok(None) };
            // The last holder may have removed the file, and a lock on a file with no name excludes nobody.
            if platform::is_still_at(&lock.0, path).to("inspect", path)? {
                return Ok(Some(lock));
            }
        }
    }

    pub fn shared(file: File) -> io::Result<Option<Self>> {
        Self::taken(file.try_lock_shared(), file)
    }

    fn taken(attempt: Result<(), TryLockError>, file: File) -> io::Result<Option<Self>> {
        match attempt {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started has a copy of the descriptor.
        let _ = self.0.unlock();
    }
}

/// Repeats `attempt` for a while, to outlast a holder that is only looking.
pub(crate) fn patiently<T>(mut attempt: impl FnMut() -> FileResult<Option<T>>) -> FileResult<Option<T>> {
    let deadline = Instant::now() + Duration::from_millis(500);
    loop {
        match attempt()? {
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            outcome => return Ok(outcome),
        }
    }
}

/// The right to write a journal's files: its root's lock, and a share in the lock of every other root that lies
/// above that root or above one of the files.
///
/// Each commit takes its own lock before it looks for others, so of two that could meet, one sees the other.
#[derive(Debug)]
pub(crate) struct CommitLock {
    _held: Vec<FileLock>,
}

impl CommitLock {
    pub fn take(journal: &Journal) -> Result<Self, CommitError> {
        let lock = Self::try_take(journal).map_err(CommitError::LockFailed)?;
        lock.ok_or_else(|| CommitError::LockHeld { root: shown(&journal.root) })
    }

    pub fn try_take(journal: &Journal) -> FileResult<Option<Self>> {
        control_directory(&journal.root)?;
        let path = lock_path(&journal.root);
        fs::create_dir_all(parent(&path)).to("create", parent(&path))?;
        let Some(mut own) = FileLock::exclusive(&path)? else { return Ok(None) };
        if !path.is_symlink() && own.0.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            // Only a courtesy, which a full disk must not turn into a failure to recover.
            let _ = own.0.write_all(b"Hone locks this file while it commits.\n");
        }

        let mut held = vec![own];
        let mut seen = HashSet::from([journal.root.as_path()]);
        for start in journal.targets().chain([journal.root.as_path()]) {
            for directory in start.ancestors().skip(1).take_while(|directory| seen.insert(directory)) {
                let path = lock_path(directory);
                let file = match if_present(File::open(&path)) {
                    // Another user's private directory above ours must not stop us for good.
                    Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
                    opened => opened.to("open", &path)?,
                };
                // Two roots can share one `.vs` through a link.
                let Some(file) =
                    file.filter(|_| fs::canonicalize(&path).ok() != fs::canonicalize(lock_path(&journal.root)).ok())
                else {
                    continue;
                };
                let Some(share) = FileLock::shared(file).to("lock", &path)? else { return Ok(None) };
                held.push(share);
            }
        }
        Ok(Some(Self { _held: held }))
    }
}
