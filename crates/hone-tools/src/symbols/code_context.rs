use hone_plugin::index::{Declaration, Index, Need, SymbolKind};
use hone_plugin::model::reply::{Bounded, Diagnostic, Forms, Location};
use hone_plugin::model::{LocationSelector, Result, Scope, Span};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{Named, SourceLine};

#[derive(Default)]
pub(super) struct GetCodeContext;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    location: LocationSelector,
    #[serde(default)]
    before_lines: Limit<10, 100>,
    #[serde(default)]
    after_lines: Limit<10, 100>,
    #[serde(default)]
    include_enclosing_symbols: bool,
    #[serde(default)]
    include_diagnostics: bool,
    #[serde(default)]
    enclosing_symbols_limit: Limit<16>,
    #[serde(default)]
    diagnostics_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Response {
    location: Location,
    text: Forms<String, Bounded<SourceLine>>,
    enclosing_symbols: Bounded<Named>,
    diagnostics: Bounded<Diagnostic>,
}

impl QueryTool for GetCodeContext {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, location) = (context.index(), context.resolve_location(&request.location)?);
        let text = &location.document().text;
        let first = location.position().line.saturating_sub(request.before_lines.get() as u32).max(1);
        let last = (text.position(location.span.end()).line + request.after_lines.get() as u32).min(text.line_count());
        let line = |number| text.line_span(number).unwrap_or_default();
        let window = location.at(Span::between(line(first).start, line(last).end()));

        let around =
            if request.include_enclosing_symbols { declarations_around(&location, index)? } else { Vec::new() };
        let diagnostics =
            if request.include_diagnostics { index.compiler_diagnostics_at(&location)? } else { Vec::new() };
        Ok(Response {
            text: Forms {
                full: (first..=last).map(|number| text.line(number)).collect::<Vec<_>>().join("\n"),
                compact: Bounded::page(SourceLine::all_of(&window).collect(), context.offset(), usize::MAX),
            },
            enclosing_symbols: Bounded::first(around, request.enclosing_symbols_limit.get())
                .map(|found| Named(found.symbol.to_ref(Some(found.location())))),
            diagnostics: Bounded::first(diagnostics, request.diagnostics_limit.get()),
            location: location.with_end(),
        })
    }
}

/// The members, types and namespaces that hold a location, innermost first.
pub(crate) fn declarations_around(location: &Location, index: &Index<'_>) -> Result<Vec<Declaration>> {
    let document = location.document();
    let projects = index.solution().projects_of(&document.path).to_vec();
    let mut around = Vec::new();
    for file in index.read(&Scope { projects, document: Some(document.clone()) }, &Need::all_declarations())? {
        around.extend(file.declarations_where(|fact| document.is_razor() || fact.span.covers(location.span)));
    }
    around.retain(|found| {
        let extent = found.written(found.span);
        found.symbol.kind != SymbolKind::Alias
            && extent.document().path == document.path
            && extent.span.covers(location.span)
    });
    around.sort_by_key(|found| found.span.length);
    around.dedup_by_key(|found| found.span);
    Ok(around)
}
