use hone_plugin::model::{Change, DocumentSelector, Error, Result, Span};
use hone_plugin::roslyn::Format;
use hone_plugin::{Context, MutationCandidate, MutationTool, Registry};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_mutation_tool::<FormatDocument>()
        .with_name("format-document")
        .with_description("Stage formatting a file by its .editorconfig. Use after editing it.")
        .is_destructive();
}

#[derive(Default)]
struct FormatDocument;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Request {
    document: DocumentSelector,
    range: Option<Span>,
}

impl MutationTool for FormatDocument {
    type Request = Request;

    fn run(&self, Request { document, range }: Request, context: &Context<'_>) -> Result<MutationCandidate> {
        let file = context.resolve_document(&document)?;
        let (path, text) = (&file.document.path, &file.document.text);
        if range.is_some_and(|range| !text.span().covers(range)) {
            return Err(Error::invalid_request(format!("The range runs past the end of {:?}.", file.document)));
        }
        let edits = text.edits_towards(&context.index().ask(&Format { project: file.project, path, range })?);
        let changes = if edits.is_empty() { Vec::new() } else { vec![Change::Edit { path: path.clone(), edits }] };
        Ok(MutationCandidate::new(context.solution(), changes, format!("Format {}", file.document.display_path)))
    }
}
