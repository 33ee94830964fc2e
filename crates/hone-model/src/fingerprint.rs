use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// The first 128 bits of a BLAKE3 hash: equal fingerprints stand for equal content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(Uuid);

impl Fingerprint {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::truncate(blake3::hash(bytes.as_ref()))
    }

    /// A stable GUID for the fingerprinted thing.
    pub fn to_uuid(self) -> Uuid {
        uuid::Builder::from_custom_bytes(self.0.into_bytes()).into_uuid()
    }

    pub fn to_u64(self) -> u64 {
        self.0.as_u64_pair().0
    }

    fn truncate(hash: blake3::Hash) -> Self {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&hash.as_bytes()[..16]);
        Self(Uuid::from_bytes(bytes))
    }
}

impl AsRef<[u8]> for Fingerprint {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.simple().fmt(formatter)
    }
}

/// Fingerprints a sequence of parts. Each part's length counts, so `ab, c` and `a, bc` differ.
#[derive(Default)]
pub struct Fingerprinter(Vec<u8>);

impl Fingerprinter {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.extend_from_slice(&(part.len() as u64).to_le_bytes());
        self.0.extend_from_slice(part);
        self
    }

    pub fn finish(&self) -> Fingerprint {
        Fingerprint::of(&self.0)
    }
}
