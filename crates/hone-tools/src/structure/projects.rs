use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hone_plugin::model::reply::{Bounded, DocumentRef, Forms, FullOnly, Item};
use hone_plugin::model::{DocumentKind, GapKind, Project, ProjectId, ProjectSelector, Result, Solution};
use hone_plugin::roslyn::{CompilationOptions, ReadOptions};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// A project file, with the compilation of each of its frameworks.
pub(crate) struct ProjectFile<'a> {
    solution: &'a Solution,
    ids: Vec<ProjectId>,
    pub name: &'a str,
    pub path: String,
}

impl<'a> ProjectFile<'a> {
    /// In order of path.
    pub(crate) fn all_of(solution: &'a Solution, ids: impl IntoIterator<Item = ProjectId>) -> Vec<Self> {
        let mut files = BTreeMap::<String, Vec<ProjectId>>::new();
        for id in ids {
            files.entry(solution.display_path(&solution.project(id).path)).or_default().push(id);
        }
        let file = |(path, ids): (_, Vec<_>)| Self { solution, name: &solution.project(ids[0]).name, ids, path };
        files.into_iter().map(file).collect()
    }

    fn compilations(&self) -> impl Iterator<Item = &'a Project> {
        self.ids.iter().map(|&id| self.solution.project(id))
    }

    /// The projects that it names itself.
    pub(crate) fn references(&self) -> Vec<Self> {
        let references = self.compilations().flat_map(|project| &project.project_references);
        let direct = references.filter(|reference| reference.is_direct).map(|reference| reference.project);
        Self::all_of(self.solution, direct)
    }

    fn guid(&self) -> Uuid {
        self.solution.project_guid(self.ids[0])
    }

    fn frameworks(&self) -> Vec<String> {
        self.compilations().filter_map(|project| project.target_framework.clone()).collect()
    }

    fn reference_list(&self, limit: usize) -> Bounded<ProjectRef> {
        Bounded::first(self.references(), limit).map(|file| Forms {
            compact: file.name.to_owned(),
            full: FullProjectRef { project_id: file.guid(), name: file.name.to_owned(), path: file.path },
        })
    }

    fn documents(&self) -> Vec<DocumentRef> {
        let mut documents = BTreeMap::new();
        for &id in &self.ids {
            let written = self.solution.documents_of(id).filter(|document| !document.is_intermediate);
            for document in written.filter(|document| document.kind == DocumentKind::Source || document.is_razor()) {
                documents.entry(&document.display_path).or_insert_with(|| self.solution.document_ref(id, document));
            }
        }
        documents.into_values().collect()
    }
}

/// Compact: the project's name.
type ProjectRef = Forms<FullProjectRef, String>;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FullProjectRef {
    project_id: Uuid,
    name: String,
    path: String,
}

#[derive(Default)]
pub(super) struct GetSolutionStructure;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StructureRequest {
    #[serde(default)]
    include_documents: bool,
    #[serde(default)]
    folders_limit: Limit<200>,
    #[serde(default)]
    projects_limit: Limit,
    #[serde(default)]
    documents_per_project_limit: Limit<200>,
    #[serde(default)]
    project_references_per_project_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Structure {
    solution_path: String,
    folders: Bounded<Forms<Folder, String>>,
    projects: Bounded<ProjectSummary>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Folder {
    name: String,
    path: String,
    parent_path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectSummary {
    project_id: FullOnly<Uuid>,
    name: String,
    path: String,
    solution_folder_path: Option<String>,
    target_frameworks: Vec<String>,
    project_references: Bounded<ProjectRef>,
    documents: Option<Bounded<DocumentRef>>,
}

impl Item for ProjectSummary {}

impl QueryTool for GetSolutionStructure {
    type Request = StructureRequest;
    type Response = Structure;

    fn run(&self, request: StructureRequest, context: &Context<'_>) -> Result<Structure> {
        let (solution, blueprint) = (context.solution(), context.solution().blueprint());
        for gap in &blueprint.gaps {
            if matches!(gap.kind, GapKind::ProjectFailed | GapKind::ProjectSkipped) {
                context.index().note_incomplete(gap.message.clone());
            }
        }
        let mut folders = blueprint.folders.clone();
        folders.sort_by(|left, right| left.path.cmp(&right.path));
        let projects = context.page(ProjectFile::all_of(solution, solution.project_ids()), request.projects_limit);
        Ok(Structure {
            solution_path: solution.display_path(&blueprint.path),
            folders: Bounded::first(folders, request.folders_limit.get()).map(|folder| Forms {
                compact: folder.path.clone(),
                full: Folder { name: folder.name, path: folder.path, parent_path: folder.parent_path },
            }),
            projects: projects.map(|file| ProjectSummary {
                project_id: file.guid().into(),
                name: file.name.to_owned(),
                solution_folder_path: solution.project(file.ids[0]).solution_folder.clone(),
                target_frameworks: file.frameworks(),
                project_references: file.reference_list(request.project_references_per_project_limit.get()),
                documents: request
                    .include_documents
                    .then(|| Bounded::first(file.documents(), request.documents_per_project_limit.get())),
                path: file.path,
            }),
        })
    }
}

#[derive(Default)]
pub(super) struct GetProjectDetails;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct DetailsRequest {
    project: ProjectSelector,
    #[serde(default)]
    include_documents: bool,
    #[serde(default)]
    documents_limit: Limit<200>,
    #[serde(default)]
    project_references_limit: Limit<50>,
    #[serde(default)]
    metadata_references_limit: Limit,
    #[serde(default)]
    analyzers_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    project: ProjectInfo,
    documents: Option<Bounded<DocumentRef>>,
    project_references: Bounded<ProjectRef>,
    metadata_references: Bounded<Forms<Library, String>>,
    analyzers: Bounded<Forms<Analyzer, String>>,
    compilation_options: CompilationOptions,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectInfo {
    project_id: FullOnly<Uuid>,
    name: String,
    path: String,
    assembly_name: String,
    language: FullOnly<&'static str>,
    target_frameworks: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Library {
    display: String,
    path: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Analyzer {
    display_name: String,
    path: String,
}

impl QueryTool for GetProjectDetails {
    type Request = DetailsRequest;
    type Response = Details;

    fn run(&self, request: DetailsRequest, context: &Context<'_>) -> Result<Details> {
        let solution = context.solution();
        let file = ProjectFile::all_of(solution, solution.resolve_project(&request.project)?).remove(0);
        let (id, project) = (file.ids[0], solution.project(file.ids[0]));
        for gap in solution.blueprint().gaps.iter().filter(|gap| gap.projects.contains(&project.path)) {
            if gap.kind != GapKind::BuildWarning {
                context.index().note_incomplete(gap.message.clone());
            }
        }
        let named = |path: &Path| {
            (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), path.display().to_string())
        };
        // The framework's own assemblies, which nobody asks about, come last.
        let libraries = project.references.iter().map(|reference| named(&reference.binary.path));
        let is_framework = |name: &str| name.starts_with("System") || name.starts_with("Microsoft.");
        let libraries: BTreeSet<_> = libraries.map(|(name, path)| (is_framework(&name), name, path)).collect();
        let analyzers: BTreeSet<_> = project.analyzers.iter().map(|analyzer| named(&analyzer.path)).collect();
        Ok(Details {
            documents: request.include_documents.then(|| context.page(file.documents(), request.documents_limit)),
            project_references: file.reference_list(request.project_references_limit.get()),
            metadata_references: Bounded::first(Vec::from_iter(libraries), request.metadata_references_limit.get())
                .map(|(_, display, path)| Forms { compact: display.clone(), full: Library { display, path } }),
            analyzers: Bounded::first(Vec::from_iter(analyzers), request.analyzers_limit.get())
                .map(|(name, path)| Forms { compact: name.clone(), full: Analyzer { display_name: name, path } }),
            compilation_options: context.index().ask(&ReadOptions { project: id, path: None })?.compilation,
            project: ProjectInfo {
                project_id: file.guid().into(),
                name: file.name.to_owned(),
                assembly_name: project.assembly_name.clone(),
                language: "C#".into(),
                target_frameworks: file.frameworks(),
                path: file.path,
            },
        })
    }
}
