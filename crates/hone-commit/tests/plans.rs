//! Plans against real files.

mod support;

use std::assert_matches;
use std::fs::{self, File};

use hone_commit::{Change, CommitError, ConflictKind, Phase, Plan, Store};
use support::{Files, Site, commit, files, plan};

fn many(text: &str) -> Files {
    (0..20).map(|number| (format!("f{number:02}.cs"), text.to_owned())).collect()
}

fn apply(site: &Site, changes: Vec<Change>) -> Result<(), CommitError> {
    Plan::new(&site.root, &site.root, changes)?.lock(&site.store)?.apply(|_, _| {}).map(drop)
}

fn replace(path: &str, old: &str, new: &str) -> Change {
    Change::Replace { path: path.into(), old: old.into(), new: new.into() }
}

#[test]
fn a_commit_reports_its_phases_and_leaves_only_its_changes() {
    let before = files(&[("a.cs", "\u{feff}a\r\n"), ("Name.cs", "renamed"), ("empty.cs", "")]);
    let after = files(&[("a.cs", ""), ("name.cs", "renamed"), ("empty.cs", "x"), ("é ü/", ""), ("é ü/n.cs", "n")]);
    let site = Site::new(&before);
    let mut heard = Vec::new();
    let locked = plan(&site.root, &before, &after).unwrap().lock(&site.store).unwrap();
    let applied = locked.apply(|id, phase| heard.push((id.to_owned(), phase))).unwrap();
    assert_eq!(
        heard,
        [Phase::Preparing, Phase::Applying, Phase::Committed].map(|phase| (applied.commit_id.clone(), phase))
    );
    site.assert_settled(&after);
    assert_eq!(fs::read_to_string(site.root.join(".vs/hone/.gitignore")).unwrap(), "*\n");
}

#[test]
fn an_edit_with_the_same_size_and_time_is_a_conflict() {
    let site = Site::new(&many("old"));
    let planned = plan(&site.root, &many("old"), &many("new")).unwrap();
    let edited = site.root.join("f13.cs");
    let time = fs::metadata(&edited).unwrap().modified().unwrap();
    fs::write(&edited, "odd").unwrap();
    File::options().write(true).open(&edited).unwrap().set_modified(time).unwrap();
    let expected = site.files();
    assert_matches!(planned.lock(&site.store), Err(CommitError::Conflict { kind: ConflictKind::Changed, .. }));
    site.assert_settled(&expected);
}

#[test]
fn a_plan_that_disagrees_with_the_disk_is_refused() {
    let initial = files(&[("a.cs", "a"), ("dir/", "")]);
    let site = Site::new(&initial);
    let create = |path: &str| Change::Create { path: path.into(), new: "a".into(), mode_from: None };
    for (changes, expected) in [
        (vec![create("a.cs")], ConflictKind::Exists),
        (vec![create("dir")], ConflictKind::Exists),
        (vec![replace("dir", "", "x")], ConflictKind::Changed),
        (vec![replace("none/b.cs", "b", "x")], ConflictKind::Missing),
        (vec![Change::Delete { path: "a.cs".into(), old: "b".into() }], ConflictKind::Changed),
        (vec![replace("a.cs", "a", "x"), replace("dir/../a.cs", "a", "y")], ConflictKind::ChangedTwice),
    ] {
        let outcome = apply(&site, changes);
        assert_matches!(outcome, Err(CommitError::Conflict { kind, .. }) if kind == expected);
    }
    assert_matches!(apply(&site, vec![create("a.cs/under/a/file.cs")]), Err(CommitError::PreparationFailed(_)));
    site.assert_settled(&initial);
}

#[test]
fn one_read_only_or_locked_target_among_many_stops_everything() {
    let site = Site::new(&many("old"));
    let assert_refused = |name: &str, cause: &str| {
        let error = commit(&site.root, &site.store, &many("old"), &many("new")).unwrap_err();
        assert!(matches!(error, CommitError::PreparationFailed(_)) && error.to_string().contains(name), "{error}");
        assert!(cfg!(windows) || error.to_string().contains(cause), "{error}");
    };
    let held = File::open(site.root.join("f17.cs")).unwrap();
    held.lock().unwrap();
    assert_refused("f17.cs", "locked");
    held.unlock().unwrap();

    let mut permissions = held.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(site.root.join("f11.cs"), permissions).unwrap();
    assert_refused("f11.cs", "read-only");
    site.assert_settled(&many("old"));
}

#[test]
fn oversized_commits_are_refused() {
    let site = Site::new(&Files::new());
    let create = |path: String, size| Change::Create { path: path.into(), new: vec![0; size], mode_from: None };
    let huge_file = vec![create("big.cs".into(), (128 << 20) + 1)];
    let huge_list = (0..60_000).map(|number| create(format!("{number:0250}"), 0)).collect();
    for (changes, limit) in [(huge_file, 128), (huge_list, 16)] {
        assert_matches!(apply(&site, changes), Err(CommitError::Capacity { limit_mib, .. }) if limit_mib == limit);
    }
}

#[test]
fn overlapping_roots_exclude_each_other_even_with_different_state_directories() {
    let site = Site::new(&files(&[("inner/", ""), ("inner/a.cs", "a"), ("other/", ""), ("other/a.cs", "a")]));
    let other_store = Store::open(&site.root.with_file_name("other-state"), &[]).unwrap();
    let lock = |(root, path): (&str, &str), store| {
        Plan::new(&site.root.join(root), &site.root, vec![replace(path, "a", "b")]).unwrap().lock(store)
    };
    let (outer, inner, other) = (("", "inner/a.cs"), ("inner", "a.cs"), ("other", "a.cs"));
    for (first, second, excluded) in [
        (inner, outer, true),
        (outer, inner, true),
        (outer, outer, true),
        (other, outer, true),
        (outer, other, true),
        (inner, other, false),
    ] {
        let held = lock(first, &site.store).unwrap();
        assert_eq!(
            matches!(lock(second, &other_store), Err(CommitError::LockHeld { .. })),
            excluded,
            "{first:?} {second:?}"
        );
        drop(held);
        drop(lock(second, &other_store).unwrap());
    }
}

#[test]
fn a_file_in_place_of_the_lock_directory_fails_the_lock() {
    let site = Site::new(&files(&[(".vs", ""), ("a.cs", "a")]));
    assert_matches!(apply(&site, vec![replace("a.cs", "a", "b")]), Err(CommitError::LockFailed(_)));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use hone_commit::{ReviewedFile, ReviewedProject, change_set_digest};

    use super::*;

    fn set_mode(path: &std::path::Path, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn mode_and_owner_survive_a_replacement_and_a_rename() {
        let site = Site::new(&files(&[("a.cs", "a"), ("b.cs", "b")]));
        let identity = |name: &str| fs::metadata(site.root.join(name)).map(|m| (m.mode(), m.uid(), m.gid())).unwrap();
        for (name, mode) in [("a.cs", 0o766), ("b.cs", 0o600)] {
            set_mode(&site.root.join(name), mode);
            // Takes effect only for root; for anyone else the owner to keep is their own.
            let _ = chown(site.root.join(name), Some(1234), Some(4321));
        }
        let before = [identity("a.cs"), identity("b.cs")];
        let renamed = Change::Create { path: "c.cs".into(), new: "b".into(), mode_from: Some("b.cs".into()) };
        apply(&site, vec![replace("a.cs", "a", "x"), renamed, Change::Delete { path: "b.cs".into(), old: "b".into() }])
            .unwrap();
        assert_eq!([identity("a.cs"), identity("c.cs")], before);
    }

    #[test]
    fn a_link_is_written_through_and_deleted_itself() {
        let site = Site::new(&files(&[("real.cs", "a")]));
        symlink("real.cs", site.root.join("link.cs")).unwrap();
        apply(&site, vec![replace("link.cs", "a", "b"), replace("real.cs", "a", "b")]).unwrap();
        assert!(site.root.join("link.cs").is_symlink());
        site.assert_settled(&files(&[("link.cs", "b"), ("real.cs", "b")]));

        let delete = |old: &str| Change::Delete { path: "link.cs".into(), old: old.into() };
        assert_matches!(apply(&site, vec![delete("a")]), Err(CommitError::Conflict { .. }));
        apply(&site, vec![delete("b"), replace("real.cs", "b", "c")]).unwrap();
        site.assert_settled(&files(&[("real.cs", "c")]));
    }

    #[test]
    fn a_rollback_restores_a_deleted_link() {
        let site = Site::new(&files(&[("real.cs", "a"), ("z.cs", "z")]));
        symlink("real.cs", site.root.join("link.cs")).unwrap();
        let changes = vec![Change::Delete { path: "link.cs".into(), old: "a".into() }, replace("z.cs", "z", "y")];
        let locked = Plan::new(&site.root, &site.root, changes).unwrap().lock(&site.store).unwrap();
        fs::write(site.root.join("z.cs"), "saved").unwrap();
        assert_matches!(locked.apply(|_, _| {}), Err(CommitError::Conflict { .. }));
        assert!(site.root.join("link.cs").is_symlink());
        site.assert_settled(&files(&[("link.cs", "a"), ("real.cs", "a"), ("z.cs", "saved")]));
    }

    #[test]
    fn a_directory_that_became_a_link_after_planning_is_a_conflict() {
        let site = Site::new(&files(&[("elsewhere/", "")]));
        let planned = plan(&site.root, &Files::new(), &files(&[("dir/a.cs", "a")])).unwrap();
        symlink("elsewhere", site.root.join("dir")).unwrap();
        assert_matches!(planned.lock(&site.store), Err(CommitError::Conflict { .. }));
    }

    #[test]
    fn the_state_directory_must_be_private_and_real() {
        let site = Site::new(&files(&[("file", ""), ("open/", "")]));
        assert_eq!(fs::metadata(site.store.directory()).unwrap().mode() & 0o777, 0o700);
        symlink(site.store.directory(), site.root.join("link")).unwrap();
        set_mode(&site.root.join("open"), 0o755);
        for (name, cause) in [("link", "link"), ("link/", "link"), ("open", "0755"), ("file", "not a directory")] {
            let error = Store::open(&site.root.join(name), &[]).unwrap_err();
            assert!(error.error.to_string().contains(cause), "{error}");
        }
    }

    /// The expected digest comes from a separate implementation of the encoding.
    #[test]
    fn the_digest_and_hashes_are_fixed() {
        let before = files(&[("a.cs", "abc"), ("B.cs", "b")]);
        let site = Site::new(&before);
        set_mode(&site.root.join("a.cs"), 0o640);
        let planned = plan(&site.root, &before, &files(&[("a.cs", "x"), ("é.cs", "")])).unwrap();
        let project = |framework: Option<&str>| ReviewedProject {
            path: "App.csproj".into(),
            target_framework: framework.map(Into::into),
        };
        let mut reviewed: Vec<_> = planned
            .files()
            .map(|file| ReviewedFile {
                file,
                path: file.path().file_name().unwrap().display().to_string(),
                classification: "project-source",
                contained: true,
                projects: vec![project(Some("net10.0")), project(None)],
            })
            .collect();
        reviewed.reverse();
        let hash = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";
        assert_eq!(reviewed[1].file.original_hash().unwrap(), hash);
        assert_eq!(change_set_digest(&reviewed), "d3ab6075a7de79d8ad5afe6ca62bc73629a6115c30d03545b5e8bb0cbe0da23f");
    }
}
