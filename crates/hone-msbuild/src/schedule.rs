//! Gets a current record for every project that a solution reaches, spreading the work over MSBuild processes.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use hone_model::{Result, Task};
use rustc_hash::FxHashSet;

use crate::driver::{self, Driver};
use crate::inputs::Input;
use crate::record::{Evaluator, Record, is_managed_project};
use crate::solution_file::SolutionFile;
use crate::{Sdk, load_failed, paths};

pub type Records = BTreeMap<PathBuf, Record>;

const MOST_PROJECTS: usize = 10_000;
/// Starting a process costs about as much as this many projects.
const PROJECTS_PER_PROCESS: usize = 16;
const MOST_PROCESSES: usize = 8;

/// A project file that needs MSBuild.
pub struct Job {
    path: PathBuf,
    is_built: bool,
    earlier: Vec<Input>,
}

/// Which stored records may be used if their inputs are current.
#[derive(Clone, Copy)]
pub enum Reuse {
    All,
    /// A failure may have had a cause that is no file, such as a missing workload or no network.
    Successes,
    Nothing,
}

/// Walks from the solution's projects along their references. Those that a filter leaves out come last, unbuilt.
pub struct Walk {
    stored: Records,
    reuse: Reuse,
    pub records: Records,
    seen: FxHashSet<PathBuf>,
    queue: VecDeque<PathBuf>,
    left_out: Option<Vec<PathBuf>>,
    jobs: VecDeque<Job>,
    running: usize,
}

impl Walk {
    pub fn new(solution: &SolutionFile, stored: Records, reuse: Reuse) -> Self {
        let projects = |is_selected| {
            let entries = solution
                .projects
                .iter()
                .filter(move |it| it.is_selected == is_selected && is_managed_project(&it.path));
            entries.map(|entry| entry.path.clone())
        };
        Self {
            stored,
            reuse,
            records: Records::new(),
            seen: FxHashSet::default(),
            queue: projects(true).collect(),
            left_out: Some(projects(false).collect()),
            jobs: VecDeque::new(),
            running: 0,
        }
    }

    /// Goes as far as the stored records allow, and tells whether that is the end.
    pub fn advance(&mut self) -> bool {
        loop {
            while let Some(path) = self.queue.pop_front() {
                if self.seen.insert(path.clone()) {
                    self.visit(path);
                }
            }
            if self.running > 0 || !self.jobs.is_empty() {
                return false;
            }
            let Some(left_out) = self.left_out.take() else { return true };
            self.queue = left_out.into();
        }
    }

    fn visit(&mut self, path: PathBuf) {
        let is_built = self.left_out.is_some() && paths::has_extension(&path, &["csproj"]);
        let mut stored = self.stored.remove(&path).unwrap_or_default();
        let is_allowed = match self.reuse {
            Reuse::All => true,
            Reuse::Successes => stored.errors.is_empty(),
            Reuse::Nothing => false,
        };
        if is_allowed && stored.path == path && stored.is_built == is_built && stored.refresh() {
            self.accept(stored);
        } else {
            self.jobs.push_back(Job { path, is_built, earlier: stored.inputs });
        }
    }

    fn accept(&mut self, record: Record) {
        self.queue.extend(record.dependencies().cloned());
        self.records.insert(record.path.clone(), record);
    }

    /// Runs MSBuild until every project has a record.
    pub fn complete(
        &mut self,
        sdk: &Sdk,
        cache_directory: &Path,
        evaluator: &Evaluator<'_>,
        task: &Task,
    ) -> Result<()> {
        if self.advance() {
            return Ok(());
        }
        let assembly = &driver::compile(sdk, cache_directory, task)?;
        let cores = thread::available_parallelism().map_or(1, usize::from).min(MOST_PROCESSES);
        thread::scope(|scope| {
            let (result_sender, results) = mpsc::channel();
            let (mut idle, mut processes) = (Vec::<mpsc::Sender<Job>>::new(), 0);
            let mut senders = Vec::new();
            loop {
                task.check()?;
                if self.seen.len() > MOST_PROJECTS {
                    return Err(load_failed(format!("The solution has more than {MOST_PROJECTS} projects.")));
                }
                task.report_count("Loading projects", self.records.len(), self.seen.len());
                while processes < cores.min(self.jobs.len().div_ceil(PROJECTS_PER_PROCESS)) {
                    let (mut driver, results, index) =
                        (Driver::start(sdk, assembly)?, result_sender.clone(), processes);
                    let (sender, jobs) = mpsc::channel::<Job>();
                    scope.spawn(move || {
                        let mut run = |job: Job| {
                            if !driver.is_alive() {
                                driver = Driver::start(sdk, assembly)?;
                            }
                            evaluator.record(&mut driver, &job.path, job.is_built, &job.earlier, task)
                        };
                        jobs.into_iter().try_for_each(|job| results.send((index, run(job))).ok())
                    });
                    idle.push(sender.clone());
                    senders.push(sender);
                    processes += 1;
                }
                while !self.jobs.is_empty()
                    && let Some(process) = idle.pop()
                {
                    self.running += usize::from(self.jobs.pop_front().is_some_and(|job| process.send(job).is_ok()));
                }
                let (index, record) = results.recv().map_err(hone_model::Error::internal)?;
                idle.push(senders[index].clone());
                self.running -= 1;
                self.accept(record?);
                if self.advance() {
                    return Ok(());
                }
            }
        })
    }
}
