//! A value that stays encoded until someone asks for it, so that a large index costs little to open and to hold.

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Cheap to clone.
pub(crate) struct Stored<T>(Arc<(Box<[u8]>, OnceLock<Arc<T>>)>);

impl<T> Stored<T> {
    fn encoded(bytes: Box<[u8]>) -> Self {
        Self(Arc::new((bytes, OnceLock::new())))
    }
}

impl<T: Serialize + DeserializeOwned> Stored<T> {
    pub(crate) fn new(value: &T) -> Self {
        Self::encoded(postcard::to_stdvec(value).expect("facts come from JSON, so their paths are text").into())
    }

    pub(crate) fn get(&self) -> &Arc<T> {
        let (bytes, value) = &*self.0;
        value.get_or_init(|| Arc::new(postcard::from_bytes(bytes).expect("the checksum and the format have matched")))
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
        serializer.serialize_bytes(&self.0.0)
    }
}

impl<'de, T> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self::encoded(bytes.into()))
    }
}
