//! How symbols use and extend one another.

mod references;

use hone_plugin::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<references::FindReferences>()
        .with_name("find-references")
        .with_description(
            "List every use of a symbol, through interfaces and overrides too. Use instead of text search.",
        )
        .is_core()
        .is_paged();
}
