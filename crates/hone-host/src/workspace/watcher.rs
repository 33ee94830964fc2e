//! Tells, without touching the disk, which entries of some directories have changed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::platform::Notifier;

pub(super) struct Watcher {
    notifier: Notifier,
    by_watch: FxHashMap<i32, PathBuf>,
    directories: FxHashMap<PathBuf, Directory>,
}

#[derive(Clone, Copy)]
struct Directory {
    /// False for one that is watched only because moving it would move a wanted one.
    is_wanted: bool,
    is_covered: bool,
}

impl Watcher {
    pub fn new<'a>(wanted: impl Iterator<Item = &'a Path>) -> Option<Self> {
        let notifier = Notifier::new()?;
        let mut watcher = Self { notifier, by_watch: FxHashMap::default(), directories: FxHashMap::default() };
        wanted.for_each(|path| watcher.watch(path).is_wanted = true);
        Some(watcher)
    }

    /// Parents come first, so a directory is watched only once its own comings and goings are.
    fn watch(&mut self, path: &Path) -> &mut Directory {
        if !self.directories.contains_key(path) {
            let is_covered = path.parent().is_none_or(|parent| self.watch(parent).is_covered)
                && match self.notifier.watch(path) {
                    // A bind mount gives one directory two paths, and notices would name only one.
                    Ok(watch) => self.by_watch.entry(watch).or_insert_with(|| path.to_owned()) == path,
                    Err(error) => error.kind() == ErrorKind::NotFound && !path.is_symlink(),
                };
            self.directories.insert(path.to_owned(), Directory { is_wanted: false, is_covered });
        }
        self.directories.get_mut(path).expect("it is there by now")
    }

    pub fn wants(&self, directory: &Path) -> bool {
        self.directories.get(directory).is_some_and(|directory| directory.is_wanted)
    }

    /// Whether every change to the entries of `directory` will be reported.
    pub fn covers(&self, directory: &Path) -> bool {
        self.directories.get(directory).is_some_and(|directory| directory.is_covered)
    }

    /// The entries that changed since the last call. `None` means that anything may have, and this watcher is spent.
    pub fn drain(&self) -> Option<FxHashSet<PathBuf>> {
        let mut changed = FxHashSet::default();
        for notice in self.notifier.drain()? {
            let directory = self.by_watch.get(&notice.watch)?;
            let path = notice.name.map_or_else(|| directory.clone(), |name| directory.join(name));
            if self.directories.contains_key(&path) {
                if !notice.is_metadata {
                    return None;
                }
            } else if self.directories[directory].is_wanted {
                changed.insert(path);
            }
        }
        Some(changed)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    fn watched() -> (tempfile::TempDir, PathBuf, Watcher) {
        let top = tempfile::tempdir().unwrap();
        let source = top.path().canonicalize().unwrap().join("repository/src");
        fs::create_dir_all(&source).unwrap();
        let watcher = Watcher::new([source.as_path(), &source.join("missing")].into_iter()).unwrap();
        assert!(watcher.covers(&source));
        (top, source, watcher)
    }

    #[test]
    fn a_write_is_reported_at_once_and_only_once() {
        let (top, source, watcher) = watched();
        fs::write(top.path().join("unrelated.txt"), "").unwrap();
        fs::write(source.join("A.cs"), "class A;").unwrap();
        assert_eq!(Vec::from_iter(watcher.drain().unwrap()), [source.join("A.cs")]);
        assert!(watcher.drain().unwrap().is_empty());
    }

    #[test]
    fn a_moved_ancestor_or_a_new_directory_spends_the_watcher() {
        let (top, _, watcher) = watched();
        fs::rename(top.path().join("repository"), top.path().join("moved")).unwrap();
        assert!(watcher.drain().is_none());

        let (_top, source, watcher) = watched();
        fs::create_dir(source.join("missing")).unwrap();
        assert!(watcher.drain().is_none());
    }

    #[test]
    fn nothing_behind_a_link_is_covered() {
        let (top, source, _) = watched();
        let link = source.join("link");
        std::os::unix::fs::symlink(top.path(), &link).unwrap();
        let behind = link.join("repository");
        assert!(!Watcher::new([behind.as_path()].into_iter()).unwrap().covers(&behind));
    }
}
