use std::ops::Range;

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use super::{SourceText, Span};

/// Replaces a span of the text as it was before any edit of the same batch.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

impl SourceText {
    /// Applies edits in any order; insertions at one offset keep theirs. Fails with the span of an edit that
    /// overlaps another or runs past the end.
    pub fn edited(&self, edits: &[TextEdit]) -> Result<SourceText, Span> {
        let mut edits: Vec<&TextEdit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let (mut text, mut copied, end) = (String::with_capacity(self.text.len()), 0, self.span().end());
        for edit in edits {
            let bytes = self.bytes_of(edit.span);
            if bytes.start < copied || edit.span.end() > end {
                return Err(edit.span);
            }
            text.push_str(&self.text[copied..bytes.start]);
            text.push_str(&edit.text);
            copied = bytes.end;
        }
        text.push_str(&self.text[copied..]);
        Ok(Self { is_lossless: self.is_lossless, ..Self::new(text, self.encoding) })
    }

    /// The line end that most of the file uses.
    pub fn line_end(&self) -> &'static str {
        let windows_ends = self.text.matches("\r\n").count();
        if windows_ends * 2 > self.text.matches('\n').count() { "\r\n" } else { "\n" }
    }

    /// `text` with the line ends of this file.
    pub fn with_own_line_ends(&self, text: &str) -> String {
        text.replace("\r\n", "\n").replace('\n', self.line_end())
    }

    /// Small edits that turn this text into `target`, line ends aside: lines keep theirs and new lines take the file's.
    pub fn edits_towards(&self, target: &str) -> Vec<TextEdit> {
        let old_lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let new_lines: Vec<&str> = target.split_inclusive('\n').collect();
        let mut starts = vec![0];
        for line in &old_lines {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        let old_keys: Vec<_> = old_lines.iter().map(|line| without_line_end(line)).collect();
        let new_keys: Vec<_> = new_lines.iter().map(|line| without_line_end(line)).collect();
        let line_end = self.line_end();
        let mut edits = Vec::new();
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
            let (tag, old, new) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                continue;
            }
            let ends_alike = |(old, new): (usize, usize)| old_keys[old].1 == new_keys[new].1;
            if old.len() == new.len() && old.clone().zip(new.clone()).all(ends_alike) {
                for (old, new) in old.zip(new) {
                    edits.push(self.narrowed(starts[old]..starts[old] + old_keys[old].0.len(), new_keys[new].0));
                }
            } else {
                let lines = new_keys[new].iter().flat_map(|&(line, ends)| [line, if ends { line_end } else { "" }]);
                edits.push(self.narrowed(starts[old.start]..starts[old.end], &lines.collect::<String>()));
            }
        }
        edits.retain(|edit| edit.span.length > 0 || !edit.text.is_empty());
        edits
    }

    /// The replacement of `bytes` by `new`, less what both begin and end with.
    fn narrowed(&self, bytes: Range<usize>, new: &str) -> TextEdit {
        let old = &self.text[bytes.clone()];
        let prefix = shared_bytes(old.chars(), new.chars());
        let suffix = shared_bytes(old[prefix..].chars().rev(), new[prefix..].chars().rev());
        TextEdit::new(self.span_of(bytes.start + prefix..bytes.end - suffix), &new[prefix..new.len() - suffix])
    }
}

/// A line's content, and whether it had a line end.
fn without_line_end(line: &str) -> (&str, bool) {
    match line.strip_suffix('\n') {
        Some(content) => (content.trim_suffix('\r'), true),
        None => (line, false),
    }
}

fn shared_bytes(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(character, _)| character.len_utf8()).sum()
}
