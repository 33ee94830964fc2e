//! The files in which one solution's load outlives the process. Any of them may be missing or damaged.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io, thread};

use hone_model::{Blueprint, Error, ErrorCode, Fingerprint, Fingerprinter, Result, Task};
use serde::{Deserialize, Serialize};

use crate::configuration::Choices;
use crate::driver::POLL_INTERVAL;
use crate::inputs::Input;
use crate::schedule::Records;
use crate::{LoadRequest, Sdk};

/// Raise this with any change to what is stored, or to how it is worked out.
const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), "/9");
/// Environment variables that MSBuild reads as properties, even if no file of the user's names them.
const USUAL_VARIABLES: [&str; 6] =
    ["Configuration", "Platform", "TargetFramework", "DefineConstants", "LangVersion", "NUGET_PACKAGES"];

/// Counted from the last MSBuild run, which touches the lock file.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    /// Shared by all solutions.
    pub root: PathBuf,
    directory: PathBuf,
}

/// The result of a whole load.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub blueprint: Blueprint,
    pub inputs: Vec<Input>,
    pub managed_directories: Vec<PathBuf>,
    pub environment: Environment,
}

/// Some environment variables, by a fingerprint that gives away none of their values.
#[derive(Clone, Serialize, Deserialize)]
pub struct Environment {
    names: BTreeSet<String>,
    values: Fingerprint,
}

impl Environment {
    pub fn of(records: &Records) -> Self {
        let read = records.values().flat_map(|record| &record.variables).map(String::as_str);
        let names = read.chain(USUAL_VARIABLES).map(str::to_ascii_uppercase).collect();
        Self { values: values_of(&names), names }
    }

    fn is_current(&self) -> bool {
        values_of(&self.names) == self.values
    }
}

fn values_of(names: &BTreeSet<String>) -> Fingerprint {
    let variables = env::vars_os().map(|(name, value)| (name.to_string_lossy().to_ascii_uppercase(), value));
    let mut parts = Fingerprinter::default();
    for (name, value) in variables.filter(|(name, _)| names.contains(name)).collect::<BTreeSet<_>>() {
        parts.add(name).add(value.as_encoded_bytes());
    }
    parts.finish()
}

impl Cache {
    /// `sdk` is the one that MSBuild runs on.
    pub fn new(sdk: &Sdk, request: &LoadRequest, solution: Option<&Path>, choices: &Choices) -> Self {
        let mut key = Fingerprinter::default();
        key.add(FORMAT).add(format!("{:?}", (&sdk.directory, &request.path, solution, &request.properties, choices)));
        let root = request.cache_directory.join("msbuild");
        Self { directory: root.join(format!("{:016x}", key.finish().to_u64())), root }
    }

    pub fn intermediate_directory(&self) -> PathBuf {
        self.directory.join("obj")
    }

    /// To be held while MSBuild writes to the intermediate directory.
    pub fn lock(&self, task: &Task) -> Result<File> {
        lock(&self.directory, "Waiting for another process's MSBuild run", ErrorCode::WorkspaceLoadFailed, task)
    }

    /// Removes what other solutions and SDKs left here long ago. A process that still needs it will load again.
    pub fn remove_unused(&self) {
        for directory in fs::read_dir(&self.root).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let age = fs::metadata(directory.join("lock")).and_then(|lock| lock.modified()).map(|time| time.elapsed());
            if age.is_ok_and(|age| age.is_ok_and(|age| age > LIFETIME)) {
                _ = fs::remove_dir_all(directory);
            }
        }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        hone_cache::read::<Outcome>(&self.directory.join("outcome")).filter(|outcome| outcome.environment.is_current())
    }

    pub fn records(&self) -> Records {
        let stored = hone_cache::read::<(Environment, Records)>(&self.directory.join("records"));
        stored.filter(|(environment, _)| environment.is_current()).map_or_default(|(_, records)| records)
    }

    pub fn store_outcome(&self, outcome: &Outcome) {
        hone_cache::write(&self.directory.join("outcome"), outcome);
    }

    pub fn store_records(&self, environment: &Environment, records: &Records) {
        hone_cache::write(&self.directory.join("records"), &(environment, records));
    }
}

/// Creates a directory and waits for the sole right to write in it.
pub fn lock(directory: &Path, waiting: &str, failure: ErrorCode, task: &Task) -> Result<File> {
    let file = fs::create_dir_all(directory).and_then(|()| File::create(directory.join("lock")));
    let file = file.map_err(|error| unwritable(directory, failure, error))?;
    for attempt in 0.. {
        match file.try_lock() {
            Ok(()) => break,
            Err(TryLockError::Error(error)) => return Err(unwritable(directory, failure, error)),
            Err(TryLockError::WouldBlock) if attempt == 0 => task.report(waiting),
            Err(TryLockError::WouldBlock) => thread::sleep(POLL_INTERVAL),
        }
        task.check()?;
    }
    Ok(file)
}

pub fn unwritable(directory: &Path, failure: ErrorCode, error: io::Error) -> Error {
    let directory = directory.display();
    Error::new(
        failure,
        format!("The cache directory {directory} cannot be written: {error}. Choose another --cache-directory."),
    )
}
