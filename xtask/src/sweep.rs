//! Lists code actions all over a solution, and stages some of each provider's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Sweep {
    /// A checkout with a solution file; a copy of it is used
    directory: PathBuf,
    /// How many carets and lines to try in each file, besides the whole file
    #[arg(long, default_value_t = 8)]
    places: usize,
    /// How many actions of each provider to stage
    #[arg(long, default_value_t = 3)]
    samples: usize,
}

#[derive(Default)]
struct Tally {
    offered: usize,
    tried: usize,
    staged: usize,
}

impl Sweep {
    pub fn run(&self) -> Result<()> {
        crate::build_hone("dev")?;
        let fixture = Fixture::copy_of(&self.directory);
        let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &["--reply-format", "full"]].concat());
        server.ok("transaction-start", json!({}));
        let (mut random, mut listings) = (fastrand::Rng::with_seed(1), 0);
        let (mut tallies, mut notes, mut crashes) = (BTreeMap::<String, Tally>::new(), BTreeSet::new(), 0);
        let mut note = |what: &str, envelope: &Value| {
            let warnings = envelope["warnings"].as_array().into_iter().flatten();
            let of_providers =
                warnings.filter(|it| it["code"].as_str().is_some_and(|code| code.starts_with("CodeAction")));
            notes.extend(of_providers.map(|warning| warning["message"].to_string()));
            if envelope["ok"] != true
                && !envelope["error"]["code"].as_str().is_some_and(|code| code.ends_with("NotFound"))
            {
                crashes += usize::from(
                    ["UnhandledException", "WorkerUnavailable"].iter().any(|it| envelope["error"]["code"] == *it),
                );
                notes.insert(format!("{what}: {}", envelope["error"]));
            }
        };
        for (path, bytes) in fixture.snapshot().into_iter().filter(|(path, _)| path.ends_with(".cs")) {
            for mut request in self.requests(&path, &String::from_utf8_lossy(&bytes), &mut random) {
                (request["includeProvenance"], request["limit"]) = (true.into(), 1000.into());
                let envelope = server.call("list-code-actions", request.clone());
                note(&request.to_string(), &envelope);
                listings += usize::from(envelope["ok"] == true);
                let mut actions = envelope["data"]["actions"]["items"].as_array().cloned().unwrap_or_default();
                random.shuffle(&mut actions);
                for action in actions {
                    let provider = &envelope["data"]["providers"][action["providerId"].as_str().unwrap_or_default()];
                    let tally =
                        tallies.entry(provider["typeName"].as_str().unwrap_or_default().to_owned()).or_default();
                    tally.offered += 1;
                    if tally.tried < self.samples {
                        tally.tried += 1;
                        let staged = server.call("stage-code-action", json!({ "actionId": action["actionId"] }));
                        note(&format!("{} in {request}", action["title"]), &staged);
                        if staged["data"]["staged"] == true {
                            tally.staged += 1;
                            server.ok("transaction-history", json!({ "direction": "Undo" }));
                        }
                    }
                }
            }
        }
        println!("offered  tried staged provider");
        for (provider, Tally { offered, tried, staged }) in &tallies {
            println!("{offered:7} {tried:6} {staged:6} {provider}");
        }
        notes.iter().for_each(|note| println!("{note}"));
        let staged = tallies.values().filter(|tally| tally.staged > 0).count();
        println!("{listings} listings; {} providers offered an action, and {staged} staged one.", tallies.len());
        ensure!(crashes == 0, "{crashes} calls crashed");
        Ok(())
    }

    /// The fixes of the whole file, then the refactorings at words and on lines.
    fn requests(&self, path: &str, text: &str, random: &mut fastrand::Rng) -> Vec<Value> {
        let mut places = Vec::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with("//")) {
            let starts = line.match_indices([' ', '(', '.']).map(|(at, _)| at + 1);
            let words =
                starts.filter(|&at| line[at..].starts_with(|first: char| first.is_alphanumeric() || first == '"'));
            places.extend(words.map(|at| format!("{path}:{number}:{}", line[..at].encode_utf16().count() + 1)));
            places.extend(line.ends_with(';').then(|| format!("{path}:{number}")));
        }
        random.shuffle(&mut places);
        let chosen =
            places.into_iter().take(self.places).map(|place| json!({ "location": place, "kinds": "Refactorings" }));
        [json!({ "document": path, "kinds": "CodeFixes" })].into_iter().chain(chosen).collect()
    }
}
