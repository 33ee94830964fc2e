//! Checks each thing that Hone depends on, and says how to put right what is wrong.

use std::fs;
use std::path::Path;

use hone_commit::{Obstacle, RecoveryRecord, RecoveryState, Store};
use hone_host::{Config, PluginStatus};
use hone_model::reply::ReplyFormat;
use hone_model::{Error, ErrorCode};
use hone_msbuild::Sdk;
use hone_plugin::Plugin;
use hone_roslyn::WorkerBuild;
use serde::Serialize;
use serde_json::json;

use super::arguments::{Arguments, Doctor};
use super::exit::{Exit, Outcome};
use super::print::{elements, text};
use super::session::Session;
use super::terminal::{self, BOLD, GREEN, Meter, PLAIN, RED, YELLOW, paint};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Health {
    Ok,
    Warning,
    Problem,
}

#[derive(Serialize)]
struct Finding {
    subject: &'static str,
    health: Health,
    message: String,
}

#[derive(Default)]
struct Report(Vec<Finding>);

pub fn examine(doctor: &Doctor, config: Config, plugins: Vec<Box<dyn Plugin>>, arguments: &Arguments) -> Outcome {
    config.check()?;
    let mut report = Report::default();
    report.check("cache", check_cache(&config.cache_directory));
    report.check_compiler(&config);
    if let Err(message) = report.check_commits(doctor, &config) {
        report.add("recovery", Health::Problem, message);
    }
    if !report.has_problem() {
        let session = Session::start(Config { reply_format: ReplyFormat::Full, ..config }, plugins, arguments);
        session.iter().flat_map(|session| session.host().plugins()).for_each(|plugin| report.check_plugin(&plugin));
        report.check_solution(session);
    }
    if arguments.json {
        terminal::json(&json!({ "ok": !report.has_problem(), "data": { "findings": report.0 } }))?;
    } else {
        terminal::out(&report.0.iter().flat_map(Finding::lines).collect::<Vec<_>>())?;
    }
    Ok(if report.has_problem() { Exit::Unusable } else { Exit::Done })
}

impl Report {
    fn add(&mut self, subject: &'static str, health: Health, message: String) {
        self.0.push(Finding { subject, health, message });
    }

    fn check(&mut self, subject: &'static str, result: Result<String, String>) {
        let health = if result.is_ok() { Health::Ok } else { Health::Problem };
        self.add(subject, health, result.unwrap_or_else(|message| message));
    }

    fn has_problem(&self) -> bool {
        self.0.iter().any(|finding| finding.health == Health::Problem)
    }

    fn check_compiler(&mut self, config: &Config) {
        match Sdk::find(config.dotnet.as_deref()) {
            Err(Error { message, .. }) => self.add("sdk", Health::Problem, message),
            Ok(sdk) => {
                self.add("sdk", Health::Ok, format!("{} in {}", sdk.version, sdk.root.display()));
                let build = WorkerBuild::new(sdk, &config.cache_directory);
                let built = build.ensure(&Meter::default().task()).map_err(|error| error.message);
                self.check("worker", built.map(|()| build.assembly().display().to_string()));
            }
        }
    }

    fn check_commits(&mut self, doctor: &Doctor, config: &Config) -> Result<(), String> {
        let store = Store::open(&config.state_directory, &config.allowed_roots);
        let store = store.map_err(|error| format!("{error}\nCorrect that, or choose another --state-directory."))?;
        if let Some(commit) = &doctor.keep_current {
            let saved = store.keep_current_files(commit).map_err(|error| error.to_string())?;
            let message = format!("commit {commit} was given up; its versions of the files are in {}", saved.display());
            self.add("recovery", Health::Ok, message);
        }
        let records = if doctor.recover { store.recover() } else { store.list() }.map_err(|error| error.to_string())?;
        if records.is_empty() {
            self.add("recovery", Health::Ok, format!("no unfinished commits in {}", store.directory().display()));
        }
        for record in records {
            let place = record.solution.as_deref().unwrap_or(&record.path).display();
            let described = format!("{place}: {record}");
            match remedy(&record) {
                Some(remedy) => self.add("recovery", Health::Problem, format!("{described}\n{remedy}")),
                None => self.add("recovery", Health::Ok, described),
            }
        }
        Ok(())
    }

    fn check_plugin(&mut self, plugin: &PluginStatus) {
        let (health, heading) = match plugin.enabled {
            true => (Health::Ok, format!("{} {}", plugin.plugin_id, plugin.version)),
            false => (Health::Problem, format!("{} is disabled", plugin.plugin_id)),
        };
        let reasons: String = plugin.diagnostics.iter().map(|reason| format!("\n{}", reason.message)).collect();
        self.add("plugin", health, heading + &reasons);
    }

    fn check_solution(&mut self, session: Outcome<Session>) {
        let (envelope, diagnostics) = match session.and_then(|mut session| session.open()) {
            Ok(envelope) => (envelope, "/data/loadDiagnostics"),
            Err(failure) => (failure.envelope, "/diagnostics"),
        };
        let (data, error) = (&envelope["data"], &envelope["error"]);
        if error.is_null() {
            let (path, projects) = (text(&data["workspace"]["loadedPath"]), &data["projectCount"]);
            self.add("solution", Health::Ok, format!("{path}: {projects} projects, {} files", data["documentCount"]));
        } else {
            let is_unchosen =
                [ErrorCode::WorkspaceNotOpen, ErrorCode::WorkspaceSelectorRequired].map(|code| json!(code));
            let health = if is_unchosen.contains(&error["code"]) { Health::Warning } else { Health::Problem };
            self.add("solution", health, text(&error["message"]).to_owned());
        }
        for diagnostic in envelope.pointer(diagnostics).into_iter().flat_map(elements) {
            let health = if diagnostic["severity"] == "Error" { Health::Problem } else { Health::Warning };
            self.add("solution", health, text(&diagnostic["message"]).to_owned());
        }
    }
}

fn check_cache(directory: &Path) -> Result<String, String> {
    let probe = fs::create_dir_all(directory).and_then(|()| tempfile::tempfile_in(directory));
    let directory = directory.display();
    match probe {
        Ok(_) => Ok(format!("{directory} (safe to delete)")),
        Err(error) => Err(format!("{directory} cannot be written: {error}\nChoose another --cache-directory.")),
    }
}

fn remedy(record: &RecoveryRecord) -> Option<String> {
    let give_up = format!("`hone doctor --keep-current {}`", record.commit_id);
    record.is_unresolved().then(|| match (record.obstacle, record.state) {
        (Some(Obstacle::VersionUnsupported), _) => "Run `hone doctor --recover` with the Hone that wrote it.".into(),
        (Some(Obstacle::OutsideAllowedRoots), _) => "Run `hone doctor --recover` with that root allowed.".into(),
        (Some(Obstacle::Malformed), _) => format!("Check your files against version control, then run {give_up}."),
        (None, RecoveryState::RecoveryConflict) => {
            format!("Put those files back and run `hone doctor --recover`, or keep them as they are with {give_up}.")
        }
        (None, _) => "Run `hone doctor --recover` to roll it back.".into(),
    })
}

impl Finding {
    fn lines(&self) -> Vec<String> {
        let health = match self.health {
            Health::Ok => paint(GREEN, "ok     "),
            Health::Warning => paint(YELLOW, "warning"),
            Health::Problem => paint(RED, "problem"),
        };
        let margins = [format!("{health} {}", paint(BOLD, format!("{:8}", self.subject)))];
        let margins = margins.into_iter().chain(std::iter::repeat(" ".repeat(16)));
        margins.zip(self.message.lines()).map(|(margin, line)| format!("{margin} {}", paint(PLAIN, line))).collect()
    }
}
