//! Where symbols are declared.

use std::collections::BTreeSet;

use hone_model::reply::{Location, SymbolRef};
use hone_model::{ProjectId, Result, Scope};
use hone_roslyn::requests::{DeclarationFact, Roles, SymbolId, SymbolKind, Traits};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Declaration, File, Index, Need, Symbol, THREAD_SHARE};

impl Index<'_> {
    /// Every framework of the project that declares a symbol; every project for a library symbol or a namespace.
    pub fn homes_of(&self, symbol: &Symbol) -> Vec<ProjectId> {
        let solution = self.solution();
        let holders =
            symbol.site.as_ref().map(|site| solution.projects_of(&site.path)).filter(|holders| !holders.is_empty());
        match (holders, &symbol.origin) {
            (Some(holders), _) => holders.to_vec(),
            (None, Some(origin)) if !symbol.has(Traits::STRUCTURAL) => solution.compilations_of(origin).to_vec(),
            (None, _) => solution.project_ids().collect(),
        }
    }

    /// The projects that can see any of the symbols.
    pub fn reach_of<'s>(&self, symbols: impl IntoIterator<Item = &'s Symbol>) -> Scope {
        Scope::of(self.solution().with_dependants(symbols.into_iter().flat_map(|symbol| self.homes_of(symbol))))
    }

    /// The namespaces, types, members and aliases in scope that bear one of the names; once for each compilation.
    pub fn declarations_named(&self, names: &[&str], scope: &Scope) -> Result<Vec<Declaration>> {
        let need = Need::declarations(names.iter().copied());
        let is_named = |fact: &DeclarationFact| need.declarations.names.contains(&fact.name);
        let files = self.read(scope, &need)?;
        Ok(files
            .par_iter()
            .with_min_len(THREAD_SHARE)
            .flat_map_iter(|file| file.declarations_where(is_named))
            .collect())
    }

    /// Each place that declares a namespace, type, member or alias, once and in order: what people wrote comes first.
    pub fn declarations(&self, symbol: &Symbol) -> Result<Vec<Declaration>> {
        let mut declarations = self.declarations_of_all([symbol])?;
        declarations.sort_by_cached_key(|declaration| written_first(declaration.location()));
        declarations.dedup_by_key(|declaration| declaration.location());
        Ok(declarations)
    }

    /// Once for each compilation.
    pub(crate) fn declarations_of_all<'s>(
        &self,
        symbols: impl IntoIterator<Item = &'s Symbol>,
    ) -> Result<Vec<Declaration>> {
        let symbols: Vec<_> = symbols.into_iter().filter(|symbol| !symbol.is_library()).collect();
        let ids: FxHashSet<_> = symbols.iter().map(|symbol| symbol.id).collect();
        let homes: BTreeSet<_> = symbols.iter().flat_map(|symbol| self.homes_of(symbol)).collect();
        let need = Need::declarations(symbols.iter().map(|symbol| &symbol.name));
        let files = self.read(&Scope::of(homes.into_iter().collect()), &need)?;
        Ok(files.iter().flat_map(|file| file.declarations_where(|fact| ids.contains(&fact.symbol))).collect())
    }

    /// The name in each declaration of any kind of symbol, in the same order.
    pub fn definitions(&self, symbol: &Symbol) -> Result<Vec<Location>> {
        if is_among_declarations(symbol) {
            let declarations = self.declarations(symbol)?;
            // A namespace may be declared only as the start of longer names.
            if symbol.kind != SymbolKind::Namespace || !declarations.is_empty() {
                return Ok(declarations.iter().map(Declaration::location).collect());
            }
        }
        let files = self.read_declaring_files(std::slice::from_ref(symbol))?;
        Ok(definitions_in(&files, std::slice::from_ref(symbol)).remove(&symbol.id).unwrap_or_default())
    }

    /// The names in the declarations of a whole family, in no order.
    pub fn definitions_of_all(&self, family: &[Symbol]) -> Result<Vec<Location>> {
        let (declared, others): (Vec<_>, Vec<_>) =
            family.iter().filter(|symbol| !symbol.is_library()).partition(|symbol| is_among_declarations(symbol));
        let mut places: Vec<_> = self.declarations_of_all(declared)?.iter().map(Declaration::location).collect();
        for symbol in others {
            places.extend(self.definitions(symbol)?);
        }
        Ok(places)
    }

    pub fn symbol_ref(&self, symbol: &Symbol) -> Result<SymbolRef> {
        Ok(symbol.to_ref(self.definitions(symbol)?.into_iter().next()))
    }

    /// The reply form of many symbols, in their order, from one read.
    pub fn symbol_refs(&self, symbols: &[Symbol]) -> Result<Vec<SymbolRef>> {
        let definitions = definitions_in(&self.read_declaring_files(symbols)?, symbols);
        Ok(symbols
            .iter()
            .map(|symbol| symbol.to_ref(definitions.get(&symbol.id).and_then(|places| places.first().cloned())))
            .collect())
    }

    fn read_declaring_files(&self, symbols: &[Symbol]) -> Result<Vec<File>> {
        let (mut wanted, mut anywhere) = (Vec::new(), Vec::new());
        for symbol in symbols.iter().filter(|symbol| !symbol.is_library()).collect::<FxHashSet<_>>() {
            if symbol.kind == SymbolKind::Namespace || symbol.has(Traits::STRUCTURAL) {
                anywhere.push(&symbol.name);
                continue;
            }
            let need = if is_among_declarations(symbol) {
                Need::declarations([&symbol.name])
            } else {
                Need::names([&symbol.name])
            };
            for project in self.homes_of(symbol) {
                let paths = symbol.files.iter().chain(symbol.site.as_ref().map(|site| &site.path));
                wanted.extend(paths.map(|path| (project, path.as_path(), need.clone())));
            }
        }
        let mut files = self.read_files(wanted)?;
        if !anywhere.is_empty() {
            files.extend(self.read(&self.whole_solution(), &Need::names(anywhere))?);
        }
        Ok(files)
    }

    /// A symbol and every other that the same token declares: its copies where several projects compile the file,
    /// and for a positional record both the parameter and the property.
    pub fn twins(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        Ok(self.twins_of_all(std::slice::from_ref(symbol))?.into_iter().collect())
    }

    pub(crate) fn twins_of_all(&self, symbols: &[Symbol]) -> Result<IndexSet<Symbol>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for symbol in symbols {
            let is_positional = matches!(symbol.kind, SymbolKind::Parameter | SymbolKind::Property)
                && symbol.containing_type().is_some_and(|owner| owner.has(Traits::RECORD));
            if is_positional || symbol.files.iter().any(|path| self.solution().projects_of(path).len() > 1) {
                let needs_uses = is_positional || !is_among_declarations(symbol);
                groups.entry((&symbol.name, symbol.kind, is_positional, needs_uses)).or_default().push(symbol.clone());
            }
        }
        let mut twins: IndexSet<_> = symbols.iter().cloned().collect();
        for ((name, kind, is_positional, needs_uses), group) in groups {
            let need = if needs_uses { Need::names([name]) } else { Need::declarations([name]) };
            let places: BTreeSet<_> = self.definitions_of_all(&group)?.into_iter().collect();
            let paths = places.iter().map(|place| place.document().path.as_path());
            let holders = paths.flat_map(|path| self.solution().projects_of(path).iter().map(move |&id| (id, path)));
            for file in self.read_files(holders.map(|(project, path)| (project, path, need.clone())))? {
                let is_there = |span| places.contains(&file.location(span));
                let declared = file.declarations_where(|fact| fact.name == *name && is_there(fact.name_span));
                let uses = if needs_uses { file.use_facts() } else { &[] };
                let bound = uses.iter().filter(|fact| fact.roles.contains(Roles::DECLARATION) && is_there(fact.span));
                let found = declared.map(|it| it.symbol).chain(bound.filter_map(|fact| file.symbol(fact.target)));
                twins.extend(found.filter(|twin| is_positional || twin.kind == kind));
            }
        }
        Ok(twins)
    }
}

impl Symbol {
    /// The reply form, for a caller that already knows where the symbol is declared.
    pub fn to_ref(&self, location: Option<Location>) -> SymbolRef {
        SymbolRef {
            display_name: self.display.clone(),
            kind: self.kind.into(),
            documentation_comment_id: self.documentation_id.clone(),
            location,
        }
    }
}

/// Other symbols are declared by a use with [`Roles::DECLARATION`].
fn is_among_declarations(symbol: &Symbol) -> bool {
    symbol.documentation_id.is_some() || symbol.kind == SymbolKind::Alias
}

fn written_first(location: Location) -> (bool, Location) {
    (location.document().is_intermediate, location)
}

fn definitions_in(files: &[File], symbols: &[Symbol]) -> FxHashMap<SymbolId, Vec<Location>> {
    let ids: FxHashSet<_> = symbols.iter().map(|symbol| symbol.id).collect();
    let needs_uses = symbols.iter().any(|it| it.kind == SymbolKind::Namespace || !is_among_declarations(it));
    let mut definitions = FxHashMap::<_, Vec<_>>::default();
    for file in files {
        let declared = file.declaration_facts().iter().map(|fact| (fact.symbol, fact.name_span));
        let uses = if needs_uses { file.use_facts() } else { &[] };
        let bound = uses.iter().filter(|it| it.roles.contains(Roles::DECLARATION)).map(|it| (it.target, it.span));
        for (id, span) in declared.chain(bound).filter(|(id, _)| ids.contains(id)) {
            definitions.entry(id).or_default().push(file.written_location(span));
        }
    }
    for places in definitions.values_mut() {
        places.sort_by_cached_key(|place| written_first(place.clone()));
        places.dedup();
    }
    definitions
}
