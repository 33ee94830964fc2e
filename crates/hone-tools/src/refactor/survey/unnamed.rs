//! Places that depend on a symbol without any token that binds to it.

use hone_plugin::index::{File, Index, Need, Subkind, Symbol, SymbolKind};
use hone_plugin::model::{Result, Span};

use super::Survey;
use crate::refactor::configurations::Configurations;
use crate::refactor::markup;
use crate::refactor::names::Names;
use crate::refactor::objections::Places;
use crate::refactor::reach::Reach;
use crate::refactor::written::margins;

/// The tokens at which a constructor or an indexer is called without a name.
pub(in crate::refactor) fn calling_tokens(symbol: &Symbol) -> Names {
    let tokens: &[&str] = match symbol.kind {
        SymbolKind::Property if symbol.name == "this" => &["["],
        _ if symbol.is(Subkind::Constructor) => &["new", "this", "base"],
        _ => &[],
    };
    tokens.iter().map(|token| token.to_string()).collect()
}

/// Adds the configurations that compile such calls. `named` are the files that spell the symbol's name.
pub(super) fn cover_calls(
    configurations: &mut Configurations<'_>,
    symbol: &Symbol,
    reach: &Reach,
    named: &[File],
    unverified: &mut Places,
) -> Result<()> {
    let (index, tokens) = (configurations.loaded(), calling_tokens(symbol));
    if tokens.is_empty() {
        return Ok(());
    }
    configurations.cover(named, &tokens, unverified)?;
    // A target-typed `new` and an indexing can stand in a file that never names the type.
    let anywhere = if symbol.is(Subkind::Constructor) { ["new(", "new ("].map(str::to_owned).into() } else { tokens };
    let mut wanted = Vec::new();
    for &project in &reach.scope.projects {
        let conditional = index
            .compiled_documents(project)?
            .iter()
            .filter(|document| document.text.find_word("endif").next().is_some());
        wanted
            .extend(conditional.map(|document| (project, document.path.as_path(), Need::declarations([&symbol.name]))));
    }
    configurations.cover(&index.read_files(wanted)?, &anywhere, unverified)
}

/// Razor passes what a component's tag holds as `ChildContent`, whether or not a tag says so.
pub(super) fn doubt_child_content(index: &Index<'_>, survey: &Survey, unverified: &mut Places) {
    let is_it = |symbol: &&Symbol| symbol.name == "ChildContent" && markup::is_parameter(symbol);
    let Some(owner) = survey.family.iter().find(is_it).and_then(Symbol::container) else { return };
    for file in &survey.files[0] {
        let Some(markup) = markup::component_markup(index, file.document()) else { continue };
        let passed = file.document().text.find_word("\"ChildContent\"").count();
        let labelled = survey.tags.iter().filter(|tag| {
            tag.document().path == markup.path
                && tag.project() == file.project()
                && margins(&markup.text, tag.span).0.ends_with('<')
        });
        if passed > labelled.count() {
            let place = index.solution().location(file.project(), markup, Span::new(0, 0));
            unverified.add(place, format!("This file may give {} content without a tag, as ChildContent.", owner.name));
        }
    }
}

/// The arguments of a `params` collection go through its `Add`, and no fact says which overload each takes.
pub(super) fn doubt_params_collections(index: &Index<'_>, survey: &Survey, unverified: &mut Places) {
    let adders = survey.family.iter().filter(|member| member.name == "Add" && member.kind == SymbolKind::Method);
    for owner in adders.filter(|member| !member.is_library()).filter_map(Symbol::container) {
        let words = format!("params {}", owner.name);
        for project in index.reach_of([&owner]).projects {
            for document in index.solution().documents_of(project) {
                for bytes in document.text.find_word(&words) {
                    let place = index.solution().location(project, document, document.text.span_of(bytes));
                    unverified.add(place, "Calls may pass these arguments through Add.");
                }
            }
        }
    }
}
