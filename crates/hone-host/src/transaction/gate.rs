//! The compiler gate: does the staged solution have errors that the baseline did not?

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use hone_index::ErrorComparison;
use hone_model::reply::Diagnostic;
use hone_model::{Error, ErrorCode, GapKind, ProjectId, Result, Solution, Warning, WarningCode};
use schemars::JsonSchema;
use serde::Serialize;

use super::Transaction;
use crate::call::Call;
use crate::workspace::Workspace;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Validation {
    algorithm: &'static str,
    pub is_complete: bool,
    pub succeeded: bool,
    incomplete_reasons: BTreeSet<IncompleteReason>,
    #[serde(flatten)]
    counts: Counts,
    duration_milliseconds: u64,
    projects: Vec<ProjectResult>,
    introduced_diagnostics: Vec<Diagnostic>,
    limitations: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
enum IncompleteReason {
    WorkspaceLoadError,
    CompilationUnavailable,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Counts {
    baseline_error_count: usize,
    staged_error_count: usize,
    introduced_error_count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectResult {
    project: String,
    target_framework: Option<String>,
    is_complete: bool,
    #[serde(flatten)]
    counts: Counts,
}

impl Validation {
    /// Covers the changed projects and their dependants.
    pub fn of(transaction: &Transaction, workspace: &Workspace, call: &Call) -> Result<Self> {
        let (start, before, after) = (Instant::now(), transaction.baseline(), transaction.solution());
        let files = transaction.changed_files();
        let owners = files.iter().flat_map(|file| [before, after].map(|side| side.readers_of(file.path()))).flatten();
        let affected = after.with_dependants(owners);
        let mut validation = Self {
            algorithm: "compiler-error-identity-v1",
            is_complete: true,
            succeeded: true,
            incomplete_reasons: BTreeSet::new(),
            counts: Counts::default(),
            duration_milliseconds: 0,
            projects: Vec::new(),
            introduced_diagnostics: Vec::new(),
            limitations: Vec::new(),
        };
        let mut flawed = validation.note_gaps(after, &affected);
        let errors_in = |solution| workspace.index.at(solution, call.task()).compiler_errors(&affected);
        let (old, new) = match errors_in(before).and_then(|old| Ok((old, errors_in(after)?))) {
            Ok(sides) => sides,
            Err(error) if error.code == ErrorCode::WorkerUnavailable => {
                flawed.extend(affected.iter().map(|&id| &after.project(id).path));
                validation.incomplete_reasons.insert(IncompleteReason::CompilationUnavailable);
                validation.limitations.push(error.message);
                Default::default()
            }
            Err(error) => return Err(error),
        };
        let changes = transaction.changed_documents();
        let comparison =
            ErrorComparison::new(changes.iter().filter_map(|file| file.before.as_ref().zip(file.after.as_ref())));
        let mut sides = old.iter().zip(&new);
        for &id in &affected {
            let project = after.project(id);
            let counts = sides.next().map(|(old, new)| validation.compare(&comparison, &old.errors, &new.errors));
            validation.projects.push(ProjectResult {
                project: after.display_path(&project.path),
                target_framework: project.target_framework.clone(),
                is_complete: !flawed.contains(&&project.path),
                counts: counts.unwrap_or_default(),
            });
        }
        validation.finish(call, start);
        Ok(validation)
    }

    /// Notes what the load left out near the affected projects, and gives the projects whose errors it could hide.
    fn note_gaps<'a>(&mut self, solution: &'a Solution, affected: &[ProjectId]) -> Vec<&'a PathBuf> {
        let is_affected = |path: &PathBuf| affected.iter().any(|&id| solution.project(id).path == *path);
        let may_depend = |path: &PathBuf| {
            let foreign = solution.blueprint().foreign_projects.iter().find(|foreign| foreign.path == *path);
            let references = foreign.filter(|_| !affected.is_empty()).map(|foreign| &foreign.references);
            references.is_some_and(|references| references.as_ref().is_none_or(|all| all.iter().any(is_affected)))
        };
        let mut flawed = Vec::new();
        for gap in solution.blueprint().gaps.iter().filter(|gap| gap.kind != GapKind::BuildWarning) {
            if gap.projects.iter().any(|path| is_affected(path) || may_depend(path)) {
                self.limitations.push(gap.message.clone());
                if matches!(gap.kind, GapKind::ProjectFailed | GapKind::NotRestored | GapKind::ListedPackagesMissing) {
                    self.incomplete_reasons.insert(IncompleteReason::WorkspaceLoadError);
                    flawed.extend(&gap.projects);
                }
            }
        }
        flawed
    }

    fn compare(&mut self, comparison: &ErrorComparison, old: &[Diagnostic], new: &[Diagnostic]) -> Counts {
        let introduced = comparison.introduced(old, new);
        let counts = Counts {
            baseline_error_count: old.len(),
            staged_error_count: new.len(),
            introduced_error_count: introduced.len(),
        };
        self.counts.baseline_error_count += counts.baseline_error_count;
        self.counts.staged_error_count += counts.staged_error_count;
        self.counts.introduced_error_count += counts.introduced_error_count;
        self.introduced_diagnostics.extend(introduced);
        counts
    }

    fn finish(&mut self, call: &Call, start: Instant) {
        let (limit, errors) = (call.host.config.default_max_results, &mut self.introduced_diagnostics);
        errors.sort_by(|left, right| {
            (&left.location, &left.id, &left.message).cmp(&(&right.location, &right.id, &right.message))
        });
        errors.dedup();
        errors.truncate(limit);
        self.introduced_diagnostics = crate::envelope::fitted(std::mem::take(errors), call.format());
        self.limitations.truncate(limit);
        self.is_complete = self.incomplete_reasons.is_empty();
        self.succeeded = self.is_complete && self.counts.introduced_error_count == 0;
        self.duration_milliseconds = start.elapsed().as_millis() as u64;
    }

    pub fn into_result(self) -> Result<()> {
        let mut error = match (self.is_complete, self.counts.introduced_error_count) {
            (true, 0) => return Ok(()),
            (true, count) => {
                Error::new(ErrorCode::NewCompilerErrors, format!("The change adds {count} compiler error(s)."))
            }
            (false, _) => {
                Error::new(ErrorCode::CompilerValidationIncomplete, "The change could not be checked in full.")
            }
        };
        let warn = |limitation| Warning::new(WarningCode::CompilerValidationIncomplete, limitation);
        error.warnings = self.limitations.into_iter().map(warn).collect();
        Err(error.with_diagnostics(self.introduced_diagnostics))
    }
}
