//! What an answer could not cover.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use hone_model::reply::Location;
use hone_model::{GapKind, ProjectId, listed};
use rustc_hash::FxHashSet;

use crate::Index;

const PLACES_NAMED: usize = 5;
const PROJECTS_NAMED: usize = 3;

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
        if let Some(places) = listed(places.iter(), PLACES_NAMED) {
            self.note_incomplete(format!("{what}: {places}."));
        }
    }

    /// Everything that could make the answers so far incomplete: gaps in the projects that were read, then the notes.
    pub fn caveats(&self) -> Vec<String> {
        let caveats = self.caveats.lock();
        let read: FxHashSet<&OsStr> =
            caveats.projects.iter().map(|&project| self.solution().project(project).path.as_os_str()).collect();
        let gaps = |kinds: &'static [GapKind]| {
            self.solution().blueprint().gaps.iter().filter(move |gap| kinds.contains(&gap.kind))
        };
        // These come with every reply until they are fixed, so they are brief. The load diagnostics have them in full.
        let brief = |kinds, what: &str, remedy: &str| {
            let projects = gaps(kinds).flat_map(|gap| &gap.projects).filter(|path| read.contains(path.as_os_str()));
            let names: BTreeSet<_> = projects.filter_map(|path| path.file_stem()).collect();
            listed(names.iter().map(|name| name.display()), PROJECTS_NAMED)
                .map(|names| format!("{what} for {names}; {remedy}."))
        };
        let unrestored = brief(
            &[GapKind::NotRestored, GapKind::FrameworkBorrowed],
            "References are missing",
            "run `dotnet restore`",
        );
        let unlisted = brief(&[GapKind::ListedPackagesMissing], "Packages are missing", "run `nuget restore`");
        let unbuilt = brief(&[GapKind::AnalyzerMissing], "An analyzer or generator is not built", "build the solution");
        // A project that failed may hold an answer although nothing of it was read.
        let failed: BTreeSet<_> =
            gaps(&[GapKind::ProjectFailed]).flat_map(|gap| &gap.projects).filter_map(|path| path.file_name()).collect();
        let failed = listed(failed.iter().map(|name| name.display()), PROJECTS_NAMED)
            .map(|names| format!("{names} did not load in full; workspace-status and `hone doctor` say why."));
        let skipped = gaps(&[GapKind::ProjectSkipped]).map(|gap| gap.message.clone());
        let unloaded = failed.into_iter().chain(skipped).filter(|_| !read.is_empty());
        let failures: BTreeSet<_> = caveats
            .projects
            .iter()
            .filter_map(|&project| self.loaded_view(project))
            .flat_map(|view| view.generator_failures())
            .collect();
        let others = unloaded.chain(failures.into_iter().chain(&caveats.notes).cloned());
        unrestored.into_iter().chain(unlisted).chain(unbuilt).chain(others).collect()
    }
}
