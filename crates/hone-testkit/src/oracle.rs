//! Stock Roslyn (`MSBuildWorkspace` and `SymbolFinder`), which Hone's answers and speed are measured against.

mod comparison;
pub mod requests;
mod rules;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
pub use comparison::{Difference, Question, Side, differences};
use hone_model::{Fingerprinter, Task};
use hone_roslyn::{Program, WorkerBuild};
pub use rules::Rule;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{Fixture, Hone, sdk};

const PROGRAM: Program = Program {
    assembly: "Hone.Oracle",
    sources: &[
        ("Jobs.cs", include_str!("../oracle/Jobs.cs")),
        ("Program.cs", include_str!("../oracle/Program.cs")),
        ("Search.cs", include_str!("../oracle/Search.cs")),
        ("Session.cs", include_str!("../oracle/Session.cs")),
        ("Survey.cs", include_str!("../oracle/Survey.cs")),
        ("Trials.cs", include_str!("../oracle/Trials.cs")),
    ],
    references: &["Microsoft.CodeAnalysis.Workspaces", "Microsoft.CodeAnalysis.Workspaces.MSBuild"],
    is_tuned: false,
};

/// Something that the oracle can be asked. Its class of the same name does the work.
pub trait Request: Serialize {
    const NAME: &'static str;
    type Response: DeserializeOwned;
}

/// The oracle for one solution. Its process starts with the first request that needs it.
pub struct Oracle {
    command: Command,
    process: Option<(Child, BufReader<ChildStdout>)>,
    memory: Option<(HashMap<String, String>, File)>,
}

impl Oracle {
    pub fn new(fixture: &Fixture) -> Result<Self> {
        let build = build();
        build.ensure(&Task::default())?;
        let mut command = sdk().command();
        command.arg("exec").arg(build.assembly()).arg(fixture.solution()).arg(fixture.root());
        command.current_dir(fixture.root()).stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok(Self { command, process: None, memory: None })
    }

    /// An oracle that keeps its answers on disk for as long as it and the fixture's files stay the same.
    pub fn remembering(fixture: &Fixture) -> Result<Self> {
        let mut parts = Fingerprinter::default();
        parts.add(build().fingerprint()).add(hone_model::display_path(fixture.root(), fixture.solution()));
        for (path, bytes) in fixture.snapshot() {
            parts.add(path).add(bytes);
        }
        let mut oracle = Self::new(fixture)?;
        // Its time is not measured, so it may as well be short.
        oracle.command.envs([
            ("DOTNET_TieredPGO", "0"),
            ("DOTNET_gcConcurrent", "0"),
            ("DOTNET_GCgen0size", "10000000"),
        ]);
        let path = directory().join(format!("{}.answers", parts.finish()));
        let file = File::options().create(true).append(true).open(&path)?;
        let lines = fs::read_to_string(&path)?;
        let whole_lines = lines.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let pairs = whole_lines.filter_map(|line| line.rsplit_once('\t'));
        let answers = pairs.map(|(request, reply)| (request.to_owned(), reply.to_owned())).collect();
        oracle.memory = Some((answers, file));
        Ok(oracle)
    }

    pub fn ask<R: Request>(&mut self, request: &R) -> Result<R::Response> {
        let line = json!({ R::NAME: request }).to_string();
        let reply = match self.memory.as_ref().and_then(|(answers, _)| answers.get(&line)) {
            Some(reply) => reply.clone(),
            None => self.exchange(&line)?,
        };
        let reply: Result<R::Response, String> = serde_json::from_str(&reply)?;
        reply.map_err(|failure| anyhow!("Roslyn failed on {line}: {failure}"))
    }

    /// Starts the process, if it is not running, without waiting for the solution to load. Returns its id.
    pub fn launch(&mut self) -> Result<u32> {
        Ok(self.process()?.0.id())
    }

    fn process(&mut self) -> Result<&mut (Child, BufReader<ChildStdout>)> {
        if self.process.is_none() {
            let mut child = self.command.spawn().context("the oracle did not start")?;
            let output = BufReader::new(child.stdout.take().context("stdout is piped")?);
            self.process = Some((child, output));
        }
        self.process.as_mut().context("the oracle is running")
    }

    fn exchange(&mut self, line: &str) -> Result<String> {
        let (child, output) = self.process()?;
        child.stdin.as_mut().context("stdin is piped")?.write_all(format!("{line}\n").as_bytes())?;
        let mut reply = String::new();
        anyhow::ensure!(output.read_line(&mut reply)? > 0, "the oracle stopped: {}", child.wait()?);
        if let Some((_, file)) = &mut self.memory {
            file.write_all(format!("{line}\t{reply}").as_bytes())?;
        }
        Ok(reply)
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.process {
            // It ends with its input, which this closes.
            let _ = child.wait();
        }
    }
}

fn directory() -> Box<Path> {
    Hone::default().cache_directory.with_file_name("oracle").into()
}

fn build() -> WorkerBuild {
    WorkerBuild::of(&PROGRAM, sdk().clone(), &directory())
}
