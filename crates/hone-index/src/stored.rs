//! A value that stays encoded until someone asks for it, so that a large index costs little to open and to hold.

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Cheap to clone.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Stored<T>(Arc<Shared<T>>);

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Shared<T> {
    #[serde(with = "serde_bytes")]
    bytes: Box<[u8]>,
    #[serde(skip)]
    value: OnceLock<Arc<T>>,
}

impl<T: Serialize + DeserializeOwned> Stored<T> {
    pub(crate) fn new(value: &T) -> Self {
        let bytes = postcard::to_vec(value).expect("facts come from JSON, so their paths are text");
        let bytes = lz4_flex::block::compress_prepend_size(&bytes).as_slice().into();
        Self(Arc::new(Shared { bytes, value: OnceLock::new() }))
    }

    pub(crate) fn get(&self) -> &Arc<T> {
        self.0.value.get_or_init(|| {
            let bytes = lz4_flex::block::decompress_size_prepended(&self.0.bytes).ok();
            let value = bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok());
            Arc::new(value.expect("the checksum and the format have matched"))
        })
    }
}

impl<T: Default + Serialize + DeserializeOwned> Default for Stored<T> {
    fn default() -> Self {
        Self::new(&T::default())
    }
}

/// By the encoded bytes, so nothing is decoded.
impl<T> PartialEq for Stored<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.bytes == other.0.bytes
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
