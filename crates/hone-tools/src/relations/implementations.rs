use hone_plugin::index::{Index, Subkind, Symbol, SymbolKind};
use hone_plugin::model::reply::{Bounded, SymbolRef};
use hone_plugin::model::{Result, Scope, ScopeSelector, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::shapes::{distinct, require, to_refs};

#[derive(Default)]
pub(super) struct FindImplementations;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    implementations_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    implementations: Bounded<SymbolRef>,
}

impl QueryTool for FindImplementations {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        require(&symbol, symbol.is_type() || can_be_virtual(&symbol), "a type, method, property or event")?;
        let found = if symbol.container().is_some_and(|owner| owner.is(Subkind::Class)) && !symbol.is_type() {
            overrides_of(&symbol, &scope, index)?
        } else {
            implementations_of(&symbol, &scope, index)?
        };
        let implementations = to_refs(context.page(found, request.implementations_limit), context)?;
        Ok(Response { symbol: index.symbol_ref(&symbol)?, implementations })
    }
}

#[derive(Default)]
pub(super) struct FindOverrides;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct OverridesRequest {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    overrides_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Overrides {
    symbol: SymbolRef,
    overrides: Bounded<SymbolRef>,
}

impl QueryTool for FindOverrides {
    type Request = OverridesRequest;
    type Response = Overrides;

    fn run(&self, request: OverridesRequest, context: &Context<'_>) -> Result<Overrides> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        require(&symbol, can_be_virtual(&symbol), "a method, property or event")?;
        let overrides = context.page(overrides_of(&symbol, &scope, index)?, request.overrides_limit);
        Ok(Overrides { symbol: index.symbol_ref(&symbol)?, overrides: to_refs(overrides, context)? })
    }
}

fn can_be_virtual(symbol: &Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Method | SymbolKind::Property | SymbolKind::Event)
}

/// The classes and structs that descend from a type, or the members that implement an interface member.
pub(crate) fn implementations_of(symbol: &Symbol, scope: &Scope, index: &Index<'_>) -> Result<Vec<Symbol>> {
    let twins = index.twins(symbol)?;
    let mut found = if symbol.is_type() {
        let types = index.descendants(&twins)?.into_iter().map(|descendant| descendant.declaration.symbol);
        types.filter(|descendant| !descendant.is(Subkind::Interface)).collect()
    } else {
        index.implementations(&twins)?
    };
    found.retain(|found| index.homes_of(found).iter().any(|home| scope.projects.contains(home)));
    Ok(distinct(found))
}

pub(crate) fn overrides_of(symbol: &Symbol, scope: &Scope, index: &Index<'_>) -> Result<Vec<Symbol>> {
    let found = index.overrides(&index.twins(symbol)?)?.into_iter();
    Ok(distinct(found.filter(|found| scope.projects.contains(&found.file.project())).map(|found| found.symbol)))
}
