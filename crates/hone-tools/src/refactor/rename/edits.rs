//! The text that a rename changes.

use std::collections::BTreeSet;

use hone_plugin::index::{File, Roles};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{DocumentKind, Result, Span};
use hone_plugin::roslyn::MentionKind;

use super::{Renaming, Request};
use crate::refactor::configurations::Configurations;
use crate::refactor::names;
use crate::refactor::objections::Objections;
use crate::refactor::rewrite::{Piece, Rewrite};
use crate::refactor::survey::describe;

/// Respells each declaration and use, and spells out the names that were inferred from the old one. Returns
/// whether a tuple infers one.
pub(super) fn plan(configurations: &Configurations<'_>, renaming: &Renaming, rewrite: &mut Rewrite) -> Result<bool> {
    let (survey, mut infers_tuple) = (&renaming.survey, false);
    for tag in &survey.tags {
        rewrite.replace(tag, vec![Piece::Token(renaming.new.clone())]);
    }
    let uses = survey.uses.iter().map(|(_, found)| (found.location(), found.roles));
    for (place, roles) in survey.declarations.iter().map(|declared| (declared.location(), Roles::empty())).chain(uses) {
        if !place.document().is_intermediate {
            rewrite.replace(&place, vec![Piece::Token(respelled(&place, roles, renaming))]);
        }
    }
    for (position, index) in configurations.all().enumerate() {
        let inferring =
            survey.uses.iter().filter(|(at, found)| *at == position && found.roles.contains(Roles::INFERS_NAME));
        let inferring: Vec<_> =
            inferring.map(|(_, found)| found).filter(|found| !found.location().document().is_intermediate).collect();
        for (found, mention) in
            inferring.iter().zip(describe(index, inferring.iter().map(|found| (&found.file, found.span)))?)
        {
            infers_tuple |= mention.is_in_tuple;
            let (Some(start), place) = (mention.infers_at, found.location()) else { continue };
            let label = format!("{}{} ", found.text(), if mention.is_in_tuple { ":" } else { " =" });
            rewrite.insert(&place, place.span.start.saturating_sub(found.span.start - start), label);
        }
    }
    Ok(infers_tuple)
}

fn respelled(place: &Location, roles: Roles, renaming: &Renaming) -> String {
    let pair = renaming.pairs().into_iter().find(|(old, _)| *old == names::value_of(place.text()));
    let short = || names::without_attribute_suffix(&renaming.new).unwrap_or(&renaming.new);
    let name = pair.as_ref().map_or_else(short, |(_, new)| new);
    let text = &place.document().text;
    // `<param name="class">` takes no `@`, though a `cref` does.
    let before = text.as_str()[..text.bytes_of(place.span).start].trim_end_matches(['"', '\'', '=', ' ']);
    if roles.contains(Roles::DOCUMENTATION) && before.ends_with("name") {
        name.to_owned()
    } else {
        names::escaped(name)
    }
}

/// Renames in comments and strings, and renames files, as far as the request asks.
pub(super) fn plan_options(
    configurations: &Configurations<'_>,
    renaming: &Renaming,
    request: &Request,
    rewrite: &mut Rewrite,
    objections: &mut Objections,
) -> Result<()> {
    if request.rename_in_comments || request.rename_in_strings {
        for (index, files) in configurations.all().zip(&renaming.survey.files) {
            let words = words_in(files, &renaming.old);
            for ((file, span), mention) in words.iter().zip(describe(index, words.iter().copied())?) {
                let is_wanted = match mention.kind {
                    MentionKind::Comment => request.rename_in_comments,
                    MentionKind::String => request.rename_in_strings,
                    MentionKind::Other => false,
                };
                if is_wanted {
                    rewrite.replace(&file.location(*span), vec![Piece::Text(renaming.new.clone())]);
                }
            }
        }
    }
    let types = renaming.survey.declarations.iter().filter(|declared| request.rename_file && declared.symbol.is_type());
    for place in types.map(|declared| declared.location()).filter(|place| !place.document().is_intermediate) {
        let path = &place.document().path;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(rest) = name.strip_prefix(&renaming.old).filter(|rest| !rest.starts_with(names::is_word_part)) else {
            continue;
        };
        let new_path = path.with_file_name(format!("{}{rest}", renaming.new));
        let solution = configurations.loaded().solution();
        if solution.document(&new_path).is_some() {
            objections.conflicts.add(place, format!("{} already exists.", solution.display_path(&new_path)));
        } else if solution.document(&path.with_extension("")).is_none() {
            // Code behind markup keeps the markup's name.
            rewrite.set_fate(path, Some(new_path));
        }
    }
    Ok(())
}

/// Each place where a word stands in a source file, once.
pub(super) fn words_in<'a>(files: &'a [File], word: &'a str) -> Vec<(&'a File, Span)> {
    let written =
        files.iter().filter(|file| file.document().kind == DocumentKind::Source && !file.document().is_intermediate);
    let words = written.flat_map(|file| {
        let text = &file.document().text;
        text.find_name(word).map(move |bytes| (file, text.span_of(bytes)))
    });
    let mut seen = BTreeSet::new();
    let active = words.filter(|(file, span)| !file.inactive().iter().any(|gap| gap.covers(*span)));
    active.filter(|(file, span)| seen.insert((&file.document().path, *span))).collect()
}
