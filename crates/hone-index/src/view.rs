//! One version of one project: its sources, what its generators made of them, and which file holds which name.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use hone_model::{Document, DocumentKind, Encoding, Fingerprint, Fingerprinter, ProjectId, Solution, SourceText};
use hone_roslyn::Output;
use hone_roslyn::requests::{FileOutline, Members, Outline, Surface};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::IndexStore;
use crate::disk::Key;
use crate::name_table::NameTable;
use crate::pack::Pack;
use crate::stored::Stored;
use crate::words::{Token, Words};

pub(crate) const FACTS: &str = "facts";

/// By the position of a file in its view.
pub(crate) type MembersByFile = Arc<[Stored<Members>]>;

/// The version of a project whose surface the worker is told is known.
pub(crate) struct Earlier {
    pub view: Arc<View>,
    pub members: MembersByFile,
}

/// What is known of a project before the worker is asked.
#[derive(Clone, Copy)]
pub(crate) struct Keys {
    pub view: Key,
    /// Covers its settings and files alone.
    pub own: Key,
    /// Covers its settings, and the surfaces of the projects that it references.
    pub surfaces: Fingerprint,
    /// Covers its settings and their frames.
    pub frames: Fingerprint,
}

/// What is stored of a view.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    surface: Fingerprint,
    frame: Fingerprint,
    /// Only a generator looks at other projects. Without one, the record holds whatever those declare.
    has_generators: bool,
    generated: Vec<(PathBuf, Generated)>,
    /// Covers `generated`.
    output: Fingerprint,
    words: Words,
    names: Arc<NameTable>,
    /// Unless they are on disk only. They are stored apart, since only an edit to a declaration needs them.
    #[serde(skip)]
    members: Option<MembersByFile>,
    #[serde(skip)]
    failures: Vec<String>,
    #[serde(skip)]
    is_unsaved: AtomicBool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
struct Generated(Arc<SourceText>);

impl From<String> for Generated {
    fn from(text: String) -> Self {
        Self(Arc::new(SourceText::new(text, Encoding::Utf8)))
    }
}

impl From<Generated> for String {
    fn from(generated: Generated) -> Self {
        generated.0.as_str().to_owned()
    }
}

impl Record {
    pub(crate) fn new(
        solution: &Solution,
        project: ProjectId,
        surface: Surface,
        earlier: Option<&Earlier>,
    ) -> Option<Self> {
        let members_of = |(position, file): (usize, &Option<FileOutline>)| match file {
            Some(file) => Some(Stored::new(&file.members)),
            None => earlier?.members.get(position).cloned(),
        };
        let (frame, names, members) = match surface.outline {
            Some(Outline { frame, files }) => {
                let names = NameTable::new(&files, earlier.map(|it| it.view.names()));
                (frame, Arc::new(names), files.iter().enumerate().map(members_of).collect::<Option<_>>()?)
            }
            None => earlier.map(|it| (it.view.record.frame, it.view.record.names.clone(), it.members.clone()))?,
        };
        let generated: Vec<(_, Generated)> =
            surface.generated.into_iter().map(|it| (it.path, it.text.into())).collect();
        let sources = sources_of(solution, project).map(|document| &*document.text);
        let texts: Vec<_> = sources.chain(generated.iter().map(|(_, text)| &*text.0)).collect();
        Some(Self {
            words: Words::new(&texts, earlier.map(|Earlier { view, .. }| (&view.documents[..], &view.record.words))),
            surface: surface.fingerprint,
            frame,
            has_generators: surface.has_generators,
            generated,
            output: surface.output,
            names,
            members: Some(members),
            // A generator may fail for a passing reason, so the next process runs it again.
            is_unsaved: surface.failures.is_empty().into(),
            failures: surface.failures,
        })
    }
}

fn sources_of(solution: &Solution, project: ProjectId) -> impl Iterator<Item = &Document> {
    solution.documents_of(project).filter(|document| document.kind == DocumentKind::Source)
}

pub(crate) struct View {
    /// Covers the project's settings and files, and the declarations of the projects that it references.
    pub key: Key,
    /// Covers its settings and declarations, and those of the projects that it references.
    pub facts_key: Key,
    /// Covers the same, less the [`Members`].
    pub frame: Fingerprint,
    /// Sources, then generated files.
    pub documents: Vec<Document>,
    pub pack: OnceLock<Arc<Pack>>,
    record: Arc<Record>,
    /// The narrowest key that covers the record.
    record_key: Key,
    by_path: OnceLock<FxHashMap<Box<Path>, usize>>,
}

impl View {
    pub(crate) fn new(solution: &Solution, project: ProjectId, keys: Keys, record: Arc<Record>) -> Self {
        let generated = record.generated.iter();
        let generated = generated.map(|(path, text)| solution.generated_document(path.clone(), text.0.clone()));
        let joined = |context, own| Fingerprinter::default().add(context).add(own).finish();
        Self {
            key: keys.view,
            facts_key: Key { kind: FACTS, content: joined(keys.surfaces, record.surface), ..keys.view },
            frame: joined(keys.frames, record.frame),
            documents: sources_of(solution, project).cloned().chain(generated).collect(),
            pack: OnceLock::new(),
            record_key: if record.has_generators { keys.view } else { keys.own },
            record,
            by_path: OnceLock::new(),
        }
    }

    pub(crate) fn record_under(&self, key: Key) -> Option<Arc<Record>> {
        (self.record_key.content == key.content).then(|| self.record.clone())
    }

    /// Covers the project's own declarations.
    pub(crate) fn surface(&self) -> Fingerprint {
        self.record.surface
    }

    pub(crate) fn output(&self) -> Output<'_> {
        let sources = self.documents.len() - self.record.generated.len();
        Output { fingerprint: self.record.output, documents: &self.documents[sources..] }
    }

    pub(crate) fn names(&self) -> &NameTable {
        &self.record.names
    }

    /// `None` if they are on disk only.
    pub(crate) fn members(&self) -> Option<&MembersByFile> {
        self.record.members.as_ref()
    }

    /// Generators that threw or did not load.
    pub(crate) fn generator_failures(&self) -> &[String] {
        &self.record.failures
    }

    /// Returns whether there was anything to write.
    pub(crate) fn save(&self, store: &IndexStore) -> bool {
        let disk = &store.disk;
        let is_new = self.record.is_unsaved.swap(false, Ordering::AcqRel);
        if is_new {
            if let Some(members) = self.members() {
                disk.write(store.members_key(self.key.project, self.surface()), members);
            }
            disk.write(self.record_key, &self.record);
        }
        self.pack.get().is_some_and(|pack| pack.save(disk)) || is_new
    }

    pub(crate) fn position_of(&self, path: &Path) -> Option<usize> {
        let by_path = self.by_path.get_or_init(|| {
            self.documents.iter().enumerate().map(|(index, document)| (document.path.as_path().into(), index)).collect()
        });
        by_path.get(path).copied()
    }

    /// The positions of the files that may hold a token, in order.
    pub(crate) fn holders_of(&self, token: &Token<'_>) -> Vec<usize> {
        self.record.words.holders_of(token, &self.documents)
    }

    /// Whether a file may hold a word.
    pub(crate) fn spells(&self, word: &Token<'_>) -> bool {
        self.record.words.spells(word)
    }
}
