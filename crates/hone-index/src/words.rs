//! Which files of a project hold which word. This only narrows what the compiler is asked; it never answers.

use std::ops::Range;

use hone_model::{Document, Fingerprint, SourceText, is_formatting, is_word_part};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Stands for every word, in a file that spells a letter with an escape, as in `\u0054otal`, or hides a character in a word.
const ANY_WORD: u32 = 0;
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

/// The hash of a word and then the position of a file, both big-endian, in order. It is searched as it is stored.
pub(crate) struct Words(Vec<[u8; 8]>);

impl Words {
    /// Reads only the files that an earlier version of the project does not have.
    pub(crate) fn new(texts: &[&SourceText], earlier: Option<(&[Document], &Words)>) -> Self {
        let (documents, known) = earlier.map_or((&[][..], &[][..]), |(documents, words)| (documents, &words.0[..]));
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
        entries.sort_by_key(|entry| u64::from_be_bytes(*entry));
        entries.dedup();
        Self(entries)
    }

    /// The positions of the files that may hold a token, in order.
    pub(crate) fn holders_of(&self, token: &Token<'_>, documents: &[Document]) -> Vec<usize> {
        let mut found: Vec<_> = match token.first_word {
            Some(hash) => self.positions(hash).collect(),
            None => (0..documents.len()).collect(),
        };
        if token.needs_scan {
            found.retain(|&position| documents[position].text.find_word(token.text).next().is_some());
        }
        found.extend(self.positions(ANY_WORD));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether a file may hold the token's first word, written without escapes.
    pub(crate) fn spells(&self, token: &Token<'_>) -> bool {
        token.first_word.is_none_or(|hash| self.positions(hash).next().is_some())
    }

    fn positions(&self, hash: u32) -> impl Iterator<Item = usize> {
        let rest = &self.0[self.0.partition_point(|entry| hash_in(entry) < hash)..];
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
    let is_disguised = may_escape_a_letter(text.as_str()) || may_hide_a_character(text.as_str());
    distinct.into_iter().map(hash).chain(is_disguised.then_some(ANY_WORD))
}

fn may_hide_a_character(text: &str) -> bool {
    !text.is_ascii() && text.match_indices(is_formatting).any(|(at, _)| text[..at].ends_with(is_word_part))
}

fn may_escape_a_letter(text: &str) -> bool {
    memchr::memchr_iter(b'\\', text.as_bytes()).any(|at| {
        let digits = match text.as_bytes().get(at + 1) {
            Some(b'u') => text.get(at + 2..at + 6),
            Some(b'U') => text.get(at + 2..at + 10),
            _ => None,
        };
        digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .and_then(char::from_u32)
            .is_some_and(is_word_part)
    })
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_flattened())
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.as_chunks().0.to_vec()))
    }
}
