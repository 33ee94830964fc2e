//! Tests that drive the built binary, as an MCP client or from a shell.

mod approval;
mod cli;
mod malformed;
mod protocol;
mod published;
mod settings;
mod setup;

use hone_testkit::Fixture;

/// A copy of the sample solution.
fn shop() -> Fixture {
    Fixture::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/shop"))
}
