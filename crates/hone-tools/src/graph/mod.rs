//! Questions about how the whole solution hangs together.

mod impact;

use hone_plugin::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<impact::GetSymbolDependencies>()
        .with_name("get-symbol-dependencies")
        .with_description("List the types and members that a symbol's signature and body use.")
        .is_paged();
    registry
        .add_query_tool::<impact::GetSymbolDependents>()
        .with_name("get-symbol-dependents")
        .with_description("List the members and types that use a symbol.")
        .is_paged();
    registry
        .add_query_tool::<impact::GetChangeImpact>()
        .with_name("get-change-impact")
        .with_description("Count a symbol's references, callers, overrides and implementations before changing it.")
        .is_paged();
}
