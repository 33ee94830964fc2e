//! Compiles the embedded source against the Roslyn that the user's SDK ships.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use hone_model::{Error, ErrorCode, Fingerprint, Fingerprinter, Result, Task};
use hone_msbuild::Sdk;
use serde_json::json;

const WORKER: Program = Program {
    assembly: "Hone.Worker",
    sources: include!(concat!(env!("OUT_DIR"), "/sources.rs")),
    references: &FEATURE_ASSEMBLIES,
    is_tuned: true,
};
const COMPILER_ASSEMBLIES: [&str; 2] = ["Microsoft.CodeAnalysis", "Microsoft.CodeAnalysis.CSharp"];
const FEATURE_ASSEMBLIES: [&str; 8] = [
    "Microsoft.CodeAnalysis.Workspaces",
    "Microsoft.CodeAnalysis.CSharp.Workspaces",
    "Microsoft.CodeAnalysis.Features",
    "Microsoft.CodeAnalysis.CSharp.Features",
    "System.Composition.AttributedModel",
    "System.Composition.Hosting",
    "System.Composition.Runtime",
    "System.Composition.TypedParts",
];

/// A C# program that runs on the SDK's Roslyn.
pub struct Program {
    pub assembly: &'static str,
    /// File names with their text.
    pub sources: &'static [(&'static str, &'static str)],
    /// The SDK's assemblies that it uses, beside the compiler.
    pub references: &'static [&'static str],
    /// Whether it gets the precompiled compiler and runtime settings chosen for speed, rather than the stock ones.
    pub is_tuned: bool,
}

/// The worker's assembly for one SDK, in the cache directory.
pub struct WorkerBuild {
    program: &'static Program,
    sdk: Sdk,
    directory: PathBuf,
    fingerprint: Fingerprint,
}

impl WorkerBuild {
    pub fn new(sdk: Sdk, cache_directory: &Path) -> Self {
        Self::of(&WORKER, sdk, cache_directory)
    }

    pub fn of(program: &'static Program, sdk: Sdk, cache_directory: &Path) -> Self {
        let mut parts = Fingerprinter::default();
        parts.add(sdk.directory.as_os_str().as_encoded_bytes()).add(runtime_options(program, &[], &sdk).to_string());
        for (name, source) in program.sources {
            parts.add(name).add(source);
        }
        let fingerprint = parts.finish();
        Self {
            directory: cache_directory.join("worker").join(format!("{}-{fingerprint}", sdk.version)),
            program,
            sdk,
            fingerprint,
        }
    }

    pub fn sdk(&self) -> &Sdk {
        &self.sdk
    }

    /// Covers the SDK and the worker's source: whatever could make it answer differently.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The version of the SDK's Roslyn, read without starting it. Fails if the SDK lacks a part that the worker needs.
    pub fn roslyn_version(&self) -> Result<String> {
        let read = || {
            directory_holding(&self.sdk.directory, "Microsoft.CodeAnalysis.CSharp.Features.dll")?;
            let manifest = fs::read(directory_holding(&self.sdk.directory, "csc.dll")?.join("csc.deps.json")).ok()?;
            let manifest: serde_json::Value = serde_json::from_slice(&manifest).ok()?;
            let mut libraries = manifest["libraries"].as_object()?.keys();
            libraries.find_map(|name| name.strip_prefix("Microsoft.CodeAnalysis.CSharp/")).map(str::to_owned)
        };
        read().ok_or_else(|| unavailable(format!("SDK {} lacks parts of Roslyn.", self.sdk.version)))
    }

    pub fn assembly(&self) -> PathBuf {
        self.directory.join(format!("{}.dll", self.program.assembly))
    }

    /// Compiles the worker unless that has been done. Processes may race: the build appears by one rename.
    pub fn ensure(&self, task: &Task) -> Result<()> {
        let is_built = || self.assembly().is_file() && self.directory.join(runtime_config_name(self.program)).is_file();
        if is_built() {
            return Ok(());
        }
        task.report("Compiling the Roslyn worker, once for this SDK");
        let unwritable = |error| {
            unavailable(format!(
                "Cannot write to {}: {error}. Choose another --cache-directory.",
                self.directory.display()
            ))
        };
        let parent = self.directory.parent().unwrap_or(&self.directory);
        // Processes that start together wait for one compile.
        let lock = fs::create_dir_all(parent).and_then(|()| fs::File::create(parent.join("lock")));
        let _lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(unwritable)?;
        if is_built() {
            return Ok(());
        }
        let scratch = tempfile::tempdir_in(parent).map_err(unwritable)?;
        compile(self.program, &self.sdk, scratch.path(), &[])?;
        if !is_built() {
            // What is there is damaged, if anything is.
            let _ = fs::remove_dir_all(&self.directory);
        }
        fs::rename(scratch.path(), &self.directory)
            .or_else(|error| if is_built() { Ok(()) } else { Err(unwritable(error)) })
    }

    /// Forgets a build that will not start, so that the next start compiles it again.
    pub(crate) fn discard(&self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}

/// Compiles the worker with warnings as errors. Users' builds are lenient, since a later SDK may bring new warnings.
pub fn compile_strictly(sdk: &Sdk) -> Result<()> {
    compile(&WORKER, sdk, tempfile::tempdir().map_err(Error::internal)?.path(), &["-warnaserror", "-warn:9999"])
}

fn compile(program: &Program, sdk: &Sdk, output: &Path, options: &[&str]) -> Result<()> {
    let failed = |cause: String| {
        unavailable(format!(
            "Cannot compile the Roslyn worker with SDK {} at {}: {cause}",
            sdk.version,
            sdk.directory.display()
        ))
    };
    let compiler = directory_holding(&sdk.directory, "csc.dll").ok_or_else(|| failed("it has no csc.dll".into()))?;
    let features = directory_holding(&sdk.directory, "Microsoft.CodeAnalysis.CSharp.Features.dll")
        .ok_or_else(|| failed("it has no Roslyn Features assemblies".into()))?;
    let framework =
        framework_assemblies(sdk).ok_or_else(|| failed("it has no Microsoft.NETCore.App.Ref pack".into()))?;
    let roslyn = COMPILER_ASSEMBLIES
        .map(|name| compiler.join(format!("{name}.dll")))
        .into_iter()
        .chain(program.references.iter().map(|name| features.join(format!("{name}.dll"))));

    let mut arguments: Vec<String> = [
        "-nologo",
        "-nostdlib",
        "-optimize",
        "-deterministic",
        "-debug:embedded",
        "-nullable:enable",
        "-unsafe",
        "-langversion:14",
        "-nowarn:1701,1702",
    ]
    .iter()
    .chain(options)
    .map(|option| option.to_string())
    .collect();
    arguments.push(format!("-out:{}.dll", program.assembly));
    arguments.extend(framework.into_iter().chain(roslyn).map(|path| format!("-reference:\"{}\"", path.display())));
    arguments.extend(program.sources.iter().map(|(name, _)| name.to_string()));
    let directories: &[&Path] = if program.is_tuned { &[&compiler, &features] } else { &[&features] };
    let config = json!({ "runtimeOptions": runtime_options(program, directories, sdk) }).to_string();
    let (arguments, config_name) = (arguments.join("\n"), runtime_config_name(program));
    for (name, content) in
        program.sources.iter().copied().chain([("csc.rsp", arguments.as_str()), (&config_name, &config)])
    {
        fs::write(output.join(name), content).map_err(|error| failed(error.to_string()))?;
    }

    let mut command = sdk.command();
    command
        .arg("exec")
        .arg(compiler.join("csc.dll"))
        .args(["-noconfig", "@csc.rsp"])
        .current_dir(output)
        .stdin(Stdio::null());
    let result = command
        .env("DOTNET_TieredPGO", "0")
        .env("DOTNET_gcServer", "0")
        .output()
        .map_err(|error| failed(error.to_string()))?;
    if !result.status.success() {
        return Err(failed(format!(
            "\n{}{}",
            String::from_utf8_lossy(&result.stdout),
            String::from_utf8_lossy(&result.stderr)
        )));
    }
    Ok(())
}

fn runtime_config_name(program: &Program) -> String {
    format!("{}.runtimeconfig.json", program.assembly)
}

fn runtime_options(program: &Program, roslyn_directories: &[&Path], sdk: &Sdk) -> serde_json::Value {
    let directories: Vec<_> = roslyn_directories.iter().map(|directory| directory.to_string_lossy()).collect();
    json!({
        "framework": { "name": "Microsoft.NETCore.App", "version": format!("{}.0.0-0", major_version(sdk)) },
        "rollForward": "Major",
        "configProperties": {
            "Hone.RoslynDirectories": directories.join("\n"),
            "Hone.DotnetRoot": sdk.root.join("").to_string_lossy(),
            "System.GC.Concurrent": !program.is_tuned,
            "System.Runtime.TieredPGO": !program.is_tuned,
            "System.Globalization.Invariant": true,
            "System.Globalization.PredefinedCulturesOnly": false,
        },
    })
}

fn major_version(sdk: &Sdk) -> &str {
    sdk.version.split('.').next().unwrap_or(&sdk.version)
}

/// The shallowest directory with a file of that name. The SDK's layout is not a promise.
fn directory_holding(root: &Path, name: &str) -> Option<PathBuf> {
    let files =
        walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_name() == name);
    Some(files.min_by_key(|entry| entry.depth())?.path().parent()?.to_owned())
}

fn framework_assemblies(sdk: &Sdk) -> Option<Vec<PathBuf>> {
    let entries = |directory: PathBuf| Some(fs::read_dir(directory).ok()?.flatten().map(|entry| entry.path()));
    let packs = entries(sdk.root.join("packs").join("Microsoft.NETCore.App.Ref"))?;
    let references = packs
        .map(|pack| pack.join("ref").join(format!("net{}.0", major_version(sdk))))
        .filter(|path| path.is_dir())
        .max()?;
    Some(entries(references)?.filter(|path| path.extension().is_some_and(|extension| extension == "dll")).collect())
}

pub(crate) fn unavailable(message: String) -> Error {
    Error::new(ErrorCode::WorkerUnavailable, message)
}
