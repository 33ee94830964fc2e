//! A set of changes, resolved to physical files and checked against the disk.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::content::{Attributes, Content, MAX_FILE_MIB, parent, physical};
use crate::error::{CommitError, ConflictKind, Context, FileResult, if_present, shown};
use crate::journal::{Entry, Journal};
use crate::{digest, platform};

const MAX_MANIFEST_MIB: usize = 16;
/// An upper bound on what a record spends on one file, besides its path and contents.
const MANIFEST_BYTES_PER_FILE: usize = 32;

/// What to do to one file. A relative path is taken from the root.
#[derive(Debug, Clone)]
pub enum Change {
    /// `mode_from` names a file whose Unix mode and owner the new one takes, as the second half of a rename does.
    Create { path: PathBuf, new: Vec<u8>, mode_from: Option<PathBuf> },
    /// Writes through a link, and keeps the mode and owner.
    Replace { path: PathBuf, old: Vec<u8>, new: Vec<u8> },
    /// Removes a link itself, not the file that it leads to.
    Delete { path: PathBuf, old: Vec<u8> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Create = 0,
    Replace = 1,
    Delete = 2,
}

/// Changes that agreed with the disk when they were planned. Planning writes nothing.
#[derive(Debug)]
#[must_use = "a plan writes nothing until it is locked and applied"]
pub struct Plan {
    pub(crate) journal: Journal,
    requests: Vec<Request>,
}

#[derive(Debug)]
struct Request {
    path: PathBuf,
    entry: usize,
    /// For a link that is deleted: the bytes of the file that it leads to.
    linked: Option<Content>,
}

/// One [`Change`] of a plan.
#[derive(Debug, Clone, Copy)]
pub struct PlannedFile<'a> {
    request: &'a Request,
    entry: &'a Entry,
}

impl Plan {
    /// `solution` only labels the recovery record. The caller decides which files may be written: see
    /// [`PlannedFile::target`].
    pub fn new(root: &Path, solution: &Path, changes: Vec<Change>) -> Result<Self, CommitError> {
        let physical_root = fs::canonicalize(root).to("find", root).map_err(CommitError::PreparationFailed)?;
        let mut planned = Vec::with_capacity(changes.len());
        let mut manifest_size = 0;
        let mut locator = Locator::default();
        for (position, change) in changes.into_iter().enumerate() {
            let (request, entry) = describe(root, change, &mut locator).map_err(CommitError::PreparationFailed)?;
            let largest = [&entry.old, &entry.new].into_iter().flat_map(Content::bytes).map(<[u8]>::len).max();
            check_size(largest.unwrap_or(0), MAX_FILE_MIB, &shown(&request.path).display())?;
            manifest_size += entry.target.as_os_str().len() + MANIFEST_BYTES_PER_FILE;
            check_size(manifest_size, MAX_MANIFEST_MIB, &"the list of files")?;
            planned.push((position, request, entry));
        }
        // Deletions go first, to free a name that the file system takes to be the same as a new one.
        planned.sort_by_key(|(_, _, entry)| entry.new.exists());

        let mut entries: Vec<Entry> = Vec::with_capacity(planned.len());
        let mut requests = Vec::with_capacity(planned.len());
        let mut by_target = HashMap::new();
        for (position, request, entry) in planned {
            let index = *by_target.entry(entry.target.clone()).or_insert(entries.len());
            match entries.get(index) {
                None => entries.push(entry),
                Some(first) if *first == entry => {}
                Some(_) => return Err(CommitError::conflict(&request.path, ConflictKind::ChangedTwice)),
            }
            requests.push((position, Request { entry: index, ..request }));
        }
        requests.sort_by_key(|(position, _)| *position);

        let journal = Journal { root: physical_root, solution: solution.to_owned(), directories: Vec::new(), entries };
        let mut plan = Self { journal, requests: requests.into_iter().map(|(_, request)| request).collect() };
        plan.check()?;
        Ok(plan)
    }

    /// One for each change, in the order given.
    pub fn files(&self) -> impl ExactSizeIterator<Item = PlannedFile<'_>> {
        self.requests.iter().map(|request| PlannedFile { request, entry: &self.journal.entries[request.entry] })
    }

    /// Compares every target with the disk, byte for byte, and notes which directories are missing.
    pub(crate) fn check(&mut self) -> Result<(), CommitError> {
        let mut locator = Locator::default();
        for file in self.files() {
            if let Some(kind) = file.disagreement(&mut locator).map_err(CommitError::PreparationFailed)? {
                return Err(CommitError::conflict(file.path(), kind));
            }
        }
        for entry in self.journal.entries.iter().filter(|entry| entry.old.bytes().is_some()) {
            let checked = if_present(check_writable(&entry.target)).to("change", &entry.target);
            checked
                .map_err(CommitError::PreparationFailed)?
                .ok_or_else(|| CommitError::conflict(&entry.target, ConflictKind::Missing))?;
        }
        let created = self.journal.entries.iter().filter(|entry| !entry.old.exists());
        let missing = created.flat_map(|entry| parent(&entry.target).ancestors().take_while(|path| !path.is_dir()));
        self.journal.directories = missing.map(Path::to_owned).collect::<BTreeSet<_>>().into_iter().collect();
        Ok(())
    }
}

impl<'a> PlannedFile<'a> {
    /// The path that the change named, made absolute.
    pub fn path(&self) -> &'a Path {
        &self.request.path
    }

    /// The file that is really written, with links resolved.
    pub fn target(&self) -> &'a Path {
        dunce::simplified(&self.entry.target)
    }

    pub fn operation(&self) -> Operation {
        match (self.entry.old.exists(), self.entry.new.exists()) {
            (false, _) => Operation::Create,
            (true, true) => Operation::Replace,
            (true, false) => Operation::Delete,
        }
    }

    pub fn original_exists(&self) -> bool {
        self.entry.old.exists()
    }

    /// Uppercase hexadecimal SHA-256 of the old bytes.
    pub fn original_hash(&self) -> Option<String> {
        self.request.linked.as_ref().unwrap_or(&self.entry.old).bytes().map(digest::file_hash)
    }

    /// Uppercase hexadecimal SHA-256 of the new bytes.
    pub fn intended_hash(&self) -> Option<String> {
        self.entry.new.bytes().map(digest::file_hash)
    }

    /// `None` on Windows, for a deletion, and for a new file that takes the default mode.
    pub fn intended_mode(&self) -> Option<u32> {
        self.entry.attributes.filter(|_| self.entry.new.exists()).map(|attributes| attributes.mode)
    }

    fn disagreement(&self, locator: &mut Locator) -> FileResult<Option<ConflictKind>> {
        let (path, Entry { target, old, attributes, .. }) = (self.path(), self.entry);
        if let Some(kind) = difference(old, &Content::read(target)?) {
            return Ok(Some(kind));
        }
        if let Some(linked) = &self.request.linked {
            return Ok(difference(linked, &Content::read(&physical(path).to("find", path)?)?));
        }
        let unchanged =
            locator.locate(path, old)? == *target && (!old.exists() || attributes_of(target)? == *attributes);
        Ok((!unchanged).then_some(ConflictKind::Changed))
    }
}

pub(crate) fn difference(expected: &Content, found: &Content) -> Option<ConflictKind> {
    match (expected, found) {
        _ if expected == found => None,
        (Content::Absent, _) => Some(ConflictKind::Exists),
        (_, Content::Absent) => Some(ConflictKind::Missing),
        _ => Some(ConflictKind::Changed),
    }
}

fn describe(root: &Path, change: Change, locator: &mut Locator) -> FileResult<(Request, Entry)> {
    let (path, mut old, new, mode_from) = match change {
        Change::Create { path, new, mode_from } => (path, Content::Absent, Content::File(new), mode_from),
        Change::Replace { path, old, new } => (path.clone(), Content::File(old), Content::File(new), Some(path)),
        Change::Delete { path, old } => (path.clone(), Content::File(old), Content::Absent, Some(path)),
    };
    let path = root.join(path);
    let mut linked = None;
    if !new.exists() && path.is_symlink() {
        linked = Some(std::mem::replace(&mut old, Content::read(&path)?));
    }
    let target = locator.locate(&path, &old)?;
    let attributes = mode_from.map(|source| attributes_of(&root.join(source))).transpose()?.flatten();
    Ok((Request { path, entry: 0, linked }, Entry { target, old, new, attributes }))
}

/// Finds physical files, resolving each directory once.
#[derive(Default)]
struct Locator(HashMap<PathBuf, PathBuf>);

impl Locator {
    /// Follows a link at `path` itself only if a file is expected there.
    fn locate(&mut self, path: &Path, old: &Content) -> FileResult<PathBuf> {
        let is_alias = old.bytes().is_some() && (path.is_symlink() || platform::differs_in_case(path));
        let Some(name) = path.file_name().filter(|_| !is_alias) else { return physical(path).to("find", path) };
        let directory = parent(path);
        if !self.0.contains_key(directory) {
            self.0.insert(directory.to_owned(), physical(directory).to("find", path)?);
        }
        Ok(self.0[directory].join(name))
    }
}

fn attributes_of(path: &Path) -> FileResult<Option<Attributes>> {
    Ok(if_present(fs::metadata(path)).to("inspect", path)?.as_ref().and_then(platform::attributes))
}

fn check_size(size: usize, limit_mib: usize, what: &dyn std::fmt::Display) -> Result<(), CommitError> {
    if size > limit_mib << 20 { Err(CommitError::Capacity { what: what.to_string(), limit_mib }) } else { Ok(()) }
}

/// A rename would get past a read-only mode or another program's lock, so both are honoured here.
fn check_writable(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    if file.metadata()?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    match file.try_lock_shared() {
        Ok(()) => file.unlock()?,
        Err(TryLockError::WouldBlock) => {
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program has locked it"));
        }
        // Where the file system has no locks, nobody holds one.
        Err(TryLockError::Error(_)) => {}
    }
    platform::check_writable(path)
}
