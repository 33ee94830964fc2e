//! Resolves a symbol selector.

use hone_model::reply::Location;
use hone_model::{
    Error, ErrorCode, LocationSelector, Result, Scope, Span, SymbolSelector, is_word_part, looks_like_location, nearest,
};
use hone_roslyn::requests::{FindLibrarySymbols, Roles, Subkind, SymbolKind, Traits};
use indexmap::IndexSet;

use crate::name::{NamePattern, is_type_keyword};
use crate::symbol::Home;
use crate::{File, Index, Need, Symbol};

const CANDIDATES_NAMED: usize = 12;
const LONGEST_NAME: usize = 4096;

impl Index<'_> {
    pub fn resolve(&self, selector: &SymbolSelector) -> Result<Symbol> {
        let solution = self.solution();
        let at =
            |selector: &LocationSelector| solution.resolve_location(selector).map_err(Error::within_symbol_selector);
        match selector {
            SymbolSelector::Text(text) if looks_like_location(text) => {
                self.symbol_at(&at(&LocationSelector::Text(text.clone()))?)
            }
            SymbolSelector::Text(text) => self.symbol_named(text, &self.whole_solution()),
            SymbolSelector::Fields { location, documentation_comment_id, project } => {
                let projects = project
                    .as_ref()
                    .map(|project| solution.resolve_project(project))
                    .transpose()
                    .map_err(Error::within_symbol_selector)?;
                match (location, documentation_comment_id) {
                    (Some(location), None) => {
                        let location = at(location)?;
                        let holder = projects
                            .into_iter()
                            .flatten()
                            .find(|project| solution.projects_of(&location.document().path).contains(project));
                        self.symbol_at(&solution.location(
                            holder.unwrap_or(location.project()),
                            location.document(),
                            location.span,
                        ))
                    }
                    (None, Some(id)) => {
                        self.symbol_named(id, &projects.map_or_else(|| self.whole_solution(), Scope::of))
                    }
                    _ => Err(Error::new(
                        ErrorCode::SymbolSelectorInvalid,
                        "Give exactly one of location and documentationCommentId.",
                    )),
                }
            }
        }
    }

    /// The symbol that is named at the start of a location, or else the one that is declared there.
    pub fn symbol_at(&self, location: &Location) -> Result<Symbol> {
        let others = self
            .solution()
            .projects_of(&location.document().path)
            .iter()
            .filter(|&&project| project != location.project());
        let word = word_at(location);
        if let Some(keyword) = word.as_ref().filter(|it| it.span.covers(location.span) && is_type_keyword(it.text())) {
            return self.symbol_named(keyword.text(), &Scope::of(vec![location.project()]));
        }
        let mut is_unbound = false;
        // Code under `#if` may be compiled for just one of the frameworks.
        for &project in std::iter::once(&location.project()).chain(others) {
            let scope = Scope { projects: vec![project], document: Some(location.document().clone()) };
            let by_name =
                word.as_ref().map(|word| (Need::names([word.text().trim_start_matches('@')]), word.span.start));
            for (need, offset) in by_name.into_iter().chain([(Need::everything(), location.span.start)]) {
                let files = self.read(&scope, &need)?;
                if let Some(symbol) = files.iter().find_map(|file| named_at(file, location, offset, need.uses.all)) {
                    return Ok(symbol);
                }
                is_unbound |= word.as_ref().is_some_and(|word| {
                    files.iter().any(|file| file.unbound_uses(word.text()).any(|found| found.location() == *word))
                });
                if need.uses.all
                    && !is_unbound
                    && let Some(symbol) = files.iter().find_map(|file| declared_around(file, location))
                {
                    return Ok(symbol);
                }
            }
        }
        let problem = if is_unbound {
            "The name there does not bind: the code has an error, or a reference is missing"
        } else {
            "No symbol is there"
        };
        Err(Error::new(
            ErrorCode::SymbolNotFound,
            format!("{problem}. {location} is in: {}", location.source_line().chars().take(200).collect::<String>()),
        ))
    }

    fn symbol_named(&self, text: &str, scope: &Scope) -> Result<Symbol> {
        let pattern = NamePattern::parse(text);
        if pattern.name().is_empty() || text.len() > LONGEST_NAME {
            return Err(Error::new(
                ErrorCode::SymbolSelectorInvalid,
                "Give a name such as Order.Total, or a location such as src/Order.cs:12:17.",
            ));
        }
        let namesakes: IndexSet<_> = self
            .declarations_named(&[pattern.name()], scope)?
            .into_iter()
            .map(|declaration| declaration.symbol)
            .collect();
        let mut best = best_fits(&pattern, namesakes.iter().cloned());
        if best.is_empty() {
            best = best_fits(&pattern, self.library_symbols(&pattern, scope)?);
        }
        // What one token declares in several projects is one thing.
        let mut distinct: Vec<(Symbol, Option<Location>)> = Vec::new();
        let is_plain = best.len() == 1;
        for (symbol, reference) in best.iter().zip(self.symbol_refs(if is_plain { &[] } else { &best })?) {
            if reference.location.is_none() || distinct.iter().all(|(_, place)| *place != reference.location) {
                distinct.push((symbol.clone(), reference.location));
            }
        }
        match (best.into_iter().next(), distinct.len()) {
            (Some(symbol), 0 | 1) => Ok(symbol),
            (Some(_), count) => Err(Error::new(
                ErrorCode::SymbolAmbiguous,
                format!("'{text}' fits {count} symbols: {}", selectors_of(&distinct)),
            )),
            (None, _) => Err(Error::new(
                ErrorCode::SymbolNotFound,
                format!("No symbol is named '{text}'.{}", self.suggestions(&pattern, &namesakes, scope)?),
            )),
        }
    }

    fn suggestions(&self, pattern: &NamePattern<'_>, namesakes: &IndexSet<Symbol>, scope: &Scope) -> Result<String> {
        if !namesakes.is_empty() {
            return Ok(nearest(
                pattern.name(),
                namesakes.iter().map(|symbol| (symbol.name.as_str(), symbol.display.clone())),
            ));
        }
        let files = self.read(scope, &Need::all_declarations())?;
        let wanted = pattern.name().to_lowercase();
        let is_close = |name: &str| {
            name.len().abs_diff(wanted.len()) <= wanted.len().max(4)
                && strsim::jaro_winkler(&wanted, &name.to_lowercase()) > 0.8
        };
        let close: Vec<_> = files
            .iter()
            .flat_map(|file| file.declarations_where(|fact| is_close(&fact.name)))
            .filter(|found| !found.symbol.is_named_after_type())
            .collect();
        Ok(nearest(&wanted, close.iter().map(|found| (found.name.as_str(), found.symbol.display.clone()))))
    }

    /// Symbols that no source declares by this name: those of libraries, and those that the compiler makes.
    pub(crate) fn library_symbols(&self, pattern: &NamePattern<'_>, scope: &Scope) -> Result<IndexSet<Symbol>> {
        let (name, container) = (pattern.name(), pattern.container());
        let query = format!("{}.{name}", container.unwrap_or_default());
        self.prepare(&scope.projects)?;
        let found = self.concurrently(scope.projects.clone(), |project| {
            let home = Home { project, pack: self.pack_of(project, self.view(project)?).clone(), file: None };
            let matches = match home.pack.library_matches(&query) {
                Some(matches) => matches,
                None => {
                    let found = self.ask(&FindLibrarySymbols { project, name, container })?;
                    home.pack.add_library_matches(query.clone(), found.matches.clone(), found.facts);
                    found.matches
                }
            };
            Ok(matches.into_iter().filter_map(|id| home.symbol(id)).collect::<Vec<_>>())
        })?;
        Ok(found.into_iter().flatten().collect())
    }
}

pub(crate) fn best_fits(pattern: &NamePattern<'_>, symbols: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
    let fits: Vec<_> = symbols.into_iter().filter_map(|symbol| Some((pattern.fit(&symbol)?, symbol))).collect();
    let best = fits.iter().map(|(fit, _)| *fit).max();
    fits.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, symbol)| symbol).collect()
}

/// Each candidate by its name, or by its place where the name alone would not do.
fn selectors_of(candidates: &[(Symbol, Option<Location>)]) -> String {
    let selector = |(symbol, place): &(Symbol, Option<Location>)| {
        let is_shared = candidates.iter().filter(|(other, _)| other.display == symbol.display).count() > 1;
        match place {
            Some(place) if is_shared || symbol.kind == SymbolKind::Alias => place.to_string(),
            _ => symbol.display.clone(),
        }
    };
    let mut ordered: Vec<_> = candidates.iter().collect();
    ordered.sort_by_key(|(symbol, _)| (!symbol.is_type(), &symbol.display));
    let named: Vec<_> = ordered.into_iter().take(CANDIDATES_NAMED).map(selector).collect();
    named.join("; ") + if candidates.len() > CANDIDATES_NAMED { "; …" } else { "" }
}

/// The run of identifier characters that the start of a location touches.
fn word_at(location: &Location) -> Option<Location> {
    let text = &location.document().text;
    let (before, after) = text.as_str().split_at(text.bytes_of(location.span).start);
    let after = if before.ends_with(is_word_part) { after } else { after.trim_prefix('@') };
    let middle = text.as_str().len() - after.len();
    let (start, end) = (
        text.as_str()[..middle].trim_end_matches(is_word_part).len(),
        text.as_str().len() - after.trim_start_matches(is_word_part).len(),
    );
    (start < end).then(|| location.at(text.span_of(start..end)))
}

/// What the token at `offset` declares or names. Implicit uses count only once the whole file is known.
fn named_at(file: &File, location: &Location, offset: u32, allows_implicit: bool) -> Option<Symbol> {
    let is_markup = location.document().is_razor();
    let is_there = |span: Span| {
        if !is_markup {
            return span.contains(offset);
        }
        let written = file.written_location(span);
        written.document().path == location.document().path && written.span.contains(offset)
    };
    if let Some(declaration) = file.declarations_where(|fact| is_there(fact.name_span)).next() {
        return Some(declaration.symbol);
    }
    let uses = file
        .use_facts()
        .iter()
        .filter(|fact| (allows_implicit || !fact.roles.contains(Roles::IMPLICIT)) && is_there(fact.span));
    let targets = uses.filter_map(|fact| Some((fact.roles, file.symbol(fact.target)?)));
    // `new Order()` names its constructor, if that was written down; an alias names itself.
    let rank = |(roles, symbol): &(Roles, Symbol)| {
        let is_written_constructor = symbol.is(Subkind::Constructor) && !symbol.has(Traits::IMPLICIT);
        (
            roles.contains(Roles::IMPLICIT),
            symbol.kind != SymbolKind::Alias,
            !is_written_constructor,
            symbol.is(Subkind::Constructor),
            symbol.display.clone(),
        )
    };
    targets.min_by_key(rank).map(|(_, symbol)| symbol)
}

/// The first declaration whose name a location covers, or else the innermost one in whose header it starts.
fn declared_around(file: &File, location: &Location) -> Option<Symbol> {
    let span = location.span;
    let in_header = file
        .declarations_where(|fact| Span::between(fact.span.start, fact.name_span.end()).contains(span.start))
        .last();
    let found = file.declarations_where(|fact| span.covers(fact.name_span)).next().or(in_header);
    found.filter(|_| !location.document().is_razor()).map(|declaration| declaration.symbol)
}
