//! Workspaces, freshness, transactions and policy.
//!
//! The engine is synchronous, never prints, and knows nothing of MCP or terminals.

mod call;
mod caller;
mod catalog;
mod config;
mod crash;
mod dispatch;
mod envelope;
mod guide;
mod host;
mod idle;
mod platform;
mod plugins;
mod policy;
mod recovery;
mod tools;
mod transaction;
mod wire;
mod workspace;

pub use caller::{Answer, Approver, Caller, Choice, Prompt, PublishedTool, Reply};
pub use config::{
    CommitValidation, Config, ExternalDocumentPolicy, GeneratedSourcePolicy, Lifetime, OperationalMode,
    OutputSchemaMode, ToolSet,
};
pub use host::Host;
pub use plugins::PluginStatus;
pub use transaction::{FileDiff, Hunk, LineCounts};

/// The largest file that a workspace reads or a transaction writes.
pub const MAX_SOURCE_BYTES: u64 = 64 << 20;

const VERSION: &str = env!("CARGO_PKG_VERSION");
