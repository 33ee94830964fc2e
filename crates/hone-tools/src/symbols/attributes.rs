use hone_plugin::model::reply::{Bounded, Item, Line, SymbolRef};
use hone_plugin::model::{Result, SymbolSelector};
use hone_plugin::roslyn::{AttributeArgument, ReadAttributes};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::{TypeInfo, shorten, type_info};

const ARGUMENT_CHARACTERS: usize = 2000;

#[derive(Default)]
pub(super) struct GetSymbolAttributes;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    #[serde(default)]
    include_inherited: bool,
    #[serde(default)]
    attributes_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    attributes: Bounded<Attribute>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Attribute {
    name: String,
    r#type: TypeInfo,
    inherited: bool,
    constructor_arguments: Vec<AttributeArgument>,
    named_arguments: Vec<AttributeArgument>,
}

impl Item for Attribute {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let written = |argument: &AttributeArgument| match &argument.name {
            Some(name) => format!("{name} = {}", argument.value),
            None => argument.value.clone(),
        };
        let arguments: Vec<_> = self.constructor_arguments.iter().chain(&self.named_arguments).map(written).collect();
        let arguments = shorten(&arguments.join(", "), ARGUMENT_CHARACTERS);
        vec![Line::plain(format!("{}({arguments}){}", self.name, if self.inherited { " inherited" } else { "" }))]
    }
}

impl QueryTool for GetSymbolAttributes {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        let mut attributes = index.ask(&ReadAttributes { symbol: index.key_of(&symbol)? })?;
        attributes.retain(|attribute| request.include_inherited || !attribute.inherited);
        let attributes = context.page(attributes, request.attributes_limit).map(|attribute| Attribute {
            name: attribute.r#type.display.clone(),
            r#type: type_info(&attribute.r#type),
            inherited: attribute.inherited,
            constructor_arguments: attribute.constructor_arguments,
            named_arguments: attribute.named_arguments,
        });
        Ok(Response { symbol: index.symbol_ref(&symbol)?, attributes })
    }
}
