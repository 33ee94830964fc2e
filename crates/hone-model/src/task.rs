use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorCode, Result};

/// A step of long work, for whoever waits on it.
#[derive(Clone, Debug)]
pub struct Progress {
    pub message: String,
    /// Units done and units in all, where the step can be counted.
    pub count: Option<(usize, usize)>,
}

type ProgressSink = dyn Fn(Progress) + Send + Sync;

/// One call's link to its caller: cancellation comes in and progress goes out. Clones share both.
#[derive(Clone, Default)]
pub struct Task {
    cancelled: Arc<AtomicBool>,
    sink: Option<Arc<ProgressSink>>,
}

impl Task {
    pub fn with_progress(sink: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { cancelled: Arc::default(), sink: Some(Arc::new(sink)) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Fails with [`ErrorCode::Cancelled`] once the caller has given up.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::new(ErrorCode::Cancelled, "The call was cancelled.")) } else { Ok(()) }
    }

    pub fn report(&self, message: impl Into<String>) {
        self.send(Progress { message: message.into(), count: None });
    }

    pub fn report_count(&self, message: impl Into<String>, done: usize, total: usize) {
        self.send(Progress { message: message.into(), count: Some((done, total)) });
    }

    pub fn send(&self, progress: Progress) {
        if let Some(sink) = &self.sink {
            sink(progress);
        }
    }
}
