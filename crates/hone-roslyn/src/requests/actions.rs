use std::path::Path;

use hone_model::{ProjectId, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SolutionDifference, request};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListActions<'a> {
    pub project: ProjectId,
    pub path: &'a Path,
    pub span: Span,
    pub fixes: bool,
    pub refactorings: bool,
    /// Empty for all.
    pub diagnostic_ids: &'a [String],
    /// The full type name of the only provider to ask.
    pub provider: Option<&'a str>,
    /// The simple type names of providers not to ask.
    pub skipped: &'a [&'a str],
    /// How long a provider may take over one place.
    pub seconds: u32,
}
request!(ListActions<'a> -> Offers);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offers {
    pub actions: Vec<Offer>,
    pub provider_failures: Vec<ProviderFailure>,
    pub analyzer_failures: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub provider: Provider,
    pub key: ActionKey,
    /// One for each of the key's diagnostics.
    pub messages: Vec<String>,
    /// Names of Roslyn's `FixAllScope`.
    pub fix_all_scopes: Vec<String>,
    pub needs_dialog: bool,
    pub changes_project: bool,
}

/// Tells an action from the others of its provider.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionKey {
    /// The titles of the menus that hold it, then its own.
    pub titles: Vec<String>,
    pub equivalence_key: Option<String>,
    pub span: Span,
    /// What it fixes; empty for a refactoring.
    pub diagnostic_ids: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    pub type_name: String,
    pub assembly_name: String,
    pub assembly_version: String,
}

#[derive(Deserialize)]
pub struct ProviderFailure {
    pub provider: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FixAllScope {
    Document,
    Project,
    Solution,
}

/// Repeats a search and computes the action that has `key`, or its Fix All.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunAction<'a> {
    pub search: ListActions<'a>,
    pub key: &'a ActionKey,
    pub fix_all: Option<FixAllScope>,
    /// Fix All leaves these files alone.
    pub passed_over: Vec<&'a Path>,
}
request!(RunAction<'a> -> ActionOutcome);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionOutcome {
    /// One for each operation that changes the solution.
    pub differences: Vec<SolutionDifference>,
    /// The type names of the rest.
    pub other_operations: Vec<String>,
    pub fix_all_provider: Option<Provider>,
    pub diagnostic_count: usize,
    pub analyzer_failures: Vec<String>,
}
