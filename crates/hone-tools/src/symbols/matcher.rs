//! Ranks names against what was typed.

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact,
    ExactButForCase,
    Prefix,
    /// `Line` in `OrderLine`.
    LaterWord,
    /// `OL` or `OrdLi` for `OrderLine`.
    Humps,
    Substring,
}

pub(super) struct Matcher<'a> {
    pub text: &'a str,
    lowered: Vec<char>,
}

fn lower(letter: char) -> char {
    if letter.is_ascii() { letter.to_ascii_lowercase() } else { letter.to_lowercase().next().unwrap_or(letter) }
}

impl<'a> Matcher<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, lowered: text.chars().map(lower).collect() }
    }

    pub(super) fn rank(&self, name: &str) -> Option<Rank> {
        let mut rest = name.chars().map(lower);
        if !self.lowered.iter().all(|&wanted| rest.any(|letter| letter == wanted)) {
            return None;
        }
        let letters: Vec<char> = name.chars().collect();
        let stands_at = |&start: &usize| {
            self.lowered.iter().copied().eq(letters[start..start + self.lowered.len()].iter().copied().map(lower))
        };
        let mut places = (0..=letters.len() - self.lowered.len()).filter(stands_at).peekable();
        let first = places.peek().copied();
        match first {
            Some(0) if name == self.text => Some(Rank::Exact),
            Some(0) if letters.len() == self.lowered.len() => Some(Rank::ExactButForCase),
            Some(0) => Some(Rank::Prefix),
            _ if places.any(|start| starts_word(&letters, start)) => Some(Rank::LaterWord),
            _ if self.fits_humps(&letters) => Some(Rank::Humps),
            _ => first.map(|_| Rank::Substring),
        }
    }

    /// Whether the text splits into the starts of words of the name, in order.
    fn fits_humps(&self, letters: &[char]) -> bool {
        // Where the part of the text read so far can end.
        let mut ends = vec![false; letters.len()];
        let mut first_free = 0;
        for (typed, &wanted) in self.text.chars().zip(&self.lowered) {
            for at in (0..letters.len()).rev() {
                let goes_on = at > 0 && ends[at - 1] && (!typed.is_uppercase() || letters[at].is_uppercase());
                ends[at] = lower(letters[at]) == wanted && (goes_on || (at >= first_free && starts_word(letters, at)));
            }
            let Some(first_end) = ends.iter().position(|&is_end| is_end) else { return false };
            first_free = first_end + 1;
        }
        true
    }
}

fn starts_word(letters: &[char], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|before| letters[before]) else { return true };
    let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
    before == '_'
        || before.is_numeric() != letters[at].is_numeric()
        || (letters[at].is_uppercase() && (!before.is_uppercase() || ends_acronym))
}

#[cfg(test)]
mod tests {
    use super::Matcher;
    use super::Rank::*;

    #[test]
    fn ranks_names() {
        let cases = [
            ("Order", "Order", Some(Exact)),
            ("order", "Order", Some(ExactButForCase)),
            ("größe", "GRÖßE", Some(ExactButForCase)),
            ("ord", "OrderLine", Some(Prefix)),
            ("line", "OrderLine", Some(LaterWord)),
            ("total", "_total", Some(LaterWord)),
            ("Store", "IStore", Some(LaterWord)),
            ("OL", "OrderLine", Some(Humps)),
            ("ordli", "OrderLine", Some(Humps)),
            ("XMLR", "ReadXMLFromReader", Some(Humps)),
            ("GUA", "GetUserByIdAsync", Some(Humps)),
            ("rder", "OrderLine", Some(Substring)),
            ("OL", "Solo", Some(Substring)),
            ("LO", "OrderLine", None),
            ("Odr", "Order", None),
            ("Orders", "Order", None),
        ];
        for (text, name, expected) in cases {
            assert_eq!(Matcher::new(text).rank(name), expected, "{text} in {name}");
        }
    }
}
