//! Finds the solution that a command is about.

use std::fs;
use std::path::{Path, PathBuf};

use hone_model::{Error, ErrorCode, Result};

/// The nearest solution at or above `start` within its repository, or else the nearest project.
pub fn nearest(start: &Path) -> Result<PathBuf> {
    let top = repository_root(start);
    for extensions in [&["slnx", "sln"][..], &["csproj"]] {
        for directory in start.ancestors().take_while(|directory| top.is_none_or(|top| directory.starts_with(top))) {
            match &files_in(directory, extensions)[..] {
                [] => {}
                [only] => return Ok(only.clone()),
                several => {
                    let names: Vec<_> = several.iter().map(|path| path.display().to_string()).collect();
                    let message = format!("Choose one with --solution: {}", names.join(", "));
                    return Err(Error::new(ErrorCode::WorkspaceSelectorRequired, message));
                }
            }
        }
    }
    let message = format!("No solution or project is at or above {}. Name one with --solution.", start.display());
    Err(Error::new(ErrorCode::WorkspaceNotOpen, message))
}

pub fn repository_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|directory| directory.join(".git").exists())
}

fn files_in(directory: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
            && path.is_file()
    };
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_wanted).collect();
    files.sort();
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solutions_come_before_projects_and_the_search_stays_in_the_repository() {
        let cases: [(&[&str], Result<&str, ErrorCode>); 5] = [
            (&["repo/All.SLN", "repo/app/App.csproj"], Ok("repo/All.SLN")),
            (&["repo/All.sln", "repo/app/App.slnx"], Ok("repo/app/App.slnx")),
            (&["Outer.sln", "repo/app/App.csproj"], Ok("repo/app/App.csproj")),
            (&["repo/A.sln", "repo/B.slnx"], Err(ErrorCode::WorkspaceSelectorRequired)),
            (&["Outer.sln"], Err(ErrorCode::WorkspaceNotOpen)),
        ];
        for (files, expected) in cases {
            let directory = tempfile::tempdir().unwrap();
            let path = |relative: &str| directory.path().join(relative);
            fs::create_dir_all(path("repo/app")).unwrap();
            files.iter().chain(&["repo/.git"]).for_each(|file| fs::write(path(file), "").unwrap());
            assert_eq!(nearest(&path("repo/app")).map_err(|error| error.code), expected.map(path), "{files:?}");
        }
    }
}
