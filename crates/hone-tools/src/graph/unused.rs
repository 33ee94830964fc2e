//! Finds what nothing uses. Where that cannot be told, a symbol is not listed.

use std::collections::BTreeSet;

use hone_plugin::index::{
    Accessibility, File, Index, Need, Roles, Subkind, Symbol, SymbolId, SymbolKind, Traits, UseFact,
};
use hone_plugin::model::reply::{Bounded, Item, Line, Location, SymbolRef};
use hone_plugin::model::{DocumentKind, Result, Scope, ScopeSelector, SourceText, Span};
use hone_plugin::{Context, Limit, QueryTool};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::test_impact::{is_test, is_test_hook};
use crate::relations::is_dependency;
use crate::symbols::shapes::{Visibility, has_attribute, visibility_of};

#[derive(Default)]
pub(super) struct FindUnusedSymbols;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    scope: Option<ScopeSelector>,
    #[serde(default)]
    include_internal: bool,
    #[serde(default)]
    include_public: bool,
    #[serde(default = "crate::yes")]
    exclude_generated: bool,
    #[serde(default)]
    candidates_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    candidates: Bounded<Candidate>,
}

#[derive(Serialize, JsonSchema)]
struct Candidate {
    symbol: SymbolRef,
    location: Location,
    confidence: Confidence,
    reasons: [&'static str; 2],
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
enum Confidence {
    High,
    Medium,
    Low,
}

impl Item for Candidate {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let (name, [_, reason]) = (&self.symbol.display_name, self.reasons);
        vec![Line::at(&self.location, &format!("{name} | {:?}: {reason}", self.confidence))]
    }
}

/// What the files that were read do with each symbol.
#[derive(Default)]
struct Usage<'a> {
    used: FxHashSet<SymbolId>,
    /// Fields and locals that are the target of a plain `=`.
    assigned: FxHashSet<SymbolId>,
    /// Words that stand where the compiler could not tell what they mean.
    unexplained: FxHashSet<&'a str>,
}

impl<'a> Usage<'a> {
    fn of(files: &'a [File], index: &'a Index<'_>) -> Result<Self> {
        let mut usage = Self::default();
        let mut inactive = FxHashMap::<_, Vec<&File>>::default();
        for file in files {
            index.task().check()?;
            file.use_facts().chunk_by(|one, other| one.target == other.target).for_each(|uses| usage.add(file, uses));
            for symbol in file.declarations().map(|declaration| declaration.symbol) {
                usage.used.extend(symbol.inherited.iter().map(|&(_, implementation)| implementation));
                if is_entry_point(&symbol) {
                    usage.used.extend(symbol.containers().map(|container| container.id).chain([symbol.id]));
                }
            }
            inactive.entry(&file.document().path).or_default().push(file);
        }
        for compilations in inactive.into_values() {
            let is_never_compiled = |span: &&Span| {
                compilations.iter().all(|file| file.inactive().iter().any(|other| other.touches(**span)))
            };
            for &span in compilations[0].inactive().iter().filter(is_never_compiled) {
                usage.add_words(&compilations[0].document().text, span);
            }
        }
        for document in index.solution().documents().filter(|it| it.kind == DocumentKind::Unbound) {
            usage.add_words(&document.text, document.text.span());
        }
        Ok(usage)
    }

    /// Takes a file's uses of one target.
    fn add(&mut self, file: &'a File, uses: &[UseFact]) {
        let (text, id) = (&file.document().text, uses[0].target);
        if uses[0].roles.contains(Roles::UNBOUND) {
            self.add_words(text, uses[0].span);
            return;
        }
        let Some(target) = file.symbol(id).filter(|target| !target.is_library()) else { return };
        let is_variable = matches!(target.kind, SymbolKind::Field | SymbolKind::Local);
        let owners: Vec<_> = target.containers().filter(Symbol::is_type).map(|owner| owner.id).collect();
        for fact in uses.iter().filter(|fact| is_dependency(fact)) {
            if owners.iter().chain([&id]).all(|id| self.used.contains(id)) {
                return;
            }
            let holder = file.symbol(fact.enclosing);
            let holders: Vec<_> = std::iter::successors(holder, Symbol::container).map(|holder| holder.id).collect();
            // A static class is used through its extension methods alone. Nothing is used by its own insides.
            self.used.extend(owners.iter().filter(|owner| !holders.contains(owner)));
            if is_variable && fact.roles.contains(Roles::WRITE) && is_assigned(file, fact.span) {
                self.assigned.insert(id);
            } else if !holders.contains(&id) && self.used.insert(id) && !target.is_type() {
                self.used.extend(target.ancestors().into_iter().map(|(parent, _)| parent.id));
            }
        }
    }

    fn add_words(&mut self, text: &'a SourceText, span: Span) {
        let disguised = text.disguised_names().filter(|(bytes, _)| span.covers(text.span_of(bytes.clone())));
        self.unexplained.extend(disguised.map(|(_, name)| name));
        self.unexplained.extend(text.slice(span).split(|letter| !hone_plugin::model::is_word_part(letter)));
    }

    fn may_use(&self, symbol: &Symbol) -> bool {
        let short_name = symbol.name.trim_suffix("Attribute");
        self.used.contains(&symbol.id) || [short_name, &symbol.name].iter().any(|name| self.unexplained.contains(name))
    }
}

/// Whether a plain `=` follows. Any other write, such as `+=` or `ref`, reads the variable too.
fn is_assigned(file: &File, name: Span) -> bool {
    let text = &file.document().text;
    text.as_str()[text.bytes_of(name).end..].trim_start().starts_with('=')
}

fn is_entry_point(symbol: &Symbol) -> bool {
    (symbol.name == "Main" && symbol.has(Traits::STATIC))
        || is_test(symbol)
        || is_test_hook(symbol)
        || has_attribute(symbol, |name| matches!(name, "ModuleInitializer" | "UnmanagedCallersOnly"))
}

/// Whether a symbol has a purpose even if no code names it.
fn is_needed_anyway(symbol: &Symbol) -> bool {
    let owner = symbol.container();
    let owner_has = |traits| owner.as_ref().is_some_and(|owner| owner.has(traits));
    match symbol.kind {
        SymbolKind::Local => !symbol.has(Traits::PLAIN_VARIABLE) || symbol.name == "_",
        SymbolKind::NamedType => {
            symbol.is(Subkind::Extension)
                || symbol.display.starts_with("System.")
                // Top-level statements make this class the entry point.
                || symbol.display == "Program"
        }
        SymbolKind::Method | SymbolKind::Property | SymbolKind::Field | SymbolKind::Event => {
            symbol.has(Traits::OVERRIDE | Traits::EXPLICIT_IMPLEMENTATION | Traits::STRUCTURAL)
                // These must come in pairs, or are called by code that the compiler writes.
                || symbol.is(Subkind::UserDefinedOperator)
                || matches!(symbol.name.as_str(), "PrintMembers" | "GetPinnableReference")
                || (symbol.parameters.len() == 1 && symbol.is_named_after_type() && owner_has(Traits::RECORD))
                || !symbol.interfaces.is_empty()
                || (symbol.is_named_after_type() && symbol.parameters.is_empty())
                || (symbol.accessibility != Accessibility::Private && owner_has(Traits::UNBOUND_BASE))
                // A record's equality and text read each of its properties.
                || (symbol.kind == SymbolKind::Property && !symbol.has(Traits::STATIC) && owner_has(Traits::RECORD))
        }
        _ => true,
    }
}

fn describe(symbol: &Symbol, location: Location, is_written: bool) -> Candidate {
    let owner = symbol.container().filter(|_| symbol.kind != SymbolKind::Local);
    // Reflection finds things by their attributes, and an enum's members by their value.
    let may_be_reflected = has_attribute(symbol, |name| name != "Obsolete")
        || owner.is_some_and(|it| it.is(Subkind::Enum) || (symbol.kind == SymbolKind::Field && it.is(Subkind::Struct)));
    let confidence = match visibility_of(symbol) {
        _ if may_be_reflected => Confidence::Low,
        Visibility::Private if symbol.is_type() || symbol.accessibility != Accessibility::Public => Confidence::High,
        Visibility::Private | Visibility::Internal => Confidence::Medium,
        Visibility::Protected | Visibility::Public => Confidence::Low,
    };
    let reasons = match (symbol.kind, is_written && !symbol.has(Traits::CONST)) {
        (SymbolKind::Local, false) => ["CS0168", "never used"],
        (SymbolKind::Local, true) => ["CS0219", "assigned but never read"],
        (SymbolKind::Field, false) => ["CS0169", "never used"],
        (SymbolKind::Field, true) => ["CS0414", "assigned but never read"],
        _ => ["IDE0051", "never used"],
    };
    Candidate { symbol: symbol.to_ref(Some(location.clone())), location, confidence, reasons }
}

impl QueryTool for FindUnusedSymbols {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, solution, scope) = (context.index(), context.solution(), context.resolve_scope(&request.scope)?);
        let widest = match (request.include_public, request.include_internal) {
            (true, _) => Visibility::Public,
            (false, true) => Visibility::Internal,
            (false, false) => Visibility::Private,
        };
        // Another project that compiles one of the files may be the one that uses a symbol.
        let documents = scope.projects.iter().flat_map(|&project| solution.documents_of(project));
        let sources = documents.filter(|document| document.kind == DocumentKind::Source);
        let homes: BTreeSet<_> = sources.flat_map(|document| solution.projects_of(&document.path)).copied().collect();
        let readers =
            if widest == Visibility::Private { Vec::from_iter(homes) } else { solution.with_dependants(homes) };
        let files = index.read(&Scope::of(readers), &Need::everything())?;
        let usage = Usage::of(&files, index)?;

        let is_unused =
            |symbol: &Symbol| !is_needed_anyway(symbol) && !usage.may_use(symbol) && visibility_of(symbol) <= widest;
        let (mut unused, mut kept) = (Vec::new(), FxHashSet::default());
        for file in &files {
            let document = file.document();
            let is_skipped = request.exclude_generated && !document.is_intermediate && document.looks_generated();
            let locals = file.use_facts().iter().filter(|fact| fact.roles.contains(Roles::DECLARATION));
            // A primary constructor comes after its type, which stands for both.
            let tokens = file.declaration_facts().chunk_by(|one, other| one.name_span == other.name_span);
            let declared = tokens.map(|facts| (facts[0].symbol, facts[0].name_span));
            for (id, span) in declared.chain(locals.map(|fact| (fact.target, fact.span))).filter(|_| !is_skipped) {
                let token = (&document.path, span);
                match (!usage.used.contains(&id)).then(|| file.symbol(id)).flatten() {
                    // An unused type stands for all that it holds.
                    Some(symbol) if symbol.containers().any(|owner| owner.is_type() && is_unused(&owner)) => {}
                    Some(symbol) if is_unused(&symbol) => {
                        let is_written = usage.assigned.contains(&id) || is_assigned(file, span);
                        unused.push((file.written_location(span), token, symbol, is_written));
                    }
                    _ => drop(kept.insert(token)),
                }
            }
        }
        // One token may declare a symbol in each of several projects, and one use keeps them all.
        unused.retain(|(location, token, ..)| {
            !kept.contains(token) && scope.contains(location) && !location.document().is_intermediate
        });
        unused.sort_by(|left, right| left.0.cmp(&right.0));
        unused.dedup_by(|later, earlier| later.0 == earlier.0);
        let mut seen = FxHashSet::default();
        unused.retain(|(_, _, symbol, _)| seen.insert(symbol.id));
        let page = context.page(unused, request.candidates_limit);
        Ok(Response {
            candidates: page.map(|(location, _, symbol, is_written)| describe(&symbol, location, is_written)),
        })
    }
}
