//! Decides where a workspace lies, and whether it may.

use std::path::{Component, Path, PathBuf};

use hone_model::reply::{Diagnostic, Severity};
use hone_model::{Blueprint, DocumentKind, Error, ErrorCode, Result};
use rayon::prelude::*;

use crate::ExternalDocumentPolicy;
use crate::policy::{Policy, physical_path};

const EXTENSIONS: [&str; 4] = ["sln", "slnx", "slnf", "csproj"];

/// Both paths keep the caller's spelling where they can, so that the caller's other paths match them.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub path: PathBuf,
    pub root: PathBuf,
    pub physical_path: PathBuf,
    pub physical_root: PathBuf,
}

impl Location {
    pub fn resolve(path: &Path, root: Option<&Path>, policy: &Policy) -> Result<Self> {
        let refuse = |code, problem: &str| Error::new(code, format!("'{}' {problem}.", path.display()));
        let extension = path.extension().unwrap_or_default();
        if !path.is_absolute() || !EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            let problem = "is not the absolute path of a .sln, .slnx, .slnf or .csproj file";
            return Err(refuse(ErrorCode::WorkspacePathInvalid, problem));
        }
        if !policy.admits(path) {
            return Err(refuse(ErrorCode::WorkspacePathNotAllowed, "is outside the allowed workspace roots"));
        }
        let physical = dunce::canonicalize(path).ok().filter(|physical| physical.is_file());
        let physical = physical.ok_or_else(|| refuse(ErrorCode::WorkspaceLoadFailed, "does not exist"))?;
        let climbs = path.components().any(|part| part == Component::ParentDir);
        // MSBuild's paths come back in the letter case of the disk, and the root must be a prefix of them.
        let is_miscased = physical.as_os_str().eq_ignore_ascii_case(PathBuf::from_iter(path.components()));
        let path =
            if climbs || is_miscased { physical.clone() } else { dunce::simplified(path).components().collect() };
        let physical_root = match root {
            Some(root) => given_root(root, &physical, policy)?,
            None => default_root(&physical, policy),
        };
        let spelled = path.ancestors().find(|above| dunce::canonicalize(above).is_ok_and(|real| real == physical_root));
        let (root, path) = match spelled {
            Some(root) => (root.to_owned(), path.clone()),
            None => (physical_root.clone(), physical.clone()),
        };
        Ok(Self { path, root, physical_path: physical, physical_root })
    }

    /// Fails if a link now leads the workspace somewhere that it could not have been opened.
    pub fn check_authority(&self, policy: &Policy) -> Result<()> {
        let is_in_place = dunce::canonicalize(&self.root).is_ok_and(|root| root == self.physical_root);
        if is_in_place && policy.admits(&self.root) && policy.admits(&self.path) {
            return Ok(());
        }
        let message = format!("{} no longer leads where it did when it was opened.", self.path.display());
        Err(Error::new(ErrorCode::WorkspaceAuthorityChanged, message))
    }

    pub fn contains(&self, path: &Path) -> bool {
        physical_path(path).is_ok_and(|path| path.starts_with(&self.physical_root))
    }

    /// Refuses a loaded solution that reaches further than it may.
    pub fn admit(&self, blueprint: &Blueprint, external_documents: ExternalDocumentPolicy) -> Result<()> {
        let projects = blueprint.projects.iter().map(|project| &project.path);
        let remedy = "Open it with a workspaceRoot that holds every project.";
        self.refuse_outsiders(projects.collect(), ErrorCode::WorkspaceProjectOutsideRoot, remedy)?;
        if external_documents == ExternalDocumentPolicy::AllowReadOnly {
            return Ok(());
        }
        let is_build_output =
            |path: &Path| blueprint.intermediate_directory.as_ref().is_some_and(|output| path.starts_with(output));
        let documents = blueprint.files().filter(|(_, kind, _)| *kind != DocumentKind::AnalyzerConfig);
        let paths = documents.map(|(.., path)| path).filter(|path| !is_build_output(path));
        let reason = "This server refuses workspaces with external documents.";
        self.refuse_outsiders(paths.collect(), ErrorCode::WorkspaceExternalDocumentRejected, reason)
    }

    fn refuse_outsiders(&self, mut paths: Vec<&PathBuf>, code: ErrorCode, advice: &str) -> Result<()> {
        paths.sort();
        paths.dedup();
        let outside: Vec<_> = paths.into_par_iter().with_min_len(64).filter(|path| !self.contains(path)).collect();
        let Some(first) = outside.first() else { return Ok(()) };
        let describe = |path: &Path| format!("{} is outside the root {}.", path.display(), self.root.display());
        let diagnostics = outside
            .iter()
            .map(|path| Diagnostic::new("WorkspaceInputOutsideRoot", Severity::Error, describe(path), None));
        Err(Error::new(code, format!("{} {advice}", describe(first))).with_diagnostics(diagnostics.collect()))
    }
}

fn given_root(root: &Path, physical_path: &Path, policy: &Policy) -> Result<PathBuf> {
    let refuse = |code, problem: &str| Error::new(code, format!("The root '{}' {problem}.", root.display()));
    if root.is_absolute() && !policy.admits(root) {
        return Err(refuse(ErrorCode::WorkspaceRootNotAllowed, "is outside the allowed workspace roots"));
    }
    let holds_path =
        |physical: &PathBuf| root.is_absolute() && physical.is_dir() && physical_path.starts_with(physical);
    let problem = "is not an absolute directory that holds the solution";
    dunce::canonicalize(root).ok().filter(holds_path).ok_or_else(|| refuse(ErrorCode::WorkspaceRootInvalid, problem))
}

/// The repository, else the file's directory, but never more than the allowed root.
fn default_root(physical_path: &Path, policy: &Policy) -> PathBuf {
    let directory = physical_path.parent().unwrap_or(physical_path);
    let repository = directory.ancestors().find(|above| above.join(".git").exists()).unwrap_or(directory);
    let caps = |allowed: &&PathBuf| physical_path.starts_with(allowed) && allowed.starts_with(repository);
    policy.allowed_roots().iter().find(caps).map_or(repository, PathBuf::as_path).to_owned()
}
