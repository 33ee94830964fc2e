//! An editor saves a target while a commit is under way. Its save always survives.

use std::{fs, io};

use super::support::Files;
use super::{EXCHANGE_MODES, Rig, old};
use crate::{CommitError, RecoveryState};

enum Event {
    Save(&'static str, &'static str),
    Fail,
    Die,
}

/// Commits, with each event happening just before the next operation whose description starts with its cue.
fn commit_with(can_exchange: bool, script: Vec<(&'static str, Event)>) -> (Rig, CommitError) {
    let rig = Rig::new(can_exchange);
    let (root, mut script, mut dead) = (rig.site.root.clone(), script.into_iter().peekable(), false);
    rig.disk.set_hook(move |operation| {
        match script.next_if(|(cue, _)| operation.starts_with(cue)) {
            Some((_, Event::Save(path, text))) => fs::write(root.join(path), text).unwrap(),
            Some((_, Event::Fail)) => return Err(io::Error::other("injected fault")),
            Some((_, Event::Die)) => dead = true,
            None => {}
        }
        if dead { Err(io::Error::other("dead")) } else { Ok(()) }
    });
    let error = rig.commit().unwrap_err();
    rig.disk.heal();
    (rig, error)
}

fn old_with(path: &str, text: &str) -> Files {
    let mut tree = old();
    if path.starts_with("made/") {
        tree.extend(["made/", "made/deep/"].map(|directory| (directory.to_owned(), String::new())));
    }
    tree.insert(path.to_owned(), text.to_owned());
    tree
}

#[test]
fn a_save_before_the_swap_is_a_conflict_and_survives() {
    for &can_exchange in EXCHANGE_MODES {
        let mut cases = vec![
            ("sync-directory recovery", "sub/b.cs", "saved"),
            ("rename-to a.cs", "sub/b.cs", "saved"),
            // In the last instant: after the final comparison, before the rename.
            ("move-aside gone.cs", "gone.cs", "saved"),
            ("rename-to c.cs", "made/deep/c.cs", "saved"),
        ];
        if can_exchange {
            cases.extend([("rename-to b.cs", "sub/b.cs", "saved"), ("rename-to a.cs", "a.cs", "")]);
        }
        for (cue, path, text) in cases {
            let (rig, error) = commit_with(can_exchange, vec![(cue, Event::Save(path, text))]);
            assert!(
                matches!(&error, CommitError::Conflict { path: found, .. } if found.ends_with(path)),
                "{cue}: {error}"
            );
            rig.site.assert_settled(&old_with(path, text));
        }
    }
}

#[cfg(unix)]
#[test]
fn recovery_puts_back_a_save_that_a_crash_left_in_the_sibling() {
    let (rig, _) =
        commit_with(true, vec![("rename-to a.cs", Event::Save("a.cs", "saved")), ("rename-to b.cs", Event::Die)]);
    assert_eq!(rig.site.files()["a.cs"], "new a");
    assert_eq!(rig.recover()[0].state, RecoveryState::Restored);
    rig.site.assert_settled(&old_with("a.cs", "saved"));
}

#[test]
fn a_save_after_the_swap_outlives_the_rollback() {
    for &can_exchange in EXCHANGE_MODES {
        let mut scripts = vec![vec![("rename-to b.cs", Event::Save("a.cs", "saved")), ("rename-to c.cs", Event::Fail)]];
        if can_exchange {
            scripts.push(vec![("rename-to c.cs", Event::Fail), ("rename-to a.cs", Event::Save("a.cs", "saved"))]);
        }
        for script in scripts {
            let (rig, error) = commit_with(can_exchange, script);
            assert!(
                matches!(&error, CommitError::FailedNotRestored { problem, .. } if problem.contains("a.cs")),
                "{error}"
            );
            assert_eq!(rig.site.files(), old_with("a.cs", "saved"));
            assert_eq!(rig.site.store.list().unwrap()[0].state, RecoveryState::RecoveryConflict);
        }
    }
}

#[test]
fn a_save_between_a_crash_and_its_recovery_is_left_alone() {
    for &can_exchange in EXCHANGE_MODES {
        let (rig, _) = commit_with(can_exchange, vec![("rename-to b.cs", Event::Die)]);
        fs::write(rig.site.root.join("gone.cs"), "saved").unwrap();
        assert_eq!(rig.recover()[0].state, RecoveryState::RecoveryConflict);
        assert_eq!(rig.site.files(), old_with("gone.cs", "saved"));
    }
}

#[cfg(unix)]
#[test]
fn of_two_saves_around_the_swap_neither_is_lost() {
    let script =
        vec![("rename-to a.cs", Event::Save("a.cs", "first")), ("rename-to b.cs", Event::Save("a.cs", "second"))];
    let (rig, error) = commit_with(true, script);
    let CommitError::FailedNotRestored { commit_id, .. } = error else { panic!("{error}") };
    let store = crate::Store::open(rig.site.store.directory(), &[]).unwrap();
    let saved = store.keep_current_files(&commit_id).unwrap();
    assert_eq!(fs::read_to_string(saved.join("displaced/a.cs")).unwrap(), "first");
    rig.site.assert_settled(&old_with("a.cs", "second"));
}
