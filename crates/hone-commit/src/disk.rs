//! Every operation that the crash-safety argument depends on, behind a trait so that tests can cut each one short.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::content::{Attributes, Content};
use crate::error::{Context, FileResult, if_present};
use crate::platform;

#[derive(Debug, Clone, Copy)]
pub(crate) enum NameChange<'a> {
    /// Replaces whatever is at the second path.
    Rename(&'a Path, &'a Path),
    /// Fails if anything is at the second path.
    RenameNew(&'a Path, &'a Path),
    /// Fails with `Unsupported` where the system cannot.
    Exchange(&'a Path, &'a Path),
    CreateLink {
        path: &'a Path,
        destination: &'a Path,
    },
    CreateDirectory(&'a Path),
    RemoveFile(&'a Path),
    RemoveDirectory(&'a Path),
}

/// A file's data is durable once the file is synced, and a name once its directory is.
pub(crate) trait Disk: Send + Sync {
    fn create(&self, path: &Path, bytes: &[u8], attributes: Option<Attributes>) -> io::Result<File>;
    fn sync_file(&self, path: &Path, file: &File) -> io::Result<()>;
    fn sync_directory(&self, path: &Path) -> io::Result<()>;
    fn change(&self, change: NameChange) -> io::Result<()>;
    /// How many syncs are worth having in flight.
    fn parallelism(&self) -> usize;
}

impl dyn Disk + '_ {
    /// Creates `path` with durable data. The caller syncs the directory.
    pub fn write(&self, path: &Path, content: &Content, attributes: Option<Attributes>) -> io::Result<()> {
        match content {
            Content::File(bytes) => self.sync_file(path, &self.create(path, bytes, attributes)?),
            Content::Link(destination) => self.change(NameChange::CreateLink { path, destination }),
            Content::Absent | Content::Other => Ok(()),
        }
    }

    pub fn remove_if_present(&self, path: &Path) -> FileResult {
        // Asking first matters on a read-only file system, which refuses before it looks.
        if if_present(fs::symlink_metadata(path)).to("inspect", path)?.is_some() {
            if_present(self.change(NameChange::RemoveFile(path))).to("remove", path)?;
        }
        Ok(())
    }

    /// Runs `work` on each item, several at a time: a file system serves syncs that wait together with one flush.
    pub fn for_each<T: Sync>(&self, items: &[T], work: impl Fn(&T) -> FileResult + Sync) -> FileResult {
        let share = items.len().div_ceil(self.parallelism()).max(4);
        let mut shares = items.chunks(share);
        let own = shares.next().unwrap_or_default();
        let run = |share: &[T]| share.iter().try_for_each(&work);
        std::thread::scope(|scope| {
            let threads: Vec<_> = shares.map(|share| scope.spawn(move || run(share))).collect();
            threads.into_iter().fold(run(own), |result, thread| {
                result.and(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}

pub(crate) struct RealDisk;

impl Disk for RealDisk {
    fn create(&self, path: &Path, bytes: &[u8], attributes: Option<Attributes>) -> io::Result<File> {
        let mut file = platform::create_file(path, attributes)?;
        file.write_all(bytes)?;
        Ok(file)
    }

    fn sync_file(&self, _: &Path, file: &File) -> io::Result<()> {
        file.sync_all()
    }

    fn sync_directory(&self, path: &Path) -> io::Result<()> {
        platform::sync_directory(path)
    }

    fn change(&self, change: NameChange) -> io::Result<()> {
        match change {
            NameChange::Rename(from, to) => platform::rename(from, to),
            NameChange::RenameNew(from, to) => platform::rename_new(from, to),
            NameChange::Exchange(first, second) => {
                platform::exchange(first, second)?.ok_or(io::ErrorKind::Unsupported.into())
            }
            NameChange::CreateLink { path, destination } => platform::create_link(path, destination),
            NameChange::CreateDirectory(path) => fs::create_dir(path),
            NameChange::RemoveFile(path) => fs::remove_file(path),
            NameChange::RemoveDirectory(path) => fs::remove_dir(path),
        }
    }

    fn parallelism(&self) -> usize {
        16
    }
}
