//! The peak memory of a process together with its descendants.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

const INTERVAL: Duration = Duration::from_millis(100);

/// Samples resident memory until it is stopped or dropped.
pub struct Watch {
    running: Sender<()>,
    sampler: JoinHandle<u64>,
}

impl Watch {
    pub fn start(process: u32) -> Self {
        let (running, stopped) = mpsc::channel();
        let sampler = thread::spawn(move || {
            let (mut system, mut peak) = (System::new().expect("processes can be listed"), 0);
            loop {
                let is_last = stopped.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Timeout);
                peak = peak.max(resident(&mut system, Pid::from_u32(process)));
                if is_last {
                    return peak;
                }
            }
        });
        Self { running, sampler }
    }

    /// The peak so far, in bytes.
    pub fn stop(self) -> f64 {
        drop(self.running);
        self.sampler.join().expect("the sampler ends") as f64
    }
}

fn resident(system: &mut System, root: Pid) -> u64 {
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let processes = system.processes();
    // Ids are reused, so a chain of parents can loop.
    let descends = |&id: &Pid| {
        std::iter::successors(Some(id), |id| processes.get(id)?.parent()).take(processes.len()).any(|id| id == root)
    };
    processes.iter().filter(|(id, _)| descends(id)).map(|(_, process)| process.memory()).sum()
}
