use std::collections::BTreeMap;
use std::path::PathBuf;

use hone_plugin::model::reply::{Diagnostic, DocumentRef, Location, Severity};
use hone_plugin::model::{Change, DocumentSelector, Error, ErrorCode, Result, Solution, Span, TextEdit};
use hone_plugin::{Context, MutationCandidate, MutationTool, Registry};
use schemars::JsonSchema;
use serde::Deserialize;

const MATCHES_SHOWN: usize = 10;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_mutation_tool::<StageEdit>()
        .with_name("stage-edit")
        .with_description(
            "Stage any C# change that no refactoring makes: replace text, or create, delete or rename files.",
        )
        .is_destructive()
        .is_core();
}

#[derive(Default)]
struct StageEdit;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Request {
    summary: Option<String>,
    /// oldText must match once in the file as it was before this call.
    edits: Vec<Edit>,
    create: Vec<Create>,
    delete: Vec<String>,
    rename: Vec<Rename>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Edit {
    path: String,
    old_text: String,
    new_text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Create {
    path: String,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Rename {
    path: String,
    new_name: String,
}

impl MutationTool for StageEdit {
    type Request = Request;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<MutationCandidate> {
        let solution = context.solution();
        let mut by_path = BTreeMap::<PathBuf, Vec<TextEdit>>::new();
        for Edit { path, old_text, new_text } in &request.edits {
            let file = existing(solution, path)?;
            let (span, text) = (find_once(&file, old_text)?, &file.document.text);
            let edits = by_path.entry(file.document.path.clone()).or_default();
            if edits.iter().any(|other| other.span.start < span.end() && span.start < other.span.end()) {
                return Err(Error::invalid_request(format!("Two edits of {:?} overlap. Join them.", file.document)));
            }
            edits.push(TextEdit::new(span, text.with_own_line_ends(new_text)));
        }
        let mut changes: Vec<_> = by_path.into_iter().map(|(path, edits)| Change::Edit { path, edits }).collect();
        for Create { path, text } in request.create {
            changes.push(Change::Create { path: solution.absolute_path(&path), text, project: None });
        }
        for path in &request.delete {
            changes.push(Change::Delete { path: existing(solution, path)?.document.path.clone() });
        }
        for Rename { path, new_name } in &request.rename {
            let path = existing(solution, path)?.document.path.clone();
            let is_path = new_name.contains(['/', '\\']);
            let new_path =
                if is_path { solution.absolute_path(new_name) } else { path.with_file_name(new_name.trim()) };
            changes.push(Change::Rename { path, new_path });
        }
        if changes.is_empty() {
            return Err(Error::invalid_request("Give at least one of edits, create, delete and rename."));
        }
        let summary = request.summary.unwrap_or_else(|| summarise(solution, &changes));
        Ok(MutationCandidate::new(solution, changes, summary))
    }
}

fn existing(solution: &Solution, path: &str) -> Result<DocumentRef> {
    solution.resolve_document(&DocumentSelector::Text(path.to_owned()))
}

/// Finds `wanted`, taking `\r\n` and `\n` to be the same.
fn find_once(file: &DocumentRef, wanted: &str) -> Result<Span> {
    let (document, text) = (&file.document, &file.document.text);
    if wanted.is_empty() {
        let message = format!("oldText is empty, but {document:?} is not. Give the text next to the insertion.");
        return if text.as_str().is_empty() {
            Ok(Span::default())
        } else {
            Err(Error::new(ErrorCode::EditTextAmbiguous, message))
        };
    }
    let (plain, wanted) = (text.as_str().replace("\r\n", "\n"), wanted.replace("\r\n", "\n"));
    // Where, in the plain text, each line end stands that lost a character.
    let shortened: Vec<_> =
        text.as_str().match_indices("\r\n").enumerate().map(|(before, (at, _))| at - before).collect();
    let original = |offset: usize| offset + shortened.partition_point(|&at| at < offset);
    // Matches may overlap, so each search starts one character after the last one's start.
    let next = |&last: &usize| {
        let from = plain.ceil_char_boundary(last + 1);
        plain[from..].find(&wanted).map(|start| from + start)
    };
    let starts = std::iter::successors(plain.find(&wanted), next).take(MATCHES_SHOWN);
    let spans: Vec<_> = starts.map(|start| text.span_of(original(start)..original(start + wanted.len()))).collect();
    let first_line: String = wanted.trim().lines().next().unwrap_or_default().chars().take(80).collect();
    match spans[..] {
        [span] => Ok(span),
        [] => Err(Error::new(
            ErrorCode::EditTextNotFound,
            format!("{document:?} does not hold the oldText that begins `{first_line}`."),
        )),
        _ => {
            let place = |&span| {
                Diagnostic::new(
                    "Match",
                    Severity::Info,
                    "oldText matches here.",
                    Some(Location::new(file.clone(), span)),
                )
            };
            let message = format!("{document:?} holds the oldText that begins `{first_line}` more than once.");
            Err(Error::new(ErrorCode::EditTextAmbiguous, message).with_diagnostics(spans.iter().map(place).collect()))
        }
    }
}

fn summarise(solution: &Solution, changes: &[Change]) -> String {
    let (verb, path) = match changes {
        [Change::Edit { path, .. }] => ("Edit", path),
        [Change::Create { path, .. }] => ("Create", path),
        [Change::Delete { path }] => ("Delete", path),
        [Change::Rename { path, .. }] => ("Rename", path),
        _ => return format!("Make {} file changes", changes.len()),
    };
    format!("{verb} {}", solution.display_path(path))
}
