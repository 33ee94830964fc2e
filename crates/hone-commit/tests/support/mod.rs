//! A workspace root beside a state directory, and trees as plain values.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hone_commit::{Applied, Change, CommitError, Plan, Store};

/// Text by relative path. A directory is a path that ends in `/`.
pub type Files = BTreeMap<String, String>;

pub fn files(items: &[(&str, &str)]) -> Files {
    items.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect()
}

pub struct Site {
    pub root: PathBuf,
    pub store: Store,
    _scratch: tempfile::TempDir,
}

impl Site {
    pub fn new(initial: &Files) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = fs::canonicalize(scratch.path()).unwrap();
        let root = base.join("root");
        fs::create_dir(&root).unwrap();
        for (path, text) in initial {
            if path.ends_with('/') { fs::create_dir_all(root.join(path)) } else { fs::write(root.join(path), text) }
                .unwrap();
        }
        Self { root, store: Store::open(&base.join("state"), &[]).unwrap(), _scratch: scratch }
    }

    pub fn files(&self) -> Files {
        read_tree(&self.root)
    }

    /// The tree is exactly `expected`, and nothing is left in the state directory.
    #[track_caller]
    pub fn assert_settled(&self, expected: &Files) {
        assert_eq!(self.files(), *expected);
        assert_eq!(read_tree(&self.store.directory().join("recovery")), Files::new());
    }
}

/// Everything but `.vs`.
pub fn read_tree(root: &Path) -> Files {
    let mut found = Files::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".vs") {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.insert(format!("{name}/"), String::new());
            found.extend(read_tree(&entry.path()).into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            found.insert(name, String::from_utf8_lossy_owned(fs::read(entry.path()).unwrap()));
        }
    }
    found
}

/// The plan that turns one tree into another.
pub fn plan(root: &Path, before: &Files, after: &Files) -> Result<Plan, CommitError> {
    let paths = before.keys().chain(after.keys().filter(|path| !before.contains_key(*path)));
    let change = |name: &String| {
        let bytes = |tree: &Files| tree.get(name).map(|text| text.clone().into_bytes());
        let path = PathBuf::from(name);
        match (bytes(before), bytes(after)) {
            (None, Some(new)) => Some(Change::Create { path, new, mode_from: None }),
            (Some(old), Some(new)) if old != new => Some(Change::Replace { path, old, new }),
            (Some(old), None) => Some(Change::Delete { path, old }),
            _ => None,
        }
    };
    Plan::new(root, &root.join("App.sln"), paths.filter(|path| !path.ends_with('/')).filter_map(change).collect())
}

pub fn commit(root: &Path, store: &Store, before: &Files, after: &Files) -> Result<Applied, CommitError> {
    plan(root, before, after)?.lock(store)?.apply(|_, _| {})
}
