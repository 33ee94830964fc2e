use std::time::Duration;

use hone_index::{Index, IndexStore, Symbol};
use hone_model::reply::{Bounded, DocumentRef, Location, ReplyFormat};
use hone_model::{
    DocumentSelector, LocationSelector, Result, Scope, ScopeSelector, Snapshot, Solution, SymbolSelector, Task,
    Warning, WarningCode,
};
use parking_lot::Mutex;

use crate::Limit;

/// The operator's settings that tools obey.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub default_max_results: usize,
    pub code_action_reference_lifetime: Duration,
    /// A compact reply leaves out some members, so a tool need not work those out.
    pub reply_format: ReplyFormat,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_max_results: 100,
            code_action_reference_lifetime: Duration::from_secs(5 * 60),
            reply_format: ReplyFormat::default(),
        }
    }
}

/// What the host knows of one call. It has checked `expectedSnapshot` against `snapshot` before a tool runs.
pub struct Invocation<'a> {
    pub solution: &'a Solution,
    pub snapshot: Snapshot,
    pub store: &'a IndexStore,
    pub task: &'a Task,
    pub settings: Settings,
    /// The request's `offset`, for a paged tool.
    pub offset: usize,
}

/// A tool's view of one immutable snapshot. Nothing here stages or writes.
pub struct Context<'a> {
    index: Index<'a>,
    snapshot: Snapshot,
    settings: Settings,
    offset: usize,
    warnings: Mutex<Vec<Warning>>,
}

impl<'a> Context<'a> {
    pub fn new(Invocation { solution, snapshot, store, task, settings, offset }: Invocation<'a>) -> Self {
        Self { index: store.at(solution, task), snapshot, settings, offset, warnings: Mutex::default() }
    }

    /// The staged solution inside a transaction, else the one on disk.
    pub fn solution(&self) -> &Solution {
        self.index.solution()
    }

    /// The identity of [`Self::solution`], as callers know it.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot
    }

    /// Declarations, uses and hierarchies.
    pub fn index(&self) -> &Index<'a> {
        &self.index
    }

    /// For progress and cancellation.
    pub fn task(&self) -> &Task {
        self.index.task()
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The one symbol that a selector names in this snapshot. An error lists the nearest candidates.
    pub fn resolve_symbol(&self, selector: &SymbolSelector) -> Result<Symbol> {
        self.index.resolve(selector)
    }

    /// The span that a selector names in this snapshot.
    pub fn resolve_location(&self, selector: &LocationSelector) -> Result<Location> {
        self.solution().resolve_location(selector)
    }

    /// The file that a selector names, with a project that holds it.
    pub fn resolve_document(&self, selector: &DocumentSelector) -> Result<DocumentRef> {
        self.solution().resolve_document(selector)
    }

    /// The projects, or the one file, that a selector names. `None` is the whole solution.
    pub fn resolve_scope(&self, selector: &Option<ScopeSelector>) -> Result<Scope> {
        self.solution().resolve_scope(selector.as_ref())
    }

    /// The part of a tool's main list that the request's `offset` and limit select. Register the tool as paged.
    pub fn page<T, const DEFAULT: u32, const MAXIMUM: u32>(
        &self,
        items: Vec<T>,
        limit: Limit<DEFAULT, MAXIMUM>,
    ) -> Bounded<T> {
        Bounded::page(items, self.offset, limit.or_operators(self.settings.default_max_results))
    }

    /// Where a paged tool's list is to start.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Adds a warning to the reply.
    pub fn warn(&self, code: WarningCode, message: impl Into<String>) {
        self.warnings.lock().push(Warning::new(code, message));
    }

    /// The warnings for the reply: whatever the answer could not cover, then the tool's own.
    pub fn into_warnings(self) -> Vec<Warning> {
        let caveats = self.index.caveats();
        let incomplete = (!caveats.is_empty()).then(|| Warning::new(WarningCode::IncompleteResult, caveats.join(" ")));
        incomplete.into_iter().chain(self.warnings.into_inner()).collect()
    }
}
