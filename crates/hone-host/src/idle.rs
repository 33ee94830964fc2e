//! Runs background work while no call is under way, and stops it the moment that one arrives.

use std::time::{Duration, Instant};

use hone_model::Task;
use parking_lot::{Condvar, Mutex};

/// Agents send calls in bursts, and starting work between two of them would only slow the second.
const QUIET_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Idle {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    calls: usize,
    /// When background work may begin, if a call has ended since it last did.
    due: Option<Instant>,
    is_stopped: bool,
    work: Task,
}

/// Keeps background work off for as long as it lives.
pub(crate) struct Busy<'a>(&'a Idle);

impl Idle {
    pub fn interrupt(&self) -> Busy<'_> {
        let mut state = self.state.lock();
        state.calls += 1;
        state.work.cancel();
        Busy(self)
    }

    /// Waits for the next quiet spell, and gives the task that its end will cancel. `None` once stopped.
    pub fn next_spell(&self) -> Option<Task> {
        let mut state = self.state.lock();
        while !state.is_stopped {
            match state.due {
                None => self.changed.wait(&mut state),
                Some(due) if Instant::now() < due => drop(self.changed.wait_until(&mut state, due)),
                Some(_) if state.calls > 0 => state.due = None,
                Some(_) => {
                    (state.due, state.work) = (None, Task::default());
                    return Some(state.work.clone());
                }
            }
        }
        None
    }

    pub fn stop(&self) {
        let mut state = self.state.lock();
        state.is_stopped = true;
        state.work.cancel();
        self.changed.notify_all();
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.calls -= 1;
        // Waking a thread costs more than a quick query, and one that waits for the old time will see the new one.
        if state.due.replace(Instant::now() + QUIET_TIME).is_none() {
            self.0.changed.notify_all();
        }
    }
}
