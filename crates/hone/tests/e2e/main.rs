//! Tests that drive the built binary, as an MCP client or from a shell.

mod actions;
mod actions_catalog;
mod approval;
mod cli;
mod diagnostics;
mod diagnostics_rules;
mod flow;
mod freshness;
mod full_format;
mod gate;
mod listings;
mod malformed;
mod model;
mod navigation;
mod oracle;
mod plugin_authoring;
mod plugin_containment;
mod plugin_linked;
mod plugin_loading;
mod policy;
mod protocol;
mod published;
mod receipt;
mod recovery;
mod refactor;
mod repositories;
mod sdks;
mod settings;
mod setup;
mod transaction;
mod transaction_kit;
mod workflow;
mod workspace;

use hone_testkit::Fixture;

/// A copy of the sample solution.
fn shop() -> Fixture {
    Fixture::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/shop"))
}
