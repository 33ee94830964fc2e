//! `rename-symbol`.

mod conventions;
mod derived;
mod edits;
mod family;
mod fresh;
mod resolve;
mod routes;
mod shapes;
mod verify;

use hone_plugin::index::{Declaration, File, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::{DocumentKind, Error, LocationSelector, Result, Span, SymbolSelector};
use hone_plugin::{Context, MutationCandidate, MutationTool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::configurations::Configurations;
use super::names::{self, Names};
use super::objections::Objections;
use super::reach::Reach;
use super::rewrite::Rewrite;
use super::special;
use super::survey::Survey;

#[derive(Default)]
pub(super) struct RenameSymbol;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    new_name: String,
    #[serde(default)]
    rename_overloads: bool,
    #[serde(default)]
    rename_in_strings: bool,
    #[serde(default)]
    rename_in_comments: bool,
    /// Also rename the files that are named after the type.
    #[serde(default)]
    rename_file: bool,
    #[serde(default)]
    allow_unverified: bool,
}

/// One family and its new name. A request makes several where generators derive names from the first.
struct Renaming {
    survey: Survey,
    old: String,
    new: String,
}

impl Renaming {
    fn new(
        configurations: &mut Configurations<'_>,
        seeds: Vec<Symbol>,
        new: &str,
        objections: &mut Objections,
    ) -> Result<Self> {
        let old = seeds[0].name.clone();
        let survey = Survey::of(configurations, seeds, &family::record_companions, objections)?;
        survey.check_contracts(objections);
        Ok(Self { survey, old, new: new.to_owned() })
    }

    /// The old and the new name, and likewise those of any accessors that code can call.
    fn pairs(&self) -> Vec<(String, String)> {
        let [old, new] = [&self.old, &self.new].map(|name| special::accessor_names(&self.survey.family[0], name));
        old.into_iter().zip(new).chain([(self.old.clone(), self.new.clone())]).collect()
    }

    /// The members of the old name that say `new`, and so hide one of the family or are one that hides another.
    fn hiding_namesakes<'a>(&self, files: impl IntoIterator<Item = &'a File>) -> Vec<Declaration> {
        let hides = |found: &Declaration| {
            let header = Span::between(found.span.start, found.name_span.start);
            found.file.document().text.slice(header).split_whitespace().any(|word| word == "new")
        };
        files.into_iter().flat_map(|file| file.declarations_where(|fact| fact.name == self.old)).filter(hides).collect()
    }

    /// The tokens that will name the family.
    fn new_spellings(&self) -> Names {
        let is_type = self.survey.family.iter().any(|member| member.is_type() || member.kind == SymbolKind::Alias);
        let short = names::without_attribute_suffix(&self.new).filter(|_| is_type);
        short.into_iter().map(str::to_owned).chain(self.pairs().into_iter().map(|(_, new)| new)).collect()
    }
}

impl MutationTool for RenameSymbol {
    type Request = Request;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<MutationCandidate> {
        let new = names::parse(&request.new_name, "newName")?;
        let symbol = renameable(context.resolve_symbol(&request.symbol)?)?;
        let summary = format!("Rename {} to {new}", symbol.display);
        if symbol.name == new {
            return Ok(MutationCandidate::new(context.solution(), Vec::new(), summary));
        }
        let attempt = format!("rename {} to {new}", symbol.display);
        let (index, mut objections) = (context.index(), Objections::default());
        let mut configurations = Configurations::new(index);
        let seeds = if request.rename_overloads { family::overloads(index, &symbol)? } else { vec![symbol] };
        let mut renaming = Renaming::new(&mut configurations, seeds, &new, &mut objections)?;
        if let Some(chosen) = place_of(&request.symbol).filter(|_| renaming.survey.family[0].has(Traits::STRUCTURAL)) {
            let chosen = context.resolve_location(&chosen)?;
            shapes::narrow(&configurations, &mut renaming.survey, &chosen, &mut objections.unverified)?;
        }
        check_is_written(&renaming, &mut objections)?;
        conventions::check(index, &renaming, &request, &mut objections)?;
        let mut rewrite = Rewrite::default();
        let infers_tuple = edits::plan(&configurations, &renaming, &mut rewrite)?;
        edits::plan_options(&configurations, &renaming, &request, &mut rewrite, &mut objections)?;
        objections.raise(&attempt, request.allow_unverified)?;

        if infers_tuple || !fresh::is_proof_enough(&configurations, &renaming)? {
            let reach = Reach::of(index, &renaming.survey.family);
            let new_spellings = renaming.new_spellings();
            configurations.cover(&reach.read(index, &new_spellings)?, &new_spellings, &mut objections.unverified)?;
            let mut followers = derived::names(index, &rewrite, &renaming, &reach)?;
            followers.extend(derived::binding_partners(index, &renaming)?);
            let mut renamings = vec![renaming];
            for (symbol, new) in followers {
                let renaming = Renaming::new(&mut configurations, vec![symbol], &new, &mut objections)?;
                edits::plan(&configurations, &renaming, &mut rewrite)?;
                renamings.push(renaming);
            }
            objections.raise(&attempt, request.allow_unverified)?;
            verify::verify(&configurations, &renamings, &mut rewrite, &mut objections)?;
            objections.raise(&attempt, request.allow_unverified)?;
        }
        objections.note_allowed(context);
        Ok(MutationCandidate::new(context.solution(), rewrite.finish().changes, summary))
    }
}

/// Only a location can select a member of an anonymous type or tuple.
fn place_of(selector: &SymbolSelector) -> Option<LocationSelector> {
    match selector {
        SymbolSelector::Text(text) => Some(LocationSelector::Text(text.clone())),
        SymbolSelector::Fields { location, .. } => location.clone(),
    }
}

/// The symbol that a request to rename `symbol` is about.
fn renameable(symbol: Symbol) -> Result<Symbol> {
    let symbol = symbol.container().filter(|_| symbol.is_named_after_type()).unwrap_or(symbol);
    if symbol.is_library() {
        return Err(Error::invalid_request(format!(
            "{} is declared in a library, not in this solution.",
            symbol.display
        )));
    }
    if matches!(symbol.name.as_str(), "" | "this" | "operator") && symbol.kind != SymbolKind::Local
        || symbol.is(Subkind::Extension)
    {
        return Err(Error::invalid_request(format!("{} has no name to change.", symbol.display)));
    }
    Ok(symbol)
}

fn check_is_written(renaming: &Renaming, objections: &mut Objections) -> Result<()> {
    let display = &renaming.survey.family[0].display;
    let definitions: Vec<_> = renaming.survey.definitions().collect();
    let Some(first) = definitions.first() else {
        return Err(Error::invalid_request(format!("No source of this solution spells the declaration of {display}.")));
    };
    if definitions.iter().all(|place| place.document().kind == DocumentKind::Generated) {
        objections.conflicts.add(first.clone(), "A generator declares this. Rename what it takes the name from.");
    }
    Ok(())
}
