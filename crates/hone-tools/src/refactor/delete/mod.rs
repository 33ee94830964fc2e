//! `safe-delete`.

mod removal;

use std::collections::BTreeMap;

use hone_plugin::index::{Accessibility, Declaration, Index, Need, Roles, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::{Document, DocumentKind, Error, ErrorCode, Result, Scope, SymbolSelector};
use hone_plugin::{Context, MutationCandidate, MutationTool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::configurations::Configurations;
use super::objections::{Objections, Places};
use super::proof::{Checks, Proof};
use super::rewrite::{Rewrite, Rewritten};
use super::survey::{Survey, no_companions};
use super::written::is_from_markup;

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
            if let Some(reason) = may_be_needed(index, declaration) {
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
        let homes = index.homes_of(&symbol);
        for before in configurations.all() {
            let (proof, mut checks) = (Proof::new(before, &rewritten)?, Checks::default());
            checks.add_edited(&proof);
            checks.add_projects(&homes);
            if symbol.is(Subkind::Constructor) || symbol.kind == SymbolKind::Method && symbol.name == "operator" {
                // Constraints such as `new()`, and `&&`, need members that no use records.
                checks.add_projects(&index.reach_of([&symbol]).projects);
            }
            if ends_namespace(index, &symbol, &rewritten)? {
                checks.add_projects(&index.reach_of([&symbol]).projects);
            }
            proof.check(checks, &mut objections)?;
        }
        objections.raise(&attempt, request.allow_unverified)?;
        objections.note_allowed(context);
        Ok(MutationCandidate::new(context.solution(), rewritten.changes, format!("Delete {}", symbol.display)))
    }
}

/// Adds the uses that would outlast the deletion.
fn add_uses(
    configurations: &Configurations<'_>,
    survey: &Survey,
    is_deleted: impl Fn(&Symbol) -> bool,
    rewritten: &Rewritten,
    uses: &mut Places,
) -> Result<()> {
    for (_, found) in survey.uses.iter().chain(&survey.unspelled_uses(configurations)?) {
        let place = found.location();
        // A generator names what it finds, and will not find this.
        let is_regenerated = place.document().kind == DocumentKind::Generated && !is_from_markup(&found.file);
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
    if member.name == "Main" && member.is(Subkind::Ordinary) && member.has(Traits::STATIC) {
        Some("It is an entry point.")
    } else if member.attributes.iter().any(|name| name == "ModuleInitializerAttribute") {
        Some("It runs when the assembly loads.")
    } else if !goes_with_type && (member.is(Subkind::StaticConstructor) || member.is(Subkind::Destructor)) {
        Some("The runtime calls it.")
    } else if !goes_with_type && serves_record(member) {
        Some("The record's own members call it, and would call a default one instead.")
    } else {
        None
    }
}

/// `PrintMembers` serves `ToString`, and a copy constructor serves `with`.
fn serves_record(member: &Symbol) -> bool {
    let Some(record) = member.container().filter(|owner| owner.has(Traits::RECORD)) else { return false };
    let takes_own_type = matches!(&member.parameters[..], [only] if member.type_data(only.r#type).is_some_and(|data| data.documentation_id == record.documentation_id));
    member.name == "PrintMembers" || member.is(Subkind::Constructor) && record.is(Subkind::Class) && takes_own_type
}

/// Why code that does not name a member may behave differently without it.
fn may_be_needed(index: &Index<'_>, declaration: &Declaration) -> Option<&'static str> {
    let (symbol, text) = (&declaration.symbol, &declaration.file.document().text);
    let does_work = declaration.body.is_some_and(|body| text.slice(body).contains(';'));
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
        ["DllImport", "LibraryImport", "Marshal"].iter().any(|word| document.text.as_str().contains(word))
            && document.text.find_word(&owner.name).next().is_some()
    };
    index.solution().documents().iter().any(is_native).then_some("Native code may depend on this struct's layout.")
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
        if super::survey::is_extension(symbol) {
            extensions.entry(symbol.name.as_str()).or_default().push(symbol.clone());
        }
    }
    extensions
}
