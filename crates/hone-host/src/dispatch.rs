//! Runs a plugin's query against a fresh snapshot, and stages what a plugin's mutation proposes.

use hone_model::{Error, ErrorCode, Result, Warning};
use hone_plugin::{Context, Invocation, MutationCandidate, Settings};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Reply;
use crate::call::{Call, Session};
use crate::envelope::Success;
use crate::transaction::{Origin, Validator};
use crate::workspace::{Access, View};

const SUMMARY_BYTES: usize = 400;

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Staged {
    staged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transaction: Option<StagedRevision>,
}

#[derive(Serialize, JsonSchema)]
struct StagedRevision {
    revision: u32,
}

pub(crate) fn query(
    call: &Call,
    answer: impl FnOnce(&Context) -> Result<Box<dyn hone_plugin::Reply>>,
) -> Result<Reply> {
    let session = call.lease(Access::Shared)?;
    let view = session.workspace.view(call.task())?;
    view.check_current()?;
    let (data, warnings) = invoke(call, &session, &view, answer)?;
    let success = Success::new(data, view.snapshot).with_warnings(warnings);
    success.render_with(&call.host.config, |data, style| data.render(style))
}

pub(crate) fn mutate(
    call: &Call,
    tool: &str,
    is_foreign: bool,
    propose: impl FnOnce(&Context) -> Result<MutationCandidate>,
) -> Result<Reply> {
    let session = call.lease_for_transaction(Access::Exclusive)?;
    let view = session.workspace.view(call.task())?;
    view.check_current()?;
    let transaction = view.active_transaction()?;
    transaction.check_capacity()?;
    let (MutationCandidate { base, changes, mut summary, code_action }, mut warnings) =
        invoke(call, &session, &view, propose)?;
    if is_foreign {
        // A third party's code may have written a file itself.
        session.workspace.view(call.task())?.check_current()?;
    }
    if base != view.solution.fingerprint() {
        let message = format!("{tool} proposed a change to another solution than the one that it was given.");
        return Err(Error::new(ErrorCode::InvalidMutationProposal, message));
    }
    let validator = Validator {
        policy: &call.host.policy,
        generated_sources: call.host.config.generated_source_policy,
        baseline: transaction.baseline(),
        current: &view.solution,
    };
    let (mut staged, mut snapshot) = (Staged::default(), view.snapshot);
    if let Some(mut validated) = validator.validate(changes)? {
        // A caller that gave up would never learn the new snapshot.
        call.task().check()?;
        warnings.append(&mut validated.warnings);
        summary.truncate(summary.floor_char_boundary(SUMMARY_BYTES));
        let mut transaction = transaction.clone();
        transaction.stage(validated, Origin { tool: tool.into(), summary: summary.clone(), code_action });
        let revision = transaction.revision();
        staged = Staged { staged: true, summary: Some(summary), transaction: Some(StagedRevision { revision }) };
        snapshot = session.workspace.set_transaction(Some(transaction)).snapshot;
    }
    Success::new(staged, snapshot).with_warnings(warnings).render(&call.host.config)
}

fn invoke<T>(
    call: &Call,
    session: &Session,
    view: &View,
    handler: impl FnOnce(&Context) -> Result<T>,
) -> Result<(T, Vec<Warning>)> {
    view.check_snapshot(call.common.expected_snapshot)?;
    let config = &call.host.config;
    let context = Context::new(Invocation {
        solution: &view.solution,
        snapshot: view.snapshot,
        store: &session.workspace.index,
        task: call.task(),
        settings: Settings {
            default_max_results: config.default_max_results,
            code_action_reference_lifetime: config.code_action_reference_lifetime,
            reply_format: config.reply_format,
        },
        offset: call.common.offset,
    });
    match (handler(&context), context.into_warnings()) {
        (Ok(result), warnings) => Ok((result, warnings)),
        // A name may be unknown only because its project did not load.
        (Err(error), warnings) => Err(Error { warnings: [error.warnings, warnings].concat(), ..error }),
    }
}
