use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Encoding, Error, ErrorCode, ProjectId, Result, Solution, SourceText, TextEdit};

/// One proposed change to a file. Paths are absolute, and name files as they are before any change of the batch.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Several of these for one file, as from each project that compiles it, are merged.
    Edit {
        path: PathBuf,
        edits: Vec<TextEdit>,
    },
    /// The file joins every framework of `project`, or else of the project whose directory is nearest above it.
    /// It takes the line ends of its neighbours.
    Create {
        path: PathBuf,
        text: String,
        project: Option<ProjectId>,
    },
    Delete {
        path: PathBuf,
    },
    Rename {
        path: PathBuf,
        new_path: PathBuf,
    },
}

impl Change {
    /// The file as it is called before the change, if it exists by then.
    pub fn existing_path(&self) -> Option<&Path> {
        match self {
            Self::Edit { path, .. } | Self::Delete { path } | Self::Rename { path, .. } => Some(path),
            Self::Create { .. } => None,
        }
    }
}

impl Solution {
    /// The solution after `changes`. This checks only that they fit together; policy belongs to the host.
    pub fn apply(&self, changes: &[Change]) -> Result<Solution> {
        let edited = self.apply_edits(changes)?;
        if changes.iter().all(|change| matches!(change, Change::Edit { .. })) {
            return Ok(edited);
        }
        let mut blueprint = self.blueprint().clone();
        let mut added = BTreeMap::<&Path, Arc<SourceText>>::new();
        let mut removed = Vec::<&Path>::new();
        for change in changes {
            let (path, new_path) = match change {
                Change::Delete { path } => (path, None),
                Change::Rename { path, new_path } => (path, Some(new_path)),
                Change::Edit { .. } | Change::Create { .. } => continue,
            };
            let text = edited.held_text(path)?;
            if removed.contains(&path.as_path()) {
                return Err(self.unsupported(path, "is deleted or renamed twice"));
            }
            removed.push(path);
            for owner in self.readers_of(path) {
                let project = &mut blueprint.projects[owner.0];
                for paths in [&mut project.sources, &mut project.additional_files] {
                    match new_path {
                        Some(new_path) => {
                            paths.iter_mut().filter(|held| *held == path).for_each(|held| held.clone_from(new_path))
                        }
                        None => paths.retain(|held| held != path),
                    }
                }
            }
            if let Some(new_path) = new_path
                && added.insert(new_path, text.clone()).is_some()
            {
                return Err(self.unsupported(new_path, "is the new name of two files"));
            }
        }
        for change in changes {
            let Change::Create { path, text, project } = change else { continue };
            let owners = self.owners_of_new_file(path, *project)?;
            let text = Arc::new(SourceText::new(self.with_neighbours_line_ends(owners[0], path, text), Encoding::Utf8));
            if added.insert(path, text.clone()).is_some_and(|earlier| earlier != text) {
                return Err(self.unsupported(path, "is created twice, with different text"));
            }
            for owner in owners {
                blueprint.projects[owner.0].sources.push(path.clone());
            }
        }
        if let Some(path) = added.keys().find(|path| self.document(path).is_some() && !removed.contains(path)) {
            return Err(self.unsupported(path, "already exists"));
        }
        let kept = |path: &Path| {
            edited.document(path).filter(|_| !removed.contains(&path)).map(|document| document.text.clone())
        };
        Ok(Solution::new(self.root().to_owned(), blueprint, |path| added.get(path).cloned().or_else(|| kept(path))))
    }

    fn apply_edits(&self, changes: &[Change]) -> Result<Solution> {
        let mut by_path = BTreeMap::<&Path, Vec<TextEdit>>::new();
        for change in changes {
            let Change::Edit { path, edits } = change else { continue };
            let merged = by_path.entry(path).or_default();
            let earlier = merged.len();
            merged.sort();
            for edit in edits {
                let others = &merged[..earlier];
                if others.binary_search(edit).is_ok() {
                    continue;
                }
                let nearest = others.partition_point(|other| other.span.end() < edit.span.start);
                if others.get(nearest).is_some_and(|other| other.span.touches(edit.span)) {
                    let line = self.held_text(path)?.position(edit.span.start).line;
                    let message = format!(
                        "Projects that share {} change line {line} in different ways.",
                        self.display_path(path)
                    );
                    return Err(Error::new(ErrorCode::LinkedDocumentConflict, message));
                }
                merged.push(edit.clone());
            }
        }
        let mut texts = Vec::new();
        for (path, edits) in by_path {
            let misfit = |span: crate::Span| {
                self.unsupported(path, &format!("has overlapping or misplaced edits at offset {}", span.start))
            };
            texts.push((path, Arc::new(self.held_text(path)?.edited(&edits).map_err(misfit)?)));
        }
        Ok(self.with_texts(texts))
    }

    /// Every framework of the project that a new file would join.
    pub fn owners_of_new_file(&self, path: &Path, project: Option<ProjectId>) -> Result<Vec<ProjectId>> {
        let candidates = self.project_ids().filter(|&id| {
            project.is_none_or(|wanted| {
                self.blueprint().projects.get(wanted.0).is_some_and(|wanted| wanted.path == self.project(id).path)
            })
        });
        let above: Vec<_> = candidates.filter(|&id| path.starts_with(self.project(id).directory())).collect();
        let depth = |id: &ProjectId| self.project(*id).directory().components().count();
        let nearest = above
            .iter()
            .map(depth)
            .max()
            .ok_or_else(|| self.unsupported(path, "is outside its project's directory"))?;
        Ok(above.into_iter().filter(|id| depth(id) == nearest).collect())
    }

    fn with_neighbours_line_ends(&self, project: ProjectId, path: &Path, text: &str) -> String {
        let sources = self
            .documents_of(project)
            .filter(|document| document.kind == crate::DocumentKind::Source && !document.is_intermediate);
        let neighbour = sources.min_by_key(|document| document.path.parent() != path.parent());
        neighbour.map_or_else(|| text.to_owned(), |neighbour| neighbour.text.with_own_line_ends(text))
    }

    fn held_text(&self, path: &Path) -> Result<&Arc<SourceText>> {
        self.document(path)
            .map(|document| &document.text)
            .ok_or_else(|| self.unsupported(path, "is not a file of the solution"))
    }

    fn unsupported(&self, path: &Path, problem: &str) -> Error {
        Error::new(ErrorCode::UnsupportedChange, format!("{} {problem}.", self.display_path(path)))
    }
}
