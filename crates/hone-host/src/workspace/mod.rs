//! An open solution: what is on disk, what is staged on it, and who is using it.

mod disk;
mod instances;
mod lease;
mod location;
mod registry;
mod sources;
mod state;
mod watcher;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use disk::{Disk, Loader};
use hone_commit::Phase;
use hone_index::IndexStore;
use hone_model::reply::Diagnostic;
use hone_model::{Error, ErrorCode, Fingerprint, Result, Task};
use hone_msbuild::{BuildProperties, Sdk};
use hone_roslyn::Worker;
pub(crate) use instances::Instance;
use instances::{Presence, THIS_INSTANCE};
use lease::Leases;
pub(crate) use lease::{Access, Lease};
pub(crate) use location::Location;
use parking_lot::Mutex;
pub(crate) use registry::{Registry, Slot};
use state::State;
pub(crate) use state::{ExternalChange, View, WorkspaceState};
use uuid::Uuid;

use crate::transaction::Transaction;
use crate::{Config, Lifetime};

static EPOCHS: AtomicU32 = AtomicU32::new(1);

/// What is known of a workspace before it has loaded.
pub(crate) struct Address {
    pub id: Uuid,
    pub alias: Option<String>,
    pub location: Location,
    properties: BuildProperties,
    epoch: AtomicU32,
}

impl Address {
    pub fn new(location: Location, alias: Option<String>, properties: BuildProperties) -> Self {
        let epoch = EPOCHS.fetch_add(1, Ordering::Relaxed).into();
        Self { id: Uuid::new_v4(), alias, location, properties, epoch }
    }

    pub fn epoch(&self) -> u32 {
        self.epoch.load(Ordering::Relaxed)
    }

    /// A selector for it.
    pub fn name(&self) -> String {
        self.alias.clone().unwrap_or_else(|| self.location.path.display().to_string())
    }

    fn is_at(&self, path: &str) -> bool {
        let path = Path::new(path);
        let is_physically = |physical| physical == self.location.physical_path;
        path == self.location.path || path.is_absolute() && dunce::canonicalize(path).is_ok_and(is_physically)
    }

    fn is_same_request(&self, other: &Self) -> bool {
        let (own, others) = (&self.location, &other.location);
        (&own.path, &own.root, &self.alias, &self.properties)
            == (&others.path, &others.root, &other.alias, &other.properties)
    }
}

pub(crate) struct Workspace {
    pub address: Arc<Address>,
    pub index: IndexStore,
    lifetime: Lifetime,
    leases: Arc<Leases>,
    state: Mutex<State>,
    presence: Mutex<Presence>,
    last_filled: Mutex<Option<Fingerprint>>,
}

impl Workspace {
    pub fn load(address: Arc<Address>, config: &Config, task: &Task) -> Result<Self> {
        let sdk = Sdk::find(config.dotnet.as_deref())?;
        let worker =
            Arc::new(Worker::new(sdk.clone(), &config.cache_directory).with_idle_limit(config.worker_idle_time));
        let loader = Loader { sdk, address: address.clone(), config: config.clone(), worker: worker.clone() };
        let disk = Disk::load(loader, task).inspect_err(|_| worker.stop())?;
        let workspace = Self {
            address,
            index: IndexStore::new(&config.cache_directory, worker),
            lifetime: config.lifetime,
            leases: Leases::new(config.max_concurrent_queries),
            state: Mutex::new(State::new(disk)),
            presence: Mutex::default(),
            last_filled: Mutex::default(),
        };
        workspace.update(|_| ());
        Ok(workspace)
    }

    pub fn lease(&self, access: Access, patience: Duration) -> Result<Lease> {
        self.leases.acquire(access, patience)
    }

    /// The workspace as it is now: it reflects every write that finished before this call.
    pub fn view(&self, task: &Task) -> Result<View> {
        let (refreshed, view) = self.update(|state| state.refresh(task));
        refreshed.map(|()| view)
    }

    /// The workspace as it was last seen.
    pub fn last_view(&self) -> View {
        self.state.lock().view(&self.address)
    }

    pub fn reload(&self, task: &Task) -> Result<View> {
        let (reloaded, view) = self.update(|state| {
            state.reload(task)?;
            self.address.epoch.store(EPOCHS.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
            Ok(())
        });
        reloaded.map(|()| view)
    }

    /// Starts, advances or rolls back the transaction. The caller holds the exclusive lease.
    pub fn set_transaction(&self, transaction: Option<Transaction>) -> View {
        self.update(|state| state.set_transaction(transaction)).1
    }

    pub fn finish_commit(&self) -> View {
        self.update(State::finish_commit).1
    }

    /// Passes a failure on, and notes it on the transaction if it is a conflict.
    pub fn fail_transaction(&self, error: Error) -> Error {
        self.update(|state| {
            if error.code == ErrorCode::TransactionConflicted {
                state.mark_conflict(error.message.clone());
            }
        });
        error
    }

    pub fn announce_commit(&self, view: &View, commit_id: &str, phase: Phase) {
        let (commit_id, commit_phase) = (Some(commit_id.to_owned()), Some(phase.to_string()));
        let instance = Instance { commit_id, commit_phase, ..self.instance(view) };
        self.presence.lock().announce(&self.address, instance);
    }

    pub fn other_instances(&self) -> (Vec<Instance>, Vec<Diagnostic>) {
        self.presence.lock().others(&self.address.location.root)
    }

    /// Fills the index until `task` is cancelled. Takes no lease, so it never makes a call wait or fail.
    pub fn use_idle_time(&self, task: &Task) {
        let Some(solution) = self.state.try_lock().map(|state| state.view(&self.address).solution) else { return };
        if *self.last_filled.lock() != Some(solution.fingerprint()) {
            // A failure will be reported by the first call that needs the missing facts.
            let _ = crate::crash::catch(|| self.index.fill_in_background(&solution, task));
            *self.last_filled.lock() = (!task.is_cancelled()).then(|| solution.fingerprint());
        }
        if !task.is_cancelled() {
            self.index.flush();
        }
    }

    /// Releases what outlives the process's memory: the workers, the instance files and unsaved facts.
    pub fn close(&self) {
        self.presence.lock().withdraw();
        self.index.flush();
        self.index.stop_workers();
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> (T, View) {
        let mut state = self.state.lock();
        let outcome = change(&mut state);
        let view = state.view(&self.address);
        let mut presence = self.presence.lock();
        // A command that only reads leaves nothing in the repository.
        if self.lifetime == Lifetime::Server || view.transaction.is_some() || presence.is_announced() {
            presence.announce(&self.address, self.instance(&view));
        }
        (outcome, view)
    }

    fn instance(&self, view: &View) -> Instance {
        Instance {
            instance_id: *THIS_INSTANCE,
            loaded_path: self.address.location.path.display().to_string(),
            workspace_root: self.address.location.root.display().to_string(),
            workspace_state: view.state(),
            transaction_revision: view.snapshot.transaction_revision,
            commit_id: None,
            commit_phase: None,
        }
    }
}
