use std::path::PathBuf;

use hone_model::Blueprint;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::BuildInputs;

#[derive(Clone, Debug, PartialEq)]
pub struct LoadRequest {
    /// A `.sln`, `.slnx`, `.slnf` or `.csproj` file.
    pub path: PathBuf,
    pub properties: BuildProperties,
    /// Hone's cache directory, which any number of solutions and processes may share.
    pub cache_directory: PathBuf,
}

// The MSBuild properties that a caller may set. Their values are plain text, never MSBuild syntax.
// Doc comments here would go into the schema of `workspace-open`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BuildProperties {
    pub artifacts_path: Option<String>,
    pub configuration: Option<String>,
    pub platform: Option<String>,
    pub runtime_identifier: Option<String>,
    // Projects that have this framework load for it alone. The others keep their own.
    pub target_framework: Option<String>,
}

#[derive(Debug)]
pub struct Loaded {
    pub blueprint: Blueprint,
    pub inputs: BuildInputs,
}
