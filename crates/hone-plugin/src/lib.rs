//! The traits and contexts that Hone's tools are written against.
//!
//! A [`Plugin`] registers tools. A [`QueryTool`] reads a [`Context`] and returns a typed result. A [`MutationTool`]
//! returns a [`MutationCandidate`], which the host validates and stages; no tool writes a file. The request and
//! result types give the tool its schemas, so each tool is defined once for MCP, the command line and the reference.
//!
//! ```
//! use hone_plugin::model::{Change, DocumentSelector, Result};
//! use hone_plugin::{Context, MutationCandidate, MutationTool, Plugin, Registry};
//!
//! #[derive(Default)]
//! struct DeleteFile;
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Request {
//!     /// Doc comments describe arguments to the model.
//!     document: DocumentSelector,
//! }
//!
//! impl MutationTool for DeleteFile {
//!     type Request = Request;
//!
//!     fn run(&self, request: Request, context: &Context<'_>) -> Result<MutationCandidate> {
//!         let file = context.resolve_document(&request.document)?.document;
//!         let changes = vec![Change::Delete { path: file.path.clone() }];
//!         Ok(MutationCandidate::new(context.solution(), changes, format!("Delete {}", file.display_path)))
//!     }
//! }
//!
//! struct Mine;
//!
//! impl Plugin for Mine {
//!     fn id(&self) -> &str {
//!         "mine"
//!     }
//!
//!     fn configure(&self, registry: &mut Registry) {
//!         registry
//!             .add_mutation_tool::<DeleteFile>()
//!             .with_name("delete-file")
//!             .with_title("Delete File")
//!             .with_description("Stages deleting a source file.")
//!             .is_destructive();
//!     }
//! }
//! ```
//!
//! `hone::run(vec![Box::new(Mine)])` is then a whole Hone with that tool, and `hone::Harness` runs it in a test.
//! `hone plugin new NAME --lang rust` writes a crate that does both.
//!
//! - [`model`] has the solution, text, selectors, errors, and the [shapes](model::reply) that follow the reply format.
//! - [`index`] answers questions about symbols; start at [`Context::index`].
//! - [`roslyn`] has the facts that the index holds, and the requests for [`index::Index::ask`].
//!
//! A handler is synchronous, and several may run at once. An `Err` reaches the caller with its code. A panic or an
//! [internal](model::Error::internal) error costs that call, as `PluginFailed`. Standard output carries the MCP
//! stream, so never print to it.

mod candidate;
mod context;
mod limit;
mod registry;

pub use candidate::{CodeActionKind, CodeActionOrigin, MutationCandidate};
pub use context::{Context, Invocation, Settings};
pub use hone_roslyn::requests::Provider;
pub use limit::Limit;
pub use registry::{
    Handler, MutationTool, Plugin, QueryTool, Registry, Reply, Schema, Tool, input_schema_of, output_schema_of,
    parse_arguments,
};
pub use {hone_index as index, hone_model as model, hone_roslyn::requests as roslyn, schemars, serde};
