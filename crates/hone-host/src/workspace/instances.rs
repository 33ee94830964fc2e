//! Tells other Hone processes that this one has a workspace open, and learns the same of them. Advice only.
//!
//! For each workspace, an instance holds a lock on `<instance>_<workspace>.lock` for as long as it lives, and
//! describes itself in a `.json` file of the same name.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hone_model::reply::{Diagnostic, Severity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Address, WorkspaceState};

const DIRECTORY: &str = ".vs/hone/instances";

pub(super) static THIS_INSTANCE: LazyLock<Uuid> = LazyLock::new(Uuid::new_v4);

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Instance {
    pub instance_id: Uuid,
    pub loaded_path: String,
    pub workspace_root: String,
    pub workspace_state: WorkspaceState,
    pub transaction_revision: Option<u32>,
    pub commit_id: Option<String>,
    pub commit_phase: Option<String>,
}

#[derive(Default)]
pub(super) struct Presence {
    /// The lock and its path, once this instance has announced itself.
    held: Option<(File, PathBuf)>,
    announced: Option<Instance>,
    failure: Option<io::Error>,
}

impl Presence {
    pub fn is_announced(&self) -> bool {
        self.announced.is_some()
    }

    pub fn announce(&mut self, address: &Address, instance: Instance) {
        // Cleaning the repository removes the files from under a live instance.
        if self.announced.as_ref() != Some(&instance) || self.held.as_ref().is_none_or(|(_, path)| !path.exists()) {
            self.failure = self.write(address, &instance).err();
            self.announced = Some(instance);
        }
    }

    fn write(&mut self, address: &Address, instance: &Instance) -> io::Result<()> {
        let root = &address.location.root;
        let path = root.join(DIRECTORY).join(format!("{}_{}.lock", instance.instance_id, address.id));
        if self.held.is_none() || !path.exists() {
            hone_commit::control_directory(root).map_err(io::Error::other)?;
            fs::create_dir_all(root.join(DIRECTORY))?;
            let lock = File::create(&path)?;
            lock.lock()?;
            self.held = Some((lock, path.clone()));
        }
        fs::write(path.with_extension("new"), serde_json::to_vec(instance)?)?;
        fs::rename(path.with_extension("new"), path.with_extension("json"))
    }

    pub fn withdraw(&mut self) {
        if let Some((lock, path)) = self.held.take() {
            drop(lock);
            remove(&path);
        }
    }

    /// The other live instances, and warnings about them. What dead ones left is removed.
    pub fn others(&self, root: &Path) -> (Vec<Instance>, Vec<Diagnostic>) {
        let warning = |id, message: String| Diagnostic::new(id, Severity::Warning, message, None);
        let unavailable = |error: &io::Error| {
            let message = format!("Hone instances cannot see each other in {DIRECTORY}: {error}.");
            warning("WorkspaceInstanceStatusUnavailable", message)
        };
        let (mut instances, mut warnings) = (Vec::new(), Vec::from_iter(self.failure.iter().map(unavailable)));
        let paths: Vec<_> = match fs::read_dir(root.join(DIRECTORY)) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(error) if error.kind() == ErrorKind::NotFound || !warnings.is_empty() => Vec::new(),
            Err(error) => return (instances, vec![unavailable(&error)]),
        };
        for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
            let id = path.file_stem().and_then(|stem| stem.to_str()?.split_once('_')?.0.parse::<Uuid>().ok());
            match id.filter(|&id| id != *THIS_INSTANCE).map_or(Ok(None), |_| read_if_live(path)) {
                Ok(instance) => instances.extend(instance),
                Err(error) => {
                    let message = format!("Cannot read the status of a live instance, {}: {error}.", path.display());
                    warnings.push(warning("WorkspaceInstanceStatusUnreadable", message));
                }
            }
        }
        instances.sort_by_key(|instance| instance.instance_id);
        if !instances.is_empty() {
            let message = format!(
                "{} other Hone instance(s) have this workspace open. Only query it until it is agreed who may write.",
                instances.len()
            );
            warnings.push(warning("WorkspaceInUse", message));
        }
        (instances, warnings)
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.withdraw();
    }
}

fn read_if_live(path: &Path) -> io::Result<Option<Instance>> {
    let read = || match File::open(path.with_extension("lock"))?.try_lock_shared() {
        Ok(()) => Ok(None),
        Err(TryLockError::WouldBlock) => Ok(Some(serde_json::from_slice(&fs::read(path)?)?)),
        Err(TryLockError::Error(error)) => Err(error),
    };
    let instance = read().or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })?;
    if instance.is_none() {
        remove(path);
    }
    Ok(instance)
}

/// What cannot be removed now is removed by the next reader.
fn remove(path: &Path) {
    for extension in ["json", "new", "lock"] {
        let _ = fs::remove_file(path.with_extension(extension));
    }
}
