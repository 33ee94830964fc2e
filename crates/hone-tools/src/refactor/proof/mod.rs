//! Compares a solution before and after a rewrite.

mod bindings;
mod findings;
mod markup;
mod relatives;

use hone_plugin::index::Index;
use hone_plugin::model::reply::Location;
use hone_plugin::model::{Document, ProjectId, Result, Span};

pub(super) use bindings::{Keys, Rebinding};
pub(super) use findings::Checks;

use super::names::is_word_part;
use super::rewrite::Rewritten;

/// The generated files of one side that the other does not have with the same text.
pub(super) fn regenerated<'a>(side: &'a Index<'_>, other: &Index<'_>, project: ProjectId) -> Result<Vec<&'a Document>> {
    let identity = |document: &Document| (document.path.clone(), document.text.fingerprint());
    let others: Vec<_> = other.generated_documents(project)?.iter().map(identity).collect();
    Ok(side.generated_documents(project)?.iter().filter(|document| !others.contains(&identity(document))).collect())
}

/// One configuration of a solution, before and after.
pub(super) struct Proof<'a> {
    pub before: &'a Index<'a>,
    pub after: Index<'a>,
    pub rewritten: &'a Rewritten,
}

impl<'a> Proof<'a> {
    pub fn new(before: &'a Index<'a>, rewritten: &'a Rewritten) -> Result<Self> {
        Ok(Self { before, after: before.of(&before.solution().apply(&rewritten.changes)?), rewritten })
    }

    /// Where a place of the result is in the solution that the caller sees. A generated file stays as it is.
    pub fn original(&self, place: &Location) -> Location {
        let (solution, path) = (self.before.solution(), &place.document().path);
        let Some(document) = solution.document(self.rewritten.old_path(path)) else { return place.clone() };
        let start = self.rewritten.nearest_old_offset(path, place.span.start);
        let rest = &document.text.as_str()[document.text.bytes_of(Span::new(start, 0)).start..];
        let word = rest.chars().take_while(|&character| character == '@' || is_word_part(character));
        solution.location(place.project(), document, Span::new(start, word.count() as u32))
    }
}
