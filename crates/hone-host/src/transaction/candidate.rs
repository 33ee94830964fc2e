//! The one validator that every proposed change passes, whichever tool made it.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use hone_model::{Change, Document, DocumentKind, Error, ErrorCode, Result, Solution, Warning, WarningCode};

use super::{FileChange, changed_files};
use crate::platform::{FOLDS_CASE, RESERVED_IN_NAMES};
use crate::policy::{Policy, physical_path};
use crate::{GeneratedSourcePolicy, MAX_SOURCE_BYTES};

const PATHS_IN_A_MESSAGE: usize = 5;

/// Changes that passed, and the solution that they lead to.
pub(crate) struct Validated {
    pub(super) changes: Vec<Change>,
    pub(super) solution: Solution,
    pub warnings: Vec<Warning>,
}

pub(crate) struct Validator<'a> {
    pub policy: &'a Policy,
    pub generated_sources: GeneratedSourcePolicy,
    /// What is on disk.
    pub baseline: &'a Solution,
    /// What the changes apply to.
    pub current: &'a Solution,
}

impl Validator<'_> {
    /// `None` if the changes leave every file as it is.
    pub fn validate(&self, changes: Vec<Change>) -> Result<Option<Validated>> {
        let root = physical_path(self.current.root()).map_err(|error| self.refuse(self.current.root(), error))?;
        let with_text = self.current.documents_by_text();
        let mut accepted = Vec::new();
        for change in changes {
            let path = match &change {
                Change::Create { path, .. } => {
                    self.check_new_path(&root, path)?;
                    accepted.push(change);
                    continue;
                }
                Change::Edit { edits, .. } if edits.is_empty() => continue,
                Change::Edit { path, .. } | Change::Delete { path } | Change::Rename { path, .. } => path,
            };
            let document = self.changeable_document(path)?;
            let physical = self.contained_path(&root, path)?;
            // Links can give one file several paths in the solution. They all hold the same text.
            let twins = with_text(&document.text).into_iter().filter(|twin| twin.path != *path);
            let mut aliases = twins.filter(|twin| physical_path(&twin.path).is_ok_and(|other| other == physical));
            match &change {
                Change::Edit { edits, .. } => accepted
                    .extend(aliases.map(|alias| Change::Edit { path: alias.path.clone(), edits: edits.clone() })),
                _ if document.kind != DocumentKind::Source => {
                    return Err(self.refuse(path, "markup can be edited, but not deleted or renamed"));
                }
                _ if path.is_symlink() || aliases.next().is_some() => {
                    return Err(self.refuse(path, "it is a link or the target of one, so it can only be edited"));
                }
                Change::Rename { new_path, .. } if new_path.parent() != path.parent() => {
                    return Err(self.refuse(path, "a file can be renamed only within its directory"));
                }
                Change::Rename { new_path, .. } => self.check_new_path(&root, new_path)?,
                _ => {}
            }
            accepted.push(change);
        }
        let solution = self.current.apply(&accepted)?;
        let files = changed_files(self.current, &solution);
        if files.is_empty() {
            return Ok(None);
        }
        files.iter().try_for_each(|file| self.check_storable(file, &solution))?;
        let generated = generated_warning(self.policy, &files);
        if let Some(warning) = generated.as_ref().filter(|_| self.generated_sources == GeneratedSourcePolicy::Deny) {
            let message = format!("This server does not change generated code. {}", warning.message);
            return Err(Error::new(ErrorCode::GeneratedSourceMutationDenied, message));
        }
        let warnings = generated.into_iter().chain(membership_warning(self.current, &solution, &files)).collect();
        Ok(Some(Validated { changes: accepted, solution, warnings }))
    }

    fn changeable_document(&self, path: &Path) -> Result<&Document> {
        let document = self.current.document(path);
        let document = document.ok_or_else(|| self.refuse(path, "it is not a source file of the solution"))?;
        let is_source = document.kind == DocumentKind::Source && !has_extension(path, "csx");
        if is_source || document.is_razor() {
            Ok(document)
        } else {
            Err(self.refuse(path, "only C# source files and Razor markup can be changed"))
        }
    }

    /// The physical path, if both it and `path` lie below the root and outside build output.
    fn contained_path(&self, physical_root: &Path, path: &Path) -> Result<PathBuf> {
        let outside = || self.refuse(path, "it is outside the workspace root");
        let relative = path.strip_prefix(self.current.root()).map_err(|_| outside())?;
        if !relative.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(outside());
        }
        let physical = physical_path(path).map_err(|error| self.refuse(path, error))?;
        let target = physical
            .strip_prefix(physical_root)
            .map_err(|_| self.refuse(path, "a link leads out of the workspace root"))?;
        if self.current.is_intermediate(path) || self.current.is_intermediate(&self.current.root().join(target)) {
            return Err(self.refuse(path, "it is build output"));
        }
        Ok(physical)
    }

    fn check_new_path(&self, physical_root: &Path, path: &Path) -> Result<()> {
        if !has_extension(path, "cs") {
            return Err(self.refuse(path, "a new file's name must end in .cs"));
        }
        self.contained_path(physical_root, path)?;
        let shown = self.current.display_path(path);
        if shown.contains(|character: char| character.is_control() || RESERVED_IN_NAMES.contains(&character)) {
            return Err(self.refuse(path, "its name holds a character that file names cannot"));
        }
        match path.symlink_metadata() {
            // An earlier revision may have deleted it. If not, applying the change refuses.
            Ok(_) if self.baseline.document(path).is_some() => Ok(()),
            Ok(_) => Err(self.refuse(path, "a file of that name already exists")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(self.refuse(path, error)),
        }
    }

    fn check_storable(&self, file: &FileChange, solution: &Solution) -> Result<()> {
        for document in file.before.iter().chain(&file.after) {
            let bytes = document.text.encode().map_err(|problem| self.refuse(&document.path, problem))?;
            if bytes.len() as u64 > MAX_SOURCE_BYTES {
                let limit = MAX_SOURCE_BYTES >> 20;
                return Err(self.refuse(&document.path, format_args!("it would be larger than {limit} MiB")));
            }
        }
        if let (true, None, Some(new)) = (FOLDS_CASE, &file.before, &file.after) {
            let clashes =
                |other: &Document| other.path != new.path && other.path.as_os_str().eq_ignore_ascii_case(&new.path);
            if solution.documents().any(clashes) {
                return Err(self.refuse(&new.path, "its name differs from another file's by case alone"));
            }
        }
        Ok(())
    }

    fn refuse(&self, path: &Path, reason: impl std::fmt::Display) -> Error {
        let message = format!("Cannot change {}: {reason}.", self.current.display_path(path));
        Error::new(ErrorCode::UnsupportedChange, message)
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Names the changed files that look generated: by their new text, or by their old if they are deleted.
pub(crate) fn generated_warning(policy: &Policy, files: &[FileChange]) -> Option<Warning> {
    let generated = files.iter().map(FileChange::document).filter(|document| policy.is_generated_looking(document));
    let paths = listed(generated.map(|document| document.display_path.clone()).collect())?;
    let message = format!("These files look generated, so a tool may overwrite the change: {paths}.");
    Some(Warning::new(WarningCode::GeneratedSourceMutation, message))
}

/// Names the project files whose default globs will not follow a created, deleted or renamed file.
pub(crate) fn membership_warning(before: &Solution, after: &Solution, files: &[FileChange]) -> Option<Warning> {
    let mut projects = BTreeSet::new();
    for file in files {
        let (solution, document) = match (&file.before, &file.after) {
            (Some(document), None) => (before, document),
            (None, Some(document)) => (after, document),
            _ => continue,
        };
        for project in solution.projects_of(&document.path).iter().map(|&id| solution.project(id)) {
            let is_globbed = document.path.strip_prefix(project.directory()).is_ok_and(|relative| {
                let mut directories = relative.parent().into_iter().flatten();
                !relative.starts_with("bin") && !directories.any(|name| name.as_encoded_bytes().starts_with(b"."))
            });
            if !(project.globs_sources && is_globbed) {
                projects.insert(solution.display_path(&project.path));
            }
        }
        let readers = solution.other_readers_of(&document.path).iter();
        projects.extend(readers.map(|&id| solution.display_path(&solution.project(id).path)));
    }
    let message = format!(
        "Project files are never edited. After the commit, update the file items of {} by hand.",
        listed(projects)?
    );
    Some(Warning::new(WarningCode::ProjectMembership, message))
}

fn listed(paths: BTreeSet<String>) -> Option<String> {
    hone_model::listed(paths.iter(), PATHS_IN_A_MESSAGE)
}
