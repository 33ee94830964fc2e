//! The revisions of a transaction, and moving between them.

use std::collections::BTreeMap;
use std::path::Path;

use hone_model::{Change, Error, ErrorCode, Result, Solution};
use hone_plugin::CodeActionOrigin;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{FileChange, Validated, changed_files};

#[derive(Clone)]
pub(crate) struct Transaction {
    pub id: Uuid,
    /// Why nothing more can be staged or committed.
    pub conflict: Option<String>,
    baseline: Solution,
    baseline_id: Uuid,
    revisions: Vec<Revision>,
    /// How many revisions are active. The rest can be redone.
    position: usize,
    capacity: usize,
}

#[derive(Clone)]
pub(crate) struct Revision {
    pub origin: Origin,
    changes: std::sync::Arc<[Change]>,
    solution: Solution,
    snapshot_id: Uuid,
}

/// What made a revision.
#[derive(Clone)]
pub(crate) struct Origin {
    pub tool: String,
    pub summary: String,
    pub code_action: Option<CodeActionOrigin>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TransactionInfo {
    revision: usize,
    revision_count: usize,
    max_revisions: usize,
    remaining_revisions: usize,
    can_mutate: bool,
    can_undo: bool,
    can_redo: bool,
    can_commit: bool,
    can_rollback: bool,
}

impl Transaction {
    pub fn new(baseline: Solution, baseline_id: Uuid, capacity: u32) -> Self {
        let (id, capacity) = (Uuid::new_v4(), capacity as usize);
        Self { id, conflict: None, baseline, baseline_id, revisions: Vec::new(), position: 0, capacity }
    }

    pub fn baseline(&self) -> &Solution {
        &self.baseline
    }

    pub fn solution(&self) -> &Solution {
        self.active().last().map_or(&self.baseline, |revision| &revision.solution)
    }

    pub fn snapshot_id(&self) -> Uuid {
        self.active().last().map_or(self.baseline_id, |revision| revision.snapshot_id)
    }

    pub fn revision(&self) -> u32 {
        self.position as u32
    }

    /// Every revision, those that were undone included.
    pub fn revisions(&self) -> &[Revision] {
        &self.revisions
    }

    pub fn active(&self) -> &[Revision] {
        &self.revisions[..self.position]
    }

    pub fn info(&self) -> TransactionInfo {
        let is_sound = self.conflict.is_none();
        TransactionInfo {
            revision: self.position,
            revision_count: self.revisions.len(),
            max_revisions: self.capacity,
            remaining_revisions: self.capacity - self.position,
            can_mutate: is_sound && self.position < self.capacity,
            can_undo: is_sound && self.position > 0,
            can_redo: is_sound && self.position < self.revisions.len(),
            can_commit: is_sound && self.position > 0,
            can_rollback: true,
        }
    }

    pub fn check_capacity(&self) -> Result<()> {
        if self.position < self.capacity {
            return Ok(());
        }
        let message = format!("The transaction already has {} revisions, which is the limit.", self.capacity);
        Err(Error::new(ErrorCode::RevisionCapacityReached, message))
    }

    /// Drops what could be redone.
    pub fn stage(&mut self, Validated { changes, solution, .. }: Validated, origin: Origin) {
        self.revisions.truncate(self.position);
        self.revisions.push(Revision { origin, changes: changes.into(), solution, snapshot_id: Uuid::new_v4() });
        self.position += 1;
    }

    pub fn undo(&mut self) -> Result<()> {
        self.move_to(self.position.checked_sub(1), "undo")
    }

    pub fn redo(&mut self) -> Result<()> {
        self.move_to(Some(self.position + 1).filter(|&next| next <= self.revisions.len()), "redo")
    }

    fn move_to(&mut self, position: Option<usize>, verb: &str) -> Result<()> {
        let nothing = || Error::new(ErrorCode::TransactionHistoryUnavailable, format!("There is nothing to {verb}."));
        self.position = position.ok_or_else(nothing)?;
        Ok(())
    }

    /// Replays every revision on a baseline that has the same source and projects, but newer build output.
    pub fn rebase(&mut self, baseline: Solution) -> Result<()> {
        let (mut revisions, mut solution) = (self.revisions.clone(), baseline.clone());
        for revision in &mut revisions {
            solution = solution.apply(&revision.changes)?;
            revision.solution = solution.clone();
        }
        (self.baseline, self.revisions) = (baseline, revisions);
        Ok(())
    }

    /// What a commit would do to each path.
    pub fn changed_files(&self) -> Vec<FileChange> {
        changed_files(&self.baseline, self.solution())
    }

    /// The changes as a person thinks of them: a renamed file is one change, not a deletion and a creation.
    pub fn changed_documents(&self) -> Vec<FileChange> {
        let (mut files, origins) = (self.changed_files(), self.origins_of_renamed_files());
        let mut moved_away = Vec::new();
        for file in files.iter_mut().filter(|file| file.before.is_none()) {
            let origin = origins.get(file.path()).filter(|origin| self.solution().document(origin).is_none());
            file.before = origin.and_then(|origin| self.baseline.document(origin)).cloned();
            moved_away.extend(origin);
        }
        moved_away.sort_unstable();
        files.retain(|file| moved_away.binary_search(&&file.path()).is_err());
        files
    }

    /// For each file that has a new name, its first one.
    pub fn origins_of_renamed_files(&self) -> BTreeMap<&Path, &Path> {
        let mut origins = BTreeMap::new();
        for revision in self.active() {
            let mut arrivals = Vec::new();
            for change in revision.changes.iter() {
                match change {
                    Change::Rename { path, new_path } => {
                        arrivals.push((new_path.as_path(), origins.remove(path.as_path()).unwrap_or(path.as_path())));
                    }
                    Change::Delete { path } => drop(origins.remove(path.as_path())),
                    Change::Edit { .. } | Change::Create { .. } => {}
                }
            }
            origins.extend(arrivals);
        }
        origins
    }
}
