//! The SDK, fixtures and MCP client that tests and development tasks share.
