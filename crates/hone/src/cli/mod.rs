//! The command line: each command is a few calls to the same host that the server uses.

mod arguments;
mod changes;
mod doctor;
mod exit;
mod mermaid;
mod paths;
mod plugin;
mod print;
mod queries;
mod session;
mod setup;
mod solution;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use hone_host::{Config, Host, Lifetime, OperationalMode};
use hone_model::reply::ReplyFormat;
use hone_plugin::Plugin;

use self::arguments::{Arguments, Command};
use self::exit::{Exit, Outcome};
use self::plugin::PluginCommand;
use self::session::Session;
use crate::engine::Engine;
use crate::{mcp, settings};

pub use self::exit::report;

pub fn run(plugins: Vec<Box<dyn Plugin>>) -> ExitCode {
    terminal::report_panics();
    let mut grammar = Arguments::command();
    let words = settings::checked_arguments(&grammar);
    let words = words.unwrap_or_else(|mistake| grammar.error(ErrorKind::ArgumentConflict, mistake).exit());
    let matches = grammar.get_matches_from(words);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = dispatch(&arguments, &matches, plugins);
    let exit = outcome.unwrap_or_else(|failure| {
        if arguments.json {
            let _ = terminal::json(&failure.envelope);
        } else {
            report(&failure);
        }
        failure.exit()
    });
    ExitCode::from(exit as u8)
}

fn dispatch(arguments: &Arguments, matches: &ArgMatches, plugins: Vec<Box<dyn Plugin>>) -> Outcome {
    let Arguments { command, solution, json, settings } = arguments;
    // With no mode set, `--commit` is the user's approval.
    let writing = |commit| Config { recovers: commit, ..settings.config(OperationalMode::AutonomousTrusted) };
    let reading = || settings.config_for_reading();
    let session = |config: Config, plugins| {
        let reply_format = if *json { config.reply_format } else { ReplyFormat::Compact };
        Session::start(Config { reply_format, ..config }, plugins, arguments)
    };
    match command {
        Command::Serve { workspace } => {
            serve(settings.config(OperationalMode::InspectionOnly), plugins, workspace.clone().or(solution.clone()))
        }
        Command::Query(query) => queries::ask(&mut session(reading(), plugins)?, query),
        Command::Index => queries::fill_index(&mut session(reading(), plugins)?),
        Command::Rename(rename) => changes::rename(&mut session(writing(rename.commit), plugins)?, rename),
        Command::Actions(actions) => {
            let config = if actions.apply.is_some() { writing(actions.commit) } else { reading() };
            changes::actions(&mut session(config, plugins)?, actions)
        }
        Command::Call(call) if call.mermaid => {
            let config = Config { reply_format: ReplyFormat::Full, ..reading() };
            queries::draw(&mut Session::start(config, plugins, arguments)?, call)
        }
        Command::Call(call) => queries::call(&mut session(writing(call.commit), plugins)?, call),
        Command::Doctor(doctor) => doctor::examine(doctor, reading(), plugins, arguments),
        Command::Setup(setup) => {
            let config = settings.config(OperationalMode::InspectionOnly);
            config.check()?;
            let workspace = solution.iter().flat_map(|path| ["--workspace".into(), path.display().to_string()]);
            setup.run(settings.as_flags(matches).into_iter().chain(workspace).collect(), &config)?;
            Ok(Exit::Done)
        }
        Command::Plugin(PluginCommand::New(new)) => new.run(*json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "hone", &mut script);
            terminal::out(&[String::from_utf8_lossy(&script).trim_end().to_owned()])?;
            Ok(Exit::Done)
        }
    }
}

fn serve(config: Config, plugins: Vec<Box<dyn Plugin>>, workspace: Option<PathBuf>) -> Outcome {
    if let Some(missing) = workspace.as_ref().filter(|path| !path.is_file()) {
        return Err(hone_model::Error::invalid_request(format!("{} is not a file.", missing.display())).into());
    }
    let host = Host::new(Config { lifetime: Lifetime::Server, ..config }, plugins)?;
    mcp::serve(Engine::start(host), workspace)?;
    Ok(Exit::Done)
}
