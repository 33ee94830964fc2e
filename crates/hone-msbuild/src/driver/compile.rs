use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use hone_model::{Fingerprinter, Result, Task};

use crate::{Sdk, cache, load_failed, sdk};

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
    let key = Fingerprinter::default().add(SOURCE).add(TARGETS).add(&sdk.version).finish();
    let directory = cache_directory.join(format!("driver-{key}"));
    let assembly = directory.join("Driver.dll");
    if assembly.is_file() {
        return Ok(assembly);
    }
    let _lock = cache::lock(&directory, task)?;
    if assembly.is_file() {
        return Ok(assembly);
    }
    task.report(format!("Preparing MSBuild of SDK {}", sdk.version));
    let unwritable = |error| cache::unwritable(&directory, error);
    let scratch = tempfile::tempdir_in(&directory).map_err(unwritable)?;
    fs::write(scratch.path().join("Driver.cs"), SOURCE).map_err(unwritable)?;

    let runtime = runtime_directory(sdk)?;
    let references = RUNTIME_ASSEMBLIES.map(|name| runtime.join(name)).into_iter();
    let references = references.chain(SDK_ASSEMBLIES.map(|name| sdk.directory.join(name)));
    let option = |path: PathBuf| [OsString::from("-r:\""), path.into(), "\"".into()].into_iter().collect::<OsString>();
    let mut command = sdk.command();
    command.arg("exec").arg(sdk.directory.join("Roslyn").join("bincore").join("csc.dll"));
    command
        .args(["-nologo", "-noconfig", "-nostdlib", "-optimize", "-out:Driver.dll", "Driver.cs"])
        .args(references.map(option));
    let output = command.envs(super::RUNTIME_SETTINGS).current_dir(scratch.path()).stdin(Stdio::null()).output();
    let output = output.map_err(|error| load_failed(format!("{} did not start: {error}.", sdk.dotnet.display())))?;
    if !output.status.success() {
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        return Err(load_failed(format!("Hone cannot use the MSBuild in {}: {text}", sdk.directory.display())));
    }
    fs::write(directory.join(super::TARGETS_NAME), TARGETS).map_err(unwritable)?;
    fs::rename(scratch.path().join("Driver.dll"), &assembly).map_err(unwritable)?;
    Ok(assembly)
}

/// The runtime that the SDK itself runs on has the SDK's major version.
fn runtime_directory(sdk: &Sdk) -> Result<PathBuf> {
    let runtimes = sdk.root.join("shared").join("Microsoft.NETCore.App");
    let major = sdk.version.split('.').next().and_then(|major| major.parse().ok());
    let found = sdk::versions_in(&runtimes).into_iter().rfind(|(version, _)| Some(version.major) == major);
    let missing =
        || load_failed(format!("{} has no runtime for SDK {}. Reinstall it.", runtimes.display(), sdk.version));
    found.map(|(_, directory)| directory).ok_or_else(missing)
}
