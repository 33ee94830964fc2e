//! The workspaces that are open or opening, and which of them a request means.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hone_model::{Continuation, Error, ErrorCode, Progress, Result, Task, WorkspaceSelector};
use parking_lot::{Condvar, Mutex};
use uuid::Uuid;

use super::{Address, Workspace};

const CAPACITY: usize = 4;
const CANCELLATION_CHECK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Registry {
    slots: Mutex<Vec<Arc<Slot>>>,
}

/// A workspace from the moment that it is asked for. It loads on a thread of its own, which outlives any one call.
pub(crate) struct Slot {
    pub address: Arc<Address>,
    load: Load,
    task: Task,
    shared: Arc<Shared>,
}

type Load = Box<dyn Fn(Arc<Address>, &Task) -> Result<Workspace> + Send + Sync>;

#[derive(Default)]
struct Shared {
    status: Mutex<Status>,
    changed: Condvar,
}

#[derive(Default)]
struct Status {
    outcome: Option<Result<Arc<Workspace>>>,
    /// The latest step, and how many there have been.
    progress: Option<(usize, Progress)>,
    /// Whether `workspace-open` has succeeded for it. Until then, asking again just waits for the same load.
    is_claimed: bool,
    /// Whether a call has heard that the load failed.
    is_failure_told: bool,
}

impl Registry {
    /// Starts `load`, unless the same workspace is already loading.
    pub fn open(
        &self,
        address: Address,
        load: impl Fn(Arc<Address>, &Task) -> Result<Workspace> + Send + Sync + 'static,
    ) -> Result<Arc<Slot>> {
        let mut slots = self.slots.lock();
        slots.retain(|slot| !slot.has_failed() || slot.address.is_same_request(&address));
        for slot in slots.iter() {
            let (held, wanted) = (&slot.address, &address);
            if held.is_same_request(wanted) && !slot.shared.status.lock().is_claimed {
                return Ok(slot.clone());
            }
            let message = if held.location.physical_path == wanted.location.physical_path {
                format!("{} is already open, as {}.", held.location.path.display(), held.name())
            } else if wanted.alias.is_some() && held.alias == wanted.alias {
                format!("The alias {} is taken by {}.", held.name(), held.location.path.display())
            } else {
                continue;
            };
            return Err(Error::new(ErrorCode::WorkspaceAlreadyOpen, message));
        }
        if slots.len() == CAPACITY {
            let message = format!("{CAPACITY} workspaces are open, which is the limit. Close one first.");
            return Err(Error::new(ErrorCode::WorkspaceCapacityReached, message));
        }
        let slot = Arc::new(Slot::new(address, Box::new(load)));
        slot.start()?;
        slots.push(slot.clone());
        Ok(slot)
    }

    pub fn select(&self, selector: Option<&WorkspaceSelector>) -> Result<Arc<Slot>> {
        let slots = self.slots.lock();
        let all = || slots.iter().map(|slot| slot.address.name()).collect::<Vec<_>>().join(", ");
        let find = |wanted: &dyn Fn(&Address) -> bool| {
            slots.iter().find(|slot| wanted(&slot.address)).ok_or_else(|| {
                Error::new(ErrorCode::WorkspaceSelectorNotFound, format!("No workspace matches. Open: {}.", all()))
            })
        };
        let mut found = Vec::new();
        match selector {
            _ if slots.is_empty() => return Err(Error::new(ErrorCode::WorkspaceNotOpen, "No workspace is open.")),
            Some(WorkspaceSelector::Text(text)) => found.push(find(&|address| {
                let text = text.trim();
                address.alias.as_deref() == Some(text) || text.parse::<Uuid>() == Ok(address.id) || address.is_at(text)
            })?),
            Some(WorkspaceSelector::Fields { workspace_id, alias, path }) => {
                if path.as_ref().is_some_and(|path| !Path::new(path).is_absolute()) {
                    return Err(Error::new(
                        ErrorCode::WorkspaceSelectorInvalid,
                        "A workspace's path must be absolute.",
                    ));
                }
                found.extend(workspace_id.map(|id| find(&|address| address.id == id)).transpose()?);
                let by_alias = |alias: &String| find(&|address| address.alias.as_deref() == Some(alias.trim()));
                found.extend(alias.as_ref().map(by_alias).transpose()?);
                found.extend(path.as_ref().map(|path| find(&|address| address.is_at(path))).transpose()?);
            }
            None => {}
        }
        match (&found[..], &slots[..]) {
            ([first, rest @ ..], _) if rest.iter().all(|other| Arc::ptr_eq(first, other)) => Ok(Arc::clone(first)),
            ([], [only]) => Ok(only.clone()),
            ([], _) => Err(Error::new(ErrorCode::WorkspaceSelectorRequired, format!("Name a workspace: {}.", all()))),
            _ => Err(Error::new(ErrorCode::WorkspaceSelectorMismatch, "The selector names several workspaces.")),
        }
    }

    pub fn remove(&self, slot: &Arc<Slot>) {
        slot.task.cancel();
        self.slots.lock().retain(|held| !Arc::ptr_eq(held, slot));
    }

    pub fn slots(&self) -> Vec<Arc<Slot>> {
        self.slots.lock().clone()
    }

    pub fn loaded(&self) -> Vec<Arc<Workspace>> {
        self.slots.lock().iter().filter_map(|slot| slot.workspace()).collect()
    }
}

impl Slot {
    fn new(address: Address, load: Load) -> Self {
        let shared = Arc::new(Shared::default());
        let listener = shared.clone();
        let task = Task::with_progress(move |progress| {
            let latest = &mut listener.status.lock().progress;
            *latest = Some((latest.as_ref().map_or(1, |(count, _)| count + 1), progress));
            listener.changed.notify_all();
        });
        Self { address: Arc::new(address), load, task, shared }
    }

    fn start(self: &Arc<Self>) -> Result<()> {
        let slot = self.clone();
        let run = move || {
            let outcome = crate::crash::catch(|| (slot.load)(slot.address.clone(), &slot.task));
            slot.shared.status.lock().outcome = Some(outcome.map(Arc::new));
            slot.shared.changed.notify_all();
        };
        std::thread::Builder::new().name("load".into()).spawn(run).map(drop).map_err(Error::internal)
    }

    pub fn workspace(&self) -> Option<Arc<Workspace>> {
        self.shared.status.lock().outcome.as_ref()?.as_ref().ok().cloned()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.shared.status.lock().outcome, Some(Err(_)))
    }

    pub fn claim(&self) {
        self.shared.status.lock().is_claimed = true;
    }

    /// Waits for the load, for ever if `patience` is `None`. A failure is told once, and the next wait loads again.
    pub fn wait(self: &Arc<Self>, task: &Task, patience: Option<Duration>) -> Result<Arc<Workspace>> {
        let (start, mut reported) = (Instant::now(), 0);
        let mut status = self.shared.status.lock();
        if status.is_failure_told && !self.task.is_cancelled() {
            self.start()?;
            *status = Status::default();
        }
        loop {
            if let Some(outcome) = status.outcome.clone() {
                status.is_failure_told = outcome.is_err();
                return outcome;
            }
            task.check()?;
            if patience.is_some_and(|patience| start.elapsed() >= patience) {
                let message = format!("{} is still loading.", self.address.location.path.display());
                let retry = Continuation::retry("The load goes on. Send the same request again to wait for it.");
                return Err(Error::new(ErrorCode::WorkspaceLoading, message).with_continuation(Some(retry)));
            }
            match status.progress.clone().filter(|(count, _)| *count > reported) {
                Some((count, progress)) => {
                    reported = count;
                    parking_lot::MutexGuard::unlocked(&mut status, || task.send(progress));
                }
                None => drop(self.shared.changed.wait_for(&mut status, CANCELLATION_CHECK)),
            }
        }
    }
}
