//! Ways to keep a name's meaning where a rename would let another symbol capture it. The proof judges each.

use std::collections::BTreeSet;
use std::ops::Range;

use hone_plugin::index::{Index, Roles, SymbolKind, Traits};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{DocumentKind, Result};
use hone_plugin::roslyn::{Point, RunRenamer};
use similar::{Algorithm, DiffTag};

use super::Renaming;
use crate::refactor::names::{self, is_word_part};
use crate::refactor::proof::Rebinding;
use crate::refactor::rewrite::{Piece, Rewrite};

/// Puts `this.`, a type or a namespace before each name. This is quick, and reaches markup and inactive branches.
pub(super) fn by_qualifying(rewrite: &Rewrite, rebindings: &[Rebinding], from_root: bool) -> Option<Rewrite> {
    let mut qualified = rewrite.clone();
    for rebinding in rebindings {
        qualified.insert(&rebinding.place, rebinding.place.span.start, qualifier(rebinding, from_root)?);
    }
    Some(qualified)
}

fn qualifier(rebinding: &Rebinding, from_root: bool) -> Option<String> {
    let cannot = Roles::QUALIFIED | Roles::DECLARATION | Roles::ARGUMENT_NAME | Roles::THROUGH_ALIAS | Roles::UNBOUND;
    let symbol = rebinding.was.iter().find(|symbol| !symbol.is_named_after_type())?;
    if rebinding.roles.intersects(cannot) || symbol.documentation_id.is_none() {
        return None;
    }
    let is_static =
        symbol.is_type() || symbol.kind == SymbolKind::Namespace || symbol.has(Traits::STATIC | Traits::CONST);
    if !is_static && !rebinding.roles.contains(Roles::DOCUMENTATION) {
        return Some("this.".to_owned());
    }
    let Some(owner) = symbol.container() else { return Some("global::".to_owned()) };
    if from_root {
        return Some(format!("global::{}.", owner.display));
    }
    let outside = owner.container().filter(|_| owner.is_type()).map_or(0, |outer| outer.display.len() + 1);
    Some(format!("{}.", owner.display.get(outside..)?))
}

/// Adds what Roslyn's `Renamer` writes besides the new name, such as a cast or a static call of an extension.
pub(super) fn by_renamer(
    index: &Index<'_>,
    renaming: &Renaming,
    rewrite: &Rewrite,
    rebindings: &[Rebinding],
) -> Result<Option<Rewrite>> {
    let is_source = |place: &Location| place.document().kind == DocumentKind::Source;
    // Nothing written around a declaration, a local or a parameter changes what it means.
    let has_hope = |rebinding: &Rebinding| {
        is_source(&rebinding.place)
            && !rebinding.roles.contains(Roles::DECLARATION)
            && rebinding.was.iter().any(|symbol| symbol.documentation_id.is_some())
    };
    let Some(definition) = renaming.survey.definitions().find(is_source).filter(|_| rebindings.iter().all(has_hope))
    else {
        return Ok(None);
    };
    let point =
        Point { project: definition.project(), path: &definition.document().path, offset: definition.span.start };
    let texts = index.ask(&RunRenamer { point, new_name: &renaming.new })?;
    let names = renaming.survey.spellings.iter().cloned().chain(renaming.new_spellings()).collect();
    let (mut resolved, mut seen, mut is_changed) = (rewrite.clone(), BTreeSet::new(), false);
    for Rebinding { place, .. } in rebindings.iter().filter(|it| seen.insert(&it.place.document().path)) {
        let text = &place.document().text;
        let additions = texts.get(&place.document().path).and_then(|theirs| additions(text.as_str(), theirs, &names));
        let Some(additions) = additions else { return Ok(None) };
        for (bytes, new) in additions {
            is_changed = true;
            match text.span_of(bytes) {
                span if span.length == 0 => resolved.insert(place, span.start, new),
                span => drop(resolved.replace(&place.at(span), vec![Piece::Text(new)])),
            }
        }
    }
    Ok(is_changed.then_some(resolved))
}

/// How `new` differs from `old`, apart from `names` and white space. `None` if it drops a word, or if one of `names`
/// comes, goes or moves, which the proof could not follow.
fn additions(old: &str, new: &str, names: &names::Names) -> Option<Vec<(Range<usize>, String)>> {
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let keys = |text: &'_ str, tokens: &[Range<usize>]| -> Vec<Option<String>> {
        let words = tokens.iter().map(|token| &text[token.clone()]);
        words.map(|word| (!names.contains(&*names::value_of(word))).then(|| word.to_owned())).collect()
    };
    let (old_keys, new_keys) = (keys(old, &old_tokens), keys(new, &new_tokens));
    // From one token's start to the next one's, so that white space goes with what it follows.
    let bytes = |tokens: &[Range<usize>], range: &Range<usize>, end: usize| {
        let start_of = |position: usize| tokens.get(position).map_or(end, |token| token.start);
        start_of(range.start)..start_of(range.end)
    };
    let (mut additions, mut dropped, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (tag, from, to) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            additions.push((bytes(&old_tokens, &from, old.len()), new[bytes(&new_tokens, &to, new.len())].to_owned()));
            dropped.extend(&old_keys[from]);
            added.extend(&new_keys[to]);
        }
    }
    let is_kept =
        |key: &&Option<String>| key.as_ref().is_some_and(|word| !word.starts_with(is_word_part) || added.contains(key));
    (added.iter().all(|key| key.is_some()) && dropped.iter().all(is_kept)).then_some(additions)
}

/// Words, and each other character that is not white space.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_part = |character| is_word_part(character) || character == '@' || character == '\\';
    let mut tokens = Vec::<Range<usize>>::new();
    for (at, character) in text.char_indices().filter(|(_, character)| !character.is_whitespace()) {
        match tokens.last_mut().filter(|_| is_part(character) && text[..at].ends_with(is_part)) {
            Some(word) => word.end = at + character.len_utf8(),
            None => tokens.push(at..at + character.len_utf8()),
        }
    }
    tokens
}
