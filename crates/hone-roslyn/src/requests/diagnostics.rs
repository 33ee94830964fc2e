use std::path::{Path, PathBuf};

use hone_model::reply::Severity;
use hone_model::{ProjectId, Span};
use serde::{Deserialize, Serialize};

use super::request;

/// Runs `analyzers`, or else the analyzers of `rules`, or else the compiler.
#[derive(Serialize)]
pub struct Diagnose<'a> {
    pub project: ProjectId,
    pub analyzers: Option<&'a [&'a str]>,
    /// These are turned on, whatever the project says.
    pub rules: Option<&'a [&'a str]>,
    /// Has the compiler write IL, and report errors alone. For a project in which binding finds none.
    pub emit: bool,
    /// `None` for the whole project.
    pub files: Option<&'a [&'a Path]>,
}
request!(Diagnose<'a> -> Diagnosis);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// The files that were asked for, and those that hold other parts of their types.
    pub files: Vec<PathBuf>,
    pub findings: Vec<Reported>,
    /// Always for the whole project.
    pub of_generators: Vec<Reported>,
    /// Equal for two versions of `files` that read and assign the same fields; `None` if that cannot be told.
    pub field_use: Option<String>,
    /// Analyzers that threw.
    pub failures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    pub id: String,
    pub severity: Severity,
    /// False for a warning that the project treats as an error.
    pub is_always_error: bool,
    pub message: String,
    /// The compiled file that `span` is in.
    pub path: Option<PathBuf>,
    pub span: Span,
    /// Where a `#line` directive points, or the place in a file that is not C#.
    pub written: Option<LinePlace>,
}

/// One-based lines and columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinePlace {
    pub path: PathBuf,
    pub start: (u32, u32),
    pub end: (u32, u32),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListAnalyzers {
    pub project: ProjectId,
    /// Adds the editor's code-style analyzers.
    pub with_editors: bool,
}
request!(ListAnalyzers -> Vec<Analyzer>);

#[derive(Serialize, Deserialize)]
pub struct Analyzer {
    pub name: String,
    /// Those that are on in some file of the project.
    pub rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub id: String,
    /// No diagnostic of this rule is more severe.
    pub highest: Severity,
    pub is_at_compilation_end: bool,
}
