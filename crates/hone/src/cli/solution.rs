//! Finds the solution that a command is about.

use std::fs;
use std::path::{Path, PathBuf};

use hone_model::{Error, ErrorCode, Result};

const SOLUTIONS: &[&str] = &["slnx", "sln"];

/// The nearest solution at or above `start` within its repository, or else the nearest project.
///
/// Failing both, a solution in a subdirectory: many repositories keep theirs in `src`.
pub fn nearest(start: &Path) -> Result<PathBuf> {
    let top = repository_root(start);
    let above = || start.ancestors().take_while(|directory| top.is_none_or(|top| directory.starts_with(top)));
    let nearest = |extensions| above().map(|directory| files_in(directory, extensions)).find(|files| !files.is_empty());
    // Outside a repository, a subdirectory may be anybody's code, and opening it would run that.
    let subdirectories = || entries(start).into_iter().filter(|path| top.is_some() && !path.join(".git").exists());
    let below = || subdirectories().flat_map(|directory| files_in(&directory, SOLUTIONS)).collect();
    match &nearest(SOLUTIONS).or_else(|| nearest(&["csproj"])).unwrap_or_else(below)[..] {
        [only] => Ok(only.clone()),
        [] => {
            let message =
                format!("No solution or project is at or above {}. Name one with --solution.", start.display());
            Err(Error::new(ErrorCode::WorkspaceNotOpen, message))
        }
        several => {
            let names: Vec<_> = several.iter().map(|path| path.display().to_string()).collect();
            let message = format!("Choose one with --solution: {}", names.join(", "));
            Err(Error::new(ErrorCode::WorkspaceSelectorRequired, message))
        }
    }
}

pub fn repository_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|directory| directory.join(".git").exists())
}

fn files_in(directory: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
            && path.is_file()
    };
    entries(directory).into_iter().filter(is_wanted).collect()
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solutions_come_before_projects_and_the_search_stays_in_the_repository() {
        let cases: [(&[&str], Result<&str, ErrorCode>); 7] = [
            (&["repo/app/src/App.sln"], Ok("repo/app/src/App.sln")),
            (&["repo/app/src/Other.sln", "repo/app/src/.git"], Err(ErrorCode::WorkspaceNotOpen)),
            (&["repo/All.SLN", "repo/app/App.csproj"], Ok("repo/All.SLN")),
            (&["repo/All.sln", "repo/app/App.slnx"], Ok("repo/app/App.slnx")),
            (&["Outer.sln", "repo/app/App.csproj"], Ok("repo/app/App.csproj")),
            (&["repo/A.sln", "repo/B.slnx"], Err(ErrorCode::WorkspaceSelectorRequired)),
            (&["Outer.sln"], Err(ErrorCode::WorkspaceNotOpen)),
        ];
        for (files, expected) in cases {
            let directory = tempfile::tempdir().unwrap();
            let path = |relative: &str| directory.path().join(relative);
            fs::create_dir_all(path("repo/app/src")).unwrap();
            files.iter().chain(&["repo/.git"]).for_each(|file| fs::write(path(file), "").unwrap());
            assert_eq!(nearest(&path("repo/app")).map_err(|error| error.code), expected.map(path), "{files:?}");
        }
    }
}
