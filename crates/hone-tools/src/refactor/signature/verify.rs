//! Binds the calls and the parameters' names again in the changed solution.

use std::collections::BTreeSet;

use hone_plugin::index::{Declaration, File, Index, Need, Roles, Subkind, Symbol, SymbolKind, Traits, Use};
use hone_plugin::model::Result;
use hone_plugin::model::reply::Location;

use super::slots::Slots;
use crate::refactor::configurations::Configurations;
use crate::refactor::names::{Names, is_word_part};
use crate::refactor::objections::{Objections, Places};
use crate::refactor::proof::{Checks, Keys, Proof, Rebinding};
use crate::refactor::reach::Reach;
use crate::refactor::rewrite::Rewritten;
use crate::refactor::special;
use crate::refactor::survey::{Survey, calling_tokens};

const TEST_DATA: &str = "InlineData MemberData ClassData TestCase TestCaseSource DataRow DynamicData";

/// The names that stop or start meaning a parameter.
fn parameter_names(survey: &Survey, slots: &Slots<'_>) -> Names {
    let old = survey.family.iter().flat_map(|member| member.parameters.iter().enumerate());
    let removed = old.filter(|(position, _)| !slots.keeps(*position)).map(|(_, parameter)| &parameter.name);
    removed.chain(slots.added().map(|added| &added.name)).cloned().collect()
}

/// The facts for the parameters' names, in the files that hold the bodies.
fn read_bodies(index: &Index<'_>, survey: &Survey, names: &Names) -> Result<Vec<File>> {
    let mut wanted = Vec::new();
    for member in survey.family.iter().filter(|member| !member.is_library()) {
        // A primary constructor's parameters reach through the whole type.
        let owner = member.container().filter(|_| member.is(Subkind::Constructor)).unwrap_or_else(|| member.clone());
        let paths: Vec<_> = owner.files.iter().chain(owner.site.as_ref().map(|site| &site.path)).cloned().collect();
        wanted.extend(
            index
                .homes_of(member)
                .into_iter()
                .flat_map(|project| paths.clone().into_iter().map(move |path| (project, path))),
        );
    }
    index.read_files(wanted.iter().map(|(project, path)| (*project, path.as_path(), Need::names(names))))
}

/// Adds the configurations that compile the parameters' names. Returns whether any was new.
pub(super) fn cover(
    configurations: &mut Configurations<'_>,
    survey: &Survey,
    slots: &Slots<'_>,
    objections: &mut Objections,
) -> Result<bool> {
    let (known, names) = (configurations.all().count(), parameter_names(survey, slots));
    configurations.cover(&read_bodies(configurations.loaded(), survey, &names)?, &names, &mut objections.unverified)?;
    Ok(configurations.all().count() > known)
}

/// Notes what binding again would not show: signatures that something else must match, and other inferred type arguments.
pub(super) fn doubt(survey: &Survey, slots: &Slots<'_>, unverified: &mut Places) {
    let symbol = slots.symbol;
    let outside = if special::is_native_import(symbol) || survey.family.iter().any(special::is_com_member) {
        Some("The native function's parameters do not change with these.")
    } else if special::has_attribute(symbol, "UnsafeAccessor") {
        Some("The runtime finds the member by these parameters.")
    } else if special::has_attribute(symbol, TEST_DATA) && !slots.only_appends_optional() {
        Some("The test's data is passed by position, and does not change with these parameters.")
    } else {
        None
    };
    outside.into_iter().for_each(|reason| unverified.add(survey.definitions().next(), reason));
    let head = symbol.display.split('(').next().and_then(|head| head.strip_suffix('>'));
    let Some((_, type_parameters)) = head.and_then(|head| head.rsplit_once('<')) else { return };
    let mentions =
        |written: &str, name: &str| written.split(|character| !is_word_part(character)).any(|word| word == name);
    let types = |is_kept: bool| {
        let parameters =
            symbol.parameters.iter().enumerate().filter(move |(position, _)| slots.keeps(*position) == is_kept);
        parameters.filter_map(|(_, parameter)| symbol.type_data(parameter.r#type))
    };
    let may_change = |name: &str| {
        types(true).any(|kept| mentions(&kept.display, name))
            && (types(false).any(|removed| mentions(&removed.display, name))
                || slots.added().any(|added| added.argument.is_some() && mentions(added.r#type, name)))
    };
    let Some(name) = type_parameters.split(", ").find(|name| may_change(name)) else { return };
    for (_, found) in survey.uses.iter().filter(|(_, found)| found.roles.contains(Roles::CALL)) {
        let text = &found.file.document().text;
        if !text.as_str()[text.bytes_of(found.span).end..].trim_start().starts_with('<') {
            unverified.add(found.location(), format!("{name} may be inferred as another type here."));
        }
    }
}

pub(super) struct Change<'a> {
    pub survey: &'a Survey,
    pub slots: &'a Slots<'a>,
    pub uses: &'a [(usize, Use)],
    pub rewritten: &'a Rewritten,
    /// Tokens that stood for a call which is now written out.
    pub rewritten_tokens: Vec<Location>,
}

impl Change<'_> {
    pub fn verify(&self, configurations: &Configurations<'_>, objections: &mut Objections) -> Result<()> {
        let (survey, symbol) = (self.survey, self.slots.symbol);
        let parameters = parameter_names(survey, self.slots);
        let mut tokens: Names = self.uses.iter().map(|(_, found)| found.text().to_owned()).collect();
        tokens.extend(survey.spellings.iter().cloned().chain(calling_tokens(symbol)));
        if symbol.name == "Add" && self.uses.iter().any(|(_, found)| found.roles.contains(Roles::IMPLICIT)) {
            // Such a call stands at an element, but belongs to the initializer's brace.
            tokens.insert("{".to_owned());
        }
        let mut reach = Reach::of(configurations.loaded(), &survey.family);
        let record = symbol.container().filter(|owner| owner.has(Traits::RECORD) && is_primary(survey));
        if let Some(record) = &record {
            // Its parameters are properties too.
            reach = Reach::of(configurations.loaded(), std::slice::from_ref(record));
            tokens.extend(parameters.iter().cloned());
        }
        for before in configurations.all() {
            let proof = Proof::new(before, self.rewritten)?;
            let (old_files, new_files) = (reach.read(before, &tokens)?, reach.read(&proof.after, &tokens)?);
            let (keys, changed) = self.keys(&proof, &old_files, &new_files);
            let mut rebindings = proof.rebindings(
                [&old_files, &new_files],
                Some(&tokens),
                &keys,
                &survey.family,
                &mut objections.conflicts,
            );
            let bodies = [read_bodies(before, survey, &parameters)?, read_bodies(&proof.after, survey, &parameters)?];
            rebindings.extend(proof.rebindings(
                [&bodies[0], &bodies[1]],
                Some(&parameters),
                &keys,
                &[],
                &mut objections.conflicts,
            ));
            self.object_to(rebindings, objections);
            if let Some(record) = &record {
                check_deconstructions(before, record, &reach, &mut objections.conflicts)?;
            }
            objections.conflicts.extend(proof.new_relatives(&keys, &survey.family, &changed)?.1);
            self.check_implicit_calls(&proof, &changed, &mut objections.conflicts)?;
            if !objections.conflicts.is_empty() {
                return Ok(());
            }
            let mut checks = Checks::default();
            checks.add_edited(&proof);
            checks.add_regenerated(&proof, &reach.scope.projects)?;
            for file in &new_files {
                let (project, path) = (file.project(), &file.document().path);
                if file.declaration_facts().iter().any(|fact| survey.spellings.contains(&fact.name)) {
                    checks.add_file(project, path, None);
                }
                changed
                    .iter()
                    .flat_map(|member| file.uses_of(member.id))
                    .for_each(|found| checks.add_file(project, path, Some(found.span)));
            }
            if symbol.is(Subkind::Constructor) && symbol.parameters.is_empty()
                || special::has_unrecorded_uses(before, symbol, &symbol.name)
            {
                // A `new()` constraint needs this constructor, and no use records that.
                checks.add_projects(&reach.scope.projects);
            }
            proof.check(checks, objections)?;
        }
        Ok(())
    }

    /// With other parameters, a member may start or stop being the one that the compiler calls unasked.
    fn check_implicit_calls(&self, proof: &Proof<'_>, changed: &[Symbol], conflicts: &mut Places) -> Result<()> {
        if self.survey.family.iter().chain(changed).any(|member| special::serves_record(member, &member.name)) {
            conflicts.add(self.survey.definitions().next(), special::SERVES_RECORD);
        }
        let needs_no_argument = |member: &Symbol| member.parameters.iter().all(|it| it.is_optional || it.is_params);
        let mut members = changed.to_vec();
        members
            .retain(|member| member.is_found_by_name() || member.is(Subkind::Constructor) && needs_no_argument(member));
        if members.is_empty() {
            return Ok(());
        }
        let start = |place: Location| (place.document().path.clone(), place.span.start);
        let known: BTreeSet<_> = self.uses.iter().map(|(_, found)| start(found.location())).collect();
        let uses = proof.after.uses_of(&members, &proof.after.whole_solution())?.uses;
        for found in uses.iter().filter(|found| found.roles.contains(Roles::IMPLICIT)) {
            let place = proof.original(&found.location());
            let is_old = proof.rewritten.old_offset(&found.file.document().path, found.span.start).is_some();
            if is_old && !place.document().is_intermediate && !known.contains(&start(place.clone())) {
                conflicts.add(place, "The compiler would call the changed member here.");
            }
        }
        Ok(())
    }

    fn object_to(&self, mut rebindings: Vec<Rebinding>, objections: &mut Objections) {
        let is_removed = |was: &Symbol| {
            was.kind == SymbolKind::Parameter
                && !self.slots.keeps(was.ordinal as usize)
                && self.survey.family.iter().any(|member| member.id == was.container)
        };
        rebindings.retain(|rebinding| !self.rewritten_tokens.contains(&rebinding.place));
        let (still_used, others): (Vec<_>, Vec<_>) =
            rebindings.into_iter().partition(|rebinding| rebinding.was.iter().any(is_removed));
        // A name that stops binding upsets the calls around it, which is no news.
        if still_used.is_empty() {
            others.into_iter().for_each(|rebinding| objections.add_rebinding(rebinding.place, rebinding.reason));
        }
        for Rebinding { place, .. } in still_used {
            objections.add_rebinding(place, "The parameter that would be removed is still used here.".to_owned());
        }
    }

    /// Ties each member to its successor by the place of its name, and gives the successors too.
    fn keys(&self, proof: &Proof<'_>, old_files: &[File], new_files: &[File]) -> (Keys, Vec<Symbol>) {
        let (mut keys, mut changed) = (Keys::default(), Vec::new());
        let old: Vec<_> = self.survey.declared_in(old_files).collect();
        for file in new_files {
            for new in file.declarations_where(|fact| self.survey.spellings.contains(&fact.name)) {
                let start = |place: Location| (place.document().path.clone(), place.span.start);
                let place = start(proof.original(&new.location()));
                let is_predecessor = |old: &&Declaration| {
                    old.file.project() == file.project()
                        && old.symbol.kind == new.symbol.kind
                        && start(old.location()) == place
                };
                if let Some(old) = old.iter().find(is_predecessor) {
                    let key = format!("{:?}", old.symbol.id);
                    keys.before.insert(old.symbol.id, key.clone());
                    keys.after.insert(new.symbol.id, key);
                    changed.push(new.symbol);
                }
            }
        }
        (keys, changed)
    }
}

fn is_primary(survey: &Survey) -> bool {
    survey.declarations.iter().any(|found| {
        found
            .file
            .declaration_facts()
            .iter()
            .any(|other| other.name_span == found.name_span && other.symbol != found.symbol.id)
    })
}

/// A positional record's `Deconstruct` follows its parameters, and what takes the record apart does not.
fn check_deconstructions(index: &Index<'_>, record: &Symbol, reach: &Reach, conflicts: &mut Places) -> Result<()> {
    let is_synthesized =
        |target: Symbol| target.name == "Deconstruct" && target.container == record.id && target.has(Traits::IMPLICIT);
    for file in index.read(&reach.scope, &Need::everything())? {
        for found in
            file.uses().filter(|found| found.roles.contains(Roles::CALL) && found.target().is_some_and(is_synthesized))
        {
            conflicts.add(found.location(), "This takes the record apart by the order of its parameters.");
        }
    }
    Ok(())
}
