//! A process has one transaction at a time, whichever workspace it is in.

use std::sync::Arc;

use hone_model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use uuid::Uuid;

use crate::workspace::Address;

#[derive(Default)]
pub(crate) struct TransactionSlot(Mutex<Option<Arc<Address>>>);

impl TransactionSlot {
    pub fn owner(&self) -> Option<Uuid> {
        self.0.lock().as_ref().map(|owner| owner.id)
    }

    /// Fails if another workspace holds the slot.
    pub fn check(&self, workspace: &Address) -> Result<()> {
        check(self.0.lock().as_deref(), workspace)
    }

    pub fn take(&self, workspace: &Arc<Address>) -> Result<()> {
        let mut owner = self.0.lock();
        check(owner.as_deref(), workspace)?;
        *owner = Some(workspace.clone());
        Ok(())
    }

    pub fn release(&self) {
        *self.0.lock() = None;
    }
}

fn check(owner: Option<&Address>, workspace: &Address) -> Result<()> {
    let Some(owner) = owner.filter(|owner| owner.id != workspace.id) else { return Ok(()) };
    let message = format!("The one transaction of this server is open in {}.", owner.name());
    Err(Error::new(ErrorCode::TransactionOwnedByWorkspace, message))
}
