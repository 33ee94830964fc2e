use std::path::PathBuf;

use hone_model::ProjectId;
use serde::{Deserialize, Serialize};

use super::request;

#[derive(Serialize)]
pub(crate) struct WarmUp {}
request!(WarmUp -> String);

/// Runs each project's generators and fingerprints its declarations.
#[derive(Serialize)]
pub struct ReadSurfaces<'a> {
    pub projects: &'a [ProjectId],
}
request!(ReadSurfaces<'a> -> Vec<Surface>);

#[derive(Serialize, Deserialize)]
pub struct Surface {
    /// Changes with any declaration, `using` or directive, and not with a body or a comment.
    pub fingerprint: String,
    pub generated: Vec<GeneratedFile>,
    /// Generators that threw or did not load.
    pub failures: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct GeneratedFile {
    pub path: PathBuf,
    pub text: String,
}
