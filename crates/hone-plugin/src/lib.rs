//! The traits and contexts that Hone's tools are written against.
//!
//! A [`Plugin`] registers tools. A [`QueryTool`] reads a [`Context`] and returns a typed result. A [`MutationTool`]
//! returns a [`MutationCandidate`], which the host validates and stages; no tool writes a file. The request and
//! result types give the tool its schemas, so each tool is defined once for MCP, the command line and the reference.

mod candidate;
mod context;
mod limit;
mod registry;

pub use candidate::{CodeActionKind, CodeActionOrigin, MutationCandidate, Provider};
pub use context::{Context, Invocation, Settings};
pub use limit::Limit;
pub use registry::{
    Handler, MutationTool, Plugin, QueryTool, Registry, Reply, Tool, input_schema_of, output_schema_of,
};
pub use {hone_index as index, hone_model as model, hone_roslyn::requests as roslyn, schemars, serde};
