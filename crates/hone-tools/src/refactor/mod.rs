//! Refactorings that keep the program's meaning, or refuse and say where.
//!
//! Each one [surveys](survey) a symbol's uses in every [configuration](configurations) that compiles some of them,
//! plans a [rewrite], and puts the result through a [proof]. `docs/refactoring.md` has the argument.

mod configurations;
mod names;
mod objections;
mod proof;
mod reach;
mod rename;
mod rewrite;
mod survey;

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
}
