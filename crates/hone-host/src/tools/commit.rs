//! Validating, reviewing and committing a transaction.

use std::sync::atomic::Ordering;
use std::time::Duration;

use hone_commit::{DIGEST_ALGORITHM, ReviewedFile, change_set_digest};
use hone_model::reply::Item;
use hone_model::{Continuation, Error, ErrorCode, Result, Snapshot};
use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::HostTool;
use super::changes::{self, DiffOptions, Diffs, Listing, Provenance};
use crate::call::{Call, Session};
use crate::catalog::Traits;
use crate::envelope::Success;
use crate::transaction::{
    Consent, FileChange, FileDiff, LineCounts, PlannedCommit, Receipt, Transaction, TransactionInfo, Validation,
    ask_to_commit, commit_error,
};
use crate::workspace::{Access, View};
use crate::{CommitValidation, OperationalMode};

/// An approved commit waits for the queries that began during the prompt, rather than waste a person's answer.
const PATIENCE_AFTER_APPROVAL: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
pub(super) struct Validate {}

#[derive(Serialize, JsonSchema)]
pub(super) struct Validated {
    #[serde(flatten)]
    validation: Validation,
    transaction: TransactionInfo,
    continuation: Continuation,
}

impl HostTool for Validate {
    const NAME: &str = "transaction-validate";
    const TITLE: &str = "Validate Transaction";
    const DESCRIPTION: &str = "Lists the compiler errors that the staged change adds. A commit with any is refused.";
    const TRAITS: Traits = Traits::WORKSPACE.requiring_snapshot().read_only();

    type Data = Validated;

    fn run(self, call: &Call) -> Result<Success<Validated>> {
        let session = call.lease_for_transaction(Access::Shared)?;
        let view = call.sound_transaction(&session)?;
        let transaction = view.active_transaction()?;
        let validation = Validation::of(transaction, &session.workspace, call)?;
        let continuation = match (validation.succeeded, validation.is_complete, call.host.config.mode) {
            (true, _, OperationalMode::ApprovalRequired) => Continuation::call(Review::NAME, "Review the transaction."),
            (true, ..) => Continuation::call(Commit::NAME, "The change adds no compiler errors."),
            (_, false, _) => Continuation::call("transaction-rollback", "Roll back, and remove the limitations."),
            _ => Continuation::call(Self::NAME, "Stage fixes for the new errors, then validate again."),
        };
        Ok(Success::new(Validated { validation, transaction: transaction.info(), continuation }, view.snapshot))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Review(DiffOptions);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reviewed {
    receipt_id: Uuid,
    #[schemars(with = "String")]
    expires_at: Timestamp,
    algorithm: &'static str,
    change_set_digest: String,
    workspace_id: Uuid,
    workspace_epoch: u32,
    snapshot_id: Uuid,
    transaction_revision: Option<u32>,
    added_document_count: usize,
    modified_document_count: usize,
    deleted_document_count: usize,
    transaction: TransactionInfo,
    documents: Listing<ReviewedDocument>,
    #[serde(flatten)]
    provenance: Provenance,
    validations: Vec<Check>,
    #[serde(flatten)]
    diffs: Diffs,
    continuation: Continuation,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReviewedDocument {
    path: String,
    operation: Operation,
    original_exists: bool,
    original_hash: Option<String>,
    intended_hash: Option<String>,
    intended_unix_file_mode: Option<u32>,
    projects: Vec<Owner>,
    classification: String,
    contained: bool,
    line_summary: LineCounts,
}

impl Item for ReviewedDocument {}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
enum Operation {
    Create,
    Replace,
    Delete,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Owner {
    path: String,
    target_framework: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Check {
    name: &'static str,
    succeeded: bool,
    message: &'static str,
}

impl ReviewedDocument {
    fn new((reviewed, change): (ReviewedFile, &FileChange)) -> Self {
        let ReviewedFile { file, path, classification, contained, projects } = reviewed;
        let owners =
            projects.into_iter().map(|owner| Owner { path: owner.path, target_framework: owner.target_framework });
        Self {
            path,
            operation: match file.operation() {
                hone_commit::Operation::Create => Operation::Create,
                hone_commit::Operation::Replace => Operation::Replace,
                hone_commit::Operation::Delete => Operation::Delete,
            },
            original_exists: file.original_exists(),
            original_hash: file.original_hash(),
            intended_hash: file.intended_hash(),
            intended_unix_file_mode: file.intended_mode(),
            projects: owners.collect(),
            classification: classification.to_owned(),
            contained,
            line_summary: FileDiff::new(change, 0).lines,
        }
    }
}

impl HostTool for Review {
    const NAME: &str = "transaction-review";
    const TITLE: &str = "Review Transaction";
    const DESCRIPTION: &str = "Lists exactly what a commit would write, and gives the receiptId that it needs.";
    const TRAITS: Traits = Traits::WORKSPACE.requiring_snapshot().read_only().paged();

    type Data = Reviewed;

    fn run(self, call: &Call) -> Result<Success<Reviewed>> {
        let (host, session) = (call.host, call.lease_for_transaction(Access::Shared)?);
        let view = call.sound_transaction(&session)?;
        let (transaction, snapshot) = (view.active_transaction()?, view.snapshot);
        if transaction.revision() == 0 {
            return Err(Error::new(ErrorCode::NoActiveTransaction, "Nothing is staged.").with_continuation(None));
        }
        let mut checks = vec![
            ("commit-planning", "Every target is writable and as it was when the transaction began."),
            ("workspace-containment", "Every target is inside the workspace root."),
        ];
        if pass_gate(call, &session, transaction)? {
            checks.push(("no-new-compiler-errors", "The change adds no compiler errors."));
        }
        let planned = PlannedCommit::new(transaction, &session.workspace.address.location)
            .map_err(|error| session.workspace.fail_transaction(error))?;
        let files = planned.reviewed_files(transaction, &host.policy);
        let digest = change_set_digest(&files);
        let documents: Vec<_> = files.into_par_iter().zip(&planned.files).map(ReviewedDocument::new).collect();
        let count = |operation| documents.iter().filter(|document| document.operation == operation).count();
        let diffs = self.0.diffs(call, transaction)?;
        let receipt = host.receipts.issue(transaction.id, snapshot, digest, host.config.receipt_lifetime);
        let reviewed = Reviewed {
            receipt_id: receipt.id,
            expires_at: receipt.expires_at,
            algorithm: DIGEST_ALGORITHM,
            change_set_digest: receipt.digest,
            workspace_id: snapshot.workspace_id,
            workspace_epoch: snapshot.workspace_epoch,
            snapshot_id: snapshot.snapshot_id,
            transaction_revision: snapshot.transaction_revision,
            added_document_count: count(Operation::Create),
            modified_document_count: count(Operation::Replace),
            deleted_document_count: count(Operation::Delete),
            transaction: transaction.info(),
            documents: self.0.listing(call, documents),
            provenance: Provenance::of(transaction.active()),
            validations: checks.into_iter().map(|(name, message)| Check { name, succeeded: true, message }).collect(),
            diffs,
            continuation: Continuation::call(Commit::NAME, "If this is what you meant, commit with this receiptId."),
        };
        Ok(Success::new(reviewed, snapshot).with_warnings(changes::warnings(host, transaction)))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Commit {}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct CommitReceipt {
    receipt_id: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Committed {
    committed: bool,
    transaction: Option<TransactionInfo>,
}

impl HostTool for Commit {
    const NAME: &str = "transaction-commit";
    const TITLE: &str = "Commit Transaction";
    const DESCRIPTION: &str = "Writes every staged file, or none, and ends the transaction. This is no Git commit.";
    const TRAITS: Traits = Traits::WORKSPACE.requiring_snapshot().destructive();

    type Data = Committed;

    fn run(self, call: &Call) -> Result<Success<Committed>> {
        commit(call, None)
    }
}

impl HostTool for CommitReceipt {
    const NAME: &str = Commit::NAME;
    const TITLE: &str = Commit::TITLE;
    const DESCRIPTION: &str = "Asks the user to approve a receipt from transaction-review, then writes its files.";
    const TRAITS: Traits = Commit::TRAITS;

    type Data = Committed;

    fn run(self, call: &Call) -> Result<Success<Committed>> {
        commit(call, Some(&call.host.receipts.find(&self.receipt_id)?))
    }
}

fn commit(call: &Call, receipt: Option<&Receipt>) -> Result<Success<Committed>> {
    let (host, mut session) = (call.host, call.lease_for_transaction(Access::Exclusive)?);
    let mut view = committable(call, &session, receipt)?;
    let transaction = view.active_transaction()?;
    if transaction.revision() == 0 {
        return Ok(Success::new(Committed { committed: false, transaction: Some(transaction.info()) }, view.snapshot));
    }
    pass_gate(call, &session, transaction)?;
    let must_ask = match (host.config.mode, receipt) {
        (OperationalMode::AutonomousTrusted, _) => false,
        (OperationalMode::Transactional, _) => !host.is_approved_for_session.load(Ordering::Relaxed),
        (_, Some(_)) => true,
        (_, None) => return Err(Error::new(ErrorCode::TransactionReceiptRequired, "A commit needs a receipt.")),
    };
    if must_ask {
        let workspace = session.workspace.clone();
        drop(session);
        if ask_to_commit(call.caller, transaction, receipt)? == Consent::ForSession {
            host.is_approved_for_session.store(true, Ordering::Relaxed);
        }
        receipt.map(|receipt| host.receipts.consume(receipt.id)).transpose()?;
        session = call.lease_within(workspace, Access::Exclusive, PATIENCE_AFTER_APPROVAL)?;
        // Each revision has a snapshot of its own, so this finds anything staged or undone during the prompt.
        view = committable(call, &session, receipt)?;
        pass_gate(call, &session, view.active_transaction()?)?;
    }
    write(call, &session, &view, receipt).map_err(|error| session.workspace.fail_transaction(error))?;
    let snapshot = session.workspace.finish_commit().snapshot;
    host.transaction_slot.release();
    Ok(Success::new(Committed { committed: true, transaction: None }, snapshot))
}

fn committable(call: &Call, session: &Session, receipt: Option<&Receipt>) -> Result<View> {
    let Some(receipt) = receipt else { return call.sound_transaction(session) };
    let view = session.workspace.view(call.task())?;
    view.check_current()?;
    let is_bound = |snapshot: Option<Snapshot>| snapshot == Some(receipt.snapshot);
    if view.transaction.as_ref().is_some_and(|transaction| transaction.id == receipt.transaction)
        && is_bound(Some(view.snapshot))
        && is_bound(call.common.expected_snapshot)
    {
        return Ok(view);
    }
    Err(Error::new(ErrorCode::TransactionReceiptMismatch, "The receipt is for another transaction or revision."))
}

/// Whether the gate is on. If it is, this fails unless the transaction passes.
fn pass_gate(call: &Call, session: &Session, transaction: &Transaction) -> Result<bool> {
    if call.host.config.commit_validation == CommitValidation::None {
        return Ok(false);
    }
    Validation::of(transaction, &session.workspace, call)?.into_result().map(|()| true)
}

fn write(call: &Call, session: &Session, view: &View, receipt: Option<&Receipt>) -> Result<()> {
    let (host, workspace, transaction) = (call.host, &session.workspace, view.active_transaction()?);
    let rollback = Continuation::call("transaction-rollback", "Roll back, close the workspace and open it again.");
    workspace
        .address
        .location
        .check_authority(&host.policy)
        .map_err(|error| error.with_continuation(Some(rollback)))?;
    let planned = PlannedCommit::new(transaction, &workspace.address.location)?;
    let digest = || change_set_digest(&planned.reviewed_files(transaction, &host.policy));
    if receipt.is_some_and(|receipt| receipt.digest != digest()) {
        let message = "What would be written is no longer what was reviewed.";
        return Err(Error::new(ErrorCode::TransactionReceiptMismatch, message));
    }
    if planned.files.is_empty() {
        return Ok(());
    }
    let locked = planned.plan.lock(host.recovery.store()).map_err(commit_error)?;
    // The plan checks only its targets. Another commit, or a recovery, may have changed files that they depend on.
    workspace.view(call.task())?.check_current()?;
    call.task().report("Writing files");
    locked.apply(|commit_id, phase| workspace.announce_commit(view, commit_id, phase)).map_err(commit_error)?;
    Ok(())
}
