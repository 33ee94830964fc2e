use hone_model::{Change, Fingerprint, Solution};
use hone_roslyn::requests::Provider;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A proposed change. The host validates it and stages it as a revision; without changes, nothing is staged.
#[derive(Clone, Debug)]
pub struct MutationCandidate {
    /// The fingerprint of the solution that the changes were made for, which must be the invocation's.
    pub base: Fingerprint,
    pub changes: Vec<Change>,
    /// One line for whoever approves the commit.
    pub summary: String,
    pub code_action: Option<CodeActionOrigin>,
}

impl MutationCandidate {
    /// `base` is [`Context::solution`](crate::Context::solution), to which the changes' paths and spans refer.
    pub fn new(base: &Solution, changes: Vec<Change>, summary: impl Into<String>) -> Self {
        Self { base: base.fingerprint(), changes, summary: summary.into(), code_action: None }
    }
}

/// The Roslyn providers behind a staged code action.
#[derive(Clone, Debug, PartialEq)]
pub struct CodeActionOrigin {
    pub kind: CodeActionKind,
    pub provider: Provider,
    pub fix_all_provider: Option<Provider>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum CodeActionKind {
    CodeFix,
    Refactoring,
    FixAll,
}
