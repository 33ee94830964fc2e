//! Crash-safe replacement of many files at once. `docs/crash-safety.md` gives the argument.
//!
//! Each stage of a commit is a type that the next one consumes: [`Plan`], [`Locked`], [`Applied`].
//!
//! ```
//! use hone_commit::{Change, Plan, Store};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (root, state_directory) = (scratch.path(), scratch.path().join("state"));
//! let store = Store::open(&state_directory, &[])?;
//! let blocked = store.recover()?.iter().any(|record| record.blocks(root));
//! assert!(!blocked);
//!
//! let change = Change::Create { path: root.join("a.txt"), new: b"text".to_vec(), mode_from: None };
//! let plan = Plan::new(root, &root.join("App.sln"), vec![change])?;
//! plan.lock(&store)?.apply(|commit_id, phase| println!("{commit_id}: {phase}"))?;
//! assert_eq!(std::fs::read(root.join("a.txt"))?, b"text");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Lets the unit tests share their helpers with the integration tests.
#[cfg(test)]
extern crate self as hone_commit;

mod commit;
mod content;
mod digest;
mod disk;
mod error;
mod journal;
mod lock;
mod plan;
mod platform;
mod record;
mod recovery;
mod resolve;
mod store;
#[cfg(test)]
mod tests;
mod tree;

pub use commit::{Applied, Locked, Phase};
pub use digest::{DIGEST_ALGORITHM, ReviewedFile, ReviewedProject, change_set_digest};
pub use error::{CommitError, ConflictKind, FileError, ResolveError};
pub use lock::control_directory;
pub use plan::{Change, Operation, Plan, PlannedFile};
pub use store::{Obstacle, RecoveryRecord, RecoveryState, Store};
