//! What the host needs from whoever calls it, and what it gives back.

use hone_model::Task;
use serde_json::Value;

#[derive(Clone, Default)]
pub struct Caller<'a> {
    pub task: Task,
    /// `None` if the caller has no way to ask its user.
    pub approver: Option<&'a dyn Approver>,
}

/// Asks a person. This may block for minutes; the host holds no lease meanwhile.
pub trait Approver: Sync {
    fn ask(&self, prompt: &Prompt) -> Answer;
}

#[derive(Clone, Debug)]
pub struct Prompt {
    /// Plain text on several lines, free of other control characters.
    pub message: String,
    pub choices: &'static [Choice],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// What an answer gives: `commit-once`, for one.
    pub value: &'static str,
    pub title: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The value as it came. The host checks that it was on offer.
    Chose(String),
    /// The person declined or dismissed the prompt.
    Declined,
    /// The prompt could not be shown, or no answer came; with the reason.
    Unavailable(String),
}

/// A tool as clients see it.
#[derive(Clone, Debug)]
pub struct PublishedTool {
    pub name: String,
    pub title: String,
    pub description: String,
    pub input_schema: Value,
    /// The schema of the envelope, if the configuration asks for it.
    pub output_schema: Option<Value>,
    /// Both `readOnlyHint` and `idempotentHint`.
    pub is_read_only: bool,
    pub is_destructive: bool,
    /// Whether it stages a revision, and so needs a transaction and `expectedSnapshot`.
    pub is_mutation: bool,
}

/// The outcome of a call.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The rendered envelope: `ok` with `data`, or with `error`.
    pub envelope: Value,
}

impl Reply {
    pub fn is_ok(&self) -> bool {
        self.envelope["ok"] == true
    }
}
