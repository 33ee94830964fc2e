//! The solution as it is on disk, brought up to date on demand.
//!
//! Stamps decide what has changed. A watcher, where there is one, only spares looking at those that cannot have.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hone_model::{Blueprint, Result, Solution, Task};
use hone_msbuild::{BuildInputs, InputChange, LoadRequest, Loaded, Sdk};
use hone_roslyn::Worker;
use rustc_hash::FxHashSet;

use super::Address;
use super::sources::Sources;
use super::watcher::Watcher;
use crate::platform::has_other_names;
use crate::{Config, Lifetime};

/// Past this many, one look at every input is quicker than a look around each change.
const FEW_CHANGES: usize = 16;

/// What a load needs.
pub(super) struct Loader {
    pub sdk: Sdk,
    pub address: Arc<Address>,
    pub config: Config,
    pub worker: Arc<Worker>,
}

impl Loader {
    fn load(&self, may_use_cache: bool, task: &Task) -> Result<Loaded> {
        let request = LoadRequest {
            path: self.address.location.path.clone(),
            properties: self.address.properties.clone(),
            cache_directory: self.config.cache_directory.clone(),
        };
        let loaded = match may_use_cache.then(|| hone_msbuild::load_cached(&self.sdk, &request)).flatten() {
            Some(loaded) => loaded,
            None => {
                // The index will need the compiler for what changed, and the two can start side by side.
                self.worker.warm_up();
                hone_msbuild::load(&self.sdk, &request, task)?
            }
        };
        self.address.location.admit(&loaded.blueprint, self.config.external_document_policy)?;
        Ok(loaded)
    }
}

pub(super) struct Disk {
    loader: Loader,
    solution: Solution,
    /// `None` after a load that did not finish.
    inputs: Option<BuildInputs>,
    /// What the last look at the inputs found.
    changed_input: Option<InputChange>,
    sources: Sources,
    watch: Option<Watch>,
}

/// A watcher, and what must be looked at in spite of it.
struct Watch {
    watcher: Watcher,
    /// Sources that it reported, or that it cannot vouch for.
    doubtful_sources: FxHashSet<PathBuf>,
    doubts_inputs: bool,
    covers_inputs: bool,
}

impl Disk {
    pub fn load(loader: Loader, task: &Task) -> Result<Self> {
        let loaded = loader.load(true, task)?;
        let solution = Solution::new(loader.address.location.root.clone(), Blueprint::default(), |_| None);
        let mut disk =
            Self { loader, solution, inputs: None, changed_input: None, sources: Sources::default(), watch: None };
        disk.adopt(loaded)?;
        Ok(disk)
    }

    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    pub fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    /// Runs MSBuild and reads every file again, whatever stamps and caches say.
    pub fn reload(&mut self, task: &Task) -> Result<()> {
        let loaded = self.loader.load(false, task)?;
        self.sources = Sources::default();
        self.adopt(loaded)
    }

    /// Makes the next refresh read a file, whatever its stamp.
    pub fn distrust(&mut self, path: &Path) {
        if let (true, Some(watch)) = (self.sources.distrust(path), &mut self.watch) {
            watch.doubtful_sources.insert(path.to_owned());
        }
    }

    /// The first half of a refresh, which is cheap: finds a change to what the build read.
    pub fn check_inputs(&mut self) -> Option<InputChange> {
        match self.watch.as_mut().map(|watch| (watch.watcher.drain(), watch)) {
            Some((Some(changed), watch)) => {
                let is_ignored = |path: &PathBuf| {
                    self.inputs.as_ref().is_some_and(|inputs| inputs.ignores(path)) && !is_linked(path)
                };
                watch.doubts_inputs |= changed.len() > FEW_CHANGES || !changed.iter().all(is_ignored);
                changed.iter().for_each(|path| self.distrust(path));
            }
            Some((None, _)) => self.start_watching(),
            None => {}
        }
        while self.watch.as_ref().is_none_or(|watch| watch.doubts_inputs || !watch.covers_inputs) {
            let inputs = self.inputs.as_ref()?;
            self.changed_input = inputs.first_change();
            let (None, Some(watch)) = (&self.changed_input, &mut self.watch) else { break };
            // That look may have found new directories. Files can appear in them until they are watched.
            let directories = inputs.directories();
            if directories.iter().all(|directory| watch.watcher.wants(directory)) {
                watch.doubts_inputs = false;
                watch.covers_inputs = directories.iter().all(|directory| watch.watcher.covers(directory))
                    && !inputs.files().iter().any(|path| is_linked(path))
                    && !inputs.hangs_on_dangling_link();
                break;
            }
            self.start_watching();
        }
        self.changed_input.clone()
    }

    /// Looks past the first change, for one to a file that `is_wanted` accepts.
    pub fn changed_input_where(&self, is_wanted: impl Fn(&Path) -> bool) -> Option<InputChange> {
        self.inputs.as_ref()?.first_change_where(is_wanted)
    }

    /// The second half, after [`Self::check_inputs`]. The solution stays the very same value if nothing changed.
    pub fn refresh(&mut self, task: &Task) -> Result<()> {
        if self.changed_input.is_some() || self.inputs.is_none() {
            let loaded = self.loader.load(true, task)?;
            return self.adopt(loaded);
        }
        self.read_sources(None)
    }

    fn adopt(&mut self, Loaded { blueprint, inputs }: Loaded) -> Result<()> {
        self.sources.keep(blueprint.files().map(|(.., path)| path));
        (self.inputs, self.changed_input) = (Some(inputs), None);
        self.start_watching();
        self.read_sources(Some(blueprint)).inspect_err(|_| self.inputs = None)
    }

    /// Whatever happened before now went unseen, so everything starts out doubtful.
    fn start_watching(&mut self) {
        if self.loader.config.lifetime != Lifetime::Server {
            return;
        }
        let of_inputs = self.inputs.as_ref().map_or_default(BuildInputs::directories);
        let of_sources = self.sources.paths().filter_map(|path| path.parent());
        let watcher = Watcher::new(of_inputs.iter().map(PathBuf::as_path).chain(of_sources));
        let watch = watcher.map(|watcher| {
            let doubtful_sources = self.sources.paths().cloned().collect();
            Watch { watcher, doubtful_sources, doubts_inputs: true, covers_inputs: false }
        });
        if let Some(spent) = std::mem::replace(&mut self.watch, watch) {
            // Closing a watcher makes the kernel wait for tens of milliseconds.
            let _ = std::thread::Builder::new().spawn(move || drop(spent));
        }
    }

    fn read_sources(&mut self, blueprint: Option<Blueprint>) -> Result<()> {
        let paths: Vec<_> = match &self.watch {
            Some(watch) => watch.doubtful_sources.iter().cloned().collect(),
            None => self.sources.paths().cloned().collect(),
        };
        let changed = self.sources.update(&paths)?;
        let (sources, solution) = (&self.sources, &self.solution);
        if let Some(Watch { watcher, doubtful_sources, .. }) = &mut self.watch {
            let is_covered = |path: &Path| path.parent().is_some_and(|directory| watcher.covers(directory));
            doubtful_sources.retain(|path| sources.has_other_names(path) || !is_covered(path));
        }
        let is_new =
            |path: &&Path| solution.document(path).map(|document| &document.text) != sources.text(path).as_ref();
        let changed: Vec<_> = changed.into_iter().filter(is_new).collect();
        let edits = changed.iter().map(|&path| Some((path, solution.document(path).and(sources.text(path))?)));
        self.solution = match (blueprint.filter(|new| new != solution.blueprint()), edits.collect::<Option<Vec<_>>>()) {
            (None, Some(edits)) if edits.is_empty() => return Ok(()),
            (None, Some(edits)) => solution.with_texts(edits),
            (blueprint, _) => {
                let blueprint = blueprint.unwrap_or_else(|| solution.blueprint().clone());
                Solution::new(solution.root().to_owned(), blueprint, |path| sources.text(path))
            }
        };
        Ok(())
    }
}

fn is_linked(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|entry| has_other_names(&entry))
}
