//! Turns a panic into an error, and keeps recent internal errors for `get-error-details`.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use hone_model::{Error, ErrorCode, Result};
use jiff::Timestamp;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

const CAPACITY: usize = 100;
const LIFETIME: Duration = Duration::from_secs(60 * 60);
const MESSAGE_BYTES: usize = 12_000;

pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::internal(format_args!("Panic: {}", text.unwrap_or("no message"))))
    })
}

#[derive(Default)]
pub(crate) struct Crashes(Mutex<VecDeque<Crash>>);

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Crash {
    correlation_id: Uuid,
    #[schemars(with = "String")]
    failure_time: Timestamp,
    #[schemars(with = "String")]
    expires_at: Timestamp,
    tool_name: String,
    duration_milliseconds: u64,
    cancellation_requested: bool,
    exceptions: [Exception; 1],
    server_version: &'static str,
    operating_system: &'static str,
    processor_architecture: &'static str,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Exception {
    /// For a fault in the worker, this includes the exception's type and stack.
    message: String,
}

impl Crashes {
    pub fn record(&self, tool: &str, message: &str, duration: Duration, was_cancelled: bool) -> Uuid {
        let (correlation_id, now) = (Uuid::new_v4(), Timestamp::now());
        let mut crashes = self.0.lock();
        if crashes.len() == CAPACITY {
            crashes.pop_front();
        }
        crashes.push_back(Crash {
            correlation_id,
            failure_time: now,
            expires_at: now + LIFETIME,
            tool_name: tool.to_owned(),
            duration_milliseconds: duration.as_millis() as u64,
            cancellation_requested: was_cancelled,
            exceptions: [Exception { message: message[..message.floor_char_boundary(MESSAGE_BYTES)].to_owned() }],
            server_version: crate::VERSION,
            operating_system: std::env::consts::OS,
            processor_architecture: std::env::consts::ARCH,
        });
        correlation_id
    }

    pub fn find(&self, id: Uuid) -> Result<Crash> {
        let is_wanted = |crash: &&Crash| crash.correlation_id == id && Timestamp::now() < crash.expires_at;
        self.0.lock().iter().find(is_wanted).cloned().ok_or_else(|| {
            Error::new(
                ErrorCode::ErrorDetailsUnavailable,
                "This server holds no error with that id, or it has expired.",
            )
        })
    }
}
