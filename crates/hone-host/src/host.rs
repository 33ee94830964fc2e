//! The engine's front door.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use hone_commit::Store;
use hone_model::{ErrorCode, Result, Task};
use hone_msbuild::BuildProperties;
use hone_plugin::Plugin;
use rayon::prelude::*;
use serde_json::Value;

use crate::call::{Call, Common};
use crate::crash::{self, Crash, Crashes};
use crate::idle::Idle;
use crate::plugins::{Catalog, PluginStatus};
use crate::policy::Policy;
use crate::recovery::Recovery;
use crate::transaction::{FileDiff, Receipts, TransactionSlot};
use crate::workspace::{Access, Address, Location, Registry, Slot, View, Workspace};
use crate::{Caller, Config, Lifetime, PublishedTool, Reply, envelope, guide};

/// How long shutting down waits for a cancelled load to stop its MSBuild processes.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(1);

/// Runs tools against open workspaces. Any number of threads may call it at once.
pub struct Host {
    pub(crate) config: Config,
    pub(crate) policy: Policy,
    pub(crate) catalog: Catalog,
    pub(crate) recovery: Arc<Recovery>,
    pub(crate) workspaces: Arc<Registry>,
    pub(crate) transaction_slot: TransactionSlot,
    pub(crate) receipts: Receipts,
    pub(crate) is_approved_for_session: AtomicBool,
    pub(crate) crashes: Crashes,
    idle: Arc<Idle>,
}

impl Host {
    /// Checks the settings and, if the mode may write, rolls unfinished commits back. Starts no .NET process.
    pub fn new(config: Config, plugins: Vec<Box<dyn Plugin>>) -> Result<Self> {
        let policy = Policy::new(&config)?;
        let host = Self {
            catalog: Catalog::new(&config, &plugins),
            recovery: Arc::new(Recovery::start(&config, &policy)?),
            config,
            policy,
            workspaces: Arc::default(),
            transaction_slot: TransactionSlot::default(),
            receipts: Receipts::default(),
            is_approved_for_session: AtomicBool::new(false),
            crashes: Crashes::default(),
            idle: Arc::default(),
        };
        if host.config.lifetime == Lifetime::Server {
            let (idle, workspaces) = (host.idle.clone(), host.workspaces.clone());
            std::thread::spawn(move || {
                while let Some(task) = idle.next_spell() {
                    workspaces.loaded().iter().for_each(|workspace| workspace.use_idle_time(&task));
                }
            });
        }
        Ok(host)
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The tools that the mode and the tool set allow. The first time, this may wait for C# plugins to compile.
    pub fn tools(&self) -> Vec<PublishedTool> {
        self.catalog.entries().map(|entry| entry.published(&self.config)).collect()
    }

    /// Every plugin, enabled or not.
    pub fn plugins(&self) -> Vec<PluginStatus> {
        self.catalog.plugins()
    }

    pub fn tool(&self, name: &str) -> Option<PublishedTool> {
        self.catalog.entry(name).map(|entry| entry.published(&self.config))
    }

    /// `None` if no such tool is published. A panic in the tool becomes a reply too.
    pub fn call(&self, name: &str, arguments: Value, caller: &Caller) -> Option<Reply> {
        let entry = self.catalog.entry(name)?;
        let (_busy, start) = (self.idle.interrupt(), Instant::now());
        Some(match crash::catch(|| entry.call(self, arguments, caller)) {
            Ok(reply) => reply,
            Err(error) if error.code == ErrorCode::UnhandledException => envelope::crash(
                self.crashes.record(Crash::new(self, entry, &error.message, start.elapsed(), &caller.task)),
            ),
            Err(error) => envelope::failure(error, self.config.reply_format),
        })
    }

    /// Starts to open a solution and returns at once. Calls wait for the load, and try it again after a failure.
    pub fn open_in_background(&self, path: &Path) -> Result<()> {
        self.start_opening(Location::resolve(path, None, &self.policy)?, None, BuildProperties::default()).map(drop)
    }

    pub(crate) fn start_opening(
        &self,
        location: Location,
        alias: Option<String>,
        properties: BuildProperties,
    ) -> Result<Arc<Slot>> {
        let (config, recovery, idle) = (self.config.clone(), self.recovery.clone(), self.idle.clone());
        self.workspaces.open(Address::new(location, alias, properties), move |address, task| {
            let _busy = idle.interrupt();
            recovery.clear_the_way(&address.location.root)?;
            Workspace::load(address, &config, task)
        })
    }

    /// Server instructions for the mode, under 2 KB.
    pub fn instructions(&self) -> String {
        guide::instructions(&self.config)
    }

    /// A fuller guide for the mode, in Markdown.
    pub fn guide(&self) -> String {
        guide::guide(&self.config)
    }

    /// The records of unfinished commits, to list, recover or resolve.
    pub fn recovery(&self) -> &Store {
        self.recovery.store()
    }

    /// Everything that the transaction of the only open workspace would change.
    pub fn diff(&self, context_lines: usize) -> Result<Vec<FileDiff>> {
        self.with_only_workspace(&Task::default(), |_, view| {
            let changes = view.active_transaction()?.changed_documents();
            Ok(changes.par_iter().map(|change| FileDiff::new(change, context_lines)).collect())
        })
    }

    /// Fetches and saves every fact about the only open workspace.
    pub fn fill_index(&self, task: &Task) -> Result<()> {
        self.with_only_workspace(task, |workspace, view| {
            view.check_current()?;
            let filled = workspace.index.fill(&view.solution, task);
            workspace.index.flush();
            filled
        })
    }

    fn with_only_workspace<T>(&self, task: &Task, work: impl FnOnce(&Workspace, View) -> Result<T>) -> Result<T> {
        let (_busy, caller) = (self.idle.interrupt(), Caller { task: task.clone(), approver: None });
        let session = Call { host: self, caller: &caller, common: Common::default() }.lease(Access::Shared)?;
        work(&session.workspace, session.workspace.view(task)?)
    }

    /// Cancels loads, saves the index and stops the workers. Dropping the host does the same.
    pub fn shut_down(&self) {
        self.idle.stop();
        self.catalog.stop_workers();
        let slots = self.workspaces.slots();
        slots.iter().for_each(|slot| self.workspaces.remove(slot));
        for slot in slots {
            if let Ok(workspace) = slot.wait(&Task::default(), Some(SHUTDOWN_PATIENCE)) {
                workspace.close();
            }
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.shut_down();
    }
}
