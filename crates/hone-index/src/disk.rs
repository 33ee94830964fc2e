//! The index's files. Each is named by a key that covers all that its content depends on, so none is ever stale.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hone_model::Fingerprint;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

/// Least recently used files go first once all solutions together pass this size.
const CACHE_BYTES: u64 = 2 << 30;
/// Enough for a few branches of each project.
const VERSIONS_KEPT: usize = 8;
const TRIM_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub project: Uuid,
    pub kind: &'static str,
    pub content: Fingerprint,
}

pub(crate) struct Disk {
    directory: PathBuf,
}

impl Disk {
    pub(crate) fn new(cache_directory: &Path) -> Self {
        Self { directory: cache_directory.join("index") }
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder(key.project, key.kind).join(key.content.to_string())
    }

    fn folder(&self, project: Uuid, kind: &str) -> PathBuf {
        self.directory.join(format!("{}-{kind}", project.simple()))
    }

    pub(crate) fn holds_any(&self, project: Uuid, kind: &str) -> bool {
        self.folder(project, kind).is_dir()
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        hone_cache::read(&self.path(key))
    }

    /// The version of a project's file that was used last, whatever its key.
    pub(crate) fn read_latest<T: DeserializeOwned>(&self, project: Uuid, kind: &str) -> Option<T> {
        hone_cache::read(&hone_cache::most_recent(&self.folder(project, kind))?)
    }

    pub(crate) fn write(&self, key: Key, value: &impl Serialize) {
        hone_cache::write(&self.path(key), value);
        hone_cache::trim_to_count(&self.folder(key.project, key.kind), VERSIONS_KEPT);
    }

    /// Bounds the whole cache. Listing it all is too slow to do on each write.
    pub(crate) fn trim(&self) {
        let marker = self.directory.join("trimmed");
        let age =
            fs::metadata(&marker).and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age > TRIM_INTERVAL) && fs::write(marker, "").is_ok() {
            hone_cache::trim_to_bytes(&self.directory, CACHE_BYTES);
        }
    }
}
