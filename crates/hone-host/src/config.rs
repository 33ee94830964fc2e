//! The operator's settings. The engine reads no flag and no environment variable of its own.

use std::path::PathBuf;
use std::time::Duration;

use hone_model::reply::ReplyFormat;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug)]
pub struct Config {
    pub mode: OperationalMode,
    pub commit_validation: CommitValidation,
    /// Existing absolute directories. With none, a workspace may lie anywhere.
    pub allowed_roots: Vec<PathBuf>,
    pub external_document_policy: ExternalDocumentPolicy,
    pub generated_source_policy: GeneratedSourcePolicy,
    /// Root-relative wildcards for files that look generated but are kept by hand.
    pub generated_source_exceptions: Vec<String>,
    pub external_plugins_enabled: bool,
    /// Where C# plugins lie. They load only if `external_plugins_enabled`.
    pub plugin_directories: Vec<PathBuf>,
    /// How long one call to a C# plugin may take.
    pub plugin_time_limit: Duration,
    pub output_schema_mode: OutputSchemaMode,
    pub reply_format: ReplyFormat,
    pub tool_set: ToolSet,
    /// Holds recovery records.
    pub state_directory: PathBuf,
    /// Holds what can be rebuilt: the index, build results and the worker.
    pub cache_directory: PathBuf,
    /// The `dotnet` executable to use instead of searching for one.
    pub dotnet: Option<PathBuf>,
    pub default_max_results: usize,
    pub max_transaction_revisions: u32,
    pub max_concurrent_queries: usize,
    pub code_action_reference_lifetime: Duration,
    pub receipt_lifetime: Duration,
    pub lifetime: Lifetime,
    /// Whether unfinished commits are rolled back unasked, in a mode that may write. A dry run turns this off.
    pub recovers: bool,
    /// How long a server's call waits for a load before it answers `WorkspaceLoading`.
    pub load_patience: Duration,
    /// How long an unused worker keeps its memory.
    pub worker_idle_time: Duration,
}

impl Default for Config {
    fn default() -> Self {
        let home = |directory: Option<PathBuf>| directory.unwrap_or_default().join("hone");
        Self {
            mode: OperationalMode::default(),
            commit_validation: CommitValidation::default(),
            allowed_roots: Vec::new(),
            external_document_policy: ExternalDocumentPolicy::default(),
            generated_source_policy: GeneratedSourcePolicy::default(),
            generated_source_exceptions: Vec::new(),
            external_plugins_enabled: false,
            plugin_directories: Vec::new(),
            plugin_time_limit: Duration::from_secs(2 * 60),
            output_schema_mode: OutputSchemaMode::default(),
            reply_format: ReplyFormat::default(),
            tool_set: ToolSet::default(),
            state_directory: dirs::state_dir()
                .map_or_else(|| home(dirs::data_local_dir()).join("state"), |state| home(Some(state))),
            cache_directory: home(dirs::cache_dir()).join("cache"),
            dotnet: None,
            default_max_results: 100,
            max_transaction_revisions: 20,
            max_concurrent_queries: 16,
            code_action_reference_lifetime: Duration::from_secs(5 * 60),
            receipt_lifetime: Duration::from_secs(15 * 60),
            lifetime: Lifetime::default(),
            recovers: true,
            load_patience: Duration::from_secs(45),
            worker_idle_time: hone_roslyn::IDLE_LIMIT,
        }
    }
}

/// How long the host will live, which decides what is worth doing ahead of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifetime {
    /// Watches files, fills the index when idle, and answers a slow open with `WorkspaceLoading`.
    Server,
    /// Does only what each call needs, and waits for as long as that takes.
    #[default]
    Command,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OperationalMode {
    #[default]
    InspectionOnly,
    Transactional,
    ApprovalRequired,
    AutonomousTrusted,
}

impl OperationalMode {
    pub fn allows_mutation(self) -> bool {
        self != Self::InspectionOnly
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CommitValidation {
    #[default]
    None,
    NoNewCompilerErrors,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ExternalDocumentPolicy {
    #[default]
    AllowReadOnly,
    RejectWorkspace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GeneratedSourcePolicy {
    #[default]
    Warn,
    Deny,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub enum OutputSchemaMode {
    #[default]
    Omit,
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolSet {
    #[default]
    All,
    /// The tools of everyday work, for clients that limit how many they take.
    Core,
}
