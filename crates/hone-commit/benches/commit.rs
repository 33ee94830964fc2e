//! Compares a commit of 1,000 files with writing, syncing and renaming them with no journal.
//!
//! Run with `cargo bench -p hone-commit --bench commit`. Files go in the temporary directory, which must be on a real disk.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use hone_commit::{Change, Plan, Store};

const FILES: usize = 1_000;
const DIRECTORIES: usize = 100;
const FILE_SIZE: usize = 10_000;
const ROUNDS: usize = 9;
const ALLOWED_RATIO: f64 = 2.0;

fn contents(version: usize) -> Vec<u8> {
    format!("// version {version}\n").bytes().cycle().take(FILE_SIZE).collect()
}

fn without_journal(paths: &[PathBuf], bytes: &[u8]) -> Duration {
    let start = Instant::now();
    for path in paths {
        let temporary = path.with_extension("tmp");
        let mut file = File::create(&temporary).unwrap();
        file.write_all(bytes).unwrap();
        file.sync_all().unwrap();
        drop(file);
        fs::rename(&temporary, path).unwrap();
    }
    start.elapsed()
}

/// From the list of changes to the removal of the journal.
fn with_journal(root: &Path, store: &Store, paths: &[PathBuf], old: &[u8], new: &[u8]) -> Duration {
    let changes =
        paths.iter().map(|path| Change::Replace { path: path.clone(), old: old.into(), new: new.into() }).collect();
    let start = Instant::now();
    Plan::new(root, root, changes).unwrap().lock(store).unwrap().apply(|_, _| {}).unwrap();
    start.elapsed()
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().join("root");
    let store = Store::open(&scratch.path().join("state"), &[]).unwrap();
    let paths: Vec<_> =
        (0..FILES).map(|file| root.join(format!("src/d{}/File{file}.cs", file % DIRECTORIES))).collect();
    paths.iter().for_each(|path| fs::create_dir_all(path.parent().unwrap()).unwrap());
    let (old, new) = (contents(1), contents(2));
    without_journal(&paths, &new);

    let round = |_| (without_journal(&paths, &old), with_journal(&root, &store, &paths, &old, &new));
    let (plain, committed) = (0..ROUNDS).map(round).unzip();
    let (plain, committed) = (median_ms(plain), median_ms(committed));
    let ratio = committed / plain;
    println!("{FILES} files of {FILE_SIZE} bytes, median of {ROUNDS} rounds");
    println!("write, sync, rename  {plain:7.1} ms");
    println!("commit               {committed:7.1} ms");
    println!("ratio                {ratio:7.2} (at most {ALLOWED_RATIO})");
    if ratio <= ALLOWED_RATIO { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
