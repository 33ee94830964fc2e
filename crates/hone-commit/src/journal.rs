//! The record format. Version 1 is fixed: a change to any serialized type needs a new version and a reader for both.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::content::{Attributes, Content};

const MAGIC: &[u8; 8] = b"HONEJRNL";
const VERSION: u32 = 1;
const CHECKSUM_START: usize = 12;
const BODY_START: usize = CHECKSUM_START + 32;

/// Everything needed to undo a commit. Paths other than `solution` are physical.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub root: PathBuf,
    pub solution: PathBuf,
    /// The directories that the commit creates, parents first.
    pub directories: Vec<PathBuf>,
    /// In the order of writing.
    pub entries: Vec<Entry>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub target: PathBuf,
    pub old: Content,
    pub new: Content,
    pub attributes: Option<Attributes>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("the record has format version {0}, which this version of Hone cannot read")]
    Version(u32),
    #[error("the record cannot be read: {0}")]
    Malformed(String),
}

impl Journal {
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        let size: usize =
            self.entries.iter().flat_map(|e| [&e.old, &e.new]).flat_map(Content::bytes).map(<[u8]>::len).sum();
        let mut bytes = Vec::with_capacity(size + 256 * (self.entries.len() + 1));
        bytes.extend(MAGIC);
        bytes.extend(VERSION.to_le_bytes());
        bytes.resize(BODY_START, 0);
        postcard::to_extend(self, &mut bytes).map_err(|_| io::Error::other("a path is not valid Unicode"))?;
        let checksum = Sha256::digest(&bytes[BODY_START..]);
        bytes[CHECKSUM_START..BODY_START].copy_from_slice(&checksum);
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        let malformed = |why: &str| Unreadable::Malformed(why.to_owned());
        let header = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, rest) = header.ok_or_else(|| malformed("it is not a recovery record"))?;
        match u32::from_le_bytes(*version) {
            VERSION => {}
            other => return Err(Unreadable::Version(other)),
        }
        match rest.split_at_checked(BODY_START - CHECKSUM_START) {
            Some((checksum, body)) if Sha256::digest(body)[..] == *checksum => {
                postcard::from_bytes(body).map_err(|error| malformed(&error.to_string()))
            }
            _ => Err(malformed("its checksum is wrong")),
        }
    }

    /// The root, and every file that the commit writes: a link can lead out of the root.
    pub fn extent(&self) -> impl Iterator<Item = &Path> {
        let outside = self.targets().filter(|target| !target.starts_with(&self.root));
        std::iter::once(self.root.as_path()).chain(outside)
    }

    pub fn targets(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.target.as_path())
    }
}
