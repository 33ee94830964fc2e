//! Changes a declaration's parameters and their documentation.

use hone_plugin::index::File;
use hone_plugin::model::{DocumentKind, Span};
use hone_plugin::roslyn::{DocumentationElement, List, ListKind};

use super::layout::{Entry, relist};
use super::slots::{Slot, Slots};
use crate::refactor::objections::Places;
use crate::refactor::rewrite::{Piece, Rewrite};
use crate::refactor::written::{Written, margins, whole_lines};

pub(super) fn plan(
    file: &File,
    token: Span,
    list: Option<List>,
    slots: &Slots<'_>,
    rewrite: &mut Rewrite,
    conflicts: &mut Places,
) {
    let place = file.written_location(token);
    if place.document().kind == DocumentKind::Generated {
        return;
    }
    let list = list.filter(|list| list.items.len() == slots.symbol.parameters.len());
    let Some((written, list)) = list.and_then(|list| Some((Written::around(file, token, list.inside)?, list))) else {
        return conflicts.add(place, "This declaration has other parameters, or is not written here.");
    };
    let entry = |slot: &Slot<'_>| match slot {
        Slot::Kept(position, _) => Entry::Old(*position, None),
        Slot::Added(added) => Entry::New(added.declaration(list.kind == ListKind::Parameters)),
    };
    if let Err(reason) = relist(&written, &list, &slots.slots.iter().map(entry).collect::<Vec<_>>(), rewrite) {
        conflicts.add(place, reason);
    }
    if let Some(written) = list.documentation.first().and_then(|first| Written::around(file, token, first.span)) {
        plan_documentation(&written, &list, slots, rewrite);
    }
}

fn plan_documentation(written: &Written, list: &List, slots: &Slots<'_>, rewrite: &mut Rewrite) {
    let text = written.text();
    let position_of = |element: &DocumentationElement| list.items.iter().position(|item| item.name == element.name);
    let tagged = |tag: &'static str| list.documentation.iter().filter(move |element| element.tag == tag);
    let elements: Vec<_> = tagged("param").filter(|element| position_of(element).is_some()).collect();
    // A reference to a parameter that goes becomes plain code.
    let stale: Vec<_> = tagged("paramref")
        .filter(|element| position_of(element).is_some_and(|position| !slots.keeps(position)))
        .collect();
    let as_code = |element: &DocumentationElement| format!("<c>{}</c>", element.name.as_deref().unwrap_or_default());
    for element in &stale {
        rewrite.replace(&written.at(element.span), vec![Piece::Text(as_code(element))]);
    }
    let copy = |element: &&DocumentationElement| {
        let own = written.at(element.span).text().to_owned();
        stale.iter().fold(own, |copy, stale| copy.replace(written.at(stale.span).text(), &as_code(stale)))
    };
    let describe = |slot: &Slot<'_>| match slot {
        Slot::Kept(position, _) => elements.iter().find(|element| position_of(element) == Some(*position)).map(copy),
        Slot::Added(added) => Some(format!("<param name=\"{}\"></param>", added.name)),
    };
    let mut wanted = slots.slots.iter().filter_map(describe);
    let Some(last) = elements.last().copied().or_else(|| tagged("summary").next().filter(|_| list.items.is_empty()))
    else {
        return;
    };
    for element in &elements {
        let place = written.at(element.span);
        match wanted.next() {
            Some(new) if new == place.text() => {}
            Some(new) => drop(rewrite.replace(&place, vec![Piece::Text(new)])),
            None => {
                let (before, after) = margins(text, place.span);
                let is_alone = before.trim_matches([' ', '\t', '/', '*']).is_empty() && after.trim().is_empty();
                rewrite
                    .replace(&place.at(if is_alone { whole_lines(text, place.span) } else { place.span }), Vec::new());
            }
        }
    }
    let place = written.at(last.span);
    let (before, _) = margins(text, place.span);
    let prefix = &before[..before.len() - before.trim_start_matches([' ', '\t', '/', '*']).len()];
    let separator = if prefix.contains("/**") { " ".to_owned() } else { format!("{}{prefix}", text.line_end()) };
    let rest: String = wanted.flat_map(|element| [separator.clone(), element]).collect();
    if !rest.is_empty() {
        rewrite.insert(&place, place.span.end(), rest);
    }
}
