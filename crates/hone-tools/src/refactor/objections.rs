//! The reasons to refuse a refactoring, each at its place.

use std::collections::BTreeMap;

use hone_plugin::Context;
use hone_plugin::model::reply::{Diagnostic, Location, Severity};
use hone_plugin::model::{Error, ErrorCode, Result};

const PLACES_LISTED: usize = 50;

/// Places, each with the first reason that was given for it.
#[derive(Clone, Default)]
pub(super) struct Places(BTreeMap<Option<Location>, String>);

impl Places {
    pub fn add(&mut self, place: impl Into<Option<Location>>, reason: impl Into<String>) {
        self.0.entry(place.into()).or_insert_with(|| reason.into());
    }

    pub fn extend(&mut self, other: Places) {
        other.0.into_iter().for_each(|(place, reason)| self.add(place, reason));
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Location) -> bool) {
        self.0.retain(|place, _| place.as_ref().is_none_or(&is_kept));
    }

    pub fn contains(&self, place: &Location) -> bool {
        self.0.contains_key(&Some(place.clone()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.0.keys().flatten()
    }

    /// Fails with `code` unless there is no place.
    pub fn refuse(&self, code: ErrorCode, headline: &str) -> Result<()> {
        let Some((place, reason)) = self.0.first_key_value() else { return Ok(()) };
        let at = place.as_ref().map_or_default(|place| format!("{place}: "));
        let others = match self.0.len() {
            1 => String::new(),
            count if count <= PLACES_LISTED => format!(" There are {count} places in all."),
            count => format!(" There are {count} places in all; the first {PLACES_LISTED} are listed."),
        };
        let listed = self.0.iter().take(PLACES_LISTED);
        let diagnostics =
            listed.map(|(place, reason)| Diagnostic::new(format!("{code:?}"), Severity::Error, reason, place.clone()));
        Err(Error::new(code, format!("{headline} {at}{reason}{others}")).with_diagnostics(diagnostics.collect()))
    }
}

#[derive(Default)]
pub(super) struct Objections {
    /// Where the change would clash, rebind a name or drop a side effect.
    pub conflicts: Places,
    /// Where Hone cannot tell whether the symbol is meant.
    pub unverified: Places,
}

impl Objections {
    /// A place that is unverified was left as it is on purpose.
    pub fn add_rebinding(&mut self, place: Location, reason: String) {
        if !self.unverified.contains(&place) {
            self.conflicts.add(place, reason);
        }
    }

    /// Refuses if there is cause to. `attempt` completes "Cannot …".
    pub fn raise(&self, attempt: &str, allow_unverified: bool) -> Result<()> {
        self.conflicts.refuse(ErrorCode::RefactoringConflict, &format!("Cannot {attempt}."))?;
        if allow_unverified {
            return Ok(());
        }
        self.unverified.refuse(ErrorCode::UnverifiedOccurrences, &format!("Cannot prove it safe to {attempt}."))
    }

    /// Names in the reply the places that `allowUnverified` let pass.
    pub fn note_allowed(&self, context: &Context<'_>) {
        let places: Vec<_> = self.unverified.locations().cloned().collect();
        context.index().note_places("These places could not be verified", &places);
    }
}
