use std::num::NonZeroU32;

use hone_plugin::index::{Subkind, Symbol, Traits};
use hone_plugin::model::reply::{Bounded, Item, Row, SymbolRef};
use hone_plugin::model::{Result, Scope, ScopeSelector, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::shapes::{Named, distinct, require, sort_distinct, to_refs, with_refs};

#[derive(Default)]
pub(super) struct FindDerivedTypes;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default = "crate::three")]
    max_depth: NonZeroU32,
    #[serde(default)]
    derived_types_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Response {
    base_type: SymbolRef,
    derived_types: Bounded<TypeNode>,
}

// The list is flat, so `derived_types` stays empty.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TypeNode {
    r#type: SymbolRef,
    depth: u32,
    derived_types: Vec<TypeNode>,
}

impl Item for TypeNode {
    fn row(&self) -> Option<Row<'_>> {
        let mut row = self.r#type.row()?;
        if self.depth > 1 {
            row.note += &format!(" (depth {})", self.depth);
        }
        Some(row)
    }
}

impl QueryTool for FindDerivedTypes {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (scope, symbol) = (context.resolve_scope(&request.scope)?, context.resolve_symbol(&request.symbol)?);
        require(&symbol, symbol.is_type(), "a type")?;
        Ok(Response {
            derived_types: derived_types(&symbol, &scope, request.max_depth, request.derived_types_limit, context)?,
            base_type: context.index().symbol_ref(&symbol)?,
        })
    }
}

#[derive(Default)]
pub(super) struct GetTypeHierarchy;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct HierarchyRequest {
    symbol: SymbolSelector,
    #[serde(default = "crate::yes")]
    include_derived: bool,
    #[serde(default = "crate::three")]
    max_depth: NonZeroU32,
    #[serde(default)]
    base_types_limit: Limit<16>,
    #[serde(default)]
    interfaces_limit: Limit<64>,
    #[serde(default)]
    derived_types_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Hierarchy {
    r#type: SymbolRef,
    base_types: Bounded<Named>,
    interfaces: Bounded<Named>,
    derived_types: Option<Bounded<TypeNode>>,
}

impl QueryTool for GetTypeHierarchy {
    type Request = HierarchyRequest;
    type Response = Hierarchy;

    fn run(&self, request: HierarchyRequest, context: &Context<'_>) -> Result<Hierarchy> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        require(&symbol, symbol.is_type(), "a type")?;
        let ancestors: Vec<_> = symbol.ancestors().into_iter().map(|(ancestor, _)| ancestor).collect();
        for broken in ancestors.iter().chain([&symbol]).filter(|link| link.has(Traits::UNBOUND_BASE)) {
            index.note_incomplete(format!("A base type or interface of {broken:?} did not bind."));
        }
        let (interfaces, bases): (Vec<_>, Vec<_>) = ancestors.into_iter().partition(|it| it.is(Subkind::Interface));
        let bases = Bounded::first(bases, request.base_types_limit.get().min(request.max_depth.get() as usize));
        let interfaces = Bounded::first(distinct(interfaces), request.interfaces_limit.get());
        let derived = request.include_derived.then(|| {
            derived_types(&symbol, &index.whole_solution(), request.max_depth, request.derived_types_limit, context)
        });
        Ok(Hierarchy {
            r#type: index.symbol_ref(&symbol)?,
            base_types: to_refs(bases, context)?.map(Named),
            interfaces: to_refs(interfaces, context)?.map(Named),
            derived_types: derived.transpose()?,
        })
    }
}

fn derived_types(
    symbol: &Symbol,
    scope: &Scope,
    max_depth: NonZeroU32,
    limit: Limit,
    context: &Context<'_>,
) -> Result<Bounded<TypeNode>> {
    let index = context.index();
    let mut found = index.descendants(&index.twins(symbol)?)?;
    found.retain(|found| scope.projects.contains(&found.declaration.file.project()));
    found.sort_by_key(|found| found.depth);
    sort_distinct(&mut found, |found| &found.declaration.symbol);
    if let Some(deepest) = found.iter().map(|found| found.depth).max().filter(|&depth| depth > max_depth.get()) {
        index.note_incomplete(format!("More types derive from {symbol:?}; maxDepth {deepest} shows them all."));
        found.retain(|found| found.depth <= max_depth.get());
    }
    let page = with_refs(context.page(found, limit), |found| &found.declaration.symbol, context)?;
    Ok(page.map(|(r#type, found)| TypeNode { r#type, depth: found.depth, derived_types: Vec::new() }))
}
