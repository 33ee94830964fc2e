//! Compiles the C# programs that Hone embeds with an SDK's own compiler, and keeps the builds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use hone_model::{Error, ErrorCode, Fingerprint, Result, Task};

use crate::driver::RUNTIME_SETTINGS;
use crate::{Sdk, cache, paths};

/// Enough for several SDKs and versions of Hone side by side. One that goes is compiled again in seconds.
const BUILDS_KEPT: usize = 8;
/// Every build has this file, and its time tells when the build was last used.
const ARGUMENTS: &str = "csc.rsp";

/// What a program is made from.
pub struct Recipe {
    /// Names with their text. Those that end in `.cs` are compiled, and all stay beside the assembly.
    pub files: Vec<(String, String)>,
    pub references: Vec<PathBuf>,
    pub options: Vec<&'static str>,
}

/// One program's place in the cache, for one SDK and one version of its source.
#[derive(Clone)]
pub struct ProgramBuild {
    /// For messages, as in "the Roslyn worker".
    pub title: &'static str,
    pub assembly_name: &'static str,
    pub failure: ErrorCode,
    pub sdk: Sdk,
    /// Holds this program's builds and nothing else.
    pub builds: PathBuf,
    pub fingerprint: Fingerprint,
}

impl ProgramBuild {
    fn directory(&self) -> PathBuf {
        self.builds.join(format!("{}-{}", self.sdk.version, self.fingerprint))
    }

    pub fn assembly(&self) -> PathBuf {
        self.directory().join(format!("{}.dll", self.assembly_name))
    }

    /// Compiles the program unless that has been done. Processes that start together wait for one compile.
    ///
    /// `companion` names a file of the recipe without which the program cannot start.
    pub fn ensure(&self, companion: &str, recipe: impl FnOnce() -> Result<Recipe>, task: &Task) -> Result<()> {
        let directory = self.directory();
        let is_built = || self.assembly().is_file() && directory.join(companion).is_file();
        if is_built() {
            hone_cache::mark_used(&directory.join(ARGUMENTS));
            return Ok(());
        }
        let waiting = format!("Waiting for another process to compile {}", self.title);
        let _lock = cache::lock(&self.builds, &waiting, self.failure, task)?;
        if is_built() {
            return Ok(());
        }
        task.report(format!("Compiling {}, once for SDK {}", self.title, self.sdk.version));
        let unwritable = |error| cache::unwritable(&self.builds, self.failure, error);
        let scratch = tempfile::tempdir_in(&self.builds).map_err(unwritable)?;
        self.compile(recipe()?, scratch.path())?;
        // What is there is damaged, if anything is.
        self.discard();
        fs::rename(scratch.path(), &directory).map_err(unwritable)?;
        hone_cache::trim_to_folders(&self.builds, BUILDS_KEPT);
        Ok(())
    }

    /// Forgets the build, so that the next start compiles it again.
    pub fn discard(&self) {
        hone_cache::remove_folder(&self.directory());
    }

    pub fn compile(&self, Recipe { files, references, options }: Recipe, output: &Path) -> Result<()> {
        let compiler = self.sdk.directory_holding("csc.dll").ok_or_else(|| self.failed("it has no csc.dll"))?;
        let mut arguments = vec![format!("-out:{}.dll", self.assembly_name)];
        arguments.extend(["-nologo", "-nostdlib", "-optimize"].into_iter().chain(options).map(String::from));
        arguments.extend(references.iter().map(|path| format!("-reference:\"{}\"", path.display())));
        arguments.extend(files.iter().map(|(name, _)| name.clone()).filter(|name| name.ends_with(".cs")));
        for (name, content) in files.into_iter().chain([(ARGUMENTS.to_owned(), arguments.join("\n"))]) {
            let path = output.join(name);
            let written = fs::create_dir_all(paths::parent(&path)).and_then(|()| fs::write(&path, content));
            written.map_err(|error| cache::unwritable(output, self.failure, error))?;
        }

        let mut command = self.sdk.command();
        command.arg("exec").arg(compiler.join("csc.dll")).arg("-noconfig").arg(format!("@{ARGUMENTS}"));
        command.envs(RUNTIME_SETTINGS).env("DOTNET_gcServer", "0").current_dir(output).stdin(Stdio::null());
        let result = command.output().map_err(|error| self.failed(&error.to_string()))?;
        if !result.status.success() {
            return Err(
                self.failed(&format!("\n{}", String::from_utf8_lossy(&[result.stdout, result.stderr].concat())))
            );
        }
        Ok(())
    }

    pub fn failed(&self, cause: &str) -> Error {
        let Self { title, sdk: Sdk { version, directory, .. }, .. } = self;
        Error::new(
            self.failure,
            format!("Cannot compile {title} with SDK {version} at {}: {cause}", directory.display()),
        )
    }
}

impl Sdk {
    /// The shallowest directory with a file of that name. The SDK's layout is not a promise.
    pub fn directory_holding(&self, name: &str) -> Option<PathBuf> {
        let entries = walkdir::WalkDir::new(&self.directory).sort_by_file_name().into_iter().flatten();
        let file = entries.filter(|entry| entry.file_name() == name).min_by_key(|entry| entry.depth())?;
        Some(file.path().parent()?.to_owned())
    }

    pub fn major_version(&self) -> &str {
        self.version.split('.').next().unwrap_or(&self.version)
    }
}
