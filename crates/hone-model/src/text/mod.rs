//! A file's text, and positions in it.
//!
//! Positions that cross a boundary are UTF-16 units, as in Roslyn, and are held in a [`Span`] or a `u32`.
//! A `usize` is always a byte offset into [`SourceText::as_str`].

mod edit;
mod encoding;
mod lines;

use std::ops::Range;
use std::sync::OnceLock;

pub use edit::TextEdit;
pub use encoding::Encoding;
use lines::LineIndex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Fingerprint;

// A stretch of text in UTF-16 units from the start of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    pub start: u32,
    pub length: u32,
}

impl Span {
    pub fn new(start: u32, length: u32) -> Self {
        Self { start, length }
    }

    pub fn between(start: u32, end: u32) -> Self {
        Self { start, length: end.saturating_sub(start) }
    }

    pub fn end(self) -> u32 {
        self.start.saturating_add(self.length)
    }

    pub fn contains(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end()
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }

    /// Whether the spans overlap or meet.
    pub fn touches(self, other: Span) -> bool {
        self.start <= other.end() && other.start <= self.end()
    }
}

/// A one-based line and column; columns count UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Immutable text that remembers how it was encoded.
#[derive(Debug)]
pub struct SourceText {
    text: String,
    encoding: Encoding,
    /// False if some bytes were invalid in the encoding, so that writing the text back would change them.
    is_lossless: bool,
    fingerprint: Fingerprint,
    lines: OnceLock<LineIndex>,
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.encoding == other.encoding
    }
}

impl SourceText {
    pub fn new(text: String, encoding: Encoding) -> Self {
        Self { fingerprint: Fingerprint::of(&text), text, encoding, is_lossless: true, lines: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Identifies the characters, whatever their encoding.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The span of the whole text.
    pub fn span(&self) -> Span {
        self.span_of(0..self.text.len())
    }

    /// The bytes of a span, cut off at the end of the text.
    pub fn bytes_of(&self, span: Span) -> Range<usize> {
        self.lines().to_byte(&self.text, span.start)..self.lines().to_byte(&self.text, span.end())
    }

    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        Span::between(self.lines().to_utf16(&self.text, bytes.start), self.lines().to_utf16(&self.text, bytes.end))
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[self.bytes_of(span)]
    }

    pub fn line_count(&self) -> u32 {
        self.lines().count()
    }

    /// The text of a one-based line without its line end; empty past the last line.
    pub fn line(&self, line: u32) -> &str {
        self.lines().bytes_of_line(&self.text, line).map_or("", |bytes| &self.text[bytes])
    }

    /// The span of a one-based line without its line end.
    pub fn line_span(&self, line: u32) -> Option<Span> {
        self.lines().bytes_of_line(&self.text, line).map(|bytes| self.span_of(bytes))
    }

    pub fn position(&self, offset: u32) -> Position {
        self.lines().position(offset)
    }

    /// The offset of a position, if the line exists and reaches that column.
    pub fn offset(&self, position: Position) -> Option<u32> {
        let line = self.line_span(position.line)?;
        let column = position.column.checked_sub(1)?;
        (column <= line.length).then(|| line.start + column)
    }

    /// Each place where `word` stands with no other part of a name joined to it.
    pub fn find_word<'a>(&'a self, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let (open_start, open_end) = (word.starts_with(is_word_part), word.ends_with(is_word_part));
        let starts = memchr::memmem::find_iter(self.text.as_bytes(), word).filter(|_| !word.is_empty());
        starts.map(|start| start..start + word.len()).filter(move |found| {
            !(open_start && self.text[..found.start].ends_with(is_word_part)
                || open_end && self.text[found.end..].starts_with(is_word_part))
        })
    }

    /// Whether a name may be written with an escape, as in `\u0054otal`, or with an invisible character inside.
    pub fn may_disguise_a_name(&self) -> bool {
        let text = self.as_str();
        let is_escaped_part = |at: usize| {
            let digits = match text.as_bytes().get(at + 1) {
                Some(b'u') => text.get(at + 2..at + 6),
                Some(b'U') => text.get(at + 2..at + 10),
                _ => None,
            };
            let character = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).and_then(char::from_u32);
            character.is_some_and(|it| is_word_part(it) || is_formatting(it) && text[..at].ends_with(is_word_part))
        };
        memchr::memchr_iter(b'\\', text.as_bytes()).any(is_escaped_part)
            || !text.is_ascii() && text.match_indices(is_formatting).any(|(at, _)| text[..at].ends_with(is_word_part))
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

/// Whether a character is one of the invisible ones, such as a soft hyphen, that the compiler drops from a name.
pub fn is_formatting(character: char) -> bool {
    matches!(
        character as u32,
        0xAD | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890 | 0x891 | 0x8E2 | 0x180E | 0x200B..=0x200F
            | 0x202A..=0x202E | 0x2060..=0x2064 | 0x2066..=0x206F | 0xFEFF | 0xFFF9..=0xFFFB
    )
}

/// Whether a character can be a part of a name: a letter, a digit, a combining mark or a connector such as `_`.
pub fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || unicode_ident::is_xid_continue(character) && !is_formatting(character)
}

#[cfg(test)]
mod tests;
