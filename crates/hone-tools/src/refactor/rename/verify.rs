//! Binds the old and the new names again in the renamed solution.

use std::collections::BTreeSet;

use hone_plugin::index::{Index, Need, Roles, Symbol, SymbolKind, Traits, Use};
use hone_plugin::model::{Change, DocumentKind, Result};

use super::{Renaming, conventions, resolve};
use crate::refactor::configurations::Configurations;
use crate::refactor::names::{self, Names};
use crate::refactor::objections::{Objections, Places};
use crate::refactor::proof::{Checks, Keys, Proof, Rebinding};
use crate::refactor::reach::Reach;
use crate::refactor::rewrite::Rewrite;

/// Proves `rewrite`, after adding to it what keeps other symbols from capturing a name.
pub(super) fn verify(
    configurations: &Configurations<'_>,
    renamings: &[Renaming],
    rewrite: &mut Rewrite,
    objections: &mut Objections,
) -> Result<()> {
    let rebindings = prove(configurations, renamings, rewrite, false, objections)?;
    let is_clash = renamings[0].survey.definitions().any(|place| objections.conflicts.contains(&place));
    let ways: [&dyn Fn() -> Result<Option<Rewrite>>; 3] = [
        &|| Ok(resolve::by_qualifying(rewrite, &rebindings, false)),
        // A qualifier can be captured in turn, unless it starts at the root.
        &|| Ok(resolve::by_qualifying(rewrite, &rebindings, true)),
        &|| resolve::by_renamer(configurations.loaded(), &renamings[0], rewrite, &rebindings),
    ];
    for way in ways.iter().filter(|_| !rebindings.is_empty() && !is_clash) {
        let Some(resolved) = way()? else { continue };
        let mut remaining = Objections { conflicts: Places::default(), unverified: objections.unverified.clone() };
        if prove(configurations, renamings, &resolved, true, &mut remaining)?.is_empty()
            && remaining.conflicts.is_empty()
        {
            (*rewrite, objections.conflicts) = (resolved, remaining.conflicts);
            return Ok(());
        }
    }
    rebindings.into_iter().for_each(|rebinding| objections.conflicts.add(rebinding.place, rebinding.reason));
    Ok(())
}

/// Gives the tokens that change their meaning, and raises every other objection. Where more than names was
/// written, `is_resolved`, the compiler checks each edited body too.
fn prove(
    configurations: &Configurations<'_>,
    renamings: &[Renaming],
    rewrite: &Rewrite,
    is_resolved: bool,
    objections: &mut Objections,
) -> Result<Vec<Rebinding>> {
    let (rewritten, loaded) = (rewrite.finish(), configurations.loaded());
    let family: Vec<_> = renamings.iter().flat_map(|renaming| renaming.survey.family.clone()).collect();
    let new_names: Names = renamings.iter().flat_map(Renaming::new_spellings).collect();
    let names: Names =
        renamings.iter().flat_map(|renaming| &renaming.survey.spellings).chain(&new_names).cloned().collect();
    let old_names = renamings.iter().flat_map(Renaming::pairs).map(|(old, new)| (new, old)).collect();
    let keys = Keys { old_names, ..Keys::default() };
    let mut reach = Reach::of(loaded, &family);
    for change in &rewritten.changes {
        if let Change::Rename { new_path, .. } = change {
            reach.admit(new_path.clone());
        }
    }
    let regroups = regroups_types(configurations, &renamings[0], &reach)?;
    let definitions: BTreeSet<_> = renamings.iter().flat_map(|renaming| renaming.survey.definitions()).collect();
    let mut rebindings = Vec::new();
    for before in configurations.all() {
        let proof = Proof::new(before, &rewritten)?;
        let read = |index| {
            if regroups { Index::read(index, &reach.scope, &Need::everything()) } else { reach.read(index, &names) }
        };
        let (old_files, new_files) = (read(before)?, read(&proof.after)?);
        let tokens = (!regroups).then_some(&names);
        rebindings.extend(proof.rebindings(
            [&old_files, &new_files],
            tokens,
            &keys,
            &family,
            &mut objections.conflicts,
        ));

        let (mut checks, mut renamed) = (Checks::default(), Vec::<Symbol>::new());
        for file in &new_files {
            let (project, document) = (file.project(), file.document());
            let is_new = |span| new_names.contains(&*names::value_of(document.text.slice(span)));
            for declaration in file.declarations_where(|fact| is_new(fact.name_span)) {
                checks.add_file(project, &document.path, None);
                if definitions.contains(&proof.original(&declaration.location())) {
                    renamed.push(declaration.symbol);
                }
            }
            if family[0].has(Traits::STRUCTURAL) {
                // A tuple's names must agree between declarations, whichever of them changed.
                let declaring = file.uses().filter(|found| found.roles.contains(Roles::DECLARATION));
                for found in declaring.filter(|found| names.contains(found.text())) {
                    checks.add_file(project, &document.path, Some(found.span));
                }
            }
            // A keyword may start to parse as one, a spelled-out name may repeat another, and a method group may lose its
            // natural type.
            let is_delicate = |found: &Use| {
                found.roles.intersects(Roles::DECLARATION | Roles::INFERS_NAME | Roles::CANDIDATE)
                    || names::is_contextual_keyword(found.text())
            };
            for found in file
                .uses()
                .filter(|found| is_new(found.span) && is_delicate(found) && family[0].kind != SymbolKind::Namespace)
            {
                let is_generated = document.kind == DocumentKind::Generated;
                checks.add_file(
                    project,
                    &document.path,
                    Some(if is_generated { document.text.span() } else { found.span }),
                );
            }
        }
        for found in renamings[0].hiding_namesakes(&new_files) {
            checks.add_file(found.file.project(), &found.file.document().path, None);
        }
        if is_resolved {
            checks.add_edited(&proof);
        }
        proof.compare_markup(&keys, &reach.scope.projects, &mut objections.conflicts)?;
        checks.add_regenerated(&proof, &reach.scope.projects)?;
        if regroups || conventions::needs_full_compilation(loaded, &renamings[0]) {
            checks.add_projects(&reach.scope.projects);
        }
        proof.check(checks, objections)?;
        let (relatives, gains) = proof.new_relatives(&keys, &family, &renamed)?;
        objections.conflicts.extend(gains);
        for place in conventions::implicit_uses(&proof.after, &relatives)? {
            objections.conflicts.add(proof.original(&place), "The compiler would call the renamed member here.");
        }
    }
    rebindings.retain(|rebinding| !objections.unverified.contains(&rebinding.place));
    Ok(rebindings)
}

/// A namespace that merges with another, or parts from a library's, changes the meaning of names other than its own.
fn regroups_types(configurations: &Configurations<'_>, renaming: &Renaming, reach: &Reach) -> Result<bool> {
    let (index, namespace) = (configurations.loaded(), &renaming.survey.family[0]);
    if namespace.kind != SymbolKind::Namespace {
        return Ok(false);
    }
    let renamed = format!("{}{}", namespace.display.strip_suffix(&renaming.old).unwrap_or_default(), renaming.new);
    let is_generated = renaming.survey.definitions().any(|place| place.document().is_intermediate);
    let namesakes = reach.read(index, &renaming.new_spellings())?;
    let mut namesakes = namesakes.iter().flat_map(|file| file.uses()).filter_map(|found| found.target());
    Ok(is_generated
        || namesakes.any(|symbol| symbol.display == renamed)
        || index.libraries_may_name(&reach.scope.projects, &[&namespace.display, &renamed]))
}
