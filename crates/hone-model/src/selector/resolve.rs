//! Resolves the selectors that need no compiler. Symbols are resolved by the index.

use std::path::{Path, PathBuf};

use super::{DocumentSelector, LocationSelector, ProjectSelector, ScopeKind, ScopeSelector, TextSelection};
use crate::reply::{DocumentRef, Location};
use crate::{Document, DocumentKind, Error, ErrorCode, Position, ProjectId, Result, Solution, SourceText, Span};

const SUGGESTIONS: usize = 5;

/// The part of a solution that a query looks at.
#[derive(Clone, Debug)]
pub struct Scope {
    /// In solution order.
    pub projects: Vec<ProjectId>,
    pub document: Option<Document>,
}

impl Scope {
    pub fn of(projects: Vec<ProjectId>) -> Self {
        Self { projects, document: None }
    }

    pub fn contains(&self, location: &Location) -> bool {
        self.projects.binary_search(&location.project()).is_ok()
            && self.document.as_ref().is_none_or(|document| document.path == location.document().path)
    }
}

impl Solution {
    /// The absolute form of a path from a request, which may be root-relative and use either slash.
    pub fn absolute_path(&self, path: &str) -> PathBuf {
        let mut absolute = PathBuf::new();
        for part in self.root().join(path.trim().replace('\\', "/")).components() {
            match part {
                std::path::Component::ParentDir => drop(absolute.pop()),
                part => absolute.push(part),
            }
        }
        absolute
    }

    /// Every selected framework of one project file.
    pub fn resolve_project(&self, selector: &ProjectSelector) -> Result<Vec<ProjectId>> {
        let matching =
            |wanted: &dyn Fn(ProjectId) -> bool| self.project_ids().filter(|&id| wanted(id)).collect::<Vec<_>>();
        let (found, shown) = match selector {
            ProjectSelector::Text(text) => {
                let path = self.absolute_path(text);
                let names = |id, same: &dyn Fn(&str) -> bool| {
                    let project = self.project(id);
                    let framework = project.target_framework.as_deref().unwrap_or("");
                    same(&project.name)
                        || same(&format!("{}({framework})", project.name))
                        || same(&self.project_guid(id).to_string())
                };
                let mut found = matching(&|id| self.project(id).path == path || names(id, &|name| name == text));
                if found.is_empty() {
                    found = matching(&|id| {
                        self.project(id).directory() == path || names(id, &|name| name.eq_ignore_ascii_case(text))
                    });
                }
                (found, text.clone())
            }
            ProjectSelector::Fields { project_id: None, name: None, path: None, target_framework: None } => {
                return Err(Error::new(ErrorCode::ProjectSelectorInvalid, "The project selector is empty."));
            }
            ProjectSelector::Fields { project_id, name, path, target_framework } => {
                let absolute = path.as_deref().map(|path| self.absolute_path(path));
                let found = matching(&|id| {
                    let project = self.project(id);
                    project_id.is_none_or(|guid| guid == self.project_guid(id))
                        && name.as_ref().is_none_or(|name| *name == project.name)
                        && absolute.as_ref().is_none_or(|path| *path == project.path)
                        && (target_framework.is_none() || *target_framework == project.target_framework)
                });
                (found, name.clone().or(path.clone()).or(project_id.map(|guid| guid.to_string())).unwrap_or_default())
            }
        };
        let mut paths: Vec<_> = found.iter().map(|&id| self.display_path(&self.project(id).path)).collect();
        paths.sort();
        paths.dedup();
        match paths.len() {
            1 => Ok(found),
            0 => {
                let names =
                    self.blueprint().projects.iter().map(|project| (project.name.as_str(), project.name.clone()));
                Err(Error::new(
                    ErrorCode::ProjectNotFound,
                    format!("No project matches '{shown}'.{}", nearest(&shown, names)),
                ))
            }
            _ => Err(Error::new(
                ErrorCode::ProjectAmbiguous,
                format!("Several projects match '{shown}': {}.", paths.join(", ")),
            )),
        }
    }

    /// A file, as seen by the first selected project that holds it.
    pub fn resolve_document(&self, selector: &DocumentSelector) -> Result<DocumentRef> {
        let (document, project) = self.find_document(selector)?;
        Ok(self.document_ref(project[0], document))
    }

    fn find_document(&self, selector: &DocumentSelector) -> Result<(&Document, Vec<ProjectId>)> {
        let (path, id, project) = match selector {
            DocumentSelector::Text(path) => (Some(path), None, None),
            DocumentSelector::Fields { path, document_id, project } => (path.as_ref(), *document_id, project.as_ref()),
        };
        let allowed = project
            .map(|project| self.resolve_project(project))
            .transpose()
            .map_err(|error| outermost(error, DOCUMENT))?;
        let owners = |document: &Document| {
            let allows = |owner: &ProjectId| allowed.as_ref().is_none_or(|allowed| allowed.contains(owner));
            self.projects_of(&document.path).iter().copied().filter(allows).collect::<Vec<_>>()
        };
        let not_found = |message: String| Error::new(ErrorCode::DocumentNotFound, message);
        match (path, id) {
            (Some(path), None) => {
                let document = self.document_at(path)?;
                let owners = owners(document);
                if owners.is_empty() {
                    Err(not_found(format!("'{path}' is not in the selected project.")))
                } else {
                    Ok((document, owners))
                }
            }
            (None, Some(id)) => {
                let mut held = self
                    .selectable_documents()
                    .flat_map(|document| owners(document).into_iter().map(move |owner| (document, owner)));
                let found = held.find(|(document, owner)| self.document_ref(*owner, document).guid() == id);
                found
                    .map(|(document, owner)| (document, vec![owner]))
                    .ok_or_else(|| not_found(format!("No document has the id {id}.")))
            }
            _ => Err(Error::new(ErrorCode::DocumentSelectorInvalid, "Give exactly one of path and documentId.")),
        }
    }

    fn selectable_documents(&self) -> impl Iterator<Item = &Document> {
        self.documents().filter(|document| is_selectable(document))
    }

    fn document_at(&self, path: &str) -> Result<&Document> {
        let absolute = self.absolute_path(path);
        if let Some(document) = self.document(&absolute).filter(|document| is_selectable(document)) {
            return Ok(document);
        }
        // Windows and macOS users type paths in any case.
        let shown = self.display_path(&absolute).to_lowercase();
        let same: Vec<_> =
            self.selectable_documents().filter(|document| document.display_path.to_lowercase() == shown).collect();
        if let [document] = same[..] {
            return Ok(document);
        }
        fn file_name(path: &Path) -> &str {
            path.file_name().and_then(|name| name.to_str()).unwrap_or("")
        }
        let names =
            self.selectable_documents().map(|document| (file_name(&document.path), document.display_path.clone()));
        let message = format!("'{path}' is not a source file of the solution.{}", nearest(file_name(&absolute), names));
        Err(Error::new(ErrorCode::DocumentNotFound, message))
    }

    pub fn resolve_location(&self, selector: &LocationSelector) -> Result<Location> {
        let document =
            |selector: &DocumentSelector| self.resolve_document(selector).map_err(|error| outermost(error, LOCATION));
        let invalid = |message: &str| Error::new(ErrorCode::LocationSelectorInvalid, message);
        let (document, span) = match selector {
            LocationSelector::Text(text) => {
                let expected = || {
                    invalid(&format!(
                        "'{text}' is not a location such as src/Order.cs:12:17 or src/Order.cs:12:9-14:30."
                    ))
                };
                let (path, start, end) = parse_location(text).ok_or_else(expected)?;
                let document = document(&DocumentSelector::Text(path.to_owned()))?;
                let span = span_between(&document.document.text, start, end);
                (document, span)
            }
            LocationSelector::Fields { span: Some(span), selection: None } => {
                let document = document(&span.document)?;
                let fits = span.range.end() <= document.document.text.span().end();
                (document, fits.then_some(span.range))
            }
            LocationSelector::Fields { span: None, selection: Some(selection) } => {
                let document = document(&selection.document)?;
                let span = find_selection(&document.document, selection)?;
                (document, Some(span))
            }
            LocationSelector::Fields { .. } => return Err(invalid("Give exactly one of span and selection.")),
        };
        let outside = || {
            let (path, lines) = (&document.document.display_path, document.document.text.line_count());
            Error::new(
                ErrorCode::LocationNotFound,
                format!("That position is past the end of its line or of {path}, which has {lines} lines."),
            )
        };
        let span = span.ok_or_else(outside)?;
        Ok(Location::new(document, span))
    }

    /// No selector means the whole solution.
    pub fn resolve_scope(&self, selector: Option<&ScopeSelector>) -> Result<Scope> {
        let of_document = |selector: &DocumentSelector| {
            self.find_document(selector)
                .map(|(document, projects)| Scope { projects, document: Some(document.clone()) })
        };
        let (kind, project, document, projects) = match selector {
            None => (ScopeKind::Solution, &None, &None, &None),
            Some(ScopeSelector::Fields { kind, project, document, projects }) => (*kind, project, document, projects),
            Some(ScopeSelector::Text(text)) => {
                let names_file =
                    [".cs", ".razor", ".cshtml"].iter().any(|ending| text.to_lowercase().ends_with(ending));
                return match self.resolve_project(&ProjectSelector::Text(text.clone())) {
                    Err(_) if names_file => of_document(&DocumentSelector::Text(text.clone())),
                    projects => projects.map(Scope::of),
                };
            }
        };
        match (kind, project, document, projects.as_deref().filter(|projects| !projects.is_empty())) {
            (ScopeKind::Solution, None, None, None) => Ok(Scope::of(self.project_ids().collect())),
            (ScopeKind::Project, Some(project), None, None) => self.resolve_project(project).map(Scope::of),
            (ScopeKind::Document, None, Some(document), None) => of_document(document),
            (ScopeKind::Projects, None, None, Some(projects)) => {
                let mut all =
                    projects.iter().map(|project| self.resolve_project(project)).collect::<Result<Vec<_>>>()?.concat();
                all.sort();
                all.dedup();
                Ok(Scope::of(all))
            }
            _ => Err(Error::invalid_request("A scope needs the member that matches its kind, and no other.")),
        }
    }
}

fn is_selectable(document: &Document) -> bool {
    !document.is_intermediate && (document.kind == DocumentKind::Source || document.is_razor())
}

type SelectorCodes = [ErrorCode; 3];
const PROJECT: SelectorCodes =
    [ErrorCode::ProjectNotFound, ErrorCode::ProjectAmbiguous, ErrorCode::ProjectSelectorInvalid];
const DOCUMENT: SelectorCodes =
    [ErrorCode::DocumentNotFound, ErrorCode::DocumentAmbiguous, ErrorCode::DocumentSelectorInvalid];
const LOCATION: SelectorCodes =
    [ErrorCode::LocationNotFound, ErrorCode::LocationAmbiguous, ErrorCode::LocationSelectorInvalid];
const SYMBOL: SelectorCodes = [ErrorCode::SymbolNotFound, ErrorCode::SymbolAmbiguous, ErrorCode::SymbolSelectorInvalid];

/// A failure is reported under the codes of the outermost selector.
fn outermost(mut error: Error, codes: SelectorCodes) -> Error {
    if let Some(index) =
        [PROJECT, DOCUMENT, LOCATION].iter().find_map(|inner| inner.iter().position(|code| *code == error.code))
    {
        error.code = codes[index];
    }
    error
}

impl Error {
    /// The failure of a selector nested in a symbol selector, under the symbol's codes.
    pub fn within_symbol_selector(self) -> Self {
        outermost(self, SYMBOL)
    }
}

/// A sentence that offers the selectors whose names are closest to `wanted`, or nothing if none is close.
pub fn nearest<'a>(wanted: &str, candidates: impl Iterator<Item = (&'a str, String)>) -> String {
    let wanted: String = wanted.to_lowercase().chars().take(256).collect();
    let scored = candidates.map(|(name, selector)| (strsim::jaro_winkler(&wanted, &name.to_lowercase()), selector));
    let mut close: Vec<_> = scored.filter(|(score, _)| *score > 0.8).collect();
    close.sort_by(|left, right| right.0.total_cmp(&left.0).then_with(|| left.1.cmp(&right.1)));
    close.dedup();
    let shown: Vec<_> = close.into_iter().take(SUGGESTIONS).map(|(_, selector)| selector).collect();
    if shown.is_empty() { String::new() } else { format!(" Nearest: {}", shown.join("; ")) }
}

/// A line, and perhaps a column.
type Point = (u32, Option<u32>);

/// Whether a symbol string is a location rather than a name.
pub fn looks_like_location(text: &str) -> bool {
    parse_location(text).is_some()
}

fn parse_location(text: &str) -> Option<(&str, Point, Option<Point>)> {
    let text = text.trim();
    let path = text.trim_end_matches(|character: char| character.is_ascii_digit() || matches!(character, ':' | '-'));
    let point = |text: &str| match text.split_once(':') {
        Some((line, column)) => Some((line.parse().ok()?, Some(column.parse().ok()?))),
        None => Some((text.parse().ok()?, None)),
    };
    let numbers = text[path.len()..].strip_prefix(':')?;
    Some(match numbers.split_once('-') {
        Some((start, end)) => (path, point(start)?, Some(point(end)?)),
        None => (path, point(numbers)?, None),
    })
}

/// A point without a column stands for its line's text, less the white space around it.
fn span_between(text: &SourceText, start: Point, end: Option<Point>) -> Option<Span> {
    let stretch = |(line, column): Point| match column {
        Some(column) => text.offset(Position { line, column }).map(|offset| Span::new(offset, 0)),
        None => {
            let (bytes, content) = (text.bytes_of(text.line_span(line)?), text.line(line));
            let start = bytes.end - content.trim_start().len();
            Some(text.span_of(start..start + content.trim().len()))
        }
    };
    let (first, last) = (stretch(start)?, stretch(end.unwrap_or(start))?);
    (first.start <= last.end()).then(|| Span::between(first.start, last.end()))
}

fn find_selection(document: &Document, selection: &TextSelection) -> Result<Span> {
    let (text, wanted) = (document.text.as_str(), selection.selected_text.as_str());
    if wanted.is_empty() {
        return Err(Error::new(ErrorCode::LocationSelectorInvalid, "selectedText is empty."));
    }
    let (before, after) =
        (selection.context_before.as_deref().unwrap_or(""), selection.context_after.as_deref().unwrap_or(""));
    let whole = format!("{before}{wanted}{after}");
    match (text.find(&whole), text.rfind(&whole)) {
        (Some(first), Some(last)) if first == last => {
            Ok(document.text.span_of(first + before.len()..first + before.len() + wanted.len()))
        }
        (Some(_), _) => Err(Error::new(
            ErrorCode::LocationAmbiguous,
            format!("The text occurs more than once in {document:?}; add context."),
        )),
        _ => Err(Error::new(ErrorCode::LocationNotFound, format!("The text does not occur in {document:?}."))),
    }
}
