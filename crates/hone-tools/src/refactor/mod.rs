//! Refactorings that keep the program's meaning, or refuse and say where.
//!
//! Each one [surveys](survey) a symbol's uses in every [configuration](configurations) that compiles some of them,
//! plans a [rewrite], and puts the result through a [proof]. `docs/refactoring.md` has the argument.

mod configurations;
mod delete;
mod markup;
mod names;
mod objections;
mod proof;
mod reach;
mod rename;
mod rewrite;
mod signature;
mod special;
mod survey;
mod written;

use hone_plugin::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_mutation_tool::<rename::RenameSymbol>()
        .with_name("rename-symbol")
        .with_description(
            "Stage renaming any symbol with its overrides, implementations and uses, Razor and #if branches \
             included. Refuses if the meaning would change. Use instead of search and replace.",
        )
        .is_destructive()
        .is_core();
    registry
        .add_mutation_tool::<signature::ChangeSignature>()
        .with_name("change-signature")
        .with_description(
            "Stage adding, removing and reordering parameters across overrides, implementations, calls and docs. \
             A new parameter needs type and defaultValue or argument.",
        )
        .is_destructive()
        .is_core();
    registry
        .add_mutation_tool::<delete::SafeDelete>()
        .with_name("safe-delete")
        .with_description(
            "Stage deleting an unused type or member, and its file if that is then empty; or list its uses.",
        )
        .is_destructive()
        .is_core();
}
