//! A value that stays encoded until someone asks for it, so that a large index costs little to open and to hold.

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Cheap to clone.
pub(crate) struct Stored<T>(Arc<Shared<T>>);

struct Shared<T> {
    bytes: Box<[u8]>,
    value: OnceLock<Arc<T>>,
}

impl<T> Stored<T> {
    fn encoded(bytes: Box<[u8]>) -> Self {
        Self(Arc::new(Shared { bytes, value: OnceLock::new() }))
    }
}

impl<T: Serialize + DeserializeOwned> Stored<T> {
    pub(crate) fn new(value: &T) -> Self {
        let bytes = postcard::to_stdvec(value).expect("facts come from JSON, so their paths are text");
        Self::encoded(lz4_flex::block::compress_prepend_size(&bytes).as_slice().into())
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

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Serialize for Stored<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.bytes)
    }
}

impl<'de, T> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self::encoded(bytes.into()))
    }
}
