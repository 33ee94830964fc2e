//! Finds the .NET SDK and turns solutions into compiler command lines.

mod platform;
mod sdk;
mod stamp;

pub use sdk::Sdk;
pub use stamp::FileStamp;
