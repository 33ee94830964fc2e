use hone_plugin::index::{Accessibility, Declaration, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::reply::{Bounded, SymbolRef};
use hone_plugin::model::{Error, Result, ScopeSelector};
use hone_plugin::{Context, Limit, QueryTool};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::matcher::{Matcher, Rank};

const LONGEST_QUERY: usize = 1024;

#[derive(Default)]
pub(super) struct SearchSymbols;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    query: Option<String>,
    metadata_name: Option<String>,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    kinds: Vec<Kind>,
    #[serde(default)]
    accessibilities: Vec<Accessibility>,
    namespace: Option<String>,
    #[serde(default)]
    symbols_limit: Limit,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
enum Kind {
    NamedType,
    Class,
    Interface,
    Struct,
    Record,
    Enum,
    Delegate,
    Method,
    Constructor,
    Property,
    Field,
    Event,
}

impl Kind {
    fn fits(self, symbol: &Symbol) -> bool {
        match self {
            Self::NamedType => symbol.is_type(),
            Self::Class => symbol.is(Subkind::Class),
            Self::Interface => symbol.is(Subkind::Interface),
            Self::Struct => symbol.is(Subkind::Struct),
            Self::Record => symbol.has(Traits::RECORD),
            Self::Enum => symbol.is(Subkind::Enum),
            Self::Delegate => symbol.is(Subkind::Delegate),
            Self::Method => symbol.kind == SymbolKind::Method && !symbol.is_named_after_type(),
            Self::Constructor => symbol.is(Subkind::Constructor) || symbol.is(Subkind::StaticConstructor),
            Self::Property => symbol.kind == SymbolKind::Property,
            Self::Field => symbol.kind == SymbolKind::Field,
            Self::Event => symbol.kind == SymbolKind::Event,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbols: Bounded<SymbolRef>,
}

impl Request {
    fn admits(&self, symbol: &Symbol) -> bool {
        let is_of_kind = if self.kinds.is_empty() {
            !matches!(symbol.kind, SymbolKind::Namespace | SymbolKind::Alias)
                && !symbol.is_named_after_type()
                && !symbol.is(Subkind::Extension)
        } else {
            self.kinds.iter().any(|kind| kind.fits(symbol))
        };
        let namespace = || symbol.containers().find(|container| container.kind == SymbolKind::Namespace);
        is_of_kind
            && (self.accessibilities.is_empty() || self.accessibilities.contains(&symbol.accessibility))
            && given(&self.namespace).is_none_or(|wanted| namespace().is_some_and(|own| own.display == wanted))
            && given(&self.metadata_name)
                .is_none_or(|part| symbol.metadata_name().to_lowercase().contains(&part.to_lowercase()))
    }
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The names of `Shop.Box<T>.Add(int)`, innermost first.
fn matchers_of(query: &str) -> Vec<Matcher<'_>> {
    let path = query.split('(').next().unwrap_or(query);
    let names = path.rsplit('.').filter_map(|name| name.split(['<', '`']).next());
    names.map(|name| Matcher::new(name.trim_matches(['*', '@', ' ']))).collect()
}

impl QueryTool for SearchSymbols {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let query = given(&request.query).or(given(&request.metadata_name));
        let query = query.filter(|query| query.len() <= LONGEST_QUERY).ok_or_else(|| {
            Error::invalid_request(format!("Give query or metadataName, of at most {LONGEST_QUERY} bytes."))
        })?;
        let (matchers, scope) = (matchers_of(query), context.resolve_scope(&request.scope)?);
        let (name, qualifiers) = (&matchers[0], &matchers[1..]);
        let is_qualified = |symbol: &Symbol| {
            let mut containers = symbol.containers();
            qualifiers.iter().all(|qualifier| containers.any(|container| qualifier.rank(&container.name).is_some()))
        };
        let is_generated =
            |found: &Declaration| found.file.document().is_intermediate && found.location().document().is_intermediate;

        let mut found = context.index().search(&scope, name.text, |declared| name.rank(declared))?;
        found.retain(|(rank, declaration)| {
            request.admits(&declaration.symbol)
                && (qualifiers.is_empty() || is_qualified(&declaration.symbol))
                // A generator's helpers would crowd out the rest.
                && (*rank <= Rank::ExactButForCase || !is_generated(declaration))
        });
        let mut order: Vec<_> = found
            .iter()
            .enumerate()
            .map(|(position, (rank, found))| {
                let (symbol, file) = (&found.symbol, found.file.document());
                let place = (file.is_intermediate, file.display_path.as_str(), found.name_span);
                ((*rank, !symbol.is_type(), found.name.len(), symbol.display.as_str(), place), position)
            })
            .collect();
        order.sort_unstable();
        order.dedup_by_key(|(key, _)| *key);
        let mut seen = FxHashSet::default();
        let ranked = order.into_iter().map(|(_, position)| &found[position].1);
        let page = context.page(ranked.filter(|found| seen.insert(found.symbol.id)).collect(), request.symbols_limit);
        Ok(Response { symbols: page.map(|found| found.symbol.to_ref(Some(found.location()))) })
    }
}
