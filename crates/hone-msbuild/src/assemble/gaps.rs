//! Words what a load could not cover, with one gap for each cause however many projects share it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hone_model::{Gap, GapKind, Project, display_path, listed};

use crate::paths;
use crate::schedule::Records;
use crate::solution_file::SolutionFile;

const NAMED_PROJECTS: usize = 5;
const QUOTED_ERRORS: usize = 3;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Failed { errors: String },
    Flawed { errors: String },
    NotRestored,
    UnrestoredPackagesConfig,
    MissingSdk { name: String },
    Borrowed { framework: String, major_version: u64 },
    MissingPack { name: String },
    MissingReferences,
    MissingAnalyzer { path: PathBuf },
    FilteredOut,
    OtherLanguage,
    Warning { text: String },
}

pub struct Gaps {
    /// Messages give paths relative to this.
    directory: PathBuf,
    causes: BTreeMap<Cause, BTreeSet<PathBuf>>,
    missing_references: BTreeSet<PathBuf>,
}

impl Gaps {
    /// Starts with what the records show by themselves.
    pub fn new(solution: &SolutionFile, records: &Records) -> Self {
        let opened = solution.path.as_ref().or(solution.projects.first().map(|entry| &entry.path));
        let directory = opened.map_or_default(|path| paths::parent(path).to_owned());
        let mut gaps = Self { directory, causes: BTreeMap::new(), missing_references: BTreeSet::new() };
        for record in records.values() {
            let errors = record.errors.iter().take(QUOTED_ERRORS).cloned().collect::<Vec<_>>().join(" ");
            let is_loaded = !record.targets.is_empty() && record.targets.iter().all(|target| target.is_compiled);
            let cause = match record.is_built {
                false if paths::has_extension(&record.path, &["csproj"]) => Some(Cause::FilteredOut),
                false => Some(Cause::OtherLanguage),
                true if errors.is_empty() => None,
                true if is_loaded => Some(Cause::Flawed { errors }),
                true => Some(Cause::Failed { errors }),
            };
            let warnings = record.warnings.iter().map(|text| Cause::Warning { text: text.clone() });
            let sdks = record.missing_sdks.iter().map(|name| Cause::MissingSdk { name: name.clone() });
            let lacks_listed = record.targets.iter().any(|target| target.restore.lacks_listed_packages);
            let others = warnings.chain(sdks).chain(lacks_listed.then_some(Cause::UnrestoredPackagesConfig));
            cause.into_iter().chain(others.filter(|_| record.is_built)).for_each(|cause| gaps.add(cause, &record.path));
        }
        gaps
    }

    pub fn not_restored(&mut self, project: &Path) {
        self.add(Cause::NotRestored, project);
    }

    pub fn borrowed_pack(&mut self, major_version: u64, project: &Project) {
        let framework = project.target_framework.clone().unwrap_or_else(|| "the target framework".into());
        self.add(Cause::Borrowed { framework, major_version }, &project.path);
    }

    pub fn missing_pack(&mut self, name: &str, project: &Project) {
        self.add(Cause::MissingPack { name: name.into() }, &project.path);
    }

    pub fn missing_reference(&mut self, path: &Path, project: &Path) {
        self.missing_references.insert(path.into());
        self.add(Cause::MissingReferences, project);
    }

    pub fn missing_analyzer(&mut self, path: &Path, project: &Path) {
        self.add(Cause::MissingAnalyzer { path: path.into() }, project);
    }

    pub fn other_language(&mut self, project: &Path) {
        self.add(Cause::OtherLanguage, project);
    }

    pub fn cycle(&mut self, project: &Path, referenced: &Path) {
        let errors =
            format!("Its reference to {} closes a cycle and is ignored.", display_path(&self.directory, referenced));
        self.add(Cause::Flawed { errors }, project);
    }

    fn add(&mut self, cause: Cause, project: &Path) {
        self.causes.entry(cause).or_default().insert(project.to_owned());
    }

    pub fn finish(self) -> Vec<Gap> {
        let show = |path: &PathBuf| display_path(&self.directory, path);
        let gap = |(cause, projects): (&Cause, &BTreeSet<PathBuf>)| {
            let names = listed(projects.iter().map(show), NAMED_PROJECTS).unwrap_or_default();
            let (kind, message) = match cause {
                Cause::Failed { errors } => (GapKind::ProjectFailed, format!("{names} did not load. {errors}")),
                Cause::Flawed { errors } => (GapKind::ProjectFailed, format!("{names} loaded only in part. {errors}")),
                Cause::NotRestored => {
                    (GapKind::NotRestored, format!("Packages are missing for {names}. Run `dotnet restore`."))
                }
                Cause::UnrestoredPackagesConfig => (
                    GapKind::ListedPackagesMissing,
                    format!(
                        "What packages.config lists is missing for {names}. `dotnet restore` ignores that file: run `nuget restore`, or restore in your IDE."
                    ),
                ),
                Cause::MissingSdk { name } => (
                    GapKind::NotRestored,
                    format!(
                        "The project SDK {name} is missing, so Microsoft.NET.Sdk stands in for {names}. Run `dotnet restore`."
                    ),
                ),
                Cause::Borrowed { framework, major_version } => (
                    GapKind::FrameworkBorrowed,
                    format!(
                        "The reference assemblies of {framework} are not installed, so those of .NET {major_version} stand in for {names}. A restore fetches them."
                    ),
                ),
                Cause::MissingPack { name } => (
                    GapKind::FrameworkBorrowed,
                    format!(
                        "The reference assemblies of {name} are not installed, so its types are unknown in {names}. A restore fetches them."
                    ),
                ),
                Cause::MissingReferences => {
                    let files = listed(self.missing_references.iter().map(show), NAMED_PROJECTS).unwrap_or_default();
                    let message = format!("Referenced assemblies are missing for {names}. Build or fetch {files}.");
                    (GapKind::ProjectFailed, message)
                }
                Cause::MissingAnalyzer { path } => (
                    GapKind::AnalyzerMissing,
                    format!(
                        "The analyzer or generator {} does not exist, so it does not run for {names}. Build it.",
                        show(path)
                    ),
                ),
                Cause::FilteredOut => (GapKind::ProjectSkipped, format!("The solution filter leaves out {names}.")),
                Cause::OtherLanguage => {
                    (GapKind::ProjectSkipped, format!("Only C# is loaded, which leaves out {names}."))
                }
                Cause::Warning { text } => (GapKind::BuildWarning, format!("{names}: {text}")),
            };
            Gap { kind, projects: projects.iter().cloned().collect(), message }
        };
        self.causes.iter().map(gap).collect()
    }
}
