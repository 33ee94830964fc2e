use std::path::Path;

use hone_model::reply::Location;
use hone_model::{ProjectId, Span};
use serde::{Deserialize, Serialize};

use super::{Site, SymbolKind, request};

#[derive(Serialize)]
pub struct Region<'a> {
    pub project: ProjectId,
    pub path: &'a Path,
    pub span: Span,
}

impl<'a> From<&'a Location> for Region<'a> {
    fn from(location: &'a Location) -> Self {
        Self { project: location.project(), path: &location.document().path, span: location.span }
    }
}

/// Analyzes the statements that lie wholly in the region.
#[derive(Serialize)]
pub struct AnalyzeControlFlow<'a> {
    pub region: Region<'a>,
}
request!(AnalyzeControlFlow<'a> -> ControlFlow);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ControlFlow {
    pub region: Span,
    pub entry_reachable: bool,
    pub exit_reachable: bool,
    pub exits: Vec<Jump>,
    pub returns: Vec<Span>,
}

#[derive(Deserialize)]
pub struct Jump {
    /// The name of Roslyn's `SyntaxKind`.
    pub kind: String,
    pub span: Span,
}

/// Analyzes the expression that the region is, or else the statements that lie wholly in it.
#[derive(Serialize)]
pub struct AnalyzeDataFlow<'a> {
    pub region: Region<'a>,
}
request!(AnalyzeDataFlow<'a> -> DataFlow);

#[derive(Deserialize)]
pub struct DataFlow {
    pub region: Span,
    /// Declared, read, written, flowing in, flowing out and captured.
    pub symbols: [Vec<FlowSymbol>; 6],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FlowSymbol {
    pub display: String,
    pub kind: SymbolKind,
    pub documentation_id: Option<String>,
    pub site: Option<Site>,
}

/// Gives the operations of the node at the region in pre-order, down to `depth`. The root has depth 0.
#[derive(Serialize)]
pub struct ReadOperations<'a> {
    pub region: Region<'a>,
    pub depth: usize,
}
request!(ReadOperations<'a> -> Vec<OperationFact>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OperationFact {
    /// The name of Roslyn's `OperationKind`.
    pub kind: String,
    pub r#type: Option<String>,
    pub has_constant_value: bool,
    pub span: Span,
    pub depth: usize,
}

/// Gives the graph of the innermost function or initializer at the region.
#[derive(Serialize)]
pub struct ReadFlowGraph<'a> {
    pub region: Region<'a>,
}
request!(ReadFlowGraph<'a> -> FlowGraph);

#[derive(Deserialize)]
pub struct FlowGraph {
    pub owner: FlowSymbol,
    /// By ordinal.
    pub blocks: Vec<BlockFact>,
    /// In pre-order.
    pub regions: Vec<RegionFact>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BlockFact {
    pub kind: String,
    pub is_reachable: bool,
    pub fall_through: Option<usize>,
    pub conditional: Option<usize>,
    pub operations: Vec<OperationFact>,
}

#[derive(Deserialize)]
pub struct RegionFact {
    pub kind: String,
    pub first: usize,
    pub last: usize,
}
