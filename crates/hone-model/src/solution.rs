use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::Serialize;
use uuid::Uuid;

use crate::reply::{DocumentRef, Location};
use crate::{Blueprint, Fingerprint, Fingerprinter, Project, ProjectId, SourceText, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum DocumentKind {
    Source,
    /// Read by analyzers and generators: Razor markup, for one.
    Additional,
    AnalyzerConfig,
    /// May name C# symbols, but no loaded compilation reads it: XAML, or a source of a foreign project.
    Unbound,
    /// The output of a source generator. It has no file.
    Generated,
}

/// One physical file with its text, however many projects compile it. Cheap to clone.
#[derive(Clone)]
pub struct Document(Arc<DocumentData>);

pub struct DocumentData {
    pub path: PathBuf,
    /// The path as replies give it: below the root it is relative, and it always uses `/`.
    pub display_path: String,
    pub kind: DocumentKind,
    /// Written by the build, so compiled but never listed or changed.
    pub is_intermediate: bool,
    pub text: Arc<SourceText>,
}

impl Deref for Document {
    type Target = DocumentData;

    fn deref(&self) -> &DocumentData {
        &self.0
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.display_path)
    }
}

impl Document {
    /// Whether this is `.razor` or `.cshtml` markup.
    pub fn is_razor(&self) -> bool {
        let has = |wanted| self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        self.kind == DocumentKind::Additional && (has("razor") || has("cshtml"))
    }

    /// Whether a generator, the build or a tool such as a designer wrote it.
    pub fn looks_generated(&self) -> bool {
        self.is_intermediate || crate::looks_generated(&self.path, self.text.as_str())
    }

    fn with_text(&self, text: Arc<SourceText>) -> Self {
        Self(Arc::new(DocumentData {
            path: self.path.clone(),
            display_path: self.display_path.clone(),
            text,
            ..**self
        }))
    }
}

/// `path` relative to `root` if it lies below it, written with `/`.
pub fn display_path(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// An immutable snapshot of a solution: its projects and the text of every file. Cheap to clone and to derive from.
#[derive(Clone)]
pub struct Solution(Arc<SolutionData>);

struct SolutionData {
    layout: Arc<Layout>,
    documents: Vec<Document>,
    project_fingerprints: Vec<OnceLock<Fingerprint>>,
    fingerprint: OnceLock<Fingerprint>,
}

/// What stays the same while only text changes.
struct Layout {
    root: PathBuf,
    blueprint: Blueprint,
    by_path: FxHashMap<PathBuf, usize>,
    by_project_file: FxHashMap<PathBuf, Vec<ProjectId>>,
    /// For each document, the projects that hold it.
    owners: Vec<Vec<ProjectId>>,
    projects: Vec<ProjectLayout>,
}

struct ProjectLayout {
    guid: Uuid,
    documents: Vec<usize>,
    settings: OnceLock<Fingerprint>,
}

impl Blueprint {
    /// Every file whose text a [`Solution`] holds. A file that several projects list comes up several times.
    pub fn files(&self) -> impl Iterator<Item = (Option<ProjectId>, DocumentKind, &PathBuf)> {
        let own = self.projects.iter().enumerate().flat_map(|(index, project)| {
            let lists = [
                (DocumentKind::Source, &project.sources),
                (DocumentKind::Additional, &project.additional_files),
                (DocumentKind::AnalyzerConfig, &project.analyzer_configs),
                (DocumentKind::Unbound, &project.unbound_files),
            ];
            lists
                .into_iter()
                .flat_map(move |(kind, paths)| paths.iter().map(move |path| (Some(ProjectId(index)), kind, path)))
        });
        let foreign = self.foreign_projects.iter().flat_map(|project| &project.sources);
        own.chain(foreign.map(|path| (None, DocumentKind::Unbound, path)))
    }
}

impl Solution {
    /// Joins a blueprint with the text of its files. A file for which `text_of` has none is left out.
    pub fn new(root: PathBuf, blueprint: Blueprint, mut text_of: impl FnMut(&Path) -> Option<Arc<SourceText>>) -> Self {
        let empty = |project: &Project| ProjectLayout {
            guid: project.guid(),
            documents: Vec::new(),
            settings: OnceLock::new(),
        };
        let mut projects: Vec<_> = blueprint.projects.iter().map(empty).collect();
        let (mut by_path, mut documents, mut owners) = (FxHashMap::default(), Vec::new(), Vec::<Vec<ProjectId>>::new());
        for (project, kind, path) in blueprint.files() {
            let index = match by_path.get(path) {
                Some(&index) => index,
                None => {
                    let Some(text) = text_of(path) else { continue };
                    let is_intermediate = is_intermediate(&root, &blueprint, path);
                    let display_path = display_path(&root, path);
                    documents.push(Document(Arc::new(DocumentData {
                        path: path.clone(),
                        display_path,
                        kind,
                        is_intermediate,
                        text,
                    })));
                    owners.push(Vec::new());
                    by_path.insert(path.clone(), documents.len() - 1);
                    documents.len() - 1
                }
            };
            if let Some(project) = project.filter(|project| !owners[index].contains(project)) {
                owners[index].push(project);
                projects[project.0].documents.push(index);
            }
        }
        let mut by_project_file = FxHashMap::<_, Vec<_>>::default();
        for (index, project) in blueprint.projects.iter().enumerate() {
            by_project_file.entry(project.path.clone()).or_default().push(ProjectId(index));
        }
        let project_fingerprints = vec![OnceLock::new(); projects.len()];
        let layout = Arc::new(Layout { root, blueprint, by_path, by_project_file, owners, projects });
        Self(Arc::new(SolutionData { layout, documents, project_fingerprints, fingerprint: OnceLock::new() }))
    }

    /// This solution with new text for some of its files. Paths that it does not hold are ignored.
    pub fn with_texts<'a>(&self, texts: impl IntoIterator<Item = (&'a Path, Arc<SourceText>)>) -> Self {
        let SolutionData { layout, documents, project_fingerprints, .. } = &*self.0;
        let (mut documents, mut project_fingerprints) = (documents.clone(), project_fingerprints.clone());
        for (path, text) in texts {
            if let Some(&index) = layout.by_path.get(path) {
                documents[index] = documents[index].with_text(text);
                layout.owners[index].iter().for_each(|owner| project_fingerprints[owner.0] = OnceLock::new());
            }
        }
        let (layout, fingerprint) = (layout.clone(), OnceLock::new());
        Self(Arc::new(SolutionData { layout, documents, project_fingerprints, fingerprint }))
    }

    /// The same text under other project settings, such as other defines.
    pub fn with_blueprint(&self, blueprint: Blueprint) -> Self {
        Self::new(self.root().to_owned(), blueprint, |path| self.document(path).map(|document| document.text.clone()))
    }

    pub fn root(&self) -> &Path {
        &self.0.layout.root
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.0.layout.blueprint
    }

    pub fn display_path(&self, path: &Path) -> String {
        display_path(self.root(), path)
    }

    /// Every project, each after those it references.
    pub fn project_ids(&self) -> impl DoubleEndedIterator<Item = ProjectId> + Clone + use<> {
        (0..self.blueprint().projects.len()).map(ProjectId)
    }

    pub fn project(&self, project: ProjectId) -> &Project {
        &self.blueprint().projects[project.0]
    }

    /// Each framework of a project file, in solution order.
    pub fn compilations_of(&self, project_file: &Path) -> &[ProjectId] {
        self.0.layout.by_project_file.get(project_file).map_or(&[], Vec::as_slice)
    }

    pub fn project_guid(&self, project: ProjectId) -> Uuid {
        self.0.layout.projects[project.0].guid
    }

    /// `projects` and every project that references one of them, directly or not, in solution order.
    pub fn with_dependants(&self, projects: impl IntoIterator<Item = ProjectId>) -> Vec<ProjectId> {
        let mut included = vec![false; self.blueprint().projects.len()];
        projects.into_iter().for_each(|project| included[project.0] = true);
        for project in self.project_ids() {
            included[project.0] |=
                self.project(project).project_references.iter().any(|reference| included[reference.project.0]);
        }
        self.project_ids().filter(|project| included[project.0]).collect()
    }

    /// `projects` and every project that one of them references, directly or not, in solution order.
    pub fn with_dependencies(&self, projects: impl IntoIterator<Item = ProjectId>) -> Vec<ProjectId> {
        let mut included = vec![false; self.blueprint().projects.len()];
        projects.into_iter().for_each(|project| included[project.0] = true);
        for project in self.project_ids().rev() {
            if included[project.0] {
                self.project(project)
                    .project_references
                    .iter()
                    .for_each(|reference| included[reference.project.0] = true);
            }
        }
        self.project_ids().filter(|project| included[project.0]).collect()
    }

    /// Every file, once.
    pub fn documents(&self) -> &[Document] {
        &self.0.documents
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.0.layout.by_path.get(path).map(|&index| &self.0.documents[index])
    }

    /// A project's files of every kind, sources first and in the compiler's order.
    pub fn documents_of(&self, project: ProjectId) -> impl Iterator<Item = &Document> {
        self.0.layout.projects[project.0].documents.iter().map(|&index| &self.0.documents[index])
    }

    /// The projects that hold a file, in solution order.
    pub fn projects_of(&self, path: &Path) -> &[ProjectId] {
        self.0.layout.by_path.get(path).map_or(&[], |&index| &self.0.layout.owners[index])
    }

    /// Wraps a generator's output, which is not part of the solution itself.
    pub fn generated_document(&self, path: PathBuf, text: Arc<SourceText>) -> Document {
        let display_path = self.display_path(&path);
        Document(Arc::new(DocumentData {
            path,
            display_path,
            kind: DocumentKind::Generated,
            is_intermediate: true,
            text,
        }))
    }

    pub fn document_ref(&self, project: ProjectId, document: &Document) -> DocumentRef {
        DocumentRef { document: document.clone(), project, project_guid: self.project_guid(project) }
    }

    pub fn location(&self, project: ProjectId, document: &Document, span: Span) -> Location {
        Location::new(self.document_ref(project, document), span)
    }

    /// Covers a project's identity, options, references and analyzers, but none of its files.
    pub fn settings_fingerprint(&self, id: ProjectId) -> Fingerprint {
        *self.0.layout.projects[id.0].settings.get_or_init(|| {
            let (project, mut parts) = (self.project(id), Fingerprinter::default());
            parts.add(self.project_guid(id)).add(&project.assembly_name).add(&project.default_namespace);
            parts.add(project.arguments.join("\n"));
            for reference in &project.references {
                parts.add(reference.binary.path.as_os_str().as_encoded_bytes()).add(reference.binary.stamp);
                parts.add(reference.aliases.join(",")).add([u8::from(reference.embed_interop_types)]);
            }
            for analyzer in &project.analyzers {
                parts.add(analyzer.path.as_os_str().as_encoded_bytes()).add(analyzer.stamp);
            }
            for reference in &project.project_references {
                parts.add(self.project_guid(reference.project)).add(reference.aliases.join(","));
            }
            parts.finish()
        })
    }

    /// Covers a project's settings and its own files, but not the projects that it references.
    pub fn project_fingerprint(&self, project: ProjectId) -> Fingerprint {
        *self.0.project_fingerprints[project.0].get_or_init(|| {
            let mut parts = Fingerprinter::default();
            parts.add(self.settings_fingerprint(project));
            for document in self.documents_of(project).filter(|document| document.kind != DocumentKind::Unbound) {
                parts.add(document.path.as_os_str().as_encoded_bytes()).add(document.text.fingerprint());
            }
            parts.finish()
        })
    }

    /// Covers everything that the compiler sees.
    pub fn fingerprint(&self) -> Fingerprint {
        *self.0.fingerprint.get_or_init(|| {
            let mut parts = Fingerprinter::default();
            for project in self.project_ids() {
                parts.add(self.project_fingerprint(project));
            }
            parts.finish()
        })
    }

    /// The files of this solution and those of another, less some that both certainly hold alike.
    pub fn unshared_documents<'a>(&'a self, other: &'a Solution) -> [Vec<&'a Document>; 2] {
        [(self, other), (other, self)].map(|(one, two)| {
            let is_shared =
                |at: usize, own: &Document| two.documents().get(at).is_some_and(|it| Arc::ptr_eq(&it.0, &own.0));
            one.documents().iter().enumerate().filter(|&(at, own)| !is_shared(at, own)).map(|(_, own)| own).collect()
        })
    }

    /// Whether both are the very same snapshot, not just equal ones.
    pub fn is_same(&self, other: &Solution) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether a file at `path` is build output. `obj` counts below the root only.
    pub fn is_intermediate(&self, path: &Path) -> bool {
        is_intermediate(self.root(), self.blueprint(), path)
    }
}

fn is_intermediate(root: &Path, blueprint: &Blueprint, path: &Path) -> bool {
    let is_obj = |part: Component<'_>| part.as_os_str().eq_ignore_ascii_case("obj");
    path.strip_prefix(root).is_ok_and(|relative| relative.components().any(is_obj))
        || blueprint.intermediate_directory.as_ref().is_some_and(|directory| path.starts_with(directory))
}
