//! Tells the errors that a change adds from those that it only moves or rewords.

use std::hash::Hash;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use hone_model::Document;
use hone_model::reply::{Diagnostic, Location};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

/// These stand on a name that means nothing. No rename changes such a name, so another one is another error.
const UNKNOWN_NAME: [&str; 6] = ["CS0103", "CS0117", "CS0234", "CS0246", "CS0426", "CS1061"];
/// Past this, the rest of a file shows no renames, so an error that they reword counts as new.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// Compares the errors of a project before and after one change.
pub struct ErrorComparison<'a> {
    /// Each changed file as it was, by its path now.
    files: FxHashMap<&'a Path, (&'a Document, &'a Document)>,
    /// For a word that the change put in the place of another, that other.
    earlier_words: OnceLock<FxHashMap<&'a str, &'a str>>,
}

/// An error, with the file as it was named before the change.
#[derive(Clone, Copy)]
struct Placed<'e> {
    error: &'e Diagnostic,
    file: Option<&'e Path>,
}

impl<'e> Placed<'e> {
    fn line(self) -> &'e str {
        self.error.location.as_ref().map_or("", Location::source_line)
    }

    fn text(self) -> &'e str {
        self.error.location.as_ref().map_or("", Location::text)
    }

    fn unknown_name(self) -> Option<&'e str> {
        UNKNOWN_NAME.contains(&self.error.id.as_str()).then(|| self.text())
    }
}

impl<'a> ErrorComparison<'a> {
    /// Takes each file that was edited or renamed, before and after.
    pub fn new(files: impl IntoIterator<Item = (&'a Document, &'a Document)>) -> Self {
        let files = files.into_iter().map(|(old, new)| (new.path.as_path(), (old, new))).collect();
        Self { files, earlier_words: OnceLock::new() }
    }

    /// The errors of `new` that are left once each error of `old` has accounted for at most one.
    pub fn introduced<'e>(&'e self, old: &'e [Diagnostic], new: &'e [Diagnostic]) -> Vec<Diagnostic> {
        let path = |error: &'e Diagnostic| error.location.as_ref().map(|at| at.document().path.as_path());
        let origin = |path| self.files.get(path).map_or(path, |(old, _)| old.path.as_path());
        let mut sides = [
            old.iter().map(|error| Placed { error, file: path(error) }).collect(),
            new.iter().map(|error| Placed { error, file: path(error).map(origin) }).collect(),
        ];
        let message = |it: Placed<'e>| self.as_it_was(&it.error.message);
        // The likeliest pairs go first, so that of two copies the new one is left.
        pair_off(&mut sides, |it| (it.file, &it.error.message, it.line()));
        // Reworded by a change elsewhere.
        pair_off(&mut sides, |it| (it.file, it.line(), it.text()));
        // On a line that a rename touched, or that moved to another file.
        pair_off(&mut sides, |it| (it.file, message(it), it.unknown_name(), self.as_it_was(it.line())));
        pair_off(&mut sides, |it| (message(it), it.unknown_name(), self.as_it_was(it.line())));
        // On a line that was rewritten.
        pair_off(&mut sides, |it| (it.file, &it.error.message));
        pair_off(&mut sides, |it| (it.file, message(it), it.unknown_name()));
        sides[1].iter().map(|it| it.error.clone()).collect()
    }

    /// The words of a text with the change's renames undone.
    fn as_it_was<'e>(&'e self, text: &'e str) -> Vec<&'e str> {
        let earlier = self.earlier_words.get_or_init(|| self.find_renames());
        words(text).into_iter().map(|word| earlier.get(word).copied().unwrap_or(word)).collect()
    }

    fn find_renames(&self) -> FxHashMap<&'a str, &'a str> {
        let mut counts = FxHashMap::<_, usize>::default();
        for (old, new) in self.files.values() {
            let (old, new) = (words(old.text.as_str()), words(new.text.as_str()));
            let deadline = Some(Instant::now() + SEARCH_TIME);
            for operation in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
                let (tag, before, after) = operation.as_tag_tuple();
                if tag == DiffTag::Replace && before.len() == 1 && after.len() == 1 {
                    *counts.entry((new[after.start], old[before.start])).or_default() += 1;
                }
            }
        }
        // Of the words that one word replaced, the commonest comes last and wins.
        let mut pairs = Vec::from_iter(counts);
        pairs.sort_by_key(|&(pair, count)| (count, pair));
        pairs.into_iter().map(|(pair, _)| pair).filter(|(new, old)| is_name(new) && is_name(old)).collect()
    }
}

/// Removes pairs of an old and a new error that have the same id and key.
fn pair_off<'e, K: Hash + Eq>([old, new]: &mut [Vec<Placed<'e>>; 2], key: impl Fn(Placed<'e>) -> K) {
    if old.is_empty() || new.is_empty() {
        return;
    }
    let mut waiting = FxHashMap::<_, Vec<_>>::default();
    old.drain(..).for_each(|it| waiting.entry((&it.error.id, key(it))).or_default().push(it));
    new.retain(|&it| waiting.get_mut(&(&it.error.id, key(it))).and_then(Vec::pop).is_none());
    old.extend(waiting.into_values().flatten());
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_name(word: &str) -> bool {
    word.starts_with(is_in_name)
}

/// Runs of the characters that names hold, and each other character but white space.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|character| !is_in_name(character)).unwrap_or(rest.len()).max(first.len_utf8());
        words.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    words
}
