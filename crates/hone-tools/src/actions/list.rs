use std::collections::BTreeSet;
use std::sync::Arc;

use hone_plugin::model::reply::{Bounded, Forms, FullOnly, Item, Location};
use hone_plugin::model::{DocumentSelector, Error, ErrorCode, LocationSelector, Result, Span, WarningCode};
use hone_plugin::roslyn::{FixAllScope, ListActions, Offer};
use hone_plugin::{CodeActionKind, Context, Limit, Provider, QueryTool};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::references::{Action, References};
use super::run::{kind_of, scopes_of};

const MOST_WARNINGS: usize = 20;

pub(super) struct ListCodeActions(pub Arc<References>);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Kinds {
    CodeFixes,
    Refactorings,
    #[default]
    All,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    location: Option<LocationSelector>,
    document: Option<DocumentSelector>,
    range: Option<Span>,
    #[serde(default)]
    kinds: Kinds,
    #[serde(default)]
    diagnostic_ids: Vec<String>,
    #[serde(default)]
    include_provenance: bool,
    #[serde(default)]
    limit: Limit<50>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    actions: Bounded<Listed>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    #[schemars(with = "Option<std::collections::BTreeMap<String, Provider>>")]
    providers: IndexMap<String, Provider>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Listed {
    action_id: Uuid,
    title: String,
    kind: FullOnly<CodeActionKind>,
    location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostics: Option<Forms<Bounded<Fixed>, Vec<String>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fix_all_scopes: Vec<FixAllScope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider_id: Option<String>,
}

impl Item for Listed {}

#[derive(Serialize, JsonSchema)]
struct Fixed {
    id: String,
    message: String,
}

impl Item for Fixed {}

impl Request {
    fn place(&self, context: &Context<'_>) -> Result<Location> {
        match (&self.location, &self.document, self.range) {
            (Some(location), None, None) => context.resolve_location(location),
            (None, Some(document), range) => {
                let file = context.resolve_document(document)?;
                let whole = file.document.text.span();
                if range.is_some_and(|range| !whole.covers(range)) {
                    let message = format!("The range runs past the end of {:?}.", file.document);
                    return Err(Error::new(ErrorCode::InvalidRange, message));
                }
                Ok(Location::new(file, range.unwrap_or(whole)))
            }
            _ => Err(Error::invalid_request("Give either location, or document and perhaps range.")),
        }
    }
}

impl QueryTool for ListCodeActions {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let place = request.place(context)?;
        context.index().note_read([place.project()]);
        let diagnostic_ids = request.diagnostic_ids.as_slice();
        let offers = context.index().ask(&ListActions {
            fixes: request.kinds != Kinds::Refactorings,
            refactorings: request.kinds != Kinds::CodeFixes,
            diagnostic_ids,
            ..super::search(&place.file, place.span)
        })?;
        let failures = offers.provider_failures.iter().map(|failed| format!("{} {}", failed.provider, failed.message));
        let of_providers =
            BTreeSet::from_iter(failures).into_iter().map(|text| (WarningCode::CodeActionProviderWarning, text));
        let of_analyzers =
            offers.analyzer_failures.into_iter().map(|text| (WarningCode::CodeActionDiagnosticWarning, text));
        of_providers.chain(of_analyzers).take(MOST_WARNINGS).for_each(|(code, text)| context.warn(code, text));

        let mut providers = IndexSet::new();
        let actions = context.page(titled(offers.actions), request.limit).map(|(title, offer)| {
            let fixed = offer.key.diagnostic_ids.iter().zip(&offer.messages);
            let fixed: Vec<_> = fixed.map(|(id, message)| Fixed { id: id.clone(), message: message.clone() }).collect();
            let provider = request.include_provenance.then(|| offer.provider.clone());
            Listed {
                title: title.clone(),
                kind: kind_of(&offer).into(),
                location: place.at(offer.key.span).with_end(),
                diagnostics: (!fixed.is_empty()).then(|| Forms {
                    compact: fixed.iter().map(|it| format!("{}: {}", it.id, it.message)).collect(),
                    full: Bounded::all(fixed),
                }),
                fix_all_scopes: scopes_of(&offer).collect(),
                provider_id: provider.map(|provider| provider_id(providers.insert_full(provider).0)),
                action_id: self.0.add(Action::Listed { file: place.file.clone(), title, offer }, context),
            }
        });
        let providers = providers.into_iter().enumerate().map(|(at, provider)| (provider_id(at), provider)).collect();
        Ok(Response { actions, providers })
    }
}

fn provider_id(position: usize) -> String {
    format!("p{}", position + 1)
}

/// The offers that can be staged, once each and by title. A title that several have in one place takes its menus'.
fn titled(mut offers: Vec<Offer>) -> Vec<(String, Offer)> {
    offers.retain(|offer| !offer.needs_dialog && !offer.changes_project);
    offers.sort_by(|left, right| (&left.key, &left.provider).cmp(&(&right.key, &right.provider)));
    offers.dedup_by(|later, earlier| later.key == earlier.key && later.provider == earlier.provider);
    let own_title = |offer: &Offer| (offer.key.titles.last().cloned().unwrap_or_default(), offer.key.span);
    let mut counts = FxHashMap::<_, usize>::default();
    offers.iter().for_each(|offer| *counts.entry(own_title(offer)).or_default() += 1);
    let with_title = |offer: Offer| match own_title(&offer) {
        own if counts[&own] == 1 => (own.0, offer),
        _ => (offer.key.titles.join(": "), offer),
    };
    let mut titled: Vec<_> = offers.into_iter().map(with_title).collect();
    titled.sort_by(|left, right| (&left.0, left.1.key.span).cmp(&(&right.0, right.1.key.span)));
    titled
}
