//! What an answer could not cover.

use std::collections::BTreeSet;

use hone_model::reply::Location;
use hone_model::{GapKind, ProjectId};

use crate::Index;

const PLACES_NAMED: usize = 5;

#[derive(Default)]
pub(crate) struct Caveats {
    /// The projects that the answer drew on.
    pub projects: BTreeSet<ProjectId>,
    notes: Vec<String>,
}

impl Index<'_> {
    /// Notes something that the answer may be missing.
    pub fn note_incomplete(&self, note: String) {
        let notes = &mut self.caveats.lock().notes;
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// Notes projects that the answer draws on without asking the index.
    pub fn note_read(&self, projects: impl IntoIterator<Item = ProjectId>) {
        self.caveats.lock().projects.extend(projects);
    }

    /// Notes places that the answer could not account for, if there are any.
    pub fn note_places(&self, what: &str, places: &[Location]) {
        let named: Vec<_> = places.iter().take(PLACES_NAMED).map(Location::to_string).collect();
        match places.len() - named.len() {
            _ if places.is_empty() => {}
            0 => self.note_incomplete(format!("{what}: {}.", named.join(", "))),
            more => self.note_incomplete(format!("{what}: {} and {more} more.", named.join(", "))),
        }
    }

    /// Everything that could make the answers so far incomplete: gaps in the projects that were read, then the notes.
    pub fn caveats(&self) -> Vec<String> {
        let caveats = self.caveats.lock();
        let was_read = |path: &std::path::PathBuf| {
            caveats.projects.iter().any(|&project| self.solution().project(project).path == *path)
        };
        let gaps = self.solution().blueprint().gaps.iter().filter(|gap| match gap.kind {
            GapKind::BuildWarning => false,
            GapKind::ProjectFailed | GapKind::ProjectSkipped => !caveats.projects.is_empty(),
            GapKind::NotRestored | GapKind::FrameworkBorrowed | GapKind::AnalyzerMissing => {
                gap.projects.iter().any(was_read)
            }
        });
        let failures: BTreeSet<_> = caveats
            .projects
            .iter()
            .filter_map(|&project| self.loaded_view(project))
            .flat_map(|view| &view.generator_failures)
            .collect();
        gaps.map(|gap| &gap.message).chain(failures).chain(&caveats.notes).cloned().collect()
    }
}
