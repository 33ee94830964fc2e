use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hone_model::{Continuation, Error, ErrorCode, Result};
use semver::Version;

use crate::platform;

const OLDEST_MAJOR_VERSION: u64 = 10;

const VARIABLES: [(&str, &str); 12] = [
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
    ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
    ("DOTNET_ADD_GLOBAL_TOOLS_TO_PATH", "false"),
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true"),
    // Invariant mode needs no ICU, and speaks English. The second setting lets it accept culture names all the same.
    ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
    ("DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY", "0"),
    ("DOTNET_CLI_USE_MSBUILD_SERVER", "0"),
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("MSBUILDTERMINALLOGGER", "off"),
    ("UseSharedCompilation", "false"),
    ("UseRazorBuildServer", "false"),
];

/// Set by a build or an IDE that started Hone, these would send MSBuild to another SDK.
const INHERITED_REDIRECTIONS: [&str; 3] = ["MSBUILD_EXE_PATH", "MSBuildExtensionsPath", "MSBuildSDKsPath"];

/// An installed .NET SDK.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sdk {
    /// The `dotnet` executable.
    pub dotnet: PathBuf,
    /// The directory of `dotnet`.
    pub root: PathBuf,
    pub version: String,
    /// `root/sdk/version`.
    pub directory: PathBuf,
}

impl Sdk {
    /// The newest SDK of the first installation that has version 10 or later. Starts no process.
    ///
    /// `explicit_dotnet`, the executable or its directory, is the only place tried if it is given.
    pub fn find(explicit_dotnet: Option<&Path>) -> Result<Self> {
        let roots = match explicit_dotnet {
            Some(path) => root_of(path).into_iter().collect(),
            None => known_roots(),
        };
        let mut too_old = Vec::new();
        for root in roots {
            match Self::installed_in(&root).pop() {
                Some((version, sdk)) if version.major >= OLDEST_MAJOR_VERSION => return Ok(sdk),
                Some((version, _)) => too_old.push(format!("{version} in {}", root.display())),
                None => {}
            }
        }
        let place = explicit_dotnet.map_or_default(|path| format!(" at {}", path.display()));
        let found = if too_old.is_empty() { String::new() } else { format!(", only {}", too_old.join(" and ")) };
        let remedy = "Install one from https://dotnet.microsoft.com/download, or point --dotnet or DOTNET_ROOT at one.";
        let message = format!("No .NET SDK {OLDEST_MAJOR_VERSION} or later was found{place}{found}. {remedy}");
        Err(Error::new(ErrorCode::WorkerUnavailable, message).with_continuation(Some(Continuation::external(remedy))))
    }

    /// Where an SDK for this user alone can be put: as a conda prefix, or by Microsoft's install script.
    pub fn user_directory() -> Option<PathBuf> {
        dirs::data_local_dir().map(|local| local.join("hone").join("sdk"))
    }

    /// A quiet, English `dotnet` that leaves no server behind.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.dotnet);
        command.envs(VARIABLES).env("DOTNET_ROOT", &self.root).env("DOTNET_HOST_PATH", &self.dotnet);
        for name in INHERITED_REDIRECTIONS {
            command.env_remove(name);
        }
        for (name, value) in platform::required_variables() {
            if let Some(value) = value.filter(|_| env::var_os(name).is_none_or(|set| set.is_empty())) {
                command.env(name, value);
            }
        }
        command
    }

    /// The SDKs of one installation, oldest first.
    pub(crate) fn installed_in(root: &Path) -> Vec<(Version, Self)> {
        let dotnet = root.join(platform::DOTNET);
        // Uninstallers leave empty version directories behind.
        let is_whole =
            |(_, directory): &(Version, PathBuf)| dotnet.is_file() && directory.join("MSBuild.dll").is_file();
        let describe = |(version, directory): (Version, PathBuf)| {
            let sdk = Self { dotnet: dotnet.clone(), root: root.to_owned(), version: version.to_string(), directory };
            (version, sdk)
        };
        versions_in(&root.join("sdk")).into_iter().filter(is_whole).map(describe).collect()
    }
}

/// The subdirectories that are named for a version, oldest first.
pub(crate) fn versions_in(directory: &Path) -> Vec<(Version, PathBuf)> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let parse = |entry: fs::DirEntry| Some((Version::parse(entry.file_name().to_str()?).ok()?, entry.path()));
    let mut versions: Vec<_> = entries.filter_map(parse).collect();
    versions.sort();
    versions
}

/// The installations on this machine, in order of preference.
pub(crate) fn known_roots() -> Vec<PathBuf> {
    let named = env::var_os("DOTNET_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from);
    let on_path = which::which_all("dotnet").into_iter().flatten();
    let own = Sdk::user_directory().into_iter().flat_map(|own| [own.join("lib/dotnet"), own.join("dotnet"), own]);
    let mut roots = Vec::new();
    for root in named.into_iter().chain(on_path).chain(platform::usual_roots()).chain(own) {
        roots.extend(root_of(&root).filter(|root| !roots.contains(root)));
    }
    roots
}

fn root_of(executable_or_directory: &Path) -> Option<PathBuf> {
    let path = executable_or_directory;
    let executable = if path.is_dir() { path.join(platform::DOTNET) } else { path.to_owned() };
    Some(dunce::canonicalize(executable).ok()?.parent()?.to_owned())
}
