//! Finds the uses of symbols, and the places where their names stand unexplained.

use std::collections::{BTreeMap, BTreeSet};

use hone_model::reply::Location;
use hone_model::{Document, DocumentKind, ProjectId, Result, Scope};
use hone_roslyn::requests::{Accessibility, Roles, Subkind, SymbolKind, Traits};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::pack::unbound_id;
use crate::{File, Index, Need, Symbol, THREAD_SHARE, Use};

/// Members that the compiler looks up by name, and the tokens at which it does so.
const PATTERN_MEMBERS: [(&[&str], &[&str]); 8] = [
    (&["GetEnumerator", "MoveNext", "Current", "Dispose", "Length", "Count"], &[".."]),
    (&["GetEnumerator", "GetAsyncEnumerator", "MoveNext", "MoveNextAsync", "Current"], &["foreach"]),
    (&["Dispose", "DisposeAsync"], &["using", "foreach"]),
    (&["GetAwaiter", "IsCompleted", "GetResult"], &["await"]),
    (&["GetPinnableReference"], &["fixed"]),
    (&["this", "Length", "Count", "Slice"], &["["]),
    (&["Select", "SelectMany", "Where", "Join", "GroupJoin", "GroupBy", "Cast"], &["from"]),
    (&["OrderBy", "OrderByDescending", "ThenBy", "ThenByDescending"], &["from"]),
];

/// Those that it looks up at tokens which nearly every line has.
const WHOLE_FILE_MEMBERS: [&str; 3] = ["Deconstruct", "AppendLiteral", "AppendFormatted"];

/// What is known of the uses of some symbols. Each list is in order of location.
#[derive(Default)]
pub struct References {
    /// The symbols whose uses these are.
    pub family: Vec<Symbol>,
    /// Once for each target and compilation; see [`References::distinct`]. No declaration is among them.
    pub uses: Vec<Use>,
    /// Where one of the names stands and did not bind.
    pub unbound: Vec<Location>,
    /// Where one of the names stands in text that `#if` leaves out of every compilation that was read.
    pub inactive: Vec<Location>,
    /// Where one of the names stands in XAML, or in a project that is not loaded but may reference these.
    pub foreign: Vec<Location>,
}

impl References {
    /// One use for each place.
    pub fn distinct(&self) -> Vec<(Location, &Use)> {
        let mut distinct: Vec<_> = self.uses.iter().map(|found| (found.location(), found)).collect();
        distinct.dedup_by(|later, earlier| later.0 == earlier.0);
        distinct
    }
}

impl Index<'_> {
    /// The uses of a symbol's whole family. What could not be accounted for is noted as a caveat too.
    pub fn references(&self, symbol: &Symbol, scope: &Scope) -> Result<References> {
        self.noted_uses_of(&self.family(symbol)?, scope)
    }

    /// The uses that can end up running a symbol, which are those of its [`Index::line_of_descent`]. Caveats are noted.
    pub fn uses_reaching(&self, symbol: &Symbol, scope: &Scope) -> Result<References> {
        self.noted_uses_of(&self.line_of_descent(symbol)?, scope)
    }

    fn noted_uses_of(&self, symbols: &[Symbol], scope: &Scope) -> Result<References> {
        let references = self.uses_of(symbols, scope)?;
        let name = &symbols[0].name;
        self.note_places(&format!("'{name}' did not bind, and may be a use, at"), &references.unbound);
        self.note_places(&format!("'{name}' stands in an inactive #if branch at"), &references.inactive);
        self.note_places(
            &format!("'{name}' stands in a file that the C# compiler does not read at"),
            &references.foreign,
        );
        Ok(references)
    }

    /// The uses of exactly these symbols, implicit ones included.
    pub fn uses_of(&self, symbols: &[Symbol], scope: &Scope) -> Result<References> {
        let scope = self.narrowed(symbols, scope);
        let spellings = self.spellings(symbols, &scope)?;
        let need = need_for(symbols, spellings.clone());
        let chaining = self.read_chaining_files(symbols, &scope)?;
        let mut files = self.read(&scope, &need)?;
        if !chaining.is_empty() {
            let mut seen = FxHashSet::default();
            files.extend(chaining);
            files.retain(|file| seen.insert((file.project(), file.document().display_path.clone())));
        }

        let is_in_scope = |location: &Location| scope.contains(location);
        let ids = symbols.iter().map(|symbol| symbol.id).collect();
        let found = files.par_iter().with_min_len(THREAD_SHARE).flat_map_iter(|file| file.uses_of_any(&ids));
        let mut uses: Vec<_> = found.map(|found| (found.location(), found)).collect();
        let is_listed =
            |found: &Use| !found.roles.contains(Roles::DECLARATION) || symbols[0].kind == SymbolKind::Namespace;
        uses.retain(|(location, found)| is_in_scope(location) && is_listed(found));
        uses.sort_by(|left, right| left.0.cmp(&right.0).then(left.1.roles.cmp(&right.1.roles)));
        let unbound_ids: Vec<_> = spellings.iter().map(|name| unbound_id(name)).collect();
        let unbound = files.iter().flat_map(|file| unbound_ids.iter().flat_map(|&id| file.uses_of(id)));
        // A member or namespace can follow any dot, but a local or a type parameter never does.
        let can_be_qualified =
            symbols.iter().any(|symbol| symbol.documentation_id.is_some() || symbol.has(Traits::STRUCTURAL));
        let unbound = unbound.filter(|found| can_be_qualified || !found.roles.contains(Roles::QUALIFIED));
        Ok(References {
            family: symbols.to_vec(),
            uses: uses.into_iter().map(|(_, found)| found).collect(),
            unbound: in_order(unbound.map(|found| found.location()).filter(is_in_scope)),
            inactive: inactive_mentions(&files, &spellings),
            foreign: if can_be_qualified && scope.document.is_none() {
                self.foreign_mentions(symbols, &spellings, &scope)
            } else {
                Vec::new()
            },
        })
    }

    /// The part of `scope` that can hold a use.
    fn narrowed(&self, symbols: &[Symbol], scope: &Scope) -> Scope {
        let is_confined = |symbol: &Symbol| {
            symbol.site.is_some()
                || (symbol.accessibility == Accessibility::Private && !symbol.has(Traits::EXPLICIT_IMPLEMENTATION))
        };
        let reach = if symbols.iter().all(is_confined) {
            symbols.iter().flat_map(|symbol| self.homes_of(symbol)).collect()
        } else {
            self.reach_of(symbols).projects
        };
        let site = symbols
            .first()
            .and_then(|first| first.site.as_ref())
            .filter(|_| symbols.len() == 1)
            .and_then(|site| self.solution().document(&site.path));
        Scope {
            projects: scope.projects.iter().copied().filter(|project| reach.contains(project)).collect(),
            document: scope.document.clone().or(site.cloned()),
        }
    }

    /// The identifiers that can name the symbols: their own, an attribute's short name, and aliases.
    pub fn spellings(&self, symbols: &[Symbol], scope: &Scope) -> Result<BTreeSet<String>> {
        let named: Vec<_> =
            symbols.iter().filter(|symbol| !matches!(symbol.name.as_str(), "this" | "operator")).collect();
        let mut spellings: BTreeSet<_> = named.iter().map(|symbol| symbol.name.clone()).collect();
        let aliasable = named.iter().filter_map(|&symbol| match symbol.kind {
            SymbolKind::NamedType | SymbolKind::Namespace => Some(symbol.clone()),
            _ => symbol.container().filter(|_| symbol.is(Subkind::Constructor)),
        });
        let aliasable: Vec<_> = aliasable.collect();
        let targets: Vec<_> = aliasable.iter().map(|target| target.name.as_str()).collect();
        for file in self.read(&Scope::of(scope.projects.clone()), &Need::declarations(targets))? {
            let aliases = file
                .declarations_where(|fact| !fact.is_member)
                .filter(|declaration| declaration.symbol.kind == SymbolKind::Alias);
            spellings.extend(
                aliases
                    .filter(|alias| aliasable.iter().any(|target| target.id == alias.symbol.base))
                    .map(|alias| alias.name.clone()),
            );
        }
        if !aliasable.is_empty() {
            let short: Vec<_> = spellings
                .iter()
                .filter_map(|name| name.strip_suffix("Attribute"))
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect();
            spellings.extend(short);
        }
        Ok(spellings)
    }

    /// A constructor is also called by `this(…)`, by `base(…)` and by saying nothing, all within its own type and
    /// the direct subtypes.
    fn read_chaining_files(&self, symbols: &[Symbol], scope: &Scope) -> Result<Vec<File>> {
        let owners: Vec<_> =
            symbols.iter().filter(|symbol| symbol.is(Subkind::Constructor)).filter_map(Symbol::container).collect();
        let subtypes = self
            .descendants(&owners)?
            .into_iter()
            .filter(|descendant| descendant.depth == 1)
            .map(|descendant| descendant.declaration.symbol);
        let types: Vec<_> = owners.iter().cloned().chain(subtypes).collect();
        let files = types.iter().flat_map(|owner| {
            let projects = self.homes_of(owner).into_iter().filter(|project| scope.projects.contains(project));
            projects.flat_map(move |project| {
                owner
                    .files
                    .iter()
                    .map(move |path| (project, path.as_path(), Need::names([&owner.name, "this", "base"])))
            })
        });
        self.read_files(files)
    }

    /// Where one of the spellings stands in XAML, or in a project that is not loaded but may see the symbols.
    pub fn foreign_mentions(&self, symbols: &[Symbol], spellings: &BTreeSet<String>, scope: &Scope) -> Vec<Location> {
        let solution = self.solution();
        let Some(&first) = scope.projects.first() else { return Vec::new() };
        let markup = scope.projects.iter().flat_map(|&project| {
            let documents = solution.project(project).unbound_files.iter().filter_map(|path| solution.document(path));
            documents.filter(|document| document.kind == DocumentKind::Unbound).map(move |document| (project, document))
        });
        let is_visible = symbols.iter().any(|symbol| symbol.accessibility != Accessibility::Private);
        let sees = |references: &Vec<_>| {
            symbols.iter().any(|symbol| symbol.origin.as_ref().is_none_or(|origin| references.contains(origin)))
        };
        let projects = solution
            .blueprint()
            .foreign_projects
            .iter()
            .filter(|project| is_visible && project.references.as_ref().is_none_or(sees));
        let sources = projects.flat_map(|project| &project.sources).filter_map(|path| solution.document(path));
        let sources =
            sources.filter(|document| document.kind == DocumentKind::Unbound).map(|document| (first, document));
        let mentions = |(project, document): (ProjectId, &Document)| {
            // Visual Basic ignores case.
            let is_basic = document.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vb"));
            let lowered = is_basic.then(|| {
                hone_model::SourceText::new(document.text.as_str().to_ascii_lowercase(), document.text.encoding())
            });
            let text = lowered.as_ref().unwrap_or(&document.text);
            let names = spellings.iter().map(|name| if is_basic { name.to_ascii_lowercase() } else { name.clone() });
            let found = names.flat_map(|name| text.find_name(&name).collect::<Vec<_>>());
            found.map(|bytes| solution.location(project, document, text.span_of(bytes))).collect::<Vec<_>>()
        };
        in_order(markup.chain(sources).flat_map(mentions))
    }
}

impl Symbol {
    /// Whether syntax such as `foreach`, `using` or an initializer can call this member because of its name.
    pub fn is_found_by_name(&self) -> bool {
        matches!(self.kind, SymbolKind::Method | SymbolKind::Property)
            && self.name != "this"
            && is_looked_up_unspelled(&self.name)
    }
}

/// Whether the compiler may look for a member of this name where the code does not spell it.
pub(crate) fn is_looked_up_unspelled(name: &str) -> bool {
    name == "Add"
        || WHOLE_FILE_MEMBERS.contains(&name)
        || PATTERN_MEMBERS.iter().any(|(names, _)| names.contains(&name))
}

/// The facts that hold every use of the symbols, given the identifiers that can name them.
pub(crate) fn need_for(symbols: &[Symbol], mut tokens: BTreeSet<String>) -> Need {
    if symbols.iter().any(needs_whole_files) {
        return Need::everything();
    }
    for symbol in symbols {
        tokens.extend(implying_tokens(symbol).into_iter().map(str::to_owned));
        if symbol.kind == SymbolKind::Property && symbol.container().is_some_and(|owner| owner.is(Subkind::Extension)) {
            tokens.extend(["get_", "set_"].map(|accessor| format!("{accessor}{}", symbol.name)));
        }
    }
    Need::names(tokens)
}

/// The tokens at which a symbol can be used without being named.
fn implying_tokens(symbol: &Symbol) -> Vec<&'static str> {
    let is_collection = |owner: &Symbol| owner.ancestors().iter().any(|(ancestor, _)| ancestor.name == "IEnumerable");
    let is_builder = symbol.has(Traits::STATIC)
        && symbol.parameters.iter().any(|parameter| {
            symbol.type_data(parameter.r#type).is_some_and(|data| data.display.starts_with("System.ReadOnlySpan<"))
        });
    match symbol.subkind {
        Some(Subkind::Class | Subkind::Struct | Subkind::Enum | Subkind::Delegate)
            if !symbol.has(Traits::ABSTRACT | Traits::STATIC) =>
        {
            vec!["new"]
        }
        Some(Subkind::Constructor) if symbol.container().is_some_and(|owner| is_collection(&owner)) => vec!["new", "["],
        Some(Subkind::Constructor) => vec!["new"],
        Some(Subkind::Ordinary) if is_builder => vec!["["],
        _ if !matches!(symbol.kind, SymbolKind::Method | SymbolKind::Property) => Vec::new(),
        _ if symbol.name == "Add"
            && (symbol.has(Traits::EXTENSION_METHOD)
                || symbol.container().is_some_and(|owner| owner.is(Subkind::Extension) || is_collection(&owner))) =>
        {
            vec!["{", "["]
        }
        _ => {
            let tokens = PATTERN_MEMBERS
                .iter()
                .filter(|(names, _)| names.contains(&symbol.name.as_str()))
                .flat_map(|(_, tokens)| tokens.iter().copied());
            tokens.chain((symbol.name == "this").then_some("this")).collect()
        }
    }
}

/// Operators, conversions, deconstructions and string handlers hang on tokens that nearly every line has, or on none.
fn needs_whole_files(symbol: &Symbol) -> bool {
    let is_handler = |owner: Symbol| owner.attributes.iter().any(|name| name == "InterpolatedStringHandlerAttribute");
    symbol.kind == SymbolKind::Method
        && (symbol.name == "operator"
            || WHOLE_FILE_MEMBERS.contains(&symbol.name.as_str())
            || (symbol.is(Subkind::Constructor) && symbol.container().is_some_and(is_handler)))
}

/// Where one of the spellings stands in text that `#if` leaves out of each of these compilations of its file.
pub fn inactive_mentions(files: &[File], spellings: &BTreeSet<String>) -> Vec<Location> {
    let mut by_path = BTreeMap::<_, Vec<&File>>::new();
    for file in files.iter().filter(|file| !file.inactive().is_empty()) {
        by_path.insert(&file.document().display_path, Vec::new());
    }
    for file in files {
        if let Some(compilations) = by_path.get_mut(&file.document().display_path) {
            compilations.push(file);
        }
    }
    let mut mentions = Vec::new();
    for compilations in by_path.into_values() {
        let text = &compilations[0].document().text;
        let spans = spellings.iter().flat_map(|name| text.find_name(name)).map(|bytes| text.span_of(bytes));
        let never_compiled = spans.filter(|&span| {
            compilations.iter().all(|file| file.inactive().iter().any(|inactive| inactive.covers(span)))
        });
        mentions.extend(never_compiled.map(|span| compilations[0].location(span)));
    }
    in_order(mentions.into_iter())
}

fn in_order(locations: impl Iterator<Item = Location>) -> Vec<Location> {
    let mut locations: Vec<_> = locations.collect();
    locations.sort();
    locations.dedup();
    locations
}
