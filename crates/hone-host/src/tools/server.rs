//! The state of the server as a whole.

use std::sync::atomic::Ordering;

use hone_commit::{Obstacle, RecoveryRecord};
use hone_model::{Result, Warning};
use hone_msbuild::Sdk;
use hone_roslyn::WorkerBuild;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Detail, HostTool};
use crate::call::Call;
use crate::catalog::Traits;
use crate::crash::Crash;
use crate::envelope::Success;
use crate::{
    CommitValidation, ExternalDocumentPolicy, GeneratedSourcePolicy, OperationalMode, OutputSchemaMode, PluginStatus,
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct ServerStatus {
    /// Full adds settings, plugins and unfinished commits.
    detail: Option<Detail>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Status {
    server_version: &'static str,
    roslyn_version: Option<String>,
    ms_build: Component,
    code_actions: Component,
    tool_count: usize,
    startup_warnings: Option<Vec<Warning>>,
    plugins: Option<Vec<PluginStatus>>,
    recovery: Option<Vec<Recovery>>,
    configuration: Option<Configuration>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Component {
    is_available: bool,
    version: Option<String>,
    message: Option<String>,
}

impl Component {
    fn of(version: Result<String>) -> Self {
        let message = version.as_ref().err().map(|error| error.message.clone());
        Self { is_available: version.is_ok(), version: version.ok(), message }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Recovery {
    commit_id: String,
    code: Option<&'static str>,
    solution_path: String,
    state: String,
    message: Option<String>,
}

impl From<RecoveryRecord> for Recovery {
    fn from(record: RecoveryRecord) -> Self {
        Self {
            commit_id: record.commit_id,
            code: match record.obstacle {
                Some(Obstacle::VersionUnsupported) => Some("RecoveryVersionUnsupported"),
                Some(Obstacle::OutsideAllowedRoots) => Some("RecoveryOutsideWorkspaceAuthority"),
                Some(Obstacle::Malformed) | None => None,
            },
            solution_path: record.solution.unwrap_or_default().display().to_string(),
            state: format!("{:?}", record.state),
            message: record.message,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Configuration {
    operational_mode: OperationalMode,
    external_document_policy: ExternalDocumentPolicy,
    generated_source_policy: GeneratedSourcePolicy,
    source_mutation_enabled: bool,
    external_plugins_enabled: bool,
    commit_confirmation_required: bool,
    receipt_approval_required: bool,
    compiler_validation_required: bool,
    client_supports_elicitation: bool,
    commit_confirmation_state: &'static str,
    workspace_admission: &'static str,
    allowed_workspace_root_count: usize,
    generated_source_exception_count: usize,
    default_max_results: usize,
    code_action_reference_lifetime: String,
    max_transaction_revisions: u32,
    max_concurrent_queries: usize,
    tool_output_schema_mode: OutputSchemaMode,
}

impl Configuration {
    fn of(call: &Call) -> Self {
        let (config, roots) = (&call.host.config, call.host.policy.allowed_roots().len());
        let confirms = config.mode == OperationalMode::Transactional;
        let seconds = config.code_action_reference_lifetime.as_secs();
        let days = Some(seconds / 86_400).filter(|&days| days > 0).map_or(String::new(), |days| format!("{days}."));
        Self {
            operational_mode: config.mode,
            external_document_policy: config.external_document_policy,
            generated_source_policy: config.generated_source_policy,
            source_mutation_enabled: config.mode.allows_mutation(),
            external_plugins_enabled: config.external_plugins_enabled,
            commit_confirmation_required: confirms,
            receipt_approval_required: config.mode == OperationalMode::ApprovalRequired,
            compiler_validation_required: config.commit_validation != CommitValidation::None,
            client_supports_elicitation: call.caller.approver.is_some(),
            commit_confirmation_state: match (confirms, call.host.is_approved_for_session.load(Ordering::Relaxed)) {
                (false, _) => "not-required",
                (true, false) => "required",
                (true, true) => "approved-for-session",
            },
            workspace_admission: if roots == 0 { "Unrestricted" } else { "Restricted" },
            allowed_workspace_root_count: roots,
            generated_source_exception_count: config.generated_source_exceptions.len(),
            default_max_results: config.default_max_results,
            code_action_reference_lifetime: format!(
                "{days}{:02}:{:02}:{:02}",
                seconds / 3600 % 24,
                seconds / 60 % 60,
                seconds % 60
            ),
            max_transaction_revisions: config.max_transaction_revisions,
            max_concurrent_queries: config.max_concurrent_queries,
            tool_output_schema_mode: config.output_schema_mode,
        }
    }
}

impl HostTool for ServerStatus {
    const NAME: &str = "server-status";
    const TITLE: &str = "Server Status";
    const DESCRIPTION: &str =
        "Tells whether the .NET SDK was found, and what this server may do. Use when a load fails.";
    const TRAITS: Traits = Traits::SERVER.read_only();

    type Data = Status;

    fn run(self, call: &Call) -> Result<Success<Status>> {
        let (host, is_full) = (call.host, self.detail == Some(Detail::Full));
        let sdk = Sdk::find(host.config.dotnet.as_deref());
        let roslyn = sdk.clone().and_then(|sdk| WorkerBuild::new(sdk, &host.config.cache_directory).roslyn_version());
        let records = is_full.then(|| host.recovery.records()).transpose()?;
        let status = Status {
            server_version: crate::VERSION,
            roslyn_version: roslyn.clone().ok(),
            ms_build: Component::of(sdk.map(|sdk| sdk.version)),
            code_actions: Component::of(roslyn),
            tool_count: host.catalog.entries().count(),
            startup_warnings: is_full.then(Vec::new),
            plugins: is_full.then(|| host.plugins()),
            recovery: records.map(|records| records.into_iter().map(Recovery::from).collect()),
            configuration: is_full.then(|| Configuration::of(call)),
        };
        Ok(Success::new(status, None))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct GetErrorDetails {
    correlation_id: Uuid,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ErrorDetails {
    sensitivity: &'static str,
    safe_for_external_submission: bool,
    error: Crash,
}

impl HostTool for GetErrorDetails {
    const NAME: &str = "get-error-details";
    const TITLE: &str = "Get Error Details";
    const DESCRIPTION: &str = "Explains an UnhandledException. The details may hold private paths and code.";
    const TRAITS: Traits = Traits::SERVER.read_only();

    type Data = ErrorDetails;

    fn run(self, call: &Call) -> Result<Success<ErrorDetails>> {
        let error = call.host.crashes.find(self.correlation_id)?;
        Ok(Success::new(
            ErrorDetails { sensitivity: "LocalDiagnostic", safe_for_external_submission: false, error },
            None,
        ))
    }
}
