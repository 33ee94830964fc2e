use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZeroU32;

use hone_plugin::model::reply::{Bounded, Item, Line, Location, SymbolRef};
use hone_plugin::model::{DocumentKind, Result, ScopeSelector};
use hone_plugin::roslyn::ReadBodies;
use hone_plugin::{Context, Limit, QueryTool};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::declarations_around;

#[derive(Default)]
pub(super) struct FindDuplicateCode;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    scope: Option<ScopeSelector>,
    #[serde(default = "crate::three")]
    minimum_statements: NonZeroU32,
    #[serde(default)]
    groups_limit: Limit<25>,
    #[serde(default)]
    occurrences_per_group_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    groups: Bounded<Group>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Group {
    statement_count: u32,
    occurrences: Bounded<Occurrence>,
}

impl Item for Group {}

#[derive(Serialize, JsonSchema)]
struct Occurrence {
    symbol: Option<SymbolRef>,
    location: Location,
}

impl Item for Occurrence {
    fn to_lines(&self) -> Vec<Line<'_>> {
        vec![Line::at(&self.location, self.symbol.as_ref().map_or("", |symbol| &symbol.display_name))]
    }
}

impl QueryTool for FindDuplicateCode {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, solution, scope) = (context.index(), context.solution(), context.resolve_scope(&request.scope)?);
        let bodies = index.concurrently(scope.projects.clone(), |project| {
            let written = solution.documents_of(project).filter(|document| {
                document.kind == DocumentKind::Source
                    && scope.document.as_ref().is_none_or(|only| only.path == document.path)
                    && !document.looks_generated()
            });
            index.ask(&ReadBodies { project, paths: written.map(|document| document.path.as_path()).collect() })
        })?;
        let mut groups = FxHashMap::<_, Vec<Location>>::default();
        for (&project, bodies) in scope.projects.iter().zip(bodies) {
            for body in bodies.into_iter().filter(|body| body.statements >= request.minimum_statements.get()) {
                let place = solution.document(&body.path).map(|file| solution.location(project, file, body.span));
                groups.entry((body.statements, body.hash)).or_default().extend(place);
            }
        }
        let groups = groups.into_iter().map(|((statements, _), mut places)| {
            places.sort();
            places.dedup();
            (Reverse(statements), places)
        });
        let mut groups: Vec<_> = groups.filter(|(_, places)| places.len() > 1).collect();
        groups.sort();
        // Bodies with an `#if` are equal in one way for each framework.
        let mut seen = BTreeSet::new();
        groups.retain(|(_, places)| seen.insert(places.clone()));
        let occurrence = |location: Location| {
            let holder = declarations_around(&location, index)?.into_iter().next();
            let symbol = holder.map(|holder| holder.symbol.to_ref(Some(holder.location())));
            Ok(Occurrence { symbol, location: location.with_end() })
        };
        let groups = context.page(groups, request.groups_limit).try_map(|(Reverse(statement_count), places)| {
            let places = Bounded::first(places, request.occurrences_per_group_limit.get());
            places.try_map(occurrence).map(|occurrences| Group { statement_count, occurrences })
        });
        groups.map(|groups| Response { groups })
    }
}
