use hone_plugin::index::{References, Roles, Symbol, THREAD_SHARE, Use, UseFact};
use hone_plugin::model::reply::{Bounded, Item, Line, Location, Row, SymbolRef};
use hone_plugin::model::{Result, ScopeSelector, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::shapes::with_refs;

#[derive(Default)]
pub(super) struct FindCallers;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    include_context: bool,
    #[serde(default)]
    callers_limit: Limit,
    #[serde(default)]
    call_sites_per_caller_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    callers: Bounded<Caller>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Caller {
    caller: SymbolRef,
    call_sites: Bounded<CallSite>,
}

#[derive(Serialize, JsonSchema)]
struct CallSite {
    location: Location,
    context: Option<String>,
}

impl Item for CallSite {}

impl Item for Caller {
    /// The caller is named at its first call in each file.
    fn to_lines(&self) -> Vec<Line<'_>> {
        let (shown, total) = (self.call_sites.shown(), self.call_sites.total);
        let mut name = self.caller.display_name.clone();
        if shown.len() < total {
            name += &format!(" ({} of {total} calls)", shown.len());
        }
        let files = shown.chunk_by(|one, other| one.location.document().path == other.location.document().path);
        let rows = files.flat_map(|sites| sites.iter().enumerate()).map(|(position, site)| Row {
            location: &site.location,
            note: if position == 0 { name.clone() } else { String::new() },
        });
        if shown.is_empty() { vec![Line::plain(&name)] } else { rows.map(Line::from).collect() }
    }
}

/// Whether the code needs the target, as a mention in a comment or a declaration of a local does not.
pub(crate) fn is_dependency(fact: &UseFact) -> bool {
    !fact.roles.intersects(Roles::DOCUMENTATION | Roles::DECLARATION | Roles::UNBOUND)
}

/// The members and types that hold a use, by name, each with the places of its uses.
pub(crate) fn users_of(references: &References, counts: impl Fn(&UseFact) -> bool) -> Vec<(Symbol, Vec<Location>)> {
    let mut users = FxHashMap::<Symbol, Vec<Location>>::default();
    let mut uses = references.distinct();
    uses.retain(|(_, found)| counts(found));
    let held = |(place, found): (Location, &Use)| Some((found.enclosing()?, place));
    for (user, place) in uses.into_par_iter().with_min_len(THREAD_SHARE).filter_map(held).collect::<Vec<_>>() {
        users.entry(user).or_default().push(place);
    }
    let mut users: Vec<_> = users.into_iter().collect();
    users.sort_by(|left, right| (&left.0.display, &left.1).cmp(&(&right.0.display, &right.1)));
    users
}

/// A method that is passed as a delegate counts as called, and one in `nameof` does not.
pub(crate) fn is_call(fact: &UseFact) -> bool {
    is_dependency(fact) && !fact.roles.contains(Roles::NAME_OF)
}

impl QueryTool for FindCallers {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        let callers = context.page(users_of(&index.uses_reaching(&symbol, &scope)?, is_call), request.callers_limit);
        let site = |location: Location| CallSite {
            context: request.include_context.then(|| location.source_line().to_owned()),
            location,
        };
        let callers = with_refs(callers, |(caller, _)| caller, context)?.map(|(caller, (_, places))| Caller {
            caller,
            call_sites: Bounded::first(places, request.call_sites_per_caller_limit.get()).map(site),
        });
        Ok(Response { symbol: index.symbol_ref(&symbol)?, callers })
    }
}
