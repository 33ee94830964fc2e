//! Stretches of code, found where a person wrote them.

use hone_plugin::index::File;
use hone_plugin::model::reply::Location;
use hone_plugin::model::{SourceText, Span};

/// Carries spans near a token of a compiled file over to the file that the token was written in.
pub(super) struct Written {
    pub token: Location,
    compiled_start: u32,
}

impl Written {
    /// `None` unless all of `extent` is there too, which it need not be if the file was generated from markup.
    pub fn around(file: &File, token: Span, extent: Span) -> Option<Self> {
        let written = Self { token: file.written_location(token), compiled_start: token.start };
        let whole = Span::between(token.start.min(extent.start), token.end().max(extent.end()));
        let is_there = written.at(whole).text() == file.document().text.slice(whole);
        (is_there && !written.token.document().is_intermediate).then_some(written)
    }

    pub fn at(&self, span: Span) -> Location {
        let start = (span.start + self.token.span.start).saturating_sub(self.compiled_start);
        self.token.at(Span::new(start, span.length))
    }

    pub fn text(&self) -> &SourceText {
        &self.token.document().text
    }
}

/// The text of a span's first line before it, and of its last line after it.
pub(super) fn margins(text: &SourceText, span: Span) -> (&str, &str) {
    let line = |offset| text.line_span(text.position(offset).line).unwrap_or(span);
    (
        text.slice(Span::between(line(span.start).start, span.start)),
        text.slice(Span::between(span.end(), line(span.end()).end())),
    )
}

/// A span grown to whole lines, with the last one's line end.
pub(super) fn whole_lines(text: &SourceText, span: Span) -> Span {
    let start = text.line_span(text.position(span.start).line).map_or(span.start, |line| line.start);
    let end = text.line_span(text.position(span.end()).line + 1).map_or(text.span().end(), |line| line.start);
    Span::between(start, end)
}
