//! Answers the worker's questions about a solution.

use std::path::{Path, PathBuf};

use hone_model::{
    Binary, Document, DocumentKind, Error, Fingerprint, Fingerprinter, MetadataReference, ProjectId, ProjectReference,
    Result, Solution,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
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

#[derive(PartialEq, Serialize)]
struct FileEntry<'a> {
    path: &'a Path,
    kind: DocumentKind,
    fingerprint: Fingerprint,
}

/// What a project's generators wrote when its facts were first read.
pub struct Output<'a> {
    pub fingerprint: Fingerprint,
    pub documents: &'a [Document],
}

pub(crate) type Outputs<'a> = &'a dyn Fn(ProjectId) -> Option<Output<'a>>;

#[derive(Serialize)]
struct OutputEntry<'a> {
    fingerprint: Fingerprint,
    files: Vec<GeneratedEntry<'a>>,
}

#[derive(Serialize)]
struct GeneratedEntry<'a> {
    path: &'a Path,
    text: &'a str,
}

/// Sends the host's output only if the worker's own is another.
pub(crate) fn answer_output(outputs: Outputs<'_>, question: &[u8]) -> Result<Vec<u8>> {
    let (project, own): (ProjectId, Fingerprint) = parse(question)?;
    let entry = outputs(project).filter(|held| held.fingerprint != own).map(|Output { fingerprint, documents }| {
        let files = documents.iter().map(|it| GeneratedEntry { path: &it.path, text: it.text.as_str() });
        OutputEntry { fingerprint, files: files.collect() }
    });
    serde_json::to_vec(&entry).map_err(Error::internal)
}

/// `held` are the solutions that the worker may have seen lately.
pub(crate) fn answer(solution: &Solution, held: &[Solution], method: &str, question: &[u8]) -> Result<Vec<u8>> {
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
            let project = solution.project(parse(question)?);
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
            // A file that stands at the same position in the version which the worker knows is sent as null.
            let (id, known): (ProjectId, Option<Fingerprint>) = parse(question)?;
            let is_known = |other: &&Solution| {
                other.project_ids().any(|other_id| other_id == id) && Some(other.project_fingerprint(id)) == known
            };
            let mut earlier = held.iter().find(is_known).into_iter().flat_map(|other| files_of(other, id));
            to_json(files_of(solution, id).map(|file| (earlier.next().as_ref() != Some(&file)).then_some(file)))
        }
        "IdleGenerators" => {
            let (project, has_top_level_statements) = parse(question)?;
            to_json(idle_generators(solution, project, has_top_level_statements).into_iter())
        }
        "Texts" => {
            let paths: Vec<PathBuf> = parse(question)?;
            to_json(paths.iter().map(|path| solution.document(path).map(|document| document.text.as_str())))
        }
        _ => Err(Error::internal(format!("The worker asked for '{method}', which the host does not know."))),
    }
}

fn files_of(solution: &Solution, project: ProjectId) -> impl Iterator<Item = FileEntry<'_>> {
    solution.inputs_of(project).map(|(kind, it)| FileEntry { path: &it.path, kind, fingerprint: it.text.fingerprint() })
}

fn parse<T: DeserializeOwned>(question: &[u8]) -> Result<T> {
    serde_json::from_slice(question).map_err(Error::internal)
}

fn to_json(items: impl Iterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    serde_json::to_vec(&items.collect::<Vec<_>>()).map_err(Error::internal)
}
