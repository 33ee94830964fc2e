//! One tool call, and the checks that open a workspace to it.

use std::sync::Arc;
use std::time::Duration;

use hone_model::reply::ReplyFormat;
use hone_model::{Error, ErrorCode, Result, Snapshot, Task, WorkspaceSelector};
use serde::Deserialize;

use crate::workspace::{Access, Lease, Slot, View, Workspace};
use crate::{Caller, Host, Lifetime};

/// The arguments that the host adds to tools.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Common {
    pub workspace: Option<WorkspaceSelector>,
    pub expected_snapshot: Option<Snapshot>,
    pub offset: usize,
}

pub(crate) struct Call<'a> {
    pub host: &'a Host,
    pub caller: &'a Caller<'a>,
    pub common: Common,
}

/// A leased workspace.
pub(crate) struct Session {
    pub workspace: Arc<Workspace>,
    _lease: Lease,
}

impl Call<'_> {
    pub fn task(&self) -> &Task {
        &self.caller.task
    }

    pub fn format(&self) -> ReplyFormat {
        self.host.config.reply_format
    }

    pub fn slot(&self) -> Result<Arc<Slot>> {
        self.host.workspaces.select(self.common.workspace.as_ref())
    }

    pub fn wait_for(&self, slot: &Arc<Slot>) -> Result<Arc<Workspace>> {
        let config = &self.host.config;
        slot.wait(self.task(), (config.lifetime == Lifetime::Server).then_some(config.load_patience))
    }

    pub fn lease(&self, access: Access) -> Result<Session> {
        self.lease_within(self.wait_for(&self.slot()?)?, access, Duration::ZERO)
    }

    pub fn lease_within(&self, workspace: Arc<Workspace>, access: Access, patience: Duration) -> Result<Session> {
        let lease = workspace.lease(access, patience)?;
        if !self.host.workspaces.loaded().iter().any(|open| Arc::ptr_eq(open, &workspace)) {
            return Err(Error::new(ErrorCode::WorkspaceNotOpen, "The workspace was closed."));
        }
        Ok(Session { workspace, _lease: lease })
    }

    /// A lease for working on the transaction, which no other workspace may own.
    pub fn lease_for_transaction(&self, access: Access) -> Result<Session> {
        if !self.host.config.mode.allows_mutation() {
            return Err(Error::new(ErrorCode::SourceMutationDisabled, "This server is inspection-only."));
        }
        let session = self.lease(access)?;
        self.host.transaction_slot.check(&session.workspace.address)?;
        Ok(session)
    }

    /// A view whose transaction is open, free of conflict and at the expected snapshot.
    pub fn sound_transaction(&self, session: &Session) -> Result<View> {
        let view = session.workspace.view(self.task())?;
        view.check_current()?;
        view.active_transaction()?;
        view.check_snapshot(self.common.expected_snapshot)?;
        Ok(view)
    }
}
