//! Finds the .NET SDK and turns solutions into compiler command lines.
//!
//! MSBuild looks at each project file alone, which gives a `Record`. The records are then joined into a blueprint.
//! Every record knows what it read from the disk, so a change costs MSBuild only the projects that it touches.

mod assemble;
mod cache;
mod configuration;
mod driver;
mod framework;
mod global_json;
mod inputs;
mod load;
mod paths;
mod platform;
mod program;
mod record;
mod request;
mod schedule;
mod sdk;
mod solution_file;
mod stamp;

pub use inputs::{BuildInputs, ChangeKind, InputChange};
pub use load::{load, load_cached};
pub use program::{ProgramBuild, Recipe};
pub use request::{BuildProperties, LoadRequest, Loaded};
pub use sdk::Sdk;
pub use stamp::FileStamp;

fn load_failed(message: impl Into<String>) -> hone_model::Error {
    hone_model::Error::new(hone_model::ErrorCode::WorkspaceLoadFailed, message)
}
