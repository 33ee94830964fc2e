//! Stores, invalidates and queries compiler facts.
//!
//! A query states the facts that it needs, the missing ones are fetched from the worker, and Rust answers. There is
//! no other path, so a cold and a warm answer cannot differ. See `docs/index.md` for what keys each fact.

mod carry;
mod caveats;
mod diagnostics;
mod disk;
mod file;
mod hierarchy;
mod index;
mod libraries;
mod locate;
mod members;
mod name;
mod name_table;
mod pack;
mod references;
mod resolve;
mod store;
mod stored;
mod symbol;
mod uses;
mod view;
mod words;

pub use diagnostics::{DiagnosticFilter, ErrorComparison, ProjectErrors};
pub use file::{Declaration, File, Use};
pub use hierarchy::Descendant;
pub use hone_roslyn::requests::{
    Accessibility, Coverage, DeclarationFact, ParameterData, Roles, Subkind, SymbolData, SymbolId, SymbolKind, Traits,
    TypeData, UseFact,
};
pub use index::{Index, Need};
pub use references::{References, inactive_mentions};
pub use store::IndexStore;
pub use symbol::Symbol;

/// Fewer files or symbols than this are not worth waking another thread for.
pub const THREAD_SHARE: usize = 128;
