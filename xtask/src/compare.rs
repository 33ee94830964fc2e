//! Compares Hone's answers with stock Roslyn's for random symbols of a real solution.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hone_testkit::oracle::requests::{Search, Subjects};
use hone_testkit::oracle::{Oracle, differences};
use hone_testkit::{Client, Fixture, Server};

use crate::binary::Binary;

#[derive(clap::Args)]
pub struct Arguments {
    solution: PathBuf,

    /// How many symbols to ask about
    #[arg(long, value_name = "N", default_value_t = 500)]
    symbols: usize,

    #[arg(long, default_value_t = 1)]
    seed: u16,

    /// Fill the index first, rather than let each question fetch what it needs
    #[arg(long)]
    indexed: bool,

    /// List the deliberate differences too
    #[arg(long)]
    verbose: bool,

    #[command(flatten)]
    binary: Binary,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let hone = arguments.binary.hone()?;
    let fixture = Fixture::copy_around(&arguments.solution);
    let mut oracle = Oracle::remembering(&fixture)?;
    let mut answers = Vec::new();
    for subject in oracle.ask(&Subjects { seed: arguments.seed, count: Some(arguments.symbols) })? {
        eprint!("\rAsking Roslyn: {} of {}", answers.len() + 1, arguments.symbols);
        match oracle.ask(&Search { place: &subject.place, seconds: Some(10) }) {
            Ok(answer) => answers.push((subject, answer)),
            Err(failure) => {
                let cause = failure.to_string();
                println!("{} is left out. {}", subject.symbol.display, cause.lines().next().unwrap_or_default());
            }
        }
    }
    drop(oracle);
    eprintln!();
    if arguments.indexed {
        hone.run(fixture.root(), &["index", "--solution", &fixture.solution().to_string_lossy()]).success();
    }
    let mut server = Server::start_with(hone, &["--reply-format", "full"], Client::default());
    server.open_workspace(&fixture);

    let (mut by_rule, mut faulty) = (BTreeMap::<_, usize>::new(), 0);
    for (done, (subject, answer)) in answers.iter().enumerate() {
        if done % 50 == 0 {
            eprintln!("Asking Hone: {done} of {} done", answers.len());
        }
        let found = differences(&mut server, &fixture, subject, answer);
        faulty += usize::from(found.iter().any(|difference| difference.rule.is_none()));
        for difference in found {
            match difference.rule {
                None => println!("{difference}"),
                Some(rule) if arguments.verbose => println!("[{rule:?}] {difference}"),
                Some(_) => {}
            }
            difference.rule.into_iter().for_each(|rule| *by_rule.entry(rule).or_default() += 1);
        }
    }
    let uses: usize = answers.iter().flat_map(|(_, answer)| &answer.references).map(|group| group.uses.len()).sum();
    println!("{} symbols, with {uses} references by Roslyn's count.", answers.len());
    by_rule.iter().for_each(|(rule, count)| println!("{count} deliberate differences: {rule:?}"));
    ensure!(faulty == 0, "the answers for {faulty} symbols differ with no rule to explain it");
    ensure!(!answers.is_empty(), "no symbol was compared");
    Ok(())
}
