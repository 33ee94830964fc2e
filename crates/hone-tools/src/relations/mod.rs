//! How symbols use and extend one another.

mod callees;
mod callers;
mod hierarchy;
mod implementations;
mod references;

pub(crate) use callees::note_unbound;
pub(crate) use callers::{is_call, is_dependency, users_of};
use hone_plugin::Registry;
pub(crate) use implementations::{implementations_of, overrides_of};
pub(crate) use references::Reference;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<references::FindReferences>()
        .with_name("find-references")
        .with_description(
            "List every use of a symbol, through interfaces and overrides too. Use instead of text search.",
        )
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<callers::FindCallers>()
        .with_name("find-callers")
        .with_description("List the members that call a method or use a property, with each call.")
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<callees::FindCallees>()
        .with_name("find-callees")
        .with_description("List what a member calls. Give symbol, or a location inside it.")
        .is_paged();
    registry
        .add_query_tool::<implementations::FindImplementations>()
        .with_name("find-implementations")
        .with_description("List what implements an interface, an abstract class or one of their members.")
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<implementations::FindOverrides>()
        .with_name("find-overrides")
        .with_description("List what overrides a member.")
        .is_paged();
    registry
        .add_query_tool::<hierarchy::FindDerivedTypes>()
        .with_name("find-derived-types")
        .with_description("List the types that descend from a class or interface.")
        .is_paged();
    registry
        .add_query_tool::<hierarchy::GetTypeHierarchy>()
        .with_name("get-type-hierarchy")
        .with_description("Get a type's base classes, interfaces and descendants.")
        .is_paged();
}
