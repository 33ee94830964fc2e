//! Symbols that the compiler, the runtime or a framework depends on without any token that binds.

use hone_plugin::index::{Index, Subkind, Symbol, SymbolKind, Traits};

use super::names::{is_listed, without_attribute_suffix};

/// Names that the compiler looks up in ways that the index does not record, as for `await foreach`.
const UNRECORDED_NAMES: &str = "Main Program PrintMembers EqualityContract Clone Finalize GetEnumerator MoveNext \
    GetAwaiter IsCompleted GetResult";
/// What an async method calls on its builder.
pub(super) const BUILDER_MEMBERS: &str =
    "Create Start Task SetResult SetException SetStateMachine AwaitOnCompleted AwaitUnsafeOnCompleted";

/// Whether only compiling everything shows what needs a symbol, if it bears `name`.
pub(super) fn has_unrecorded_uses(index: &Index<'_>, symbol: &Symbol, name: &str) -> bool {
    if is_listed(UNRECORDED_NAMES, name) || is_in_system(symbol) {
        return true;
    }
    let Some(owner) = symbol.container().filter(Symbol::is_type) else { return false };
    let is_mentioned = |word| index.solution().documents().any(|document| document.text.as_str().contains(word));
    name == "Current"
        || is_listed(BUILDER_MEMBERS, name) && (owner.name.ends_with("Builder") || is_mentioned("AsyncMethodBuilder"))
}

/// Source can stand in for the runtime's own types, which the compiler finds by name.
pub(super) fn is_in_system(symbol: &Symbol) -> bool {
    symbol.containers().last().as_ref().unwrap_or(symbol).name == "System"
}

/// `names` lack the suffix, as does an attribute that did not bind.
pub(super) fn has_attribute(symbol: &Symbol, names: &str) -> bool {
    symbol.attributes.iter().any(|name| is_listed(names, without_attribute_suffix(name).unwrap_or(name)))
}

pub(super) fn may_be_entry_point(symbol: &Symbol) -> bool {
    symbol.name == "Main" && symbol.is(Subkind::Ordinary) && symbol.has(Traits::STATIC)
}

pub(super) fn is_native_import(symbol: &Symbol) -> bool {
    has_attribute(symbol, "DllImport LibraryImport")
}

/// Native code calls such a member by its position in its interface.
pub(super) fn is_com_member(symbol: &Symbol) -> bool {
    let is_com =
        |owner: Symbol| owner.is(Subkind::Interface) && has_attribute(&owner, "ComImport GeneratedComInterface");
    !symbol.is_type() && symbol.container().is_some_and(is_com)
}

pub(super) fn is_extension(symbol: &Symbol) -> bool {
    symbol.has(Traits::EXTENSION_METHOD) || symbol.container().is_some_and(|owner| owner.is(Subkind::Extension))
}

/// An extension property can also be called as static methods, by names such as `get_Total`.
pub(super) fn accessor_names(symbol: &Symbol, name: &str) -> Vec<String> {
    let prefixes = ["get_", "set_"].into_iter().filter(|_| symbol.kind == SymbolKind::Property && is_extension(symbol));
    prefixes.map(|prefix| format!("{prefix}{name}")).collect()
}

/// Whether a member that bears `name` takes the place of one that the compiler would write for its record:
/// `PrintMembers` serves `ToString`, `EqualityContract` serves `Equals`, and a copy constructor serves `with`.
pub(super) fn serves_record(member: &Symbol, name: &str) -> bool {
    let Some(record) = member.container().filter(|owner| owner.has(Traits::RECORD)) else { return false };
    let only_type = member.parameters.first().filter(|_| member.parameters.len() == 1);
    let takes = |id: Option<&str>| {
        only_type
            .and_then(|only| member.type_data(only.r#type))
            .is_some_and(|data| data.documentation_id.as_deref() == id)
    };
    if member.is(Subkind::Constructor) {
        record.is(Subkind::Class) && takes(record.documentation_id.as_deref())
    } else {
        name == "PrintMembers" && takes(Some("T:System.Text.StringBuilder")) || name == "EqualityContract"
    }
}

pub(super) const SERVES_RECORD: &str = "A record's own members call such a member in place of a default one.";
