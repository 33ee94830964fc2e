//! The worker's requests and responses. Each has a C# twin of the same name and fields under `worker/`.

mod actions;
mod details;
mod diagnostics;
mod facts;
mod flow;
mod plugins;
mod projects;
mod refactoring;
mod symbols;
mod workspaces;

pub use actions::*;
pub use details::*;
pub use diagnostics::*;
pub use facts::*;
pub use flow::*;
pub use plugins::*;
pub use projects::*;
pub use refactoring::*;
pub use symbols::*;
pub use workspaces::*;

/// Ties a request type to its response, and to the C# record of the same name.
macro_rules! request {
    ($request:ident $(<$lifetime:lifetime>)? -> $response:ty) => {
        impl$(<$lifetime>)? $crate::Request for $request$(<$lifetime>)? {
            const NAME: &'static str = stringify!($request);
            type Response = $response;
        }
    };
}
use request;
