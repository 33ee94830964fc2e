//! What one symbol depends on, and what depends on it.

use std::slice;

use hone_plugin::index::{Roles, Symbol, SymbolKind};
use hone_plugin::model::reply::{Bounded, Item, Line, SymbolRef};
use hone_plugin::model::{Result, ScopeSelector, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::relations::{Reference, implementations_of, is_call, is_dependency, note_unbound, overrides_of, users_of};
use crate::symbols::shapes::{Visibility, distinct, require, to_refs, visibility_of, with_refs};

#[derive(Default)]
pub(super) struct GetSymbolDependencies;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct DependenciesRequest {
    symbol: SymbolSelector,
    #[serde(default = "crate::yes")]
    include_assemblies: bool,
    #[serde(default)]
    dependencies_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Dependencies {
    symbol: SymbolRef,
    dependencies: Bounded<Dependency>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    symbol: SymbolRef,
    kind: SymbolKind,
    assembly_name: Option<String>,
}

impl Item for Dependency {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let name = &self.symbol.display_name;
        vec![match (&self.symbol.location, &self.assembly_name) {
            (Some(location), _) => Line::at(location, name),
            (None, Some(assembly)) => Line::plain(format!("{name} | {assembly}")),
            (None, None) => Line::plain(name),
        }]
    }
}

impl QueryTool for GetSymbolDependencies {
    type Request = DependenciesRequest;
    type Response = Dependencies;

    fn run(&self, request: DependenciesRequest, context: &Context<'_>) -> Result<Dependencies> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        require(&symbol, symbol.kind != SymbolKind::Namespace && !symbol.is_library(), "a type or member with source")?;
        let uses = index.uses_within(slice::from_ref(&symbol))?;
        note_unbound(uses.iter().filter(|found| found.roles.contains(Roles::UNBOUND)), index);
        let is_outside = |target: &Symbol| {
            target.documentation_id.is_some()
                && target.kind != SymbolKind::Namespace
                && *target != symbol
                && !target.containers().any(|container| container == symbol)
        };
        let targets = uses.iter().filter(|found| is_dependency(found)).filter_map(|found| found.target());
        let targets = distinct(targets.collect::<FxHashSet<_>>().into_iter().filter(is_outside));
        let page = with_refs(context.page(targets, request.dependencies_limit), |target| target, context)?;
        let dependencies = page.map(|(symbol, target)| Dependency {
            symbol,
            kind: target.kind,
            assembly_name: target.assembly.clone().filter(|_| request.include_assemblies),
        });
        Ok(Dependencies { symbol: index.symbol_ref(&symbol)?, dependencies })
    }
}

#[derive(Default)]
pub(super) struct GetSymbolDependents;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct DependentsRequest {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    dependents_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Dependents {
    symbol: SymbolRef,
    dependents: Bounded<SymbolRef>,
}

impl QueryTool for GetSymbolDependents {
    type Request = DependentsRequest;
    type Response = Dependents;

    fn run(&self, request: DependentsRequest, context: &Context<'_>) -> Result<Dependents> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        let users = users_of(&index.references(&symbol, &scope)?, is_dependency).into_iter().map(|(user, _)| user);
        let page = context.page(users.filter(|user| *user != symbol).collect(), request.dependents_limit);
        Ok(Dependents { symbol: index.symbol_ref(&symbol)?, dependents: to_refs(page, context)? })
    }
}

#[derive(Default)]
pub(super) struct GetChangeImpact;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ImpactRequest {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    locations_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ChangeImpact {
    symbol: SymbolRef,
    impact: Counts,
    locations: Bounded<Reference>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Counts {
    reference_count: usize,
    caller_count: usize,
    override_count: usize,
    implementation_count: usize,
    public_surface_count: usize,
}

impl QueryTool for GetChangeImpact {
    type Request = ImpactRequest;
    type Response = ChangeImpact;

    fn run(&self, request: ImpactRequest, context: &Context<'_>) -> Result<ChangeImpact> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        let references = index.references(&symbol, &scope)?;
        let places: Vec<_> = references.distinct().into_iter().map(|(place, found)| (place, Some(found))).collect();
        let impact = Counts {
            reference_count: places.len(),
            caller_count: users_of(&index.uses_reaching(&symbol, &scope)?, is_call).len(),
            override_count: overrides_of(&symbol, &scope, index)?.len(),
            implementation_count: implementations_of(&symbol, &scope, index)?.len(),
            public_surface_count: usize::from(visibility_of(&symbol) >= Visibility::Protected),
        };
        let locations = Reference::describe(context.page(places, request.locations_limit), true, context)?;
        Ok(ChangeImpact { symbol: index.symbol_ref(&symbol)?, impact, locations })
    }
}
