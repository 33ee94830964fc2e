//! Turns a panic into an error, and keeps recent internal errors for `get-error-details`.

mod exception;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use exception::Exception;
use hone_model::{Error, ErrorCode, Result, Task};
use hone_msbuild::Sdk;
use hone_roslyn::WorkerBuild;
use jiff::Timestamp;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::Host;
use crate::catalog::Entry;
use crate::workspace::WorkspaceState;

const CAPACITY: usize = 100;
const LIFETIME: Duration = Duration::from_secs(60 * 60);
const MESSAGE_BYTES: usize = 8_000;

pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::internal(format_args!("Panic: {}", text.unwrap_or("no message"))))
    })
}

#[derive(Default)]
pub(crate) struct Crashes(Mutex<VecDeque<Crash>>);

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Crash {
    correlation_id: Uuid,
    #[schemars(with = "String")]
    failure_time: Timestamp,
    #[schemars(with = "String")]
    expires_at: Timestamp,
    tool_name: String,
    execution_family: &'static str,
    plugin_classification: &'static str,
    duration_milliseconds: u64,
    cancellation_requested: bool,
    exceptions: [Exception; 1],
    workspace: Option<WorkspaceSummary>,
    server_version: &'static str,
    roslyn_version: Option<String>,
    dot_net_version: Option<String>,
    operating_system: &'static str,
    processor_architecture: &'static str,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WorkspaceSummary {
    workspace_id: Uuid,
    workspace_epoch: u32,
    lifecycle_state: WorkspaceState,
    project_count: usize,
    document_count: usize,
    transaction_revision: Option<u32>,
}

impl Crash {
    /// Describes a call that has just failed with `report`.
    pub fn new(host: &Host, entry: &Entry, report: &str, duration: Duration, task: &Task) -> Self {
        let (now, sdk) = (Timestamp::now(), Sdk::find(host.config.dotnet.as_deref()).ok());
        let only_workspace = host.workspaces.select(None).ok().and_then(|slot| slot.workspace());
        let roslyn_version = |sdk| WorkerBuild::new(sdk, &host.config.cache_directory).roslyn_version().ok();
        Self {
            correlation_id: Uuid::new_v4(),
            failure_time: now,
            expires_at: now + LIFETIME,
            tool_name: entry.name.clone(),
            execution_family: entry.family,
            // A fault in anyone else's tool is a `PluginFailed`, with its cause in the reply.
            plugin_classification: "Bundled",
            duration_milliseconds: duration.as_millis() as u64,
            cancellation_requested: task.is_cancelled(),
            exceptions: [Exception::parse(&report[..report.floor_char_boundary(MESSAGE_BYTES)])],
            workspace: only_workspace.map(|workspace| workspace.last_view()).map(|view| WorkspaceSummary {
                workspace_id: view.snapshot.workspace_id,
                workspace_epoch: view.snapshot.workspace_epoch,
                lifecycle_state: view.state(),
                project_count: view.solution.blueprint().projects.len(),
                document_count: view.document_count(),
                transaction_revision: view.snapshot.transaction_revision,
            }),
            server_version: crate::VERSION,
            roslyn_version: sdk.clone().and_then(roslyn_version),
            dot_net_version: sdk.map(|sdk| sdk.version),
            operating_system: std::env::consts::OS,
            processor_architecture: std::env::consts::ARCH,
        }
    }
}

impl Crashes {
    pub fn record(&self, crash: Crash) -> Uuid {
        let mut crashes = self.0.lock();
        if crashes.len() == CAPACITY {
            crashes.pop_front();
        }
        crashes.push_back_mut(crash).correlation_id
    }

    pub fn find(&self, id: Uuid) -> Result<Crash> {
        let is_wanted = |crash: &&Crash| crash.correlation_id == id && Timestamp::now() < crash.expires_at;
        self.0.lock().iter().find(is_wanted).cloned().ok_or_else(|| {
            Error::new(
                ErrorCode::ErrorDetailsUnavailable,
                "This server holds no error with that id, or it has expired.",
            )
        })
    }
}
