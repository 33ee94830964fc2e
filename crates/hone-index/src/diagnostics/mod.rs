//! What the compiler and the analyzers report. See `docs/diagnostics.md` for what is run again after an edit.

mod compare;
mod memory;
mod pass;
mod plan;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use compare::ErrorComparison;
use hone_model::reply::{Diagnostic, Location, Severity};
use hone_model::{Document, DocumentKind, Position, ProjectId, Result, Scope, Span};
use hone_roslyn::requests::{Diagnosis, Reported};
pub(crate) use memory::Memory;
use pass::Pass;
use plan::Reach;

use crate::Index;

pub struct ProjectErrors {
    pub project: ProjectId,
    pub errors: Vec<Diagnostic>,
}

/// Which diagnostics are wanted. Analyzers that could report none of them are not run.
#[derive(Clone, Debug, Default)]
pub struct DiagnosticFilter {
    /// Empty for all.
    pub ids: Vec<String>,
    /// Empty for all, less the hidden ones unless `ids` names them.
    pub severities: Vec<Severity>,
    pub without_analyzers: bool,
}

impl DiagnosticFilter {
    fn lowest(&self) -> Severity {
        let unnamed = if self.ids.is_empty() { Severity::Info } else { Severity::Hidden };
        self.severities.iter().copied().min().unwrap_or(unnamed)
    }

    fn names(&self, id: &str) -> bool {
        self.ids.is_empty() || self.ids.iter().any(|wanted| wanted.eq_ignore_ascii_case(id))
    }

    fn may_admit_compiler_errors(&self) -> bool {
        let is_compilers = |id: &String| id.to_ascii_uppercase().starts_with("CS");
        (self.ids.is_empty() || self.ids.iter().any(is_compilers))
            && (self.severities.is_empty() || self.severities.contains(&Severity::Error))
    }

    fn admits(&self, finding: &Reported) -> bool {
        self.names(&finding.id)
            && finding.severity >= self.lowest()
            && (self.severities.is_empty() || self.severities.contains(&finding.severity))
    }
}

impl Index<'_> {
    /// What the compiler and the generators report as errors, for each project in turn.
    pub fn compiler_errors(&self, projects: &[ProjectId]) -> Result<Vec<ProjectErrors>> {
        self.for_each_project(projects, |project| {
            let checked = self.check(project, Pass::Compiler(Reach::Declarations))?;
            let mut errors =
                self.describe(project, &checked.diagnosis, |finding| finding.severity == Severity::Error)?;
            if !is_broken(&checked.diagnosis) {
                errors.extend(self.describe(project, &self.check(project, Pass::Emit)?.diagnosis, |_| true)?);
            }
            Ok(ProjectErrors { project, errors })
        })
    }

    /// The compiler's warnings, even where the project makes errors or suggestions of them.
    pub fn compiler_warnings(&self, scope: &Scope) -> Result<Vec<Diagnostic>> {
        let is_wanted = |finding: &Reported| finding.severity > Severity::Hidden && !finding.is_always_error;
        self.merged(scope, |project| self.analyze(project, scope, Pass::Compiler(Reach::Declarations), is_wanted))
    }

    /// What the compiler and the generators report on a span, hidden diagnostics aside. A caret stands for its line.
    pub fn compiler_diagnostics_at(&self, place: &Location) -> Result<Vec<Diagnostic>> {
        let scope = Scope { projects: vec![place.project()], document: Some(place.document().clone()) };
        let mut found =
            self.diagnostics(&scope, &DiagnosticFilter { without_analyzers: true, ..Default::default() })?;
        let line = place.document().text.line_span(place.position().line).filter(|_| place.span.length == 0);
        let span = line.unwrap_or(place.span);
        found.retain(|diagnostic| diagnostic.location.as_ref().is_some_and(|at| at.span.touches(span)));
        Ok(found)
    }

    /// Errors first, then by place. What several frameworks or projects report alike is listed once.
    pub fn diagnostics(&self, scope: &Scope, filter: &DiagnosticFilter) -> Result<Vec<Diagnostic>> {
        let admits = |finding: &Reported| filter.admits(finding);
        // An analyzer can also report on a source that its project lists as an additional file.
        let readers = scope.document.iter().flat_map(|file| self.solution().other_readers_of(&file.path));
        let projects: BTreeSet<_> = scope.projects.iter().chain(readers).copied().collect();
        let scope = &Scope { projects: Vec::from_iter(projects), ..scope.clone() };
        self.merged(scope, |project| {
            let compiled = self.check(project, self.compiler_pass(project, filter))?;
            let mut found = self.describe(project, &compiled.diagnosis, admits)?;
            let is_broken = is_broken(&compiled.diagnosis);
            if !is_broken && filter.may_admit_compiler_errors() {
                found.extend(self.analyze(project, scope, Pass::Emit, admits)?);
            }
            if filter.without_analyzers {
                return Ok(found);
            }
            let analyzers = self.analyzers(project, filter)?;
            for (reach, names) in self.by_reach(project, scope, &analyzers, filter) {
                if reach == Reach::Bodies && is_broken {
                    self.note_incomplete(plan::HELD_BACK.to_owned());
                    continue;
                }
                found.extend(self.analyze(project, scope, Pass::Analyzers(reach, &names), admits)?);
            }
            Ok(found)
        })
    }

    /// The findings of rules that judge a file by itself, whether or not the project has them or turns them on.
    pub fn findings_of_rules(&self, scope: &Scope, rules: &[&str]) -> Result<Vec<Diagnostic>> {
        let is_wanted = |finding: &Reported| rules.contains(&finding.id.as_str());
        self.merged(scope, |project| self.analyze(project, scope, Pass::Rules(rules), is_wanted))
    }

    fn analyze(
        &self,
        project: ProjectId,
        scope: &Scope,
        pass: Pass<'_>,
        is_wanted: impl Fn(&Reported) -> bool,
    ) -> Result<Vec<Diagnostic>> {
        let is_only_source = |file: &&Document| {
            file.kind == DocumentKind::Source && !self.solution().other_readers_of(&file.path).contains(&project)
        };
        let source = scope.document.as_ref().filter(is_only_source);
        let checked = match source.filter(|_| pass.reach() == Reach::File) {
            Some(document) => self.check_file(project, pass, document)?,
            None => self.check(project, pass)?,
        };
        checked.diagnosis.failures.iter().for_each(|failure| self.note_incomplete(failure.clone()));
        self.describe(project, &checked.diagnosis, is_wanted)
    }

    fn for_each_project<T: Send>(
        &self,
        projects: &[ProjectId],
        run: impl Fn(ProjectId) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.prepare(projects)?;
        let done = AtomicUsize::new(0);
        self.concurrently(projects.to_vec(), |project| {
            let result = run(project);
            self.task().report_count("Checking projects", done.fetch_add(1, Ordering::Relaxed) + 1, projects.len());
            result
        })
    }

    fn merged(
        &self,
        scope: &Scope,
        of_project: impl Fn(ProjectId) -> Result<Vec<Diagnostic>> + Sync,
    ) -> Result<Vec<Diagnostic>> {
        let lists = self.for_each_project(&scope.projects, |project| {
            let mut found = of_project(project)?;
            found.retain(|found| found.location.as_ref().map_or(scope.document.is_none(), |at| scope.contains(at)));
            // Nobody can take up a suggestion about a file that the build writes.
            let is_built = |found: &Diagnostic| found.location.as_ref().is_some_and(|at| at.document().is_intermediate);
            found.retain(|found| found.severity >= Severity::Warning || !is_built(found));
            for unplaced in found.iter_mut().filter(|found| found.location.is_none()) {
                unplaced.message +=
                    &format!(" [{}]", self.solution().display_path(&self.solution().project(project).path));
            }
            Ok(found)
        })?;
        let mut all: Vec<_> = lists.into_iter().flatten().collect();
        all.sort_by(|left, right| identity(left).cmp(&identity(right)).then(right.severity.cmp(&left.severity)));
        all.dedup_by(|later, earlier| identity(later) == identity(earlier));
        all.sort_by_key(|diagnostic| Reverse(diagnostic.severity));
        Ok(all)
    }

    fn describe(
        &self,
        project: ProjectId,
        diagnosis: &Diagnosis,
        is_wanted: impl Fn(&Reported) -> bool,
    ) -> Result<Vec<Diagnostic>> {
        let wanted = diagnosis.findings.iter().chain(&diagnosis.of_generators).filter(|finding| is_wanted(finding));
        wanted
            .map(|found| Ok(Diagnostic::new(&found.id, found.severity, &found.message, self.place_of(project, found)?)))
            .collect()
    }

    /// In the markup for code that was generated from it.
    fn place_of(&self, project: ProjectId, finding: &Reported) -> Result<Option<Location>> {
        let written = finding.written.as_ref().and_then(|place| {
            let document = self.solution().document(&self.solution().absolute_path(place.path.to_str()?))?;
            let offset = |(line, column)| document.text.offset(Position { line, column });
            let start = offset(place.start)?;
            Some(self.solution().location(project, document, Span::between(start, offset(place.end).unwrap_or(start))))
        });
        let (None, Some(path)) = (&written, &finding.path) else { return Ok(written) };
        Ok(self.document_in(project, path)?.map(|file| self.solution().location(project, &file, finding.span)))
    }
}

fn is_broken(compiled: &Diagnosis) -> bool {
    compiled.findings.iter().any(|finding| finding.is_always_error)
}

fn identity(diagnostic: &Diagnostic) -> (&Option<Location>, &str, &str) {
    (&diagnostic.location, &diagnostic.id, &diagnostic.message)
}
