use std::iter::Peekable;

use hone_plugin::model::reply::{Bounded, Forms, Item, Line, Location, SymbolRef};
use hone_plugin::model::{Error, LocationSelector, Result, SymbolSelector};
use hone_plugin::roslyn::{OperationFact, ReadFlowGraph, ReadOperations};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{region_at, symbol_ref};

const TEXT_CHARACTERS: usize = 60;

#[derive(Default)]
pub(super) struct GraphTool;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct GraphRequest {
    symbol: Option<SymbolSelector>,
    location: Option<LocationSelector>,
    #[serde(default)]
    max_blocks: Limit<64>,
    #[serde(default)]
    max_regions: Limit<32>,
    #[serde(default)]
    max_operations_per_block: Limit<32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Graph {
    owner: SymbolRef,
    blocks: Bounded<Block>,
    regions: Bounded<BlockRegion>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Block {
    ordinal: usize,
    kind: String,
    is_reachable: bool,
    fall_through_successor: Option<usize>,
    conditional_successor: Option<usize>,
    operations: Bounded<Step>,
}

/// Reads `2 Block ?-> 4 -> 3`, then one line for each operation.
impl Item for Block {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let branch = |arrow, to: Option<usize>| to.map_or_default(|to| format!(" {arrow} {to}"));
        let (conditional, next) =
            (branch("?->", self.conditional_successor), branch("->", self.fall_through_successor));
        let note = if self.is_reachable { "" } else { " unreachable" };
        let steps = self.operations.items.iter().map(|step| describe(1, &step.kind, &step.r#type, &step.location));
        let more = self.operations.total - self.operations.items.len();
        let head = format!("{} {}{note}{conditional}{next}", self.ordinal, self.kind);
        [head]
            .into_iter()
            .chain(steps)
            .chain((more > 0).then(|| format!(" and {more} more")))
            .map(Line::plain)
            .collect()
    }
}

/// Reads `Invocation int 12:17 | the start of its text`, indented by its depth.
fn describe(depth: usize, kind: &str, r#type: &Option<String>, location: &Location) -> String {
    let (position, first_line) = (location.position(), location.text().lines().next().unwrap_or_default());
    let text: String = first_line.chars().take(TEXT_CHARACTERS).collect();
    let r#type = r#type.as_ref().map_or_default(|name| format!(" {name}"));
    format!("{:depth$}{kind}{type} {}:{} | {text}", "", position.line, position.column)
}

#[derive(Serialize, JsonSchema)]
struct Step {
    kind: String,
    r#type: Option<String>,
    location: Location,
}

impl Item for Step {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BlockRegion {
    id: usize,
    kind: String,
    first_block_ordinal: usize,
    last_block_ordinal: usize,
}

impl Item for BlockRegion {
    fn to_lines(&self) -> Vec<Line<'_>> {
        vec![Line::plain(format!("{} {}-{}", self.kind, self.first_block_ordinal, self.last_block_ordinal))]
    }
}

impl QueryTool for GraphTool {
    type Request = GraphRequest;
    type Response = Graph;

    fn run(&self, request: GraphRequest, context: &Context<'_>) -> Result<Graph> {
        let place = match (&request.symbol, &request.location) {
            (Some(symbol), None) => body_owner(symbol, context)?,
            (None, Some(location)) => context.resolve_location(location)?,
            _ => return Err(Error::invalid_request("Give exactly one of symbol and location.")),
        };
        let graph = context.index().ask(&ReadFlowGraph { region: region_at(&place, context) })?;
        let step =
            |OperationFact { kind, r#type, span, .. }| Step { kind, r#type, location: place.at(span).with_end() };
        let blocks = context.page(graph.blocks.into_iter().enumerate().collect(), request.max_blocks);
        let regions = Bounded::first(graph.regions.into_iter().enumerate().collect(), request.max_regions.get());
        Ok(Graph {
            owner: symbol_ref(graph.owner, &place, context)?,
            blocks: blocks.map(|(ordinal, block)| Block {
                ordinal,
                kind: block.kind,
                is_reachable: block.is_reachable,
                fall_through_successor: block.fall_through,
                conditional_successor: block.conditional,
                operations: Bounded::first(block.operations, request.max_operations_per_block.get()).map(step),
            }),
            regions: regions.map(|(id, region)| BlockRegion {
                id,
                kind: region.kind,
                first_block_ordinal: region.first,
                last_block_ordinal: region.last,
            }),
        })
    }
}

/// The symbol's name in the declaration that has its body.
fn body_owner(selector: &SymbolSelector, context: &Context<'_>) -> Result<Location> {
    let (symbol, index) = (context.resolve_symbol(selector)?, context.index());
    if let Some(declaration) = index.declarations(&symbol)?.iter().find(|declaration| declaration.body.is_some()) {
        return Ok(declaration.file.location(declaration.name_span));
    }
    let first = index.definitions(&symbol)?.into_iter().next();
    first.ok_or_else(|| Error::invalid_request(format!("{symbol:?} has no body in source.")))
}

#[derive(Default)]
pub(super) struct OperationTreeTool;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct TreeRequest {
    location: LocationSelector,
    #[serde(default)]
    max_depth: Limit<8, 24>,
    #[serde(default)]
    nodes_limit: Limit<200, 2000>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Tree {
    root: Forms<Option<Operation>, Bounded<String>>,
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Operation {
    kind: String,
    r#type: Option<String>,
    has_constant_value: bool,
    location: Location,
    /// Whether some of its children were left out.
    truncated: bool,
    children: Vec<Operation>,
}

impl Operation {
    fn outline(&self, depth: usize, lines: &mut Vec<String>) {
        let kind = [
            self.kind.as_str(),
            if self.has_constant_value { " const" } else { "" },
            if self.truncated { " (cut)" } else { "" },
        ];
        lines.push(describe(depth, &kind.concat(), &self.r#type, &self.location));
        self.children.iter().for_each(|child| child.outline(depth + 1, lines));
    }
}

impl QueryTool for OperationTreeTool {
    type Request = TreeRequest;
    type Response = Tree;

    fn run(&self, request: TreeRequest, context: &Context<'_>) -> Result<Tree> {
        let (place, max_depth) = (context.resolve_location(&request.location)?, request.max_depth.get());
        // One level more shows which operations have children.
        let facts =
            context.index().ask(&ReadOperations { region: region_at(&place, context), depth: max_depth + 1 })?;
        let (room, facts) = (request.nodes_limit.get(), facts.into_iter().peekable());
        let mut builder = TreeBuilder { facts, place, max_depth, room, truncated: false };
        let (full, mut lines) = (builder.children(0).0.pop(), Vec::new());
        full.iter().for_each(|root| root.outline(0, &mut lines));
        let root = Forms { full, compact: Bounded::all(lines) };
        Ok(Tree { root, truncated: builder.truncated })
    }
}

struct TreeBuilder {
    /// In pre-order.
    facts: Peekable<std::vec::IntoIter<OperationFact>>,
    place: Location,
    max_depth: usize,
    room: usize,
    truncated: bool,
}

impl TreeBuilder {
    /// The next run of operations at a depth, and whether any of them was left out.
    fn children(&mut self, depth: usize) -> (Vec<Operation>, bool) {
        let (mut kept, mut is_cut) = (Vec::new(), false);
        while let Some(fact) = self.facts.next_if(|fact| fact.depth >= depth) {
            if depth > self.max_depth || self.room == 0 {
                (is_cut, self.truncated) = (true, true);
                continue;
            }
            self.room -= 1;
            let (children, truncated) = self.children(depth + 1);
            let OperationFact { kind, r#type, has_constant_value, span, .. } = fact;
            let location = self.place.at(span).with_end();
            kept.push(Operation { kind, r#type, has_constant_value, location, truncated, children });
        }
        (kept, is_cut)
    }
}
