//! The facts of one project under one surface: its declarations and those of the projects that it references.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use hone_model::{Document, Fingerprint, Span, value_of};
use hone_roslyn::requests::{
    Coverage, DeclarationFact, Facts, FileWanted, FoundFacts, MappedPlace, Roles, Subkind, SymbolData, SymbolId,
    TypeData, TypeId,
};
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::carry::Basis;
use crate::disk::{Disk, Key};
use crate::stored::Stored;
use crate::uses::Uses;

/// Enough for a file's text on disk, as staged, and in a candidate.
const FILE_VERSIONS: usize = 3;

pub(crate) struct Pack {
    key: Key,
    pub content: RwLock<Content>,
    is_dirty: AtomicBool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Content {
    pub basis: Basis,
    /// By the hash of the path; the latest version first.
    files: FxHashMap<u64, Vec<Entry>>,
    symbols: FxHashMap<SymbolId, Stored<SymbolData>>,
    types: FxHashMap<TypeId, Stored<TypeData>>,
    /// What a search of the referenced libraries found, by the name searched.
    library: FxHashMap<String, Vec<SymbolId>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    version: Fingerprint,
    facts: Arc<FileFacts>,
    /// It declares a class whose base may implement its interfaces, with members that the file never names.
    has_heir: bool,
    /// Such a member may have changed since the class was described.
    is_heir_outdated: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FileFacts {
    pub known_declarations: Coverage,
    pub known_uses: Coverage,
    /// In source order.
    pub declarations: Stored<Vec<DeclarationFact>>,
    pub uses: Uses,
    pub inactive: Vec<Span>,
    /// By offset.
    mapped: Option<Stored<Vec<MappedPlace>>>,
    /// Symbols that are identified by a position in this version of the file.
    pub locals: Stored<FxHashMap<SymbolId, Arc<SymbolData>>>,
}

/// Stands as the target of a name that did not bind, so that such uses are found as quickly as any other.
pub(crate) fn unbound_id(name: &str) -> SymbolId {
    SymbolId(Fingerprint::of(&*value_of(name)).to_u64())
}

fn path_hash(document: &Document) -> u64 {
    FxBuildHasher.hash_one(document.path.as_os_str())
}

impl Content {
    pub(crate) fn new(basis: Basis) -> Self {
        let (files, symbols, types, library) = Default::default();
        Self { basis, files, symbols, types, library }
    }

    /// The facts of files that a change to some members cannot have touched.
    ///
    /// The old descriptions of those members stay, but no kept file leads to one, and reading a file that does
    /// replaces them.
    pub(crate) fn carried<'a>(&self, basis: Basis, untouched: impl Iterator<Item = &'a Document>) -> Self {
        let keep = |document| {
            let entry = self.entry(document)?;
            Some((path_hash(document), vec![Entry { is_heir_outdated: entry.has_heir, ..entry.clone() }]))
        };
        let files = untouched.filter_map(keep).collect();
        Self { files, symbols: self.symbols.clone(), types: self.types.clone(), ..Self::new(basis) }
    }

    fn entry(&self, document: &Document) -> Option<&Entry> {
        self.files.get(&path_hash(document))?.iter().find(|entry| entry.version == document.text.fingerprint())
    }
}

impl Pack {
    pub(crate) fn new(key: Key, content: Content, is_saved: bool) -> Self {
        Self { key, is_dirty: AtomicBool::new(!is_saved && !content.files.is_empty()), content: RwLock::new(content) }
    }

    /// Returns whether there was anything to write.
    pub(crate) fn save(&self, disk: &Disk) -> bool {
        let is_dirty = self.is_dirty.swap(false, Ordering::AcqRel);
        if is_dirty {
            disk.write(self.key, &*self.content.read());
        }
        is_dirty
    }

    pub(crate) fn file(&self, document: &Document) -> Arc<FileFacts> {
        static NOTHING: LazyLock<Arc<FileFacts>> = LazyLock::new(Arc::default);
        match self.content.read().entry(document) {
            Some(Entry { facts, is_heir_outdated: true, .. }) => {
                Arc::new(FileFacts { known_declarations: Coverage::default(), ..FileFacts::clone(facts) })
            }
            entry => entry.map_or(&*NOTHING, |entry| &entry.facts).clone(),
        }
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> Option<Arc<SymbolData>> {
        Some(self.content.read().symbols.get(&id)?.get().clone())
    }

    pub(crate) fn type_data(&self, id: TypeId) -> Option<Arc<TypeData>> {
        Some(self.content.read().types.get(&id)?.get().clone())
    }

    pub(crate) fn library_matches(&self, query: &str) -> Option<Vec<SymbolId>> {
        self.content.read().library.get(query).cloned()
    }

    pub(crate) fn add_library_matches(&self, query: String, matches: Vec<SymbolId>, facts: Facts) {
        self.add(facts, []);
        self.content.write().library.insert(query, matches);
        self.is_dirty.store(true, Ordering::Release);
    }

    /// Merges the worker's answer for `asked` into what was `known` of each file, and gives the results.
    pub(crate) fn add<'a>(
        &self,
        facts: Facts,
        asked: impl IntoIterator<Item = (&'a Document, &'a FileWanted<'a>, &'a FileFacts)>,
    ) -> Vec<Arc<FileFacts>> {
        let heirs = heirs_among(&facts.symbols);
        let (mut locals, mut symbols) = (FxHashMap::<PathBuf, Vec<SymbolData>>::default(), Vec::new());
        for symbol in facts.symbols {
            match &symbol.site {
                Some(site) => locals.entry(site.path.clone()).or_default().push(symbol),
                None => symbols.push((symbol.id, Stored::new(&symbol))),
            }
        }
        let merge = |(found, (document, wanted, known)): (FoundFacts, (&'a Document, &FileWanted<'_>, &FileFacts))| {
            let has_heir = found.declarations.iter().any(|fact| heirs.contains(&fact.symbol));
            let merged = known.merged(document, wanted, found, locals.remove(&document.path).unwrap_or_default());
            let (version, facts) = (document.text.fingerprint(), Arc::new(merged));
            ((document, Entry { version, facts: facts.clone(), has_heir, is_heir_outdated: false }), facts)
        };
        let (entries, merged): (Vec<_>, Vec<_>) = facts.files.into_iter().zip(asked).map(merge).unzip();

        let mut content = self.content.write();
        content.symbols.extend(symbols);
        for data in facts.types {
            content.types.entry(data.id).or_insert_with(|| Stored::new(&data));
        }
        for (document, mut entry) in entries {
            entry.has_heir |= content.entry(document).is_some_and(|earlier| earlier.has_heir);
            let versions = content.files.entry(path_hash(document)).or_default();
            versions.retain(|other| other.version != entry.version);
            versions.insert(0, entry);
            versions.truncate(FILE_VERSIONS);
        }
        self.is_dirty.store(true, Ordering::Release);
        merged
    }
}

/// The classes that list an interface and have a base of their own.
fn heirs_among(symbols: &[SymbolData]) -> FxHashSet<SymbolId> {
    let classes = || symbols.iter().filter(|symbol| symbol.subkind == Some(Subkind::Class));
    let object = classes().find(|class| class.documentation_id.as_deref() == Some("T:System.Object"));
    let heirs = classes().filter(|class| !class.interfaces.is_empty() && object.is_none_or(|it| it.id != class.base));
    heirs.map(|class| class.id).collect()
}

impl FileFacts {
    fn merged(&self, document: &Document, wanted: &FileWanted<'_>, found: FoundFacts, locals: Vec<SymbolData>) -> Self {
        let mut facts = self.clone();
        facts.known_declarations.add(&wanted.declarations);
        facts.known_uses.add(&wanted.uses);
        let found_uses = found.uses().map(|mut fact| {
            if fact.roles.contains(Roles::UNBOUND) {
                fact.target = unbound_id(document.text.slice(fact.span));
            }
            fact
        });
        facts.uses = Uses::new(self.uses.of_targets(|_| true).chain(found_uses).collect());
        if !found.declarations.is_empty() {
            let mut all = [self.declarations.get().to_vec(), found.declarations].concat();
            all.sort_by_key(|fact| (fact.name_span, std::cmp::Reverse(fact.span.length), fact.symbol));
            all.dedup();
            facts.declarations = Stored::new(&all);
        }
        if !found.mapped.is_empty() {
            let mut all = [self.mapped().to_vec(), found.mapped].concat();
            all.sort_by_key(|place| place.offset);
            all.dedup();
            facts.mapped = Some(Stored::new(&all));
        }
        facts.inactive = found.inactive;
        if !locals.is_empty() {
            let mut all = FxHashMap::clone(self.locals.get());
            all.extend(locals.into_iter().map(|symbol| (symbol.id, Arc::new(symbol))));
            facts.locals = Stored::new(&all);
        }
        facts
    }

    pub(crate) fn mapped(&self) -> &[MappedPlace] {
        self.mapped.as_ref().map_or(&[], |mapped| mapped.get())
    }
}
