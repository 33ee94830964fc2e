//! Names that generators make from the renamed one, as `Total` and `OnTotalChanged` from `_total`.

use std::collections::BTreeSet;

use hone_plugin::index::{Index, Need, Symbol, SymbolKind};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{ProjectId, Result};

use super::Renaming;
use crate::refactor::proof::{Proof, regenerated};
use crate::refactor::reach::Reach;
use crate::refactor::rewrite::Rewrite;
use crate::refactor::written::margins;

/// The generated symbols whose names change, each with its new name. A symbol that just goes is given a name that
/// nothing bears, so that the proof objects to its uses.
pub(super) fn names(
    index: &Index<'_>,
    rewrite: &Rewrite,
    renaming: &Renaming,
    reach: &Reach,
) -> Result<Vec<(Symbol, String)>> {
    let (mut generating, mut derived) = (Vec::new(), Vec::new());
    for &project in &reach.scope.projects {
        generating.extend(index.generated_documents(project)?.first().map(|_| project));
    }
    if generating.is_empty() {
        return Ok(derived);
    }
    let rewritten = rewrite.finish();
    let proof = Proof::new(index, &rewritten)?;
    proof.after.prepare(&reach.scope.projects)?;
    for project in generating {
        let before = declared(proof.before, &proof.after, project)?;
        let after = declared(&proof.after, proof.before, project)?;
        let owner_name = |symbol: &Symbol| symbol.container().map_or_default(|owner| owner.name.clone());
        let identity =
            |symbol: &Symbol| (owner_name(symbol).replace(&renaming.new, &renaming.old), symbol.name.clone());
        let only_in = |side: &[Symbol], other: &[Symbol]| {
            let others: BTreeSet<_> = other.iter().map(identity).collect();
            side.iter().filter(|symbol| !others.contains(&identity(symbol))).cloned().collect::<Vec<_>>()
        };
        let (gone, come) = (only_in(&before, &after), only_in(&after, &before));
        let [old_stem, new_stem] = [&renaming.old, &renaming.new].map(|name| stem(name));
        for (position, symbol) in gone.iter().enumerate() {
            let expected = symbol.name.to_lowercase().replace(&old_stem, &new_stem);
            let is_alike = |other: &&Symbol| other.kind == symbol.kind;
            let by_name = come.iter().filter(is_alike).find(|other| other.name.to_lowercase() == expected);
            let successor =
                by_name.or_else(|| come.get(position).filter(is_alike).filter(|_| come.len() == gone.len()));
            let new = successor.map_or_else(|| format!("{}_", symbol.name), |successor| successor.name.clone());
            let is_known = renaming.survey.includes(symbol) || derived.iter().any(|(known, _)| known == symbol);
            if !is_known && new != symbol.name && is_written_anywhere(proof.before, symbol) {
                derived.push((symbol.clone(), new));
            }
        }
    }
    Ok(derived)
}

/// `@bind-Value` also sets `ValueChanged` and `ValueExpression`.
pub(super) fn binding_partners(index: &Index<'_>, renaming: &Renaming) -> Result<Vec<(Symbol, String)>> {
    let is_bound = |place: Location| {
        place.document().is_razor() && margins(&place.document().text, place.span).0.ends_with("@bind-")
    };
    let mut partners = Vec::new();
    for (_, found) in renaming.survey.uses.iter().filter(|(_, found)| is_bound(found.location())) {
        for suffix in ["Changed", "Expression"] {
            let name = format!("{}{suffix}", renaming.old);
            let wanted = (found.file.project(), found.file.document().path.as_path(), Need::names([&name]));
            let owners: Vec<_> = found.target().iter().filter_map(Symbol::container).collect();
            let is_akin =
                |one: &Symbol, other: &Symbol| one == other || one.ancestors().iter().any(|(it, _)| it == other);
            let is_partner = |symbol: &Symbol| {
                let is_related = |own: Symbol| owners.iter().any(|owner| is_akin(&own, owner) || is_akin(owner, &own));
                symbol.name == name && symbol.container().is_some_and(is_related)
            };
            for symbol in index.read_files([wanted])?.iter().flat_map(|file| file.uses()).filter_map(|it| it.target()) {
                let partner = (symbol, format!("{}{suffix}", renaming.new));
                if is_partner(&partner.0) && !partners.contains(&partner) {
                    partners.push(partner);
                }
            }
        }
    }
    Ok(partners)
}

/// The part of a name that generators build on.
pub(super) fn stem(name: &str) -> String {
    name.trim_prefix("m_").trim_start_matches('_').to_lowercase()
}

fn declared(side: &Index<'_>, other: &Index<'_>, project: ProjectId) -> Result<Vec<Symbol>> {
    let changed = regenerated(side, other, project)?;
    let files =
        side.read_files(changed.iter().map(|document| (project, document.path.as_path(), Need::all_declarations())))?;
    let symbols = files.iter().flat_map(|file| file.declarations()).map(|declaration| declaration.symbol);
    Ok(symbols.filter(|symbol| !symbol.is_named_after_type() && symbol.kind != SymbolKind::Alias).collect())
}

fn is_written_anywhere(index: &Index<'_>, symbol: &Symbol) -> bool {
    let name = crate::refactor::names::without_attribute_suffix(&symbol.name).unwrap_or(&symbol.name);
    index.solution().documents().any(|document| document.text.as_str().contains(name))
}
