use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use hone_model::{Fingerprint, Fingerprinter, ProjectId, Result, Solution, Task};
use hone_roslyn::Worker;
use hone_roslyn::requests::ReadSurfaces;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use uuid::Uuid;

use crate::Index;
use crate::disk::{Disk, Key};
use crate::view::{Earlier, Keys, MembersByFile, Record, View};

/// Raised when a stored type changes. A change to the worker needs no new number, since its source is in every key.
const FORMAT: &str = "13";
/// How many snapshots, and versions of each project, stay in memory.
const RECENT: usize = 4;
/// Not worth a second thread.
const FEW_PROJECTS: usize = 8;
/// From about a million lines, a fill's garbage collections stall calls badly enough to be worth a second process.
const HUGE_BYTES: usize = 32 << 20;
const VIEW: &str = "view";

/// A solution's views by project, each filled on first use.
pub(crate) type Views = [OnceLock<Arc<View>>];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    Awaited,
    Idle { is_huge: bool },
}

/// All that is known of one workspace's snapshots, in memory and on disk.
pub struct IndexStore {
    pub(crate) disk: Disk,
    pub(crate) diagnostics: crate::diagnostics::Memory,
    worker: Arc<Worker>,
    /// Does the bulk of a huge solution's fill in idle time, so that its collections and locks never stop a call.
    background_worker: Worker,
    snapshots: Mutex<VecDeque<(Fingerprint, Arc<Views>)>>,
    versions: Mutex<FxHashMap<Uuid, VecDeque<Arc<View>>>>,
}

impl IndexStore {
    pub fn new(cache_directory: impl AsRef<Path>, worker: Arc<Worker>) -> Self {
        Self {
            disk: Disk::new(cache_directory.as_ref()),
            diagnostics: Default::default(),
            background_worker: worker.in_background(),
            worker,
            snapshots: Mutex::default(),
            versions: Mutex::default(),
        }
    }

    pub fn worker(&self) -> &Arc<Worker> {
        &self.worker
    }

    pub fn stop_workers(&self) {
        self.worker.stop();
        self.background_worker.stop();
    }

    /// A little idle work, as after an edit, is not worth a second process and its compilations.
    pub(crate) fn worker_for(&self, urgency: Urgency, is_large: bool) -> &Worker {
        match urgency {
            Urgency::Idle { is_huge: true } if is_large || self.background_worker.is_running() => {
                &self.background_worker
            }
            _ => &self.worker,
        }
    }

    /// The index of one snapshot, for one call.
    pub fn at<'a>(&'a self, solution: &Solution, task: &Task) -> Index<'a> {
        let mut snapshots = self.snapshots.lock();
        let known = snapshots
            .iter()
            .position(|(fingerprint, _)| *fingerprint == solution.fingerprint())
            .and_then(|at| snapshots.remove(at));
        let entry = known
            .unwrap_or_else(|| (solution.fingerprint(), solution.project_ids().map(|_| OnceLock::new()).collect()));
        snapshots.push_front(entry.clone());
        snapshots.truncate(RECENT);
        Index::new(self, solution.clone(), entry.1, task.clone())
    }

    /// Fetches every fact that is still missing, until the task is cancelled.
    pub fn fill(&self, solution: &Solution, task: &Task) -> Result<()> {
        self.at(solution, task).fill()
    }

    /// The same in idle time, in a way that leaves room for a call that arrives meanwhile.
    pub fn fill_in_background(&self, solution: &Solution, task: &Task) -> Result<()> {
        let mut index = self.at(solution, task);
        let compiled = solution.project_ids().flat_map(|project| solution.documents_of(project));
        let bytes: usize = compiled.map(|document| document.text.as_str().len()).sum();
        index.urgency = Urgency::Idle { is_huge: bytes > HUGE_BYTES };
        // A worker finishes any compilation that it has begun, so it gets one project at a time.
        let filled =
            solution.project_ids().try_for_each(|project| index.prepare(&[project])).and_then(|()| index.fill());
        if !task.is_cancelled() {
            self.background_worker.stop();
        }
        filled
    }

    /// Writes what was learnt since the last time.
    pub fn flush(&self) {
        let views: Vec<_> = self.versions.lock().values().flatten().cloned().collect();
        if views.par_iter().filter(|view| view.save(self)).count() > 0 {
            self.disk.trim();
        }
    }

    /// Fills `views` for `projects` and all that they reference.
    pub(crate) fn load_views(
        &self,
        solution: &Solution,
        views: &Views,
        projects: &[ProjectId],
        urgency: Urgency,
        task: &Task,
    ) -> Result<()> {
        if projects.iter().all(|project| views[project.0].get().is_some()) {
            return Ok(());
        }
        let mut wanted = solution.with_dependencies(projects.iter().copied());
        wanted.retain(|project| views[project.0].get().is_none());
        let with_record = |project| (project, self.record(self.own_key(solution, project)));
        let mut missing: Vec<_> = wanted.into_par_iter().with_min_len(FEW_PROJECTS).map(with_record).collect();
        let is_unfound = |(project, record): &(ProjectId, Option<Arc<Record>>)| {
            !self.find_view(solution, views, *project, record.clone())
        };
        missing.retain(is_unfound);
        // After an edit to a body only the edited project is new, and its dependants turn out to be known. So the
        // first round asks only for projects whose references are all known, and the second for all that remain.
        for is_first_round in [true, false] {
            let Some(&(last, _)) = missing.last() else { break };
            let is_hopeful = is_first_round && self.has_seen(solution.project_guid(last));
            let is_due = |project| !is_hopeful || self.keys(solution, views, project).is_some();
            let due = missing.iter_mut().filter(|(project, record)| record.is_none() && is_due(*project));
            let (asked, slots): (Vec<_>, Vec<_>) = due.map(|(project, record)| (*project, record)).unzip();
            let records = self.fetch_records(solution, &asked, urgency, task)?;
            slots.into_iter().zip(records).for_each(|(slot, record)| *slot = record);
            missing.retain(is_unfound);
        }
        Ok(())
    }

    fn fetch_records(
        &self,
        solution: &Solution,
        projects: &[ProjectId],
        urgency: Urgency,
        task: &Task,
    ) -> Result<Vec<Option<Arc<Record>>>> {
        task.report(format!("Compiling declarations of {} projects", projects.len()));
        let latest = |&project: &ProjectId| {
            let view = self.versions_of(solution.project_guid(project)).into_iter().next()?;
            Some(Earlier { members: self.members_of(view.key.project, view.surface())?, view })
        };
        let earlier: Vec<_> = projects.iter().map(latest).collect();
        let known: Vec<_> = earlier.iter().map(|it| Some(it.as_ref()?.view.surface())).collect();
        let worker = self.worker_for(urgency, known.contains(&None));
        let surfaces = worker.call(solution, &ReadSurfaces { projects, known: &known }, task)?;
        let record = |(surface, &project, earlier): (_, _, Option<Earlier>)| {
            Record::new(solution, project, surface, earlier.as_ref()).map(Arc::new)
        };
        Ok((surfaces, projects, earlier).into_par_iter().map(record).collect())
    }

    fn record(&self, key: Key) -> Option<Arc<Record>> {
        let in_memory = self.versions_of(key.project).iter().find_map(|view| view.record_under(key));
        in_memory.or_else(|| self.disk.read(key))
    }

    fn own_key(&self, solution: &Solution, project: ProjectId) -> Key {
        let content = self.key_start().add(solution.project_fingerprint(project)).finish();
        Key { project: solution.project_guid(project), kind: VIEW, content }
    }

    pub(crate) fn members_key(&self, project: Uuid, surface: Fingerprint) -> Key {
        Key { project, kind: "members", content: self.key_start().add(surface).finish() }
    }

    fn key_start(&self) -> Fingerprinter {
        let mut parts = Fingerprinter::default();
        parts.add(FORMAT).add(self.worker.build().fingerprint());
        parts
    }

    fn has_seen(&self, project: Uuid) -> bool {
        self.versions.lock().contains_key(&project) || self.disk.holds_any(project, VIEW)
    }

    /// `None` until the project's references have views.
    fn keys(&self, solution: &Solution, views: &Views, project: ProjectId) -> Option<Keys> {
        let (mut surfaces, mut frames) = (self.key_start(), self.key_start());
        for parts in [&mut surfaces, &mut frames] {
            parts.add(solution.settings_fingerprint(project));
        }
        for reference in &solution.project(project).project_references {
            let view = views[reference.project.0].get()?;
            surfaces.add(view.facts_key.content);
            frames.add(view.frame);
        }
        let (surfaces, frames) = (surfaces.finish(), frames.finish());
        let own = self.own_key(solution, project);
        let content = Fingerprinter::default().add(surfaces).add(own.content).finish();
        Some(Keys { view: Key { content, ..own }, own, surfaces, frames })
    }

    fn find_view(&self, solution: &Solution, views: &Views, project: ProjectId, record: Option<Arc<Record>>) -> bool {
        if views[project.0].get().is_some() {
            return true;
        }
        let Some(keys) = self.keys(solution, views, project) else { return false };
        let key = keys.view;
        let in_memory = self.versions_of(key.project).into_iter().find(|view| view.key.content == key.content);
        let new = || Some(Arc::new(View::new(solution, project, keys, record.or_else(|| self.disk.read(key))?)));
        in_memory.or_else(new).map(|view| self.remember(views, project, view)).is_some()
    }

    fn remember(&self, views: &Views, project: ProjectId, view: Arc<View>) {
        let view = views[project.0].get_or_init(|| view);
        let mut versions = self.versions.lock();
        let versions = versions.entry(view.key.project).or_default();
        versions.retain(|other| !Arc::ptr_eq(other, view));
        versions.push_front(view.clone());
        versions.truncate(RECENT);
    }

    pub(crate) fn members_of(&self, project: Uuid, surface: Fingerprint) -> Option<MembersByFile> {
        let versions = self.versions_of(project);
        let in_memory = versions.iter().filter(|view| view.surface() == surface).find_map(|view| view.members());
        in_memory.cloned().or_else(|| self.disk.read(self.members_key(project, surface)))
    }

    /// The versions of a project that are in memory, the latest first.
    pub(crate) fn versions_of(&self, project: Uuid) -> Vec<Arc<View>> {
        self.versions.lock().get(&project).into_iter().flatten().cloned().collect()
    }
}
