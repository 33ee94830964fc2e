//! The facts of one project under one surface: valid until a declaration changes, here or in a referenced project.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use hone_model::{Document, Fingerprint, Span};
use hone_roslyn::requests::{
    Coverage, DeclarationFact, Facts, FileWanted, FoundFacts, MappedPlace, Roles, SymbolData, SymbolId, TypeData,
    TypeId, UseFact,
};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::disk::{Disk, Key};

/// Enough for a file's text on disk, as staged, and in a candidate.
const FILE_VERSIONS: usize = 3;

pub(crate) struct Pack {
    key: Key,
    content: RwLock<Content>,
    is_dirty: AtomicBool,
}

#[derive(Default, Serialize, Deserialize)]
struct Content {
    /// By the hash of the path; the latest version first.
    files: FxHashMap<u64, Vec<(Fingerprint, Stored<FileFacts>)>>,
    symbols: FxHashMap<SymbolId, Stored<SymbolData>>,
    types: FxHashMap<TypeId, Stored<TypeData>>,
    /// What a search of the referenced libraries found, by the name searched.
    library: FxHashMap<String, Vec<SymbolId>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FileFacts {
    pub known_declarations: Coverage,
    pub known_uses: Coverage,
    /// In source order.
    pub declarations: Vec<DeclarationFact>,
    /// By target, then in source order.
    pub uses: Vec<UseFact>,
    pub inactive: Vec<Span>,
    /// By offset.
    pub mapped: Vec<MappedPlace>,
    /// Symbols that are identified by a position in this version of the file.
    pub locals: FxHashMap<SymbolId, Stored<SymbolData>>,
}

/// Stands as the target of a name that did not bind, so that such uses are found as quickly as any other.
pub(crate) fn unbound_id(name: &str) -> SymbolId {
    SymbolId(Fingerprint::of(name.trim_start_matches('@')).to_u64())
}

fn path_hash(document: &Document) -> u64 {
    Fingerprint::of(document.path.as_os_str().as_encoded_bytes()).to_u64()
}

impl Pack {
    pub(crate) fn open(disk: &Disk, key: Key) -> Self {
        Self { key, content: RwLock::new(disk.read(key).unwrap_or_default()), is_dirty: AtomicBool::new(false) }
    }

    /// Returns whether there was anything to write.
    pub(crate) fn save(&self, disk: &Disk) -> bool {
        let is_dirty = self.is_dirty.swap(false, Ordering::AcqRel);
        if is_dirty {
            disk.write(self.key, &*self.content.read());
        }
        is_dirty
    }

    pub(crate) fn file(&self, document: &Document) -> Option<Arc<FileFacts>> {
        let content = self.content.read();
        let versions = content.files.get(&path_hash(document))?;
        versions.iter().find(|(version, _)| *version == document.text.fingerprint())?.1.get()
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> Option<Arc<SymbolData>> {
        self.content.read().symbols.get(&id)?.get()
    }

    pub(crate) fn type_data(&self, id: TypeId) -> Option<Arc<TypeData>> {
        self.content.read().types.get(&id)?.get()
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
        let mut locals = FxHashMap::<PathBuf, Vec<SymbolData>>::default();
        let mut content = self.content.write();
        for symbol in facts.symbols {
            match &symbol.site {
                Some(site) => locals.entry(site.path.clone()).or_default().push(symbol),
                None => drop(content.symbols.entry(symbol.id).or_insert_with(|| Stored::new(Arc::new(symbol)))),
            }
        }
        for data in facts.types {
            content.types.entry(data.id).or_insert_with(|| Stored::new(Arc::new(data)));
        }
        let merge = |(found, (document, wanted, known)): (FoundFacts, (&Document, &FileWanted<'_>, &FileFacts))| {
            let merged =
                Arc::new(known.merged(document, wanted, found, locals.remove(&document.path).unwrap_or_default()));
            let versions = content.files.entry(path_hash(document)).or_default();
            versions.retain(|(version, _)| *version != document.text.fingerprint());
            versions.insert(0, (document.text.fingerprint(), Stored::new(merged.clone())));
            versions.truncate(FILE_VERSIONS);
            merged
        };
        let merged = facts.files.into_iter().zip(asked).map(merge).collect();
        self.is_dirty.store(true, Ordering::Release);
        merged
    }
}

impl FileFacts {
    fn merged(&self, document: &Document, wanted: &FileWanted<'_>, found: FoundFacts, locals: Vec<SymbolData>) -> Self {
        let mut facts = self.clone();
        facts.known_declarations.add(&wanted.declarations);
        facts.known_uses.add(&wanted.uses);
        facts.uses.extend(found.uses().map(|mut fact| {
            if fact.roles.contains(Roles::UNBOUND) {
                fact.target = unbound_id(document.text.slice(fact.span));
            }
            fact
        }));
        facts.uses.sort_unstable();
        facts.uses.dedup();
        facts.declarations.extend(found.declarations);
        facts.declarations.sort_by_key(|fact| (fact.name_span, std::cmp::Reverse(fact.span.length), fact.symbol));
        facts.declarations.dedup();
        facts.mapped.extend(found.mapped);
        facts.mapped.sort_by_key(|place| place.offset);
        facts.mapped.dedup();
        facts.inactive = found.inactive;
        facts.locals.extend(locals.into_iter().map(|symbol| (symbol.id, Stored::new(Arc::new(symbol)))));
        facts
    }

    pub(crate) fn uses_of(&self, target: SymbolId) -> &[UseFact] {
        let rest = &self.uses[self.uses.partition_point(|fact| fact.target < target)..];
        &rest[..rest.partition_point(|fact| fact.target == target)]
    }
}

/// A value that stays encoded until someone asks for it, so that opening a large pack costs little.
pub(crate) struct Stored<T> {
    bytes: Box<[u8]>,
    value: OnceLock<Option<Arc<T>>>,
}

impl<T: DeserializeOwned> Stored<T> {
    fn new(value: Arc<T>) -> Self {
        Self { bytes: Box::default(), value: OnceLock::from(Some(value)) }
    }

    pub(crate) fn get(&self) -> Option<Arc<T>> {
        self.value.get_or_init(|| postcard::from_bytes(&self.bytes).ok().map(Arc::new)).clone()
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self { bytes: self.bytes.clone(), value: self.value.clone() }
    }
}

impl<T: Serialize> Serialize for Stored<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value.get() {
            Some(Some(value)) if self.bytes.is_empty() => {
                serializer.serialize_bytes(&postcard::to_stdvec(value).map_err(serde::ser::Error::custom)?)
            }
            _ => serializer.serialize_bytes(&self.bytes),
        }
    }
}

impl<'de, T> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self { bytes: bytes.into(), value: OnceLock::new() })
    }
}
