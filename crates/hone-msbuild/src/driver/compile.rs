use std::path::{Path, PathBuf};

use hone_model::{ErrorCode, Fingerprinter, Result, Task};

use super::TARGETS_NAME;
use crate::{ProgramBuild, Recipe, Sdk, load_failed, sdk};

const SOURCE: &str = include_str!("../../driver/Driver.cs");
const TARGETS: &str = include_str!("../../driver/DesignTime.targets");
const RUNTIME_ASSEMBLIES: [&str; 7] = [
    "System.Private.CoreLib.dll",
    "System.Runtime.dll",
    "System.Collections.dll",
    "System.Collections.Concurrent.dll",
    "System.Console.dll",
    "System.Memory.dll",
    "System.Text.Json.dll",
];
const SDK_ASSEMBLIES: [&str; 2] = ["Microsoft.Build.dll", "Microsoft.Build.Framework.dll"];

/// The driver's assembly for this SDK, from the cache or newly compiled into it.
pub fn compile(sdk: &Sdk, cache_directory: &Path, task: &Task) -> Result<PathBuf> {
    let build = ProgramBuild {
        title: "the MSBuild driver",
        assembly_name: "Driver",
        failure: ErrorCode::WorkspaceLoadFailed,
        sdk: sdk.clone(),
        builds: cache_directory.join("driver-builds"),
        fingerprint: Fingerprinter::default().add(SOURCE).add(TARGETS).finish(),
    };
    let recipe = || {
        let runtime = runtime_directory(sdk)?;
        let references = RUNTIME_ASSEMBLIES.map(|name| runtime.join(name)).into_iter();
        Ok(Recipe {
            files: vec![("Driver.cs".into(), SOURCE.into()), (TARGETS_NAME.into(), TARGETS.into())],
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
