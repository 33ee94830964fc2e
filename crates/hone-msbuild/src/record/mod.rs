//! What MSBuild says about one project file, without regard to any other.

mod evaluate;
mod membership;
mod observe;
mod restore;
mod target;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use evaluate::Evaluator;
use hone_model::Project;
use serde::{Deserialize, Serialize};

use crate::framework::Framework;
use crate::inputs::Input;
use crate::paths;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub path: PathBuf,
    /// Whether a design-time build was wanted. If not, the project was only evaluated.
    pub is_built: bool,
    /// One for each target framework that could be evaluated.
    pub targets: Vec<Target>,
    pub errors: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
    /// The project SDKs, as `name/version`, for which a stand-in was used.
    pub missing_sdks: BTreeSet<String>,
    /// The sources in the directory of a project that could not be evaluated.
    pub presumed_sources: Vec<PathBuf>,
    pub inputs: Vec<Input>,
    /// The properties that the user's files read, any of which an environment variable could set.
    pub variables: BTreeSet<String>,
    pub package_folders: BTreeSet<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Target {
    /// Without its references, analyzers and solution folder.
    pub project: Project,
    pub is_compiled: bool,
    pub framework: Framework,
    /// What a reference to the project yields: its assembly first, then any that an analyzer ships with.
    pub outputs: Vec<PathBuf>,
    pub references: Vec<Assembly>,
    pub analyzers: Vec<PathBuf>,
    pub edges: Vec<Edge>,
    /// False for a project that has neither the SDK nor a `PackageReference`.
    pub is_restorable: bool,
    /// Whether the project also sees what its references pass on.
    pub is_transitive: bool,
    /// Such as `Microsoft.AspNetCore.App`, each with whether dependants inherit it.
    pub shared_frameworks: Vec<(String, bool)>,
    pub restore: Restore,
    /// The paths that the SDK's default glob does not decide alone, or `None` if only MSBuild can place a new source.
    pub glob_exceptions: Option<Vec<String>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Assembly {
    pub path: PathBuf,
    pub aliases: Vec<String>,
    pub embed_interop_types: bool,
    /// The shared framework that it is part of, or nothing.
    pub shared_framework: String,
}

impl From<PathBuf> for Assembly {
    fn from(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }
}

/// A `ProjectReference`.
#[derive(Serialize, Deserialize)]
pub struct Edge {
    pub path: PathBuf,
    pub aliases: Vec<String>,
    pub is_reference: bool,
    pub is_analyzer: bool,
    pub is_passed_on: bool,
    pub target_framework: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Restore {
    pub lacks_packages: bool,
    /// The same for `packages.config`, which `dotnet restore` ignores.
    pub lacks_listed_packages: bool,
    /// Whether dependants inherit packages from the project.
    pub passes_on_packages: bool,
    /// The referenced projects, direct or not, whose packages the last restore took in.
    pub projects: BTreeSet<PathBuf>,
}

/// Whether this is a kind of project whose sources can name C# symbols.
pub fn is_managed_project(path: &Path) -> bool {
    paths::has_extension(path, &["csproj", "vbproj", "fsproj"])
}

impl Record {
    /// The project files that this one references.
    pub fn dependencies(&self) -> impl Iterator<Item = &PathBuf> {
        let edges = self.targets.iter().flat_map(|target| &target.edges);
        edges.map(|edge| &edge.path).filter(|path| is_managed_project(path))
    }
}
