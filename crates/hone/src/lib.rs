//! Compiler-exact answers and safe changes for C# solutions, over MCP and at the terminal.
//!
//! The `hone` binary is one call to [`run`]. A binary of your own can make that call with plugins:
//!
//! ```no_run
//! use hone_plugin::{Plugin, Registry};
//!
//! struct Mine;
//!
//! impl Plugin for Mine {
//!     fn id(&self) -> &str {
//!         "mine"
//!     }
//!
//!     fn configure(&self, _registry: &mut Registry) {}
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     hone::run(vec![Box::new(Mine)])
//! }
//! ```

mod cli;
mod engine;
mod harness;
mod mcp;
mod settings;

use std::process::ExitCode;

use hone_plugin::Plugin;

pub use self::harness::Harness;

/// Runs the command that this process was started with. `plugins` add their tools to the bundled ones.
pub fn run(plugins: Vec<Box<dyn Plugin>>) -> ExitCode {
    let bundled: Box<dyn Plugin> = Box::new(hone_tools::Bundled);
    cli::run([bundled].into_iter().chain(plugins).collect())
}
