//! Finds every place that names a family of symbols, and every place that might.

use std::collections::BTreeMap;

use hone_plugin::index::{Accessibility, Declaration, File, Index, Roles, Subkind, Symbol, SymbolKind, Traits, Use};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{DocumentKind, GapKind, Result, Span};
use hone_plugin::roslyn::{DescribeMentions, Mention, Point, Receiver};

use super::configurations::Configurations;
use super::names::{self, Names};
use super::objections::{Objections, Places};
use super::reach::Reach;

/// Symbols that must change together, and where they are named. A place comes once for each compilation of it.
pub(super) struct Survey {
    pub family: Vec<Symbol>,
    pub spellings: Names,
    /// For each configuration, the files that may hold one of the spellings.
    pub files: Vec<Vec<File>>,
    /// Of namespaces, types, members and aliases. A type's constructors are among them.
    pub declarations: Vec<Declaration>,
    /// Each with the position of its configuration. Locals, parameters and the like are declared by one.
    pub uses: Vec<(usize, Use)>,
}

/// Says which other symbols a file shows to belong with a family.
pub(super) type Companions<'a> = &'a dyn Fn(&[Symbol], &File) -> Vec<Symbol>;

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
        let spellings: Names = short.into_iter().chain([name]).collect();
        let mut survey =
            Self { family: Vec::new(), spellings, files: Vec::new(), declarations: Vec::new(), uses: Vec::new() };
        while !seeds.is_empty() {
            for seed in &seeds {
                survey.join(loaded.family(seed)?);
            }
            let reach = Reach::of(loaded, &survey.family);
            survey.files = vec![reach.read(loaded, &survey.spellings)?];
            configurations.cover(&survey.files[0], &survey.spellings, &mut objections.unverified)?;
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
            seeds.retain(|seed| !survey.family.contains(seed));
            // What a variant added may reach further.
            seeds.extend(survey.family.get(known).cloned());
        }
        survey.declarations = survey.files.iter().flat_map(|files| survey.declared_in(files)).collect();
        for (position, index) in configurations.all().enumerate() {
            survey.read_uses(position, index, &mut objections.unverified)?;
        }
        survey.doubt_foreign_files(loaded, &mut objections.unverified);
        Ok(survey)
    }

    /// Whether a token that names `symbol` names one of the family.
    pub fn includes(&self, symbol: &Symbol) -> bool {
        self.family.contains(symbol)
            || symbol.is_named_after_type() && symbol.container().is_some_and(|owner| self.family.contains(&owner))
    }

    /// Where the symbols are declared, as people wrote it.
    pub fn definitions(&self) -> impl Iterator<Item = Location> {
        let uses = self.uses.iter().filter(|(_, found)| found.roles.contains(Roles::DECLARATION));
        self.declarations.iter().map(Declaration::location).chain(uses.map(|(_, found)| found.location()))
    }

    /// Objects where a member is bound to something that a refactoring cannot change with it.
    pub fn check_contracts(&self, objections: &mut Objections) {
        for declaration in &self.declarations {
            let (symbol, place) = (&declaration.symbol, declaration.location());
            let Some(owner) = symbol.containing_type().filter(|_| !symbol.is_type()) else { continue };
            if let Some((contract, _)) = symbol.ancestors().into_iter().find(|(ancestor, _)| ancestor.is_library()) {
                let reason = format!("This overrides or implements {}, which is a library's.", contract.display);
                objections.conflicts.add(place, reason);
            } else if symbol.has(Traits::OVERRIDE) && symbol.base().is_none() {
                objections.unverified.add(place, "This overrides a member that did not bind.");
            } else if may_implement(symbol) && has_unbound_interface(&owner) {
                let reason = format!("This may implement an interface of {} that did not bind.", owner.name);
                objections.unverified.add(place, reason);
            }
        }
        if let Some(library) = self.family.iter().find(|member| member.is_library()) {
            objections
                .conflicts
                .add(self.definitions().next(), format!("This goes with a library's {}.", library.display));
        }
    }

    fn join(&mut self, symbols: Vec<Symbol>) {
        for symbol in symbols {
            if !self.family.contains(&symbol) {
                self.family.push(symbol);
            }
        }
    }

    fn declared_in<'a>(&'a self, files: &'a [File]) -> impl Iterator<Item = Declaration> {
        let named = files.iter().flat_map(|file| file.declarations_where(|fact| self.spellings.contains(&fact.name)));
        named.filter(|declaration| self.includes(&declaration.symbol))
    }

    fn spelled_in<'a>(&'a self, file: &'a File) -> impl Iterator<Item = Use> {
        let is_named = |found: &Use| !found.roles.intersects(Roles::IMPLICIT | Roles::THROUGH_ALIAS);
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
            let Some(ours) = targets.iter().find(|target| self.family.contains(target)) else { continue };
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

    /// Whether a name that did not bind could be one of the family. Where references are missing, a name that the
    /// compiler looked up and did not find is a package's; elsewhere it is a mistake, perhaps meant for this symbol.
    fn may_be_meant(&self, found: &Use, mention: &Mention, lacks_references: bool) -> bool {
        let is_label = found.roles.contains(Roles::ARGUMENT_NAME);
        self.family.iter().any(|symbol| match symbol.kind {
            SymbolKind::Parameter if is_label => symbol.container().is_some_and(|owner| {
                let callee = mention.callee.map(|span| names::value_of(found.file.document().text.slice(span)));
                let is_method = owner.kind == SymbolKind::Method && !owner.is(Subkind::DelegateInvoke);
                match callee {
                    Some(callee) if is_method => {
                        [Some(&*owner.name), names::without_attribute_suffix(&owner.name)].contains(&Some(&callee))
                    }
                    Some(_) => true,
                    None => !is_method || owner.is(Subkind::Constructor),
                }
            }),
            _ if is_label => false,
            SymbolKind::Method | SymbolKind::Property | SymbolKind::Field | SymbolKind::Event
                if symbol.site.is_none() && !symbol.is(Subkind::Constructor) =>
            {
                let is_extension = symbol.has(Traits::EXTENSION_METHOD)
                    || symbol.container().is_some_and(|owner| owner.is(Subkind::Extension));
                let fits = mention.arguments.is_none_or(|count| accepts(symbol, count));
                match mention.receiver {
                    Some(Receiver::Unknown) => fits && (is_extension || !symbol.has(Traits::STATIC | Traits::CONST)),
                    Some(Receiver::Missing) => fits && (is_extension || !lacks_references),
                    Some(Receiver::Known) => is_extension && !lacks_references,
                    None => !lacks_references,
                }
            }
            SymbolKind::NamedType | SymbolKind::Namespace | SymbolKind::Alias | SymbolKind::Method => {
                !lacks_references && mention.receiver.is_none()
            }
            _ => false,
        })
    }

    fn doubt_foreign_files(&self, index: &Index<'_>, unverified: &mut Places) {
        let is_nameable = |symbol: &&Symbol| {
            symbol.site.is_none() && (symbol.documentation_id.is_some() || symbol.kind == SymbolKind::Parameter)
        };
        let nameable: Vec<_> = self.family.iter().filter(is_nameable).cloned().collect();
        if nameable.is_empty() {
            return;
        }
        let are_parameters = nameable.iter().all(|symbol| symbol.kind == SymbolKind::Parameter);
        for place in index.foreign_mentions(&nameable, &self.spellings, &Reach::of(index, &nameable).scope) {
            let text = &place.document().text;
            let is_label = text.as_str()[text.bytes_of(place.span).end..].trim_start().starts_with([':', '=']);
            if is_label || !are_parameters {
                unverified.add(place, "The C# compiler does not read this file.");
            }
        }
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

fn lacks_references(index: &Index<'_>, file: &File) -> bool {
    let solution = index.solution();
    let seen = solution.with_dependencies([file.project()]);
    let mut gaps = solution.blueprint().gaps.iter();
    gaps.any(|gap| {
        matches!(gap.kind, GapKind::NotRestored | GapKind::FrameworkBorrowed)
            && seen.iter().any(|&project| gap.projects.contains(&solution.project(project).path))
    })
}

/// Whether a method can be given so many arguments. Anything else that is called is a delegate, and might.
fn accepts(symbol: &Symbol, count: usize) -> bool {
    let parameters = &symbol.parameters;
    let required = parameters.iter().filter(|parameter| !parameter.is_optional && !parameter.is_params).count();
    let has_receiver = symbol.has(Traits::EXTENSION_METHOD);
    let is_in_block = symbol.container().is_some_and(|owner| owner.is(Subkind::Extension));
    symbol.kind != SymbolKind::Method
        || count + usize::from(has_receiver) >= required
            && (count <= parameters.len() + usize::from(is_in_block)
                || parameters.iter().any(|parameter| parameter.is_params))
}

fn may_implement(symbol: &Symbol) -> bool {
    symbol.accessibility == Accessibility::Public
        && matches!(symbol.kind, SymbolKind::Method | SymbolKind::Property | SymbolKind::Event)
        && !symbol.is_named_after_type()
        && !symbol.has(Traits::STATIC)
}

fn has_unbound_interface(owner: &Symbol) -> bool {
    let mut contracts = owner.interfaces().flat_map(|contract| contract.ancestors().into_iter().chain([(contract, 0)]));
    !owner.is(Subkind::Interface)
        && (owner.has(Traits::UNBOUND_BASE) || contracts.any(|(contract, _)| contract.has(Traits::UNBOUND_BASE)))
}
