//! Finding and reading symbols.

mod resolve;

use hone_plugin::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<resolve::ResolveSymbol>()
        .with_name("resolve-symbol")
        .with_description("Tell which symbol stands at a location.");
}
