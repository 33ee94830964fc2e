//! The proof that needs no second compilation.
//!
//! A type is only ever found by looking up its name: it overrides, implements and overloads nothing. So if nothing
//! that its users can see bears the new name, each respelled token finds this type and no other token can. The tokens
//! that keep the old name did not find this type before, and lose nothing when it goes.

use hone_plugin::index::Symbol;
use hone_plugin::model::{DocumentKind, Result, Scope};
use hone_plugin::roslyn::LibrariesMayName;
use rayon::prelude::*;

use super::{Renaming, conventions};
use crate::refactor::configurations::Configurations;
use crate::refactor::names;

pub(super) fn is_proof_enough(configurations: &Configurations<'_>, renaming: &Renaming) -> Result<bool> {
    let (loaded, survey) = (configurations.loaded(), &renaming.survey);
    // The compiler reserves names such as `get_Total`, and warns of types in lower case.
    let is_plain =
        !renaming.new.contains('_') && renaming.new.contains(|character: char| !character.is_ascii_lowercase());
    if !is_plain || !survey.family.iter().all(Symbol::is_type) || conventions::needs_full_compilation(loaded, renaming)
    {
        return Ok(false);
    }
    let reach = loaded.reach_of(&survey.family);
    let visible = Scope::of(loaded.solution().with_dependencies(reach.projects.iter().copied()));
    let mut taken = renaming.new_spellings();
    taken.insert(format!("{}Attribute", renaming.new));
    // A generator that reads a type says its name, or part of it, somewhere in what it writes.
    let stem = names::without_attribute_suffix(&renaming.old).unwrap_or(&renaming.old);
    let stem =
        stem.strip_prefix('I').filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(stem).to_lowercase();
    for index in configurations.all() {
        index.prepare(&visible.projects)?;
        for &project in &visible.projects {
            if index.compiled_documents(project)?.par_iter().any(|document| names::may_stand_in(&taken, &document.text))
            {
                return Ok(false);
            }
        }
        for &project in &reach.projects {
            let mut generated =
                index.compiled_documents(project)?.iter().filter(|document| document.kind == DocumentKind::Generated);
            if generated.any(|document| document.text.as_str().to_lowercase().contains(&stem)) {
                return Ok(false);
            }
        }
    }
    let names: Vec<_> = taken.iter().map(String::as_str).collect();
    Ok(!loaded.ask(&LibrariesMayName { projects: &visible.projects, names: &names })?)
}
