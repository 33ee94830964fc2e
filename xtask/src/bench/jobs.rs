//! What each row measures. Only one side runs at a time, so neither's background work slows the other.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hone_testkit::Server;
use hone_testkit::oracle::Oracle;
use hone_testkit::oracle::requests::Candidate;
use serde_json::json;

use super::contender::{Contender, Query};
use super::plan::{self, Change, EditKind, user_of};
use super::report::Goal::{Better, Within};
use super::report::{Report, median, size, time};
use super::{Bench, Forget, Part, cost_of, forget, generate, timed};

/// Long enough for a server to start filling the index by itself.
const PAUSE: Duration = Duration::from_millis(1500);
/// Just too short for that. Any pause cools the processor's caches, so the baseline gets one too.
const SHORT_PAUSE: Duration = Duration::from_millis(900);
const PINGS: usize = 100;
const QUERIES: [Query; 4] = [Query::References, Query::Callers, Query::Implementations, Query::Search];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    First(Query),
    Repeated(Query),
    AfterBodyEdit,
    AfterDeclarationEdit,
    RenameType,
    RenameMethod,
    RenameWithWholeProof,
    Compile,
    Errors,
    Validate,
    Memory,
}

#[derive(Default)]
struct Samples(BTreeMap<Job, Vec<f64>>);

impl Samples {
    fn add(&mut self, job: Job, time: Duration) {
        self.0.entry(job).or_default().push(time.as_secs_f64());
    }

    fn of(&self, job: Job) -> &[f64] {
        self.0.get(&job).map_or(&[], Vec::as_slice)
    }
}

pub fn measure(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    type Measure = fn(&Bench<'_>, &mut Report) -> Result<()>;
    let steps: [(&[Part], &str, Measure); 7] = [
        (&[Part::Start], "starts", starts),
        (&[Part::Queries, Part::Edits, Part::Rename, Part::Errors, Part::Fill], "working sessions", sessions),
        (&[Part::Rename], "a rename from process start", cold_rename),
        (&[Part::Queries], "an empty call", empty_call),
        (&[Part::Queries], "the size of replies", reply_size),
        (&[Part::Fill], "requests during a fill", requests_during_fill),
        (&[Part::Scale], "two sizes of solution", scale),
    ];
    for (_, name, step) in steps.iter().filter(|(parts, ..)| parts.iter().any(|&part| bench.wants(part))) {
        eprintln!("Measuring {name}");
        step(bench, report)?;
    }
    Ok(())
}

/// Times and peaks of memory from process start to first references.
fn first_answers<C: Contender>(bench: &Bench<'_>, prepare: impl Fn() -> Result<()>) -> Result<(Vec<f64>, Vec<f64>)> {
    let sample = |_| {
        prepare()?;
        let start = Instant::now();
        let (mut contender, watch) = C::start(bench)?;
        references(&mut contender, &bench.plan.first)?;
        Ok((start.elapsed().as_secs_f64(), watch.stop()))
    };
    (0..bench.samples()).map(sample).collect()
}

fn references(contender: &mut impl Contender, symbol: &Candidate) -> Result<()> {
    ensure!(contender.ask(Query::References, symbol)? > 0, "no reference to {} was found", symbol.name);
    Ok(())
}

fn starts(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    let (stock, stock_memory) = first_answers::<Oracle>(bench, || Ok(()))?;
    for (state, goal, is_empty) in [("empty index", 3.0, true), ("index on disk", 50.0, false)] {
        if !is_empty {
            bench.fill_index()?;
        }
        let prepare = || if is_empty { forget(&bench.hone, Forget::Solution) } else { Ok(()) };
        let (served, memory) = first_answers::<Server>(bench, prepare)?;
        let symbol = bench.plan.first.place.to_string();
        let command = |_| prepare().and_then(|()| Ok(bench.command(&["refs", &symbol])?.as_secs_f64()));
        let commanded: Vec<_> = (0..bench.samples()).map(command).collect::<Result<_>>()?;
        for (way, times) in [("MCP", served), ("CLI", commanded)] {
            report.compare(&format!("Start to first references, {state}, {way}"), &times, &stock, time, Better(goal));
        }
        let (who, goal) = if is_empty { ("host and worker", 1.0) } else { ("index alone", 5.0) };
        report.compare(&format!("Peak memory until then, {who}"), &memory, &stock_memory, size, Better(goal));
    }
    Ok(())
}

fn sessions(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    let stock = session::<Oracle>(bench)?;
    let fill = bench.fill_index()?;
    let own = session::<Server>(bench)?;
    let mut row = |name: &str, job, goal| report.compare(name, own.of(job), stock.of(job), time, Better(goal));
    for query in QUERIES {
        row(&format!("{query:?}, index full, first time"), Job::First(query), 50.0);
        row(&format!("{query:?}, repeated"), Job::Repeated(query), 5.0);
    }
    row("References after a body edit", Job::AfterBodyEdit, 2.0);
    row("References after a declaration edit", Job::AfterDeclarationEdit, 1.5);
    row("Errors after a body edit", Job::Errors, 10.0);
    row("`transaction-validate`", Job::Validate, 2.0);
    row("Staging the rename of a type, warm", Job::RenameType, 5.0);
    row("Staging the rename of a method, warm", Job::RenameMethod, 5.0);
    row("Staging a rename that needs the whole proof, warm", Job::RenameWithWholeProof, 5.0);
    report.compare("Peak memory of that session", own.of(Job::Memory), stock.of(Job::Memory), size, Better(1.0));
    let job = "Filling the index, against a full compile (one run)";
    report.compare(job, &[fill.time], stock.of(Job::Compile), time, Within(2.0));
    Ok(())
}

/// One process does every job in turn. Each kind of work is done once before it is timed, but for first questions.
fn session<C: Contender>(bench: &Bench<'_>) -> Result<Samples> {
    let (Bench { fixture, plan, .. }, mut samples) = (bench, Samples::default());
    let users = plan.types.iter().chain([&plan.first]).map(|symbol| &user_of(symbol).body.path);
    let originals: BTreeMap<_, _> = users.map(|path| (path, plan::read(fixture, path))).collect();
    let mut numbers = 0..;
    let mut change = |symbol: &Candidate, kind| {
        let method = user_of(symbol);
        Change::new(&originals[&method.body.path], method, kind, numbers.next().unwrap_or_default())
    };
    let (mut contender, watch) = C::start(bench)?;
    references(&mut contender, &plan.first)?;

    for query in QUERIES.into_iter().filter(|_| bench.wants(Part::Queries)) {
        let symbols = match query {
            Query::Callers => &plan.methods,
            Query::Implementations => &plan.interfaces,
            Query::References | Query::Search => &plan.types,
        };
        for symbol in symbols {
            for job in [Job::First(query), Job::Repeated(query)] {
                samples.add(job, timed(|| contender.ask(query, symbol))?);
            }
        }
    }
    // An underscore rules out the quick proof, as a name that is in use does, and cannot cause a conflict.
    let renames = [
        (Job::RenameType, Some(&plan.renamed), ""),
        (Job::RenameMethod, plan.methods.first(), ""),
        (Job::RenameWithWholeProof, plan.types.first(), "_"),
    ];
    for (job, symbol, joint) in renames.into_iter().filter(|_| bench.wants(Part::Rename)) {
        let Some(symbol) = symbol else { continue };
        contender.rename(symbol, &format!("Warming{joint}Up"))?;
        for number in 0..bench.samples() {
            samples.add(job, contender.rename(symbol, &format!("{}{joint}Renamed{number}", symbol.name))?);
        }
    }
    if bench.wants(Part::Errors) || (bench.wants(Part::Fill) && C::IS_BASELINE) {
        samples.add(Job::Compile, timed(|| contender.errors(None))?);
    }
    if bench.wants(Part::Errors) {
        for symbol in &plan.types {
            let edit = change(symbol, EditKind::Body)?;
            samples.add(Job::Errors, timed(|| contender.edit(fixture, &edit).and(contender.errors(Some(&edit.path))))?);
            samples.add(Job::Validate, contender.validate(fixture, &change(symbol, EditKind::Body)?)?);
        }
    }
    if bench.wants(Part::Edits) {
        contender.edit(fixture, &change(&plan.first, EditKind::Body)?)?;
        for (job, kind) in [(Job::AfterBodyEdit, EditKind::Body), (Job::AfterDeclarationEdit, EditKind::Declaration)] {
            for symbol in &plan.types {
                references(&mut contender, symbol)?;
                let edit = change(symbol, kind)?;
                samples.add(job, timed(|| contender.edit(fixture, &edit).and(references(&mut contender, symbol)))?);
            }
        }
    }
    samples.0.insert(Job::Memory, vec![watch.stop()]);
    drop(contender);
    originals.into_iter().try_for_each(|(path, text)| Change { path: path.clone(), text }.write(fixture))?;
    Ok(samples)
}

fn cold_rename(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    fn from_start<C: Contender>(bench: &Bench<'_>) -> Result<f64> {
        let start = Instant::now();
        let (mut contender, _) = C::start(bench)?;
        Ok((start.elapsed() + contender.rename(&bench.plan.renamed, "RenamedAtOnce")?).as_secs_f64())
    }
    forget(&bench.hone, Forget::Solution)?;
    let (own, stock) = (from_start::<Server>(bench)?, from_start::<Oracle>(bench)?);
    report.compare("Start to a staged rename, empty index (one run)", &[own], &[stock], time, Better(2.0));
    Ok(())
}

/// No query through MCP can take less.
fn empty_call(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    let (mut server, _) = <Server as Contender>::start(bench)?;
    let ping = |_| Ok(timed(|| Ok(server.result("ping", json!({}))))?.as_secs_f64());
    let times: Vec<_> = (0..PINGS).map(ping).collect::<Result<_>>()?;
    report.note("An MCP `ping`", median(&times).map_or_default(time));
    Ok(())
}

fn reply_size(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    let (mut server, _) = <Server as Contender>::start(bench)?;
    let (mut bytes, mut rows) = (0, 0);
    for symbol in bench.plan.types.iter().chain(&bench.plan.methods) {
        let reply = server.call("find-references", json!({ "symbol": symbol.place.to_string() }));
        let files = reply["data"]["references"]["files"].as_object().into_iter().flat_map(|files| files.values());
        rows += files.filter_map(|file| file.as_array()).map(Vec::len).sum::<usize>();
        bytes += reply.to_string().len();
    }
    report.limit("Bytes a reference in a compact reply", bytes as f64 / rows as f64, 140.0);
    Ok(())
}

fn requests_during_fill(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    let Bench { hone, plan, .. } = bench;
    let request = |pause: Duration| -> Result<Vec<f64>> {
        forget(hone, Forget::Index)?;
        let (mut server, _) = <Server as Contender>::start(bench)?;
        references(&mut server, &plan.first)?;
        let after_pause = |symbol| {
            thread::sleep(pause);
            Ok(timed(|| references(&mut server, symbol))?.as_secs_f64())
        };
        plan.types.iter().map(after_pause).collect()
    };
    let (alone, meanwhile) = (request(SHORT_PAUSE)?, request(PAUSE)?);
    report.compare("References during a fill, against Hone without one", &meanwhile, &alone, time, Within(1.0));
    Ok(())
}

fn scale(bench: &Bench<'_>, report: &mut Report) -> Result<()> {
    if bench.arguments.solution.is_some() {
        return Ok(());
    }
    let (hone, small) = (&bench.hone, generate::solution(bench.arguments.generate.div_ceil(10)));
    let from_nothing =
        |fixture, arguments| forget(hone, Forget::Solution).and_then(|()| cost_of(hone, fixture, arguments));
    let question = &["refs", generate::IMPLEMENTED_EVERYWHERE];
    let (large_fill, large_family) = (bench.fill_index()?, cost_of(hone, &bench.fixture, question)?);
    let fills = (large_fill, from_nothing(&small, &["index"])?);
    let families = (large_family, cost_of(hone, &small, question)?);
    let question = &["refs", generate::USED_EVERYWHERE];
    let answers = (from_nothing(&bench.fixture, question)?, from_nothing(&small, question)?);
    let named = |job| format!("{job}, against Hone on a tenth of the input (one run)");
    for (job, (large, small)) in [("Filling the index", fills), ("Start to first references", answers)] {
        report.compare(&named(job), &[large.time], &[small.time], time, Within(12.0));
        report.compare("Peak memory of the same", &[large.memory], &[small.memory], size, Within(12.0));
    }
    // The small one ends too soon for its memory to be sampled.
    let job = named("References to a method with an implementation in every feature, index on disk");
    report.compare(&job, &[families.0.time], &[families.1.time], time, Within(12.0));
    Ok(())
}
