//! Gathers the facts that a query needs, and fetches those that are missing.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use hone_model::{Document, DocumentKind, Error, ProjectId, Result, Scope, Solution, Task};
use hone_roslyn::requests::{Coverage, FileWanted, ReadFacts};
use hone_roslyn::{Request, Worker};
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::caveats::Caveats;
use crate::pack::{FileFacts, Pack};
use crate::store::{Urgency, Views};
use crate::view::View;
use crate::words::{Token, Tokens};
use crate::{File, IndexStore};

/// The text that one request to the worker covers. Small enough for progress and prompt cancellation.
const BATCH_BYTES: usize = 1 << 20;
const FEW_FILES: usize = 1024;
/// Past this many, one pass over a project's declared names is quicker than a search for each.
const FEW_NAMES: usize = 64;

/// The facts that a query needs from a file.
#[derive(Clone, Debug, Default)]
pub struct Need {
    pub declarations: Coverage,
    pub uses: Coverage,
}

impl Need {
    pub fn everything() -> Self {
        Self { declarations: Coverage::all(), uses: Coverage::all() }
    }

    pub fn all_declarations() -> Self {
        Self { declarations: Coverage::all(), ..Self::default() }
    }

    pub fn declarations(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { declarations: Coverage::named(names), ..Self::default() }
    }

    /// The declarations and the uses that belong to these tokens.
    pub fn names(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = Coverage::named(names);
        Self { declarations: names.clone(), uses: names }
    }

    fn add(&mut self, other: &Need) {
        self.declarations.add(&other.declarations);
        self.uses.add(&other.uses);
    }

    fn missing_from(&self, known: &FileFacts) -> Option<Need> {
        let (declarations, uses) =
            (self.declarations.without(&known.known_declarations), self.uses.without(&known.known_uses));
        (!declarations.is_empty() || !uses.is_empty()).then_some(Self { declarations, uses })
    }
}

/// By the position of a file in its view. Most files of a query share one need.
#[derive(Default)]
struct Needs<'a>(BTreeMap<usize, Cow<'a, Need>>);

impl<'a> Needs<'a> {
    fn add(&mut self, positions: impl IntoIterator<Item = usize>, need: &'a Need) {
        for position in positions {
            self.0.entry(position).and_modify(|known| known.to_mut().add(need)).or_insert(Cow::Borrowed(need));
        }
    }
}

/// The index of one snapshot, for one call.
pub struct Index<'a> {
    pub(crate) store: &'a IndexStore,
    solution: Solution,
    views: Arc<Views>,
    task: Task,
    pub(crate) urgency: Urgency,
    pub(crate) caveats: Mutex<Caveats>,
}

/// A file of a view, what is known of it, and what more is needed.
struct Slot<'a> {
    project: ProjectId,
    document: &'a Document,
    pack: &'a Arc<Pack>,
    known: Arc<FileFacts>,
    missing: Option<Need>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(store: &'a IndexStore, solution: Solution, views: Arc<Views>, task: Task) -> Self {
        Self { store, solution, views, task, urgency: Urgency::Awaited, caveats: Mutex::default() }
    }

    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The index of another solution, such as a candidate, for the same call.
    pub fn of(&self, solution: &Solution) -> Index<'a> {
        self.store.at(solution, &self.task)
    }

    /// Asks the worker for something that the index does not hold.
    pub fn ask<R: Request>(&self, request: &R) -> Result<R::Response> {
        self.ask_of(self.store.worker(), request)
    }

    fn ask_of<R: Request>(&self, worker: &Worker, request: &R) -> Result<R::Response> {
        worker.call_holding(&self.solution, request, &self.task, &|project| Some(self.loaded_view(project)?.output()))
    }

    pub fn whole_solution(&self) -> Scope {
        Scope::of(self.solution.project_ids().collect())
    }

    /// A project's sources, then its generated files.
    pub fn compiled_documents(&self, project: ProjectId) -> Result<&[Document]> {
        Ok(&self.view(project)?.documents)
    }

    pub fn generated_documents(&self, project: ProjectId) -> Result<&[Document]> {
        Ok(self.view(project)?.output().documents)
    }

    /// Whether one of the names may stand in a file that the projects compile. It can be wrong only by saying yes.
    pub fn sources_may_name(&self, projects: &[ProjectId], names: &[&str]) -> Result<bool> {
        self.prepare(projects)?;
        let tokens: Vec<_> = names.iter().map(|name| Token::new(name)).collect();
        let may_name = |view: &View| tokens.iter().any(|token| view.spells(token));
        Ok(projects.iter().any(|&project| self.loaded_view(project).is_none_or(may_name)))
    }

    /// The file at a path that the worker gave for a project, generated or not.
    pub fn document_in(&self, project: ProjectId, path: &Path) -> Result<Option<Document>> {
        if let Some(document) = self.solution.document(path) {
            return Ok(Some(document.clone()));
        }
        let view = self.view(project)?;
        Ok(view.position_of(path).map(|position| view.documents[position].clone()))
    }

    /// Changes with the project's settings and declarations and those of its references, but not with a body.
    pub fn surface_fingerprint(&self, project: ProjectId) -> Result<hone_model::Fingerprint> {
        Ok(self.view(project)?.facts_key.content)
    }

    pub(crate) fn view(&self, project: ProjectId) -> Result<&View> {
        self.prepare(&[project])?;
        self.views[project.0]
            .get()
            .map(Arc::as_ref)
            .ok_or_else(|| Error::internal("The worker left out a project's surface."))
    }

    /// Runs the generators of several projects at once, where their output is not known yet.
    pub fn prepare(&self, projects: &[ProjectId]) -> Result<()> {
        self.task.check()?;
        self.caveats.lock().projects.extend(projects);
        self.store.load_views(&self.solution, &self.views, projects, self.urgency, &self.task)
    }

    pub(crate) fn loaded_view(&self, project: ProjectId) -> Option<&View> {
        self.views[project.0].get().map(Arc::as_ref)
    }

    /// The files in scope that can hold what is needed, by project and in the compiler's order. For Razor markup,
    /// these are the files generated from it.
    pub fn read(&self, scope: &Scope, need: &Need) -> Result<Vec<File>> {
        self.prepare(&scope.projects)?;
        if need.declarations.names.len() > FEW_NAMES && need.uses.is_empty() && scope.document.is_none() {
            let tokens = Tokens::new(&need.declarations.names);
            let holders =
                |&project| Some((project, self.loaded_view(project)?.names().holders_of_any(&tokens).collect()));
            return self.read_positions(scope.projects.iter().filter_map(holders), &Need::all_declarations());
        }
        let part_of = |name: &String| {
            let only = |coverage: &Coverage| Coverage::named(coverage.names.get(name));
            Need { declarations: only(&need.declarations), uses: only(&need.uses) }
        };
        let names = need.declarations.names.union(&need.uses.names);
        let parts: Vec<_> = names.map(|name| (Token::new(name), part_of(name))).collect();
        let narrow = |&project: &ProjectId| {
            let mut needs = Needs::default();
            let Some(view) = self.loaded_view(project) else { return (project, needs) };
            if let Some(document) = &scope.document {
                needs.add(compiled_from(view, document), need);
            } else if need.declarations.all || need.uses.all {
                needs.add(0..view.documents.len(), need);
            } else {
                for (token, part) in &parts {
                    match part.uses.is_empty() {
                        true => needs.add(view.names().holders_of(token), part),
                        false => needs.add(view.holders_of(token), part),
                    }
                }
            }
            (project, needs)
        };
        self.gather(scope.projects.iter().map(narrow).filter(|(_, needs)| !needs.0.is_empty()).collect())
    }

    /// Particular files, each with its own need. A path that its project does not compile is passed over.
    pub fn read_files<'p>(&self, files: impl IntoIterator<Item = (ProjectId, &'p Path, Need)>) -> Result<Vec<File>> {
        let files: Vec<_> = files.into_iter().collect();
        self.prepare(&files.iter().map(|(project, ..)| *project).collect::<Vec<_>>())?;
        let mut needs = BTreeMap::<ProjectId, Needs<'_>>::new();
        for &(project, path, ref need) in &files {
            if let Some(position) = self.loaded_view(project).and_then(|view| view.position_of(path)) {
                needs.entry(project).or_default().add([position], need);
            }
        }
        self.gather(needs.into_iter().collect())
    }

    /// Files by their positions in views that are prepared.
    pub(crate) fn read_positions(
        &self,
        files: impl Iterator<Item = (ProjectId, Vec<usize>)>,
        need: &Need,
    ) -> Result<Vec<File>> {
        let mut needs = BTreeMap::<ProjectId, Needs<'_>>::new();
        files.for_each(|(project, positions)| needs.entry(project).or_default().add(positions, need));
        self.gather(needs.into_iter().collect())
    }

    pub(crate) fn fill(&self) -> Result<()> {
        self.read(&self.whole_solution(), &Need::everything()).map(drop)
    }

    fn gather(&self, needs: Vec<(ProjectId, Needs<'_>)>) -> Result<Vec<File>> {
        let slots_of = |(project, needs): (ProjectId, Needs<'_>)| {
            let Some(view) = self.loaded_view(project) else { return Vec::new() };
            let pack = self.pack_of(project, view);
            let slot = |(position, need): (usize, Cow<'_, Need>)| {
                let document = &view.documents[position];
                let known = pack.file(document);
                Slot { project, document, pack, missing: need.missing_from(&known), known }
            };
            needs.0.into_iter().map(slot).collect()
        };
        // Waking other threads costs more than a look at a few files of packs that are open.
        let is_open = |project| self.loaded_view(project).is_some_and(|view| view.pack.get().is_some());
        let is_quick = needs.iter().all(|(project, _)| is_open(*project))
            && needs.iter().map(|(_, files)| files.0.len()).sum::<usize>() < FEW_FILES;
        let projects = needs.into_par_iter().with_min_len(if is_quick { usize::MAX } else { 1 });
        let mut slots: Vec<Vec<Slot<'_>>> = projects.map(slots_of).collect();
        let mut batches: Vec<Vec<&mut Slot<'_>>> = Vec::new();
        for project_slots in &mut slots {
            let mut bytes = BATCH_BYTES;
            for slot in project_slots.iter_mut().filter(|slot| slot.missing.is_some()) {
                if bytes >= BATCH_BYTES {
                    bytes = 0;
                    batches.push(Vec::new());
                }
                bytes += slot.document.text.as_str().len();
                batches.last_mut().into_iter().zip([slot]).for_each(|(batch, slot)| batch.push(slot));
            }
        }
        let (done, total) = (AtomicUsize::new(0), batches.iter().map(Vec::len).sum());
        let bytes: usize = batches.iter().flatten().map(|slot| slot.document.text.as_str().len()).sum();
        let worker = self.store.worker_for(self.urgency, bytes > BATCH_BYTES);
        self.concurrently(batches, |mut batch| {
            self.fetch(worker, &mut batch)?;
            self.task.report_count(
                "Indexing files",
                done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(),
                total,
            );
            Ok(())
        })?;
        Ok(slots
            .into_iter()
            .flatten()
            .map(|slot| File::new(&self.solution, slot.project, slot.document, slot.pack, slot.known))
            .collect())
    }

    fn fetch(&self, worker: &Worker, batch: &mut [&mut Slot<'_>]) -> Result<()> {
        let wanted = batch.iter_mut().map(|slot| {
            let Need { declarations, uses } = slot.missing.take().unwrap_or_default();
            FileWanted { path: &slot.document.path, declarations, uses }
        });
        let files: Vec<_> = wanted.collect();
        let is_background = self.urgency != Urgency::Awaited;
        let facts = self.ask_of(worker, &ReadFacts { project: batch[0].project, files: &files, is_background })?;
        let merged = batch[0]
            .pack
            .add(facts, batch.iter().zip(&files).map(|(slot, wanted)| (slot.document, wanted, &*slot.known)));
        batch.iter_mut().zip(merged).for_each(|(slot, facts)| slot.known = facts);
        Ok(())
    }

    /// Runs jobs that wait on the worker, a few at a time, and gives their results in order. They get threads of
    /// their own so that a long one never holds up another call's use of the thread pool.
    pub fn concurrently<J: Send, T: Send>(&self, jobs: Vec<J>, run: impl Fn(J) -> Result<T> + Sync) -> Result<Vec<T>> {
        if jobs.len() <= 1 || self.urgency != Urgency::Awaited {
            return jobs.into_iter().map(run).collect();
        }
        let threads = jobs.len().min(rayon::current_num_threads() + 1);
        let (queue, results) = (Mutex::new(jobs.into_iter().enumerate()), Mutex::new(BTreeMap::new()));
        let next = || queue.lock().next();
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some((position, job)) = next() {
                        let result = self.task.check().and_then(|()| run(job));
                        if result.is_err() {
                            queue.lock().by_ref().for_each(drop);
                        }
                        results.lock().insert(position, result);
                    }
                });
            }
        });
        results.into_inner().into_values().collect()
    }
}

fn compiled_from(view: &View, document: &Document) -> Vec<usize> {
    if !document.is_razor() {
        return view.position_of(&document.path).into_iter().collect();
    }
    // The generator's `#line` directives name the markup.
    let name = document.path.file_name().unwrap_or_default().to_string_lossy();
    view.holders_of(&Token::new(&name))
        .into_iter()
        .filter(|&position| view.documents[position].kind == DocumentKind::Generated)
        .collect()
}
