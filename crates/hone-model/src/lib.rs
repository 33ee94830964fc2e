//! Paths, text, the immutable solution, selectors and errors.
//!
//! Everything here is a plain value: this crate starts no process, reads no file and knows nothing of MCP.

mod blueprint;
mod change;
mod document;
mod error;
mod fingerprint;
mod generated;
pub mod reply;
mod selector;
mod solution;
mod task;
mod text;
mod words;

pub use blueprint::{
    Binary, Blueprint, ForeignProject, Gap, GapKind, MetadataReference, Project, ProjectId, ProjectReference,
    SolutionFolder,
};
pub use change::Change;
pub use document::{Document, DocumentKind, display_path};
pub use error::{Continuation, Error, ErrorCode, Result, Warning, WarningCode};
pub use fingerprint::{Fingerprint, Fingerprinter};
pub use generated::looks_generated;
pub use selector::*;
pub use solution::Solution;
pub use task::{Progress, Task};
pub use text::{Encoding, Position, SourceText, Span, TextEdit, is_word_part, value_of};
pub use words::listed;
