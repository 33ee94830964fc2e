//! A file's text, and positions in it.
//!
//! Positions that cross a boundary are UTF-16 units, as in Roslyn, and are held in a [`Span`] or a `u32`.
//! A `usize` is always a byte offset into [`SourceText::as_str`].

mod edit;
mod encoding;
mod lines;
mod names;

use std::ops::Range;
use std::sync::OnceLock;

pub use edit::TextEdit;
pub use encoding::Encoding;
use lines::LineIndex;
pub use names::{is_word_part, value_of};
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
    disguises: OnceLock<names::Disguises>,
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.encoding == other.encoding
    }
}

impl SourceText {
    pub fn new(text: String, encoding: Encoding) -> Self {
        let (lines, disguises) = Default::default();
        Self { fingerprint: Fingerprint::of(&text), text, encoding, is_lossless: true, lines, disguises }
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

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

#[cfg(test)]
mod tests;
