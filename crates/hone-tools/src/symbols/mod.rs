//! Finding and reading symbols.

mod attributes;
mod code_context;
mod definitions;
mod info;
mod matcher;
mod members;
mod resolve;
mod search;
pub(crate) mod shapes;
mod source;

pub(crate) use code_context::declarations_around;
use hone_plugin::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<search::SearchSymbols>()
        .with_name("search-symbols")
        .with_description("Find types and members by part of a name or by camel humps, best match first.")
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<resolve::ResolveSymbol>()
        .with_name("resolve-symbol")
        .with_description("Tell which symbol stands at a location.");
    registry
        .add_query_tool::<definitions::GoToDefinition>()
        .with_name("go-to-definition")
        .with_description("Find where a symbol is declared.")
        .is_paged();
    registry
        .add_query_tool::<info::GetSymbolInfo>()
        .with_name("get-symbol-info")
        .with_description("Get a symbol's type, parameters, modifiers and docs.");
    registry
        .add_query_tool::<source::GetSymbolSource>()
        .with_name("get-symbol-source")
        .with_description(
            "Read one type or member instead of its whole file. Library symbols give signatures and docs.",
        )
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<members::GetSymbolMembers>()
        .with_name("get-symbol-members")
        .with_description("List the members of a source or library type.")
        .is_paged();
    registry
        .add_query_tool::<attributes::GetSymbolAttributes>()
        .with_name("get-symbol-attributes")
        .with_description("List a symbol's attributes with their arguments.")
        .is_paged();
    registry
        .add_query_tool::<definitions::GetPartialDeclarations>()
        .with_name("get-partial-declarations")
        .with_description("Find the extent of each part of a partial type or member.")
        .is_paged();
    registry
        .add_query_tool::<members::FindOverloads>()
        .with_name("find-overloads")
        .with_description("List a method's overloads, or a type's constructors.")
        .is_paged();
    registry
        .add_query_tool::<code_context::GetCodeContext>()
        .with_name("get-code-context")
        .with_description("Read the lines around a location.")
        .is_paged();
}
