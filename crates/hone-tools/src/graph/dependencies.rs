use std::cmp::Reverse;

use hone_plugin::index::Symbol;
use hone_plugin::model::reply::{Bounded, Forms, Item, Line, SymbolRef};
use hone_plugin::model::{Error, ErrorCode, Result, ScopeSelector};
use hone_plugin::{Context, Limit, QueryTool};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::build::{Granularity, Graph, Node};

/// A compact line names the nodes that fit in this many bytes, and counts the rest.
const LINE_BYTES: usize = 6000;

#[derive(Default)]
pub(super) struct GetDependencyGraph;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct GraphRequest {
    scope: Option<ScopeSelector>,
    #[serde(default)]
    granularity: Granularity,
    #[serde(default)]
    nodes_limit: Limit<200>,
    #[serde(default)]
    edges_limit: Limit<400>,
}

type GraphResponse = Forms<NodesAndEdges, Adjacency>;

#[derive(Serialize, JsonSchema)]
pub(super) struct NodesAndEdges {
    nodes: Bounded<GraphNode>,
    edges: Bounded<Edge>,
}

/// One line for each node, `A -> B; C`, so that a page is complete in itself.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Adjacency {
    nodes: Bounded<String>,
    edge_count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GraphNode {
    id: String,
    kind: Granularity,
    display_name: String,
    symbol: Option<SymbolRef>,
}

impl Item for GraphNode {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Edge {
    from_id: String,
    from_display_name: String,
    to_id: String,
    to_display_name: String,
    kind: &'static str,
}

impl Item for Edge {}

impl QueryTool for GetDependencyGraph {
    type Request = GraphRequest;
    type Response = GraphResponse;

    fn run(&self, request: GraphRequest, context: &Context<'_>) -> Result<GraphResponse> {
        let graph = Graph::of(&context.resolve_scope(&request.scope)?, request.granularity, context)?;
        let page = context.page((0..graph.nodes.len()).collect(), request.nodes_limit);
        let is_shown = |node: usize| page.items.binary_search(&node).is_ok();
        let edges = graph.edges.iter().filter(|&&(from, to)| is_shown(from) && is_shown(to)).collect();
        let edges = Bounded::first(edges, request.edges_limit.get()).map(|&(from, to)| Edge {
            from_id: graph.nodes[from].id.clone(),
            from_display_name: graph.nodes[from].name.clone(),
            to_id: graph.nodes[to].id.clone(),
            to_display_name: graph.nodes[to].name.clone(),
            kind: "Dependency",
        });
        let lines = page.clone().map(|node| {
            let targets: Vec<_> = graph.edges_from(node).iter().map(|&(_, to)| &*graph.nodes[to].name).collect();
            let arrow = if targets.is_empty() { "" } else { " -> " };
            format!("{}{arrow}{}", graph.nodes[node].name, join(&targets, request.edges_limit.get()))
        });
        let items = describe(page.items.iter().map(|&node| &graph.nodes[node]), request.granularity, context)?;
        Ok(Forms {
            full: NodesAndEdges { nodes: Bounded { items, total: page.total, offset: page.offset }, edges },
            compact: Adjacency { nodes: lines, edge_count: graph.edges.len() },
        })
    }
}

#[derive(Default)]
pub(super) struct FindDependencyCycles;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct CyclesRequest {
    scope: Option<ScopeSelector>,
    #[serde(default)]
    granularity: Granularity,
    #[serde(default)]
    cycles_limit: Limit<25>,
    #[serde(default)]
    nodes_limit: Limit<25_000, 100_000>,
    #[serde(default)]
    edges_limit: Limit<100_000, 500_000>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Cycles {
    cycles: Bounded<Cycle>,
}

#[derive(Serialize, JsonSchema)]
struct Cycle {
    nodes: Vec<GraphNode>,
}

impl Item for Cycle {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let names: Vec<_> = self.nodes.iter().map(|node| node.display_name.as_str()).collect();
        vec![Line::plain(join(&names, usize::MAX))]
    }
}

impl QueryTool for FindDependencyCycles {
    type Request = CyclesRequest;
    type Response = Cycles;

    fn run(&self, request: CyclesRequest, context: &Context<'_>) -> Result<Cycles> {
        let graph = Graph::of(&context.resolve_scope(&request.scope)?, request.granularity, context)?;
        let (nodes, edges) = (graph.nodes.len(), graph.edges.len());
        if nodes > request.nodes_limit.get() || edges > request.edges_limit.get() {
            let advice = "Raise nodesLimit and edgesLimit, or narrow the scope.";
            let message = format!("The graph has {nodes} nodes and {edges} edges. {advice}");
            return Err(Error::new(ErrorCode::AnalysisLimitExceeded, message));
        }
        // Kosaraju's algorithm is the one that needs no recursion, however long a chain is.
        let components = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(&graph.edges));
        // A type and those nested in it are one piece of code, so they make no cycle on their own.
        let outermost = |node: &NodeIndex<usize>| {
            let symbol = graph.nodes[node.index()].symbol.as_ref().filter(|symbol| symbol.is_type())?;
            Some(symbol.containers().take_while(Symbol::is_type).last().map_or(symbol.id, |outer| outer.id))
        };
        let is_cycle = |component: &Vec<_>| {
            component.windows(2).any(|pair| outermost(&pair[0]).is_none_or(|one| Some(one) != outermost(&pair[1])))
        };
        let cycles = components.into_iter().filter(is_cycle).map(|mut component| {
            component.sort();
            component
        });
        let mut cycles: Vec<_> = cycles.collect();
        cycles.sort_by_key(|cycle| (Reverse(cycle.len()), cycle[0]));
        let cycles = context.page(cycles, request.cycles_limit).try_map(|cycle| {
            let nodes = cycle.iter().map(|node| &graph.nodes[node.index()]);
            describe(nodes, request.granularity, context).map(|nodes| Cycle { nodes })
        })?;
        Ok(Cycles { cycles })
    }
}

fn describe<'a>(
    nodes: impl Iterator<Item = &'a Node> + Clone,
    kind: Granularity,
    context: &Context<'_>,
) -> Result<Vec<GraphNode>> {
    let symbols: Vec<_> = nodes.clone().filter_map(|node| node.symbol.clone()).collect();
    let mut references = context.index().symbol_refs(&symbols)?.into_iter();
    let describe = |node: &Node| GraphNode {
        id: node.id.clone(),
        kind,
        display_name: node.name.clone(),
        symbol: node.symbol.as_ref().and_then(|_| references.next()),
    };
    Ok(nodes.map(describe).collect())
}

fn join(names: &[&str], most: usize) -> String {
    let mut bytes = 0;
    let fitting = names.iter().take(most).take_while(|name| {
        bytes += name.len() + 2;
        bytes <= LINE_BYTES
    });
    let mut shown: Vec<_> = fitting.copied().collect();
    let rest = format!("{} more", names.len() - shown.len());
    shown.extend((shown.len() < names.len()).then_some(rest.as_str()));
    shown.join("; ")
}
