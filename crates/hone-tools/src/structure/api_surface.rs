use hone_plugin::index::{Accessibility, Declaration, Need, Subkind, Symbol, SymbolKind};
use hone_plugin::model::reply::{Bounded, Item, Line, SymbolRef};
use hone_plugin::model::{Result, ScopeSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::shapes::{Visibility, has_attribute, signature_of, sort_distinct, visibility_of};

#[derive(Default)]
pub(super) struct GetApiSurface;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    scope: Option<ScopeSelector>,
    #[serde(default)]
    minimum_accessibility: Level,
    #[serde(default = "crate::yes")]
    include_obsolete: bool,
    #[serde(default)]
    symbols_limit: Limit,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
enum Level {
    #[default]
    Public,
    Protected,
    Internal,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbols: Bounded<Exposed>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Exposed {
    symbol: SymbolRef,
    accessibility: Accessibility,
    is_obsolete: bool,
    #[serde(skip)]
    signature: String,
}

impl Item for Exposed {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let text = format!("{}{}", if self.is_obsolete { "obsolete | " } else { "" }, self.signature);
        self.symbol.location.iter().map(|location| Line::at(location, &text)).collect()
    }
}

fn is_obsolete(symbol: &Symbol) -> bool {
    has_attribute(symbol, |name| name == "Obsolete")
        || symbol.containing_type().is_some_and(|owner| is_obsolete(&owner))
}

impl QueryTool for GetApiSurface {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let least = match request.minimum_accessibility {
            Level::Public => Visibility::Public,
            Level::Protected => Visibility::Protected,
            Level::Internal => Visibility::Internal,
        };
        let is_listed = |found: &Declaration| {
            let symbol = &found.symbol;
            !matches!(symbol.kind, SymbolKind::Namespace | SymbolKind::Alias)
                && !symbol.is(Subkind::Extension)
                && visibility_of(symbol) >= least
                && (request.include_obsolete || !is_obsolete(symbol))
                && !found.location().document().is_intermediate
        };
        let files = context.index().read(&context.resolve_scope(&request.scope)?, &Need::all_declarations())?;
        let mut found: Vec<_> = files.iter().flat_map(|file| file.declarations()).filter(is_listed).collect();
        sort_distinct(&mut found, |found| &found.symbol);
        let symbols = context.page(found, request.symbols_limit).map(|found| Exposed {
            symbol: found.symbol.to_ref(Some(found.location())),
            accessibility: found.symbol.accessibility,
            is_obsolete: is_obsolete(&found.symbol),
            signature: signature_of(&found),
        });
        Ok(Response { symbols })
    }
}
