use hone_plugin::model::reply::{Bounded, Location, SelectorOf, SymbolRef};
use hone_plugin::model::{LocationSelector, Result};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct ResolveSymbol;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    location: LocationSelector,
    #[serde(default)]
    declarations_limit: Limit<32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    selector: SelectorOf,
    declarations: Bounded<Location>,
}

impl QueryTool for ResolveSymbol {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let location = context.resolve_location(&request.location)?;
        let symbol = context.index().symbol_at(&location)?;
        let declarations = context.index().definitions(&symbol)?;
        let first = declarations.first().cloned();
        Ok(Response {
            selector: SelectorOf(first.clone().filter(|first| !first.document().is_intermediate).unwrap_or(location)),
            symbol: symbol.to_ref(first),
            declarations: Bounded::first(declarations, request.declarations_limit.get()),
        })
    }
}
