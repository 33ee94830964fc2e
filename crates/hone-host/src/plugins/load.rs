//! Turns a C# plugin's files into tools. What .NET says of them is kept by content, so it is asked once.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hone_model::reply::{Diagnostic, Severity};
use hone_model::{Error, Fingerprinter, Result, Task};
use hone_msbuild::Sdk;
use hone_plugin::{Handler, Registry};
use hone_roslyn::Worker;
use hone_roslyn::requests::{
    CompilePlugin, DescribePlugin, Image, PluginAssemblies, PluginDescription, PluginProblem, ToolDescription,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::discover::{Code, Files, Found, plugins_in};
use super::process::Process;
use super::roster::Offer;
use super::{API_VERSION, schema};
use crate::Config;

/// How long a plugin may take to register its tools. A client waits for the list meanwhile.
const CONFIGURE_LIMIT: Duration = Duration::from_secs(20);
const IDLE_LIMIT: Duration = Duration::from_secs(5 * 60);
const ERRORS_SHOWN: usize = 10;
/// Each edit to a plugin leaves a record, which holds its compiled assembly.
const CACHE_BYTES: u64 = 64 << 20;

/// What follows from a plugin's files alone.
#[derive(Serialize, Deserialize)]
enum Examined {
    Described { compiled: Option<Image>, description: PluginDescription },
    CompileErrors(Vec<PluginProblem>),
}

/// The plugins of every directory, in order.
pub(super) fn all(config: &Config) -> Vec<(Offer, Option<Arc<Process>>)> {
    if !config.external_plugins_enabled {
        let message = "Plugins in this directory load only with --enable-plugins.";
        return config
            .plugin_directories
            .iter()
            .map(|path| (unloaded(path, "PluginsNotEnabled", message), None))
            .collect();
    }
    let mut found: Vec<_> = config.plugin_directories.iter().flat_map(|directory| plugins_in(directory)).collect();
    let mut seen = std::collections::HashSet::new();
    found.retain(|plugin| seen.insert(dunce::canonicalize(&plugin.path).unwrap_or_else(|_| plugin.path.clone())));
    let load_or_explain = |Found { path, files }| {
        let failed = |message: String| (unloaded(&path, "PluginLoadFailed", message), None);
        match files {
            Ok(files) => load(&path, files, config).unwrap_or_else(|error| failed(error.message)),
            Err(error) => failed(format!("No plugin can be read from {}: {error}.", path.display())),
        }
    };
    // The shared pool must stay free for calls while these threads wait for .NET.
    match rayon::ThreadPoolBuilder::new().num_threads(found.len().clamp(1, 2)).build() {
        Ok(pool) => pool.install(|| found.into_par_iter().map(load_or_explain).collect()),
        Err(_) => found.into_iter().map(load_or_explain).collect(),
    }
}

/// A plugin that never said who it is goes by its file's name.
fn named_after(path: &Path) -> Offer {
    Offer::new(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(), &path.display().to_string(), "")
}

fn unloaded(path: &Path, id: &str, message: impl Into<String>) -> Offer {
    let mut offer = named_after(path);
    offer.disable(id, message);
    offer
}

fn load(path: &Path, files: Files, config: &Config) -> Result<(Offer, Option<Arc<Process>>)> {
    let worker = Worker::new(Sdk::find(config.dotnet.as_deref())?, &config.cache_directory);
    let worker = worker.with_idle_limit(IDLE_LIMIT).confined();
    let mut parts = Fingerprinter::default();
    files.add_to(parts.add(worker.build().fingerprint()));
    let records = config.cache_directory.join("plugins");
    let record = records.join(parts.finish().to_string());
    let process = Arc::new(Process::new(worker, config.plugin_time_limit));
    // The record is JSON inside, since it holds schemas.
    let examined = match hone_cache::read::<String>(&record).and_then(|json| serde_json::from_str(&json).ok()) {
        Some(examined) => examined,
        None => {
            let examined = examine(&files, &process, config);
            process.stop();
            let examined = examined?;
            hone_cache::write(&record, &serde_json::to_string(&examined).map_err(Error::internal)?);
            hone_cache::trim_to_bytes(&records, CACHE_BYTES);
            examined
        }
    };
    match examined {
        Examined::Described { compiled, description } => {
            process.holds(&assemblies(&files, compiled)?);
            Ok((offer(description, &process), Some(process)))
        }
        Examined::CompileErrors(errors) => {
            let mut offer = named_after(path);
            errors.into_iter().for_each(|PluginProblem { id, message }| offer.disable(id, message));
            Ok((offer, None))
        }
    }
}

fn examine(files: &Files, process: &Process, config: &Config) -> Result<Examined> {
    let mut compiled = None;
    if let Code::Sources(sources) = &files.code {
        let sources = sources.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        let mut result = process.compile(&CompilePlugin { sources, libraries: &files.libraries })?;
        if result.image.is_none() {
            result.errors.truncate(ERRORS_SHOWN);
            return Ok(Examined::CompileErrors(result.errors));
        }
        compiled = result.image;
    }
    process.holds(&assemblies(files, compiled.clone())?);
    let (request, limit) = (DescribePlugin { api_version: API_VERSION }, CONFIGURE_LIMIT.min(config.plugin_time_limit));
    Ok(Examined::Described { compiled, description: process.run(&request, None, &Task::default(), limit)? })
}

fn assemblies(files: &Files, compiled: Option<Image>) -> Result<PluginAssemblies> {
    let entry = match &files.code {
        Code::Assembly(image) => Some(image.clone()),
        Code::Sources(_) => compiled,
    };
    let entry = entry.ok_or_else(|| Error::internal("The plugin's record holds no assembly."))?;
    Ok(PluginAssemblies { entry, libraries: files.libraries.clone() })
}

fn offer(description: PluginDescription, process: &Arc<Process>) -> Offer {
    let PluginDescription { id, display_name, version, api_version, tools } = description;
    let (mut offer, mut registry) = (Offer::new(&id, &display_name, &version), Registry::default());
    offer.status.supported_api_version = api_version.to_string();
    if api_version != i64::from(API_VERSION) {
        let message = format!("It is written for version {api_version} of the API, and this Hone has {API_VERSION}.");
        offer.disable("PluginApiVersionUnsupported", message);
    } else if !hone_roslyn::can_confine() {
        let message = "This system cannot keep the plugin from writing files.";
        offer.status.diagnostics.push(Diagnostic::new("PluginNotConfined", Severity::Info, message, None));
    }
    for ToolDescription { name, title, description, is_destructive, input_schema, output_schema } in tools {
        let (process, tool) = (process.clone(), name.clone());
        let handler = match output_schema {
            Some(_) => Handler::Query(Box::new(move |arguments, context| {
                Ok(Box::new(process.query(&tool, arguments, context)?))
            })),
            None => Handler::Mutation(Box::new(move |arguments, context| process.mutate(&tool, arguments, context))),
        };
        let tool = registry.add(schema::completed(input_schema), output_schema.map(schema::completed), handler);
        tool.with_title(title).with_name(name).with_description(description).destructive = is_destructive;
    }
    Offer { tools: registry.into_tools(), ..offer }
}
