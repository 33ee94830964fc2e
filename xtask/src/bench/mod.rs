//! Times Hone beside stock Roslyn, in one run, and prints the results as Markdown.

mod contender;
mod generate;
mod jobs;
mod memory;
mod plan;
mod report;
mod tools;

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hone_testkit::oracle::Oracle;
use hone_testkit::{Fixture, Hone, Outcome};

use self::memory::Watch;
use self::plan::Plan;
use self::report::Report;
use crate::binary::Binary;

#[derive(clap::Args)]
pub struct Arguments {
    /// A solution to copy and measure [default: a generated one]
    solution: Option<PathBuf>,

    /// The size of the generated solution: 40 projects are 0.3 million lines
    #[arg(long, value_name = "PROJECTS", default_value_t = 40, conflicts_with = "solution")]
    generate: usize,

    /// Measure only these rows
    #[arg(long, value_name = "ROW,...", value_delimiter = ',')]
    only: Vec<Part>,

    /// How many measurements each median is taken over
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    samples: u8,

    /// Picks the symbols from the most widely used ones
    #[arg(long, default_value_t = 1)]
    seed: u16,

    /// Use the types and methods of these simple names before any other; the first type is the one renamed
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    symbols: Vec<String>,

    #[command(flatten)]
    binary: Binary,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// Process start to first references, with peak memory
    Start,
    /// References, callers, implementations and search, with the size of a reply
    Queries,
    /// References after an edit
    Edits,
    Rename,
    /// Errors after an edit, and transaction-validate
    Errors,
    /// Filling the whole index
    Fill,
    /// A generated solution against one of a tenth of its size
    Scale,
    /// Every tool and command, for Hone alone
    Tools,
}

struct Bench<'a> {
    arguments: &'a Arguments,
    hone: Hone,
    fixture: Fixture,
    plan: Plan,
    /// What the first `hone index` cost.
    fill: OnceCell<Cost>,
}

/// Seconds, and bytes at the peak.
#[derive(Clone, Copy)]
struct Cost {
    time: f64,
    memory: f64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let hone = arguments.binary.hone()?;
    let compile_time = one_time_compile(&hone)?;
    let fixture = match &arguments.solution {
        Some(solution) => Fixture::copy_around(solution),
        None => generate::solution(arguments.generate),
    };
    eprintln!("Choosing symbols");
    let mut oracle = Oracle::new(&fixture)?;
    let plan = Plan::new(&mut oracle, arguments)?;
    drop(oracle);
    let bench = Bench { arguments, hone, fixture, plan, fill: OnceCell::new() };
    let mut report = Report::default();
    report.note("Compiling the worker, once for each SDK", report::time(compile_time.as_secs_f64()));
    println!("{}\n", bench.plan.summary);
    // What was measured before a failure is still worth having.
    let measured = jobs::measure(&bench, &mut report);
    println!("{report}");
    if measured.is_ok() && bench.wants(Part::Tools) {
        println!("\n{}", tools::table(&bench)?);
    }
    measured
}

impl Bench<'_> {
    fn wants(&self, part: Part) -> bool {
        self.arguments.only.is_empty() || self.arguments.only.contains(&part)
    }

    fn samples(&self) -> usize {
        self.arguments.samples.into()
    }

    /// Leaves a full index on disk, and tells what it cost to make one from nothing.
    fn fill_index(&self) -> Result<Cost> {
        if self.fill.get().is_none() {
            forget(&self.hone, Forget::Solution)?;
        }
        let cost = cost_of(&self.hone, &self.fixture, &["index"])?;
        Ok(*self.fill.get_or_init(|| cost))
    }

    /// Runs a command of Hone's on the solution.
    fn command(&self, arguments: &[&str]) -> Result<Duration> {
        timed(|| run_command(&self.hone, &self.fixture, arguments))
    }
}

/// The first run on a solution of one line, less the second.
fn one_time_compile(hone: &Hone) -> Result<Duration> {
    let tiny = Fixture::new("//- Tiny/Tiny.csproj\n//- Tiny/Tiny.cs\nclass Tiny;");
    let first = timed(|| run_command(hone, &tiny, &["index"]))?;
    forget(hone, Forget::Solution)?;
    Ok(first.saturating_sub(timed(|| run_command(hone, &tiny, &["index"]))?))
}

fn run_command(hone: &Hone, fixture: &Fixture, arguments: &[&str]) -> Result<()> {
    let outcome = Outcome::of(&mut command_on(hone, fixture, arguments));
    // The code is 1 for an empty answer, and for errors in the solution.
    ensure!(matches!(outcome.code, Some(0 | 1)), "hone {} failed: {}", arguments.join(" "), outcome.stderr.trim());
    Ok(())
}

fn cost_of(hone: &Hone, fixture: &Fixture, arguments: &[&str]) -> Result<Cost> {
    let (mut command, start) = (command_on(hone, fixture, arguments), Instant::now());
    let mut process = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let watch = Watch::start(process.id());
    ensure!(process.wait()?.success(), "hone {} failed", arguments.join(" "));
    Ok(Cost { time: start.elapsed().as_secs_f64(), memory: watch.stop() })
}

fn command_on(hone: &Hone, fixture: &Fixture, arguments: &[&str]) -> std::process::Command {
    let mut command = hone.command();
    command.current_dir(fixture.root()).args(arguments).arg("--solution").arg(fixture.solution());
    command
}

#[derive(Clone, Copy, PartialEq)]
enum Forget {
    Index,
    /// The index and what MSBuild said: all but Hone's own compiled programs.
    Solution,
}

fn forget(hone: &Hone, what: Forget) -> Result<()> {
    let names: &[&str] = if what == Forget::Index { &["index"] } else { &["index", "msbuild"] };
    let directories = names.iter().map(|name| hone.cache_directory.join(name));
    for entry in directories.filter_map(|directory| fs::read_dir(directory).ok()).flatten() {
        let entry = entry?;
        if entry.file_type()?.is_dir() && !entry.file_name().to_string_lossy().starts_with("driver-") {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

fn timed<T>(job: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    job()?;
    Ok(start.elapsed())
}
