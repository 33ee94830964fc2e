use std::collections::VecDeque;
use std::sync::Arc;

use hone_model::{Document, Fingerprint};
use hone_roslyn::requests::{Analyzer, Diagnosis};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use uuid::Uuid;

/// Enough for every pass over a project as it is on disk, as staged, and in a candidate.
const KEPT_PER_PROJECT: usize = 16;

/// The result of one pass over one version of a project.
pub(super) struct Checked {
    /// Covers all that the result depends on.
    pub key: Fingerprint,
    /// The same, less the bodies. `None` for a result that no other can be derived from.
    pub lineage: Option<Fingerprint>,
    /// The project's files at the time, generated ones included.
    pub documents: Vec<Document>,
    pub diagnosis: Diagnosis,
    /// The run over a few files that this result was derived with. The next edit is likely to be in the same ones.
    pub part: Option<Diagnosis>,
}

#[derive(Default)]
pub(crate) struct Memory {
    pub(super) checked: Recent<Checked>,
    pub(super) analyzers: Recent<(Fingerprint, Arc<Vec<Analyzer>>)>,
}

/// Each project's most recently used values.
pub(super) struct Recent<T>(Mutex<FxHashMap<Uuid, VecDeque<Arc<T>>>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Recent<T> {
    pub fn find(&self, project: Uuid, is_wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let mut projects = self.0.lock();
        let values = projects.get_mut(&project)?;
        let found = values.remove(values.iter().position(|value| is_wanted(value))?)?;
        values.push_front(found.clone());
        Some(found)
    }

    pub fn add(&self, project: Uuid, value: T) -> Arc<T> {
        let (value, mut projects) = (Arc::new(value), self.0.lock());
        let values = projects.entry(project).or_default();
        values.push_front(value.clone());
        values.truncate(KEPT_PER_PROJECT);
        value
    }
}
