use hone_plugin::model::reply::{Bounded, Item, Line, Location, SymbolRef};
use hone_plugin::model::{Result, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct GoToDefinition;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    #[serde(default)]
    definitions_limit: Limit<32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    definitions: Bounded<Definition>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Definition {
    location: Option<Location>,
    is_metadata: bool,
    metadata_name: Option<String>,
    containing_assembly: Option<String>,
}

impl Item for Definition {
    fn to_lines(&self) -> Vec<Line<'_>> {
        self.location.as_ref().map_or_default(Item::to_lines)
    }
}

impl QueryTool for GoToDefinition {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let symbol = context.resolve_symbol(&request.symbol)?;
        let places = context.index().definitions(&symbol)?;
        let reference = symbol.to_ref(places.first().cloned());
        // What the compiler adds to a type, such as its default constructor, is declared by that type.
        let places = match symbol.containing_type() {
            Some(owner) if places.is_empty() => context.index().definitions(&owner)?,
            _ => places,
        };
        let in_source = |place| Definition {
            location: Some(place),
            is_metadata: false,
            metadata_name: None,
            containing_assembly: None,
        };
        let mut definitions: Vec<_> = places.into_iter().map(in_source).collect();
        if definitions.is_empty() {
            definitions.push(Definition {
                location: None,
                is_metadata: true,
                metadata_name: Some(symbol.metadata_name().to_owned()),
                containing_assembly: symbol.assembly.clone(),
            });
        }
        Ok(Response { symbol: reference, definitions: context.page(definitions, request.definitions_limit) })
    }
}

#[derive(Default)]
pub(super) struct GetPartialDeclarations;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PartsRequest {
    symbol: SymbolSelector,
    #[serde(default)]
    declarations_limit: Limit<32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Parts {
    symbol: SymbolRef,
    declarations: Bounded<Location>,
}

impl QueryTool for GetPartialDeclarations {
    type Request = PartsRequest;
    type Response = Parts;

    fn run(&self, request: PartsRequest, context: &Context<'_>) -> Result<Parts> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        let declarations = context.page(index.extents(&symbol)?, request.declarations_limit).map(Location::with_end);
        Ok(Parts { symbol: index.symbol_ref(&symbol)?, declarations })
    }
}
