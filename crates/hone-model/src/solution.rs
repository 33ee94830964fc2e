use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use crate::document::{Document, DocumentData, DocumentKind, display_path, precedence};
use crate::reply::{DocumentRef, Location};
use crate::{Blueprint, Fingerprint, Fingerprinter, Project, ProjectId, SourceText, Span};

/// An immutable snapshot of a solution: its projects and the text of every file. Cheap to clone and to derive from.
#[derive(Clone)]
pub struct Solution(Arc<SolutionData>);

struct SolutionData {
    layout: Arc<Layout>,
    /// The documents whose text is no longer the layout's, so that deriving a solution does not copy the rest.
    edited: FxHashMap<usize, Document>,
    project_fingerprints: Vec<OnceLock<Fingerprint>>,
    fingerprint: OnceLock<Fingerprint>,
}

/// What stays the same while only text changes.
struct Layout {
    root: PathBuf,
    blueprint: Blueprint,
    /// With the text that they had at first.
    documents: Vec<Document>,
    by_text: OnceLock<FxHashMap<Fingerprint, Vec<usize>>>,
    by_path: FxHashMap<PathBuf, usize>,
    by_project_file: FxHashMap<PathBuf, Vec<ProjectId>>,
    /// For each document, the projects that list it as its kind.
    owners: Vec<Vec<ProjectId>>,
    /// For a few, the projects that list it as another.
    other_readers: FxHashMap<usize, Vec<ProjectId>>,
    projects: Vec<ProjectLayout>,
}

struct ProjectLayout {
    guid: Uuid,
    documents: Vec<usize>,
    /// The files that it lists as another kind than theirs.
    other_inputs: Vec<(DocumentKind, usize)>,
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
            other_inputs: Vec::new(),
            settings: OnceLock::new(),
        };
        let mut projects: Vec<_> = blueprint.projects.iter().map(empty).collect();
        let (mut by_path, mut documents, mut listings) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (project, kind, path) in blueprint.files() {
            let index = match by_path.get(path) {
                Some(&index) => index,
                None => {
                    let Some(text) = text_of(path) else { continue };
                    let is_intermediate = is_intermediate(&root, &blueprint, path);
                    let display_path = display_path(&root, path);
                    documents.push(DocumentData { path: path.clone(), display_path, kind, is_intermediate, text });
                    by_path.insert(path.clone(), documents.len() - 1);
                    documents.len() - 1
                }
            };
            if precedence(kind, path) > precedence(documents[index].kind, path) {
                documents[index].kind = kind;
            }
            listings.extend(project.map(|project| (project, kind, index)));
        }
        let documents: Vec<_> = documents.into_iter().map(|data| Document(Arc::new(data))).collect();
        let (mut owners, mut other_readers) = (vec![Vec::new(); documents.len()], FxHashMap::<_, Vec<_>>::default());
        let mut seen = FxHashSet::default();
        for (project, kind, index) in listings {
            let layout = &mut projects[project.0];
            if kind == documents[index].kind {
                if !owners[index].contains(&project) {
                    owners[index].push(project);
                    layout.documents.push(index);
                }
            } else if kind != DocumentKind::Unbound && seen.insert((project, kind, index)) {
                other_readers.entry(index).or_default().push(project);
                layout.other_inputs.push((kind, index));
            }
        }
        let mut by_project_file = FxHashMap::<_, Vec<_>>::default();
        for (index, project) in blueprint.projects.iter().enumerate() {
            by_project_file.entry(project.path.clone()).or_default().push(ProjectId(index));
        }
        let project_fingerprints = vec![OnceLock::new(); projects.len()];
        let (by_text, edited, fingerprint) = Default::default();
        let layout = Arc::new(Layout {
            root,
            blueprint,
            documents,
            by_text,
            by_path,
            by_project_file,
            owners,
            other_readers,
            projects,
        });
        Self(Arc::new(SolutionData { layout, edited, project_fingerprints, fingerprint }))
    }

    /// This solution with new text for some of its files. Paths that it does not hold are ignored.
    pub fn with_texts<'a>(&self, texts: impl IntoIterator<Item = (&'a Path, Arc<SourceText>)>) -> Self {
        let SolutionData { layout, edited, project_fingerprints, .. } = &*self.0;
        let (mut edited, mut project_fingerprints) = (edited.clone(), project_fingerprints.clone());
        for (path, text) in texts {
            if let Some(&index) = layout.by_path.get(path) {
                edited.insert(index, layout.documents[index].with_text(text));
                self.readers_of(path).for_each(|reader| project_fingerprints[reader.0] = OnceLock::new());
            }
        }
        let (layout, fingerprint) = (layout.clone(), OnceLock::new());
        Self(Arc::new(SolutionData { layout, edited, project_fingerprints, fingerprint }))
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
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        (0..self.0.layout.documents.len()).map(|index| self.document_number(index))
    }

    /// Gives the files whose characters are those of a text.
    pub fn documents_by_text<'a>(&'a self) -> impl Fn(&SourceText) -> Vec<&'a Document> {
        let SolutionData { layout, edited, .. } = &*self.0;
        let of_layout = layout.by_text.get_or_init(|| by_text(layout.documents.iter().enumerate()));
        let of_edits = by_text(edited.iter().map(|(&index, document)| (index, document)));
        move |text| {
            let [old, new] = [of_layout, &of_edits].map(|table| table.get(&text.fingerprint()).into_iter().flatten());
            let indexes = old.filter(|index| !edited.contains_key(index)).chain(new);
            indexes.map(|&index| self.document_number(index)).collect()
        }
    }

    fn document_number(&self, index: usize) -> &Document {
        self.0.edited.get(&index).unwrap_or_else(|| &self.0.layout.documents[index])
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.0.layout.by_path.get(path).map(|&index| self.document_number(index))
    }

    /// A project's files of every kind, sources first and in the compiler's order.
    pub fn documents_of(&self, project: ProjectId) -> impl Iterator<Item = &Document> {
        self.0.layout.projects[project.0].documents.iter().map(|&index| self.document_number(index))
    }

    /// What the compiler reads for a project, and as which kind. A file that is read in two ways comes up twice.
    pub fn inputs_of(&self, project: ProjectId) -> impl Iterator<Item = (DocumentKind, &Document)> {
        let own = self.documents_of(project).map(|document| (document.kind, document));
        let others = self.0.layout.projects[project.0].other_inputs.iter();
        own.filter(|(kind, _)| *kind != DocumentKind::Unbound)
            .chain(others.map(|&(kind, index)| (kind, self.document_number(index))))
    }

    /// The projects that hold a file, then its other readers.
    pub fn readers_of(&self, path: &Path) -> impl Iterator<Item = ProjectId> + use<'_> {
        self.projects_of(path).iter().chain(self.other_readers_of(path)).copied()
    }

    /// The projects that list a file as another kind, as when a generator reads a source as text.
    pub fn other_readers_of(&self, path: &Path) -> &[ProjectId] {
        let Layout { by_path, other_readers, .. } = &*self.0.layout;
        by_path.get(path).and_then(|index| other_readers.get(index)).map_or_default(Vec::as_slice)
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
            for (kind, document) in self.inputs_of(project) {
                parts
                    .add([kind as u8])
                    .add(document.path.as_os_str().as_encoded_bytes())
                    .add(document.text.fingerprint());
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
        if !Arc::ptr_eq(&self.0.layout, &other.0.layout) {
            return [self, other].map(|side| side.documents().collect());
        }
        let mut edited: BTreeSet<_> = self.0.edited.keys().chain(other.0.edited.keys()).collect();
        edited.retain(|&&index| !Arc::ptr_eq(&self.document_number(index).0, &other.document_number(index).0));
        [self, other].map(|side| edited.iter().map(|&&index| side.document_number(index)).collect())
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

fn by_text<'a>(documents: impl Iterator<Item = (usize, &'a Document)>) -> FxHashMap<Fingerprint, Vec<usize>> {
    let mut table = FxHashMap::<_, Vec<_>>::default();
    documents.for_each(|(index, document)| table.entry(document.text.fingerprint()).or_default().push(index));
    table
}

fn is_intermediate(root: &Path, blueprint: &Blueprint, path: &Path) -> bool {
    let is_obj = |part: Component<'_>| part.as_os_str().eq_ignore_ascii_case("obj");
    path.strip_prefix(root).is_ok_and(|relative| relative.components().any(is_obj))
        || blueprint.intermediate_directory.as_ref().is_some_and(|directory| path.starts_with(directory))
}
