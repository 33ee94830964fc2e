//! The SDK, fixtures and MCP client that tests and development tasks share.

mod fixture;
mod sdk;

pub use fixture::Fixture;
pub use sdk::sdk;
