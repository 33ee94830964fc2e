//! Answers a C# plugin's resolver, so that a selector means to it what it means to any tool.

use hone_model::reply::Location;
use hone_model::{DocumentKind, Error, ProjectId, Result, Span};
use hone_plugin::Context;
use hone_roslyn::requests::{Resolve, ResolvedFiles, ResolvedPlace, ResolvedSymbol};
use serde::Serialize;

pub(super) fn answer(question: &[u8], context: &Context) -> Result<Vec<u8>> {
    let solution = context.solution();
    let question = serde_json::from_slice(question)
        .map_err(|error| Error::invalid_request(format!("The selector is missing or not valid: {error}.")))?;
    match question {
        Resolve::Project(selector) => to_json(solution.resolve_project(&selector)?),
        Resolve::Document(selector) => {
            to_json(place(&Location::new(context.resolve_document(&selector)?, Span::new(0, 0))))
        }
        Resolve::Location(selector) => to_json(place(&context.resolve_location(&selector)?)),
        Resolve::Symbol(selector) => {
            let symbol = context.resolve_symbol(&selector)?;
            let definitions = context.index().definitions(&symbol)?;
            // The framework that the caller named, or that the selector led to, comes first.
            let homes = context.index().homes_of(&symbol);
            let seen_from = Some(symbol.seen_from()).filter(|project| homes.contains(project));
            to_json(ResolvedSymbol {
                project: seen_from.or(definitions.first().map(Location::project)).unwrap_or(symbol.seen_from()),
                documentation_id: symbol.documentation_id.as_deref(),
                definition: definitions.first().filter(|name| !name.document().is_intermediate).map(place),
            })
        }
        Resolve::Scope(selector) => {
            let scope = context.resolve_scope(&selector)?;
            let files = |&project: &ProjectId| {
                let documents = solution.documents_of(project).filter(|document| {
                    let is_in_scope = scope.document.as_ref().is_none_or(|only| only.path == document.path);
                    is_in_scope && document.kind == DocumentKind::Source && !document.is_intermediate
                });
                ResolvedFiles { project, paths: documents.map(|document| document.path.as_path()).collect() }
            };
            to_json(scope.projects.iter().map(files).collect::<Vec<_>>())
        }
    }
}

fn place(location: &Location) -> ResolvedPlace {
    ResolvedPlace { project: location.project(), path: location.document().path.clone(), span: location.span }
}

fn to_json(answer: impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(&answer).map_err(Error::internal)
}
