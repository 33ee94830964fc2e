//! Rewrites a bracketed list in the layout that it has.

use hone_plugin::model::Span;
use hone_plugin::roslyn::{List, ListKind};

use crate::refactor::rewrite::{Piece, Rewrite};
use crate::refactor::written::{Written, margins};

/// An item of the new list.
#[derive(PartialEq)]
pub(super) enum Entry {
    /// The old item at a position, after a label if it needs one.
    Old(usize, Option<String>),
    New(String),
}

/// Fails with the reason if the list cannot be rewritten.
pub(super) fn relist(
    written: &Written,
    list: &List,
    entries: &[Entry],
    rewrite: &mut Rewrite,
) -> Result<(), &'static str> {
    let is_same = |(position, entry): (usize, &Entry)| *entry == Entry::Old(position, None);
    if entries.len() == list.items.len() && entries.iter().enumerate().all(is_same) {
        return Ok(());
    }
    let (text, inside) = (written.text(), written.at(list.inside));
    let (mut items, mut gaps, mut end) = (Vec::new(), Vec::new(), inside.span.start);
    for item in &list.items {
        let mut span = written.at(item.span).span;
        let gap = text.slice(Span::between(end, span.start));
        // A comment before an item on its line belongs to it.
        let last_line = gap.rsplit('\n').next().unwrap_or(gap);
        if let Some(comment) =
            last_line.rfind("/*").map(|start| &last_line[start..]).filter(|comment| comment.trim_end().ends_with("*/"))
        {
            span = Span::between(span.start - comment.encode_utf16().count() as u32, span.end());
        }
        gaps.push(text.slice(Span::between(end, span.start)));
        items.push(span);
        end = span.end();
    }
    gaps.push(text.slice(Span::between(end, inside.span.end())));
    if gaps.iter().any(|gap| gap.lines().any(|line| line.trim_start().starts_with('#'))) {
        return Err("A directive divides this list.");
    }
    let between = gaps.get(1..gaps.len() - 1).unwrap_or_default();
    let is_plain = |gap: &&str| gap.trim() == ",";
    let usual = match (between.iter().copied().rfind(is_plain), items.last()) {
        (Some(gap), _) => gap.to_owned(),
        (None, Some(&last)) if gaps[gaps.len() - 2].contains('\n') => {
            format!(",{}{}", text.line_end(), margins(text, last).0)
        }
        (None, _) => ", ".to_owned(),
    };
    let mut pieces = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        // A comment after an item goes where the item does. Other gaps stay where they are.
        let mut commented = None;
        match entry {
            Entry::Old(old, label) => {
                pieces.extend(label.iter().map(|label| Piece::Text(format!("{label}: "))));
                pieces.push(Piece::Moved(items[*old]));
                commented = between.get(*old).copied().filter(|gap| !is_plain(gap));
            }
            Entry::New(new) => pieces.push(Piece::Text(text.with_own_line_ends(new))),
        }
        let gap = if position + 1 == entries.len() {
            commented.map_or_default(|gap| gap.replacen(',', "", 1))
        } else {
            commented.or(between.get(position).copied().filter(is_plain)).unwrap_or(&usual).to_owned()
        };
        pieces.push(Piece::Text(gap));
    }
    let opening = match list.kind {
        ListKind::OmittedArguments => Some("("),
        ListKind::OmittedBaseCall => Some(" : base("),
        _ => None,
    };
    if let Some(opening) = opening {
        pieces.insert(0, Piece::Text(opening.to_owned()));
        pieces.push(Piece::Text(")".to_owned()));
    }
    let span = match (items.first(), entries.is_empty()) {
        (Some(_), true) => inside.span,
        (Some(first), false) => Span::between(first.start, end),
        (None, _) => Span::new(inside.span.start, 0),
    };
    if rewrite.replace(&inside.at(span), pieces) {
        Ok(())
    } else {
        Err("The projects that compile this need it changed in different ways.")
    }
}
