//! `change-signature`.

mod calls;
mod declarations;
mod layout;
mod slots;
mod verify;

use hone_plugin::index::{File, Index, Roles, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::{DocumentKind, Error, Result, Scope, Span, SymbolSelector};
use hone_plugin::roslyn::{DescribeLists, List};
use hone_plugin::{Context, MutationCandidate, MutationTool};
use schemars::JsonSchema;
use serde::Deserialize;
use slots::{Parameter, Slots};

use super::configurations::Configurations;
use super::objections::Objections;
use super::rewrite::Rewrite;
use super::survey::{Survey, no_companions, point};

#[derive(Default)]
pub(super) struct ChangeSignature;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    /// The whole new list. Known names keep their arguments; one left out is removed.
    parameters: Vec<Parameter>,
    #[serde(default)]
    allow_unverified: bool,
}

impl MutationTool for ChangeSignature {
    type Request = Request;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<MutationCandidate> {
        let (index, symbol) = (context.index(), context.resolve_symbol(&request.symbol)?);
        let symbol = with_parameters(index, symbol)?;
        let (summary, attempt) = (
            format!("Change the signature of {}", symbol.display),
            format!("change the signature of {}", symbol.display),
        );
        let slots = Slots::new(index, &symbol, &request.parameters)?;
        let (mut configurations, mut objections) = (Configurations::new(index), Objections::default());
        let mut survey = Survey::of(&mut configurations, vec![symbol.clone()], &no_companions, &mut objections)?;
        if verify::cover(&mut configurations, &survey, &slots, &mut objections)? {
            survey = Survey::of(&mut configurations, vec![symbol.clone()], &no_companions, &mut objections)?;
        }
        let (mut rewrite, mut uses) = (Rewrite::default(), survey.unspelled_uses(&configurations)?);
        uses.extend(survey.uses.iter().cloned());
        let (local_functions, uses): (Vec<_>, Vec<_>) =
            uses.into_iter().partition(|(_, found)| found.roles.contains(Roles::DECLARATION));
        let mut rewritten_tokens = Vec::new();
        for (position, (index, files)) in configurations.all().zip(&survey.files).enumerate() {
            let locals = local_functions.iter().filter(|(at, _)| *at == position);
            let mut declared: Vec<_> =
                locals.filter_map(|(_, found)| Some((found.file.clone(), found.span, found.target()?))).collect();
            declared.extend(survey.declared_in(files).map(|found| (found.file.clone(), found.name_span, found.symbol)));
            let lists = describe(index, declared.iter().map(|(file, span, _)| (file, *span)), true)?;
            for ((file, span, member), list) in declared.iter().zip(lists) {
                if let Some(list) = list.as_ref().filter(|_| *member == symbol) {
                    slots.check_unchanged(file, list)?;
                }
                declarations::plan(file, *span, list, &slots, &mut rewrite, &mut objections.conflicts);
            }
            let called: Vec<_> = uses.iter().filter(|(at, _)| *at == position).map(|(_, found)| found).collect();
            for (found, list) in
                called.iter().zip(describe(index, called.iter().map(|found| (&found.file, found.span)), false)?)
            {
                rewritten_tokens.extend(calls::plan(found, list, &slots, &mut rewrite, &mut objections.conflicts));
            }
        }
        if slots.is_unchanged() {
            return Ok(MutationCandidate::new(context.solution(), Vec::new(), summary));
        }
        survey.check_contracts(&mut objections);
        verify::doubt(&survey, &slots, &mut objections.unverified);
        if survey.definitions().all(|place| place.document().kind == DocumentKind::Generated) {
            objections.conflicts.add(survey.definitions().next(), "A generator or the compiler declares this.");
        }
        objections.raise(&attempt, request.allow_unverified)?;
        let rewritten = rewrite.finish();
        let change =
            verify::Change { survey: &survey, slots: &slots, uses: &uses, rewritten: &rewritten, rewritten_tokens };
        change.verify(&configurations, &mut objections)?;
        objections.raise(&attempt, request.allow_unverified)?;
        objections.note_allowed(context);
        Ok(MutationCandidate::new(context.solution(), rewritten.changes, summary))
    }
}

/// The method, constructor or indexer that a request is about. A type stands for its only constructor.
fn with_parameters(index: &Index<'_>, symbol: Symbol) -> Result<Symbol> {
    let mut constructors = Vec::new();
    if symbol.is_type() && !symbol.is_library() {
        let namesakes = index.declarations_named(&[&symbol.name], &Scope::of(index.homes_of(&symbol)))?;
        constructors.extend(
            namesakes
                .into_iter()
                .map(|found| found.symbol)
                .filter(|member| member.container == symbol.id && member.is(Subkind::Constructor)),
        );
    }
    let is_only = constructors.iter().all(|other| *other == constructors[0]);
    let symbol = constructors.into_iter().next().filter(|_| is_only).unwrap_or(symbol);
    let is_callable = matches!(
        symbol.subkind,
        Some(
            Subkind::Ordinary
                | Subkind::Constructor
                | Subkind::ExplicitInterfaceImplementation
                | Subkind::LocalFunction
        )
    );
    let is_indexer = symbol.kind == SymbolKind::Property && symbol.name == "this";
    if symbol.is_library() || symbol.has(Traits::IMPLICIT) || symbol.name == "operator" || !is_callable && !is_indexer {
        let message =
            format!("{} is not one method, constructor or indexer that this solution declares.", symbol.display);
        return Err(Error::invalid_request(message));
    }
    Ok(symbol)
}

fn describe<'a>(
    index: &Index<'_>,
    tokens: impl Iterator<Item = (&'a File, Span)>,
    are_declarations: bool,
) -> Result<Vec<Option<List>>> {
    index.ask(&DescribeLists { points: tokens.map(|(file, span)| point(file, span)).collect(), are_declarations })
}
