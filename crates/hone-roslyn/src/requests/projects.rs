use std::path::PathBuf;

use hone_model::{Fingerprint, ProjectId};
use serde::{Deserialize, Serialize};

use super::request;

#[derive(Serialize)]
pub(crate) struct WarmUp {}
request!(WarmUp -> String);

/// Runs each project's generators and fingerprints its declarations.
#[derive(Serialize)]
pub struct ReadSurfaces<'a> {
    pub projects: &'a [ProjectId],
    /// For each project, a surface whose outline need not be sent again.
    pub known: &'a [Option<Fingerprint>],
}
request!(ReadSurfaces<'a> -> Vec<Surface>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surface {
    /// Changes with any declaration, `using` or directive, and not with a body or a comment.
    pub fingerprint: Fingerprint,
    /// `None` if the surface is the known one.
    pub outline: Option<Outline>,
    /// Whether any generator ran, even if it wrote nothing.
    pub has_generators: bool,
    pub generated: Vec<GeneratedFile>,
    /// Covers the paths and the whole text of `generated`.
    pub output: Fingerprint,
    /// Generators that threw or did not load.
    pub failures: Vec<String>,
}

/// What a surface holds.
#[derive(Deserialize)]
pub struct Outline {
    /// Like the surface's fingerprint, but leaves out the [`Members`].
    pub frame: Fingerprint,
    /// Each source, then each generated file. `None` stands for the file at that position of the known surface.
    pub files: Vec<Option<FileOutline>>,
}

#[derive(Deserialize)]
pub struct FileOutline {
    /// The names that it declares, between spaces.
    pub names: String,
    /// Likewise, the tokens of its base lists and alias targets.
    pub mentions: String,
    pub members: Members,
}

/// A file's methods, properties, fields and events that matter only to code which looks up their name.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Members {
    pub names: Vec<String>,
    /// One for each of `names`.
    pub fingerprints: Vec<Fingerprint>,
    /// The names that the values of constants mention.
    pub in_constants: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct GeneratedFile {
    pub path: PathBuf,
    pub text: String,
}
