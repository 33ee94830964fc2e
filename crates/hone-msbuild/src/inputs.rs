//! What a load read from the disk, and whether the disk still says the same.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hone_model::Fingerprint;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FileStamp, paths};

/// The endings of the files that a build picks up just by finding them in a directory.
const RELEVANT_ENDINGS: [&str; 13] = [
    ".cs",
    ".vb",
    ".fs",
    ".razor",
    ".cshtml",
    ".razor.css",
    ".cshtml.css",
    ".xaml",
    ".axaml",
    ".props",
    ".targets",
    ".editorconfig",
    ".globalconfig",
];
const INPUTS_PER_THREAD: usize = 256;
const EDITOR_ENDINGS: [&str; 6] = ["~", ".tmp", ".swp", ".swx", "___jb_tmp___", "___jb_old___"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputChange {
    pub path: PathBuf,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub enum ChangeKind {
    Changed,
    Created,
    Deleted,
}

/// Everything on disk that a blueprint depends on. The text of its documents is not among that.
#[derive(Debug)]
pub struct BuildInputs {
    inputs: Mutex<Vec<Input>>,
    /// The SDK and the package folders.
    managed_directories: Vec<PathBuf>,
}

impl BuildInputs {
    pub(crate) fn new(inputs: Vec<Input>, managed_directories: Vec<PathBuf>) -> Self {
        Self { inputs: Mutex::new(inputs), managed_directories }
    }

    /// A difference between the disk and what the load saw. Costs one `stat` for each input that nobody touched.
    pub fn first_change(&self) -> Option<InputChange> {
        first_change(&mut self.inputs.lock())
    }

    /// Whether a change to `entry` alone certainly leaves every input as it was. Looks only at its directories.
    pub fn ignores(&self, entry: &Path) -> bool {
        let (mut inputs, mut found) = (self.inputs.lock(), Vec::new());
        let entry = entry.as_os_str().as_encoded_bytes();
        let is_unaffected = inputs.iter_mut().all(|input| {
            let path = input.path.as_os_str().as_encoded_bytes();
            !path.starts_with(entry) && (!entry.starts_with(path) || input.check(&mut found).is_none())
        });
        let has_found = !found.is_empty();
        inputs.append(&mut found);
        is_unaffected && !has_found
    }

    /// A difference in a file that `is_wanted` accepts, whatever else has changed. The SDK and packages do not count.
    pub fn first_change_where(&self, is_wanted: impl Fn(&Path) -> bool) -> Option<InputChange> {
        // Checking copies leaves the inputs as `first_change` knows them.
        let own: Vec<_> = self.inputs.lock().iter().filter(|input| self.is_own(input)).cloned().collect();
        own.into_iter().filter_map(|mut input| input.check(&mut Vec::new())).find(|change| is_wanted(&change.path))
    }

    /// The directories in which a change can matter, sorted, less those of the SDK, of packages and of Hone's cache.
    ///
    /// Each counts for its own entries only. The nearest existing ancestor stands for one that does not exist.
    /// [`Self::first_change`] adds the directories that it finds newly created.
    pub fn directories(&self) -> Vec<PathBuf> {
        let inputs = self.inputs.lock();
        let own = inputs.par_iter().with_min_len(INPUTS_PER_THREAD).filter(|input| self.is_own(input));
        let mut directories: Vec<_> = own.filter_map(|input| input.existing_directory().map(Path::to_owned)).collect();
        directories.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        directories.dedup();
        directories
    }

    /// The existing files among the inputs, less those of the SDK, of packages and of Hone's cache.
    pub fn files(&self) -> Vec<PathBuf> {
        let inputs = self.inputs.lock();
        let files = inputs.iter().filter(|input| input.fingerprint().is_some() && self.is_own(input));
        files.map(|input| input.path.clone()).collect()
    }

    /// Whether an input can change through a link that leads nowhere yet, of which no directory will give notice.
    pub fn hangs_on_dangling_link(&self) -> bool {
        let inputs = self.inputs.lock();
        inputs.par_iter().with_min_len(INPUTS_PER_THREAD).any(|input| match input.verified {
            None => true,
            Some(None) => input.path.ancestors().take_while(|path| !path.exists()).any(Path::is_symlink),
            Some(Some(_)) => false,
        })
    }

    fn is_own(&self, input: &Input) -> bool {
        !self.managed_directories.iter().any(|managed| input.path.starts_with(managed))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub path: PathBuf,
    pub expected: Expected,
    /// How the path looked when it last met the expectation.
    verified: Option<Option<FileStamp>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expected {
    /// A file's content, or that there is no file.
    Content(Option<Fingerprint>),
    /// The content found after MSBuild ran, in a file that was written while it ran. Never current.
    Doubtful(Fingerprint),
    /// The stamp of something that is too large to read and that is never rewritten as it was.
    Stamp(Option<Fingerprint>),
    /// For some names in a directory, whether they exist.
    Entries(Vec<(String, bool)>),
    Listing(Listing),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Listing {
    /// The names that matter.
    pub files: BTreeSet<String>,
    /// For a recursive glob, the subdirectories that have their own listing or that the glob leaves out.
    pub directories: Option<BTreeSet<String>>,
    /// Lower-case endings that matter besides the usual ones.
    pub endings: Vec<String>,
}

impl Listing {
    pub fn admits(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        let mut endings = RELEVANT_ENDINGS.into_iter().chain(self.endings.iter().map(String::as_str));
        endings.any(|ending| name.ends_with(ending)) && !is_editor_file(&name)
    }
}

pub fn is_editor_file(name: &str) -> bool {
    name.starts_with(".#") || EDITOR_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether the SDK's globs stay out of a directory of this name.
pub fn is_never_globbed(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

impl Input {
    pub fn new(path: PathBuf, expected: Expected) -> Self {
        Self { path, expected, verified: None }
    }

    /// The file as it is now, and its bytes.
    pub fn read(path: &Path) -> (Self, Option<Vec<u8>>) {
        let stamp = FileStamp::read(path).ok();
        let bytes = fs::read(path).ok();
        let expected = Expected::Content(bytes.as_ref().map(Fingerprint::of));
        (Self { path: path.to_owned(), expected, verified: Some(stamp) }, bytes)
    }

    /// The stamp of `path` as it is now.
    pub fn stamp(path: &Path) -> Self {
        let stamp = FileStamp::read(path).ok();
        let expected = Expected::Stamp(stamp.as_ref().map(FileStamp::fingerprint));
        Self { path: path.to_owned(), expected, verified: Some(stamp) }
    }

    /// The fingerprint of the content or stamp, if this is a file that exists.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        match self.expected {
            Expected::Content(fingerprint) | Expected::Stamp(fingerprint) => fingerprint,
            Expected::Doubtful(fingerprint) => Some(fingerprint),
            Expected::Entries(_) | Expected::Listing(_) => None,
        }
    }

    /// Distrusts a file that may have been written since `started`, unless it is known to be as it was before.
    pub fn doubt_if_young(&mut self, started: SystemTime, earlier: &[Input]) {
        let Some(fingerprint) = self.fingerprint() else { return };
        let is_old = FileStamp::read(&self.path).is_ok_and(|stamp| stamp.is_older_than(started));
        if !is_old && !earlier.iter().any(|input| input.fingerprint() == Some(fingerprint) && input.path == self.path) {
            *self = Self::new(self.path.clone(), Expected::Doubtful(fingerprint));
        }
    }

    fn existing_directory(&self) -> Option<&Path> {
        let directory = match self.expected {
            Expected::Entries(_) | Expected::Listing(_) => &self.path,
            _ => paths::parent(&self.path),
        };
        directory.ancestors().find(|ancestor| matches!(self.verified, Some(Some(_))) || ancestor.is_dir())
    }

    fn is_untouched(&self, current: Option<FileStamp>) -> bool {
        match (&self.verified, current) {
            (Some(None), None) => true,
            (Some(Some(verified)), Some(current)) => verified.vouches_for(&current),
            _ => false,
        }
    }

    /// Adds to `found` a listing for each new directory that a glob would enter.
    fn check(&mut self, found: &mut Vec<Input>) -> Option<InputChange> {
        let (path, current) = (&self.path, FileStamp::read(&self.path).ok());
        if self.is_untouched(current) {
            return None;
        }
        // A directory's stamp stays the same when a link in it starts to lead somewhere.
        let mut has_dangling_link = false;
        let change = match &mut self.expected {
            Expected::Content(expected) => compare(path, *expected, fs::read(path).ok().map(Fingerprint::of)),
            Expected::Stamp(expected) => compare(path, *expected, current.as_ref().map(FileStamp::fingerprint)),
            Expected::Doubtful(_) => Some(InputChange { path: path.clone(), kind: ChangeKind::Changed }),
            Expected::Entries(entries) => entries.iter().find_map(|(name, existed)| {
                let entry = path.join(name);
                has_dangling_link |= !existed && entry.is_symlink();
                compare(&entry, existed.then_some(()), entry.exists().then_some(()))
            }),
            Expected::Listing(listing) => compare_listing(path, listing, found, &mut has_dangling_link),
        };
        self.verified = (change.is_none() && !has_dangling_link).then_some(current);
        change
    }
}

/// Checks every input in turn, and remembers the stamps of those that are as expected.
pub fn first_change(inputs: &mut Vec<Input>) -> Option<InputChange> {
    let is_touched = |input: &Input| !input.is_untouched(FileStamp::read(&input.path).ok());
    let touched = inputs.par_iter().with_min_len(INPUTS_PER_THREAD).positions(is_touched);
    let (mut due, mut found): (VecDeque<_>, _) = (touched.collect(), Vec::new());
    while let Some(index) = due.pop_front() {
        let change = inputs[index].check(&mut found);
        due.extend(inputs.len()..inputs.len() + found.len());
        inputs.append(&mut found);
        if change.is_some() {
            return change;
        }
    }
    None
}

/// Each distinct input once.
pub fn merge<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> Vec<Input> {
    let mut seen = FxHashSet::default();
    inputs.into_iter().filter(|input| seen.insert((input.path.as_os_str(), &input.expected))).cloned().collect()
}

fn compare<T: PartialEq>(path: &Path, expected: Option<T>, actual: Option<T>) -> Option<InputChange> {
    let kind = match (expected, actual) {
        (expected, actual) if expected == actual => return None,
        (None, _) => ChangeKind::Created,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Changed,
    };
    Some(InputChange { path: path.to_owned(), kind })
}

fn compare_listing(
    path: &Path,
    listing: &mut Listing,
    found: &mut Vec<Input>,
    has_dangling_link: &mut bool,
) -> Option<InputChange> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let is_directory =
            if is_link { entry.path().is_dir() } else { entry.file_type().is_ok_and(|kind| kind.is_dir()) };
        *has_dangling_link |= is_link && !is_never_globbed(&name) && !entry.path().exists();
        if !is_directory {
            files.extend(listing.admits(&name).then_some(name));
        } else if let Some(known) = &mut listing.directories
            && !is_never_globbed(&name)
            && known.insert(name)
            && !(is_link && leads_back(&entry.path(), path))
        {
            let empty =
                Listing { directories: Some(BTreeSet::new()), endings: listing.endings.clone(), ..Listing::default() };
            found.push(Input::new(entry.path(), Expected::Listing(empty)));
        }
    }
    let created = files.difference(&listing.files).map(|name| (name, ChangeKind::Created));
    let deleted = listing.files.difference(&files).map(|name| (name, ChangeKind::Deleted));
    created.chain(deleted).next().map(|(name, kind)| InputChange { path: path.join(name), kind })
}

fn leads_back(link: &Path, directory: &Path) -> bool {
    fs::canonicalize(link).is_ok_and(|target| fs::canonicalize(directory).is_ok_and(|real| real.starts_with(target)))
}
