use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use hone_model::ProjectId;
use hone_roslyn::requests::{Subkind, SymbolData, SymbolId, SymbolKind, Traits, TypeData, TypeId};

use crate::pack::{FileFacts, Pack};

/// A symbol as one project sees it. Symbols compare by id, and lead to their relatives without asking the worker.
#[derive(Clone)]
pub struct Symbol {
    data: Arc<SymbolData>,
    home: Home,
}

/// Where a symbol's ids can be looked up.
#[derive(Clone)]
pub(crate) struct Home {
    pub project: ProjectId,
    pub pack: Arc<Pack>,
    pub file: Option<Arc<FileFacts>>,
}

impl Home {
    pub(crate) fn symbol(&self, id: SymbolId) -> Option<Symbol> {
        let data = self.pack.symbol(id).or_else(|| self.file.as_ref()?.locals.get().get(&id).cloned())?;
        Some(Symbol { data, home: self.clone() })
    }
}

impl Symbol {
    /// The project in which this symbol was seen, which need not be the one that declares it.
    pub fn seen_from(&self) -> ProjectId {
        self.home.project
    }

    /// A symbol that this one's data mentions.
    pub fn relative(&self, id: SymbolId) -> Option<Symbol> {
        self.home.symbol(id)
    }

    /// A type that this symbol's data mentions.
    pub fn type_data(&self, id: TypeId) -> Option<Arc<TypeData>> {
        self.home.pack.type_data(id)
    }

    pub fn container(&self) -> Option<Symbol> {
        self.relative(self.container)
    }

    /// The containers, innermost first.
    pub fn containers(&self) -> impl Iterator<Item = Symbol> + use<> {
        std::iter::successors(self.container(), Symbol::container)
    }

    pub fn containing_type(&self) -> Option<Symbol> {
        self.containers().find(|container| container.is_type())
    }

    /// A type's base class, the member that a member overrides, or an alias's target.
    pub fn base(&self) -> Option<Symbol> {
        self.relative(self.base)
    }

    /// A type's direct interfaces, or the interface members that a member implements for its own type.
    pub fn interfaces(&self) -> impl Iterator<Item = Symbol> {
        self.interfaces.iter().filter_map(|&id| self.relative(id))
    }

    /// The base and the interfaces.
    pub fn parents(&self) -> impl Iterator<Item = Symbol> {
        self.base().into_iter().chain(self.interfaces())
    }

    /// The parents, their parents and so on, nearest first, each with its distance.
    pub fn ancestors(&self) -> Vec<(Symbol, u32)> {
        let mut found = vec![(self.clone(), 0)];
        let mut next = 0;
        while let Some((symbol, distance)) = found.get(next).cloned() {
            for parent in symbol.parents() {
                if found.iter().all(|(known, _)| *known != parent) {
                    found.push((parent, distance + 1));
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    pub fn is_type(&self) -> bool {
        self.kind == SymbolKind::NamedType
    }

    pub fn is(&self, subkind: Subkind) -> bool {
        self.subkind == Some(subkind)
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// Whether it comes from a referenced assembly rather than from the solution.
    pub fn is_library(&self) -> bool {
        self.origin.is_none()
            && self.site.is_none()
            && !matches!(self.kind, SymbolKind::Namespace | SymbolKind::Alias)
            && !self.has(Traits::STRUCTURAL)
    }

    /// Whether it is a constructor, static constructor or finalizer, all of which bear their type's name.
    pub fn is_named_after_type(&self) -> bool {
        matches!(self.subkind, Some(Subkind::Constructor | Subkind::StaticConstructor | Subkind::Destructor))
    }

    pub fn metadata_name(&self) -> &str {
        self.metadata_name.as_deref().unwrap_or(&self.name)
    }
}

impl Deref for Symbol {
    type Target = SymbolData;

    fn deref(&self) -> &SymbolData {
        &self.data
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.display)
    }
}
