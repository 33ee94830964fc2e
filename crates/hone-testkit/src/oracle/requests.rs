//! What the oracle can be asked, and what it answers.

use std::collections::BTreeMap;
use std::fmt;

use hone_model::Position;
use serde::{Deserialize, Serialize};

macro_rules! requests {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } -> $response:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name<'a> { $(pub $field: $type),* }

        impl super::Request for $name<'_> {
            const NAME: &'static str = stringify!($name);
            type Response = $response;
        }
    )*};
}

requests! {
    /// Everything that `SymbolFinder` says of a symbol.
    Search { place: &'a Place, seconds: Option<u32> } -> Answer;
    References { place: &'a Place } -> usize;
    Callers { place: &'a Place } -> usize;
    Implementations { place: &'a Place } -> usize;
    Declarations { query: &'a str } -> usize;
    /// Counts the files that `Renamer` changes, and keeps none of the changes.
    Rename { place: &'a Place, new_name: &'a str } -> usize;
    /// The new text of each file that `Renamer` changes.
    RenamedTexts { place: &'a Place, new_name: &'a str } -> BTreeMap<String, String>;
    /// The errors in the projects that some files affect, with new text for those; in all if there are none.
    ErrorsWith { texts: &'a BTreeMap<String, String> } -> Vec<CompilerError>;
    /// Gives a file new text, in memory.
    Edit { path: &'a str, text: &'a str } -> usize;
    /// Compiles the projects that a file affects, or all of them.
    Errors { path: Option<&'a str> } -> usize;
    /// Compiles the projects that a file affects, as they are and with new text for it.
    Validate { path: &'a str, text: &'a str } -> usize;
}

/// Symbols in a seeded order; all of them without a count. A greater count only lengthens the list.
#[derive(Serialize)]
pub struct Subjects {
    pub seed: u16,
    pub count: Option<usize>,
}

impl super::Request for Subjects {
    const NAME: &'static str = "Subjects";
    type Response = Vec<Subject>;
}

/// Measures the solution and lists its most widely used symbols.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub seed: u16,
    pub count_of_each_kind: usize,
    /// Symbols to list however little they are used.
    pub names: Vec<String>,
}

impl super::Request for Survey {
    const NAME: &'static str = "Survey";
    type Response = Overview;
}

/// The start of a token, under a root-relative path. It displays as a selector.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub fn position(&self) -> Position {
        Position { line: self.line, column: self.column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path, self.line, self.column)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub display: String,
    /// The name of Roslyn's `SymbolKind`.
    pub kind: String,
    /// The name of Roslyn's `TypeKind` or `MethodKind`.
    pub subkind: Option<String>,
    /// The documentation id. An accessor or a backing field has that of its property or event.
    pub id: Option<String>,
    pub is_library: bool,
    pub places: Vec<Place>,
}

impl Symbol {
    pub fn is(&self, kind: &str) -> bool {
        self.kind == kind || self.subkind.as_deref() == Some(kind)
    }
}

/// A symbol to ask about, with a token that declares or names it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    pub place: Place,
    pub token: String,
    /// Whether it is an interface or a member of one.
    pub is_contract: bool,
    pub symbol: Symbol,
}

impl Subject {
    /// How to name it to Hone.
    pub fn selector(&self) -> String {
        // A primary constructor has no token of its own.
        self.symbol.id.clone().filter(|_| self.token == "(").unwrap_or_else(|| self.place.to_string())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub references: Vec<Group>,
    pub callers: Vec<Call>,
    pub implementations: Vec<Symbol>,
    pub overrides: Vec<Symbol>,
    pub derived_types: Vec<Symbol>,
}

/// The uses of the subject, or of a symbol that the search cascaded to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub definition: Symbol,
    /// The search got here only by going down from a library member other than the subject.
    pub is_through_library: bool,
    pub uses: Vec<Use>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    pub place: Place,
    /// The place in Razor markup that this one was generated from.
    pub markup: Option<Place>,
    pub token: String,
    /// The name of Roslyn's `SyntaxKind` for the node that holds the name or token.
    pub syntax: String,
    pub is_implicit: bool,
    pub is_candidate: bool,
    pub is_documentation: bool,
}

/// Its path is empty unless it is in a source file.
#[derive(Debug, Deserialize)]
pub struct CompilerError {
    pub id: String,
    pub path: String,
    pub offset: u32,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Call {
    pub caller: Symbol,
    pub places: Vec<Place>,
}

#[derive(Deserialize)]
pub struct Overview {
    /// The most widely mentioned first.
    pub candidates: Vec<Candidate>,
    pub projects: usize,
    pub files: usize,
    pub lines: usize,
}

#[derive(Clone, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub kind: CandidateKind,
    pub place: Place,
    /// How many files mention the name.
    pub files: usize,
    /// A method in one of those files.
    pub user: Option<Method>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum CandidateKind {
    Interface,
    Type,
    Method,
}

/// A class's method with statements.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Method {
    pub project: String,
    /// Just after its closing brace.
    pub end: Place,
    pub name: Place,
    /// Just after its opening brace.
    pub body: Place,
    pub statement: Place,
    pub statement_length: u32,
}
