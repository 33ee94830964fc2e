//! The names that a project declares, laid out for a quick search.

use hone_model::{Result, Scope};
use rustc_hash::FxHashMap;

use crate::{Declaration, File, Index, Need};

pub(crate) struct NameTable {
    /// For each name, the set of its characters. Most names fail a search on this alone.
    letters: Vec<u64>,
    /// Each name with the positions, in the view, of the files that declare it.
    names: Vec<(Box<str>, Vec<usize>)>,
}

impl NameTable {
    fn new<'a>(files: impl Iterator<Item = (usize, &'a File)>) -> Self {
        let mut holders = FxHashMap::<&str, Vec<usize>>::default();
        for (position, file) in files {
            for fact in file.declaration_facts() {
                let positions = holders.entry(&fact.name).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        let (letters, names) =
            holders.into_iter().map(|(name, positions)| (letters_of(name), (name.into(), positions))).unzip();
        Self { letters, names }
    }
}

fn letters_of(text: &str) -> u64 {
    text.chars().flat_map(char::to_lowercase).fold(0, |set, letter| set | 1 << (u32::from(letter) % 64))
}

impl Index<'_> {
    /// The declarations in scope whose names have a rank, once for each compilation. `rank` sees only names that hold
    /// every character of `letters`, in either case.
    pub fn search<R: Copy>(
        &self,
        scope: &Scope,
        letters: &str,
        rank: impl Fn(&str) -> Option<R>,
    ) -> Result<Vec<(R, Declaration)>> {
        let (mut ranks, mut wanted) = (FxHashMap::<&str, Option<R>>::default(), Vec::new());
        let files = if scope.document.is_some() {
            self.read(scope, &Need::all_declarations())?
        } else {
            self.fill_name_tables(scope)?;
            let letters = letters_of(letters);
            for &project in &scope.projects {
                let Some(view) = self.loaded_view(project) else { continue };
                let entries = view.names.get().into_iter().flat_map(|table| table.letters.iter().zip(&table.names));
                let mut positions = Vec::<usize>::new();
                for (_, (name, holders)) in entries.filter(|(held, _)| *held & letters == letters) {
                    if let Some(found) = rank(name) {
                        ranks.insert(name, Some(found));
                        positions.extend(holders);
                    }
                }
                positions.sort_unstable();
                positions.dedup();
                let paths = positions.into_iter().map(|position| view.documents[position].path.as_path());
                wanted.extend(paths.map(|path| (project, path, Need::all_declarations())));
            }
            self.read_files(wanted)?
        };
        let rank_of = |name: &str| if scope.document.is_some() { rank(name) } else { *ranks.get(name)? };
        let found = files.iter().flat_map(|file| file.declarations_where(|fact| rank_of(&fact.name).is_some()));
        Ok(found.filter_map(|declaration| Some((rank_of(&declaration.name)?, declaration))).collect())
    }

    fn fill_name_tables(&self, scope: &Scope) -> Result<()> {
        self.prepare(&scope.projects)?;
        let mut missing = scope.projects.clone();
        missing.retain(|&project| self.loaded_view(project).is_some_and(|view| view.names.get().is_none()));
        let files = self.read(&Scope::of(missing), &Need::all_declarations())?;
        for files in files.chunk_by(|one, other| one.project() == other.project()) {
            let view = self.view(files[0].project())?;
            let placed = files.iter().filter_map(|file| Some((view.position_of(&file.document().path)?, file)));
            view.names.get_or_init(|| NameTable::new(placed));
        }
        Ok(())
    }
}
