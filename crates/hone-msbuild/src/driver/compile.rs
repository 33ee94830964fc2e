use std::path::{Path, PathBuf};

use hone_model::{ErrorCode, Fingerprint, Result, Task};

use super::TARGETS_NAME;
use crate::{ProgramBuild, Recipe, Sdk, load_failed, sdk};

const FILES: [(&str, &str); 6] = [
    ("Driver.cs", include_str!("../../driver/Driver.cs")),
    ("PackagedSdkResolver.cs", include_str!("../../driver/PackagedSdkResolver.cs")),
    (TARGETS_NAME, include_str!("../../driver/DesignTime.targets")),
    ("stand-in/Sdk.props", include_str!("../../driver/stand-in/Sdk.props")),
    ("stand-in/Sdk.targets", include_str!("../../driver/stand-in/Sdk.targets")),
    // A resolver's folder hides the SDK's own of the same name.
    (
        "resolvers/Microsoft.Build.NuGetSdkResolver/Microsoft.Build.NuGetSdkResolver.xml",
        "<SdkResolver><Path>../../Driver.dll</Path></SdkResolver>",
    ),
];
const RUNTIME_ASSEMBLIES: [&str; 8] = [
    "netstandard.dll",
    "System.Private.CoreLib.dll",
    "System.Runtime.dll",
    "System.Collections.dll",
    "System.Collections.Concurrent.dll",
    "System.Console.dll",
    "System.Memory.dll",
    "System.Text.Json.dll",
];
const SDK_ASSEMBLIES: [&str; 6] = [
    "Microsoft.Build.dll",
    "Microsoft.Build.Framework.dll",
    "NuGet.Common.dll",
    "NuGet.Configuration.dll",
    "NuGet.Packaging.dll",
    "NuGet.Versioning.dll",
];

/// The driver's assembly for this SDK, from the cache or newly compiled into it.
pub fn compile(sdk: &Sdk, cache_directory: &Path, task: &Task) -> Result<PathBuf> {
    let build = ProgramBuild {
        title: "the MSBuild driver",
        assembly_name: "Driver",
        failure: ErrorCode::WorkspaceLoadFailed,
        sdk: sdk.clone(),
        builds: cache_directory.join("driver-builds"),
        fingerprint: Fingerprint::of(FILES.map(|(_, text)| text).concat()),
    };
    let recipe = || {
        let runtime = runtime_directory(sdk)?;
        let references = RUNTIME_ASSEMBLIES.map(|name| runtime.join(name)).into_iter();
        Ok(Recipe {
            files: FILES.map(|(name, text)| (name.into(), text.into())).into(),
            references: references.chain(SDK_ASSEMBLIES.map(|name| sdk.directory.join(name))).collect(),
            options: Vec::new(),
        })
    };
    build.ensure(TARGETS_NAME, recipe, task).map(|()| build.assembly())
}

/// The runtime that the SDK itself runs on has the SDK's major version.
fn runtime_directory(sdk: &Sdk) -> Result<PathBuf> {
    let runtimes = sdk.root.join("shared").join("Microsoft.NETCore.App");
    let major = sdk.major_version().parse().ok();
    let found = sdk::versions_in(&runtimes).into_iter().rfind(|(version, _)| Some(version.major) == major);
    let missing =
        || load_failed(format!("{} has no runtime for SDK {}. Reinstall it.", runtimes.display(), sdk.version));
    found.map(|(_, directory)| directory).ok_or_else(missing)
}
