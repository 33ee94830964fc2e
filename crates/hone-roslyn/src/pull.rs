//! Answers the worker's questions about a solution.

use std::path::{Path, PathBuf};

use hone_model::{
    Binary, DocumentKind, Error, Fingerprint, Fingerprinter, MetadataReference, ProjectId, ProjectReference, Result,
    Solution,
};
use serde::Serialize;
use uuid::Uuid;

use crate::generators::idle_generators;

/// All that the worker must be told of a new snapshot, if it knows the projects from an earlier one.
#[derive(Serialize)]
struct SnapshotEntry {
    /// Covers every [`ProjectEntry`].
    settings: Fingerprint,
    fingerprints: Vec<Fingerprint>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProjectEntry<'a> {
    guid: Uuid,
    path: &'a Path,
    assembly_name: &'a str,
    settings: Fingerprint,
    references: &'a [ProjectReference],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SettingsEntry<'a> {
    name: &'a str,
    directory: &'a Path,
    assembly_name: &'a str,
    default_namespace: &'a str,
    arguments: &'a [String],
    references: &'a [MetadataReference],
    analyzers: &'a [Binary],
}

#[derive(Serialize)]
struct FileEntry<'a> {
    path: &'a Path,
    kind: DocumentKind,
    fingerprint: Fingerprint,
}

pub(crate) fn answer(solution: &Solution, method: &str, question: &[u8]) -> Result<Vec<u8>> {
    let project = || serde_json::from_slice::<ProjectId>(question).map_err(Error::internal);
    match method {
        "Snapshot" => {
            let (mut settings, mut fingerprints) = (Fingerprinter::default(), Vec::new());
            for id in solution.project_ids() {
                settings.add(solution.settings_fingerprint(id));
                fingerprints.push(solution.project_fingerprint(id));
            }
            serde_json::to_vec(&SnapshotEntry { settings: settings.finish(), fingerprints }).map_err(Error::internal)
        }
        "Projects" => to_json(solution.project_ids().map(|id| {
            let project = solution.project(id);
            ProjectEntry {
                guid: solution.project_guid(id),
                path: &project.path,
                assembly_name: &project.assembly_name,
                settings: solution.settings_fingerprint(id),
                references: &project.project_references,
            }
        })),
        "Settings" => {
            let project = solution.project(project()?);
            let entry = SettingsEntry {
                name: &project.name,
                directory: project.directory(),
                assembly_name: &project.assembly_name,
                default_namespace: &project.default_namespace,
                arguments: &project.arguments,
                references: &project.references,
                analyzers: &project.analyzers,
            };
            serde_json::to_vec(&entry).map_err(Error::internal)
        }
        "Files" => {
            let compiled = solution.documents_of(project()?).filter(|document| document.kind != DocumentKind::Unbound);
            to_json(compiled.map(|document| FileEntry {
                path: &document.path,
                kind: document.kind,
                fingerprint: document.text.fingerprint(),
            }))
        }
        "IdleGenerators" => {
            let (project, has_top_level_statements) = serde_json::from_slice(question).map_err(Error::internal)?;
            to_json(idle_generators(solution, project, has_top_level_statements).into_iter())
        }
        "Texts" => {
            let paths: Vec<PathBuf> = serde_json::from_slice(question).map_err(Error::internal)?;
            to_json(paths.iter().map(|path| solution.document(path).map(|document| document.text.as_str())))
        }
        _ => Err(Error::internal(format!("The worker asked for '{method}', which the host does not know."))),
    }
}

fn to_json(items: impl Iterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    serde_json::to_vec(&items.collect::<Vec<_>>()).map_err(Error::internal)
}
