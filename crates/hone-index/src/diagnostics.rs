use hone_model::reply::{Diagnostic, Severity};
use hone_model::{ProjectId, Result};
use hone_roslyn::requests::CompilerErrors;

use crate::Index;

pub struct ProjectErrors {
    pub project: ProjectId,
    pub errors: Vec<Diagnostic>,
}

impl Index<'_> {
    /// What the compiler and the generators report as errors, for each project in turn.
    pub fn compiler_errors(&self, projects: &[ProjectId]) -> Result<Vec<ProjectErrors>> {
        self.prepare(projects)?;
        self.concurrently(projects.to_vec(), |project| {
            let mut errors = Vec::new();
            for error in self.ask(&CompilerErrors { project })? {
                let document = error.path.map(|path| self.document_in(project, &path)).transpose()?.flatten();
                let location = document.map(|document| self.solution().location(project, &document, error.span));
                errors.push(Diagnostic::new(error.id, Severity::Error, error.message, location));
            }
            Ok(ProjectErrors { project, errors })
        })
    }
}
