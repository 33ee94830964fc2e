use std::path::{self, Path, PathBuf};

use hone_model::{Error, ErrorCode, Gap, GapKind, Result, Task};

use crate::cache::{Cache, Environment, Outcome};
use crate::configuration::Choices;
use crate::global_json::{self, Selection};
use crate::record::Evaluator;
use crate::schedule::{Records, Reuse, Walk};
use crate::solution_file::SolutionFile;
use crate::{BuildInputs, LoadRequest, Loaded, Sdk, assemble, inputs, load_failed, paths, platform};

/// How often a load starts over because the disk changed under it.
const ATTEMPTS: usize = 3;

/// Loads a solution, running MSBuild for the projects that have changed since the cached load.
///
/// If none has, the caller wants more than [`load_cached`] gives, and every project is built again.
pub fn load(sdk: &Sdk, request: &LoadRequest, task: &Task) -> Result<Loaded> {
    let mut attempt = 1;
    loop {
        let job = Job::new(sdk, request)?;
        let reuse = match attempt {
            1 if job.without_msbuild().is_some() => Reuse::Nothing,
            1 => Reuse::Successes,
            _ => Reuse::All,
        };
        let _lock = job.cache.lock(task)?;
        job.cache.remove_unused();
        let (sdk, solution) = (&job.selection.sdk, job.solution.path.as_deref());
        let evaluator = Evaluator::new(sdk, solution, &job.request.properties, &job.choices, &job.cache);
        let mut walk = Walk::new(&job.solution, job.cache.records(), reuse);
        if let Err(error) = walk.complete(sdk, &job.cache.root, &evaluator, task) {
            // A client that gives up on each long call must still get further every time.
            let mut records = job.cache.records();
            records.append(&mut walk.records);
            job.cache.store_records(&Environment::of(&records), &records);
            return Err(error);
        }
        match job.finish(&walk.records) {
            Err(error) if error.code == ErrorCode::WorkspaceChangedDuringLoad && attempt < ATTEMPTS => attempt += 1,
            result => return result,
        }
    }
}

/// The current result if it can be had without starting .NET.
///
/// That covers more than an unchanged disk: most new and deleted sources, and analyzers that have been built.
pub fn load_cached(sdk: &Sdk, request: &LoadRequest) -> Option<Loaded> {
    Job::new(sdk, request).ok()?.without_msbuild()
}

/// What is known of a load before any project is read.
struct Job {
    request: LoadRequest,
    solution: SolutionFile,
    choices: Choices,
    selection: Selection,
    cache: Cache,
}

impl Job {
    fn new(sdk: &Sdk, request: &LoadRequest) -> Result<Self> {
        let path = platform::spelled_on_disk(absolute(&request.path)?);
        let request = LoadRequest { path, cache_directory: absolute(&request.cache_directory)?, ..request.clone() };
        let solution = SolutionFile::read(&request.path)?;
        let selection = global_json::select(sdk, paths::parent(solution.path.as_ref().unwrap_or(&request.path)))?;
        let choices = Choices::new(&solution, &request.properties);
        let cache = Cache::new(&selection.sdk, &request, solution.path.as_deref(), &choices);
        Ok(Self { request, solution, choices, selection, cache })
    }

    fn without_msbuild(&self) -> Option<Loaded> {
        self.cached().or_else(|| {
            let mut walk = Walk::new(&self.solution, self.cache.records(), Reuse::All);
            walk.advance().then(|| self.finish(&walk.records).ok())?
        })
    }

    fn cached(&self) -> Option<Loaded> {
        let mut outcome = self.cache.outcome()?;
        let before = outcome.inputs.clone();
        if inputs::first_change(&mut outcome.inputs).is_some() {
            return None;
        } else if outcome.inputs != before {
            // Fresher stamps spare the next process from reading the same files.
            self.cache.store_outcome(&outcome);
        }
        Some(outcome.into())
    }

    /// Joins the records and stores the result, unless the disk has changed meanwhile.
    fn finish(&self, records: &Records) -> Result<Loaded> {
        let (sdk, environment) = (&self.selection.sdk, Environment::of(records));
        self.cache.store_records(&environment, records);
        let mut managed_directories: Vec<_> = records.values().flat_map(|it| &it.package_folders).cloned().collect();
        managed_directories.extend([sdk.root.clone(), self.cache.root.clone()]);
        managed_directories.sort();
        managed_directories.dedup();

        let (mut blueprint, binaries) = assemble::blueprint(sdk, &self.solution, records, &managed_directories);
        blueprint.path = self.request.path.clone();
        blueprint.intermediate_directory = Some(self.cache.intermediate_directory());
        let warning =
            |message: &String| Gap { kind: GapKind::BuildWarning, projects: Vec::new(), message: message.clone() };
        blueprint.gaps.extend(self.selection.warning.iter().map(warning));

        let of_records = records.values().flat_map(|record| &record.inputs);
        let mut inputs =
            inputs::merge(self.solution.inputs.iter().chain(&self.selection.inputs).chain(of_records).chain(&binaries));
        if let Some(change) = inputs::first_change(&mut inputs) {
            let message = format!("{} changed while the solution loaded.", change.path.display());
            return Err(Error::new(ErrorCode::WorkspaceChangedDuringLoad, message));
        }
        let outcome = Outcome { blueprint, inputs, managed_directories, environment };
        self.check(&outcome)?;
        self.cache.store_outcome(&outcome);
        Ok(outcome.into())
    }

    fn check(&self, Outcome { blueprint, .. }: &Outcome) -> Result<()> {
        let path = blueprint.path.display();
        if blueprint.projects.is_empty() {
            let failures = blueprint.gaps.iter().filter(|gap| gap.kind == GapKind::ProjectFailed);
            let causes: Vec<_> = failures.take(5).map(|gap| gap.message.as_str()).collect();
            return Err(match causes.is_empty() {
                true => Error::new(ErrorCode::WorkspaceNotSupported, format!("{path} has no C# project.")),
                false => {
                    let causes: Vec<_> = self.selection.warning.as_deref().into_iter().chain(causes).collect();
                    load_failed(format!("No project of {path} loaded. {}", causes.join(" ")))
                }
            });
        }
        let mut frameworks = blueprint.projects.iter().filter_map(|project| project.target_framework.as_ref());
        match &self.request.properties.target_framework {
            Some(wanted) if !frameworks.any(|name| name.eq_ignore_ascii_case(wanted)) => {
                let message = format!("No project of {path} targets {wanted}.");
                Err(Error::new(ErrorCode::WorkspaceMsBuildPropertiesInvalid, message))
            }
            _ => Ok(()),
        }
    }
}

impl From<Outcome> for Loaded {
    fn from(outcome: Outcome) -> Self {
        Self { blueprint: outcome.blueprint, inputs: BuildInputs::new(outcome.inputs, outcome.managed_directories) }
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    let invalid = |cause: &str| Error::new(ErrorCode::WorkspacePathInvalid, format!("{}: {cause}.", path.display()));
    let whole = path::absolute(path).map_err(|error| invalid(&error.to_string()))?;
    whole.to_str().ok_or_else(|| invalid("MSBuild needs a path that is valid Unicode"))?;
    Ok(paths::normalize(dunce::simplified(&whole)))
}
