//! Questions about how the whole solution hangs together.

mod build;
mod dependencies;
mod duplicates;
mod impact;
mod test_impact;
mod unused;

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
    registry
        .add_query_tool::<test_impact::GetTestImpact>()
        .with_name("get-test-impact")
        .with_description("List the tests that can reach a symbol, to know which to run after changing it.")
        .is_paged();
    registry
        .add_query_tool::<dependencies::GetDependencyGraph>()
        .with_name("get-dependency-graph")
        .with_description("Map which projects, namespaces, types or members depend on which.")
        .is_paged();
    registry
        .add_query_tool::<dependencies::FindDependencyCycles>()
        .with_name("find-dependency-cycles")
        .with_description("Find groups of types or namespaces that depend on each other.")
        .is_paged();
    registry
        .add_query_tool::<unused::FindUnusedSymbols>()
        .with_name("find-unused-symbols")
        .with_description("Find types, members and locals that nothing uses. Only private ones unless asked.")
        .is_paged();
    registry
        .add_query_tool::<duplicates::FindDuplicateCode>()
        .with_name("find-duplicate-code")
        .with_description("Find bodies that are equal but for spacing and comments.")
        .is_paged();
}
