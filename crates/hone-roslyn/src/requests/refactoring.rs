//! Facts that refactorings need and the index does not keep.

use std::path::{Path, PathBuf};

use hone_model::{ProjectId, Span};
use serde::{Deserialize, Serialize};

use super::request;

/// The start of a token or word.
#[derive(Serialize)]
pub struct Point<'a> {
    pub project: ProjectId,
    pub path: &'a Path,
    pub offset: u32,
}

/// Says what surrounds each of some words.
#[derive(Serialize)]
pub struct DescribeMentions<'a> {
    pub points: Vec<Point<'a>>,
}
request!(DescribeMentions<'a> -> Vec<Mention>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mention {
    pub kind: MentionKind,
    /// For a string that is an attribute's argument: the attribute's name as written.
    pub attribute: Option<String>,
    /// The start of the anonymous type's member or the tuple element that takes this name and keeps it.
    pub infers_at: Option<u32>,
    pub is_in_tuple: bool,
    /// What the name is looked up in, unless it stands alone.
    pub receiver: Option<Receiver>,
    /// For an argument's name: the name of what is called, if the call spells one.
    pub callee: Option<Span>,
    /// For a name that is called: how many arguments it is given.
    pub arguments: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum MentionKind {
    Comment,
    String,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Receiver {
    /// A namespace, or a type whose ancestors all bound.
    Known,
    /// A type that has a name, though it or an ancestor did not bind.
    Missing,
    /// Dynamic, or an expression whose type cannot be told.
    Unknown,
}

/// Lists a file's conditional directives in order, those in inactive text too.
#[derive(Serialize)]
pub struct ReadDirectives<'a> {
    pub project: ProjectId,
    pub path: &'a Path,
}
request!(ReadDirectives<'a> -> Vec<Directive>);

#[derive(Deserialize)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub offset: u32,
    /// In postfix order: symbols, `true`, `false` and operators. For `#define` and `#undef`, the symbol.
    pub terms: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum DirectiveKind {
    If,
    Elif,
    Else,
    EndIf,
    Define,
    Undef,
}

/// Whether an assembly that one of the projects references may hold something of one of these names. It can be wrong
/// only by saying yes.
#[derive(Serialize)]
pub struct LibrariesMayName<'a> {
    pub projects: &'a [ProjectId],
    pub names: &'a [&'a str],
}
request!(LibrariesMayName<'a> -> bool);

/// Gives the errors and warnings in parts of a project, and those of its generators.
#[derive(Serialize)]
pub struct CheckFiles<'a> {
    pub project: ProjectId,
    /// `None` for the whole project.
    pub files: Option<Vec<FileCheck<'a>>>,
}
request!(CheckFiles<'a> -> Vec<Finding>);

/// A file's declarations, and some of its bodies.
#[derive(Serialize)]
pub struct FileCheck<'a> {
    pub path: &'a Path,
    /// The bodies that these touch.
    pub bodies: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub id: String,
    pub is_error: bool,
    pub message: String,
    pub path: Option<PathBuf>,
    pub span: Span,
}
