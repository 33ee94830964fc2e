use hone_plugin::index::{Roles, Symbol, Use};
use hone_plugin::model::reply::{Bounded, Item, Location, ReplyFormat, Row, SymbolRef};
use hone_plugin::model::{Result, ScopeSelector, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct FindReferences;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    #[serde(default = "crate::yes")]
    include_definitions: bool,
    #[serde(default)]
    include_context: bool,
    #[serde(default)]
    references_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    references: Bounded<Reference>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reference {
    location: Location,
    containing_symbol: Option<SymbolRef>,
    is_definition: bool,
    is_write: bool,
    context: Option<String>,
    #[serde(skip)]
    roles: Option<Roles>,
}

impl Item for Reference {
    fn row(&self) -> Option<Row<'_>> {
        let notes = [(Roles::WRITE, "write"), (Roles::IMPLICIT, "implicit"), (Roles::CANDIDATE, "candidate")];
        let note = match self.roles {
            Some(roles) => notes
                .iter()
                .filter(|(role, _)| roles.contains(*role))
                .map(|(_, note)| *note)
                .collect::<Vec<_>>()
                .join(" "),
            None => "definition".to_owned(),
        };
        Some(Row { location: &self.location, note })
    }
}

impl Reference {
    /// Describes places, each a use or else a definition.
    pub(crate) fn describe(
        places: Bounded<(Location, Option<&Use>)>,
        include_context: bool,
        context: &Context<'_>,
    ) -> Result<Bounded<Self>> {
        let is_full = context.settings().reply_format == ReplyFormat::Full;
        let enclosing_of = |found: Option<&Use>| found.filter(|_| is_full)?.enclosing();
        let enclosing: Vec<Symbol> = places.items.iter().filter_map(|(_, found)| enclosing_of(*found)).collect();
        let mut enclosing = context.index().symbol_refs(&enclosing)?.into_iter();
        Ok(places.map(|(location, found)| Self {
            containing_symbol: enclosing_of(found).and_then(|_| enclosing.next()),
            is_definition: found.is_none(),
            is_write: found.is_some_and(|found| found.roles.contains(Roles::WRITE)),
            context: (include_context && found.is_some()).then(|| location.source_line().to_owned()),
            roles: found.map(|found| found.roles),
            location,
        }))
    }
}

impl QueryTool for FindReferences {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        let references = index.references(&symbol, &scope)?;
        let mut places = Vec::new();
        if request.include_definitions {
            let definitions = index.definitions_of_all(&references.family)?;
            places.extend(definitions.into_iter().filter(|place| scope.contains(place)).map(|place| (place, None)));
        }
        places.extend(references.distinct().into_iter().map(|(place, found)| (place, Some(found))));
        places.sort_by(|left, right| left.0.cmp(&right.0));
        places.dedup_by(|later, earlier| later.0 == earlier.0);
        let references =
            Reference::describe(context.page(places, request.references_limit), request.include_context, context)?;
        Ok(Response { symbol: index.symbol_ref(&symbol)?, references })
    }
}
