use hone_plugin::index::{Accessibility, Index, Symbol, SymbolKind};
use hone_plugin::model::reply::{Bounded, Forms, Location, SymbolRef};
use hone_plugin::model::{Result, SymbolSelector};
use hone_plugin::roslyn::ReadSignatures;
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{Parameter, TypeInfo, modifiers_of, parameters_of, shorten, type_of};

const DOCUMENTATION_CHARACTERS: usize = 8000;

#[derive(Default)]
pub(super) struct GetSymbolInfo;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    #[serde(default)]
    include_documentation: bool,
    #[serde(default)]
    parameters_limit: Limit<64>,
    #[serde(default)]
    declarations_limit: Limit<32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Response {
    symbol: SymbolRef,
    accessibility: Accessibility,
    modifiers: Vec<&'static str>,
    r#type: Forms<Option<TypeInfo>, Option<String>>,
    parameters: Option<Bounded<Parameter>>,
    return_type: Option<TypeInfo>,
    documentation: Option<Forms<String, String>>,
    declarations: Bounded<Location>,
}

impl QueryTool for GetSymbolInfo {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        let declarations = index.definitions(&symbol)?;
        let is_method = symbol.kind == SymbolKind::Method;
        let r#type = if is_method { symbol.containing_type().as_ref().and_then(type_of) } else { type_of(&symbol) };
        // The name of a type or method already says this.
        let news = r#type.as_ref().filter(|_| !is_method && !symbol.is_type()).map(|known| known.compact.clone());
        let documentation = if request.include_documentation { documentation_of(&symbol, index)? } else { None };
        Ok(Response {
            symbol: symbol.to_ref(declarations.first().cloned()),
            accessibility: symbol.accessibility,
            modifiers: modifiers_of(&symbol),
            r#type: Forms { full: r#type, compact: news },
            parameters: (is_method || !symbol.parameters.is_empty())
                .then(|| Bounded::first(parameters_of(&symbol), request.parameters_limit.get())),
            return_type: type_of(&symbol).filter(|_| is_method),
            documentation: documentation.map(|full| Forms { compact: shorten(&full, DOCUMENTATION_CHARACTERS), full }),
            declarations: Bounded::first(declarations, request.declarations_limit.get()),
        })
    }
}

/// A bare `<inheritdoc/>` gives way to the nearest comment among what the symbol overrides or implements.
fn documentation_of(symbol: &Symbol, index: &Index<'_>) -> Result<Option<String>> {
    let is_inherited = |text: &str| text.replace(' ', "") == "<inheritdoc/>";
    let own = comment_of(symbol, index)?;
    if own.as_deref().is_some_and(is_inherited) {
        for (ancestor, _) in symbol.ancestors().into_iter().filter(|(ancestor, _)| ancestor.display != "object") {
            if let Some(text) = comment_of(&ancestor, index)?.filter(|text| !is_inherited(text)) {
                return Ok(Some(text));
            }
        }
    }
    Ok(own)
}

fn comment_of(symbol: &Symbol, index: &Index<'_>) -> Result<Option<String>> {
    if symbol.is_library() {
        let signatures = index.ask(&ReadSignatures { symbol: index.key_of(symbol)? })?;
        return Ok(signatures.into_iter().next().and_then(|signature| signature.documentation));
    }
    let declarations = index.declarations(symbol)?;
    let comments = declarations.iter().filter_map(|found| Some(found.file.document().text.slice(found.documentation?)));
    let lines: Vec<_> = comments.flat_map(str::lines).map(without_marks).filter(|line| !line.is_empty()).collect();
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn without_marks(line: &str) -> &str {
    let line = line.trim();
    let in_block = || line.trim_end_matches("*/").trim_start_matches("/**").trim_start_matches('*');
    line.strip_prefix("///").unwrap_or_else(in_block).trim()
}
