//! Workspaces, freshness, transactions and policy.
//!
//! The engine is synchronous, never prints, and knows nothing of MCP or terminals.

mod caller;
mod config;

pub use caller::{Answer, Approver, Caller, Choice, Prompt, PublishedTool, Reply};
pub use config::{
    CommitValidation, Config, ExternalDocumentPolicy, GeneratedSourcePolicy, Lifetime, OperationalMode,
    OutputSchemaMode, ToolSet,
};

pub mod wire;
