//! Route templates, through which ASP.NET Core fills the parameter that bears a name.

use std::ops::Range;

use hone_plugin::index::{Declaration, Index, SymbolKind};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{Result, Span};

use super::Renaming;
use crate::refactor::markup;
use crate::refactor::objections::Places;
use crate::refactor::survey::Survey;

pub(super) fn doubt(index: &Index<'_>, renaming: &Renaming, unverified: &mut Places) -> Result<()> {
    for stretch in routes(index, &renaming.survey)? {
        let text = &stretch.document().text;
        let start = text.bytes_of(stretch.span).start;
        for bytes in placeholders(stretch.text(), &renaming.old) {
            let place = stretch.at(text.span_of(start + bytes.start..start + bytes.end));
            unverified.add(place, "This route fills the parameter by its name.");
        }
    }
    Ok(())
}

/// The stretches of text that hold a route to a parameter's page, action or endpoint.
fn routes(index: &Index<'_>, survey: &Survey) -> Result<Vec<Location>> {
    let (symbol, mut stretches) = (&survey.family[0], Vec::new());
    if let Some(owner) = symbol.container().filter(|_| markup::is_parameter(symbol)) {
        for found in index.declarations(&owner)? {
            let Some(page) = markup::component_markup(index, found.file.document()) else { continue };
            let lines = (1..=page.text.line_count()).filter_map(|line| page.text.line_span(line));
            stretches.extend(lines.map(|line| index.solution().location(found.file.project(), page, line)));
        }
        stretches.retain(|line| line.text().trim_start().starts_with("@page "));
    } else if symbol.kind == SymbolKind::Parameter && symbol.site.is_some() {
        // A lambda's route comes earlier in its statement.
        for place in survey.definitions() {
            let text = &place.document().text;
            let end = text.bytes_of(place.span).start;
            stretches.push(place.at(text.span_of(text.as_str()[..end].rfind(';').unwrap_or(0)..end)));
        }
        stretches.retain(|statement| statement.text().contains(".Map"));
    } else if symbol.kind == SymbolKind::Parameter {
        // The attributes of the method and of its class.
        for owner in symbol.containers().take(2) {
            let header = |it: &Declaration| it.file.location(Span::between(it.span.start, it.name_span.start));
            stretches.extend(index.declarations(&owner)?.iter().map(header));
        }
        stretches.retain(|header| header.text().contains("Route(") || header.text().contains("Http"));
    }
    Ok(stretches)
}

/// Where a name stands as in `{id}`, `{id:int}` or `{*id}`, in any case.
fn placeholders<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    text.match_indices('{').filter_map(move |(brace, _)| {
        let start = text.len() - text[brace + 1..].trim_start_matches('*').len();
        let (word, rest) = text[start..].split_at_checked(name.len())?;
        (word.eq_ignore_ascii_case(name) && rest.starts_with(['}', ':', '?', '='])).then_some(start..start + name.len())
    })
}
