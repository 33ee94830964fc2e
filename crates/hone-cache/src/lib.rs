//! Cache files. Each appears by one rename and ends in a checksum, so processes share them without locks, and a
//! missing or damaged one is only a miss. A cache that cannot be written costs time alone, so nothing here fails.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hone_model::Fingerprint;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reading a file counts as a use of it.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (content, checksum) = bytes.split_last_chunk::<16>()?;
    if Fingerprint::of(content).as_ref() != checksum {
        return None;
    }
    mark_used(path);
    postcard::from_bytes(content).ok()
}

pub fn write(path: &Path, value: &impl Serialize) {
    let write = || -> io::Result<()> {
        let (content, directory) = (postcard::to_vec(value).map_err(io::Error::other)?, path.with_file_name(""));
        fs::create_dir_all(&directory)?;
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(&content)?;
        file.write_all(Fingerprint::of(&content).as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    _ = write();
}

pub fn mark_used(path: &Path) {
    _ = fs::File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// The most recently used file under a directory.
pub fn most_recent(directory: &Path) -> Option<PathBuf> {
    most_recent_first(directory).into_iter().next().map(|(path, _)| path)
}

/// Removes all but the most recently used files under a directory.
pub fn trim_to_count(directory: &Path, count: usize) {
    for (path, _) in most_recent_first(directory).into_iter().skip(count) {
        _ = fs::remove_file(path);
    }
}

/// Removes the least recently used files under a directory, and the folders that this empties.
pub fn trim_to_bytes(directory: &Path, limit: u64) {
    let mut total = 0;
    for (path, size) in most_recent_first(directory) {
        total += size;
        if total > limit && fs::remove_file(&path).is_ok() {
            _ = path.parent().map(fs::remove_dir);
        }
    }
}

/// Removes all but the most recently used subdirectories. One is as recent as its most recent file.
pub fn trim_to_folders(directory: &Path, count: usize) {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    folders.sort_by_cached_key(|folder| Reverse(files_under(folder).map(|(_, file)| file.modified().ok()).max()));
    folders.iter().skip(count).for_each(|folder| remove_folder(folder));
}

/// Removes a folder whole or not at all: Windows will not move one that holds a running program.
pub fn remove_folder(folder: &Path) {
    if let Ok(bin) = tempfile::tempdir_in(folder.with_file_name("")) {
        _ = fs::rename(folder, bin.path().join("old"));
    }
}

fn files_under(directory: &Path) -> impl Iterator<Item = (PathBuf, walkdir::Metadata)> {
    let entries = walkdir::WalkDir::new(directory).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries.filter_map(|entry| entry.metadata().ok().map(|metadata| (entry.into_path(), metadata)))
}

fn most_recent_first(directory: &Path) -> Vec<(PathBuf, u64)> {
    let mut files: Vec<_> = files_under(directory).collect();
    files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
    files.into_iter().map(|(path, metadata)| (path, metadata.len())).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn any_damage_is_a_miss() {
        let cache = tempfile::tempdir().unwrap();
        let path = cache.path().join("new").join("file");
        write(&path, &"facts");
        let whole = fs::read(&path).unwrap();
        assert_eq!(read::<String>(&path).as_deref(), Some("facts"));
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(read::<String>(&path), None);
            }
        }
    }

    #[test]
    fn trimming_keeps_what_was_used_last() {
        let trims: [fn(&Path); 3] =
            [|cache| trim_to_count(cache, 2), |cache| trim_to_bytes(cache, 100), |cache| trim_to_folders(cache, 2)];
        for trim in trims {
            let cache = tempfile::tempdir().unwrap();
            let path = |number: u8| cache.path().join(number.to_string()).join("file");
            for number in 0..5 {
                write(&path(number), &[number; 30]);
                let time = SystemTime::now() - Duration::from_secs(1000 - u64::from(number) * 10);
                fs::File::options().write(true).open(path(number)).unwrap().set_modified(time).unwrap();
            }
            assert_eq!(read(&path(1)), Some([1u8; 30]));
            trim(cache.path());
            assert_eq!(most_recent_first(cache.path()), [(path(1), 46), (path(4), 46)]);
        }
    }
}
