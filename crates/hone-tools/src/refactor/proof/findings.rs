//! The compiler must find no fault after a change that it did not find before.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hone_plugin::index::Index;
use hone_plugin::model::{Change, DocumentKind, ProjectId, Result, Span};
use hone_plugin::roslyn::{CheckFiles, FileCheck, Finding, Findings};

use super::Proof;
use crate::refactor::objections::Objections;

/// Warnings that a declaration hides another (an inherited member, an imported type or a type parameter), that a
/// tuple's name is ignored, and that `[CallerArgumentExpression]` names no parameter.
const GRAVE_WARNINGS: [&str; 7] = ["CS0108", "CS0114", "CS0436", "CS0693", "CS8123", "CS8387", "CS8963"];

/// Files, each with spans in the bodies to check; `None` for a whole project.
type Parts = Option<BTreeMap<PathBuf, Vec<Span>>>;

/// The parts of the changed solution to put before the compiler.
#[derive(Default)]
pub(in crate::refactor) struct Checks(BTreeMap<ProjectId, Parts>);

impl Checks {
    /// A file's declarations, and the body that holds `body`.
    pub fn add_file(&mut self, project: ProjectId, path: &Path, body: Option<Span>) {
        if let Some(files) = self.0.entry(project).or_insert_with(|| Some(BTreeMap::new())) {
            files.entry(path.to_owned()).or_default().extend(body);
        }
    }

    /// The source files that were edited, with the bodies that hold the edits.
    pub fn add_edited(&mut self, proof: &Proof<'_>) {
        let solution = proof.after.solution();
        for (path, offset) in proof.rewritten.seams() {
            if solution.document(path).is_some_and(|document| document.kind == DocumentKind::Source) {
                solution
                    .projects_of(path)
                    .iter()
                    .for_each(|&project| self.add_file(project, path, Some(Span::new(offset, 0))));
            }
        }
    }

    /// The generated files that come out differently.
    pub fn add_regenerated(&mut self, proof: &Proof<'_>, projects: &[ProjectId]) -> Result<()> {
        proof.after.prepare(projects)?;
        for &project in projects {
            for document in super::regenerated(&proof.after, proof.before, project)? {
                self.add_file(project, &document.path, Some(document.text.span()));
            }
        }
        Ok(())
    }

    pub fn add_projects(&mut self, projects: &[ProjectId]) {
        self.0.extend(projects.iter().map(|&project| (project, None)));
    }
}

impl Proof<'_> {
    /// Objects to each new error, unless it is at a place that is known to be unverified.
    pub fn check(&self, mut checks: Checks, objections: &mut Objections) -> Result<()> {
        // A generator that reads a changed file as text can make anything of it.
        let solution = self.before.solution();
        let paths = self.rewritten.changes.iter().filter_map(Change::existing_path);
        checks.add_projects(&solution.with_dependants(paths.flat_map(|path| solution.other_readers_of(path)).copied()));
        let fresh = self.after.concurrently(checks.0.into_iter().collect(), |(project, parts)| {
            Ok((project, self.new_findings(project, parts)?))
        })?;
        for (project, findings) in fresh {
            for Finding { id, message, path, span, .. } in findings {
                let document = path.map(|path| self.after.document_in(project, &path)).transpose()?.flatten();
                let place =
                    document.map(|document| self.original(&self.after.solution().location(project, &document, span)));
                if !objections.unverified.locations().any(|known| Some(known) == place.as_ref()) {
                    objections
                        .conflicts
                        .add(place, format!("The compiler would report {id}: {}.", message.trim_end_matches('.')));
                }
            }
        }
        Ok(())
    }

    fn new_findings(&self, project: ProjectId, parts: Parts) -> Result<Vec<Finding>> {
        let Findings { of_binding: mut findings, of_lowering } = faults(&self.after, project, &parts)?;
        if findings.is_empty() && of_lowering.as_ref().is_none_or(Vec::is_empty) {
            return Ok(findings);
        }
        let old_parts = match parts {
            Some(files) => Some(self.counterparts(project, files, &findings)?),
            None => None,
        };
        // Positions in generated files do not carry over, so faults there are only counted.
        let identity = |index: &Index<'_>, finding: &Finding| {
            let path = finding.path.as_ref().filter(|path| index.solution().document(path).is_some());
            (finding.id.clone(), path.map(|path| (path.clone(), finding.span.start)))
        };
        let mut known = BTreeMap::<_, usize>::new();
        let mut old = faults(self.before, project, &old_parts)?;
        // An error that the change mends may have hidden others.
        if let Some((now, before)) = of_lowering.zip(old.of_lowering) {
            findings.extend(now);
            old.of_binding.extend(before);
        }
        for finding in old.of_binding {
            *known.entry(identity(self.before, &finding)).or_default() += 1;
        }
        findings.retain(|finding| {
            let (id, place) = identity(&self.after, finding);
            let old = place.map(|(path, at)| {
                (self.rewritten.old_path(&path).to_owned(), self.rewritten.nearest_old_offset(&path, at))
            });
            known.get_mut(&(id, old)).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        });
        Ok(findings)
    }

    /// The parts of the old solution in which `findings` would have been.
    fn counterparts(
        &self,
        project: ProjectId,
        files: BTreeMap<PathBuf, Vec<Span>>,
        findings: &[Finding],
    ) -> Result<BTreeMap<PathBuf, Vec<Span>>> {
        let mut parts = BTreeMap::new();
        for (path, bodies) in
            files.iter().filter(|(path, _)| findings.iter().any(|found| found.path.as_ref() == Some(*path)))
        {
            let old_path = self.rewritten.old_path(path);
            if let Some(document) = self.before.solution().document(old_path) {
                let old = |body: &Span| match body.start {
                    0 => document.text.span(),
                    start => Span::new(self.rewritten.nearest_old_offset(path, start), 0),
                };
                parts.insert(old_path.to_owned(), bodies.iter().map(old).collect());
            } else {
                // A generated file's name may have changed too.
                for document in self.before.compiled_documents(project)? {
                    let is_gone = self.after.document_in(project, &document.path)?.is_none();
                    if document.path == *path || is_gone && document.is_intermediate {
                        parts.insert(document.path.clone(), vec![document.text.span()]);
                    }
                }
            }
        }
        Ok(parts)
    }
}

fn faults(index: &Index<'_>, project: ProjectId, parts: &Parts) -> Result<Findings> {
    let files = parts
        .as_ref()
        .map(|files| files.iter().map(|(path, bodies)| FileCheck { path, bodies: bodies.clone() }).collect());
    let mut findings = index.ask(&CheckFiles { project, files })?;
    findings.of_binding.retain(|finding| finding.is_error || GRAVE_WARNINGS.contains(&finding.id.as_str()));
    Ok(findings)
}
