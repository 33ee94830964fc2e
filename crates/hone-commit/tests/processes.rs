//! Real processes, racing and being killed. Each test starts this binary again, to run itself as the child.

mod support;

use std::assert_matches;
use std::io::{BufRead, BufReader, Lines, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use hone_commit::{CommitError, RecoveryState, ResolveError, Store};
use support::{Files, Site, commit, files, plan, read_tree};

const ROOT: &str = "HONE_COMMIT_TEST_ROOT";
const STATE: &str = "HONE_COMMIT_TEST_STATE";

/// The root and store to work on, if this process is a child.
fn as_child() -> Option<(PathBuf, Store)> {
    Some((std::env::var_os(ROOT)?.into(), Store::open(Path::new(&std::env::var_os(STATE)?), &[]).unwrap()))
}

struct Committer {
    process: Child,
    lines: Lines<BufReader<ChildStderr>>,
}

impl Committer {
    fn start(root: &Path, state: &Path) -> Self {
        let mut process = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
            .envs([(ROOT, root), (STATE, state)])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self { lines: BufReader::new(process.stderr.take().unwrap()).lines(), process }
    }

    fn wait_for(&mut self, wanted: &str) {
        let mut seen = Vec::new();
        let found =
            self.lines.by_ref().map(Result::unwrap).inspect(|line| seen.push(line.clone())).any(|line| line == wanted);
        assert!(found, "the child never said {wanted}: {seen:?}");
    }
}

impl Drop for Committer {
    /// `SIGKILL` on Unix.
    fn drop(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }
}

/// From one generation to the next, a tenth of the files are renamed and the rest replaced.
fn generation(number: usize, count: usize) -> Files {
    let name = |file: usize| {
        if file % 10 == 9 { format!("d{}/{file}-{number}.cs", file % 7) } else { format!("d{}/{file}.cs", file % 7) }
    };
    let directories = (0..7).map(|directory| (format!("d{directory}/"), String::new()));
    (0..count).map(|file| (name(file), format!("{number} {}", "text ".repeat(file)))).chain(directories).collect()
}

fn generation_on_disk(root: &Path) -> usize {
    std::fs::read_to_string(root.join("d0/0.cs")).unwrap().trim().parse().unwrap()
}

#[test]
fn a_killed_commit_of_300_files_ends_all_old_or_all_new() {
    if let Some((root, store)) = as_child() {
        let first = generation_on_disk(&root);
        for number in first..first + 100 {
            let planned = plan(&root, &generation(number, 300), &generation(number + 1, 300)).unwrap();
            planned.lock(&store).unwrap().apply(|_, phase| eprintln!("{phase}")).unwrap();
        }
        return;
    }
    let site = Site::new(&generation(0, 300));
    let mut random = fastrand::Rng::with_seed(9);
    let mut recovered = 0;
    for (phase, longest_wait) in [("Preparing", 60_000), ("Applying", 8_000), ("Committed", 4_000)].repeat(6) {
        let before = generation_on_disk(&site.root);
        let mut child = Committer::start(&site.root, site.store.directory());
        child.wait_for(phase);
        std::thread::sleep(Duration::from_micros(random.u64(..longest_wait)));
        drop(child);

        let reports = site.store.recover().unwrap();
        assert!(reports.iter().all(|report| report.message.is_none() && !report.live), "{reports:?}");
        recovered += reports.len();
        let after = generation_on_disk(&site.root);
        assert!(after >= before + usize::from(phase == "Committed"));
        site.assert_settled(&generation(after, 300));
    }
    assert!(recovered > 0);
}

#[test]
fn two_processes_committing_at_once_lose_no_update() {
    const EACH: usize = 10;
    if let Some((root, store)) = as_child() {
        // One child's root is the tree itself, and the other's the directory above it.
        let prefix = if root.ends_with("root") { "" } else { "root/" };
        let tree =
            |number| generation(number, 20).into_iter().map(|(path, text)| (format!("{prefix}{path}"), text)).collect();
        eprintln!("ready");
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        let mut done = 0;
        while done < EACH {
            let number = generation_on_disk(&root.join(prefix));
            match commit(&root, &store, &tree(number), &tree(number + 1)) {
                Ok(_) => done += 1,
                Err(CommitError::LockHeld { .. } | CommitError::Conflict { .. }) => {}
                Err(error) => panic!("{error}"),
            }
            std::thread::sleep(Duration::from_micros(fastrand::u64(..3_000)));
        }
        return eprintln!("done");
    }
    for (nested, shared_state) in [(false, true), (false, false), (true, true), (true, false)] {
        let site = Site::new(&generation(0, 20));
        let second_root = if nested { site.root.parent().unwrap() } else { &site.root };
        let second_state = site.root.with_file_name(if shared_state { "state" } else { "other-state" });
        let mut children =
            [Committer::start(&site.root, site.store.directory()), Committer::start(second_root, &second_state)];
        children.iter_mut().for_each(|child| child.wait_for("ready"));
        children.iter_mut().for_each(|child| drop(child.process.stdin.take()));
        children.iter_mut().for_each(|child| child.wait_for("done"));
        site.assert_settled(&generation(2 * EACH, 20));
        assert_eq!(read_tree(&second_state.join("recovery")), Files::new());
    }
}

#[test]
fn a_record_is_left_alone_while_its_owner_lives() {
    let (before, after) = (files(&[("a.cs", "old")]), files(&[("a.cs", "new")]));
    if let Some((root, store)) = as_child() {
        let pause = |_: &str, phase| {
            eprintln!("{phase}");
            if phase == hone_commit::Phase::Applying {
                std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
            }
        };
        plan(&root, &before, &after).unwrap().lock(&store).unwrap().apply(pause).unwrap();
        return;
    }
    let site = Site::new(&before);
    let mut child = Committer::start(&site.root, site.store.directory());
    child.wait_for("Applying");
    let midway = site.files();

    let [report] = &site.store.recover().unwrap()[..] else { panic!() };
    assert!(report.live && report.state == RecoveryState::Applying && !report.blocks(&site.root));
    assert_matches!(site.store.keep_current_files(&report.commit_id), Err(ResolveError::InUse(_)));
    assert_matches!(commit(&site.root, &site.store, &before, &after), Err(CommitError::LockHeld { .. }));
    assert_eq!(site.files(), midway);

    drop(child);
    commit(&site.root, &site.store, &before, &after).unwrap();
    site.assert_settled(&after);
}
