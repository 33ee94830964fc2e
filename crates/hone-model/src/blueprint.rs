//! What the build system says about a solution: its projects and their compiler inputs, without any text.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Fingerprint, Fingerprinter};

/// A position in [`Blueprint::projects`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ProjectId(pub usize);

/// Every path in a blueprint is absolute and free of `.` and `..`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    /// The solution, filter or project file that was opened.
    pub path: PathBuf,
    /// Each project comes after those it references.
    pub projects: Vec<Project>,
    pub folders: Vec<SolutionFolder>,
    pub foreign_projects: Vec<ForeignProject>,
    pub gaps: Vec<Gap>,
    /// Where the design-time build put the files that it generates, when that is not under `obj`.
    pub intermediate_directory: Option<PathBuf>,
}

/// One compilation: a C# project for one target framework.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub name: String,
    pub path: PathBuf,
    pub target_framework: Option<String>,
    pub assembly_name: String,
    pub default_namespace: String,
    /// The [`SolutionFolder::path`] that holds the project.
    pub solution_folder: Option<String>,
    /// The `csc` options, less the sources, references, analyzers, additional files and configs listed below.
    pub arguments: Vec<String>,
    pub references: Vec<MetadataReference>,
    /// Every project that the compiler sees, transitive ones included.
    pub project_references: Vec<ProjectReference>,
    /// Analyzers and generators whose files exist.
    pub analyzers: Vec<Binary>,
    pub sources: Vec<PathBuf>,
    pub additional_files: Vec<PathBuf>,
    pub analyzer_configs: Vec<PathBuf>,
    /// Files that can name C# symbols but that the compiler does not read, such as XAML.
    pub unbound_files: Vec<PathBuf>,
    /// Whether a `.cs` file joins or leaves the project just by being in its directory.
    pub globs_sources: bool,
}

impl Project {
    pub fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The `projectId` of replies: the same for one project file and framework in every process.
    pub fn guid(&self) -> Uuid {
        let mut identity = Fingerprinter::default();
        identity.add(self.path.as_os_str().as_encoded_bytes()).add(self.target_framework.as_deref().unwrap_or(""));
        identity.finish().to_uuid()
    }

    /// The symbols that `/define` options set.
    pub fn defines(&self) -> impl Iterator<Item = &str> {
        let lists = self.arguments.iter().filter_map(|argument| argument.strip_prefix("/define:"));
        lists
            .flat_map(|list| list.split([';', ',']))
            .map(|name| name.trim_matches(['"', ' ']))
            .filter(|name| !name.is_empty())
    }
}

/// An assembly on disk. The stamp changes whenever the file does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binary {
    pub path: PathBuf,
    pub stamp: Fingerprint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MetadataReference {
    pub binary: Binary,
    pub aliases: Vec<String>,
    pub embed_interop_types: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectReference {
    pub project: ProjectId,
    pub aliases: Vec<String>,
    /// False for a reference that is only inherited from another project.
    pub is_direct: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SolutionFolder {
    pub name: String,
    /// Names from the outermost folder down, joined by `/`.
    pub path: String,
    pub parent_path: Option<String>,
}

/// A project of the solution that Hone does not bind: Visual Basic, F#, filtered out or failed to load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignProject {
    pub path: PathBuf,
    /// The project files that it references, transitive ones included, or `None` if that cannot be told.
    pub references: Option<Vec<PathBuf>>,
    pub sources: Vec<PathBuf>,
}

/// Something that the load could not cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    /// The project files concerned.
    pub projects: Vec<PathBuf>,
    /// The cause and its remedy.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GapKind {
    /// Package references are missing until `dotnet restore` runs.
    NotRestored,
    /// The same for what `packages.config` lists, which takes `nuget restore`.
    ListedPackagesMissing,
    /// The framework's reference assemblies are not installed, so another version's stand in.
    FrameworkBorrowed,
    /// An analyzer or generator was never built.
    AnalyzerMissing,
    ProjectFailed,
    /// Not C#, or left out by a solution filter.
    ProjectSkipped,
    /// MSBuild warned, and nothing is missing because of it.
    BuildWarning,
}
