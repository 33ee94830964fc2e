//! What a change on disk means: a new snapshot outside a transaction, and perhaps a conflict inside one.

use std::path::{Path, PathBuf};

use hone_model::{DocumentKind, Error, ErrorCode, Result, Snapshot, Solution, Task};
use hone_msbuild::{ChangeKind, InputChange};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Address;
use super::disk::Disk;
use crate::transaction::{Transaction, changed_files};

pub(super) struct State {
    disk: Disk,
    /// What `snapshot_id` stands for.
    solution: Solution,
    snapshot_id: Uuid,
    /// Whether `solution` is what a commit wrote, and has not been read back yet.
    is_unconfirmed: bool,
    transaction: Option<Transaction>,
    /// Why the last refresh failed.
    failure: Option<Error>,
    external_change: Option<ExternalChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum WorkspaceState {
    Ready,
    TransactionActive,
    TransactionConflicted,
    WorkspaceOutOfDate,
}

/// The first change that a transaction conflicted with.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ExternalChange {
    detection_source: DetectionSource,
    kind: ChangeKind,
    path: String,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
enum DetectionSource {
    FileSystemWatcher,
    MetadataPolling,
}

/// One consistent look at a workspace.
pub(crate) struct View {
    /// The staged solution if there is a transaction, else the one on disk.
    pub solution: Solution,
    pub snapshot: Snapshot,
    pub transaction: Option<Transaction>,
    pub failure: Option<Error>,
    pub external_change: Option<ExternalChange>,
}

impl State {
    pub fn new(disk: Disk) -> Self {
        let (solution, snapshot_id) = (disk.solution().clone(), Uuid::new_v4());
        Self {
            disk,
            solution,
            snapshot_id,
            is_unconfirmed: false,
            transaction: None,
            failure: None,
            external_change: None,
        }
    }

    pub fn view(&self, address: &Address) -> View {
        let transaction = self.transaction.clone();
        View {
            solution: transaction.as_ref().map_or(&self.solution, Transaction::solution).clone(),
            snapshot: Snapshot {
                workspace_id: address.id,
                workspace_epoch: address.epoch(),
                snapshot_id: transaction.as_ref().map_or(self.snapshot_id, Transaction::snapshot_id),
                transaction_revision: transaction.as_ref().map(Transaction::revision),
            },
            transaction,
            failure: self.failure.clone(),
            external_change: self.external_change.clone(),
        }
    }

    /// Fails only if cancelled. Any other failure is kept, and the next call tries again.
    pub fn refresh(&mut self, task: &Task) -> Result<()> {
        if self.transaction.as_ref().is_some_and(|transaction| transaction.conflict.is_some()) {
            return Ok(());
        }
        if self.disk.check_inputs().is_some()
            && self.transaction.is_some()
            && let Some(InputChange { path, kind }) =
                self.disk.changed_input_where(|path| is_build_file(&self.solution, path))
        {
            self.conflict_with(kind, &path);
            return Ok(());
        }
        self.failure = self.disk.refresh(task).err();
        task.check()?;
        if self.failure.is_none() {
            self.follow_disk();
        }
        Ok(())
    }

    fn follow_disk(&mut self) {
        let found = self.disk.solution().clone();
        let Some(transaction) = &mut self.transaction else {
            let is_as_committed =
                std::mem::take(&mut self.is_unconfirmed) && difference(&self.solution, &found).is_none();
            if !is_as_committed && !found.is_same(&self.solution) {
                self.snapshot_id = Uuid::new_v4();
            }
            self.solution = found;
            return;
        };
        if found.is_same(transaction.baseline()) {
            return;
        }
        match difference(transaction.baseline(), &found) {
            Some((kind, path)) => self.conflict_with(kind, &path),
            None => transaction.conflict = transaction.rebase(found).err().map(|error| error.message),
        }
    }

    pub fn reload(&mut self, task: &Task) -> Result<()> {
        self.disk.reload(task)?;
        (self.solution, self.snapshot_id) = (self.disk.solution().clone(), Uuid::new_v4());
        (self.failure, self.is_unconfirmed) = (None, false);
        Ok(())
    }

    pub fn set_transaction(&mut self, transaction: Option<Transaction>) {
        (self.transaction, self.external_change) = (transaction, None);
    }

    /// Reading the files back waits for the next call, which a command never makes.
    pub fn finish_commit(&mut self) {
        if let Some(transaction) = self.transaction.take() {
            (self.solution, self.snapshot_id) = (transaction.solution().clone(), Uuid::new_v4());
            self.is_unconfirmed = true;
        }
    }

    pub fn mark_conflict(&mut self, message: String) {
        if let Some(transaction) = &mut self.transaction {
            transaction.conflict.get_or_insert(message);
            // What the commit engine found may be a change that no stamp shows.
            transaction.changed_files().iter().for_each(|file| self.disk.distrust(file.path()));
        }
    }

    fn conflict_with(&mut self, kind: ChangeKind, path: &Path) {
        let (path, verb) = (self.solution.display_path(path), format!("{kind:?}").to_lowercase());
        self.mark_conflict(format!("{path} was {verb} on disk during the transaction."));
        let detection_source =
            if self.disk.is_watched() { DetectionSource::FileSystemWatcher } else { DetectionSource::MetadataPolling };
        self.external_change = Some(ExternalChange { detection_source, kind, path });
    }
}

/// Whether a person, rather than a restore or a build, writes this input of the build.
fn is_build_file(solution: &Solution, path: &Path) -> bool {
    const ENDINGS: [&str; 8] = ["proj", ".projitems", ".props", ".targets", ".sln", ".slnx", ".slnf", "global.json"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_restored = name.contains(".nuget.g.") || solution.is_intermediate(path);
    !is_restored && ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The first difference that a person made, as opposed to a restore or a build.
fn difference(before: &Solution, after: &Solution) -> Option<(ChangeKind, PathBuf)> {
    let files = changed_files(before, after).into_iter().map(|file| match (&file.before, &file.after) {
        (None, _) => (ChangeKind::Created, file.path().to_owned()),
        (_, None) => (ChangeKind::Deleted, file.path().to_owned()),
        _ => (ChangeKind::Changed, file.path().to_owned()),
    });
    // Packages bring files of their own, outside the root.
    let mut authored = files.filter(|(kind, path)| *kind == ChangeKind::Changed || path.starts_with(after.root()));
    let projects = |solution: &Solution| solution.project_ids().map(|id| solution.project_guid(id)).collect::<Vec<_>>();
    let changed_projects =
        || (projects(before) != projects(after)).then(|| (ChangeKind::Changed, after.blueprint().path.clone()));
    authored.next().or_else(changed_projects)
}

impl View {
    /// The source files that people wrote, counted once for each compilation.
    pub fn document_count(&self) -> usize {
        let documents = self.solution.project_ids().flat_map(|project| self.solution.documents_of(project));
        documents.filter(|document| document.kind == DocumentKind::Source && !document.is_intermediate).count()
    }

    pub fn state(&self) -> WorkspaceState {
        match (&self.transaction, &self.failure) {
            (Some(Transaction { conflict: Some(_), .. }), _) => WorkspaceState::TransactionConflicted,
            (Some(_), _) => WorkspaceState::TransactionActive,
            (None, Some(_)) => WorkspaceState::WorkspaceOutOfDate,
            (None, None) => WorkspaceState::Ready,
        }
    }

    /// Fails if the solution no longer tells the truth about the disk.
    pub fn check_current(&self) -> Result<()> {
        if let Some(conflict) = self.transaction.as_ref().and_then(|transaction| transaction.conflict.as_ref()) {
            return Err(Error::new(ErrorCode::TransactionConflicted, conflict));
        }
        let Some(failure) = &self.failure else { return Ok(()) };
        let message = format!("The workspace changed on disk and could not be loaded again. {}", failure.message);
        let error = Error::new(ErrorCode::WorkspaceOutOfDate, message).with_diagnostics(failure.diagnostics.clone());
        if self.transaction.is_none() {
            return Err(error);
        }
        Err(error
            .with_continuation(Some(hone_model::Continuation::retry("Fix the cause, then send the request again."))))
    }

    pub fn check_snapshot(&self, expected: Option<Snapshot>) -> Result<()> {
        if expected.is_none_or(|expected| expected == self.snapshot) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::SnapshotMismatch, "The workspace has moved on since that snapshot."))
    }

    pub fn active_transaction(&self) -> Result<&Transaction> {
        self.transaction.as_ref().ok_or_else(|| Error::new(ErrorCode::NoActiveTransaction, "No transaction is open."))
    }
}
