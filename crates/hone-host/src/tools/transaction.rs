//! Starting, inspecting and abandoning a transaction.

use hone_model::reply::{DocumentRef, Item, ReplyFormat};
use hone_model::{Error, ErrorCode, Result};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HostTool;
use super::changes::{self, DiffOptions, Diffs, Listing, Provenance};
use crate::call::Call;
use crate::catalog::Traits;
use crate::envelope::Success;
use crate::transaction::{FileChange, FileDiff, LineCounts, Transaction, TransactionInfo};
use crate::workspace::{Access, WorkspaceState};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Start {}

#[derive(Serialize, JsonSchema)]
pub(super) struct Position {
    transaction: TransactionInfo,
    /// Every revision, undone ones included, when the request gives no direction.
    #[serde(flatten)]
    revisions: Option<Provenance>,
}

impl HostTool for Start {
    const NAME: &str = "transaction-start";
    const TITLE: &str = "Start Transaction";
    const DESCRIPTION: &str = "Call before any mutation. Changes are staged in memory until transaction-commit.";
    const TRAITS: Traits = Traits::WORKSPACE.accepting_snapshot();

    type Data = Position;

    fn run(self, call: &Call) -> Result<Success<Position>> {
        let session = call.lease_for_transaction(Access::Exclusive)?;
        let (host, workspace) = (call.host, &session.workspace);
        if workspace.last_view().transaction.is_some() {
            return Err(Error::new(ErrorCode::TransactionAlreadyActive, "A transaction is already open."));
        }
        // Another process may have died in a commit since this one opened the workspace.
        host.recovery.clear_the_way(&workspace.address.location.root)?;
        let view = workspace.view(call.task())?;
        view.check_current()?;
        view.check_snapshot(call.common.expected_snapshot)?;
        host.transaction_slot.take(&workspace.address)?;
        let transaction =
            Transaction::new(view.solution, view.snapshot.snapshot_id, host.config.max_transaction_revisions);
        let position = Position { transaction: transaction.info(), revisions: None };
        Ok(Success::new(position, workspace.set_transaction(Some(transaction)).snapshot))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct History {
    direction: Option<Direction>,
}

#[derive(Deserialize, JsonSchema)]
enum Direction {
    Undo,
    Redo,
}

impl HostTool for History {
    const NAME: &str = "transaction-history";
    const TITLE: &str = "Transaction History";
    const DESCRIPTION: &str = "Undoes or redoes one staged revision. With no direction, lists the revisions.";
    const TRAITS: Traits = Traits::WORKSPACE.requiring_snapshot().destructive();

    type Data = Position;

    fn run(self, call: &Call) -> Result<Success<Position>> {
        let session = call.lease_for_transaction(Access::Exclusive)?;
        let Some(direction) = self.direction else {
            let view = session.workspace.view(call.task())?;
            let transaction = view.active_transaction()?;
            view.check_snapshot(call.common.expected_snapshot)?;
            let revisions = Some(Provenance::of(transaction.revisions()));
            return Ok(Success::new(Position { transaction: transaction.info(), revisions }, view.snapshot));
        };
        let mut transaction = call.sound_transaction(&session)?.active_transaction()?.clone();
        match direction {
            Direction::Undo => transaction.undo()?,
            Direction::Redo => transaction.redo()?,
        }
        let position = Position { transaction: transaction.info(), revisions: None };
        Ok(Success::new(position, session.workspace.set_transaction(Some(transaction)).snapshot))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Rollback {}

#[derive(Serialize, JsonSchema)]
pub(super) struct RolledBack {
    state: WorkspaceState,
}

impl HostTool for Rollback {
    const NAME: &str = "transaction-rollback";
    const TITLE: &str = "Roll Back Transaction";
    const DESCRIPTION: &str = "Discards everything staged and ends the transaction. No file is touched.";
    const TRAITS: Traits = Traits::WORKSPACE.accepting_snapshot().destructive();

    type Data = RolledBack;

    fn run(self, call: &Call) -> Result<Success<RolledBack>> {
        let session = call.lease_for_transaction(Access::Exclusive)?;
        let view = session.workspace.last_view();
        view.active_transaction()?;
        view.check_snapshot(call.common.expected_snapshot)?;
        session.workspace.set_transaction(None);
        call.host.transaction_slot.release();
        let view = session.workspace.view(call.task())?;
        Ok(Success::new(RolledBack { state: view.state() }, view.snapshot))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Preview(DiffOptions);

#[derive(Serialize, JsonSchema)]
pub(super) struct Previewed {
    transaction: TransactionInfo,
    documents: Listing<PreviewedDocument>,
    #[serde(flatten)]
    provenance: Provenance,
    #[serde(flatten)]
    diffs: Diffs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PreviewedDocument {
    document: DocumentRef,
    change_kind: ChangeKind,
    preview: LineCounts,
}

impl Item for PreviewedDocument {}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

impl HostTool for Preview {
    const NAME: &str = "transaction-preview";
    const TITLE: &str = "Preview Transaction";
    const DESCRIPTION: &str =
        "Lists the staged files, or with includeDiff shows their diff. Check it before committing.";
    const TRAITS: Traits = Traits::WORKSPACE.accepting_snapshot().read_only().paged();

    type Data = Previewed;

    fn run(self, call: &Call) -> Result<Success<Previewed>> {
        let session = call.lease_for_transaction(Access::Shared)?;
        let view = session.workspace.view(call.task())?;
        let transaction = view.active_transaction()?;
        view.check_snapshot(call.common.expected_snapshot)?;
        let copies = if call.format() == ReplyFormat::Compact { 1 } else { usize::MAX };
        let describe = |change: &FileChange| {
            let change_kind = match (&change.before, &change.after) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            let preview = FileDiff::new(change, 0).lines;
            let documents = changes::document_refs(transaction, change).into_iter().take(copies);
            documents.map(move |document| PreviewedDocument { document, change_kind, preview })
        };
        let mut documents: Vec<_> = transaction.changed_documents().par_iter().flat_map_iter(describe).collect();
        documents.sort_by_key(|document| document.change_kind);
        let previewed = Previewed {
            transaction: transaction.info(),
            documents: self.0.listing(call, documents),
            provenance: Provenance::of(transaction.active()),
            diffs: self.0.diffs(call, transaction)?,
        };
        Ok(Success::new(previewed, view.snapshot).with_warnings(changes::warnings(call.host, transaction)))
    }
}
