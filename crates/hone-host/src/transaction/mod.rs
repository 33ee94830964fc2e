//! A transaction: a baseline, and revisions staged on it in memory.

mod approval;
mod candidate;
mod diff;
mod gate;
mod history;
mod plan;
mod slot;

use std::path::Path;

pub(crate) use approval::{Consent, Receipt, Receipts, ask_to_commit};
pub(crate) use candidate::{Validated, Validator, generated_warning, membership_warning};
pub use diff::{FileDiff, Hunk, LineCounts};
pub(crate) use gate::Validation;
pub(crate) use history::{Origin, Revision, Transaction, TransactionInfo};
use hone_model::{Document, Solution};
pub(crate) use plan::{PlannedCommit, commit_error};
pub(crate) use slot::TransactionSlot;

/// One file before and after. At least one side is there.
#[derive(Clone)]
pub(crate) struct FileChange {
    pub before: Option<Document>,
    pub after: Option<Document>,
}

impl FileChange {
    /// The file as it will be, or as it was if it is deleted.
    pub fn document(&self) -> &Document {
        self.after.as_ref().or(self.before.as_ref()).expect("a change has a side")
    }

    pub fn path(&self) -> &Path {
        &self.document().path
    }
}

/// The paths whose content differs, in ordinal order, build output aside. A rename is a deletion and a creation.
pub(crate) fn changed_files(before: &Solution, after: &Solution) -> Vec<FileChange> {
    let [gone, come] = before.unshared_documents(after);
    let present = come.into_iter().filter_map(|new| match before.document(&new.path) {
        Some(old) if old.text == new.text => None,
        old => Some(FileChange { before: old.cloned(), after: Some(new.clone()) }),
    });
    let deleted = gone.into_iter().filter(|old| after.document(&old.path).is_none());
    let all = present.chain(deleted.map(|old| FileChange { before: Some(old.clone()), after: None }));
    let mut files: Vec<_> = all.filter(|file| !file.document().is_intermediate).collect();
    files.sort_by(|left, right| left.document().display_path.cmp(&right.document().display_path));
    files
}
