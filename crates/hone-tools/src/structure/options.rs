use std::collections::BTreeMap;
use std::path::PathBuf;

use hone_plugin::model::reply::{Bounded, DocumentRef, Forms, FullOnly};
use hone_plugin::model::{DocumentSelector, Result};
use hone_plugin::roslyn::ReadOptions;
use hone_plugin::{Context, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct GetDocumentOptions;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    document: DocumentSelector,
    #[serde(default)]
    include_parse_options: bool,
    #[serde(default)]
    include_analyzer_config: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Response {
    document: DocumentRef,
    language_version: String,
    nullable_context: String,
    parse_options: Option<ParseOptions>,
    analyzer_config: Option<AnalyzerConfig>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ParseOptions {
    language: FullOnly<&'static str>,
    language_version: FullOnly<String>,
    documentation_mode: String,
    preprocessor_symbols: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AnalyzerConfig {
    global_config_paths: Vec<String>,
    editor_config_paths: Vec<String>,
    options: Forms<BTreeMap<String, String>, Bounded<String>>,
}

impl QueryTool for GetDocumentOptions {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (solution, document) = (context.solution(), context.resolve_document(&request.document)?);
        let (project, path) = (document.project, document.document.path.as_path());
        let options = context.index().ask(&ReadOptions { project, path: Some(path) })?;
        let analyzer_config = request.include_analyzer_config.then(|| {
            let configs = solution.project(project).analyzer_configs.iter();
            let (mut editor, global): (Vec<_>, Vec<_>) = configs.partition(|config| config.ends_with(".editorconfig"));
            editor.retain(|config| config.parent().is_some_and(|directory| path.starts_with(directory)));
            let shown = |paths: Vec<&PathBuf>| paths.into_iter().map(|path| solution.display_path(path)).collect();
            let lines = options.config.iter().map(|(key, value)| format!("{key} = {value}")).collect();
            AnalyzerConfig {
                global_config_paths: shown(global),
                editor_config_paths: shown(editor),
                options: Forms { compact: Bounded::page(lines, context.offset(), usize::MAX), full: options.config },
            }
        });
        Ok(Response {
            parse_options: request.include_parse_options.then(|| ParseOptions {
                language: "C#".into(),
                language_version: options.language_version.clone().into(),
                documentation_mode: options.documentation_mode,
                preprocessor_symbols: options.compilation.preprocessor_symbols,
            }),
            language_version: options.language_version,
            nullable_context: options.compilation.nullable_context,
            analyzer_config,
            document,
        })
    }
}
