//! Diagnostics by topic.

use std::ops::RangeInclusive;

use hone_plugin::index::{Need, Roles};
use hone_plugin::model::reply::{Bounded, Diagnostic, Item, Location, Row, SymbolRef};
use hone_plugin::model::{LocationSelector, Result, ScopeSelector};
use hone_plugin::{Context, Limit, QueryTool, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::shapes::{TypeInfo, type_of};

/// The numbers of the compiler's nullable warnings. Errors of other kinds lie between them.
const NULLABLE_WARNINGS: [RangeInclusive<u32>; 18] = [
    8597..=8597,
    8600..=8605,
    8607..=8622,
    8624..=8625,
    8629..=8629,
    8631..=8634,
    8643..=8645,
    8655..=8655,
    8667..=8667,
    8669..=8670,
    8714..=8714,
    8762..=8770,
    8774..=8777,
    8819..=8819,
    8824..=8825,
    8847..=8847,
    9158..=9159,
    9264..=9264,
];
const UNAWAITED_CALL: &str = "CS4014";
const ASYNC_RULES: [&str; 10] =
    ["CA1842", "CA1843", "CA1849", "CA2012", "CA2016", "CA2024", "CA2247", "HONE001", "HONE002", "HONE003"];
const UNDISPOSED_LOCAL: &str = "HONE004";

pub(super) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<AnalyzeNullability>()
        .with_name("analyze-nullability")
        .with_description("List the compiler's nullable warnings. Use to find possible null dereferences.")
        .is_paged();
    registry
        .add_query_tool::<AnalyzeAsync>()
        .with_name("analyze-async")
        .with_description("Find misused tasks: unawaited, blocked on, async void, outliving a using.")
        .is_paged();
    registry
        .add_query_tool::<AnalyzeDisposables>()
        .with_name("analyze-disposables")
        .with_description("Find disposable locals that are neither disposed nor handed on. Use to look for leaks.")
        .is_paged();
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    scope: Option<ScopeSelector>,
    #[serde(default)]
    findings_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
struct Response<T: Item> {
    findings: Bounded<T>,
}

#[derive(Serialize, JsonSchema)]
struct Finding {
    diagnostic: Diagnostic,
}

impl Item for Finding {
    fn row(&self) -> Option<Row<'_>> {
        self.diagnostic.row()
    }
}

fn respond(found: Vec<Diagnostic>, limit: Limit<50>, context: &Context<'_>) -> Response<Finding> {
    Response { findings: context.page(found, limit).map(|diagnostic| Finding { diagnostic }) }
}

fn is_nullable_warning(id: &str) -> bool {
    let number = id.strip_prefix("CS").and_then(|number| number.parse().ok());
    number.is_some_and(|number| NULLABLE_WARNINGS.iter().any(|range| range.contains(&number)))
}

#[derive(Default)]
struct AnalyzeNullability;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NullabilityRequest {
    scope: Option<ScopeSelector>,
    location: Option<LocationSelector>,
    #[serde(default)]
    findings_limit: Limit<50>,
}

impl QueryTool for AnalyzeNullability {
    type Request = NullabilityRequest;
    type Response = Response<Finding>;

    fn run(&self, request: NullabilityRequest, context: &Context<'_>) -> Result<Self::Response> {
        let mut found = match &request.location {
            Some(location) => context.index().compiler_diagnostics_at(&context.resolve_location(location)?)?,
            None => context.index().compiler_warnings(&context.resolve_scope(&request.scope)?)?,
        };
        found.retain(|found| is_nullable_warning(&found.id));
        Ok(respond(found, request.findings_limit, context))
    }
}

#[derive(Default)]
struct AnalyzeAsync;

impl QueryTool for AnalyzeAsync {
    type Request = Request;
    type Response = Response<Finding>;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Self::Response> {
        let scope = context.resolve_scope(&request.scope)?;
        let mut found = context.index().compiler_warnings(&scope)?;
        found.retain(|found| found.id == UNAWAITED_CALL);
        found.extend(context.index().findings_of_rules(&scope, &ASYNC_RULES)?);
        found.sort_by(|left, right| (&left.location, &left.id).cmp(&(&right.location, &right.id)));
        // Two rules see a blocking call in an async method.
        found.dedup_by(|later, earlier| {
            later.location == earlier.location && (earlier.id == "CA1849" && later.id == "HONE002")
        });
        Ok(respond(found, request.findings_limit, context))
    }
}

#[derive(Default)]
struct AnalyzeDisposables;

#[derive(Serialize, JsonSchema)]
struct Undisposed {
    kind: &'static str,
    symbol: Option<SymbolRef>,
    r#type: Option<TypeInfo>,
    location: Location,
    message: String,
}

impl Item for Undisposed {
    fn row(&self) -> Option<Row<'_>> {
        Some(Row { location: &self.location, note: self.message.clone() })
    }
}

impl QueryTool for AnalyzeDisposables {
    type Request = Request;
    type Response = Response<Undisposed>;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Self::Response> {
        let index = context.index();
        let found = index.findings_of_rules(&context.resolve_scope(&request.scope)?, &[UNDISPOSED_LOCAL])?;
        let placed = found.into_iter().filter_map(|found| Some((found.location?, found.message))).collect();
        let page = context.page(placed, request.findings_limit);
        let need = |place: &Location| Need::names([place.text().trim_start_matches('@')]);
        let files = index
            .read_files(page.items.iter().map(|(at, _)| (at.project(), at.document().path.as_path(), need(at))))?;
        let findings = page.map(|(location, message)| {
            let mut uses = files
                .iter()
                .filter(|file| file.document().path == location.document().path)
                .flat_map(|file| file.uses());
            let declaration =
                uses.find(|found| found.span == location.span && found.roles.contains(Roles::DECLARATION));
            let local = declaration.and_then(|found| found.target());
            Undisposed {
                kind: "UndisposedLocal",
                r#type: local.as_ref().and_then(type_of),
                symbol: local.map(|local| local.to_ref(Some(location.clone()))),
                location,
                message,
            }
        });
        Ok(Response { findings })
    }
}
