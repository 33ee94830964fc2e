//! Asking a person before a commit, and the receipts that bind an approval to what was reviewed.

use std::collections::VecDeque;
use std::fmt::Write;
use std::time::{Duration, Instant};

use hone_model::{Error, ErrorCode, Result, Snapshot};
use jiff::Timestamp;
use parking_lot::Mutex;
use rayon::prelude::*;
use uuid::Uuid;

use super::{FileDiff, LineCounts, Transaction};
use crate::{Answer, Caller, Choice, Prompt};

const RECEIPTS_KEPT: usize = 256;
const FILES_SHOWN: usize = 20;
const LINE_CHARACTERS: usize = 200;

const REFUSE: Choice = Choice { value: "do-not-commit", title: "Do not commit" };
const FOR_SESSION: Choice =
    Choice { value: "commit-for-session", title: "Commit, and do not ask again in this session" };
const CONFIRMATION: &[Choice] = &[Choice { value: "commit-once", title: "Commit" }, FOR_SESSION, REFUSE];
const APPROVAL: &[Choice] = &[Choice { value: "approve-this-receipt", title: "Approve and commit" }, REFUSE];

#[derive(Clone)]
pub(crate) struct Receipt {
    pub id: Uuid,
    pub transaction: Uuid,
    pub snapshot: Snapshot,
    pub digest: String,
    pub expires_at: Timestamp,
    /// The wall clock can be set back, and this one may stand still during sleep, so both count.
    deadline: Instant,
}

#[derive(Default)]
pub(crate) struct Receipts(Mutex<VecDeque<Receipt>>);

impl Receipts {
    pub fn issue(&self, transaction: Uuid, snapshot: Snapshot, digest: String, lifetime: Duration) -> Receipt {
        let (expires_at, deadline) = (Timestamp::now() + lifetime, Instant::now() + lifetime);
        let receipt = Receipt { id: Uuid::new_v4(), transaction, snapshot, digest, expires_at, deadline };
        let mut receipts = self.0.lock();
        receipts.truncate(RECEIPTS_KEPT - 1);
        receipts.push_front(receipt.clone());
        receipt
    }

    pub fn find(&self, id: &str) -> Result<Receipt> {
        let receipts = self.0.lock();
        Ok(receipts[position(&receipts, id.parse().ok())?].clone())
    }

    pub fn consume(&self, id: Uuid) -> Result<()> {
        let mut receipts = self.0.lock();
        let index = position(&receipts, Some(id))?;
        receipts.remove(index);
        Ok(())
    }
}

fn position(receipts: &VecDeque<Receipt>, id: Option<Uuid>) -> Result<usize> {
    let is_valid = |receipt: &Receipt| Instant::now() < receipt.deadline && Timestamp::now() < receipt.expires_at;
    let found = receipts.iter().position(|receipt| Some(receipt.id) == id && is_valid(receipt));
    found
        .ok_or_else(|| Error::new(ErrorCode::TransactionReceiptUnavailable, "The receipt is unknown, used or expired."))
}

#[derive(PartialEq)]
pub(crate) enum Consent {
    Once,
    ForSession,
}

/// Anything but a clear yes is an error.
pub(crate) fn ask_to_commit(caller: &Caller, transaction: &Transaction, receipt: Option<&Receipt>) -> Result<Consent> {
    let refuse = |code, cause: &str| {
        Err(Error::new(code, format!("{cause} Nothing was written, and the transaction is still open.")))
    };
    let Some(approver) = caller.approver else {
        return refuse(
            ErrorCode::ApprovalUnavailable,
            "A commit needs the user's approval, and this client cannot ask.",
        );
    };
    let choices = if receipt.is_some() { APPROVAL } else { CONFIRMATION };
    let answer = approver.ask(&Prompt { message: describe(transaction, receipt), choices });
    caller.task.check()?;
    let choice = match answer {
        Answer::Chose(value) => choices.iter().find(|choice| choice.value == value),
        Answer::Declined => Some(&REFUSE),
        Answer::Unavailable(reason) => return refuse(ErrorCode::ApprovalUnavailable, &reason),
    };
    match choice {
        None => refuse(ErrorCode::InvalidApprovalResponse, "The answer was none of the choices."),
        Some(&REFUSE) => refuse(ErrorCode::TransactionCommitNotApproved, "The user did not approve the commit."),
        Some(&FOR_SESSION) => Ok(Consent::ForSession),
        Some(_) => Ok(Consent::Once),
    }
}

/// Summaries are the agent's words, so the facts come first and no text can break out of its line.
fn describe(transaction: &Transaction, receipt: Option<&Receipt>) -> String {
    let diffs: Vec<_> = transaction.changed_documents().par_iter().map(|change| FileDiff::new(change, 0)).collect();
    let count = |wanted: fn(&FileDiff) -> bool| diffs.iter().filter(|diff| wanted(diff)).count();
    let (created, deleted) = (count(|diff| diff.old_path.is_none()), count(|diff| diff.new_path.is_none()));
    let mut text = format!(
        "Write these changes to {}?\n\n{} modified, {created} created, {deleted} deleted; lines {}\n",
        one_line(&transaction.solution().blueprint().path.to_string_lossy()),
        diffs.len() - created - deleted,
        diffs.iter().map(|diff| diff.lines).sum::<LineCounts>(),
    );
    for diff in diffs.iter().take(FILES_SHOWN) {
        let file = match (diff.old_path.as_deref().map(one_line), diff.new_path.as_deref().map(one_line)) {
            (Some(old), Some(new)) if old != new => format!("rename {old} to {new}"),
            (Some(path), Some(_)) => format!("modify {path}"),
            (Some(path), None) => format!("delete {path}"),
            (None, path) => format!("create {}", path.unwrap_or_default()),
        };
        let _ = writeln!(text, "  {file} ({})", diff.lines);
    }
    if diffs.len() > FILES_SHOWN {
        let _ = writeln!(text, "  and {} more files", diffs.len() - FILES_SHOWN);
    }
    text.push_str("\nStaged by:");
    for revision in transaction.active() {
        let _ = write!(text, "\n  {}: {}", revision.origin.tool, one_line(&revision.origin.summary));
    }
    if let Some(Receipt { id, digest, expires_at, .. }) = receipt {
        let revision = transaction.revision();
        let _ = write!(text, "\n\nReceipt {id}, for revision {revision}, expires {expires_at:.0}\nDigest {digest}");
    }
    text
}

fn one_line(text: &str) -> String {
    let moves_text = |character: char| matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let plain =
        text.chars().map(|character| if character.is_control() || moves_text(character) { ' ' } else { character });
    let cut = text.chars().nth(LINE_CHARACTERS).map(|_| '…');
    plain.take(LINE_CHARACTERS).chain(cut).collect()
}
