//! Facts that refactorings need and the index does not keep.

use std::collections::BTreeMap;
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
    /// For a tuple's element: the name of the member or type whose declaration gives the element its name.
    pub tuple_source: Option<String>,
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

/// Gives the new text of each file that Roslyn's `Renamer` changes for the symbol at a point.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRenamer<'a> {
    pub point: Point<'a>,
    pub new_name: &'a str,
}
request!(RunRenamer<'a> -> BTreeMap<PathBuf, String>);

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

/// Gives the errors and warnings in parts of a project, and those of its generators.
#[derive(Serialize)]
pub struct CheckFiles<'a> {
    pub project: ProjectId,
    /// `None` for the whole project.
    pub files: Option<Vec<FileCheck<'a>>>,
}
request!(CheckFiles<'a> -> Findings);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub of_binding: Vec<Finding>,
    /// Such as a member that is missing from a polyfill. Only a whole project without errors is lowered.
    pub of_lowering: Option<Vec<Finding>>,
}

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

/// Gives the parameter list of the declaration that each point names, or the list of the call or `cref` there.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DescribeLists<'a> {
    pub points: Vec<Point<'a>>,
    pub are_declarations: bool,
}
request!(DescribeLists<'a> -> Vec<Option<List>>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct List {
    pub kind: ListKind,
    /// The text between the brackets, or the place for them.
    pub inside: Span,
    pub items: Vec<ListItem>,
    /// The parameter that the first argument goes to: 1 after an extension's receiver, -1 if it is that receiver.
    pub first_ordinal: i32,
    /// A declaration's `summary`, `param` and `paramref` elements.
    pub documentation: Vec<DocumentationElement>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum ListKind {
    Parameters,
    /// Those of an explicit implementation, or of the second half of a partial member, where defaults have no effect.
    ParametersWithoutDefaults,
    Cref,
    Arguments,
    /// An attribute or an object creation without parentheses.
    OmittedArguments,
    /// A constructor without an initializer.
    OmittedBaseCall,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListItem {
    pub span: Span,
    /// A parameter's name, or an argument's label.
    pub name: Option<String>,
    pub r#type: Option<Span>,
    pub default_value: Option<Span>,
    pub effect: Effect,
    /// An attribute's `Name = value`.
    pub sets_property: bool,
}

/// What evaluating an expression involves. Property getters count as reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Effect {
    /// Its neighbours cannot change its value.
    None,
    Reads,
    Acts,
}

#[derive(Deserialize)]
pub struct DocumentationElement {
    pub tag: String,
    pub name: Option<String>,
    pub span: Span,
}

/// Whether each text is exactly one parameter, or one argument. Gives those that are not.
#[derive(Serialize)]
pub struct FindMalformed<'a> {
    pub parameters: &'a [String],
    pub arguments: &'a [String],
}
request!(FindMalformed<'a> -> Vec<String>);

/// Says what goes with the declaration that each point names.
#[derive(Serialize)]
pub struct DescribeRemovals<'a> {
    pub points: Vec<Point<'a>>,
}
request!(DescribeRemovals<'a> -> Vec<Removal>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    /// Whether its file has nothing else but namespaces and `using` directives of its own.
    pub is_alone: bool,
    /// Whether a type's header declares it, as it does a primary constructor or a positional property.
    pub is_in_header: bool,
    /// The comma that goes with an enum member, or with one of several fields in a statement.
    pub separator: Option<Span>,
    pub initializer: Effect,
    /// The end of the next enum member and its value, if that value follows from this member's.
    pub successor: Option<Successor>,
    /// Whether other defines may give another value, or another member, to follow this enum member.
    pub shifts_conditional_values: bool,
}

#[derive(Deserialize)]
pub struct Successor {
    pub end: u32,
    pub value: String,
}
