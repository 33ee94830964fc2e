//! Tests that stand between the engine and the disk.

mod faults;
mod model_disk;
mod records;
mod saves;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::sync::Arc;

use model_disk::ModelDisk;
use support::{Files, Site, commit, files};

use crate::{Applied, CommitError, RecoveryRecord};

fn old() -> Files {
    files(&[("a.cs", "old a"), ("gone.cs", "old gone"), ("same.cs", "same"), ("sub/", ""), ("sub/b.cs", "old b")])
}

fn new() -> Files {
    let created = [("made/", ""), ("made/deep/", ""), ("made/deep/c.cs", "new c")];
    let mut tree = files(&[("a.cs", "new a"), ("same.cs", "same"), ("sub/", ""), ("sub/b.cs", "new b")]);
    tree.extend(files(&created));
    tree
}

/// A site at `old`, whose store writes through a [`ModelDisk`].
struct Rig {
    site: Site,
    disk: Arc<ModelDisk>,
}

impl Rig {
    fn new(can_exchange: bool) -> Self {
        let mut site = Site::new(&old());
        let disk = Arc::new(ModelDisk::new(vec![site.root.clone(), site.store.records.clone()], can_exchange));
        site.store.disk = disk.clone();
        Self { site, disk }
    }

    fn commit(&self) -> Result<Applied, CommitError> {
        commit(&self.site.root, &self.site.store, &old(), &new())
    }

    fn recover(&self) -> Vec<RecoveryRecord> {
        self.site.store.recover().unwrap()
    }
}

/// Whether this system exchanges files atomically, and the fallback in any case.
const EXCHANGE_MODES: &[bool] = if cfg!(unix) { &[true, false] } else { &[false] };
