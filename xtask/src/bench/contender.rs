//! The same jobs, as Hone and as stock Roslyn do them.

use std::time::Duration;

use anyhow::{Result, ensure};
use hone_testkit::oracle::Oracle;
use hone_testkit::oracle::requests::{self, Candidate};
use hone_testkit::{Client, Fixture, Server};
use serde_json::{Value, json};

use super::memory::Watch;
use super::plan::{self, Change};
use super::{Bench, timed};

pub const GATED: [&str; 2] = ["--commit-validation", "no-new-compiler-errors"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    References,
    Callers,
    Implementations,
    Search,
}

pub trait Contender: Sized {
    const IS_BASELINE: bool;

    /// Starts the process and has it open the solution.
    fn start(bench: &Bench<'_>) -> Result<(Self, Watch)>;

    /// How many things were found.
    fn ask(&mut self, query: Query, symbol: &Candidate) -> Result<usize>;

    fn edit(&mut self, fixture: &Fixture, change: &Change) -> Result<()>;

    /// Stages a rename, which is dropped after the clock stops.
    fn rename(&mut self, symbol: &Candidate, new_name: &str) -> Result<Duration>;

    /// Finds the compiler's errors, given that only this file is new since the last time.
    fn errors(&mut self, changed: Option<&str>) -> Result<()>;

    /// Checks that a change brings no new errors, and drops it.
    fn validate(&mut self, fixture: &Fixture, change: &Change) -> Result<Duration>;
}

/// A search is for the start of a name.
pub fn search_text(symbol: &Candidate) -> String {
    symbol.name.chars().take(symbol.name.chars().count().div_ceil(4) * 3).collect()
}

pub fn serve(bench: &Bench<'_>, flags: &[&str]) -> (Server, Watch) {
    let mut server = Server::start_with(bench.hone.clone(), flags, Client::default());
    let watch = Watch::start(server.process_id());
    server.open_workspace(&bench.fixture);
    (server, watch)
}

/// The arguments of `stage-edit` for a change.
pub fn staging(fixture: &Fixture, change: &Change) -> Value {
    let old = plan::read(fixture, &change.path);
    json!({ "edits": [{ "path": change.path, "oldText": old.as_str(), "newText": change.text.as_str() }] })
}

/// An unrestored solution has names that cannot be verified, and Roslyn does not try to.
pub fn renaming(symbol: &Candidate, new_name: &str) -> Value {
    json!({ "symbol": symbol.place.to_string(), "newName": new_name, "allowUnverified": true })
}

impl Contender for Server {
    const IS_BASELINE: bool = false;

    fn start(bench: &Bench<'_>) -> Result<(Self, Watch)> {
        Ok(serve(bench, &[Server::AUTONOMOUS, &GATED].concat()))
    }

    fn ask(&mut self, query: Query, symbol: &Candidate) -> Result<usize> {
        let selected = json!({ "symbol": symbol.place.to_string() });
        let (tool, list, arguments) = match query {
            Query::References => ("find-references", "references", selected),
            Query::Callers => ("find-callers", "callers", selected),
            Query::Implementations => ("find-implementations", "implementations", selected),
            Query::Search => ("search-symbols", "symbols", json!({ "query": search_text(symbol) })),
        };
        Ok(self.ok(tool, arguments)[list]["total"].as_u64().unwrap_or_default() as usize)
    }

    fn edit(&mut self, fixture: &Fixture, change: &Change) -> Result<()> {
        change.write(fixture)
    }

    fn rename(&mut self, symbol: &Candidate, new_name: &str) -> Result<Duration> {
        let time = timed(|| {
            self.ok("transaction-start", json!({}));
            ensure!(self.ok("rename-symbol", renaming(symbol, new_name))["staged"] == true, "nothing was renamed");
            Ok(())
        });
        self.ok("transaction-rollback", json!({}));
        time
    }

    fn errors(&mut self, _changed: Option<&str>) -> Result<()> {
        self.ok("get-diagnostics", json!({ "severities": ["Error"], "includeAnalyzers": false }));
        Ok(())
    }

    fn validate(&mut self, fixture: &Fixture, change: &Change) -> Result<Duration> {
        self.ok("transaction-start", json!({}));
        self.ok("stage-edit", staging(fixture, change));
        let time = timed(|| Ok(self.ok("transaction-validate", json!({}))));
        self.ok("transaction-rollback", json!({}));
        time
    }
}

impl Contender for Oracle {
    const IS_BASELINE: bool = true;

    fn start(bench: &Bench<'_>) -> Result<(Self, Watch)> {
        let mut oracle = Oracle::new(&bench.fixture)?;
        let watch = Watch::start(oracle.launch()?);
        Ok((oracle, watch))
    }

    fn ask(&mut self, query: Query, symbol: &Candidate) -> Result<usize> {
        let place = &symbol.place;
        match query {
            Query::References => Oracle::ask(self, &requests::References { place }),
            Query::Callers => Oracle::ask(self, &requests::Callers { place }),
            Query::Implementations => Oracle::ask(self, &requests::Implementations { place }),
            Query::Search => Oracle::ask(self, &requests::Declarations { query: &search_text(symbol) }),
        }
    }

    fn edit(&mut self, _fixture: &Fixture, change: &Change) -> Result<()> {
        Oracle::ask(self, &requests::Edit { path: &change.path, text: change.text.as_str() }).map(drop)
    }

    fn rename(&mut self, symbol: &Candidate, new_name: &str) -> Result<Duration> {
        timed(|| Oracle::ask(self, &requests::Rename { place: &symbol.place, new_name }))
    }

    fn errors(&mut self, changed: Option<&str>) -> Result<()> {
        Oracle::ask(self, &requests::Errors { path: changed }).map(drop)
    }

    fn validate(&mut self, _fixture: &Fixture, change: &Change) -> Result<Duration> {
        timed(|| Oracle::ask(self, &requests::Validate { path: &change.path, text: change.text.as_str() }))
    }
}
