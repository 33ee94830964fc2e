//! The Roslyn worker: its source, build, life cycle and typed client.
//!
//! The worker is a cache of the host's [`Solution`](hone_model::Solution). A request names a solution by its
//! fingerprint and the worker asks for whatever it lacks, so the process can be killed at any moment.

mod build;
mod connection;
mod generators;
mod platform;
mod pull;
pub mod requests;
mod worker;

pub use build::{Program, WorkerBuild, compile_strictly};
pub use platform::can_confine;
pub use pull::Output;
pub use worker::{Callback, IDLE_LIMIT, Request, Worker};
