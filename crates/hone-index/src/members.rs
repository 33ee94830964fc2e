//! What a symbol holds: its members, its text and the uses in that text.

use hone_model::reply::Location;
use hone_model::{Result, Span};
use hone_roslyn::requests::{ReadExtents, ReadMembers, Site, SymbolId, SymbolKey, Traits};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::name::NamePattern;
use crate::resolve::best_fits;
use crate::symbol::Home;
use crate::{Declaration, File, Index, Need, Symbol, Use};

impl Index<'_> {
    /// Every symbol that fits a name equally well, where [`Index::resolve`] insists on one.
    pub fn symbols_named(&self, text: &str) -> Result<Vec<Symbol>> {
        let (pattern, scope) = (NamePattern::parse(text), self.whole_solution());
        let declared = self.declarations_named(&[pattern.name()], &scope)?;
        let best = best_fits(&pattern, declared.into_iter().map(|declaration| declaration.symbol));
        Ok(if best.is_empty() { best_fits(&pattern, self.library_symbols(&pattern, &scope)?) } else { best })
    }

    /// How a request to the worker names a symbol.
    pub fn key_of(&self, symbol: &Symbol) -> Result<SymbolKey> {
        let mut chain = std::iter::once(symbol.clone()).chain(symbol.containers());
        let place = self.definitions(symbol)?.into_iter().next();
        Ok(SymbolKey {
            project: place.as_ref().map_or(symbol.seen_from(), Location::project),
            id: symbol.id,
            documentation_id: chain.find_map(|link| link.documentation_id.clone()),
            site: symbol.site.clone().or(place
                .filter(|place| !place.document().is_razor())
                .map(|place| Site { path: place.document().path.clone(), span: place.span })),
        })
    }

    /// The members and nested types that a type declares, less those that the compiler makes. Of a library type,
    /// those that are visible outside the library.
    pub fn members(&self, owner: &Symbol) -> Result<Vec<Symbol>> {
        if !owner.is_library() {
            let files = self.read_files_of(std::slice::from_ref(owner), &Need::all_declarations())?;
            let declared = files.iter().flat_map(File::declarations).map(|declaration| declaration.symbol);
            return Ok(Vec::from_iter(declared.filter(|member| member.container == owner.id).collect::<IndexSet<_>>()));
        }
        let project = owner.seen_from();
        let home = Home { project, pack: self.pack_of(project, self.view(project)?).clone(), file: None };
        let query = format!("members of {}", owner.id.0);
        if home.pack.library_matches(&query).is_none() {
            let found = self.ask(&ReadMembers { symbol: self.key_of(owner)? })?;
            home.pack.add_library_matches(query.clone(), found.matches, found.facts);
        }
        Ok(home.pack.library_matches(&query).into_iter().flatten().filter_map(|id| home.symbol(id)).collect())
    }

    /// One declaration of each of these types and members that has any, from one read.
    pub fn first_declarations(&self, symbols: &[Symbol]) -> Result<FxHashMap<SymbolId, Declaration>> {
        let ids: FxHashSet<_> = symbols.iter().map(|symbol| symbol.id).collect();
        let files = self.read_files_of(symbols, &Need::all_declarations())?;
        let found = files.iter().rev().flat_map(|file| file.declarations_where(|fact| ids.contains(&fact.symbol)));
        Ok(found.map(|declaration| (declaration.symbol.id, declaration)).collect())
    }

    /// The whole text of each declaration of any kind of symbol, without its documentation comment.
    pub fn extents(&self, symbol: &Symbol) -> Result<Vec<Location>> {
        let declarations = self.declarations(symbol)?;
        if !declarations.is_empty() || symbol.is_library() {
            return Ok(declarations.iter().map(|declaration| declaration.written(declaration.span)).collect());
        }
        if symbol.has(Traits::STRUCTURAL) {
            return self.definitions(symbol);
        }
        let key = self.key_of(symbol)?;
        let (project, mut extents) = (key.project, Vec::new());
        for Site { path, span } in self.ask(&ReadExtents { symbol: key })? {
            extents
                .extend(self.document_in(project, &path)?.map(|file| self.solution().location(project, &file, span)));
        }
        Ok(extents)
    }

    /// The uses in the declarations of these symbols, lambdas and nested members included; once for each compilation.
    pub fn uses_within(&self, symbols: &[Symbol]) -> Result<Vec<Use>> {
        let ids: FxHashSet<_> = symbols.iter().map(|symbol| symbol.id).collect();
        let mut local_extents = Vec::new();
        for local in symbols.iter().filter(|symbol| symbol.site.is_some()) {
            local_extents.extend(self.extents(local)?);
        }
        let mut uses = Vec::new();
        for file in self.read_files_of(symbols, &Need::everything())? {
            let declared = file.declaration_facts().iter().filter(|fact| ids.contains(&fact.symbol));
            let local = local_extents.iter().filter(|extent| extent.document().path == file.document().path);
            let mut spans: Vec<Span> = declared.map(|fact| fact.span).chain(local.map(|extent| extent.span)).collect();
            spans.sort();
            spans.dedup_by(|inner, outer| outer.covers(*inner));
            let is_covered = |span: Span| {
                spans[..spans.partition_point(|each| each.start <= span.start)].last().is_some_and(|s| s.covers(span))
            };
            uses.extend(file.uses().filter(|found| ids.contains(&found.enclosing) || is_covered(found.span)));
        }
        Ok(uses)
    }

    fn read_files_of(&self, symbols: &[Symbol], need: &Need) -> Result<Vec<File>> {
        self.read_files(symbols.iter().flat_map(|symbol| {
            let paths = symbol.files.iter().chain(symbol.site.as_ref().map(|site| &site.path));
            let homes = self.homes_of(symbol).into_iter();
            homes.flat_map(move |project| paths.clone().map(move |path| (project, path.as_path(), need.clone())))
        }))
    }
}

impl Declaration {
    /// Where a span around the name was written: in Razor markup, if the generator copied it from there.
    pub fn written(&self, span: Span) -> Location {
        let (name, compiled) = (self.location(), self.file.location(span));
        let start = (name.span.start + span.start).checked_sub(self.name_span.start);
        let copied = start.map(|start| name.at(Span::new(start, span.length)));
        copied.filter(|copied| name.document().is_razor() && copied.text() == compiled.text()).unwrap_or(compiled)
    }
}
