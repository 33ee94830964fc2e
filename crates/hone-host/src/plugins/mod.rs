//! Plugins: Rust ones that are linked in, and C# ones that each run in a confined worker of their own.

mod discover;
mod load;
mod process;
mod resolve;
mod roster;
mod schema;

use std::sync::{Arc, OnceLock};

use hone_plugin::Plugin;

use self::process::Process;
pub use self::roster::PluginStatus;
use self::roster::{Offer, Roster};
use crate::catalog::Entry;
use crate::{Config, tools};

/// The version of the API that this host gives its plugins.
const API_VERSION: u32 = 1;

/// Every published tool. C# plugins load when a caller first needs more than the rest can give.
pub(crate) struct Catalog {
    config: Config,
    linked: Roster,
    external: OnceLock<(Roster, Vec<Arc<Process>>)>,
}

impl Catalog {
    pub fn new(config: &Config, plugins: &[Box<dyn Plugin>]) -> Self {
        let mut linked = Roster::of_host(tools::entries(config), config);
        for plugin in plugins {
            linked.admit(Offer::linked(plugin.as_ref()), config);
        }
        Self { config: config.clone(), linked, external: OnceLock::new() }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.linked.entries.iter().chain(std::iter::once_with(|| &self.external().entries).flatten())
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries().find(|entry| entry.name == name)
    }

    pub fn plugins(&self) -> Vec<PluginStatus> {
        [&self.linked.statuses[..], &self.external().statuses].concat()
    }

    pub fn stop_workers(&self) {
        self.external.get().into_iter().flat_map(|(_, processes)| processes).for_each(|process| process.stop());
    }

    fn external(&self) -> &Roster {
        let load = || {
            let (mut roster, mut processes) = (self.linked.sequel(), Vec::new());
            for (offer, process) in load::all(&self.config) {
                roster.admit(offer, &self.config);
                processes.extend(process);
            }
            (roster, processes)
        };
        &self.external.get_or_init(load).0
    }
}
