//! The index's files. Each is named by a key that covers all that its content depends on, appears by one rename and
//! carries a checksum. So processes share them without locks, and a missing, stale or damaged one is only a miss.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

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
        let path = self.path(key);
        let bytes = fs::read(&path).ok()?;
        let (content, checksum) = bytes.split_last_chunk::<16>()?;
        if Fingerprint::of(content).as_ref() != checksum {
            return None;
        }
        let _ = fs::File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(content).ok()
    }

    /// A cache that cannot be written costs time, not correctness, so failures pass in silence.
    pub(crate) fn write(&self, key: Key, value: &impl Serialize) {
        let path = self.path(key);
        let directory = path.parent().unwrap_or(&self.directory);
        let write = || -> io::Result<()> {
            let content = postcard::to_stdvec(value).map_err(io::Error::other)?;
            fs::create_dir_all(directory)?;
            let mut file = tempfile::NamedTempFile::new_in(directory)?;
            file.write_all(&content)?;
            file.write_all(Fingerprint::of(&content).as_ref())?;
            file.persist(&path)?;
            Ok(())
        };
        if write().is_ok() {
            for (old, _) in newest_first(directory).into_iter().skip(VERSIONS_KEPT) {
                let _ = fs::remove_file(old);
            }
        }
    }

    /// Bounds the whole cache. Listing it all is too slow to do on each write.
    pub(crate) fn trim(&self) {
        let marker = self.directory.join("trimmed");
        let age =
            fs::metadata(&marker).and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age > TRIM_INTERVAL) && fs::write(marker, "").is_ok() {
            self.trim_to(CACHE_BYTES);
        }
    }

    fn trim_to(&self, limit: u64) {
        let mut total = 0;
        for (path, size) in newest_first(&self.directory) {
            total += size;
            if total > limit && fs::remove_file(&path).is_ok() {
                let _ = path.parent().map(fs::remove_dir);
            }
        }
    }
}

fn newest_first(directory: &Path) -> Vec<(PathBuf, u64)> {
    let entries = walkdir::WalkDir::new(directory).into_iter().flatten();
    let mut files: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok().filter(|metadata| metadata.is_file())?, entry.into_path())))
        .collect();
    files.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.modified().ok()));
    files.into_iter().map(|(metadata, path)| (path, metadata.len())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u8) -> Key {
        Key { project: Uuid::nil(), kind: "test", content: Fingerprint::of([number]) }
    }

    #[test]
    fn any_damage_is_a_miss() {
        let cache = tempfile::tempdir().unwrap();
        let disk = Disk::new(cache.path());
        disk.write(key(0), &"facts");
        let whole = fs::read(disk.path(key(0))).unwrap();
        assert_eq!(disk.read::<String>(key(0)).as_deref(), Some("facts"));
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(disk.path(key(0)), damaged).unwrap();
                assert_eq!(disk.read::<String>(key(0)), None);
            }
        }
    }

    #[test]
    fn the_cache_is_bounded_in_versions_and_in_bytes() {
        let cache = tempfile::tempdir().unwrap();
        let disk = Disk::new(cache.path());
        (0..20).for_each(|number| disk.write(key(number), &[number; 30]));
        assert_eq!(newest_first(cache.path()).len(), VERSIONS_KEPT);
        disk.trim_to(100);
        assert_eq!(newest_first(cache.path()).len(), 2);
    }
}
