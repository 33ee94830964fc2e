use std::collections::BTreeMap;
use std::sync::Arc;

use hone_plugin::index::ErrorComparison;
use hone_plugin::model::reply::{Bounded, DocumentRef};
use hone_plugin::model::{Change, Error, ErrorCode, Result, Solution, WarningCode};
use hone_plugin::roslyn::{FixAllScope, ListActions, Offer, RunAction};
use hone_plugin::{CodeActionKind, CodeActionOrigin, Context, Limit, MutationCandidate, MutationTool, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::references::{Action, References};

/// Operations that only move an editor's caret, offer to rename what was just made, or reorder its menu.
const EDITOR_OPERATIONS: [&str; 4] = [
    "DocumentNavigationOperation",
    "OpenDocumentOperation",
    "RecordCodeActionOperation",
    "StartInlineRenameSessionOperation",
];

pub(super) fn kind_of(offer: &Offer) -> CodeActionKind {
    if offer.key.diagnostic_ids.is_empty() { CodeActionKind::Refactoring } else { CodeActionKind::CodeFix }
}

pub(super) fn scopes_of(offer: &Offer) -> impl Iterator<Item = FixAllScope> {
    let scopes = [FixAllScope::Document, FixAllScope::Project, FixAllScope::Solution];
    scopes.into_iter().filter(|scope| offer.fix_all_scopes.contains(&format!("{scope:?}")))
}

/// The change that a listed action makes, and how many diagnostics its Fix All took in.
fn compute(
    file: &DocumentRef,
    title: &str,
    offer: &Offer,
    fix_all: Option<FixAllScope>,
    context: &Context<'_>,
) -> Result<(MutationCandidate, usize)> {
    let (solution, key, kind) = (context.solution(), &offer.key, kind_of(offer));
    let search = ListActions {
        fixes: kind == CodeActionKind::CodeFix,
        refactorings: kind == CodeActionKind::Refactoring,
        diagnostic_ids: &key.diagnostic_ids,
        provider: Some(&offer.provider.type_name),
        ..super::search(file, key.span)
    };
    context.index().note_read(solution.with_dependants([file.project]));
    let unchangeable =
        solution.documents().filter(|file| file.is_intermediate || !file.path.starts_with(solution.root()));
    let passed_over = unchangeable.filter(|_| fix_all.is_some()).map(|file| file.path.as_path()).collect();
    let mut outcome = context.index().ask(&RunAction { search, key, fix_all, passed_over })?;
    let is_unsupported = |operation: &String| !EDITOR_OPERATIONS.contains(&operation.as_str());
    if outcome.differences.len() > 1 || outcome.other_operations.iter().any(is_unsupported) {
        let message = format!("'{title}' does more than make one change to source files.");
        return Err(Error::new(ErrorCode::UnsupportedActionOperation, message));
    }
    outcome.analyzer_failures.into_iter().for_each(|text| context.warn(WarningCode::CodeActionDiagnosticWarning, text));
    let changes = outcome.differences.pop().map(|difference| difference.into_changes(solution)).transpose()?;
    let (kind, summary) = match fix_all {
        Some(scope) => (CodeActionKind::FixAll, format!("{title} (Fix All in {scope:?})")),
        None => (kind, title.to_owned()),
    };
    let origin =
        CodeActionOrigin { kind, provider: offer.provider.clone(), fix_all_provider: outcome.fix_all_provider };
    let candidate = MutationCandidate::new(solution, changes.unwrap_or_default(), summary);
    Ok((MutationCandidate { code_action: Some(origin), ..candidate }, outcome.diagnostic_count))
}

/// Roslyn computes an action for one compilation of a file. Another framework or project may need what it removed.
fn refuse_harm_to_other_compilations(candidate: &MutationCandidate, context: &Context<'_>) -> Result<()> {
    let (solution, index) = (context.solution(), context.index());
    let holders = candidate.changes.iter().map(|change| match change {
        Change::Edit { path, .. } | Change::Delete { path } => solution.readers_of(path).collect(),
        Change::Create { .. } | Change::Rename { .. } => Vec::new(),
    });
    let mut projects: Vec<_> = holders.filter(|holders| holders.len() > 1).flatten().collect();
    projects.sort();
    projects.dedup();
    if projects.is_empty() {
        return Ok(());
    }
    let changed = solution.apply(&candidate.changes)?;
    let pairs = changed.documents().filter_map(|new| Some((solution.document(&new.path)?, new)));
    let comparison = ErrorComparison::new(pairs.filter(|(old, new)| old.text != new.text));
    let sides = index.compiler_errors(&projects)?.into_iter().zip(index.of(&changed).compiler_errors(&projects)?);
    let introduced: Vec<_> =
        sides.map(|(old, new)| (new.project, comparison.introduced(&old.errors, &new.errors))).collect();
    // An error that every compilation gains, as from a generated stub, is the action's own doing.
    if introduced.iter().any(|(_, errors)| errors.is_empty())
        && let Some((project, errors)) = introduced.into_iter().find(|(_, errors)| !errors.is_empty())
    {
        let project = solution.project(project);
        let framework = project.target_framework.as_deref().unwrap_or_default();
        let message = format!("The action would break {}({framework}), which reads the same file.", project.name);
        return Err(Error::new(ErrorCode::RefactoringConflict, message).with_diagnostics(errors));
    }
    Ok(())
}

pub(super) struct StageCodeAction(pub Arc<References>);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StageRequest {
    action_id: Uuid,
}

impl MutationTool for StageCodeAction {
    type Request = StageRequest;

    fn run(&self, StageRequest { action_id }: StageRequest, context: &Context<'_>) -> Result<MutationCandidate> {
        let candidate = match &*self.0.get(action_id, context)? {
            Action::Listed { file, title, offer } => compute(file, title, offer, None, context)?.0,
            Action::Prepared(candidate) => candidate.clone(),
        };
        refuse_harm_to_other_compilations(&candidate, context)?;
        self.0.consume(action_id);
        Ok(candidate)
    }
}

pub(super) struct PrepareFixAll(pub Arc<References>);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PrepareRequest {
    action_id: Uuid,
    scope: FixAllScope,
    #[serde(default)]
    max_changes: Limit<50>,
    #[serde(default)]
    affected_documents_limit: Limit<20>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Prepared {
    action_id: Uuid,
    scope: FixAllScope,
    affected_diagnostic_count: usize,
    affected_documents: Bounded<DocumentRef>,
}

impl QueryTool for PrepareFixAll {
    type Request = PrepareRequest;
    type Response = Prepared;

    fn run(&self, request: PrepareRequest, context: &Context<'_>) -> Result<Prepared> {
        let (action, scope) = (self.0.get(request.action_id, context)?, request.scope);
        let unavailable = |message: String| Err(Error::new(ErrorCode::FixAllUnavailable, message));
        let Action::Listed { file, title, offer } = &*action else {
            return unavailable("That action is a Fix All already. Stage it.".into());
        };
        if !scopes_of(offer).any(|offered| offered == scope) {
            return unavailable(format!("'{title}' offers no Fix All in scope {scope:?}."));
        }
        let (candidate, affected_diagnostic_count) = compute(file, title, offer, Some(scope), context)?;
        let documents = affected(context.solution(), &candidate.changes)?;
        let most = request.max_changes.get();
        if documents.len() > most {
            let message = format!("The fix changes {} files, and maxChanges is {most}.", documents.len());
            return Err(Error::new(ErrorCode::FixAllLimitExceeded, message));
        }
        Ok(Prepared {
            action_id: self.0.add(Action::Prepared(candidate), context),
            scope,
            affected_diagnostic_count,
            affected_documents: Bounded::first(documents, request.affected_documents_limit.get()),
        })
    }
}

/// The files that change, once each and by path.
fn affected(solution: &Solution, changes: &[Change]) -> Result<Vec<DocumentRef>> {
    let after = solution.apply(changes)?;
    let files = changes.iter().filter_map(|change| {
        let (holder, path) = match change {
            Change::Create { path, .. } => (&after, path),
            Change::Edit { path, .. } | Change::Delete { path } | Change::Rename { path, .. } => (solution, path),
        };
        let file = holder.document_ref(*holder.projects_of(path).first()?, holder.document(path)?);
        Some((file.document.display_path.clone(), file))
    });
    Ok(BTreeMap::from_iter(files).into_values().collect())
}
