//! Which files of a project hold which word. This only narrows what the compiler is asked; it never answers.

use std::ops::Range;

use hone_model::{Document, Fingerprint, SourceText, is_word_part};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// Of all `new` keywords, only a target-typed one has facts of its own, so only that one counts as a word.
const NEW: &str = "new";

/// A token, ready to be looked up in many projects.
pub(crate) struct Token<'a> {
    text: &'a str,
    first_word: Option<u32>,
    needs_scan: bool,
}

impl<'a> Token<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let first = words_of(text).next();
        Self { text, first_word: first.map(hash), needs_scan: first != Some(text) }
    }
}

/// The first words of many tokens.
pub(crate) struct Tokens(FxHashSet<Option<u32>>);

impl Tokens {
    pub(crate) fn new<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        Self(texts.into_iter().map(|text| Token::new(text).first_word).collect())
    }
}

/// The hash of a word and then the position of a file, both big-endian, in order. It is searched as it is stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Words(#[serde(with = "serde_bytes")] Vec<u8>);

impl Words {
    /// Reads only the files that an earlier version of the project does not have.
    pub(crate) fn new(texts: &[&SourceText], earlier: Option<(&[Document], &Words)>) -> Self {
        let (documents, known) = earlier.map_or((&[][..], &[][..]), |(documents, words)| (documents, words.entries()));
        let mut unclaimed: FxHashMap<_, _> = documents.iter().map(|it| it.text.fingerprint()).zip(0usize..).collect();
        let (mut moves, mut unread) = (vec![None; documents.len()], Vec::new());
        for (position, text) in texts.iter().enumerate() {
            match unclaimed.remove(&text.fingerprint()) {
                Some(old) => moves[old] = Some(position),
                None => unread.push(position),
            }
        }
        let moved = |old: &[u8; 8]| Some(entry(hash_in(old), moves[position_in(old)]?));
        let mut entries: Vec<_> = known.iter().filter_map(moved).collect();
        let read = |at: usize| hashes_of(texts[at]).map(move |hash| entry(hash, at));
        entries.par_extend(unread.into_par_iter().flat_map_iter(read));
        Self::in_order(entries)
    }

    /// From a list of names for each file, which hides nothing. A file without one keeps its earlier words.
    pub(crate) fn listed<'a>(lists: &[Option<&'a str>], earlier: Option<&Words>) -> Self {
        let known = earlier.map_or(&[][..], Words::entries).iter().copied();
        let kept = known.filter(|old| lists.get(position_in(old)).is_some_and(Option::is_none));
        let read = |(at, list): (usize, &Option<&'a str>)| {
            words_of(list.unwrap_or_default()).map(move |word| entry(hash(word), at))
        };
        Self::in_order(kept.chain(lists.iter().enumerate().flat_map(read)).collect())
    }

    fn in_order(mut entries: Vec<[u8; 8]>) -> Self {
        entries.sort_by_key(|entry| u64::from_be_bytes(*entry));
        entries.dedup();
        entries.shrink_to_fit();
        Self(entries.into_flattened())
    }

    fn entries(&self) -> &[[u8; 8]] {
        self.0.as_chunks().0
    }

    /// The positions of the files that may hold a token, in order.
    pub(crate) fn holders_of(&self, token: &Token<'_>, documents: &[Document]) -> Vec<usize> {
        let mut found = self.holders_of_start(token, documents.len());
        if token.needs_scan {
            found.retain(|&position| documents[position].text.find_word(token.text).next().is_some());
        }
        found
    }

    /// The positions of those of `count` files that may hold the token's first word.
    pub(crate) fn holders_of_start(&self, token: &Token<'_>, count: usize) -> Vec<usize> {
        token.first_word.map_or_else(|| (0..count).collect(), |hash| self.positions(hash).collect())
    }

    /// The same for any of many tokens, in one pass and with repeats.
    pub(crate) fn holders_of_any(&self, tokens: &Tokens, count: usize) -> Vec<usize> {
        if tokens.0.contains(&None) {
            return (0..count).collect();
        }
        self.entries().iter().filter(|entry| tokens.0.contains(&Some(hash_in(entry)))).map(position_in).collect()
    }

    /// Whether a file may hold the token's first word.
    pub(crate) fn spells(&self, token: &Token<'_>) -> bool {
        token.first_word.is_none_or(|hash| self.positions(hash).next().is_some())
    }

    fn positions(&self, hash: u32) -> impl Iterator<Item = usize> {
        let rest = &self.entries()[self.entries().partition_point(|entry| hash_in(entry) < hash)..];
        rest.iter().take_while(move |entry| hash_in(entry) == hash).map(position_in)
    }
}

fn hash(word: &str) -> u32 {
    Fingerprint::of(word).to_u64() as u32
}

fn entry(hash: u32, position: usize) -> [u8; 8] {
    (u64::from(hash) << 32 | position as u64).to_be_bytes()
}

fn hash_in(entry: &[u8; 8]) -> u32 {
    (u64::from_be_bytes(*entry) >> 32) as u32
}

fn position_in(entry: &[u8; 8]) -> usize {
    u64::from_be_bytes(*entry) as u32 as usize
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word_part(letter)).filter(|word| !word.is_empty())
}

fn hashes_of(text: &SourceText) -> impl Iterator<Item = u32> {
    let mut distinct: FxHashSet<_> = words_of(text.as_str()).collect();
    // A comment may stand before the parenthesis, and `@new` is a name like any other.
    let has_facts = |found: Range<usize>| {
        text.as_str()[found.end..].trim_start().starts_with(['(', '/', '#'])
            || text.as_str()[..found.start].ends_with('@')
    };
    if !text.find_word(NEW).any(has_facts) {
        distinct.remove(NEW);
    }
    distinct.into_iter().map(hash).chain(text.disguised_names().map(|(_, name)| hash(name)))
}
