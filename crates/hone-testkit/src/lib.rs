//! The SDK, fixtures and MCP client that tests and development tasks share.

mod fixture;
mod hone;
pub mod oracle;
pub mod processes;
mod reference;
mod sdk;
mod server;

pub use fixture::Fixture;
pub use hone::{Hone, Outcome};
pub use reference::tool_reference;
pub use sdk::{other_sdk, sdk};
pub use server::{Client, Protocol, Server};
