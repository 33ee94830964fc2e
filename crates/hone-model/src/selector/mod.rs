//! How a request names a workspace, project, document, place or symbol: as a string, or as an object.
//!
//! Variants and fields carry plain comments, since doc comments would be copied into every tool's schema.

mod resolve;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use resolve::{Scope, looks_like_location, nearest};

use crate::Span;

// The identity of one state of a workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Snapshot {
    pub workspace_id: Uuid,
    pub workspace_epoch: u32,
    pub snapshot_id: Uuid,
    // Null outside a transaction. It must be present all the same.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schemars(schema_with = "nullable_revision")]
    pub transaction_revision: Option<u32>,
}

fn nullable_revision(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": ["integer", "null"] })
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum WorkspaceSelector {
    // An alias, an id or a path.
    Text(String),
    Fields { workspace_id: Option<Uuid>, alias: Option<String>, path: Option<String> },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum ProjectSelector {
    // A name or a path, optionally followed by a framework: `Shop(net10.0)`.
    Text(String),
    Fields { project_id: Option<Uuid>, name: Option<String>, path: Option<String>, target_framework: Option<String> },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum DocumentSelector {
    // A root-relative or absolute path, with either slash.
    Text(String),
    Fields { path: Option<String>, document_id: Option<Uuid>, project: Option<ProjectSelector> },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum LocationSelector {
    // `src/Order.cs:12:17`, `src/Order.cs:12:9-14:30`, or whole lines: `src/Order.cs:12`, `src/Order.cs:12-14`.
    Text(String),
    Fields { span: Option<Box<SpanSelector>>, selection: Option<Box<TextSelection>> },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpanSelector {
    pub document: DocumentSelector,
    pub range: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TextSelection {
    pub document: DocumentSelector,
    pub selected_text: String,
    pub context_before: Option<String>,
    pub context_after: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum SymbolSelector {
    // `Total`, `Order.Total`, `Shop.Order.Add(int)`, `P:Shop.Order.Total`, or a location.
    Text(String),
    Fields {
        location: Option<LocationSelector>,
        documentation_comment_id: Option<String>,
        project: Option<ProjectSelector>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum ScopeSelector {
    // A project name or a document path.
    Text(String),
    Fields {
        #[serde(default)]
        kind: ScopeKind,
        project: Option<ProjectSelector>,
        document: Option<Box<DocumentSelector>>,
        projects: Option<Vec<ProjectSelector>>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ScopeKind {
    #[default]
    Solution,
    Project,
    Document,
    Projects,
}
