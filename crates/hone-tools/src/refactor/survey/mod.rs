//! Finds every place that names a family of symbols, and every place that might.

mod doubts;
mod lowering;
mod unnamed;

use std::collections::BTreeMap;

pub(super) use doubts::accepts;
use doubts::lacks_references;
use hone_plugin::index::{Declaration, File, Index, Roles, Subkind, Symbol, SymbolId, SymbolKind, Use};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{DocumentKind, Result, Span};
use hone_plugin::roslyn::{DescribeMentions, Mention, Point};
use rustc_hash::FxHashSet;

pub(super) use unnamed::calling_tokens;

use super::configurations::Configurations;
use super::names::{self, Names};
use super::objections::{Objections, Places};
use super::reach::Reach;
use super::{markup, special};

const UNSPELLED: Roles = Roles::IMPLICIT.union(Roles::THROUGH_ALIAS);

/// Symbols that must change together, and where they are named. A place comes once for each compilation of it.
pub(super) struct Survey {
    pub family: Vec<Symbol>,
    ids: FxHashSet<SymbolId>,
    pub spellings: Names,
    /// For each configuration, the files that may hold one of the spellings.
    pub files: Vec<Vec<File>>,
    /// Of namespaces, types, members and aliases. A type's constructors are among them.
    pub declarations: Vec<Declaration>,
    /// Each with the position of its configuration. Locals, parameters and the like are declared by one.
    pub uses: Vec<(usize, Use)>,
    /// Names in Razor markup that no token of the generated code stands for.
    pub tags: Vec<Location>,
}

/// Says which other symbols a file shows to belong with a family.
pub(super) type Companions<'a> = &'a dyn Fn(&[Symbol], &File) -> Vec<Symbol>;

pub(super) fn no_companions(_: &[Symbol], _: &File) -> Vec<Symbol> {
    Vec::new()
}

impl Survey {
    /// `seeds` bear one name.
    pub fn of(
        configurations: &mut Configurations<'_>,
        mut seeds: Vec<Symbol>,
        companions: Companions<'_>,
        objections: &mut Objections,
    ) -> Result<Self> {
        let loaded = configurations.loaded();
        let name = seeds[0].name.clone();
        let may_be_attribute =
            seeds[0].is_type() || seeds[0].kind == SymbolKind::Alias || seeds[0].is(Subkind::Constructor);
        let short = names::without_attribute_suffix(&name).filter(|_| may_be_attribute).map(str::to_owned);
        let accessors = special::accessor_names(&seeds[0], &name);
        let spellings: Names = short.into_iter().chain(accessors).chain([name]).collect();
        let mut survey = Self {
            family: Vec::new(),
            ids: FxHashSet::default(),
            spellings,
            files: Vec::new(),
            declarations: Vec::new(),
            uses: Vec::new(),
            tags: Vec::new(),
        };
        while !seeds.is_empty() {
            for seed in &seeds {
                survey.join(loaded.family(seed)?);
            }
            let reach = Reach::of(loaded, &survey.family);
            survey.files = vec![reach.read(loaded, &survey.spellings)?];
            configurations.cover(&survey.files[0], &survey.spellings, &mut objections.unverified)?;
            unnamed::cover_calls(
                configurations,
                &survey.family[0],
                &reach,
                &survey.files[0],
                &mut objections.unverified,
            )?;
            let known = survey.family.len();
            for variant in configurations.all().skip(1) {
                let files = reach.read(variant, &survey.spellings)?;
                for version in survey.declared_in(&files).collect::<Vec<_>>() {
                    survey.join(variant.family(&version.symbol)?);
                }
                survey.files.push(files);
            }
            seeds = survey.alternatives();
            seeds.extend(survey.files.iter().flatten().flat_map(|file| companions(&survey.family, file)));
            seeds.retain(|seed| !survey.ids.contains(&seed.id));
            // What a variant added may reach further.
            seeds.extend(survey.family.get(known).cloned());
        }
        survey.declarations = survey.files.iter().flat_map(|files| survey.declared_in(files)).collect();
        for (position, index) in configurations.all().enumerate() {
            survey.read_uses(position, index, &mut objections.unverified)?;
        }
        for member in survey.family.iter().filter(|member| !member.is_library()) {
            survey.tags.extend(markup::mentions(loaded, member)?);
        }
        unnamed::doubt_child_content(loaded, &survey, &mut objections.unverified);
        unnamed::doubt_params_collections(loaded, &survey, &mut objections.unverified);
        lowering::doubt(loaded, &survey, &mut objections.unverified)?;
        survey.doubt_foreign_files(loaded, &mut objections.unverified);
        Ok(survey)
    }

    /// Whether a token that names `symbol` names one of the family.
    pub fn includes(&self, symbol: &Symbol) -> bool {
        let is_accessor_of = |member: &Symbol| {
            member.container == symbol.container && special::accessor_names(member, &member.name).contains(&symbol.name)
        };
        self.ids.contains(&symbol.id)
            || symbol.kind == SymbolKind::Method && self.family.iter().any(is_accessor_of)
            || symbol.is_named_after_type() && symbol.container().is_some_and(|owner| self.ids.contains(&owner.id))
    }

    /// Where the symbols are declared, as people wrote it.
    pub fn definitions(&self) -> impl Iterator<Item = Location> {
        let uses = self.uses.iter().filter(|(_, found)| found.roles.contains(Roles::DECLARATION));
        self.declarations.iter().map(Declaration::location).chain(uses.map(|(_, found)| found.location()))
    }

    /// The uses that spell none of the names: implicit ones, and those through an alias.
    pub fn unspelled_uses(&self, configurations: &Configurations<'_>) -> Result<Vec<(usize, Use)>> {
        let mut uses = Vec::new();
        for (position, index) in configurations.all().enumerate() {
            let found = index.uses_of(&self.family, &index.whole_solution())?.uses.into_iter();
            uses.extend(found.filter(|found| found.roles.intersects(UNSPELLED)).map(|found| (position, found)));
        }
        Ok(uses)
    }

    fn join(&mut self, symbols: Vec<Symbol>) {
        for symbol in symbols {
            if self.ids.insert(symbol.id) {
                self.family.push(symbol);
            }
        }
    }

    pub fn declared_in<'a>(&'a self, files: &'a [File]) -> impl Iterator<Item = Declaration> {
        let named = files.iter().flat_map(|file| file.declarations_where(|fact| self.spellings.contains(&fact.name)));
        named.filter(|declaration| self.includes(&declaration.symbol))
    }

    pub fn spelled_in<'a>(&'a self, file: &'a File) -> impl Iterator<Item = Use> {
        let is_named = |found: &Use| !found.roles.intersects(UNSPELLED);
        file.uses().filter(move |found| is_named(found) && self.spellings.contains(&*names::value_of(found.text())))
    }

    /// What `#if` declares in a member's place: another member of the same type that one token names instead.
    fn alternatives(&self) -> Vec<Symbol> {
        let mut by_place = BTreeMap::<_, Vec<Symbol>>::new();
        for file in self.files.iter().flatten().filter(|file| file.document().kind == DocumentKind::Source) {
            for found in self.spelled_in(file).filter(|found| !found.roles.contains(Roles::CANDIDATE)) {
                by_place.entry((&file.document().path, found.span)).or_default().extend(found.target());
            }
        }
        let mut alternatives = Vec::new();
        for targets in by_place.values() {
            let Some(ours) = targets.iter().find(|target| self.ids.contains(&target.id)) else { continue };
            let is_alternative = |other: &&Symbol| {
                let is_alike =
                    other.container == ours.container || !other.is_library() && other.kind == SymbolKind::Parameter;
                is_alike && other.name == ours.name && !self.includes(other) && other.is_type() == ours.is_type()
            };
            alternatives.extend(targets.iter().filter(is_alternative).cloned());
        }
        alternatives
    }

    fn read_uses(&mut self, position: usize, index: &Index<'_>, unverified: &mut Places) -> Result<()> {
        let (mut uses, mut doubtful) = (Vec::new(), Vec::<Vec<Use>>::new());
        for file in &self.files[position] {
            let mut by_span = BTreeMap::<Span, Vec<Use>>::new();
            self.spelled_in(file).for_each(|found| by_span.entry(found.span).or_default().push(found));
            for meanings in by_span.into_values() {
                let (ours, others): (Vec<_>, Vec<_>) = meanings
                    .iter()
                    .cloned()
                    .partition(|found| found.target().is_some_and(|target| self.includes(&target)));
                let is_unbound = others.iter().any(|found| found.roles.contains(Roles::UNBOUND));
                let is_open = |found: &Use| found.roles.contains(Roles::CANDIDATE);
                if !ours.is_empty() && (!ours.iter().all(is_open) || !others.iter().any(is_open)) {
                    uses.extend(ours);
                } else if !ours.is_empty() || is_unbound {
                    // `nameof` and `cref` of a method group go on naming the overloads that remain.
                    if is_unbound || !ours[0].roles.intersects(Roles::NAME_OF | Roles::DOCUMENTATION) {
                        doubtful.push(meanings);
                    }
                }
            }
        }
        let mentions = describe(index, doubtful.iter().map(|meanings| (&meanings[0].file, meanings[0].span)))?;
        for (mut meanings, mention) in doubtful.into_iter().zip(mentions) {
            let first = meanings[0].clone();
            let name = first.text();
            if first.roles.contains(Roles::UNBOUND) {
                let lacks_references = position > 0 || lacks_references(index, &first.file);
                if self.may_be_meant(&first, &mention, lacks_references) {
                    unverified.add(first.location(), format!("'{name}' does not bind here."));
                }
                continue;
            }
            meanings.retain(|found| found.roles.contains(Roles::CANDIDATE));
            let takes = |found: &Use| {
                found.target().zip(mention.arguments).is_none_or(|(target, count)| accepts(&target, count))
            };
            if meanings.iter().any(takes) {
                meanings.retain(takes);
            }
            match meanings.iter().filter(|found| found.target().is_some_and(|target| self.includes(&target))).count() {
                0 => {}
                ours if ours == meanings.len() => uses.extend(meanings),
                _ => unverified.add(first.location(), format!("The compiler cannot tell which '{name}' this is.")),
            }
        }
        for found in &uses {
            let place = found.location();
            if place.document().is_intermediate && place.document().kind == DocumentKind::Source {
                unverified.add(place, "The build writes this file, from the project file or from markup.");
            }
        }
        self.uses.extend(uses.into_iter().map(|found| (position, found)));
        Ok(())
    }
}

/// What surrounds each of some tokens or words.
pub(super) fn describe<'a>(index: &Index<'_>, places: impl Iterator<Item = (&'a File, Span)>) -> Result<Vec<Mention>> {
    let points: Vec<_> = places.map(|(file, span)| point(file, span)).collect();
    if points.is_empty() { Ok(Vec::new()) } else { index.ask(&DescribeMentions { points }) }
}

pub(super) fn point(file: &File, span: Span) -> Point<'_> {
    Point { project: file.project(), path: &file.document().path, offset: span.start }
}
