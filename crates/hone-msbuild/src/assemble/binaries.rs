use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hone_model::{Binary, Fingerprint};
use rustc_hash::FxHashMap;

use crate::inputs::Input;

/// Looks at each assembly once, and keeps what it saw as inputs.
pub struct Binaries<'a> {
    sdk_root: &'a Path,
    managed_directories: &'a [PathBuf],
    stamps: FxHashMap<OsString, Option<Fingerprint>>,
    inputs: Vec<Input>,
}

impl<'a> Binaries<'a> {
    pub fn new(sdk_root: &'a Path, managed_directories: &'a [PathBuf]) -> Self {
        Self { sdk_root, managed_directories, stamps: FxHashMap::default(), inputs: Vec::new() }
    }

    /// `None` if there is no such file.
    pub fn get(&mut self, path: &Path) -> Option<Binary> {
        let stamp = self.stamps.get(path.as_os_str()).copied().unwrap_or_else(|| self.observe(path));
        Some(Binary { path: path.to_owned(), stamp: stamp? })
    }

    /// Whether the file comes from a package or the SDK.
    pub fn is_managed(&self, path: &Path) -> bool {
        self.managed_directories.iter().any(|directory| path.starts_with(directory))
    }

    fn observe(&mut self, path: &Path) -> Option<Fingerprint> {
        // The user's own assemblies go by content, since a build rewrites them as they were.
        let input = if self.is_managed(path) { Input::stamp(path) } else { Input::read(path).0 };
        let stamp = input.fingerprint();
        self.stamps.insert(path.into(), stamp);
        // The SDK's files come and go with their versioned directory.
        self.inputs.push(if path.starts_with(self.sdk_root) {
            Input::stamp(crate::paths::parent(path))
        } else {
            input
        });
        stamp
    }

    pub fn into_inputs(self) -> Vec<Input> {
        self.inputs
    }
}
