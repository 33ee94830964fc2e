//! Every token must mean after a change what it meant before.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hone_plugin::index::{File, Roles, Symbol, SymbolId, SymbolKind, Traits};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{DocumentKind, ProjectId};
use rustc_hash::FxHashMap;

use super::Proof;
use crate::refactor::names::{self, Names};
use crate::refactor::objections::Places;
use crate::refactor::survey::accepts;

/// Names symbols so that one has the same key before and after the change, which its id does not survive.
#[derive(Default)]
pub(in crate::refactor) struct Keys {
    /// Each new name with the old one.
    pub old_names: BTreeMap<String, String>,
    /// The keys of members whose signature changes, by their ids on each side.
    pub before: FxHashMap<SymbolId, String>,
    pub after: FxHashMap<SymbolId, String>,
}

/// A token whose meaning changes.
pub(in crate::refactor) struct Rebinding {
    pub place: Location,
    pub was: Vec<Symbol>,
    pub roles: Roles,
    pub reason: String,
}

struct Meaning {
    place: Location,
    targets: BTreeMap<String, Symbol>,
    roles: Roles,
}

impl Meaning {
    fn is_certain(&self) -> bool {
        !self.roles.intersects(Roles::CANDIDATE | Roles::UNBOUND)
    }

    fn describe(meaning: Option<&Self>) -> String {
        let target =
            meaning.and_then(|meaning| meaning.targets.values().min_by_key(|target| target.is_named_after_type()));
        match (target, meaning) {
            (Some(_), Some(meaning)) if !meaning.is_certain() => "an ambiguous or unfit match".to_owned(),
            (Some(target), _) => {
                format!("{} {}", format!("{:?}", target.kind).replace("Named", "").to_lowercase(), target.display)
            }
            (None, _) => "nothing".to_owned(),
        }
    }
}

type Token = (ProjectId, PathBuf, u32);

/// What the tokens of one side mean, by where they stood before the change.
#[derive(Default)]
struct Bindings {
    written: BTreeMap<Token, Meaning>,
    /// How often generated code names each symbol, where no markup stands behind it, and one such place.
    generated: BTreeMap<(ProjectId, String), (usize, Location)>,
    declared: BTreeMap<(Token, String), Symbol>,
}

struct Side<'a> {
    proof: &'a Proof<'a>,
    keys: &'a Keys,
    is_after: bool,
}

impl Side<'_> {
    fn old_position(&self, path: &Path, offset: u32) -> Option<(PathBuf, u32)> {
        let rewritten = self.proof.rewritten;
        if self.is_after {
            Some((rewritten.old_path(path).to_owned(), rewritten.old_offset(path, offset)?))
        } else {
            rewritten.keeps(path, offset).then(|| (path.to_owned(), offset))
        }
    }

    fn with_old_names(&self, text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        for part in text.split_inclusive(|character| !names::is_word_part(character)) {
            let word = part.trim_end_matches(|character| !names::is_word_part(character));
            result.push_str(self.keys.old_names.get(word).map_or(word, String::as_str));
            result.push_str(part[word.len()..].trim_start_matches('@'));
        }
        result
    }

    fn key(&self, symbol: &Symbol) -> String {
        let fixed = if self.is_after { &self.keys.after } else { &self.keys.before };
        if let Some(key) = fixed.get(&symbol.id) {
            return key.clone();
        }
        let kind = symbol.kind;
        let solution = if self.is_after { self.proof.after.solution() } else { self.proof.before.solution() };
        match (&symbol.site, &symbol.documentation_id) {
            (Some(site), _) if solution.document(&site.path).is_some() => {
                format!("{kind:?} {:?}", self.old_position(&site.path, site.span.start))
            }
            (_, Some(id)) => format!("{:?} {}", symbol.origin, self.with_old_names(id)),
            _ => {
                let is_owned = symbol.site.is_none() && !symbol.has(Traits::STRUCTURAL);
                let owner = symbol.container().filter(|_| is_owned).map(|owner| self.key(&owner));
                format!("{owner:?} {kind:?} {}", self.with_old_names(&symbol.name))
            }
        }
    }

    /// Whether reading a token is sure to give its implicit use of `symbol`. Others, such as an initializer's `Add` or
    /// a conversion, only borrow the place of a token, and one side may know them while the other does not.
    fn has_token(&self, symbol: &Symbol) -> bool {
        symbol.is_named_after_type()
            || symbol.name == "this"
            || [&self.keys.before, &self.keys.after].iter().any(|changed| changed.contains_key(&symbol.id))
    }

    /// `names` are the tokens to look at; without them, all are.
    fn read(&self, files: &[File], names: Option<&Names>) -> Bindings {
        let mut bindings = Bindings::default();
        for file in files {
            let is_wanted =
                |span| names.is_none_or(|names| names.contains(&*names::value_of(file.document().text.slice(span))));
            let declarations =
                file.declaration_facts().iter().map(|fact| (fact.name_span, fact.symbol, Roles::DECLARATION));
            let uses = file.use_facts().iter().map(|fact| (fact.span, fact.target, fact.roles));
            for (span, target, roles) in declarations.chain(uses).filter(|(span, ..)| is_wanted(*span)) {
                let target = file.symbol(target);
                let is_borrowed =
                    roles.contains(Roles::IMPLICIT) && !target.as_ref().is_some_and(|it| self.has_token(it));
                if is_borrowed && names.is_some() {
                    continue;
                }
                let place = file.written_location(span);
                let target = target.map(|target| (self.key(&target), target));
                if place.document().kind == DocumentKind::Generated {
                    if let Some((key, _)) = target {
                        bindings.generated.entry((file.project(), key)).or_insert((0, place)).0 += 1;
                    }
                } else if let Some((path, offset)) = self.old_position(&place.document().path, place.span.start) {
                    let token = (file.project(), path, offset);
                    if let Some((key, symbol)) = target.clone().filter(|_| roles.contains(Roles::DECLARATION)) {
                        bindings.declared.insert((token.clone(), key), symbol);
                    }
                    let blank = Meaning { place, targets: BTreeMap::new(), roles: Roles::empty() };
                    let meaning = bindings.written.entry(token).or_insert(blank);
                    meaning.targets.extend(target);
                    meaning.roles |= roles;
                }
            }
        }
        bindings
    }
}

impl Proof<'_> {
    pub(super) fn key(&self, keys: &Keys, symbol: &Symbol, is_after: bool) -> String {
        Side { proof: self, keys, is_after }.key(symbol)
    }

    /// Compares what `names` mean in the files of each side. Declarations that merge go to `clashes`, as does
    /// generated code that stops naming one of `family`.
    pub fn rebindings(
        &self,
        [before, after]: [&[File]; 2],
        names: Option<&Names>,
        keys: &Keys,
        family: &[Symbol],
        clashes: &mut Places,
    ) -> Vec<Rebinding> {
        let sides = [false, true].map(|is_after| Side { proof: self, keys, is_after });
        let (before, after) = (sides[0].read(before, names), sides[1].read(after, names));
        let mut first_declared = FxHashMap::default();
        for (declaration, was) in &before.declared {
            let Some(now) = after.declared.get(declaration) else { continue };
            let (token, _) = declaration;
            let (other, other_token) = *first_declared.entry((token.0, now.id)).or_insert((was, token));
            if other != was && now.kind != SymbolKind::Namespace && !now.has(Traits::STRUCTURAL) {
                for token in [token, other_token] {
                    clashes
                        .add(before.written[token].place.clone(), format!("{} would be declared twice.", now.display));
                }
            }
        }
        let family_keys: BTreeSet<_> = family.iter().map(|member| sides[0].key(member)).collect();
        for (key, (count, place)) in before.generated.iter().filter(|((_, key), _)| family_keys.contains(key)) {
            if after.generated.get(key).is_none_or(|(now, _)| now < count) {
                clashes.add(place.clone(), "Generated code depends on this name, and would not follow the change.");
            }
        }
        let tokens: BTreeSet<_> = before.written.keys().chain(after.written.keys()).collect();
        let compare = |token: &Token| {
            let (was, now) = (before.written.get(token), after.written.get(token));
            if is_kept(was, now) {
                return None;
            }
            let (old, new) = (Meaning::describe(was), Meaning::describe(now));
            Some(Rebinding {
                place: was.map(|was| was.place.clone()).or_else(|| now.map(|now| self.original(&now.place)))?,
                was: was.iter().flat_map(|was| was.targets.values().cloned()).collect(),
                roles: was.map_or(Roles::empty(), |was| was.roles),
                reason: if old == new {
                    format!("There would be two of {old}.")
                } else {
                    format!("This means {old}, and would mean {new}.")
                },
            })
        };
        tokens.into_iter().filter_map(compare).collect()
    }
}

fn is_kept(was: Option<&Meaning>, now: Option<&Meaning>) -> bool {
    match (was, now) {
        (Some(was), Some(now)) if was.is_certain() => now.is_certain() && was.targets.keys().eq(now.targets.keys()),
        // Fewer candidates are fine, as is one more that cannot take as many arguments as any other.
        (Some(was), Some(now)) if !now.is_certain() && !was.targets.is_empty() => {
            let (kept, gained): (Vec<_>, Vec<_>) =
                now.targets.iter().partition(|(key, _)| was.targets.contains_key(*key));
            let competes = |new: &Symbol| {
                let fits = |count| accepts(new, count) && kept.iter().any(|(_, old)| accepts(old, count));
                (0..=kept.iter().map(|(_, old)| old.parameters.len()).sum::<usize>() + new.parameters.len()).any(fits)
            };
            !kept.is_empty() && !gained.iter().any(|(_, new)| competes(new))
        }
        (Some(was), Some(now)) => now.targets.keys().all(|key| was.targets.contains_key(key)),
        (Some(only), None) | (None, Some(only)) => only.targets.is_empty(),
        (None, None) => true,
    }
}
