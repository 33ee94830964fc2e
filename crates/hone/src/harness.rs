//! Runs a Rust plugin's tools in a test.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use hone_host::{Caller, Config, Host, OperationalMode};
use hone_model::{Error, ErrorCode, Result, SourceText};
use hone_plugin::Plugin;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <Nullable>enable</Nullable>
    <ImplicitUsings>enable</ImplicitUsings>
  </PropertyGroup>
</Project>
"#;

/// A real host with a plugin, on a small solution in a temporary directory. It needs a .NET SDK.
///
/// ```no_run
/// # fn test(plugin: impl hone_plugin::Plugin + 'static) -> hone_plugin::model::Result<()> {
/// let harness = hone::Harness::new(plugin, &[("Order.cs", "class Order;\n")])?;
/// harness.commit("add-file-header", serde_json::json!({ "header": "MIT" }))?;
/// assert_eq!(harness.read("Order.cs")?, "// MIT\n\nclass Order;\n");
/// # Ok(()) }
/// ```
pub struct Harness {
    host: Host,
    root: PathBuf,
    _directory: TempDir,
}

impl Harness {
    /// Writes the files, each a relative path and its text, and opens the first solution file among them or else the
    /// first project. With neither, they make up one `net10.0` library. Fails if the plugin would be disabled.
    pub fn new(plugin: impl Plugin + 'static, files: &[(&str, &str)]) -> Result<Self> {
        let directory = tempfile::tempdir().map_err(system_failure)?;
        let home = dunce::canonicalize(directory.path()).map_err(system_failure)?;
        let root = home.join("solution");
        let named = |ending: &str| files.iter().map(|(path, _)| *path).find(|path| path.ends_with(ending));
        let entry = [".slnx", ".sln", ".csproj"].into_iter().find_map(named);
        for (path, text) in files.iter().copied().chain(entry.is_none().then_some(("App.csproj", PROJECT))) {
            let path = below(&root, path)?;
            let written = fs::create_dir_all(path.parent().unwrap_or(&root)).and_then(|()| fs::write(&path, text));
            written.map_err(system_failure)?;
        }
        let (default, variable) = (Config::default(), |name| std::path::absolute(env::var_os(name)?).ok());
        let config = Config {
            mode: OperationalMode::AutonomousTrusted,
            state_directory: home.join("state"),
            cache_directory: variable("HONE_CACHE_DIRECTORY").unwrap_or(default.cache_directory),
            dotnet: variable("HONE_DOTNET"),
            ..default
        };
        let host = Host::new(config, vec![Box::new(hone_tools::Bundled), Box::new(plugin)])?;
        if let Some(reason) = host.plugins().into_iter().flat_map(|status| status.diagnostics).next() {
            return Err(Error::new(ErrorCode::PluginFailed, reason.message));
        }
        let path = below(&root, entry.unwrap_or("App.csproj"))?;
        let opening = json!({ "path": path.to_string_lossy(), "workspaceRoot": root.to_string_lossy() });
        let harness = Self { host, root, _directory: directory };
        harness.call("workspace-open", opening)?;
        Ok(harness)
    }

    /// The `data` that a tool answers with, in the compact format. Bundled tools can be called too.
    pub fn query(&self, tool: &str, arguments: Value) -> Result<Value> {
        Ok(self.call(tool, arguments)?["data"].take())
    }

    /// Runs a mutation in a transaction of its own, commits what it staged, and gives the mutation's `data`.
    pub fn commit(&self, tool: &str, mut arguments: Value) -> Result<Value> {
        arguments["expectedSnapshot"] = self.call("transaction-start", json!({}))?["snapshot"].take();
        let outcome = self.call(tool, arguments).and_then(|mut staged| {
            self.call("transaction-commit", json!({ "expectedSnapshot": staged["snapshot"] }))?;
            Ok(staged["data"].take())
        });
        if !outcome.as_ref().is_ok_and(|data| data["staged"] == true) {
            self.call("transaction-rollback", json!({}))?;
        }
        outcome
    }

    /// The text of a file on disk.
    pub fn read(&self, path: &str) -> Result<String> {
        let bytes = fs::read(below(&self.root, path)?).map_err(system_failure)?;
        Ok(SourceText::decode(bytes).as_str().to_owned())
    }

    fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let reply = self.host.call(tool, arguments, &Caller::default());
        let reply = reply.ok_or_else(|| Error::invalid_request(format!("There is no tool '{tool}'.")))?;
        if reply.is_ok() {
            return Ok(reply.envelope);
        }
        let error = &reply.envelope["error"];
        let code = ErrorCode::deserialize(&error["code"]).map_err(Error::internal)?;
        Err(Error::new(code, error["message"].as_str().unwrap_or_default()))
    }
}

fn below(root: &Path, path: &str) -> Result<PathBuf> {
    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Error::invalid_request(format!("'{path}' is not a plain relative path.")));
    }
    Ok(root.join(path).components().collect())
}

fn system_failure(error: io::Error) -> Error {
    Error::new(ErrorCode::SystemFailure, error.to_string())
}
