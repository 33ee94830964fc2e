//! What each `actionId` stands for. This lives in the host, since the worker may be gone before the id is used.

use std::sync::Arc;
use std::time::Instant;

use hone_plugin::model::reply::DocumentRef;
use hone_plugin::model::{Error, ErrorCode, Result, Snapshot};
use hone_plugin::roslyn::Offer;
use hone_plugin::{Context, MutationCandidate};
use indexmap::IndexMap;
use parking_lot::Mutex;
use uuid::Uuid;

/// Past this many, the oldest ids expire early.
const CAPACITY: usize = 50_000;

pub(super) enum Action {
    Listed { file: DocumentRef, title: String, offer: Offer },
    Prepared(MutationCandidate),
}

struct Reference {
    snapshot: Snapshot,
    expires: Instant,
    action: Arc<Action>,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct References(Mutex<IndexMap<Uuid, Reference>>);

impl References {
    pub fn add(&self, action: Action, context: &Context<'_>) -> Uuid {
        let (id, now, mut references) = (Uuid::new_v4(), Instant::now(), self.0.lock());
        let surplus = if references.len() < CAPACITY { 0 } else { CAPACITY / 10 };
        let dropped = references.partition_point(|_, reference| reference.expires <= now).max(surplus);
        if dropped > 0 {
            references.drain(..dropped);
        }
        let expires = now + context.settings().code_action_reference_lifetime;
        references.insert(id, Reference { snapshot: context.snapshot(), expires, action: Arc::new(action) });
        id
    }

    pub fn get(&self, id: Uuid, context: &Context<'_>) -> Result<Arc<Action>> {
        let references = self.0.lock();
        let Some(reference) = references.get(&id).filter(|reference| reference.expires > Instant::now()) else {
            return Err(Error::new(ErrorCode::ActionExpired, "That actionId is unknown, used or expired."));
        };
        // Starting a transaction changes no text, so what was listed before it still holds.
        let state = |snapshot| Snapshot { transaction_revision: None, ..snapshot };
        if state(reference.snapshot) != state(context.snapshot()) {
            let message = "That action was listed for another snapshot. List the code actions again.";
            return Err(Error::new(ErrorCode::SnapshotMismatch, message));
        }
        Ok(reference.action.clone())
    }

    pub fn consume(&self, id: Uuid) {
        self.0.lock().shift_remove(&id);
    }
}
