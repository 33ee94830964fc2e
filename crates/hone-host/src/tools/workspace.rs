//! Opening, inspecting and closing workspaces.

use std::path::Path;

use hone_model::reply::{Diagnostic, Severity};
use hone_model::{Error, ErrorCode, GapKind, Result};
use hone_msbuild::BuildProperties;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Detail, HostTool};
use crate::call::Call;
use crate::catalog::Traits;
use crate::envelope::{Success, fitted};
use crate::platform::is_windows_drive_under_wsl;
use crate::transaction::{Transaction, TransactionInfo};
use crate::workspace::{Access, Address, ExternalChange, Instance, Location, View, Workspace, WorkspaceState};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Identity {
    workspace_id: Uuid,
    alias: Option<String>,
    workspace_epoch: u32,
    loaded_path: String,
    workspace_root: String,
}

impl Identity {
    fn of(address: &Address) -> Self {
        Self {
            workspace_id: address.id,
            alias: address.alias.clone(),
            workspace_epoch: address.epoch(),
            loaded_path: address.location.path.display().to_string(),
            workspace_root: address.location.root.display().to_string(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Overview {
    workspace: Identity,
    project_count: usize,
    document_count: usize,
    load_diagnostics: Option<Vec<Diagnostic>>,
}

impl Overview {
    fn new(workspace: &Workspace, view: &View, load_diagnostics: Option<Vec<Diagnostic>>) -> Self {
        Self {
            workspace: Identity::of(&workspace.address),
            project_count: view.solution.blueprint().projects.len(),
            document_count: view.document_count(),
            load_diagnostics,
        }
    }

    fn of_load(call: &Call, workspace: &Workspace, view: &View) -> Success<Self> {
        let diagnostics = [workspace.other_instances().1, load_diagnostics(view)].concat();
        Success::new(Self::new(workspace, view, Some(fitted(diagnostics, call.format()))), view.snapshot)
    }
}

/// The worst first.
fn load_diagnostics(view: &View) -> Vec<Diagnostic> {
    let (solution, error) =
        (&view.solution, |message: &str| Diagnostic::new("WorkspaceLoad", Severity::Error, message, None));
    let gaps = solution.blueprint().gaps.iter().map(|gap| {
        let id = match gap.kind {
            GapKind::ProjectFailed => return error(&gap.message),
            GapKind::ProjectSkipped => "WorkspaceProjectSkipped",
            GapKind::AnalyzerMissing => "WorkspaceAnalyzerReferenceSkipped",
            _ => "WorkspaceLoad",
        };
        Diagnostic::new(id, Severity::Warning, &gap.message, None)
    });
    let sources = solution.blueprint().projects.iter().flat_map(|project| &project.sources);
    let missing = sources.filter(|path| solution.document(path).is_none()).map(|path| {
        let message = format!("A project lists {}, which does not exist.", solution.display_path(path));
        Diagnostic::new("WorkspaceLoad", Severity::Warning, message, None)
    });
    let mut all: Vec<_> =
        view.failure.iter().map(|failure| error(&failure.message)).chain(gaps).chain(missing).collect();
    if is_windows_drive_under_wsl(solution.root()) {
        let message = "The workspace is on a Windows drive, which is slow from WSL. Run Hone on Windows, or move it.";
        all.push(Diagnostic::new("WorkspaceOnWindowsFileSystemFromWsl", Severity::Warning, message, None));
    }
    all.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity));
    all.dedup();
    all
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Open {
    /// Absolute path of a .sln, .slnx, .slnf or .csproj.
    path: String,
    alias: Option<String>,
    workspace_root: Option<String>,
    ms_build_properties: Option<BuildProperties>,
}

fn check(properties: &BuildProperties) -> Result<()> {
    let BuildProperties { artifacts_path, configuration, platform, runtime_identifier, target_framework } = properties;
    let refuse = |message| Err(Error::new(ErrorCode::WorkspaceMsBuildPropertiesInvalid, message));
    let values = [artifacts_path, configuration, platform, runtime_identifier, target_framework];
    if values.into_iter().flatten().any(|value| value.trim().is_empty() || value.contains(char::is_control)) {
        return refuse("An MSBuild property cannot be blank or hold a control character.");
    }
    if artifacts_path.as_deref().map(Path::new).is_some_and(|path| !(path.is_absolute() && path.is_dir())) {
        return refuse("artifactsPath must be an existing absolute directory.");
    }
    Ok(())
}

impl HostTool for Open {
    const NAME: &str = "workspace-open";
    const TITLE: &str = "Open Workspace";
    const DESCRIPTION: &str =
        "Call first, to load a C# solution. This runs its build logic, so open only what you trust.";
    const TRAITS: Traits = Traits::SERVER;

    type Data = Overview;

    fn run(self, call: &Call) -> Result<Success<Overview>> {
        let root = self.workspace_root.as_deref().map(Path::new);
        let location = Location::resolve(Path::new(self.path.trim()), root, &call.host.policy)?;
        let alias = self.alias.map(|alias| alias.trim().to_owned()).filter(|alias| !alias.is_empty());
        let properties = self.ms_build_properties.unwrap_or_default();
        check(&properties)?;
        let slot = call.host.start_opening(location, alias, properties)?;
        let was_loaded = slot.workspace().is_some();
        let workspace = call.wait_for(&slot).inspect_err(|error| {
            if error.code != ErrorCode::WorkspaceLoading {
                call.host.workspaces.remove(&slot);
            }
        })?;
        slot.claim();
        let view = if was_loaded { workspace.view(call.task())? } else { workspace.last_view() };
        Ok(Overview::of_load(call, &workspace, &view))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Reload {}

impl HostTool for Reload {
    const NAME: &str = "workspace-reload";
    const TITLE: &str = "Reload Workspace";
    const DESCRIPTION: &str = "Runs MSBuild again. Rarely needed: every call already sees changes on disk.";
    const TRAITS: Traits = Traits::WORKSPACE;

    type Data = Overview;

    fn run(self, call: &Call) -> Result<Success<Overview>> {
        let session = call.lease(Access::Exclusive)?;
        let workspace = &session.workspace;
        if workspace.last_view().transaction.is_some() {
            return Err(Error::new(ErrorCode::WorkspaceReloadBlocked, "A transaction is open in the workspace."));
        }
        workspace.address.location.check_authority(&call.host.policy)?;
        call.host.recovery.clear_the_way(&workspace.address.location.root)?;
        Ok(Overview::of_load(call, workspace, &workspace.reload(call.task())?))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct List {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Listed {
    workspaces: Vec<Identity>,
    transaction_owner_workspace_id: Option<Uuid>,
}

impl HostTool for List {
    const NAME: &str = "workspace-list";
    const TITLE: &str = "List Workspaces";
    const DESCRIPTION: &str = "Lists the open workspaces, and which one has the transaction.";
    const TRAITS: Traits = Traits::SERVER.read_only().beyond_core();

    type Data = Listed;

    fn run(self, call: &Call) -> Result<Success<Listed>> {
        let slots = call.host.workspaces.slots().into_iter().filter(|slot| !slot.has_failed());
        let mut workspaces: Vec<_> = slots.map(|slot| Identity::of(&slot.address)).collect();
        workspaces.sort_by_key(|workspace| workspace.workspace_id);
        Ok(Success::new(
            Listed { workspaces, transaction_owner_workspace_id: call.host.transaction_slot.owner() },
            None,
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Status {
    /// Full adds load problems.
    detail: Option<Detail>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Condition {
    state: WorkspaceState,
    #[serde(flatten)]
    overview: Overview,
    transaction: Option<TransactionInfo>,
    reload_required: bool,
    external_change: Option<ExternalChange>,
    instances: Vec<Instance>,
}

impl HostTool for Status {
    const NAME: &str = "workspace-status";
    const TITLE: &str = "Workspace Status";
    const DESCRIPTION: &str =
        "Gives the current snapshot, the transaction's state, and other servers on the workspace.";
    const TRAITS: Traits = Traits::WORKSPACE.read_only();

    type Data = Condition;

    fn run(self, call: &Call) -> Result<Success<Condition>> {
        let session = call.lease(Access::Shared)?;
        let view = session.workspace.view(call.task())?;
        let ((instances, mut diagnostics), is_full) =
            (session.workspace.other_instances(), self.detail == Some(Detail::Full));
        if is_full {
            diagnostics.extend(load_diagnostics(&view));
        }
        let diagnostics = (is_full || !diagnostics.is_empty()).then(|| fitted(diagnostics, call.format()));
        let condition = Condition {
            state: view.state(),
            overview: Overview::new(&session.workspace, &view, diagnostics),
            transaction: view.transaction.as_ref().map(Transaction::info),
            reload_required: view.state() == WorkspaceState::WorkspaceOutOfDate,
            external_change: view.external_change,
            instances,
        };
        Ok(Success::new(condition, view.snapshot))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Close {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Closed {
    closed_path: String,
}

impl HostTool for Close {
    const NAME: &str = "workspace-close";
    const TITLE: &str = "Close Workspace";
    const DESCRIPTION: &str = "Frees a workspace, or stops its load. At most four can be open.";
    const TRAITS: Traits = Traits::WORKSPACE.beyond_core();

    type Data = Closed;

    fn run(self, call: &Call) -> Result<Success<Closed>> {
        let slot = call.slot()?;
        let lease = |workspace| call.lease_within(workspace, Access::Exclusive, std::time::Duration::ZERO);
        let session = slot.workspace().map(lease).transpose()?;
        if call.host.transaction_slot.owner() == Some(slot.address.id) {
            return Err(Error::new(ErrorCode::TransactionOpen, "A transaction is open in the workspace."));
        }
        call.host.workspaces.remove(&slot);
        session.inspect(|session| session.workspace.close());
        Ok(Success::new(Closed { closed_path: slot.address.location.path.display().to_string() }, None))
    }
}
