//! How control and data move through a body.

mod graphs;
mod regions;

use hone_plugin::model::Result;
use hone_plugin::model::reply::{Location, SymbolRef};
use hone_plugin::roslyn::{FlowSymbol, Region};
use hone_plugin::{Context, Registry};

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<regions::ControlFlowTool>()
        .with_name("analyze-control-flow")
        .with_description("Show whether a run of statements is reachable, and each jump out of it.");
    registry
        .add_query_tool::<regions::DataFlowTool>()
        .with_name("analyze-data-flow")
        .with_description("Show the variables that statements or an expression read, write, take in and pass out.");
    registry
        .add_query_tool::<graphs::GraphTool>()
        .with_name("get-control-flow-graph")
        .with_description("Give the basic blocks and branches of a method, lambda or initializer.")
        .is_paged();
    registry.add_query_tool::<graphs::OperationTreeTool>().with_name("get-operation-tree").with_description(
        "Show how the compiler reads the code at a location, implicit conversions and calls included.",
    );
}

fn region_at<'a>(place: &'a Location, context: &Context<'_>) -> Region<'a> {
    context.index().note_read([place.project()]);
    place.into()
}

fn symbol_ref(symbol: FlowSymbol, near: &Location, context: &Context<'_>) -> Result<SymbolRef> {
    let project = near.project();
    let location = match symbol.site {
        Some(site) => (context.index().document_in(project, &site.path)?)
            .map(|document| context.solution().location(project, &document, site.span)),
        None => None,
    };
    Ok(SymbolRef {
        display_name: symbol.display,
        kind: symbol.kind.into(),
        documentation_comment_id: symbol.documentation_id,
        location,
    })
}
