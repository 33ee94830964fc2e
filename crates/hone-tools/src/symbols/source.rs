use hone_plugin::index::{Index, Symbol};
use hone_plugin::model::reply::{Bounded, Forms, Item, Location, SymbolRef};
use hone_plugin::model::{Result, Span, SymbolSelector};
use hone_plugin::roslyn::ReadSignatures;
use hone_plugin::{Context, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::SourceLine;

#[derive(Default)]
pub(super) struct GetSymbolSource;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    assembly: Option<String>,
    declarations: Forms<Bounded<Part>, Bounded<SourceLine>>,
}

#[derive(Serialize, JsonSchema)]
struct Part {
    location: Option<Location>,
    text: String,
}

impl Item for Part {}

impl QueryTool for GetSymbolSource {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        let texts: Vec<(Option<Location>, Vec<SourceLine>)> = if symbol.is_library() {
            vec![(None, signatures_of(&symbol, index)?.into_iter().map(SourceLine::unnumbered).collect())]
        } else {
            let places = documented_extents(&symbol, index)?;
            places.iter().map(|place| (Some(place.clone()), SourceLine::all_of(place).collect())).collect()
        };
        let (mut parts, mut lines) = (Vec::new(), Vec::new());
        for (location, own) in texts {
            parts.push(Part { location, text: own.iter().map(SourceLine::text).collect::<Vec<_>>().join("\n") });
            lines.extend(own);
        }
        Ok(Response {
            symbol: index.symbol_ref(&symbol)?,
            assembly: symbol.assembly.clone().filter(|_| symbol.is_library()),
            declarations: Forms {
                full: Bounded::page(parts, context.offset(), usize::MAX),
                compact: Bounded::page(lines, context.offset(), usize::MAX),
            },
        })
    }
}

fn documented_extents(symbol: &Symbol, index: &Index<'_>) -> Result<Vec<Location>> {
    let declarations = index.declarations(symbol)?;
    if declarations.is_empty() {
        return index.extents(symbol);
    }
    let extents = declarations
        .iter()
        .map(|found| found.written(Span::between(found.documentation.unwrap_or(found.span).start, found.span.end())));
    Ok(extents.collect())
}

/// The symbol under its whole documentation, then each member beside its summary.
fn signatures_of(symbol: &Symbol, index: &Index<'_>) -> Result<Vec<String>> {
    let mut signatures = index.ask(&ReadSignatures { symbol: index.key_of(symbol)? })?.into_iter();
    let mut lines = Vec::new();
    if let Some(own) = signatures.next() {
        lines.extend(own.documentation.iter().flat_map(|text| text.lines()).map(|line| format!("/// {line}")));
        lines.push(own.text);
    }
    lines.extend(signatures.map(|member| match member.summary.filter(|summary| !summary.is_empty()) {
        Some(summary) => format!("  {} // {summary}", member.text),
        None => format!("  {}", member.text),
    }));
    Ok(lines)
}
