//! Names that the compiler, the runtime or Razor depends on without any token that binds.

use std::collections::BTreeSet;

use hone_plugin::index::{Declaration, Index, Need, Roles, Symbol, SymbolKind, Use};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{Document, DocumentKind, Result, Span};

use super::edits::words_in;
use super::{Renaming, Request, routes};
use crate::refactor::names::{self, is_listed, is_word_part};
use crate::refactor::objections::{Objections, Places};
use crate::refactor::special;
use crate::refactor::survey::describe;

/// Attributes whose strings the compiler, the runtime or a common framework reads as names.
const NAMING_ATTRIBUTES: &str = "CallerArgumentExpression InterpolatedStringHandlerArgument CollectionBuilder \
    MemberNotNull MemberNotNullWhen NotNullIfNotNull UnsafeAccessor DefaultMember DynamicDependency \
    MemberData TestCaseSource ValueSource DynamicData ForeignKey InverseProperty Compare CustomValidation";

pub(super) fn check(
    index: &Index<'_>,
    renaming: &Renaming,
    request: &Request,
    objections: &mut Objections,
) -> Result<()> {
    let survey = &renaming.survey;
    for place in implicit_uses(index, &survey.family)? {
        objections.conflicts.add(place, "The compiler needs the old name here.");
    }
    for declaration in &survey.declarations {
        if let Some(reason) = depends_on_name(declaration, &renaming.new, index) {
            objections.conflicts.add(declaration.location(), reason);
        }
    }
    if !request.rename_in_strings {
        check_attribute_strings(index, renaming, &mut objections.unverified)?;
        routes::doubt(index, renaming, &mut objections.unverified)?;
    }
    check_longer_namespaces(index, renaming, &mut objections.unverified)
}

/// The places where syntax calls one of `members` because of its name.
pub(super) fn implicit_uses(index: &Index<'_>, members: &[Symbol]) -> Result<Vec<Location>> {
    let members: Vec<_> = members.iter().filter(|it| it.is_found_by_name() && !it.is_library()).cloned().collect();
    if members.is_empty() {
        return Ok(Vec::new());
    }
    let uses = index.uses_of(&members, &index.whole_solution())?.uses;
    Ok(uses.iter().filter(|found| found.roles.contains(Roles::IMPLICIT)).map(Use::location).collect())
}

/// Whether only compiling everything shows what the rename does.
pub(super) fn needs_full_compilation(index: &Index<'_>, renaming: &Renaming) -> bool {
    let symbol = &renaming.survey.family[0];
    let is_member = symbol.documentation_id.is_some();
    let mut arguments = index.solution().blueprint().projects.iter().flat_map(|project| &project.arguments);
    is_member
        && ([&renaming.old, &renaming.new].iter().any(|name| special::has_unrecorded_uses(index, symbol, name))
            || names::is_contextual_keyword(&renaming.new)
            || arguments.any(|argument| argument.starts_with("/main:") && argument.contains(&renaming.old)))
}

fn depends_on_name(declaration: &Declaration, new: &str, index: &Index<'_>) -> Option<String> {
    let (symbol, document) = (&declaration.symbol, declaration.file.document());
    let lacks =
        |property| document.kind == DocumentKind::Source && !document.text.slice(declaration.span).contains(property);
    if special::is_native_import(symbol) && lacks("EntryPoint") {
        return Some("The native function is found by this name. Set EntryPoint first.".to_owned());
    }
    if special::has_attribute(symbol, "UnsafeAccessor") && lacks("Name =") && lacks("Name=") && lacks(".Constructor") {
        return Some("The runtime finds the member by this name. Set Name first.".to_owned());
    }
    if !symbol.is_named_after_type()
        && [symbol.name.as_str(), new].iter().any(|name| special::serves_record(symbol, name))
    {
        return Some(special::SERVES_RECORD.to_owned());
    }
    let is_attribute = symbol.ancestors().iter().any(|(ancestor, _)| ancestor.display == "System.Attribute");
    if is_attribute && symbol.display.starts_with("System.") {
        return Some("This stands in for an attribute of the runtime, which tools find by its name.".to_owned());
    }
    if special::may_be_entry_point(symbol) {
        let mut arguments = index.solution().project(declaration.file.project()).arguments.iter();
        return arguments.any(|argument| argument.ends_with("exe")).then(|| "This is an entry point.".to_owned());
    }
    let is_its_markup =
        |markup: &&Document| markup.is_razor() && markup.path.file_stem().is_some_and(|stem| *stem == *symbol.name);
    let is_component = symbol.is_type() && declaration.location().document().kind == DocumentKind::Generated;
    let markup =
        index.solution().documents_of(declaration.file.project()).find(is_its_markup).filter(|_| is_component)?;
    Some(format!(
        "The component takes its name from {}. Rename that file, its siblings and its tags.",
        markup.display_path
    ))
}

fn check_attribute_strings(index: &Index<'_>, renaming: &Renaming, unverified: &mut Places) -> Result<()> {
    let mut words = words_in(&renaming.survey.files[0], &renaming.old);
    words.retain(|(file, span)| {
        let text = &file.document().text;
        text.as_str()[text.bytes_of(*span).end..].starts_with('"')
            && !file.use_facts().iter().any(|fact| fact.span == *span)
            && NAMING_ATTRIBUTES.split(' ').any(|attribute| text.as_str().contains(attribute))
    });
    for ((file, span), mention) in words.iter().zip(describe(index, words.iter().copied())?) {
        let attribute = mention.attribute.unwrap_or_default();
        let attribute = names::without_attribute_suffix(&attribute).unwrap_or(&attribute);
        let names_parameter = attribute.contains("Argument") || attribute == "NotNullIfNotNull";
        let is_near = |member: &Symbol| match member.container().filter(|_| member.kind == SymbolKind::Parameter) {
            Some(owner) => {
                names_parameter
                    && file.declaration_facts().iter().any(|fact| fact.symbol == owner.id && fact.span.covers(*span))
            }
            None => !names_parameter && member.documentation_id.is_some() && !member.is_type(),
        };
        if is_listed(NAMING_ATTRIBUTES, attribute) && renaming.survey.family.iter().any(is_near) {
            unverified.add(file.location(*span), format!("[{attribute}] reads this string as a name. Use nameof."));
        }
    }
    Ok(())
}

/// In `Shop.Missing`, where the second name does not bind, the first may be a package's namespace too.
fn check_longer_namespaces(index: &Index<'_>, renaming: &Renaming, unverified: &mut Places) -> Result<()> {
    if renaming.survey.family[0].kind != SymbolKind::Namespace {
        return Ok(());
    }
    let uses = renaming.survey.uses.iter().filter(|(position, _)| *position == 0).map(|(_, found)| found);
    let followed: Vec<_> = uses
        .filter_map(|found| {
            let text = &found.file.document().text;
            let rest = text.as_str()[text.bytes_of(found.span).end..].strip_prefix('.')?;
            Some((found, rest.split(|character| !is_word_part(character)).next()?))
        })
        .collect();
    let wanted = followed
        .iter()
        .map(|(found, next)| (found.file.project(), found.file.document().path.as_path(), Need::names([*next])));
    let files = index.read_files(wanted)?;
    let unbound = files.iter().flat_map(|file| file.uses()).filter(|found| found.roles.contains(Roles::UNBOUND));
    let unbound: BTreeSet<_> = unbound.map(|found| found.file.location(Span::new(found.span.start, 0))).collect();
    for (found, next) in followed {
        if unbound.contains(&found.file.location(Span::new(found.span.end() + 1, 0))) {
            unverified.add(found.location(), format!("'{next}' does not bind, so this may be a package's namespace."));
        }
    }
    Ok(())
}
