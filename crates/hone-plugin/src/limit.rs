use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// The default that stands for the operator's `--default-max-results`.
const OPERATORS_DEFAULT: u32 = 100;

/// An optional count in a request, with its default and maximum in its type. Mark the field `#[serde(default)]`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "u32")]
pub struct Limit<const DEFAULT: u32 = OPERATORS_DEFAULT, const MAXIMUM: u32 = { i32::MAX as u32 }>(Option<u32>);

impl<const DEFAULT: u32, const MAXIMUM: u32> Limit<DEFAULT, MAXIMUM> {
    /// The count asked for, or else the type's default.
    pub fn get(self) -> usize {
        self.0.unwrap_or(DEFAULT) as usize
    }

    pub(crate) fn or_operators(self, default_max_results: usize) -> usize {
        if self.0.is_none() && DEFAULT == OPERATORS_DEFAULT { default_max_results } else { self.get() }
    }
}

impl<const DEFAULT: u32, const MAXIMUM: u32> TryFrom<u32> for Limit<DEFAULT, MAXIMUM> {
    type Error = String;

    fn try_from(count: u32) -> Result<Self, String> {
        if count <= MAXIMUM { Ok(Self(Some(count))) } else { Err(format!("{count} is above the maximum of {MAXIMUM}")) }
    }
}

impl<const DEFAULT: u32, const MAXIMUM: u32> JsonSchema for Limit<DEFAULT, MAXIMUM> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Limit".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({ "type": "integer", "minimum": 0, "maximum": MAXIMUM, "default": DEFAULT })
    }
}
