//! Identifiers in text, as the compiler reads them.

use std::borrow::Cow;
use std::iter;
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

    /// Each place where `name` stands, plainly or in disguise.
    pub fn find_name<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let disguised = self.disguised_names().filter(move |(_, value)| *value == name);
        self.find_word(name).chain(disguised.map(|(bytes, _)| bytes))
    }

    /// The names that are written with an escape, as in `\u0054otal`, or with an invisible character inside.
    pub fn disguised_names(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let found = self.disguises.get_or_init(|| disguises_in(self.as_str()));
        found.iter().map(|(bytes, name)| (bytes.clone(), name.as_str()))
    }
}

pub(super) type Disguises = Box<[(Range<usize>, String)]>;

fn disguises_in(text: &str) -> Disguises {
    let disguises =
        |at: usize, letter| is_word_part(letter) || is_formatting(letter) && text[..at].ends_with(is_word_part);
    let is_escaped_part = |at: usize| escape_at(&text[at..]).is_some_and(|(letter, _)| disguises(at, letter));
    let has_any = memchr::memchr2_iter(b'\\', b'&', text.as_bytes()).any(is_escaped_part)
        || !text.is_ascii() && text.match_indices(is_formatting).any(|(at, _)| text[..at].ends_with(is_word_part));
    if !has_any {
        return Disguises::default();
    }
    let gaps = letters_of(text).filter(|&(_, letter)| !is_word_part(letter) && !is_formatting(letter));
    let (mut found, mut start) = (Vec::new(), 0);
    for gap in gaps.map(|(bytes, _)| bytes).chain(iter::once(text.len()..text.len())) {
        let token = text[start..gap.start].trim_start_matches(is_formatting);
        if let Cow::Owned(name) = value_of(token) {
            found.push((gap.start - token.len()..gap.start, name));
        }
        start = gap.end;
    }
    found.into()
}

/// The name that a token spells: without `@` and invisible characters, and with escapes such as `\u0054` read.
pub fn value_of(token: &str) -> Cow<'_, str> {
    let token = token.trim_prefix('@');
    if !token.contains(|character| matches!(character, '\\' | '&') || is_formatting(character)) {
        return token.into();
    }
    letters_of(token).map(|(_, letter)| letter).filter(|&letter| !is_formatting(letter)).collect()
}

/// Each character or escape, with what it stands for.
fn letters_of(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut end = 0;
    iter::from_fn(move || {
        let (start, rest) = (end, &text[end..]);
        let (letter, length) = escape_at(rest).or_else(|| rest.chars().next().map(|it| (it, it.len_utf8())))?;
        end += length;
        Some((start..end, letter))
    })
}

/// The character and the length of a leading `\u0054`, or of the `&#84;` that a `cref` or XAML may have for it.
fn escape_at(text: &str) -> Option<(char, usize)> {
    let entity = |start: usize, radix| {
        let end = start + text.as_bytes()[start..].iter().position(|byte| !byte.is_ascii_hexdigit())?;
        text[end..].starts_with(';').then_some((start..end, radix, end + 1))
    };
    let (digits, radix, length) = match text.as_bytes() {
        [b'\\', b'u', ..] => (2..6, 16, 6),
        [b'\\', b'U', ..] => (2..10, 16, 10),
        [b'&', b'#', b'x', ..] => entity(3, 16)?,
        [b'&', b'#', ..] => entity(2, 10)?,
        _ => return None,
    };
    Some((char::from_u32(u32::from_str_radix(text.get(digits)?, radix).ok()?)?, length))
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
