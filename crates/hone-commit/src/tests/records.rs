//! What recovery does with the records that it finds.

use std::assert_matches;
use std::path::PathBuf;
use std::{fs, io};

use super::support::{Site, commit, files, read_tree};
use super::{Rig, new, old};
use crate::content::{Attributes, Content};
use crate::journal::{Entry, Journal};
use crate::{CommitError, Obstacle, RecoveryState, ResolveError, Store};

/// A site whose commit died with `gone.cs` deleted and `a.cs` replaced, and the path of its record.
fn crashed() -> (Site, PathBuf) {
    let Rig { mut site, disk } = Rig::new(cfg!(unix));
    let mut dead = false;
    disk.set_hook(move |operation| {
        dead |= operation == "rename-to b.cs";
        if dead { Err(io::Error::other("dead")) } else { Ok(()) }
    });
    commit(&site.root, &site.store, &old(), &new()).unwrap_err();
    site.store = Store::open(site.store.directory(), &[]).unwrap();
    let record = site.store.list().unwrap().remove(0).path;
    (site, record)
}

#[test]
fn listing_touches_nothing() {
    let (site, _) = crashed();
    let before = (site.files(), read_tree(site.store.directory()));
    let [record] = &site.store.list().unwrap()[..] else { panic!() };
    assert_eq!((record.state, record.live), (RecoveryState::Applying, false));
    assert_eq!(record.solution, Some(site.root.join("App.sln")));
    assert!(
        record.blocks(&site.root)
            && record.blocks(&site.root.join("sub"))
            && record.blocks(site.root.parent().unwrap())
    );
    assert!(!record.blocks(&site.root.with_file_name("root2")));
    assert_eq!((site.files(), read_tree(site.store.directory())), before);
}

#[test]
fn taking_the_lock_recovers_a_dead_commit_of_an_enclosing_root() {
    let (site, _) = crashed();
    commit(&site.root.join("sub"), &site.store, &files(&[("b.cs", "old b")]), &files(&[("b.cs", "later")])).unwrap();
    let mut expected = old();
    expected.insert("sub/b.cs".into(), "later".into());
    site.assert_settled(&expected);
}

#[test]
fn the_journal_alone_is_enough_to_restore() {
    let (site, _) = crashed();
    for sibling in site.files().keys().filter(|path| path.ends_with(".tmp")) {
        fs::remove_file(site.root.join(sibling)).unwrap();
    }
    assert_eq!(site.store.recover().unwrap()[0].state, RecoveryState::Restored);
    site.assert_settled(&old());
}

#[test]
fn a_conflict_is_kept_until_the_user_settles_it() {
    for put_back in [true, false] {
        let (site, _) = crashed();
        fs::write(site.root.join("a.cs"), "edited").unwrap();
        let mut expected = old();
        expected.insert("a.cs".into(), "edited".into());
        for reports in [site.store.recover(), site.store.list(), site.store.recover()] {
            let [report] = &reports.unwrap()[..] else { panic!() };
            assert_eq!(report.state, RecoveryState::RecoveryConflict);
            assert!(report.message.as_ref().unwrap().contains("a.cs") && report.blocks(&site.root));
            assert_eq!(site.files(), expected);
        }
        let refused = commit(&site.root, &site.store, &files(&[]), &files(&[("x.cs", "x")]));
        let Err(CommitError::RecoveryPending(records)) = refused else { panic!("{refused:?}") };

        if put_back {
            fs::write(site.root.join("a.cs"), "old a").unwrap();
            assert_eq!(site.store.recover().unwrap()[0].state, RecoveryState::Restored);
            site.assert_settled(&old());
        } else {
            let saved = read_tree(&site.store.keep_current_files(&records[0].commit_id).unwrap());
            let versions = ["old/a.cs", "new/a.cs", "old/gone.cs", "new/made/deep/c.cs"].map(|path| &saved[path]);
            assert_eq!(versions, ["old a", "new a", "old gone", "new c"]);
            site.assert_settled(&expected);
            assert_matches!(site.store.keep_current_files(&records[0].commit_id), Err(ResolveError::NotFound(_)));
        }
    }
}

#[test]
fn work_redone_by_hand_after_a_conflict_is_not_rolled_back() {
    let (site, _) = crashed();
    fs::write(site.root.join("a.cs"), "edited").unwrap();
    site.store.recover().unwrap();
    fs::write(site.root.join("sub/b.cs"), "new b").unwrap();
    assert_eq!(site.store.recover().unwrap()[0].state, RecoveryState::RecoveryConflict);
    assert_eq!(site.files()["sub/b.cs"], "new b");
}

#[test]
fn an_unreadable_record_is_reported_kept_and_blocks_every_root() {
    type Damage = fn(&mut Vec<u8>);
    let cases: [(Damage, _); 5] = [
        (|bytes| bytes[8] = 2, Obstacle::VersionUnsupported),
        (|bytes| *bytes.last_mut().unwrap() ^= 1, Obstacle::Malformed),
        (|bytes| bytes.truncate(20), Obstacle::Malformed),
        (|bytes| bytes.clear(), Obstacle::Malformed),
        (|bytes| *bytes = b"{}".to_vec(), Obstacle::Malformed),
    ];
    for (damage, obstacle) in cases {
        let (site, record) = crashed();
        let mut bytes = fs::read(&record).unwrap();
        damage(&mut bytes);
        fs::write(&record, &bytes).unwrap();
        let before = (site.files(), read_tree(site.store.directory()));

        let [report] = &site.store.recover().unwrap()[..] else { panic!() };
        assert_eq!((report.obstacle, &report.solution), (Some(obstacle), &None));
        assert!(report.blocks(&site.root.with_file_name("elsewhere")));
        assert_eq!((site.files(), read_tree(site.store.directory())), before);

        let saved = site.store.keep_current_files(&report.commit_id).unwrap();
        assert_eq!(fs::read(saved.join(record.file_name().unwrap())).unwrap(), bytes);
        site.assert_settled(&before.0);
    }
}

#[test]
fn a_record_outside_the_allowed_roots_is_untouched() {
    let (site, _) = crashed();
    let before = (site.files(), read_tree(site.store.directory()));
    let narrow = Store::open(site.store.directory(), &[site.root.join("sub")]).unwrap();
    let [report] = &narrow.recover().unwrap()[..] else { panic!() };
    assert_eq!((report.obstacle, &report.solution), (Some(Obstacle::OutsideAllowedRoots), &None));
    assert_matches!(narrow.keep_current_files(&report.commit_id), Err(ResolveError::OutsideAllowedRoots(_)));
    assert_eq!((site.files(), read_tree(site.store.directory())), before);

    Store::open(site.store.directory(), std::slice::from_ref(&site.root)).unwrap().recover().unwrap();
    site.assert_settled(&old());
}

#[test]
fn a_record_waits_for_a_root_that_is_away() {
    let (site, _) = crashed();
    let away = site.root.with_file_name("away");
    fs::rename(&site.root, &away).unwrap();
    assert_eq!(site.store.recover().unwrap()[0].state, RecoveryState::RecoveryIncomplete);
    assert!(!site.root.exists());
    fs::rename(&away, &site.root).unwrap();
    site.store.recover().unwrap();
    site.assert_settled(&old());
}

#[test]
fn a_stored_version_1_record_still_opens() {
    let file = |text: &str| Content::File(text.into());
    let entry = |target: &str, old, new, attributes| Entry { target: target.into(), old, new, attributes };
    let expected = Journal {
        root: "/shop".into(),
        solution: "/shop/Shop.sln".into(),
        directories: vec!["/shop/New".into()],
        entries: vec![
            entry("/shop/Gone.cs", file("gone"), Content::Absent, None),
            entry("/shop/Link.cs", Content::Link("Real.cs".into()), Content::Absent, None),
            entry(
                "/shop/Größe.cs",
                file("old\r\n"),
                file("new\r\n"),
                Some(Attributes { mode: 0o640, user: 1000, group: 100 }),
            ),
            entry("/shop/New/Made.cs", Content::Absent, file("made"), None),
        ],
    };
    assert_eq!(Journal::decode(include_bytes!("../../tests/fixtures/version-1.applying")), Ok(expected));
}
