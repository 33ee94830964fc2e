//! Has stock Roslyn compile the results of trials, many at a time.
//!
//! Each result is a set of edits to the same original. Those that change different lines are applied together, and every
//! project that they affect is compiled whole. A new error splits the group, until one result alone shows it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use hone_model::{SourceText, TextEdit};
use hone_testkit::oracle::Oracle;
use hone_testkit::oracle::requests::{CompilerError, ErrorsWith};

/// By path, in order.
pub type Edits = BTreeMap<String, Vec<TextEdit>>;

/// A title, and what it changed.
type Outcome = (String, Edits);

pub struct Compiler {
    original: BTreeMap<String, Vec<u8>>,
    known_errors: Vec<CompilerError>,
    waiting: Vec<Outcome>,
}

impl Compiler {
    pub fn new(oracle: &mut Oracle, original: BTreeMap<String, Vec<u8>>) -> Result<Self> {
        Ok(Self { original, known_errors: oracle.ask(&ErrorsWith { texts: &BTreeMap::new() })?, waiting: Vec::new() })
    }

    pub fn known_errors(&self) -> usize {
        self.known_errors.len()
    }

    pub fn add(&mut self, title: String, edits: Edits) {
        self.waiting.push((title, edits));
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Compiles as many waiting results as can go together. Gives the titles of those that add an error.
    pub fn judge(&mut self, oracle: &mut Oracle) -> Result<Vec<String>> {
        let (mut taken, mut group) = (BTreeSet::new(), Vec::new());
        for outcome in std::mem::take(&mut self.waiting) {
            let lines = self.lines(&outcome.1);
            if lines.is_disjoint(&taken) {
                taken.extend(lines);
                group.push(outcome);
            } else {
                self.waiting.push(outcome);
            }
        }
        self.culprits(oracle, &group)
    }

    fn culprits(&self, oracle: &mut Oracle, group: &[Outcome]) -> Result<Vec<String>> {
        match (self.new_error(oracle, group)?, group) {
            (None, _) => {
                println!("{} results add no compiler error", group.len());
                Ok(Vec::new())
            }
            (Some(error), [(title, _)]) => {
                println!("{title} is FAULTY: it adds {error:?}");
                Ok(vec![title.clone()])
            }
            (Some(error), _) => {
                println!("{} results together add {error:?}", group.len());
                let (first, second) = group.split_at(group.len() / 2);
                Ok([self.culprits(oracle, first)?, self.culprits(oracle, second)?].concat())
            }
        }
    }

    /// Errors are told apart by id and by their position in the original.
    fn new_error(&self, oracle: &mut Oracle, group: &[Outcome]) -> Result<Option<CompilerError>> {
        let mut edits = Edits::new();
        for (path, own) in group.iter().flat_map(|(_, edits)| edits) {
            edits.entry(path.clone()).or_default().extend(own.iter().cloned());
        }
        let mut texts = BTreeMap::new();
        for (path, edits) in &mut edits {
            edits.sort_by_key(|edit| edit.span);
            let text = self.text(path).edited(edits).map_err(|span| anyhow!("{path}: edits overlap at {span:?}"))?;
            texts.insert(path.clone(), text.as_str().to_owned());
        }
        let identity = |error: &CompilerError, is_after| {
            let offset = edits.get(&error.path).map_or(error.offset, |edits| anchor(edits, error.offset, is_after));
            (error.id.clone(), error.path.clone(), offset)
        };
        let known: BTreeSet<_> = self.known_errors.iter().map(|error| identity(error, false)).collect();
        Ok(oracle.ask(&ErrorsWith { texts: &texts })?.into_iter().find(|error| !known.contains(&identity(error, true))))
    }

    fn lines(&self, edits: &Edits) -> BTreeSet<(String, u32)> {
        let mut lines = BTreeSet::new();
        for (path, edits) in edits {
            let text = self.text(path);
            let own =
                edits.iter().flat_map(|edit| text.position(edit.span.start).line..=text.position(edit.span.end()).line);
            lines.extend(own.map(|line| (path.clone(), line)));
        }
        lines
    }

    fn text(&self, path: &str) -> SourceText {
        SourceText::decode(self.original[path].clone())
    }
}

/// An offset before or after `edits` as one before them. All offsets in or beside an edit count as its start.
fn anchor(edits: &[TextEdit], offset: u32, is_after: bool) -> u32 {
    let mut offset = i64::from(offset);
    for edit in edits {
        let (start, old_length) = (i64::from(edit.span.start), i64::from(edit.span.length));
        let length = if is_after { edit.text.encode_utf16().count() as i64 } else { old_length };
        if offset <= start + length {
            return offset.min(start) as u32;
        }
        offset += old_length - length;
    }
    offset as u32
}
