//! One version of one project: its sources, what its generators made of them, and which file holds which name.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use hone_model::{Document, DocumentKind, Encoding, Fingerprint, Fingerprinter, ProjectId, Solution, SourceText};
use hone_roslyn::requests::{GeneratedFile, Surface};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::disk::{Disk, Key};
use crate::name_table::NameTable;
use crate::pack::Pack;

const REMEMBERED_NAMES: usize = 4096;

pub(crate) struct View {
    /// Covers the project's settings and files, and the declarations of the projects that it references.
    pub key: Key,
    /// Covers its settings and declarations, and those of the projects that it references.
    pub facts_key: Key,
    /// Sources, then generated files.
    pub documents: Vec<Document>,
    pub generator_failures: Vec<String>,
    pub pack: OnceLock<Arc<Pack>>,
    pub names: OnceLock<NameTable>,
    surface: String,
    is_saved: AtomicBool,
    by_path: OnceLock<FxHashMap<Box<Path>, usize>>,
    holders: Mutex<FxHashMap<String, Arc<[usize]>>>,
    escaped: OnceLock<Vec<bool>>,
}

impl View {
    pub(crate) fn new(
        solution: &Solution,
        project: ProjectId,
        key: Key,
        context: Fingerprint,
        surface: Surface,
        is_saved: bool,
    ) -> Self {
        let sources = solution.documents_of(project).filter(|document| document.kind == DocumentKind::Source).cloned();
        let generated = surface
            .generated
            .into_iter()
            .map(|file| solution.generated_document(file.path, Arc::new(SourceText::new(file.text, Encoding::Utf8))));
        let content = Fingerprinter::default().add(context).add(&surface.fingerprint).finish();
        Self {
            key,
            facts_key: Key { kind: "facts", content, ..key },
            documents: sources.chain(generated).collect(),
            generator_failures: surface.failures,
            pack: OnceLock::new(),
            names: OnceLock::new(),
            surface: surface.fingerprint,
            is_saved: AtomicBool::new(is_saved),
            by_path: OnceLock::new(),
            holders: Mutex::default(),
            escaped: OnceLock::new(),
        }
    }

    /// Returns whether there was anything to write.
    pub(crate) fn save(&self, disk: &Disk) -> bool {
        // A generator may fail for a passing reason, so the next process runs it again.
        let is_new = self.generator_failures.is_empty() && !self.is_saved.swap(true, Ordering::AcqRel);
        if is_new {
            let generated = self.documents.iter().filter(|document| document.kind == DocumentKind::Generated);
            let generated = generated
                .map(|document| GeneratedFile { path: document.path.clone(), text: document.text.as_str().to_owned() })
                .collect();
            disk.write(self.key, &Surface { fingerprint: self.surface.clone(), generated, failures: Vec::new() });
        }
        self.pack.get().is_some_and(|pack| pack.save(disk)) || is_new
    }

    pub(crate) fn position_of(&self, path: &Path) -> Option<usize> {
        let by_path = self.by_path.get_or_init(|| {
            self.documents.iter().enumerate().map(|(index, document)| (document.path.as_path().into(), index)).collect()
        });
        by_path.get(path).copied()
    }

    /// The files that may hold a token. This only narrows what the compiler is asked; it never answers.
    pub(crate) fn holders_of(&self, token: &str) -> Arc<[usize]> {
        if let Some(holders) = self.holders.lock().get(token) {
            return holders.clone();
        }
        let escaped = self.escaped.get_or_init(|| {
            self.documents.iter().map(|document| may_escape_a_letter(document.text.as_str())).collect()
        });
        let holds = |&index: &usize| escaped[index] || may_hold(&self.documents[index].text, token);
        let found: Arc<[usize]> = (0..self.documents.len()).filter(holds).collect();
        let mut holders = self.holders.lock();
        if holders.len() >= REMEMBERED_NAMES {
            holders.clear();
        }
        holders.insert(token.to_owned(), found.clone());
        found
    }
}

fn may_hold(text: &SourceText, token: &str) -> bool {
    // Of all `new` keywords, only a target-typed one has facts of its own. A comment may stand before its parenthesis.
    text.find_word(token)
        .any(|found| token != "new" || text.as_str()[found.end..].trim_start().starts_with(['(', '/', '#']))
}

/// An identifier can be spelled with escapes, as `\u0054otal`.
fn may_escape_a_letter(text: &str) -> bool {
    memchr::memchr_iter(b'\\', text.as_bytes()).any(|at| {
        let digits = match text.as_bytes().get(at + 1) {
            Some(b'u') => text.get(at + 2..at + 6),
            Some(b'U') => text.get(at + 2..at + 10),
            _ => None,
        };
        let character = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).and_then(char::from_u32);
        character.is_some_and(|character| character.is_alphanumeric() || character == '_')
    })
}
