//! `safe-delete`.

mod removal;

use std::collections::BTreeMap;

use hone_plugin::index::{Accessibility, Declaration, File, Index, Need, Roles, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::{Document, DocumentKind, Error, ErrorCode, Result, Scope, Span, SymbolSelector};
use hone_plugin::{Context, MutationCandidate, MutationTool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::configurations::Configurations;
use super::objections::{Objections, Places};
use super::proof::{Checks, Keys, Proof};
use super::rewrite::{Rewrite, Rewritten};
use super::survey::{Survey, no_companions};
use super::{markup, special};

#[derive(Default)]
pub(super) struct SafeDelete;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    #[serde(default)]
    allow_unverified: bool,
}

impl MutationTool for SafeDelete {
    type Request = Request;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<MutationCandidate> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        if symbol.is_library() || symbol.documentation_id.is_none() || symbol.kind == SymbolKind::Namespace {
            let message = format!("{} is not a type or member that this solution declares.", symbol.display);
            return Err(Error::invalid_request(message));
        }
        let (mut configurations, mut objections) = (Configurations::new(index), Objections::default());
        let survey = Survey::of(&mut configurations, vec![symbol.clone()], &no_companions, &mut objections)?;
        // The others of the family are in other types.
        let owner = |member: &Symbol| member.container().map(|owner| owner.display.clone());
        let is_own = |member: &Symbol| member.kind == symbol.kind && owner(member) == owner(&symbol);
        let own: Vec<_> = survey.declarations.iter().filter(|found| is_own(&found.symbol)).cloned().collect();
        if own.is_empty() {
            return Err(Error::invalid_request(format!(
                "The compiler makes {}; no source declares it.",
                symbol.display
            )));
        }
        let mut rewrite = Rewrite::default();
        removal::plan(&configurations, &survey, is_own, &mut rewrite, &mut objections.conflicts)?;
        if symbol.is_type() {
            removal::drop_emptied_usings(index, &symbol, &mut rewrite)?;
        }
        let rewritten = rewrite.finish();

        let mut uses = Places::default();
        add_uses(
            &configurations,
            &survey,
            |target| is_own(target) || target.is_named_after_type(),
            &rewritten,
            &mut uses,
        )?;
        add_dependants(&survey, &own, &mut uses, &mut objections);
        let members = members_of(index, &own)?;
        for member in own.iter().chain(&members) {
            if let Some(reason) = run_unnamed(&member.symbol, symbol.is_type()) {
                uses.add(member.location(), reason);
            }
        }
        for declaration in &own {
            if let Some(reason) = may_be_needed(index, &survey, declaration) {
                objections.unverified.add(declaration.location(), reason);
            }
        }
        for extensions in extensions_by_name(&members).into_values() {
            let survey = Survey::of(&mut configurations, extensions, &no_companions, &mut objections)?;
            add_uses(&configurations, &survey, |_| true, &rewritten, &mut uses)?;
        }
        uses.refuse(ErrorCode::SymbolInUse, &format!("{} is in use.", symbol.display))?;
        objections
            .unverified
            .retain(|place| rewritten.keeps_place(place) || own.iter().any(|found| found.location() == *place));
        let attempt = format!("delete {}", symbol.display);
        objections.raise(&attempt, request.allow_unverified)?;

        // No name meant the symbol, so none changes its meaning. What is left is what its type needed it for.
        // Constraints such as `new()`, and `&&`, need members that no use records.
        let is_operator = symbol.kind == SymbolKind::Method && symbol.name == "operator";
        let concerns_others = symbol.is(Subkind::Constructor)
            || is_operator
            || special::has_unrecorded_uses(index, &symbol, &symbol.name)
            || ends_namespace(index, &symbol, &rewritten)?;
        let reach = index.reach_of([&symbol]).projects;
        let projects = if concerns_others { reach.clone() } else { index.homes_of(&symbol) };
        for (before, files) in configurations.all().zip(&survey.files) {
            let (proof, mut checks) = (Proof::new(before, &rewritten)?, Checks::default());
            check_is_gone(&proof, &own, files, &mut objections.conflicts)?;
            if markup::is_parameter(&symbol) {
                proof.compare_markup(&Keys::default(), &reach, &mut objections.conflicts)?;
            }
            if is_operator {
                // A conversion within another, as of a tuple's elements, has no fact, and calls may go elsewhere without it.
                let read = |index: &Index<'_>| index.read(&Scope::of(reach.clone()), &Need::everything());
                let sides = [read(before)?, read(&proof.after)?];
                for changed in
                    proof.rebindings([&sides[0], &sides[1]], None, &Keys::default(), &[], &mut objections.conflicts)
                {
                    objections.add_rebinding(changed.place, changed.reason);
                }
            }
            checks.add_edited(&proof);
            checks.add_projects(&projects);
            proof.check(checks, &mut objections)?;
        }
        objections.raise(&attempt, request.allow_unverified)?;
        objections.note_allowed(context);
        Ok(MutationCandidate::new(context.solution(), rewritten.changes, format!("Delete {}", symbol.display)))
    }
}

/// A generator's half of a partial member stays, as does generated code that does not depend on the symbol's being
/// there; and a record's parameter brings back its property. `files` are those that spelled the name.
fn check_is_gone(proof: &Proof<'_>, own: &[Declaration], files: &[File], conflicts: &mut Places) -> Result<()> {
    let symbol = &own[0].symbol;
    let remaining = proof.after.declarations_named(&[&symbol.name], &Scope::of(proof.before.homes_of(symbol)))?;
    for other in remaining.iter().filter(|other| other.symbol == *symbol) {
        conflicts.add(proof.original(&other.location()), "This would declare it instead, with another meaning.");
    }
    for file in files.iter().filter(|file| file.document().kind == DocumentKind::Generated) {
        let Some(found) = file.uses_of(symbol.id).next() else { continue };
        let now = proof.after.document_in(file.project(), &file.document().path)?;
        if now.is_some_and(|now| now.text.fingerprint() == file.document().text.fingerprint()) {
            conflicts.add(found.location(), "Generated code uses it, and would stay as it is.");
        }
    }
    Ok(())
}

/// Adds the uses that would outlast the deletion.
fn add_uses(
    configurations: &Configurations<'_>,
    survey: &Survey,
    is_deleted: impl Fn(&Symbol) -> bool,
    rewritten: &Rewritten,
    uses: &mut Places,
) -> Result<()> {
    survey
        .tags
        .iter()
        .filter(|tag| rewritten.keeps_place(tag))
        .for_each(|tag| uses.add(tag.clone(), "It is used here."));
    for (_, found) in survey.uses.iter().chain(&survey.unspelled_uses(configurations)?) {
        let place = found.location();
        // A generator names what it finds, and will not find this.
        let is_regenerated =
            place.document().kind == DocumentKind::Generated && !markup::is_from_markup(found.file.document());
        if found.target().is_some_and(|target| is_deleted(&target)) && !is_regenerated && rewritten.keeps_place(&place)
        {
            uses.add(
                place,
                if found.roles.contains(Roles::DOCUMENTATION) { "Documentation names it." } else { "It is used here." },
            );
        }
    }
    Ok(())
}

/// An override or implementation is used by whatever calls its base, and itself needs that base.
fn add_dependants(survey: &Survey, own: &[Declaration], uses: &mut Places, objections: &mut Objections) {
    let is_own = |symbol: &Symbol| own.iter().any(|found| found.symbol == *symbol);
    if own[0].symbol.is_type() {
        return;
    }
    let is_contract = own[0].symbol.container().is_some_and(|owner| owner.is(Subkind::Interface));
    for declaration in &survey.declarations {
        let symbol = &declaration.symbol;
        let is_taken_on = |other: &&Symbol| {
            !is_contract && !is_own(other) && other.container().is_some_and(|owner| owner.is(Subkind::Interface))
        };
        if !is_own(symbol) {
            if symbol.has(Traits::OVERRIDE | Traits::EXPLICIT_IMPLEMENTATION)
                && symbol.parents().any(|parent| is_own(&parent))
            {
                uses.add(declaration.location(), "This overrides or implements it.");
            }
        } else if let Some(parent) = symbol.parents().next().or_else(|| survey.family.iter().find(is_taken_on).cloned())
        {
            uses.add(declaration.location(), format!("It is called as {}.", parent.display));
        } else {
            Survey::doubt_contracts(declaration, &mut objections.unverified);
        }
    }
}

/// Why the runtime may call a member that nothing names.
fn run_unnamed(member: &Symbol, goes_with_type: bool) -> Option<&'static str> {
    if special::may_be_entry_point(member) {
        Some("It is an entry point.")
    } else if special::has_attribute(member, "ModuleInitializer") {
        Some("It runs when the assembly loads.")
    } else if special::has_attribute(member, "InterceptsLocation") {
        Some("It runs in place of another call.")
    } else if !goes_with_type && (member.is(Subkind::StaticConstructor) || member.is(Subkind::Destructor)) {
        Some("The runtime calls it.")
    } else if !goes_with_type && special::serves_record(member, &member.name) {
        Some(special::SERVES_RECORD)
    } else {
        None
    }
}

/// Why code that does not name a member may behave differently without it.
fn may_be_needed(index: &Index<'_>, survey: &Survey, declaration: &Declaration) -> Option<&'static str> {
    let (symbol, text) = (&declaration.symbol, &declaration.file.document().text);
    if special::is_com_member(symbol) {
        return Some("Native code finds the members after this one by their position.");
    }
    let is_conversion = |other: &Symbol| other.is(Subkind::Conversion) && other.container == symbol.container;
    let mut operators = survey.files[0].iter().flat_map(|file| file.declarations_where(|fact| fact.name == "operator"));
    if is_conversion(symbol) && operators.any(|other| other.symbol != *symbol && is_conversion(&other.symbol)) {
        return Some("The elements of a tuple or a spread may go through this conversion, and would take another.");
    }
    let does_work = text.slice(Span::between(declaration.name_span.end(), declaration.span.end())).contains([';', ':']);
    if symbol.is(Subkind::Constructor)
        && symbol.parameters.is_empty()
        && symbol.accessibility == Accessibility::Public
        && does_work
    {
        return Some("A new() constraint or a serializer may run this constructor.");
    }
    let is_stored = symbol.kind == SymbolKind::Field && !symbol.has(Traits::STATIC | Traits::CONST);
    let owner = symbol.container().filter(|owner| is_stored && owner.is(Subkind::Struct))?;
    let is_native = |document: &Document| {
        ["DllImport", "LibraryImport", "Marshal", "sizeof"].iter().any(|word| document.text.as_str().contains(word))
            && document.text.find_name(&owner.name).next().is_some()
    };
    index.solution().documents().any(is_native).then_some("Native or unsafe code may depend on this struct's layout.")
}

/// Whether a type's namespace goes with it, which directives in other projects may still import.
fn ends_namespace(index: &Index<'_>, symbol: &Symbol, rewritten: &Rewritten) -> Result<bool> {
    let Some(namespace) = symbol.container().filter(|owner| owner.kind == SymbolKind::Namespace) else {
        return Ok(false);
    };
    let files = index.read(&Scope::of(index.homes_of(symbol)), &Need::names([&namespace.name]))?;
    let mut uses = files.iter().flat_map(|file| file.uses_of(namespace.id));
    Ok(!uses.any(|found| found.roles.contains(Roles::DECLARATION) && rewritten.keeps_place(&found.location())))
}

/// What the declarations of a type hold.
fn members_of(index: &Index<'_>, own: &[Declaration]) -> Result<Vec<Declaration>> {
    let types: Vec<_> = own.iter().filter(|found| found.symbol.is_type()).collect();
    let wanted = types
        .iter()
        .map(|found| (found.file.project(), found.file.document().path.as_path(), Need::all_declarations()));
    let is_inside =
        |member: &Declaration| member.symbol.containers().any(|owner| types.iter().any(|found| found.symbol == owner));
    Ok(index.read_files(wanted)?.iter().flat_map(|file| file.declarations()).filter(is_inside).collect())
}

/// Extension members are the only ones that can be used without anything naming their type.
fn extensions_by_name(members: &[Declaration]) -> BTreeMap<&str, Vec<Symbol>> {
    let mut extensions = BTreeMap::<_, Vec<_>>::new();
    for Declaration { symbol, .. } in
        members.iter().filter(|member| member.symbol.accessibility != Accessibility::Private)
    {
        if special::is_extension(symbol) {
            extensions.entry(symbol.name.as_str()).or_default().push(symbol.clone());
        }
    }
    extensions
}
