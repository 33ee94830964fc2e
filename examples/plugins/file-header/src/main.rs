//! A whole Hone, with two more tools: one finds the files that lack a header comment, and one adds it.

use hone_plugin::model::reply::{Bounded, DocumentRef};
use hone_plugin::model::{Change, Document, DocumentKind, Error, Result, ScopeSelector, Span, TextEdit};
use hone_plugin::{Context, Limit, MutationCandidate, MutationTool, Plugin, QueryTool, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What ends a line of C#.
const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

fn main() -> std::process::ExitCode {
    hone::run(vec![Box::new(FileHeader)])
}

struct FileHeader;

impl Plugin for FileHeader {
    fn id(&self) -> &str {
        "file-header"
    }

    fn display_name(&self) -> &str {
        "File Header"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn configure(&self, registry: &mut Registry) {
        registry
            .add_query_tool::<FindMissingHeaders>()
            .with_name("find-missing-headers")
            .with_description("Lists the source files that do not start with a header comment.")
            .is_paged();
        registry
            .add_mutation_tool::<AddFileHeader>()
            .with_name("add-file-header")
            .with_title("Add File Header")
            .with_description("Stages a header comment for each source file that lacks it. Generated files are left.")
            .is_destructive();
    }
}

#[derive(Default)]
struct FindMissingHeaders;

#[derive(Deserialize, JsonSchema)]
struct FindRequest {
    /// The header's text, without slashes.
    header: String,
    scope: Option<ScopeSelector>,
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, JsonSchema)]
struct FindResponse {
    files: Bounded<DocumentRef>,
}

impl QueryTool for FindMissingHeaders {
    type Request = FindRequest;
    type Response = FindResponse;

    fn run(&self, request: FindRequest, context: &Context<'_>) -> Result<FindResponse> {
        let files = files_without(&comment_lines(&request.header)?, &request.scope, context)?;
        Ok(FindResponse { files: context.page(files, request.limit) })
    }
}

#[derive(Default)]
struct AddFileHeader;

#[derive(Deserialize, JsonSchema)]
struct AddRequest {
    /// The header's text, without slashes.
    header: String,
    scope: Option<ScopeSelector>,
}

impl MutationTool for AddFileHeader {
    type Request = AddRequest;

    fn run(&self, request: AddRequest, context: &Context<'_>) -> Result<MutationCandidate> {
        let lines = comment_lines(&request.header)?;
        let add_header = |DocumentRef { document, .. }: &DocumentRef| {
            let header = document.text.with_own_line_ends(&format!("{}\n\n", lines.join("\n")));
            Change::Edit { path: document.path.clone(), edits: vec![TextEdit::new(Span::new(0, 0), header)] }
        };
        let changes: Vec<_> = files_without(&lines, &request.scope, context)?.iter().map(add_header).collect();
        let summary = format!("Add the header to {} files", changes.len());
        Ok(MutationCandidate::new(context.solution(), changes, summary))
    }
}

fn comment_lines(header: &str) -> Result<Vec<String>> {
    let header = header.trim().replace("\r\n", "\n");
    if header.is_empty() {
        return Err(Error::invalid_request("The header is empty."));
    }
    Ok(header.split(LINE_ENDS).map(|line| format!("// {line}").trim_end().to_owned()).collect())
}

/// The hand-written C# files in scope that do not start with `lines`, each once and in order.
fn files_without(lines: &[String], scope: &Option<ScopeSelector>, context: &Context<'_>) -> Result<Vec<DocumentRef>> {
    let (solution, scope) = (context.solution(), context.resolve_scope(scope)?);
    let lacks_header = |file: &&Document| {
        // A `#!` line must stay the first.
        let is_ours = file.kind == DocumentKind::Source
            && file.path.starts_with(solution.root())
            && !file.is_intermediate
            && !file.looks_generated()
            && !file.text.as_str().starts_with("#!");
        let is_in_scope = scope.document.as_ref().is_none_or(|only| only.path == file.path);
        is_ours && is_in_scope && !file.text.as_str().lines().take(lines.len()).map(str::trim_end).eq(lines)
    };
    let in_scope = |file: &Document| {
        let project = solution.projects_of(&file.path).iter().find(|project| scope.projects.contains(project))?;
        Some(solution.document_ref(*project, file))
    };
    let mut files: Vec<_> = solution.documents().filter(lacks_header).filter_map(in_scope).collect();
    files.sort_by(|one, other| one.document.display_path.cmp(&other.document.display_path));
    Ok(files)
}
