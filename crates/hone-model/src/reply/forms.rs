use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::{Item, is_compact};

/// A value whose compact form has another shape than its full one, as a tree and its indented lines do.
#[derive(Clone, Debug)]
pub struct Forms<Full, Compact> {
    pub full: Full,
    pub compact: Compact,
}

/// A member that a compact reply leaves out.
pub type FullOnly<T> = Forms<T, ()>;

impl<T> From<T> for FullOnly<T> {
    fn from(full: T) -> Self {
        Self { full, compact: () }
    }
}

impl<Full: Serialize, Compact: Serialize> Serialize for Forms<Full, Compact> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if is_compact() { self.compact.serialize(serializer) } else { self.full.serialize(serializer) }
    }
}

impl<Full: Serialize, Compact: Serialize> Item for Forms<Full, Compact> {}

impl<Full: JsonSchema, Compact> JsonSchema for Forms<Full, Compact> {
    fn inline_schema() -> bool {
        Full::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        Full::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        Full::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Full::json_schema(generator)
    }
}
