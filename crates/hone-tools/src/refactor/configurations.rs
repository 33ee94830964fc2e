//! Finds the defines under which code that `#if` leaves out is compiled.

use std::collections::{BTreeMap, BTreeSet};

use hone_plugin::index::{File, Index, inactive_mentions};
use hone_plugin::model::{DocumentKind, Project, Result, Solution};
use hone_plugin::roslyn::{Directive, DirectiveKind, ReadDirectives};

use super::names::Names;
use super::objections::Places;

/// Each one costs a compilation of the projects that it affects.
const MOST_VARIANTS: usize = 16;
/// Every assignment of the symbols that guard one place may be tried.
const MOST_SYMBOLS: usize = 16;

/// The symbols that a variant defines or undefines.
type Settings = BTreeMap<String, bool>;

/// A solution as it was loaded, and under enough other defines to compile every mention of some names.
pub(super) struct Configurations<'a> {
    loaded: &'a Index<'a>,
    variants: Vec<(Settings, Index<'a>)>,
}

impl<'a> Configurations<'a> {
    pub fn new(loaded: &'a Index<'a>) -> Self {
        Self { loaded, variants: Vec::new() }
    }

    pub fn loaded(&self) -> &'a Index<'a> {
        self.loaded
    }

    /// The loaded one comes first.
    pub fn all(&self) -> impl Iterator<Item = &Index<'a>> {
        std::iter::once(self.loaded).chain(self.variants.iter().map(|(_, index)| index))
    }

    /// Adds variants until each mention of `names` in `files`, which are the loaded solution's, is compiled in one.
    pub fn cover(&mut self, files: &[File], names: &Names, unverified: &mut Places) -> Result<()> {
        let (mut added, mut dead) = (Vec::<Settings>::new(), Vec::new());
        let mut mentions = inactive_mentions(files, names);
        mentions.retain(|mention| mention.document().kind == DocumentKind::Source);
        for mentions in mentions.chunk_by(|one, other| one.document().path == other.document().path) {
            let (project, document) = (mentions[0].project(), mentions[0].document());
            let directives = self.loaded.ask(&ReadDirectives { project, path: &document.path })?;
            for mention in mentions {
                let guard = Guard::new(&directives, mention.span.start, self.loaded.solution().project(project));
                if self.variants.iter().any(|(settings, _)| guard.admits(settings)) {
                    continue;
                }
                if guard.symbols.len() > MOST_SYMBOLS {
                    unverified.add(mention.clone(), format!("More than {MOST_SYMBOLS} #if symbols guard this."));
                } else if let Some((settings, joint)) =
                    added.iter_mut().find_map(|settings| guard.solve(settings).map(|joint| (settings, joint)))
                {
                    *settings = joint;
                } else if let Some(settings) = guard.solve(&Settings::new()) {
                    if self.variants.len() + added.len() < MOST_VARIANTS {
                        added.push(settings);
                    } else {
                        unverified
                            .add(mention.clone(), format!("This needs more than {MOST_VARIANTS} sets of defines."));
                    }
                } else {
                    dead.push(mention.clone());
                }
            }
        }
        self.loaded.note_places("Code that no defines can turn on was left as it is", &dead);
        for settings in added {
            let index = self.loaded.of(&with_settings(self.loaded.solution(), &settings));
            self.variants.push((settings, index));
        }
        Ok(())
    }
}

/// What must hold for one place to be compiled.
struct Guard<'a> {
    /// The conditions of the branches that lead to the place, and of those passed over, with the value each needs.
    conditions: Vec<(&'a [String], bool)>,
    /// What the file's own `#define` and `#undef` fix.
    fixed: BTreeMap<&'a str, bool>,
    symbols: BTreeSet<&'a str>,
    project: &'a Project,
}

impl<'a> Guard<'a> {
    fn new(directives: &'a [Directive], offset: u32, project: &'a Project) -> Self {
        let (mut open, mut fixed) = (Vec::<Vec<(&[String], bool)>>::new(), BTreeMap::new());
        for Directive { kind, terms, .. } in directives.iter().take_while(|directive| directive.offset < offset) {
            match (kind, open.last_mut()) {
                (DirectiveKind::If, _) => open.push(vec![(terms, true)]),
                (DirectiveKind::Elif | DirectiveKind::Else, Some(branches)) => {
                    branches.iter_mut().for_each(|branch| branch.1 = false);
                    branches.extend((!terms.is_empty()).then_some((terms.as_slice(), true)));
                }
                (DirectiveKind::EndIf, _) => drop(open.pop()),
                (DirectiveKind::Define | DirectiveKind::Undef, None) => {
                    fixed.extend(terms.iter().map(|symbol| (symbol.as_str(), *kind == DirectiveKind::Define)));
                }
                _ => {}
            }
        }
        let conditions = open.concat();
        let terms = conditions.iter().flat_map(|(terms, _)| terms.iter().map(String::as_str));
        let is_symbol =
            |term: &&str| term.starts_with(super::names::is_word_part) && !matches!(*term, "true" | "false");
        let symbols = terms.filter(is_symbol).filter(|symbol| !fixed.contains_key(symbol)).collect();
        Self { conditions, fixed, symbols, project }
    }

    fn is_defined(&self, symbol: &str, settings: &Settings) -> bool {
        let chosen = self.fixed.get(symbol).or(settings.get(symbol)).copied();
        chosen.unwrap_or_else(|| self.project.defines().any(|defined| defined == symbol))
    }

    fn admits(&self, settings: &Settings) -> bool {
        self.conditions.iter().all(|&(terms, needed)| {
            let mut stack = Vec::<bool>::new();
            for term in terms {
                let mut pop = || stack.pop().unwrap_or_default();
                let value = match term.as_str() {
                    "true" => true,
                    "false" => false,
                    "!" => !pop(),
                    "&&" => pop() & pop(),
                    "||" => pop() | pop(),
                    "==" => pop() == pop(),
                    "!=" => pop() != pop(),
                    symbol => self.is_defined(symbol, settings),
                };
                stack.push(value);
            }
            stack.pop() == Some(needed)
        })
    }

    /// `settings` with the place's other symbols added, as few of them changed as will do.
    fn solve(&self, settings: &Settings) -> Option<Settings> {
        let free: Vec<_> = self.symbols.iter().filter(|symbol| !settings.contains_key(**symbol)).collect();
        let mut flips: Vec<u32> = (0..1 << free.len()).collect();
        flips.sort_by_key(|flips| flips.count_ones());
        let extended = flips.into_iter().map(|flips| {
            let flipped = |(bit, symbol): (usize, &&&str)| {
                (symbol.to_string(), self.is_defined(symbol, settings) != (flips >> bit & 1 == 1))
            };
            settings.clone().into_iter().chain(free.iter().enumerate().map(flipped)).collect()
        });
        extended.into_iter().find(|settings| self.admits(settings))
    }
}

/// Projects that never mention a symbol keep their settings, and so their compilations.
fn with_settings(solution: &Solution, settings: &Settings) -> Solution {
    let mut blueprint = solution.blueprint().clone();
    for (id, project) in solution.project_ids().zip(&mut blueprint.projects) {
        let is_mentioned =
            |symbol| solution.documents_of(id).any(|document| document.text.find_name(symbol).next().is_some());
        let old: BTreeSet<String> = project.defines().map(str::to_owned).collect();
        let mut new = old.clone();
        for (symbol, &is_defined) in settings.iter().filter(|(symbol, _)| is_mentioned(symbol)) {
            if is_defined {
                new.insert(symbol.clone())
            } else {
                new.remove(symbol)
            };
        }
        if new != old {
            project.arguments.retain(|argument| !argument.starts_with("/define:"));
            project.arguments.extend(new.iter().map(|symbol| format!("/define:{symbol}")));
        }
    }
    solution.with_blueprint(blueprint)
}
