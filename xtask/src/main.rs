//! Development tasks.

mod bench;
mod binary;
mod compare;
mod demo;
mod sweep;
mod trial;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time Hone beside stock Roslyn, on a copy of a solution or on a generated one
    Bench(bench::Arguments),
    /// Compare Hone's answers with stock Roslyn's, on a copy of a solution
    Compare(compare::Arguments),
    /// Rename a symbol in a copy of the sample solution, commit the change and build the result
    Demo,
    /// Write docs/tools.md from the tools that the server publishes
    Docs,
    /// Print the path of a suitable dotnet, after installing an SDK for this user if there is none
    Sdk,
    /// Refactor random symbols in a copy of a solution, and have stock Roslyn judge the results
    Trial(trial::Arguments),
    /// List code actions all over a solution, and stage some of each provider's
    Sweep(sweep::Sweep),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Compare(arguments) => compare::run(&arguments),
        Task::Trial(arguments) => trial::run(&arguments),
        Task::Demo => demo::run(),
        Task::Docs => {
            build_hone("dev")?;
            Ok(fs::write(repository().join("docs/tools.md"), hone_testkit::tool_reference())?)
        }
        Task::Sweep(sweep) => sweep.run(),
        Task::Sdk => {
            println!("{}", hone_testkit::sdk().dotnet.display());
            Ok(())
        }
    }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository")
}

/// Builds `hone`. The `dev` profile puts it beside this executable, where the test kit looks for it.
fn build_hone(profile: &str) -> Result<()> {
    run(Command::new(env!("CARGO")).current_dir(repository()).args([
        "build",
        "--package",
        "hone",
        "--profile",
        profile,
    ]))
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("{command:?} did not start"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
