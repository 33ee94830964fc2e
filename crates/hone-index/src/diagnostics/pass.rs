//! Runs the compiler or a set of analyzers over a project, or derives the result from an earlier one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hone_model::{Document, DocumentKind, Fingerprint, Fingerprinter, ProjectId, Result, SourceText, Span};
use hone_roslyn::requests::{Diagnose, Diagnosis, Reported};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Checked;
use super::plan::Reach;
use crate::Index;
use crate::disk::Key;

/// Past this many changed files, one run over the project is quicker than two over each file.
const MOST_FILES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) enum Pass<'a> {
    Compiler(Reach),
    /// The errors that arise only when IL is written.
    Emit,
    Analyzers(Reach, &'a [&'a str]),
    /// The analyzers of these rules, with the rules turned on.
    Rules(&'a [&'a str]),
}

impl<'a> Pass<'a> {
    pub fn reach(self) -> Reach {
        match self {
            Self::Compiler(reach) | Self::Analyzers(reach, _) => reach,
            Self::Emit | Self::Rules(_) => Reach::File,
        }
    }

    fn key(self, version: Fingerprint) -> Fingerprint {
        Fingerprinter::default().add(version).add(format!("{self:?}")).finish()
    }

    fn disk_key(self, version: Key) -> Key {
        let kind = match self {
            Self::Compiler(_) => "compiled",
            Self::Emit => "emitted",
            Self::Analyzers(..) | Self::Rules(_) => "analyzed",
        };
        Key { kind, content: self.key(version.content), ..version }
    }

    fn request(self, project: ProjectId, files: Option<&'a [&'a Path]>) -> Diagnose<'a> {
        let (analyzers, rules) = match self {
            Self::Compiler(_) | Self::Emit => (None, None),
            Self::Analyzers(_, names) => (Some(names), None),
            Self::Rules(ids) => (None, Some(ids)),
        };
        Diagnose { project, analyzers, rules, emit: matches!(self, Self::Emit), files }
    }
}

impl Index<'_> {
    /// Covers all that a project's diagnostics depend on, less its own bodies, comments and markup.
    pub(super) fn lineage(&self, project: ProjectId) -> Result<Fingerprint> {
        let mut parts = Fingerprinter::default();
        parts.add(self.surface_fingerprint(project)?);
        for (kind, file) in self.solution().inputs_of(project) {
            if kind != DocumentKind::Source && !file.is_razor() {
                parts.add([kind as u8]).add(&file.display_path).add(file.text.fingerprint());
            }
        }
        Ok(parts.finish())
    }

    pub(super) fn check(&self, project: ProjectId, pass: Pass<'_>) -> Result<Arc<Checked>> {
        let (view, memory) = (self.view(project)?, &self.store.diagnostics.checked);
        let key = pass.disk_key(view.key);
        if let Some(known) = memory.find(key.project, |known| known.key == key.content) {
            return Ok(known);
        }
        let lineage = (pass.reach() != Reach::Bodies).then_some(pass.key(self.lineage(project)?));
        let markup = self.solution().documents_of(project).filter(|document| document.is_razor());
        let documents: Vec<_> = view.documents.iter().chain(markup).cloned().collect();
        let (diagnosis, part) = match self.store.disk.read(key) {
            Some(diagnosis) => (diagnosis, None),
            None => {
                // One error in lowering hides those in the lambdas of every file.
                let is_whole = |known: &Checked| !matches!(pass, Pass::Emit) || known.diagnosis.findings.is_empty();
                let earlier =
                    memory.find(key.project, |known| lineage.is_some() && known.lineage == lineage && is_whole(known));
                let derived = earlier.map(|earlier| self.derive(project, pass, &earlier, &documents)).transpose()?;
                let (diagnosis, part) = match derived.flatten() {
                    Some((diagnosis, part)) => (diagnosis, Some(part)),
                    None => (self.ask(&pass.request(project, None))?, None),
                };
                // An analyzer or generator may fail for a passing reason, so the next process runs it again.
                if diagnosis.failures.is_empty() && view.generator_failures().is_empty() {
                    self.store.disk.write(key, &diagnosis);
                }
                (diagnosis, part)
            }
        };
        Ok(memory.add(key.project, Checked { key: key.content, lineage, documents, diagnosis, part }))
    }

    /// At least the findings in one file, for a pass that needs no more than that file.
    pub(super) fn check_file(&self, project: ProjectId, pass: Pass<'_>, file: &Document) -> Result<Arc<Checked>> {
        let (view, memory) = (self.view(project)?, &self.store.diagnostics.checked);
        let whole = pass.disk_key(view.key);
        let key = Fingerprinter::default().add(whole.content).add(&file.display_path).finish();
        if let Some(known) = memory.find(view.key.project, |known| known.key == whole.content || known.key == key) {
            return Ok(known);
        }
        let diagnosis = match self.store.disk.read(whole) {
            Some(diagnosis) => diagnosis,
            None => self.ask(&pass.request(project, Some(&[&file.path])))?,
        };
        Ok(memory.add(view.key.project, Checked { key, lineage: None, documents: Vec::new(), diagnosis, part: None }))
    }

    /// The whole result and the run over the changed files that gave it, or `None` if only a full run can tell.
    ///
    /// The changed files are run both as they were and as they are. The first run shows which of the earlier
    /// findings those files account for, and the second replaces them.
    fn derive(
        &self,
        project: ProjectId,
        pass: Pass<'_>,
        earlier: &Checked,
        documents: &[Document],
    ) -> Result<Option<(Diagnosis, Diagnosis)>> {
        let pairs = earlier.documents.iter().zip(documents);
        let changed: Vec<_> = pairs.filter(|(old, new)| old.text.fingerprint() != new.text.fingerprint()).collect();
        let is_aligned = earlier.documents.iter().map(|old| &old.path).eq(documents.iter().map(|new| &new.path));
        if !is_aligned || changed.len() > MOST_FILES || !earlier.diagnosis.failures.is_empty() {
            return Ok(None);
        }
        let paths: Vec<_> = changed.iter().filter(|(_, new)| !new.is_razor()).map(|(_, new)| &*new.path).collect();
        let request = pass.request(project, Some(&paths));
        let ask_as_it_was = || {
            let texts = changed.iter().map(|(old, _)| (old.path.as_path(), old.text.clone()));
            self.store.worker().call(&self.solution().with_texts(texts), &request, self.task())
        };
        let holds_all = |part: &&Diagnosis| paths.iter().all(|path| part.files.iter().any(|held| held == path));
        let known = earlier.part.as_ref().filter(holds_all);
        let (before, now) = if known.is_none() && matches!(pass, Pass::Compiler(_)) {
            let mut runs = self
                .concurrently(vec![true, false], |is_old| if is_old { ask_as_it_was() } else { self.ask(&request) })?;
            let now = runs.pop().unwrap_or_default();
            (runs.pop(), now)
        } else {
            (None, self.ask(&request)?)
        };
        let files: FxHashSet<&PathBuf> = now.files.iter().collect();
        let is_inside = |finding: &Reported| finding.path.as_ref().is_some_and(|path| files.contains(path));
        let before = match before.or_else(|| known.filter(|part| part.files == now.files).cloned()) {
            Some(before) => before,
            None if matches!(pass, Pass::Compiler(_)) || earlier.diagnosis.findings.iter().any(is_inside) => {
                ask_as_it_was()?
            }
            None => Diagnosis { field_use: now.field_use.clone(), ..Diagnosis::default() },
        };
        let is_local = now.findings.iter().chain(&before.findings).all(is_inside);
        if !is_local || now.field_use.is_none() || now.field_use != before.field_use {
            return Ok(None);
        }
        let Some(mut findings) = without(&earlier.diagnosis.findings, &before.findings) else { return Ok(None) };
        // What remains in a changed file is known only to a full run, as an unused field is. It moves with its text.
        for finding in &mut findings {
            let Some((old, new)) = changed.iter().find(|(_, new)| Some(&new.path) == finding.path.as_ref()) else {
                continue;
            };
            match moved(finding.span, &old.text, &new.text).filter(|_| finding.written.is_none()) {
                Some(span) => finding.span = span,
                None => return Ok(None),
            }
        }
        findings.extend(now.findings.iter().cloned());
        let (of_generators, failures) = (now.of_generators.clone(), now.failures.clone());
        Ok(Some((Diagnosis { findings, of_generators, failures, ..Diagnosis::default() }, now)))
    }
}

/// `all` less one copy of each of `part`, if it has them all.
fn without(all: &[Reported], part: &[Reported]) -> Option<Vec<Reported>> {
    let mut counts = FxHashMap::<&Reported, usize>::default();
    part.iter().for_each(|finding| *counts.entry(finding).or_default() += 1);
    let mut take = |finding| counts.get_mut(finding).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let rest: Vec<_> = all.iter().filter(|&finding| !take(finding)).cloned().collect();
    (rest.len() + part.len() == all.len()).then_some(rest)
}

/// Where a span of `old` is in `new`, if all the text before it or all the text after it is the same.
fn moved(span: Span, old: &SourceText, new: &SourceText) -> Option<Span> {
    let bytes = old.bytes_of(span);
    if new.as_str().starts_with(&old.as_str()[..bytes.end]) {
        return Some(span);
    }
    let start = new.as_str().strip_suffix(&old.as_str()[bytes.start..])?.len();
    Some(new.span_of(start..start + bytes.len()))
}
