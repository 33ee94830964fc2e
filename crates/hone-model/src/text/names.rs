//! Identifiers in text, as the compiler reads them.

use std::borrow::Cow;
use std::ops::Range;

use super::SourceText;

impl SourceText {
    /// Each place where `word` stands with no other part of a name joined to it.
    pub fn find_word<'a>(&'a self, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let (open_start, open_end) = (word.starts_with(is_word_part), word.ends_with(is_word_part));
        let starts = memchr::memmem::find_iter(self.as_str().as_bytes(), word).filter(|_| !word.is_empty());
        starts.map(|start| start..start + word.len()).filter(move |found| {
            !(open_start && self.as_str()[..found.start].ends_with(is_word_part)
                || open_end && self.as_str()[found.end..].starts_with(is_word_part))
        })
    }

    /// The names that may be written with an escape, as in `\u0054otal`, or with an invisible character inside.
    pub fn disguised_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let text = if self.may_disguise_a_name() { self.as_str() } else { "" };
        let tokens = text.split(|letter| letter != '\\' && !is_word_part(letter) && !is_formatting(letter));
        tokens.map(value_of).filter(|name| matches!(name, Cow::Owned(_)))
    }

    fn may_disguise_a_name(&self) -> bool {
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
}

/// The name that a token spells: without `@` and invisible characters, and with escapes such as `\u0054` read.
pub fn value_of(token: &str) -> Cow<'_, str> {
    let token = token.trim_prefix('@');
    if !token.contains(|character| character == '\\' || is_formatting(character)) {
        return token.into();
    }
    let mut parts = token.split('\\');
    let mut value = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (escape, rest) = part.split_at_checked(if part.starts_with('u') { 5 } else { 9 }).unwrap_or(("", part));
        value.extend(escape.get(1..).and_then(|digits| u32::from_str_radix(digits, 16).ok()).and_then(char::from_u32));
        value.push_str(rest);
    }
    value.replace(is_formatting, "").into()
}

/// Whether a character is one of the invisible ones, such as a soft hyphen, that the compiler drops from a name.
fn is_formatting(character: char) -> bool {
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
