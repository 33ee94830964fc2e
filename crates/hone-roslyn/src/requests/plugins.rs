use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hone_model::{
    DocumentSelector, Fingerprint, LocationSelector, ProjectId, ProjectSelector, ScopeSelector, Snapshot, Span,
    SymbolSelector,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{SolutionDifference, request};

/// The source of the API that C# plugins are written against. It compiles alone.
pub const PLUGIN_API_SOURCE: &str = include_str!("../../worker/Plugins/Api.cs");

/// The bytes of an assembly, in base 64.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Image(String);

impl Image {
    pub fn new(bytes: &[u8]) -> Self {
        Self(BASE64_STANDARD.encode(bytes))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.0)
    }
}

/// Compiles a plugin's sources, given by path, against its libraries, given by name. None of it runs.
#[derive(Serialize)]
pub struct CompilePlugin<'a> {
    pub sources: BTreeMap<&'a str, &'a str>,
    pub libraries: &'a BTreeMap<String, Image>,
}
request!(CompilePlugin<'a> -> CompiledPlugin);

#[derive(Deserialize)]
pub struct CompiledPlugin {
    /// `None` if there are errors.
    pub image: Option<Image>,
    pub errors: Vec<PluginProblem>,
}

#[derive(Serialize, Deserialize)]
pub struct PluginProblem {
    pub id: String,
    pub message: String,
}

/// The answer to the call `Assemblies`, which a worker makes once, before it runs any of its plugin.
#[derive(Serialize)]
pub struct PluginAssemblies {
    pub entry: Image,
    pub libraries: BTreeMap<String, Image>,
}

/// Loads the plugin and lists its tools. One for another version of the API is not configured.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DescribePlugin {
    pub api_version: u32,
}
request!(DescribePlugin -> PluginDescription);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginDescription {
    pub id: String,
    pub display_name: String,
    pub version: String,
    pub api_version: i64,
    pub tools: Vec<ToolDescription>,
}

/// In its schemas, `{ "selector": "SymbolSelector" }` stands for the schema of that selector.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolDescription {
    pub name: String,
    pub title: String,
    pub description: String,
    pub is_destructive: bool,
    pub input_schema: Value,
    /// `None` for a mutation.
    pub output_schema: Option<Value>,
}

/// Runs one of the plugin's tools. A query gives its own JSON, and a mutation a [`Proposal`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase", bound = "")]
pub struct CallPlugin<'a, T> {
    pub api_version: u32,
    pub tool: &'a str,
    pub arguments: Value,
    pub snapshot: Snapshot,
    pub root: &'a Path,
    pub default_max_results: i32,
    #[serde(skip)]
    pub response: PhantomData<T>,
}

impl<T: DeserializeOwned> crate::Request for CallPlugin<'_, T> {
    const NAME: &'static str = "CallPlugin";
    type Response = T;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub summary: String,
    /// Whether the candidate descends from the solution that the handler was given. If not, no difference is given.
    pub is_derived: bool,
    pub difference: SolutionDifference,
}

/// The body of the call `Resolve`, which a plugin's resolver makes.
#[derive(Deserialize)]
pub enum Resolve {
    /// Answered with project ids.
    Project(ProjectSelector),
    /// Answered with a [`ResolvedPlace`], as a location is.
    Document(DocumentSelector),
    Location(LocationSelector),
    /// Answered with a [`ResolvedSymbol`].
    Symbol(SymbolSelector),
    /// Answered with a list of [`ResolvedFiles`].
    Scope(Option<ScopeSelector>),
}

#[derive(Serialize)]
pub struct ResolvedPlace {
    pub project: ProjectId,
    pub path: PathBuf,
    pub span: Span,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedSymbol<'a> {
    pub project: ProjectId,
    pub documentation_id: Option<&'a str>,
    pub definition: Option<ResolvedPlace>,
}

#[derive(Serialize)]
pub struct ResolvedFiles<'a> {
    pub project: ProjectId,
    pub paths: Vec<&'a Path>,
}
