//! Every operation of a commit, and of its recovery, is cut short in turn.

use std::io;
use std::ops::RangeBounds;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::model_disk::Model;
use super::support::Files;
use super::{EXCHANGE_MODES, Rig, new, old};
use crate::{Applied, CommitError, RecoveryState};

/// Runs `work` while the operations numbered `failing` fail. `None` if it needed too few to meet a fault.
fn with_faults<T>(rig: &Rig, failing: impl RangeBounds<usize> + Send + 'static, work: impl FnOnce() -> T) -> Option<T> {
    let met = Arc::new(AtomicBool::new(false));
    let (flag, mut numbers) = (met.clone(), 0..);
    rig.disk.set_hook(move |_| {
        if failing.contains(&numbers.next().unwrap()) {
            flag.store(true, Ordering::Relaxed);
            return Err(io::Error::other("injected fault"));
        }
        Ok(())
    });
    let outcome = work();
    rig.disk.heal();
    met.load(Ordering::Relaxed).then_some(outcome)
}

/// Stops `work` dead at each operation in turn, from `start`, and hands `then` the disk as it was left.
fn at_each_stop<T>(rig: &Rig, start: &Model, work: impl Fn() -> T, mut then: impl FnMut(T, Model)) -> usize {
    for stop in 0.. {
        rig.disk.load(start.clone());
        let Some(outcome) = with_faults(rig, stop.., &work) else { return stop };
        let left = rig.disk.model().clone();
        then(outcome, left);
    }
    unreachable!()
}

/// Nothing unsynced survives, everything does, and then seeded mixtures.
fn power_losses(model: &Model, mixtures: usize, random: &mut fastrand::Rng) -> Vec<Model> {
    let extremes = [false, true].map(|survives| model.clone().after_power_loss(|| survives));
    extremes.into_iter().chain((0..mixtures).map(|_| model.clone().after_power_loss(|| random.bool()))).collect()
}

/// What the caller was told must come true.
fn promised(outcome: &Result<Applied, CommitError>) -> Option<Files> {
    match outcome {
        Ok(_) => Some(new()),
        Err(CommitError::PreparationFailed(_) | CommitError::FailedAndRestored(_)) => Some(old()),
        Err(CommitError::FailedNotRestored { .. }) => None,
        Err(other) => panic!("{other}"),
    }
}

#[track_caller]
fn assert_recovers(rig: &Rig, promised: Option<&Files>) {
    let reports = rig.recover();
    assert!(reports.iter().all(|report| !report.is_unresolved()), "{reports:?}");
    let whole = if rig.site.files() == new() { new() } else { old() };
    rig.site.assert_settled(promised.unwrap_or(&whole));

    // What recovery reported is itself durable.
    let lost = rig.disk.model().clone().after_power_loss(|| false);
    if !reports.is_empty() {
        rig.disk.load(lost);
        rig.site.assert_settled(&whole);
    }
}

fn for_each_rig(test: impl Fn(&Rig, &Model, &mut fastrand::Rng)) {
    for &can_exchange in EXCHANGE_MODES {
        let rig = Rig::new(can_exchange);
        let start = rig.disk.model().clone();
        test(&rig, &start, &mut fastrand::Rng::with_seed(7));
    }
}

#[test]
fn one_failed_operation_leaves_all_old_or_all_new_without_recovery() {
    for_each_rig(|rig, start, _| {
        let mut restored = 0;
        for failing in 0.. {
            rig.disk.load(start.clone());
            let Some(outcome) = with_faults(rig, failing..=failing, || rig.commit()) else { break };
            restored += usize::from(matches!(outcome, Err(CommitError::FailedAndRestored(_))));
            if outcome.is_err() {
                rig.site.assert_settled(&old());
            }
            assert_recovers(rig, Some(&promised(&outcome).unwrap()));
        }
        assert!(restored >= 8, "{restored}");
    });
}

#[test]
fn power_is_lost_at_each_operation_of_a_commit() {
    for_each_rig(|rig, start, random| {
        let operations = at_each_stop(
            rig,
            start,
            || rig.commit(),
            |outcome, left| {
                for lost in power_losses(&left, 8, random) {
                    rig.disk.load(lost);
                    assert_recovers(rig, promised(&outcome).as_ref());
                }
            },
        );
        assert!(operations > 30, "{operations}");

        let finished = rig.disk.model().clone();
        rig.disk.load(finished.after_power_loss(|| false));
        rig.site.assert_settled(&new());
    });
}

#[test]
fn power_is_lost_at_each_operation_of_the_rollback_after_each_failure() {
    for_each_rig(|rig, start, random| {
        'failures: for failing in 0.. {
            for stop in failing + 2.. {
                rig.disk.load(start.clone());
                let reached = Arc::new(std::sync::atomic::AtomicUsize::new(0));
                let count = reached.clone();
                rig.disk.set_hook(move |_| match count.fetch_add(1, Ordering::Relaxed) {
                    number if number == failing || number >= stop => Err(io::Error::other("injected fault")),
                    _ => Ok(()),
                });
                let outcome = rig.commit();
                let left = rig.disk.model().clone();
                rig.disk.load(left.after_power_loss(|| random.bool()));
                assert_recovers(rig, promised(&outcome).as_ref());
                match reached.load(Ordering::Relaxed) {
                    operations if operations <= failing => break 'failures,
                    operations if operations <= stop => break,
                    _ => {}
                }
            }
        }
    });
}

#[test]
fn recovery_is_itself_cut_short_at_each_operation() {
    for_each_rig(|rig, start, random| {
        at_each_stop(
            rig,
            start,
            || rig.commit(),
            |outcome, killed| {
                let promised = promised(&outcome);
                // After a kill, what the commit left unsynced is still at risk during recovery.
                for crashed in [killed.clone().after_power_loss(|| random.bool()), killed] {
                    at_each_stop(
                        rig,
                        &crashed,
                        || rig.recover(),
                        |_, left| {
                            rig.disk.load(left.after_power_loss(|| random.bool()));
                            assert_recovers(rig, promised.as_ref());
                        },
                    );
                }
            },
        );
    });
}

#[test]
fn one_failed_operation_in_recovery_is_reported_and_retried() {
    for_each_rig(|rig, start, _| {
        let mut incomplete = 0;
        at_each_stop(
            rig,
            start,
            || rig.commit(),
            |outcome, killed| {
                for failing in 0.. {
                    rig.disk.load(killed.clone());
                    let Some(reports) = with_faults(rig, failing..=failing, || rig.recover()) else { break };
                    for report in reports {
                        assert!(report.message.unwrap().contains("injected fault"));
                        incomplete += usize::from(report.state == RecoveryState::RecoveryIncomplete);
                    }
                    assert_recovers(rig, promised(&outcome).as_ref());
                }
            },
        );
        assert!(incomplete > 100, "{incomplete}");
    });
}

#[test]
fn a_disk_that_fills_up_at_any_write_leaves_all_old() {
    for_each_rig(|rig, start, _| {
        // The journal and three siblings. Undoing any of them needs no space.
        for room in 0..4 {
            rig.disk.load(start.clone());
            let mut writes = 0..;
            rig.disk.set_hook(move |operation| {
                match operation.starts_with("write") && writes.next().unwrap() >= room {
                    true => Err(io::ErrorKind::StorageFull.into()),
                    false => Ok(()),
                }
            });
            let Err(CommitError::PreparationFailed(cause)) = rig.commit() else { panic!("room for {room}") };
            assert_eq!(cause.error.kind(), io::ErrorKind::StorageFull);
            rig.site.assert_settled(&old());
        }
    });
}
