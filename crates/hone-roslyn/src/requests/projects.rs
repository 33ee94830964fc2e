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

#[derive(Deserialize)]
pub struct Surface {
    /// Changes with any declaration, `using` or directive, and not with a body or a comment.
    pub fingerprint: String,
    /// Like `fingerprint`, but leaves out `members`.
    pub frame: String,
    pub members: Members,
    pub generated: Vec<GeneratedFile>,
    /// Generators that threw or did not load.
    pub failures: Vec<String>,
}

/// The methods, properties, fields and events that matter only to code which looks up their name.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Members {
    pub names: Vec<String>,
    /// One for each of `names`.
    pub fingerprints: Vec<String>,
    /// The names that the values of constants mention.
    pub in_constants: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct GeneratedFile {
    pub path: PathBuf,
    pub text: String,
}
