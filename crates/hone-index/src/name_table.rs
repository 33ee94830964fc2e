//! The names that a project declares, and in which files. Like [`Words`], this only narrows which facts are read.

use hone_model::{Result, Scope};
use hone_roslyn::requests::FileOutline;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::stored::Stored;
use crate::words::{Token, Tokens, Words};
use crate::{Declaration, File, Index, Need, THREAD_SHARE};

const PROJECTS_PER_THREAD: usize = 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct NameTable {
    file_count: usize,
    declared: Words,
    /// In base lists and alias targets.
    mentioned: Words,
    spellings: Stored<Spellings>,
}

/// Each declared name once.
#[derive(Default, Serialize, Deserialize)]
struct Spellings {
    joined: String,
    /// Where each name ends, and its [`letters_of`]. Most names fail a search on that alone.
    entries: Vec<(usize, u64)>,
}

impl NameTable {
    /// A file without an outline is as it was in `earlier`.
    pub(crate) fn new(files: &[Option<FileOutline>], earlier: Option<&Self>) -> Self {
        let lists = |of: fn(&FileOutline) -> &str| files.iter().map(|file| file.as_ref().map(of)).collect::<Vec<_>>();
        let declared = Words::listed(&lists(|file| &file.names), earlier.map(|table| &table.declared));
        let mentioned = Words::listed(&lists(|file| &file.mentions), earlier.map(|table| &table.mentioned));
        let old = earlier.into_iter().flat_map(|table| table.names_with(0));
        let kept = old.filter(|name| declared.spells(&Token::new(name)));
        let new = files.iter().flatten().flat_map(|file| file.names.split(' '));
        let mut spellings = Spellings::default();
        for name in kept.chain(new).collect::<FxHashSet<_>>() {
            spellings.joined += name;
            spellings.entries.push((spellings.joined.len(), letters_of(name)));
        }
        Self { file_count: files.len(), declared, mentioned, spellings: Stored::new(&spellings) }
    }

    /// The positions of the files with a declaration that may belong to a token.
    pub(crate) fn holders_of(&self, token: &Token<'_>) -> impl Iterator<Item = usize> {
        [&self.declared, &self.mentioned].into_iter().flat_map(|words| words.holders_of_start(token, self.file_count))
    }

    pub(crate) fn holders_of_any(&self, tokens: &Tokens) -> impl Iterator<Item = usize> {
        [&self.declared, &self.mentioned].into_iter().flat_map(|words| words.holders_of_any(tokens, self.file_count))
    }

    fn declarers_of(&self, name: &str) -> Vec<usize> {
        self.declared.holders_of_start(&Token::new(name), self.file_count)
    }

    fn names_with(&self, letters: u64) -> impl Iterator<Item = &str> {
        let (Spellings { joined, entries }, mut start) = (&**self.spellings.get(), 0);
        entries.iter().filter_map(move |&(end, held)| {
            let bytes = std::mem::replace(&mut start, end)..end;
            (held & letters == letters).then(|| &joined[bytes])
        })
    }
}

/// The low half has a bit for each character that occurs, and the high half for each that occurs twice.
fn letters_of(text: &str) -> u64 {
    let bits =
        text.chars().filter_map(|letter| letter.to_lowercase().next()).map(|letter| 1 << (u32::from(letter) % 32));
    bits.fold(0, |set, bit| set | bit | (set & bit) << 32)
}

impl Index<'_> {
    /// The declarations in scope whose names have a rank, once for each compilation. `rank` sees only names that hold
    /// every character of `letters`, in either case, and twice if it does.
    pub fn search<R: Copy + Send + Sync>(
        &self,
        scope: &Scope,
        letters: &str,
        rank: impl Fn(&str) -> Option<R> + Sync,
    ) -> Result<Vec<(R, Declaration)>> {
        self.prepare(&scope.projects)?;
        let letters = letters_of(letters);
        let tables: Vec<_> = scope.projects.iter().filter_map(|&id| Some((id, self.loaded_view(id)?))).collect();
        let matches: Vec<_> = tables
            .par_iter()
            .with_min_len(PROJECTS_PER_THREAD)
            .flat_map_iter(|&(project, view)| {
                view.names()
                    .names_with(letters)
                    .filter_map(|name| Some((name, rank(name)?)))
                    .map(move |it| (project, view, it))
            })
            .collect();
        let need = Need::all_declarations();
        let files = if scope.document.is_some() {
            self.read(scope, &need)?
        } else {
            let declarers =
                matches.iter().map(|&(project, view, (name, _))| (project, view.names().declarers_of(name)));
            self.read_positions(declarers, &need)?
        };
        let ranks: FxHashMap<_, _> = matches.into_iter().map(|(.., ranked)| ranked).collect();
        let ranked_in = |file: &File| {
            let found = file.declarations_where(|fact| ranks.contains_key(fact.name.as_str()));
            found.map(|declaration| (ranks[declaration.name.as_str()], declaration)).collect::<Vec<_>>()
        };
        Ok(files.par_iter().with_min_len(THREAD_SHARE).flat_map_iter(ranked_in).collect())
    }
}
