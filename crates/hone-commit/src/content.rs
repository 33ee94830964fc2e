//! What stands at a path, and where a path really leads.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Context, FileResult, if_present};
use crate::platform;

pub(crate) const MAX_FILE_MIB: usize = 128;

/// Part of the record format: the order of the variants is fixed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Content {
    Absent,
    File(#[serde(serialize_with = "write_bytes", deserialize_with = "read_bytes")] Vec<u8>),
    Link(PathBuf),
    /// A directory, a device or an oversized file: never a version that a commit holds.
    Other,
}

impl Content {
    /// Does not follow a link at `path` itself.
    pub fn read(path: &Path) -> FileResult<Self> {
        let read = || {
            let metadata = fs::symlink_metadata(path)?;
            Ok(if metadata.is_symlink() {
                Self::Link(fs::read_link(path)?)
            } else if platform::differs_in_case(path) {
                Self::Absent
            } else if metadata.is_file() && metadata.len() <= (MAX_FILE_MIB as u64) << 20 {
                Self::File(fs::read(path)?)
            } else {
                Self::Other
            })
        };
        Ok(if_present(read()).to("read", path)?.unwrap_or(Self::Absent))
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn exists(&self) -> bool {
        *self != Self::Absent
    }
}

fn write_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

fn read_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(Vec::from)
}

/// Unix permissions and ownership. Part of the record format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Attributes {
    pub mode: u32,
    pub user: u32,
    pub group: u32,
}

/// Resolves every link in `path`, whose last components need not exist.
pub(crate) fn physical(path: &Path) -> io::Result<PathBuf> {
    if_present(fs::canonicalize(path))?.map_or_else(|| physical_parent(path), Ok)
}

/// Resolves every link above `path`, and keeps its name.
pub(crate) fn physical_parent(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => Ok(physical(parent)?.join(name)),
        _ => Err(io::ErrorKind::NotFound.into()),
    }
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
