//! The peak memory of a process together with its descendants.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hone_testkit::processes::resident_bytes;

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
            let mut peak = 0;
            loop {
                let is_last = stopped.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Timeout);
                peak = peak.max(resident_bytes(process));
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
