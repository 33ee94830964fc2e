//! How preview and review describe what is staged.

use std::collections::BTreeMap;

use hone_model::reply::{Bounded, DocumentRef, Item, ReplyFormat};
use hone_model::{DocumentSelector, ProjectId, Result, Warning};
use hone_plugin::{CodeActionKind, Provider};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Host;
use crate::call::Call;
use crate::transaction::{FileChange, FileDiff, Hunk, Revision, Transaction, generated_warning, membership_warning};

/// Beside a diff, a compact reply lists only this many files, so that the diff has room.
const FILES_BESIDE_A_DIFF: usize = 20;
/// A longer line is given in pieces, so that no one item overflows a compact reply.
const LINE_BYTES: usize = 2_000;
/// Where a file's diff stops in a full reply.
const FULL_DIFF_LINES: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct DiffOptions {
    include_diff: bool,
    /// Only this file's diff.
    document: Option<DocumentSelector>,
    context_lines: u32,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { include_diff: false, document: None, context_lines: 3 }
    }
}

/// A plain array in a full reply, and a page of it in a compact one.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Listing<T: Item> {
    Whole(Vec<T>),
    #[schemars(skip)]
    Page(Bounded<T>),
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Diffs {
    diff: Option<Shown>,
    /// One for each file, when the request names none.
    #[serde(skip_serializing_if = "Option::is_none")]
    diffs: Option<Vec<Diff>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Shown {
    Hunks(Diff),
    #[schemars(skip)]
    Unified(Bounded<String>),
}

#[derive(Serialize, JsonSchema)]
struct Diff {
    document: DocumentRef,
    truncated: bool,
    hunks: Vec<Hunk>,
}

impl DiffOptions {
    /// `offset` pages through the diff if there is one, else through the files.
    pub fn listing<T: Item>(&self, call: &Call, items: Vec<T>) -> Listing<T> {
        let offset = call.common.offset;
        match (call.format(), self.include_diff) {
            (ReplyFormat::Full, _) => Listing::Whole(items),
            (ReplyFormat::Compact, false) => Listing::Page(Bounded::page(items, offset, usize::MAX)),
            (ReplyFormat::Compact, true) => {
                Listing::Page(Bounded::first(items, if offset == 0 { FILES_BESIDE_A_DIFF } else { 0 }))
            }
        }
    }

    pub fn diffs(&self, call: &Call, transaction: &Transaction) -> Result<Diffs> {
        if !self.include_diff {
            return Ok(Diffs::default());
        }
        let mut changes = transaction.changed_documents();
        let wanted = self.document.as_ref().map(|selector| {
            let staged = transaction.solution().resolve_document(selector);
            staged.or_else(|error| transaction.baseline().resolve_document(selector).map_err(|_| error))
        });
        if let Some(wanted) = wanted.transpose()? {
            changes.retain(|change| {
                change.before.iter().chain(&change.after).any(|side| side.path == wanted.document.path)
            });
        }
        let diffs: Vec<_> =
            changes.par_iter().map(|change| FileDiff::new(change, self.context_lines as usize)).collect();
        if call.format() == ReplyFormat::Compact {
            let lines = diffs.iter().flat_map(FileDiff::unified).flat_map(in_pieces).collect();
            return Ok(Diffs {
                diff: Some(Shown::Unified(Bounded::page(lines, call.common.offset, usize::MAX))),
                diffs: None,
            });
        }
        let mut diffs = changes.iter().zip(diffs).map(|(change, diff)| {
            let (mut hunks, mut room, mut truncated) = (diff.hunks, FULL_DIFF_LINES, false);
            hunks.retain_mut(|hunk| {
                truncated |= hunk.lines.len() > room;
                hunk.lines.truncate(room);
                room -= hunk.lines.len();
                !hunk.lines.is_empty()
            });
            Diff { document: document_refs(transaction, change).swap_remove(0), truncated, hunks }
        });
        Ok(match self.document {
            Some(_) => Diffs { diff: diffs.next().map(Shown::Hunks), diffs: None },
            None => Diffs { diff: None, diffs: Some(diffs.collect()) },
        })
    }
}

/// Each piece after the first begins with a backslash.
fn in_pieces(line: String) -> Vec<String> {
    let (first, mut rest) = line.split_at(line.floor_char_boundary(LINE_BYTES));
    let mut pieces = vec![first.to_owned()];
    while !rest.is_empty() {
        let (piece, remainder) = rest.split_at(rest.floor_char_boundary(LINE_BYTES));
        pieces.push(format!("\\{piece}"));
        rest = remainder;
    }
    pieces
}

/// The changed file in each project that holds it. Only files of a project can change, so there is at least one.
pub(crate) fn document_refs(transaction: &Transaction, change: &FileChange) -> Vec<DocumentRef> {
    let solution = if change.after.is_some() { transaction.solution() } else { transaction.baseline() };
    let refer = |&project: &ProjectId| solution.document_ref(project, change.document());
    solution.projects_of(change.path()).iter().map(refer).collect()
}

/// The warnings of staging, worked out again for the transaction as a whole.
pub(crate) fn warnings(host: &Host, transaction: &Transaction) -> impl Iterator<Item = Warning> + use<> {
    let files = transaction.changed_files();
    let membership = membership_warning(transaction.baseline(), transaction.solution(), &files);
    generated_warning(&host.policy, &files).into_iter().chain(membership)
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Provenance {
    provenance: Vec<Operation>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    providers: BTreeMap<String, Provider>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Operation {
    revision: usize,
    operation: String,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    code_action: Option<CodeAction>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CodeAction {
    kind: CodeActionKind,
    provider_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix_all_provider_id: Option<String>,
}

impl Provenance {
    pub fn of(revisions: &[Revision]) -> Self {
        let mut all = Self::default();
        for (revision, Revision { origin, .. }) in (1..).zip(revisions) {
            let code_action = origin.code_action.as_ref().map(|action| CodeAction {
                kind: action.kind,
                provider_id: all.id_of(&action.provider),
                fix_all_provider_id: action.fix_all_provider.as_ref().map(|provider| all.id_of(provider)),
            });
            let (operation, summary) = (origin.tool.clone(), origin.summary.clone());
            all.provenance.push(Operation { revision, operation, summary, code_action });
        }
        all
    }

    fn id_of(&mut self, provider: &Provider) -> String {
        let known = self.providers.iter().find(|(_, known)| *known == provider).map(|(id, _)| id.clone());
        let id = known.unwrap_or_else(|| format!("p{}", self.providers.len() + 1));
        self.providers.insert(id.clone(), provider.clone());
        id
    }
}
