use std::collections::BTreeSet;
use std::num::NonZeroU32;

use hone_plugin::index::{Index, Need, Roles, Subkind, Symbol, SymbolKind, Use};
use hone_plugin::model::reply::{Bounded, Location, SymbolRef};
use hone_plugin::model::{Error, LocationSelector, Result, Scope, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::callers::is_call;
use crate::symbols::declarations_around;
use crate::symbols::shapes::{distinct, require, to_refs};

#[derive(Default)]
pub(super) struct FindCallees;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: Option<SymbolSelector>,
    location: Option<LocationSelector>,
    #[serde(default)]
    include_indirect: bool,
    #[serde(default = "crate::three")]
    max_depth: NonZeroU32,
    #[serde(default)]
    callees_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    source: SymbolRef,
    callees: Bounded<SymbolRef>,
}

impl QueryTool for FindCallees {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let index = context.index();
        let source = match (&request.symbol, &request.location) {
            (Some(symbol), None) => context.resolve_symbol(symbol)?,
            (None, Some(location)) => member_around(&context.resolve_location(location)?, index)?,
            _ => return Err(Error::invalid_request("Give exactly one of symbol and location.")),
        };
        require(&source, source.kind != SymbolKind::Namespace && !source.is_library(), "a member that has source")?;
        let (mut callees, mut level, mut unbound) = (FxHashSet::default(), vec![source.clone()], Vec::new());
        for _ in 0..if request.include_indirect { request.max_depth.get() } else { 1 } {
            let uses = index.uses_within(&level)?;
            level = uses.iter().filter_map(callee_of).filter(|callee| callees.insert(callee.clone())).collect();
            // A local function's calls were read with its member.
            level.retain(|callee| !callee.is_library() && callee.site.is_none());
            unbound.extend(uses.into_iter().filter(|found| found.roles.contains(Roles::UNBOUND | Roles::CALL)));
            if level.is_empty() {
                break;
            }
        }
        note_unbound(&unbound, index);
        let callees = to_refs(context.page(distinct(callees), request.callees_limit), context)?;
        Ok(Response { source: index.symbol_ref(&source)?, callees })
    }
}

/// Notes names that did not bind, and so may be missing from a list of what some code uses.
pub(crate) fn note_unbound<'a>(uses: impl IntoIterator<Item = &'a Use>, index: &Index<'_>) {
    let places: BTreeSet<_> = uses.into_iter().map(Use::location).collect();
    index.note_places("A name did not bind at", &Vec::from_iter(places));
}

fn callee_of(found: &Use) -> Option<Symbol> {
    let target = found.target().filter(|target| target.kind == SymbolKind::Method && is_call(found))?;
    // Every `foreach`, `await` and `using` calls into the libraries, which is no news.
    let is_plumbing = found.roles.contains(Roles::IMPLICIT) && target.is_library() && !target.is(Subkind::Constructor);
    (!is_plumbing && !found.roles.contains(Roles::ATTRIBUTE)).then_some(target)
}

fn member_around(location: &Location, index: &Index<'_>) -> Result<Symbol> {
    let innermost = declarations_around(location, index)?.into_iter().next().map(|found| found.symbol);
    let scope = Scope { projects: vec![location.project()], document: Some(location.document().clone()) };
    let member = match innermost {
        Some(symbol) => Some(symbol),
        // Top-level statements have no declaration.
        None => index.read(&scope, &Need::everything())?.iter().find_map(|file| {
            file.uses().filter_map(|found| found.enclosing()).find(|member| member.name.starts_with('<'))
        }),
    };
    member
        .filter(|symbol| symbol.kind != SymbolKind::Namespace)
        .ok_or_else(|| Error::invalid_request(format!("{location} is not inside a member.")))
}
