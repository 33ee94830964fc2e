//! Hands a transaction's files to the commit engine, and describes exactly what that would write.

use hone_commit::{Change, CommitError, Operation, Plan, PlannedFile, ReviewedFile, ReviewedProject};
use hone_model::{Continuation, Document, Error, ErrorCode, Result};
use rayon::prelude::*;

use super::{FileChange, Transaction};
use crate::policy::Policy;
use crate::workspace::Location;

/// A plan whose every target lies inside the workspace root.
pub(crate) struct PlannedCommit {
    pub plan: Plan,
    /// In the order of the plan's files.
    pub files: Vec<FileChange>,
}

impl PlannedCommit {
    pub fn new(transaction: &Transaction, location: &Location) -> Result<Self> {
        let (files, origins) = (transaction.changed_files(), transaction.origins_of_renamed_files());
        let bytes = |document: &Document| document.text.encode().map_err(Error::internal);
        let changes = files.par_iter().map(|file| {
            let path = file.path().to_owned();
            Ok(match (&file.before, &file.after) {
                (Some(old), Some(new)) => Change::Replace { path, old: bytes(old)?, new: bytes(new)? },
                (Some(old), None) => Change::Delete { path, old: bytes(old)? },
                (None, _) => {
                    let mode_from = origins.get(file.path()).map(|&origin| origin.to_owned());
                    Change::Create { path, new: bytes(file.document())?, mode_from }
                }
            })
        });
        let plan = Plan::new(&location.root, &location.path, changes.collect::<Result<_>>()?).map_err(commit_error)?;
        // A link may have been made or moved since the change was staged.
        let is_open_to_change = |file: &PlannedFile| {
            let relative = file.target().strip_prefix(&location.physical_root);
            relative.is_ok_and(|relative| !transaction.solution().is_intermediate(&location.root.join(relative)))
        };
        if let Some(file) = plan.files().find(|file| !is_open_to_change(file)) {
            let (path, target) = (file.path().display(), file.target().display());
            let message = format!("{path} now leads to {target}, which this workspace may not change.");
            return Err(Error::new(ErrorCode::TransactionConflicted, message));
        }
        Ok(Self { plan, files })
    }

    /// What the digest of a receipt covers.
    pub fn reviewed_files(&self, transaction: &Transaction, policy: &Policy) -> Vec<ReviewedFile<'_>> {
        let review = |(file, change): (_, &FileChange)| {
            let is_deleted = PlannedFile::operation(&file) == Operation::Delete;
            let solution = if is_deleted { transaction.baseline() } else { transaction.solution() };
            let owners = solution.projects_of(change.path()).iter().map(|&id| solution.project(id));
            let projects = owners.map(|project| ReviewedProject {
                path: solution.display_path(&project.path),
                target_framework: project.target_framework.clone(),
            });
            let is_generated = policy.is_generated_looking(change.document());
            ReviewedFile {
                file,
                path: change.document().display_path.clone(),
                classification: if is_generated { "generated-looking-source" } else { "project-source" },
                contained: true,
                projects: projects.collect(),
            }
        };
        self.plan.files().zip(&self.files).map(review).collect()
    }
}

pub(crate) fn commit_error(error: CommitError) -> Error {
    let code = match error {
        CommitError::LockHeld { .. } => ErrorCode::WorkspaceBusy,
        CommitError::LockFailed(_) => ErrorCode::CommitLockFailed,
        CommitError::Conflict { .. } => ErrorCode::TransactionConflicted,
        CommitError::PreparationFailed(_) => ErrorCode::CommitPreparationFailed,
        CommitError::Capacity { .. } => ErrorCode::CommitRecoveryCapacityReached,
        CommitError::FailedAndRestored(_) | CommitError::FailedNotRestored { .. } => ErrorCode::CommitFailed,
        CommitError::RecoveryPending(_) => ErrorCode::RecoveryPending,
    };
    let refusal = Error::new(code, format!("Cannot commit: {error}."));
    match error {
        CommitError::FailedNotRestored { .. } => refusal.with_continuation(Some(Continuation::external(
            "Some files may be changed. Run `hone doctor` to see how to restore them.",
        ))),
        _ => refusal,
    }
}
