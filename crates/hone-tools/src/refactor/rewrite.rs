//! Edits that remember where the text around and within them goes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hone_plugin::model::reply::Location;
use hone_plugin::model::{Change, Document, Span, TextEdit};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    /// New text.
    Text(String),
    /// A new spelling of the token that it replaces.
    Token(String),
    /// Old text from within what is replaced, itself rewritten.
    Moved(Span),
}

/// A planned change. Replacements may nest, where the outer one moves the text that holds the inner one.
#[derive(Clone, Default)]
pub(super) struct Rewrite {
    files: BTreeMap<PathBuf, (Document, BTreeMap<Span, Vec<Piece>>)>,
    /// The new path of a file, or `None` to delete it.
    fates: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl Rewrite {
    /// Returns false, and keeps the earlier one, if a different replacement is planned for the same span.
    pub fn replace(&mut self, place: &Location, pieces: Vec<Piece>) -> bool {
        *self.planned(place).entry(place.span).or_insert_with(|| pieces.clone()) == pieces
    }

    /// Adds text at an offset of `place`'s file, after any other that is added there and before what is replaced there.
    pub fn insert(&mut self, place: &Location, offset: u32, text: String) {
        let (pieces, piece) = (self.planned(place).entry(Span::new(offset, 0)).or_default(), Piece::Text(text));
        if !pieces.contains(&piece) {
            pieces.push(piece);
        }
    }

    fn planned(&mut self, place: &Location) -> &mut BTreeMap<Span, Vec<Piece>> {
        let document = place.document();
        &mut self.files.entry(document.path.clone()).or_insert_with(|| (document.clone(), BTreeMap::new())).1
    }

    pub fn set_fate(&mut self, path: &Path, new_path: Option<PathBuf>) {
        self.fates.insert(path.to_owned(), new_path);
    }

    pub fn finish(&self) -> Rewritten {
        let mut rewritten = Rewritten { changes: Vec::new(), runs: BTreeMap::new(), fates: self.fates.clone() };
        for (path, (document, planned)) in self.files.iter().filter(|(path, _)| self.fates.get(*path) != Some(&None)) {
            let mut writer = Writer { document, planned, text: String::new(), length: 0, runs: Vec::new() };
            let edits = writer.write(document.text.span(), None);
            rewritten.changes.push(Change::Edit { path: path.clone(), edits });
            rewritten.runs.insert(path.clone(), writer.runs);
        }
        rewritten.changes.extend(self.fates.iter().map(|(path, fate)| match fate {
            Some(new_path) => Change::Rename { path: path.clone(), new_path: new_path.clone() },
            None => Change::Delete { path: path.clone() },
        }));
        rewritten
    }
}

/// Old text, and where it starts in the new.
struct Run {
    old: Span,
    new_start: u32,
}

struct Writer<'a> {
    document: &'a Document,
    planned: &'a BTreeMap<Span, Vec<Piece>>,
    text: String,
    /// Of `text`, in UTF-16 units.
    length: u32,
    runs: Vec<Run>,
}

impl Writer<'_> {
    /// Writes a span with its replacements, and gives the outermost of those as edits.
    fn write(&mut self, span: Span, replacing: Option<Span>) -> Vec<TextEdit> {
        let within = self.planned.range(Span::new(span.start, 0)..=Span::new(span.end(), 0));
        let mut within: Vec<_> =
            within.filter(|(inner, _)| span.covers(**inner) && Some(**inner) != replacing).collect();
        within.sort_by_key(|(inner, _)| (inner.start, inner.length > 0, std::cmp::Reverse(inner.length)));
        let (mut edits, mut done) = (Vec::new(), span.start);
        for (&inner, pieces) in within {
            if inner.start < done {
                continue;
            }
            self.copy(Span::between(done, inner.start));
            let start = self.text.len();
            for piece in pieces {
                match piece {
                    Piece::Text(text) => self.push(text),
                    Piece::Token(text) => {
                        self.runs.push(Run { old: Span::new(inner.start, 1), new_start: self.length });
                        self.push(text);
                    }
                    Piece::Moved(moved) => drop(self.write(*moved, Some(inner))),
                }
            }
            edits.push(TextEdit::new(inner, &self.text[start..]));
            done = inner.end();
        }
        self.copy(Span::between(done, span.end()));
        edits
    }

    fn copy(&mut self, old: Span) {
        if old.length > 0 {
            self.runs.push(Run { old, new_start: self.length });
            self.text.push_str(self.document.text.slice(old));
            self.length += old.length;
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.length += text.encode_utf16().count() as u32;
    }
}

/// The changes of a [`Rewrite`], and the way from positions after them back to those before.
pub(super) struct Rewritten {
    pub changes: Vec<Change>,
    /// By old path, in the order of the new text.
    runs: BTreeMap<PathBuf, Vec<Run>>,
    fates: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl Rewritten {
    pub fn old_path<'a>(&'a self, path: &'a Path) -> &'a Path {
        self.fates.iter().find(|(_, fate)| fate.as_deref() == Some(path)).map_or(path, |(old, _)| old)
    }

    /// Where the text at an offset of a new file stood before; `None` for new text.
    pub fn old_offset(&self, path: &Path, offset: u32) -> Option<u32> {
        self.run_before(path, offset).map_or(Some(offset), |run| {
            run.map(|run| (run.old, run.old.start + offset - run.new_start))
                .filter(|(old, at)| old.contains(*at))
                .map(|(_, at)| at)
        })
    }

    /// Like [`Self::old_offset`], but new text counts as the end of what stands before it.
    pub fn nearest_old_offset(&self, path: &Path, offset: u32) -> u32 {
        self.run_before(path, offset)
            .map_or(offset, |run| run.map_or(0, |run| run.old.end().min(run.old.start + offset - run.new_start)))
    }

    /// Whether the text at an offset of an old file is still there.
    pub fn keeps(&self, path: &Path, offset: u32) -> bool {
        self.fates.get(path) != Some(&None)
            && self.runs.get(path).is_none_or(|runs| runs.iter().any(|run| run.old.contains(offset)))
    }

    pub fn keeps_place(&self, place: &Location) -> bool {
        self.keeps(&place.document().path, place.span.start)
    }

    /// The offsets in the new files at which old text starts again after an edit.
    pub fn seams(&self) -> impl Iterator<Item = (&Path, u32)> {
        let runs = self.runs.iter().flat_map(|(path, runs)| runs.iter().map(move |run| (path.as_path(), run)));
        runs.filter(|(_, run)| run.old.start > 0).map(|(path, run)| (path, run.new_start))
    }

    /// `None` for a file that has no edits.
    fn run_before(&self, path: &Path, offset: u32) -> Option<Option<&Run>> {
        let runs = self.runs.get(self.old_path(path))?;
        Some(runs[..runs.partition_point(|run| run.new_start <= offset)].last())
    }
}
