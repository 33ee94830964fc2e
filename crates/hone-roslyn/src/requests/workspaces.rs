use std::path::{Path, PathBuf};

use hone_model::{Change, Error, ErrorCode, ProjectId, Result, Solution, Span};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::request;

/// Gives a file's text after formatting.
#[derive(Serialize)]
pub struct Format<'a> {
    pub project: ProjectId,
    pub path: &'a Path,
    pub range: Option<Span>,
}
request!(Format<'a> -> String);

/// How a Roslyn solution differs from the one that it was derived from.
#[derive(Debug, PartialEq, Deserialize)]
pub struct SolutionDifference {
    pub files: Vec<FileDifference>,
    /// Whatever differs besides files, in words.
    pub other: Vec<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileDifference {
    pub project: Uuid,
    pub old_path: Option<PathBuf>,
    pub new_path: Option<PathBuf>,
    pub text: Option<String>,
}

impl SolutionDifference {
    /// The difference as changes to `solution` that leave line ends and untouched text as they are.
    pub fn into_changes(self, solution: &Solution) -> Result<Vec<Change>> {
        if let Some(other) = self.other.first() {
            return Err(Error::new(
                ErrorCode::UnsupportedChange,
                format!("The change {other}; only source files can be changed."),
            ));
        }
        let mut changes = Vec::new();
        // Each framework of a project reports the same creation, deletion or rename.
        let mut add = |change: Change| {
            if matches!(change, Change::Edit { .. }) || !changes.contains(&change) {
                changes.push(change);
            }
        };
        for FileDifference { project, old_path, new_path, text } in self.files {
            match (old_path, new_path.zip(text)) {
                (None, None) => {}
                (Some(path), None) => add(Change::Delete { path }),
                (None, Some((path, text))) => {
                    let project = solution.project_ids().find(|&id| solution.project_guid(id) == project);
                    add(Change::Create { path, text, project });
                }
                (Some(path), Some((new_path, text))) => {
                    let edits = solution.document(&path).map_or_default(|document| document.text.edits_towards(&text));
                    if !edits.is_empty() {
                        add(Change::Edit { path: path.clone(), edits });
                    }
                    if new_path != path {
                        add(Change::Rename { path, new_path });
                    }
                }
            }
        }
        Ok(changes)
    }
}
