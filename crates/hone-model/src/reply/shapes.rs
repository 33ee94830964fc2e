use std::cmp::Ordering;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use uuid::Uuid;

use super::{Item, RENDERING, Row, is_compact};
use crate::{
    Document, DocumentSelector, Fingerprinter, LocationSelector, Position, ProjectId, ProjectSelector, Snapshot, Span,
    SpanSelector, SymbolSelector,
};

/// A file as one project holds it. Compact: its path.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "FullDocument")]
pub struct DocumentRef {
    pub document: Document,
    pub project: ProjectId,
    pub project_guid: Uuid,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FullDocument {
    document_id: Uuid,
    path: String,
    project_id: Uuid,
}

impl DocumentRef {
    pub fn guid(&self) -> Uuid {
        Fingerprinter::default().add(self.project_guid).add(&self.document.display_path).finish().to_uuid()
    }
}

impl Serialize for DocumentRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let path = &self.document.display_path;
        if is_compact() {
            return path.serialize(serializer);
        }
        FullDocument { document_id: self.guid(), path: path.clone(), project_id: self.project_guid }
            .serialize(serializer)
    }
}

impl Item for DocumentRef {}

/// A span of a file. Compact: `src/Order.cs:12:17`.
///
/// Locations compare by path and span alone, so a file that several projects compile is one place.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "FullLocation")]
pub struct Location {
    pub file: DocumentRef,
    pub span: Span,
    shows_end: bool,
}

#[derive(Serialize, JsonSchema)]
struct FullLocation {
    document: DocumentRef,
    span: Span,
    line: u32,
    column: u32,
    snapshot: Option<Snapshot>,
    selector: Option<LocationSelector>,
}

impl Location {
    pub fn new(file: DocumentRef, span: Span) -> Self {
        Self { file, span, shows_end: false }
    }

    /// Makes the compact form give the end too, `src/Order.cs:12:9-14:30`, for spans whose extent matters.
    pub fn with_end(self) -> Self {
        Self { shows_end: true, ..self }
    }

    /// Another span of the same file.
    pub fn at(&self, span: Span) -> Self {
        Self::new(self.file.clone(), span)
    }

    pub fn document(&self) -> &Document {
        &self.file.document
    }

    pub fn project(&self) -> ProjectId {
        self.file.project
    }

    pub fn position(&self) -> Position {
        self.document().text.position(self.span.start)
    }

    pub fn text(&self) -> &str {
        self.document().text.slice(self.span)
    }

    /// The trimmed line on which the span starts.
    pub fn source_line(&self) -> &str {
        self.document().text.line(self.position().line).trim()
    }

    /// The object selector for this span; `None` in a file that requests cannot name.
    pub fn selector(&self) -> Option<LocationSelector> {
        let project = ProjectSelector::Fields {
            project_id: Some(self.file.project_guid),
            name: None,
            path: None,
            target_framework: None,
        };
        let document =
            DocumentSelector::Fields { path: None, document_id: Some(self.file.guid()), project: Some(project) };
        let span = Some(Box::new(SpanSelector { document, range: self.span }));
        (!self.document().is_intermediate).then_some(LocationSelector::Fields { span, selection: None })
    }

    pub(super) fn place(&self) -> String {
        let (start, end) = (self.position(), self.document().text.position(self.span.end()));
        if self.shows_end && start != end {
            format!("{}:{}-{}:{}", start.line, start.column, end.line, end.column)
        } else {
            format!("{}:{}", start.line, start.column)
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.document().display_path, self.place())
    }
}

impl Ord for Location {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.document().display_path, self.span).cmp(&(&other.document().display_path, other.span))
    }
}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Location {}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if is_compact() {
            return serializer.collect_str(self);
        }
        let (Position { line, column }, snapshot) = (self.position(), RENDERING.get().style.snapshot);
        FullLocation { document: self.file.clone(), span: self.span, line, column, snapshot, selector: self.selector() }
            .serialize(serializer)
    }
}

impl Item for Location {
    fn row(&self) -> Option<Row<'_>> {
        Some(Row { location: self, note: String::new() })
    }
}

/// The symbol selector that names whatever stands at a location.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "SymbolSelector")]
pub struct SelectorOf(pub Location);

impl Serialize for SelectorOf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if is_compact() {
            return self.0.serialize(serializer);
        }
        SymbolSelector::Fields { location: self.0.selector(), documentation_comment_id: None, project: None }
            .serialize(serializer)
    }
}

/// A symbol in a reply. Compact: its display name, or its location if it has no name that a request could use.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "FullSymbol")]
pub struct SymbolRef {
    pub display_name: String,
    /// The name of Roslyn's `SymbolKind`.
    pub kind: &'static str,
    pub documentation_comment_id: Option<String>,
    /// The name in the first source declaration.
    pub location: Option<Location>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FullSymbol<'a> {
    display_name: &'a str,
    kind: &'a str,
    documentation_comment_id: Option<&'a str>,
    location: Option<&'a Location>,
}

impl Serialize for SymbolRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (documentation_comment_id, location) = (self.documentation_comment_id.as_deref(), self.location.as_ref());
        match (is_compact(), documentation_comment_id, location) {
            (true, None, Some(location)) => location.serialize(serializer),
            (true, ..) => self.display_name.serialize(serializer),
            (false, ..) => {
                FullSymbol { display_name: &self.display_name, kind: self.kind, documentation_comment_id, location }
                    .serialize(serializer)
            }
        }
    }
}

impl Item for SymbolRef {
    fn row(&self) -> Option<Row<'_>> {
        self.location.as_ref().map(|location| Row { location, note: self.display_name.clone() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Severity {
    Hidden,
    Info,
    Warning,
    Error,
}

/// A compiler message, a load problem or a place that a refusal is about.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub id: String,
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
}

impl Diagnostic {
    pub fn new(
        id: impl Into<String>,
        severity: Severity,
        message: impl Into<String>,
        location: Option<Location>,
    ) -> Self {
        Self { id: id.into(), severity, message: message.into(), location }
    }
}

impl Item for Diagnostic {
    fn row(&self) -> Option<Row<'_>> {
        let note = format!("{:?} {}: {}", self.severity, self.id, self.message);
        self.location.as_ref().map(|location| Row { location, note })
    }
}
