//! A host for the length of one command.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use hone_host::{Caller, Config, Host, OperationalMode, PublishedTool, ToolSet};
use hone_model::Error;
use hone_plugin::Plugin;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::exit::{Failure, Outcome};
use super::paths::Paths;
use super::terminal::{self, Meter};
use super::{print, solution};
use crate::engine::Engine;

pub struct Session {
    engine: Arc<Engine>,
    pub wants_json: bool,
    pub paths: Paths,
    solution: Option<PathBuf>,
    /// That of the latest reply.
    snapshot: Value,
    /// Several calls of one command tend to repeat a warning.
    warnings: Vec<Value>,
}

impl Session {
    pub fn start(config: Config, plugins: Vec<Box<dyn Plugin>>, arguments: &Arguments) -> Outcome<Self> {
        Ok(Self {
            engine: Engine::start(Host::new(Config { tool_set: ToolSet::All, ..config }, plugins)?),
            wants_json: arguments.json,
            paths: Paths { root: PathBuf::new(), here: dunce::canonicalize(env::current_dir()?)? },
            solution: arguments.solution.clone(),
            snapshot: Value::Null,
            warnings: Vec::new(),
        })
    }

    pub fn host(&self) -> &Host {
        &self.engine.host
    }

    pub fn mode(&self) -> OperationalMode {
        self.host().config().mode
    }

    pub fn tool(&self, name: &str) -> Outcome<PublishedTool> {
        self.host().tool(name).ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> Failure {
        let tools = self.host().tools();
        let nearest = hone_model::nearest(name, tools.iter().map(|tool| (tool.name.as_str(), tool.name.clone())));
        let disabled = self.host().plugins().into_iter().filter(|plugin| !plugin.enabled).flat_map(|plugin| {
            let explain = move |reason| format!("\nThe plugin {} is disabled: {reason}", plugin.plugin_id);
            plugin.diagnostics.into_iter().map(|reason| reason.message).map(explain)
        });
        let help: String = std::iter::once(nearest).chain(disabled).collect();
        Error::invalid_request(format!("No tool '{name}' is published in this operational mode.{help}")).into()
    }

    /// Opens the solution, and returns the envelope.
    pub fn open(&mut self) -> Outcome<Value> {
        let path = self.solution.clone().map_or_else(|| solution::nearest(&self.paths.here), Ok)?;
        let opened = self.call("workspace-open", json!({ "path": path.to_string_lossy() }))?;
        let root = print::text(&opened["data"]["workspace"]["workspaceRoot"]);
        self.paths.root = dunce::canonicalize(root)?;
        Ok(opened)
    }

    /// The envelope of a call that succeeded.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome<Value> {
        let meter = Meter::default();
        let caller = Caller { task: meter.task(), approver: meter.approver() };
        let mut reply = self.engine.call(tool, arguments, &caller).ok_or_else(|| self.unknown(tool))?;
        if !reply.is_ok() {
            self.explain_fault(&mut reply.envelope["error"]);
            return Err(Failure { envelope: reply.envelope, paths: Box::new(self.paths.clone()) });
        }
        if let Some(snapshot) = reply.envelope.get("snapshot") {
            self.snapshot = snapshot.clone();
        }
        for warning in print::elements(&reply.envelope["warnings"]) {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        Ok(reply.envelope)
    }

    /// Calls a tool that needs to be told the current snapshot.
    pub fn call_at_snapshot(&mut self, tool: &str, mut arguments: Value) -> Outcome<Value> {
        arguments["expectedSnapshot"] = self.snapshot.clone();
        self.call(tool, arguments)
    }

    /// The details of a fault would be gone with this process, so they go into its message.
    fn explain_fault(&self, error: &mut Value) {
        let Some(id) = error.get("correlationId") else { return };
        let details = self.engine.call("get-error-details", json!({ "correlationId": id }), &Caller::default());
        if let Some(details) = details.filter(|details| details.is_ok()) {
            let exception = &details.envelope["data"]["error"]["exceptions"][0];
            let frames = exception["stackFrames"].as_array().into_iter().flatten();
            let frames =
                frames.map(|frame| format!("\n  at {}.{}", print::text(&frame["type"]), print::text(&frame["method"])));
            let cause = format!("{}{}", print::text(&exception["message"]), frames.collect::<String>());
            error["message"] = format!("This is a bug in Hone or a plugin: {cause}").into();
        }
    }

    /// Prints a command's result, as JSON or as `lines`, with the warnings of all its calls.
    pub fn show(&mut self, mut envelope: Value, lines: impl FnOnce(&Value, &Paths) -> Vec<String>) -> Outcome<()> {
        if !self.warnings.is_empty() {
            envelope["warnings"] = std::mem::take(&mut self.warnings).into();
        }
        if self.wants_json {
            return Ok(terminal::json(&envelope)?);
        }
        terminal::out(&lines(&envelope["data"], &self.paths))?;
        terminal::err(&print::warnings(&envelope));
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.engine.shut_down();
    }
}
