use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use crate::sdk;

/// The built `hone`, with a state directory of its own and the cache that all tests share. Clones share the state.
#[derive(Clone)]
pub struct Hone {
    pub binary: PathBuf,
    pub cache_directory: PathBuf,
    home: Arc<TempDir>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Default for Hone {
    fn default() -> Self {
        let executable = env::current_exe().expect("this process has an executable");
        // Tests lie several folders below their profile's directory, which is where Cargo keeps its lock.
        let profile = executable.ancestors().find(|directory| directory.join(".cargo-lock").exists());
        let profile = profile.expect("the executable is in Cargo's target directory");
        Self {
            binary: profile.join(format!("hone{}", env::consts::EXE_SUFFIX)),
            cache_directory: profile.with_file_name("hone-cache"),
            home: Arc::new(tempfile::tempdir().expect("a temporary directory")),
        }
    }
}

impl Hone {
    /// Starts from an empty cache, so the worker is compiled again.
    pub fn with_private_cache(self) -> Self {
        Self { cache_directory: self.home.path().join("cache"), ..self }
    }

    pub fn state_directory(&self) -> PathBuf {
        self.home.path().join("state")
    }

    /// A command that none of the developer's own settings reach.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("HONE_")) {
            command.env_remove(name);
        }
        command.env("HONE_STATE_DIRECTORY", self.state_directory()).env("HONE_CACHE_DIRECTORY", &self.cache_directory);
        command.env("HONE_DOTNET", &sdk().dotnet).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// Runs a command to its end, with no terminal.
    pub fn run(&self, directory: &Path, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command().current_dir(directory).args(arguments))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}
