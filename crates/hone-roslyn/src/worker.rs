use std::path::Path;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use hone_model::{Error, ErrorCode, Result, Solution, Task};
use hone_msbuild::Sdk;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::WorkerBuild;
use crate::build::unavailable;
use crate::connection::{Connection, Launch};
use crate::pull::{Outputs, answer_output};
use crate::requests::WarmUp;

pub const IDLE_LIMIT: Duration = Duration::from_secs(15 * 60);
const SUSPECT_DEPTH: usize = 1000;

/// Settings that the runtime reads only from the environment. Numbers are hexadecimal.
const RUNTIME_SETTINGS: [(&str, &str); 8] = [
    // A nursery of 32 MB spares most collections while binding. Left alone, it would grow to several times that.
    ("DOTNET_GCgen0size", "2000000"),
    ("DOTNET_GCGen0MaxBudget", "2000000"),
    ("DOTNET_gcServer", "0"),
    // Old compilations leave holes in the heap, which this has the collector close.
    ("DOTNET_GCConserveMemory", "5"),
    // Precompiled code is good enough for all but the hottest methods.
    ("DOTNET_TC_CallCountThreshold", "400"),
    ("DOTNET_EnableWriteXorExecute", "0"),
    // Generated code nests deeply, and the compiler recurses over it.
    ("DOTNET_DefaultStackSize", "1000000"),
    ("DOTNET_EnableDiagnostics", "0"),
];

/// A request to the worker. The C# record of the same name handles it.
pub trait Request: Serialize {
    const NAME: &'static str;
    type Response: DeserializeOwned;
}

/// Answers a call that the worker makes during a request: a method and its JSON body, to a JSON result.
pub type Callback<'a> = &'a dyn Fn(&str, &[u8]) -> Result<Vec<u8>>;

/// The worker of one workspace. It starts on demand, starts again after it died, and exits when idle or dropped.
pub struct Worker {
    build: WorkerBuild,
    idle_limit: Duration,
    launch: Launch,
    connection: Arc<Mutex<Option<Arc<Connection>>>>,
}

impl Worker {
    pub fn new(sdk: Sdk, cache_directory: impl AsRef<Path>) -> Self {
        Self {
            build: WorkerBuild::new(sdk, cache_directory.as_ref()),
            idle_limit: IDLE_LIMIT,
            launch: Launch::Plain,
            connection: Arc::default(),
        }
    }

    pub fn with_idle_limit(self, idle_limit: Duration) -> Self {
        Self { idle_limit, ..self }
    }

    /// For a worker that runs a plugin. It gets a scratch directory and, if the system [can](crate::can_confine) see
    /// to that, writes nowhere else.
    pub fn confined(self) -> Self {
        Self { launch: Launch::Confined, ..self }
    }

    /// Another worker like this one, with a process of its own that runs at the lowest priority.
    pub fn in_background(&self) -> Self {
        Self { build: self.build.clone(), launch: Launch::Background, connection: Arc::default(), ..*self }
    }

    pub fn build(&self) -> &WorkerBuild {
        &self.build
    }

    pub fn is_running(&self) -> bool {
        self.connection.try_lock().is_none_or(|held| held.as_ref().is_some_and(|connection| connection.is_alive()))
    }

    /// Starts the process in the background and has it load Roslyn. A failure is left for the first real call to report.
    pub fn warm_up(self: &Arc<Self>) {
        let worker = self.clone();
        thread::spawn(move || worker.call_once(None, &WarmUp {}, &Task::default(), &no_callback));
    }

    pub fn stop(&self) {
        match self.connection.lock().take() {
            // On a busy machine, a process of the lowest priority takes seconds to die.
            Some(connection) if self.launch == Launch::Background => drop(thread::spawn(move || connection.kill())),
            Some(connection) => connection.kill(),
            None => {}
        }
    }

    /// Sends a request about a solution. If the process dies meanwhile, a new one gets one more try.
    pub fn call<R: Request>(&self, solution: &Solution, request: &R, task: &Task) -> Result<R::Response> {
        self.call_holding(solution, request, task, &|_| None)
    }

    /// The same for a caller that holds generated files. A generator may write something else in another process, and
    /// positions must be those of the text that the caller has.
    pub fn call_holding<R: Request>(
        &self,
        solution: &Solution,
        request: &R,
        task: &Task,
        outputs: Outputs<'_>,
    ) -> Result<R::Response> {
        let callback = |method: &str, question: &[u8]| match method {
            "Output" => answer_output(outputs, question),
            _ => no_callback(method, question),
        };
        match self.call_once(Some(solution), request, task, &callback) {
            Err(error) if error.code == ErrorCode::WorkerUnavailable => {
                self.call_once(Some(solution), request, task, &callback).map_err(|error| with_suspect(error, solution))
            }
            outcome => outcome,
        }
    }

    /// Sends a request that may call back, or that must not run twice.
    pub fn call_once<R: Request>(
        &self,
        solution: Option<&Solution>,
        request: &R,
        task: &Task,
        callback: Callback<'_>,
    ) -> Result<R::Response> {
        let body = serde_json::to_vec(request).map_err(Error::internal)?;
        let connection = self.connect(task)?;
        let response = connection.call(R::NAME, solution, &body, task, callback).inspect_err(|_| {
            let never_ran = !connection.is_alive() && !connection.has_answered() && self.is_current(&connection);
            // Another process may be running from the build of a background worker.
            if never_ran && self.launch != Launch::Background {
                self.build.discard();
            }
        })?;
        serde_json::from_slice(&response)
            .map_err(|error| Error::internal(format!("The worker's answer to {} is malformed: {error}", R::NAME)))
    }

    fn is_current(&self, connection: &Arc<Connection>) -> bool {
        self.connection.lock().as_ref().is_some_and(|current| Arc::ptr_eq(current, connection))
    }

    fn connect(&self, task: &Task) -> Result<Arc<Connection>> {
        let mut held = self.connection.lock();
        if let Some(connection) = held.as_ref().filter(|connection| connection.is_alive()) {
            return Ok(connection.clone());
        }
        self.build.ensure(task)?;
        let mut command = self.build.sdk().command();
        command.arg("exec").arg(self.build.assembly()).envs(RUNTIME_SETTINGS);
        let connection = Connection::start(command, self.launch)
            .map_err(|error| unavailable(format!("Cannot start {}: {error}", self.build.sdk().dotnet.display())))?;
        let (slot, watched, limit) = (Arc::downgrade(&self.connection), Arc::downgrade(&connection), self.idle_limit);
        thread::spawn(move || release_when_idle(&slot, &watched, limit));
        Ok(held.insert(connection).clone())
    }
}

/// Lets go of the connection, which ends the process once no call holds it either.
fn release_when_idle(slot: &Weak<Mutex<Option<Arc<Connection>>>>, connection: &Weak<Connection>, limit: Duration) {
    while let Some(idle) = connection.upgrade().map(|connection| connection.idle_time()) {
        match limit.checked_sub(idle) {
            Some(rest) => thread::sleep(rest),
            None => {
                if let Some(slot) = slot.upgrade() {
                    slot.lock().take_if(|current| Arc::as_ptr(current) == connection.as_ptr());
                }
                return;
            }
        }
    }
}

/// Roslyn's parser overflows its stack on some thousands of nested parentheses, and no process survives that.
fn with_suspect(error: Error, solution: &Solution) -> Error {
    let depth = |text: &str| {
        let step = |depth: &mut usize, byte| {
            *depth =
                depth.saturating_add_signed(isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte)));
            Some(*depth)
        };
        text.bytes().scan(0, step).max().unwrap_or(0)
    };
    let documents = solution.documents().filter(|_| error.code == ErrorCode::WorkerUnavailable);
    match documents.map(|document| (depth(document.text.as_str()), &document.path)).max() {
        Some((depth @ SUSPECT_DEPTH.., path)) => {
            let path = solution.display_path(path);
            let message = format!(
                "{path} nests brackets {depth} deep, which is probably too deep for the compiler.\n{}",
                error.message
            );
            Error { message, ..error }
        }
        _ => error,
    }
}

fn no_callback(method: &str, _: &[u8]) -> Result<Vec<u8>> {
    Err(Error::internal(format!("The worker called '{method}' during a request that takes no calls.")))
}
