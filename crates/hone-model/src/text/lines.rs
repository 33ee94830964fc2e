use std::ops::Range;

use super::Position;

/// The characters that end a line in C#.
pub(super) const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Debug)]
pub(super) struct LineIndex {
    /// Where each line starts, in bytes and in UTF-16 units.
    starts: Vec<(u32, u32)>,
    is_ascii: bool,
}

impl LineIndex {
    pub(super) fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |index: usize| bytes[index] != b'\r' || bytes.get(index + 1) != Some(&b'\n');
        let mut starts = vec![(0, 0)];
        let is_ascii = text.is_ascii();
        if is_ascii {
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&index| ends_line(index));
            starts.extend(ends.map(|index| (index as u32 + 1, index as u32 + 1)));
        } else {
            let mut units = 0;
            for (index, character) in text.char_indices() {
                units += character.len_utf16() as u32;
                if LINE_ENDS.contains(&character) && ends_line(index) {
                    starts.push(((index + character.len_utf8()) as u32, units));
                }
            }
        }
        Self { starts, is_ascii }
    }

    pub(super) fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|&(_, units)| units <= offset);
        Position { line: line as u32, column: offset - self.starts[line - 1].1 + 1 }
    }

    pub(super) fn bytes_of_line(&self, text: &str, line: u32) -> Option<Range<usize>> {
        let start = self.starts.get(line.checked_sub(1)? as usize)?.0 as usize;
        let end = self.starts.get(line as usize).map_or(text.len(), |&(byte, _)| byte as usize);
        Some(start..start + text[start..end].trim_end_matches(LINE_ENDS).len())
    }

    pub(super) fn to_byte(&self, text: &str, offset: u32) -> usize {
        if self.is_ascii {
            return text.len().min(offset as usize);
        }
        let (start, mut units) = self.starts[self.position(offset).line as usize - 1];
        for (index, character) in text[start as usize..].char_indices() {
            if units >= offset {
                return start as usize + index;
            }
            units += character.len_utf16() as u32;
        }
        text.len()
    }

    pub(super) fn to_utf16(&self, text: &str, byte: usize) -> u32 {
        if self.is_ascii {
            return byte as u32;
        }
        let (start, units) = self.starts[self.starts.partition_point(|&(start, _)| start as usize <= byte) - 1];
        units + text[start as usize..byte].encode_utf16().count() as u32
    }
}
