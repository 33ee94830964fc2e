use hone_plugin::model::reply::{Bounded, Item, Location, Row, SymbolRef};
use hone_plugin::model::{Error, LocationSelector, Result, Span};
use hone_plugin::roslyn::{AnalyzeControlFlow, AnalyzeDataFlow};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{region_at, symbol_ref};

/// The region that was analyzed. A span given by lines snaps to it; one given by offsets or text must be it.
fn snapped(selector: &LocationSelector, asked: &Location, region: Span) -> Result<Location> {
    let region = asked.at(region).with_end();
    if matches!(selector, LocationSelector::Fields { .. }) && asked.text().trim() != region.text() {
        return Err(Error::invalid_request(format!("The span is not exactly a run of statements, as {region} is.")));
    }
    Ok(region)
}

#[derive(Default)]
pub(super) struct ControlFlowTool;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ControlFlowRequest {
    location: LocationSelector,
    #[serde(default)]
    exits_limit: Limit,
    #[serde(default)]
    returns_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ControlFlow {
    region: Location,
    entry_reachable: bool,
    exit_reachable: bool,
    exits: Bounded<Exit>,
    returns: Bounded<Location>,
}

#[derive(Serialize, JsonSchema)]
struct Exit {
    kind: String,
    location: Location,
}

impl Item for Exit {
    fn row(&self) -> Option<Row<'_>> {
        self.location.row()
    }
}

impl QueryTool for ControlFlowTool {
    type Request = ControlFlowRequest;
    type Response = ControlFlow;

    fn run(&self, request: ControlFlowRequest, context: &Context<'_>) -> Result<ControlFlow> {
        let place = context.resolve_location(&request.location)?;
        let mut flow = context.index().ask(&AnalyzeControlFlow { region: region_at(&place, context) })?;
        flow.exits.sort_by_key(|exit| exit.span);
        flow.returns.sort();
        Ok(ControlFlow {
            region: snapped(&request.location, &place, flow.region)?,
            entry_reachable: flow.entry_reachable,
            exit_reachable: flow.exit_reachable,
            exits: Bounded::first(flow.exits, request.exits_limit.get())
                .map(|exit| Exit { kind: exit.kind, location: place.at(exit.span) }),
            returns: Bounded::first(flow.returns, request.returns_limit.get()).map(|span| place.at(span)),
        })
    }
}

#[derive(Default)]
pub(super) struct DataFlowTool;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct DataFlowRequest {
    location: LocationSelector,
    #[serde(default)]
    symbols_per_category_limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct DataFlow {
    region: Location,
    variables_declared: Bounded<SymbolRef>,
    read_inside: Bounded<SymbolRef>,
    written_inside: Bounded<SymbolRef>,
    data_flows_in: Bounded<SymbolRef>,
    data_flows_out: Bounded<SymbolRef>,
    captured: Bounded<SymbolRef>,
}

impl QueryTool for DataFlowTool {
    type Request = DataFlowRequest;
    type Response = DataFlow;

    fn run(&self, request: DataFlowRequest, context: &Context<'_>) -> Result<DataFlow> {
        let place = context.resolve_location(&request.location)?;
        let flow = context.index().ask(&AnalyzeDataFlow { region: region_at(&place, context) })?;
        let [declared, read, written, flowing_in, flowing_out, captured] = flow.symbols.map(|mut symbols| {
            symbols.sort_by(|left, right| left.display.cmp(&right.display));
            Bounded::first(symbols, request.symbols_per_category_limit.get())
                .try_map(|symbol| symbol_ref(symbol, &place, context))
        });
        Ok(DataFlow {
            region: snapped(&request.location, &place, flow.region)?,
            variables_declared: declared?,
            read_inside: read?,
            written_inside: written?,
            data_flows_in: flowing_in?,
            data_flows_out: flowing_out?,
            captured: captured?,
        })
    }
}
