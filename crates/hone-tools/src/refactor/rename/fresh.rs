//! The proof that needs no second compilation.
//!
//! A token finds a type or member by looking up its name. So if nothing that the family's users can see bears the new
//! name, each respelled token finds the family and no other token can, and no member comes to override, implement or
//! hide another. The tokens that keep the old name chose something else before, and most lose only a rival that did not
//! win; [`may_lean_on_rival`] has the rest.

use hone_plugin::index::{File, Roles, Symbol, SymbolKind, Use};
use hone_plugin::model::{Document, Result, Scope};

use super::{Renaming, conventions, derived};
use crate::refactor::configurations::Configurations;
use crate::refactor::names;
use crate::refactor::reach::Reach;

pub(super) fn is_proof_enough(configurations: &Configurations<'_>, renaming: &Renaming) -> Result<bool> {
    let (loaded, survey) = (configurations.loaded(), &renaming.survey);
    // The compiler reserves names such as `get_Total`, and warns of types in lower case.
    let is_plain = !renaming.new.trim_start_matches('_').contains('_')
        && (!survey.family[0].is_type() || renaming.new.contains(|character: char| !character.is_ascii_lowercase()));
    let is_type_or_member = |symbol: &Symbol| symbol.documentation_id.is_some() && symbol.kind != SymbolKind::Namespace;
    let is_read_as_text = |file: &File| !loaded.solution().other_readers_of(&file.document().path).is_empty();
    if !is_plain
        || survey.files.iter().flatten().any(is_read_as_text)
        || !survey.family.iter().all(is_type_or_member)
        || !renaming.hiding_namesakes(survey.files.iter().flatten()).is_empty()
        || may_lean_on_rival(renaming)
        || conventions::needs_full_compilation(loaded, renaming)
    {
        return Ok(false);
    }
    let reach = Reach::of(loaded, &survey.family).scope;
    let visible = Scope::of(loaded.solution().with_dependencies(reach.projects.iter().copied()));
    let mut taken = renaming.new_spellings();
    if survey.family[0].is_type() {
        taken.insert(format!("{}Attribute", renaming.new));
    } else if survey.family[0].kind != SymbolKind::Method {
        taken.extend(["get", "set", "add", "remove"].map(|accessor| format!("{accessor}_{}", renaming.new)));
    }
    let names: Vec<_> = taken.iter().map(String::as_str).collect();
    for (index, files) in configurations.all().zip(&survey.files) {
        if index.sources_may_name(&visible.projects, &names)? {
            return Ok(false);
        }
        for &project in &reach.projects {
            if index.generated_documents(project)?.iter().any(|document| may_depend_on(document, &renaming.old, files))
            {
                return Ok(false);
            }
        }
    }
    Ok(!loaded.libraries_may_name(&visible.projects, &names))
}

/// Whether a token that keeps the old name may owe its meaning to a member that it does not mean. A property can stand
/// for the type of its own name, and a member that does not fit can rule out an overload for a lambda or a method group.
fn may_lean_on_rival(renaming: &Renaming) -> bool {
    let survey = &renaming.survey;
    let is_delicate = |found: Use| {
        let is_other = |target: &Symbol| !survey.includes(target);
        found.target().filter(is_other).is_some_and(|target| {
            found.roles.contains(Roles::IN_LAMBDA)
                || matches!(target.kind, SymbolKind::NamedType | SymbolKind::Alias)
                || target.kind == SymbolKind::Method
                    && !found.roles.intersects(Roles::CALL | Roles::DOCUMENTATION | Roles::NAME_OF)
        })
    };
    !survey.family[0].is_type()
        && survey.files.iter().flatten().flat_map(|file| survey.spelled_in(file)).any(is_delicate)
}

/// A generator that reads a symbol says its name, or part of it, somewhere in the code that it writes. `files` have
/// the facts for the name.
fn may_depend_on(generated: &Document, name: &str, files: &[File]) -> bool {
    let stem = names::without_attribute_suffix(name).unwrap_or(name);
    let stem = stem.strip_prefix('I').filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(stem);
    let stem = derived::stem(stem.trim_suffix("Async"));
    let text = &generated.text;
    let uses = files.iter().filter(|file| file.document().path == generated.path).flat_map(File::uses);
    let (of_libraries, others): (Vec<_>, Vec<_>) =
        uses.partition(|found| found.target().is_some_and(|it| it.is_library()));
    let is_own = |(start, _): (usize, &str)| {
        let at = text.span_of(start..start).start;
        let is_at = |found: &Use| found.span.contains(at);
        !text.line(text.position(at).line).trim_start().starts_with("//")
            && (!of_libraries.iter().any(is_at) || others.iter().any(is_at))
    };
    !stem.is_ascii() || stem.is_empty() || text.as_str().to_ascii_lowercase().match_indices(&stem).any(is_own)
}
