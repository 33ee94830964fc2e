//! One worker process and the messages to and from it.
//!
//! A message is a JSON header and a JSON body, each after its length as a little-endian `u32`. Either side may call.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hone_model::{Error, ErrorCode, Fingerprint, Result, Solution, Task};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::build::unavailable;
use crate::{Callback, platform, pull};

/// Background work competes with a new call for this long.
const CANCELLATION_POLL: Duration = Duration::from_millis(2);
const KEPT_LOG_LINES: usize = 12;
const LONGEST_LOG_LINE: u64 = 400;
/// Work that a cancelled call began may still ask about its solution.
const KEPT_SOLUTIONS: usize = 4;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    Call,
    Result,
    Failure,
    Cancel,
}

#[derive(Serialize, Deserialize)]
struct Header {
    kind: Kind,
    id: u64,
    method: Option<String>,
    solution: Option<Fingerprint>,
    /// For a call from the worker, the host's call that should answer it.
    within: Option<u64>,
}

impl Header {
    fn new(kind: Kind, id: u64) -> Self {
        Self { kind, id, method: None, solution: None, within: None }
    }
}

#[derive(Serialize, Deserialize)]
struct Failure {
    code: Option<ErrorCode>,
    message: String,
}

type Message = (Header, Vec<u8>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Launch {
    Plain,
    Background,
    Confined,
}

pub(crate) struct Connection {
    child: Mutex<Child>,
    input: Mutex<ChildStdin>,
    state: Mutex<State>,
    /// Removed once the process is dead.
    scratch: Mutex<Option<TempDir>>,
}

struct State {
    last_id: u64,
    calls: HashMap<u64, (Sender<Message>, Option<Solution>)>,
    recent_solutions: VecDeque<Solution>,
    last_used: Instant,
    has_answered: bool,
    /// Why the process ended, once it has.
    ending: Option<String>,
}

impl Connection {
    pub(crate) fn start(mut command: Command, launch: Launch) -> io::Result<Arc<Self>> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, scratch) = match launch {
            Launch::Plain => (command.spawn()?, None),
            Launch::Background => (platform::spawn_at_lowest_priority(&mut command)?, None),
            Launch::Confined => {
                let scratch = platform::private_directory()?;
                command.current_dir(&scratch).envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.path())));
                (platform::confined(scratch.path(), || command.spawn())?, Some(scratch))
            }
        };
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let state = State {
            last_id: 0,
            calls: HashMap::new(),
            recent_solutions: VecDeque::new(),
            last_used: Instant::now(),
            has_answered: false,
            ending: None,
        };
        let connection = Arc::new(Self {
            child: Mutex::new(child),
            input: Mutex::new(input),
            state: Mutex::new(state),
            scratch: Mutex::new(scratch),
        });
        let log = Arc::new(Mutex::new(VecDeque::new()));
        let logger = thread::spawn({
            let log = log.clone();
            move || keep_log(errors, &log)
        });
        let weak = Arc::downgrade(&connection);
        thread::spawn(move || Self::listen(&weak, output, &logger, &log));
        Ok(connection)
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.state.lock().ending.is_none()
    }

    pub(crate) fn has_answered(&self) -> bool {
        self.state.lock().has_answered
    }

    /// How long no call has been under way.
    pub(crate) fn idle_time(&self) -> Duration {
        let state = self.state.lock();
        if state.calls.is_empty() { state.last_used.elapsed() } else { Duration::ZERO }
    }

    pub(crate) fn kill(&self) {
        let mut child = self.child.lock();
        let _ = child.kill();
        let _ = child.wait();
        *self.scratch.lock() = None;
    }

    pub(crate) fn call(
        &self,
        method: &str,
        solution: Option<&Solution>,
        body: &[u8],
        task: &Task,
        callback: Callback<'_>,
    ) -> Result<Vec<u8>> {
        let (sender, messages) = mpsc::channel();
        let fingerprint = solution.map(Solution::fingerprint);
        let id = {
            let mut state = self.state.lock();
            if let Some(ending) = &state.ending {
                return Err(unavailable(ending.clone()));
            }
            if let Some(solution) = solution {
                state.recent_solutions.retain(|recent| Some(recent.fingerprint()) != fingerprint);
                state.recent_solutions.push_front(solution.clone());
                state.recent_solutions.truncate(KEPT_SOLUTIONS);
            }
            state.last_id += 1;
            let id = state.last_id;
            state.calls.insert(id, (sender, solution.cloned()));
            id
        };
        self.send(
            &Header { method: Some(method.to_owned()), solution: fingerprint, ..Header::new(Kind::Call, id) },
            body,
        );
        let outcome = self.wait(id, &messages, task, callback);
        let mut state = self.state.lock();
        state.calls.remove(&id);
        state.last_used = Instant::now();
        outcome
    }

    fn wait(&self, id: u64, messages: &Receiver<Message>, task: &Task, callback: Callback<'_>) -> Result<Vec<u8>> {
        loop {
            task.check().inspect_err(|_| self.send(&Header::new(Kind::Cancel, id), &[]))?;
            match messages.recv_timeout(CANCELLATION_POLL) {
                Ok((Header { kind: Kind::Call, id, method, .. }, body)) => {
                    self.reply(id, callback(&method.unwrap_or_default(), &body))
                }
                Ok((Header { kind: Kind::Result, .. }, body)) => return Ok(body),
                Ok((_, body)) => {
                    let failure: Failure = serde_json::from_slice(&body).map_err(Error::internal)?;
                    return Err(Error::new(failure.code.unwrap_or(ErrorCode::UnhandledException), failure.message));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(unavailable(self.state.lock().ending.clone().unwrap_or_default()));
                }
            }
        }
    }

    fn listen(connection: &Weak<Self>, output: ChildStdout, logger: &JoinHandle<()>, log: &Mutex<VecDeque<String>>) {
        let mut output = BufReader::with_capacity(1 << 16, output);
        while let (Ok(message), Some(connection)) = (read_message(&mut output), connection.upgrade()) {
            connection.receive(message);
        }
        let Some(connection) = connection.upgrade() else { return };
        connection.kill();
        // The last words arrive on another pipe, which a grandchild could hold open for good.
        let deadline = Instant::now() + Duration::from_millis(200);
        while !logger.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        let status = connection.child.lock().wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let last_words: String = log.lock().iter().map(|line| format!("\n{line}")).collect();
        let mut state = connection.state.lock();
        state.ending = Some(format!("The Roslyn worker ended ({status}); the next call starts a new one.{last_words}"));
        state.calls.clear();
    }

    fn receive(&self, (header, body): Message) {
        let mut state = self.state.lock();
        state.has_answered = true;
        let is_call = matches!(header.kind, Kind::Call);
        let owner = if is_call { header.within } else { Some(header.id) };
        if let Some((sender, _)) = owner.and_then(|id| state.calls.get(&id)) {
            let _ = sender.send((header, body));
        } else if is_call {
            let held =
                state.calls.values().filter_map(|(_, solution)| solution.as_ref()).chain(&state.recent_solutions);
            let held: Vec<_> = held.cloned().collect();
            drop(state);
            let solution = held.iter().find(|solution| Some(solution.fingerprint()) == header.solution);
            let solution =
                solution.ok_or_else(|| Error::new(ErrorCode::Cancelled, "The call that needed this has ended."));
            self.reply(
                header.id,
                solution.and_then(|solution| pull::answer(solution, &held, &header.method.unwrap_or_default(), &body)),
            );
        }
    }

    fn reply(&self, id: u64, answer: Result<Vec<u8>>) {
        match answer {
            Ok(body) => self.send(&Header::new(Kind::Result, id), &body),
            Err(Error { code, message, .. }) => {
                self.send(
                    &Header::new(Kind::Failure, id),
                    &serde_json::to_vec(&Failure { code: Some(code), message }).unwrap_or_default(),
                );
            }
        }
    }

    /// A failed write means that the process is ending, which the listener reports with its cause.
    fn send(&self, header: &Header, body: &[u8]) {
        let header = serde_json::to_vec(header).unwrap_or_default();
        let start = [&(header.len() as u32).to_le_bytes()[..], &header, &(body.len() as u32).to_le_bytes()].concat();
        let mut input = self.input.lock();
        let _ = input.write_all(&start).and_then(|()| input.write_all(body));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.kill();
    }
}

fn read_message(output: &mut impl Read) -> io::Result<Message> {
    let mut read_part = || {
        let mut length = [0; 4];
        output.read_exact(&mut length)?;
        let mut part = vec![0; u32::from_le_bytes(length) as usize];
        output.read_exact(&mut part).map(|()| part)
    };
    Ok((serde_json::from_slice(&read_part()?)?, read_part()?))
}

/// Keeps the opening lines of a crash report, or else the latest of whatever was printed.
fn keep_log(errors: ChildStderr, log: &Mutex<VecDeque<String>>) {
    let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
    while errors.by_ref().take(LONGEST_LOG_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        let text = String::from_utf8_lossy(&line).trim_end().to_owned();
        line.clear();
        let mut log = log.lock();
        if log.len() == KEPT_LOG_LINES {
            if text.starts_with("   at ") {
                continue;
            }
            log.pop_front();
        }
        log.push_back(text);
    }
}
