//! Route templates, through which ASP.NET Core fills the parameter that bears a name.

use std::ops::Range;

use hone_plugin::index::{Index, Roles, SymbolKind};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{Result, Span};

use super::Renaming;
use crate::refactor::markup;
use crate::refactor::objections::Places;

pub(super) fn doubt(index: &Index<'_>, renaming: &Renaming, unverified: &mut Places) -> Result<()> {
    let (survey, symbol) = (&renaming.survey, &renaming.survey.family[0]);
    // Stretches of text, each with what a line must hold to be a route.
    let mut stretches = Vec::<(Location, &[&str])>::new();
    if markup::is_parameter(symbol) {
        let owners = symbol.container().map(|owner| index.declarations(&owner)).transpose()?;
        for found in owners.iter().flatten() {
            if let Some(page) = markup::component_markup(index, found.file.document()) {
                stretches.push((index.solution().location(found.file.project(), page, page.text.span()), &["@page "]));
            }
        }
    }
    let declared = survey.uses.iter().filter(|(at, found)| *at == 0 && found.roles.contains(Roles::DECLARATION));
    for (_, found) in declared.filter(|_| symbol.kind == SymbolKind::Parameter) {
        let text = &found.file.document().text;
        if symbol.site.is_some() {
            let call = text.as_str()[..text.bytes_of(found.span).start].rsplit(';').next().unwrap_or_default();
            let start = found.span.start - call.encode_utf16().count() as u32;
            stretches.push((found.file.location(Span::between(start, found.span.start)), &[".Map"]));
        }
        // The attributes of the method and of its class.
        for owner in symbol.containers().take(2).filter(|_| symbol.site.is_none()) {
            let headers = index.declarations(&owner)?.into_iter();
            stretches.extend(headers.map(|it| {
                (it.file.location(Span::between(it.span.start, it.name_span.start)), &["Route(", "Http"][..])
            }));
        }
    }
    for (stretch, signs) in
        stretches.iter().filter(|(stretch, signs)| signs.iter().any(|it| stretch.text().contains(it)))
    {
        let text = &stretch.document().text;
        let start = text.bytes_of(stretch.span).start;
        for bytes in placeholders(stretch.text(), &renaming.old) {
            let place = stretch.at(text.span_of(start + bytes.start..start + bytes.end));
            if !stretch.document().is_razor() || place.source_line().starts_with(signs[0]) {
                unverified.add(place, "This route fills the parameter by its name.");
            }
        }
    }
    Ok(())
}

/// Where a name stands as in `{id}`, `{id:int}` or `{*id}`, in any case.
fn placeholders<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    text.match_indices('{').filter_map(move |(brace, _)| {
        let start = text.len() - text[brace + 1..].trim_start_matches('*').len();
        let (word, rest) = text[start..].split_at_checked(name.len())?;
        (word.eq_ignore_ascii_case(name) && rest.starts_with(['}', ':', '?', '='])).then_some(start..start + name.len())
    })
}
