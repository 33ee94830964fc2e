//! Shared and exclusive access to a workspace. Contention is refused, not queued.

use std::sync::Arc;
use std::time::Duration;

use hone_model::{Error, ErrorCode, Result};
use parking_lot::{Condvar, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Shared,
    Exclusive,
}

pub(super) struct Leases {
    /// Each shared lease takes one of these; an exclusive one takes them all.
    capacity: usize,
    free: Mutex<usize>,
    released: Condvar,
}

#[must_use]
pub(crate) struct Lease {
    leases: Arc<Leases>,
    taken: usize,
}

impl Leases {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, free: Mutex::new(capacity), released: Condvar::new() })
    }

    pub fn acquire(self: &Arc<Self>, access: Access, patience: Duration) -> Result<Lease> {
        let taken = if access == Access::Shared { 1 } else { self.capacity };
        let mut free = self.free.lock();
        self.released.wait_while_for(&mut free, |free| *free < taken, patience);
        *free = free
            .checked_sub(taken)
            .ok_or_else(|| Error::new(ErrorCode::WorkspaceBusy, "Another call is using the workspace."))?;
        Ok(Lease { leases: self.clone(), taken })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *self.leases.free.lock() += self.taken;
        self.leases.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::Access::{Exclusive, Shared};
    use super::*;

    #[test]
    fn a_lease_is_granted_only_beside_those_it_can_share_with() {
        for (held, wanted, is_granted) in [
            (&[Shared][..], Shared, true),
            (&[Shared, Shared], Shared, false),
            (&[Shared], Exclusive, false),
            (&[Exclusive], Shared, false),
            (&[Exclusive], Exclusive, false),
        ] {
            let leases = Leases::new(2);
            let acquire = |access| leases.acquire(access, Duration::ZERO);
            let holders: Vec<_> = held.iter().map(|&access| acquire(access).unwrap()).collect();
            assert_eq!(acquire(wanted).is_ok(), is_granted, "{wanted:?} beside {held:?}");
            drop(holders);
            assert!(acquire(wanted).is_ok());
        }
    }
}
