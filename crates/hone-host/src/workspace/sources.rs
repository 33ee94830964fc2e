//! The text of a solution's files, kept equal to what is on disk.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hone_model::{Error, ErrorCode, Result, SourceText};
use hone_msbuild::FileStamp;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::MAX_SOURCE_BYTES;
use crate::platform::{has_other_names, open_source};

#[derive(Default)]
pub(super) struct Sources {
    files: FxHashMap<PathBuf, File>,
}

#[derive(Clone, Default)]
struct File {
    /// `None` if the file does not exist.
    text: Option<Arc<SourceText>>,
    stamp: Option<FileStamp>,
    has_other_names: bool,
}

impl Sources {
    /// Makes `paths` the files that are kept. New ones are read by the next update.
    pub fn keep<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        let paths: FxHashSet<_> = paths.collect();
        let kept = paths.into_iter().map(|path| (path.clone(), self.files.remove(path).unwrap_or_default()));
        self.files = kept.collect();
    }

    pub fn text(&self, path: &Path) -> Option<Arc<SourceText>> {
        self.files.get(path)?.text.clone()
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    pub fn has_other_names(&self, path: &Path) -> bool {
        self.files.get(path).is_some_and(|file| file.has_other_names)
    }

    /// Makes the next update read the file, whatever its stamp. False if the file is not kept.
    pub fn distrust(&mut self, path: &Path) -> bool {
        self.files.get_mut(path).map(|file| file.stamp = None).is_some()
    }

    /// Reads those of `paths` whose stamps moved, and gives those whose text changed. A failure changes nothing.
    pub fn update<'a>(&mut self, paths: &'a [PathBuf]) -> Result<Vec<&'a Path>> {
        let read = paths.par_iter().with_min_len(32).filter_map(|path| match self.files[path].reread(path) {
            Ok(file) => file.map(|file| Ok((path, file))),
            Err(error) => {
                let message = format!("Cannot read {}: {error}.", path.display());
                Some(Err(Error::new(ErrorCode::WorkspaceLoadFailed, message)))
            }
        });
        let mut changed = Vec::new();
        for (path, file) in read.collect::<Result<Vec<_>>>()? {
            let held = self.files.get_mut(path).expect("only kept files are read");
            if held.text == file.text {
                *held = File { text: held.text.take(), ..file };
            } else {
                *held = file;
                changed.push(path.as_path());
            }
        }
        Ok(changed)
    }
}

impl File {
    /// `None` if the stamp shows that nothing changed.
    fn reread(&self, path: &Path) -> io::Result<Option<File>> {
        let is_missing = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let now = SystemTime::now();
        let is_as_it_was = |held: FileStamp| -> io::Result<bool> {
            let entry = fs::symlink_metadata(path)?;
            let has_same_names = self.has_other_names == has_other_names(&entry);
            let metadata = if entry.is_symlink() { fs::metadata(path)? } else { entry };
            Ok(has_same_names && held.vouches_for(&FileStamp::new(&metadata, now)))
        };
        if self.stamp.is_some_and(|held| is_as_it_was(held).unwrap_or(false)) {
            return Ok(None);
        }
        let (opened, is_link) = match open_source(path) {
            Err(error) if is_missing(&error) => {
                return Ok(Some(File { has_other_names: path.is_symlink(), ..File::default() }));
            }
            opened => opened?,
        };
        let metadata = opened.metadata()?;
        Ok(Some(File {
            stamp: Some(FileStamp::new(&metadata, now)),
            has_other_names: is_link || has_other_names(&metadata),
            text: Some(Arc::new(SourceText::decode(read_source(opened, &metadata)?))),
        }))
    }
}

fn read_source(file: fs::File, metadata: &fs::Metadata) -> io::Result<Vec<u8>> {
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than {limit} MiB; leave it out of the project")));
    }
    // The spare byte lets the read find the end without growing the buffer.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(2 * MAX_SOURCE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
