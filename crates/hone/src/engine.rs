//! The host, and a way to end the process that does not cut a commit short.

use std::process;
use std::sync::Arc;

use hone_host::{Answer, Approver, Caller, Host, Prompt, Reply};
use hone_model::Task;
use parking_lot::{Condvar, Mutex};
use serde_json::Value;

/// What shells expect of a process that was interrupted.
const INTERRUPTED: i32 = 130;

pub struct Engine {
    pub host: Host,
    commits: Commits,
}

impl Engine {
    /// From here on, Ctrl-C and a request to terminate shut the engine down before the process ends.
    pub fn start(host: Host) -> Arc<Self> {
        let engine = Arc::new(Self { host, commits: Commits::default() });
        let interrupted = engine.clone();
        // This fails if a program that embeds Hone handles signals itself, which is its right.
        let _ = ctrlc::set_handler(move || {
            interrupted.shut_down();
            process::exit(INTERRUPTED);
        });
        engine
    }

    /// `None` if no such tool is published.
    pub fn call(&self, tool: &str, arguments: Value, caller: &Caller) -> Option<Reply> {
        if tool != "transaction-commit" {
            return self.host.call(tool, arguments, caller);
        }
        let approver =
            caller.approver.map(|approver| Interruptible { approver, commits: &self.commits, task: &caller.task });
        let caller = Caller { task: caller.task.clone(), approver: approver.as_ref().map(|it| it as &dyn Approver) };
        self.commits.begin(&caller.task);
        let reply = self.host.call(tool, arguments, &caller);
        self.commits.end();
        reply
    }

    /// Waits for the commits under way, lets no other begin, and stops the host's processes.
    pub fn shut_down(&self) {
        self.commits.finish();
        self.host.shut_down();
    }
}

#[derive(Default)]
struct Commits {
    state: Mutex<CommitState>,
    changed: Condvar,
}

#[derive(Default)]
struct CommitState {
    running: usize,
    tasks: Vec<Task>,
    is_exiting: bool,
}

impl Commits {
    fn begin(&self, task: &Task) {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.is_exiting);
        if state.running == 0 {
            state.tasks.clear();
        }
        state.tasks.push(task.clone());
        state.running += 1;
    }

    fn end(&self) {
        self.state.lock().running -= 1;
        self.changed.notify_all();
    }

    fn finish(&self) {
        let mut state = self.state.lock();
        state.is_exiting = true;
        // A commit that is still checking gives up. One that has begun to write ignores this.
        state.tasks.iter().for_each(Task::cancel);
        self.changed.wait_while(&mut state, |state| state.running > 0);
    }
}

/// A commit that waits for a person has written nothing, so the process may end meanwhile.
struct Interruptible<'a> {
    approver: &'a dyn Approver,
    commits: &'a Commits,
    task: &'a Task,
}

impl Approver for Interruptible<'_> {
    fn ask(&self, prompt: &Prompt) -> Answer {
        self.commits.end();
        let answer = self.approver.ask(prompt);
        self.commits.begin(self.task);
        answer
    }
}
