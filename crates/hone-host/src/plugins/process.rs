//! The worker that holds one C# plugin. It takes one call at a time, so that killing it costs that call alone.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use hone_model::{Error, ErrorCode, Result, Task};
use hone_plugin::{Context, MutationCandidate};
use hone_roslyn::requests::{CallPlugin, CompilePlugin, CompiledPlugin, PluginAssemblies, Proposal};
use hone_roslyn::{Request, Worker};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{API_VERSION, resolve};

const POLL: Duration = Duration::from_millis(20);
const MAX_RESPONSE_MEBIBYTES: usize = 4;

pub(super) struct Process {
    worker: Worker,
    time_limit: Duration,
    /// As JSON. Each new worker gets what the tools were described from, whatever has become of the files.
    assemblies: OnceLock<Vec<u8>>,
    turn: Mutex<()>,
}

impl Process {
    pub fn new(worker: Worker, time_limit: Duration) -> Self {
        Self { worker, time_limit, assemblies: OnceLock::new(), turn: Mutex::default() }
    }

    pub fn holds(&self, assemblies: &PluginAssemblies) {
        self.assemblies.get_or_init(|| serde_json::to_vec(assemblies).unwrap_or_default());
    }

    pub fn stop(&self) {
        self.worker.stop();
    }

    pub fn compile(&self, request: &CompilePlugin) -> Result<CompiledPlugin> {
        self.worker.call_once(None, request, &Task::default(), &|method, _| Err(Error::internal(method)))
    }

    pub fn query(&self, tool: &str, arguments: Value, context: &Context) -> Result<Value> {
        let response: Box<RawValue> = self.call(tool, arguments, context)?;
        if response.get().len() > MAX_RESPONSE_MEBIBYTES << 20 {
            return Err(Error::internal(format!("Its response is larger than {MAX_RESPONSE_MEBIBYTES} MiB.")));
        }
        serde_json::from_str(response.get()).map_err(Error::internal)
    }

    pub fn mutate(&self, tool: &str, arguments: Value, context: &Context) -> Result<MutationCandidate> {
        let Proposal { summary, is_derived, difference } = self.call(tool, arguments, context)?;
        if !is_derived {
            let message = format!("{tool} returned a solution that is not derived from this call's CurrentSolution.");
            return Err(Error::new(ErrorCode::InvalidMutationProposal, message));
        }
        Ok(MutationCandidate::new(context.solution(), difference.into_changes(context.solution())?, summary))
    }

    fn call<T: DeserializeOwned>(&self, tool: &str, arguments: Value, context: &Context) -> Result<T> {
        // There is no telling which projects a handler reads.
        context.index().note_read(context.solution().project_ids());
        let request = CallPlugin {
            api_version: API_VERSION,
            tool,
            arguments,
            snapshot: context.snapshot(),
            root: context.solution().root(),
            default_max_results: context.settings().default_max_results.try_into().unwrap_or(i32::MAX),
            response: PhantomData,
        };
        self.run(&request, Some(context), context.task(), self.time_limit)
    }

    /// Runs the plugin's own code. If that takes too long or the caller gives up, the worker is killed.
    pub fn run<R: Request>(
        &self,
        request: &R,
        context: Option<&Context>,
        task: &Task,
        limit: Duration,
    ) -> Result<R::Response> {
        let _turn = loop {
            match self.turn.try_lock_for(POLL) {
                Some(turn) => break turn,
                None => task.check()?,
            }
        };
        self.worker.build().ensure(task)?;
        let answer = |method: &str, body: &[u8]| match (method, context, self.assemblies.get()) {
            ("Assemblies", _, Some(assemblies)) => Ok(assemblies.clone()),
            ("Resolve", Some(context), _) => resolve::answer(body, context),
            _ => Err(Error::internal(format!("Its worker called '{method}', which the host cannot answer now."))),
        };
        let (outcome, is_overdue) = thread::scope(|scope| {
            let (running, end) = mpsc::channel::<()>();
            let watchdog = scope.spawn(move || {
                let mut is_overdue = false;
                // A worker that was still starting is there to kill the next time round.
                while end.recv_timeout(if is_overdue { POLL } else { limit }) == Err(RecvTimeoutError::Timeout) {
                    is_overdue = true;
                    self.stop();
                }
                is_overdue
            });
            let outcome = self.worker.call_once(context.map(Context::solution), request, task, &answer);
            drop(running);
            (outcome, watchdog.join().unwrap_or(true))
        });
        outcome.map_err(|error| match error.code {
            _ if task.is_cancelled() => {
                self.stop();
                error
            }
            _ if is_overdue => Error::internal(format!("It was stopped at its time limit of {} s.", limit.as_secs())),
            ErrorCode::WorkerUnavailable => Error::internal(error.message),
            _ => error,
        })
    }
}
