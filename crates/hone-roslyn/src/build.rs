//! Compiles the embedded source against the Roslyn that the user's SDK ships.

use std::fs;
use std::path::{Path, PathBuf};

use hone_model::{Error, ErrorCode, Fingerprint, Fingerprinter, Result, Task};
use hone_msbuild::{ProgramBuild, Recipe, Sdk};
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
const FEATURES: &str = "Microsoft.CodeAnalysis.CSharp.Features.dll";
const OPTIONS: [&str; 5] =
    ["-deterministic", "-debug:embedded", "-nullable:enable", "-langversion:14", "-nowarn:1701,1702"];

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
#[derive(Clone)]
pub struct WorkerBuild {
    program: &'static Program,
    build: ProgramBuild,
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
        let build = ProgramBuild {
            title: "the Roslyn worker",
            assembly_name: program.assembly,
            failure: ErrorCode::WorkerUnavailable,
            sdk,
            builds: cache_directory.join("worker"),
            fingerprint: parts.finish(),
        };
        Self { program, build }
    }

    pub fn sdk(&self) -> &Sdk {
        &self.build.sdk
    }

    /// Covers the SDK and the worker's source: whatever could make it answer differently.
    pub fn fingerprint(&self) -> Fingerprint {
        self.build.fingerprint
    }

    /// The version of the SDK's Roslyn, read without starting it. Fails if the SDK lacks a part that the worker needs.
    pub fn roslyn_version(&self) -> Result<String> {
        let read = || {
            self.sdk().directory_holding(FEATURES)?;
            let manifest = fs::read(self.sdk().directory_holding("csc.dll")?.join("csc.deps.json")).ok()?;
            let manifest: serde_json::Value = serde_json::from_slice(&manifest).ok()?;
            let mut libraries = manifest["libraries"].as_object()?.keys();
            libraries.find_map(|name| name.strip_prefix("Microsoft.CodeAnalysis.CSharp/")).map(str::to_owned)
        };
        read().ok_or_else(|| unavailable(format!("SDK {} lacks parts of Roslyn.", self.sdk().version)))
    }

    pub fn assembly(&self) -> PathBuf {
        self.build.assembly()
    }

    /// Compiles the worker unless that has been done.
    pub fn ensure(&self, task: &Task) -> Result<()> {
        self.build.ensure(&self.runtime_config_name(), || self.recipe(), task)
    }

    /// Forgets a build that will not start.
    pub(crate) fn discard(&self) {
        self.build.discard();
    }

    fn runtime_config_name(&self) -> String {
        format!("{}.runtimeconfig.json", self.program.assembly)
    }

    fn recipe(&self) -> Result<Recipe> {
        let (program, sdk) = (self.program, self.sdk());
        let lacks = |part: &str| self.build.failed(&format!("it has no {part}"));
        let compiler = sdk.directory_holding("csc.dll").ok_or_else(|| lacks("csc.dll"))?;
        let features = sdk.directory_holding(FEATURES).ok_or_else(|| lacks("Roslyn Features assemblies"))?;
        let mut references = framework_assemblies(sdk).ok_or_else(|| lacks("Microsoft.NETCore.App.Ref pack"))?;
        references.extend(COMPILER_ASSEMBLIES.map(|name| compiler.join(format!("{name}.dll"))));
        references.extend(program.references.iter().map(|name| features.join(format!("{name}.dll"))));

        let directories: &[&Path] = if program.is_tuned { &[&compiler, &features] } else { &[&features] };
        let config = json!({ "runtimeOptions": runtime_options(program, directories, sdk) }).to_string();
        let sources = program.sources.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
        let files = sources.chain([(self.runtime_config_name(), config)]).collect();
        Ok(Recipe { files, references, options: OPTIONS.into() })
    }
}

/// Compiles the worker with warnings as errors. Users' builds are lenient, since a later SDK may bring new warnings.
pub fn compile_strictly(sdk: &Sdk) -> Result<()> {
    let output = tempfile::tempdir().map_err(Error::internal)?;
    let worker = WorkerBuild::new(sdk.clone(), output.path());
    let mut recipe = worker.recipe()?;
    recipe.options.extend(["-warnaserror", "-warn:9999"]);
    worker.build.compile(recipe, output.path())
}

fn runtime_options(program: &Program, roslyn_directories: &[&Path], sdk: &Sdk) -> serde_json::Value {
    let directories: Vec<_> = roslyn_directories.iter().map(|directory| directory.to_string_lossy()).collect();
    json!({
        "framework": { "name": "Microsoft.NETCore.App", "version": format!("{}.0.0-0", sdk.major_version()) },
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

fn framework_assemblies(sdk: &Sdk) -> Option<Vec<PathBuf>> {
    let entries = |directory: PathBuf| Some(fs::read_dir(directory).ok()?.flatten().map(|entry| entry.path()));
    let packs = entries(sdk.root.join("packs").join("Microsoft.NETCore.App.Ref"))?;
    let references = packs
        .map(|pack| pack.join("ref").join(format!("net{}.0", sdk.major_version())))
        .filter(|path| path.is_dir())
        .max()?;
    Some(entries(references)?.filter(|path| path.extension().is_some_and(|extension| extension == "dll")).collect())
}

pub(crate) fn unavailable(message: String) -> Error {
    Error::new(ErrorCode::WorkerUnavailable, message)
}
