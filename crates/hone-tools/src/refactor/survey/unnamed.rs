//! Places that depend on a symbol without any token that binds to it.

use hone_plugin::index::{Declaration, File, Need, Subkind, Symbol, SymbolKind};
use hone_plugin::model::Result;

use crate::refactor::configurations::Configurations;
use crate::refactor::names::Names;
use crate::refactor::objections::Places;
use crate::refactor::reach::Reach;
use crate::refactor::written::is_from_markup;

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

/// Razor passes a component's child content under a name in a string, from a tag or from no tag at all.
pub(super) fn doubt_child_content(declarations: &[Declaration], files: &[File], unverified: &mut Places) {
    for Declaration { symbol, .. } in declarations {
        let is_fragment = symbol.type_data(symbol.r#type).is_some_and(|data| data.display.contains("RenderFragment"));
        if !is_fragment || !symbol.attributes.iter().any(|name| name == "ParameterAttribute") {
            continue;
        }
        let literal = format!("\"{}\"", symbol.name);
        for file in files.iter().filter(|file| is_from_markup(file)) {
            let text = &file.document().text;
            if let Some(found) = text.find_word(&literal).next() {
                unverified
                    .add(file.location(text.span_of(found)), format!("Markup may pass child content as {literal}."));
            }
        }
    }
}
