//! What the compiler and the analyzers find wrong.

mod findings;

use hone_plugin::index::DiagnosticFilter;
use hone_plugin::model::reply::{Bounded, Diagnostic, Severity};
use hone_plugin::model::{Result, ScopeSelector};
use hone_plugin::{Context, Limit, QueryTool, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<GetDiagnostics>()
        .with_name("get-diagnostics")
        .with_description(
            "List compiler and analyzer diagnostics, errors first, staged changes included. \
             Use after each edit instead of a build.",
        )
        .is_core()
        .is_paged();
    findings::register(registry);
}

#[derive(Default)]
struct GetDiagnostics;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    scope: Option<ScopeSelector>,
    #[serde(default)]
    ids: Vec<String>,
    #[serde(default)]
    severities: Vec<Severity>,
    #[serde(default = "crate::yes")]
    include_analyzers: bool,
    #[serde(default)]
    diagnostics_limit: Limit<200>,
}

#[derive(Serialize, JsonSchema)]
struct Response {
    diagnostics: Bounded<Diagnostic>,
}

impl QueryTool for GetDiagnostics {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let Request { scope, ids, severities, include_analyzers, diagnostics_limit } = request;
        let filter = DiagnosticFilter { ids, severities, without_analyzers: !include_analyzers };
        let found = context.index().diagnostics(&context.resolve_scope(&scope)?, &filter)?;
        Ok(Response { diagnostics: context.page(found, diagnostics_limit) })
    }
}
