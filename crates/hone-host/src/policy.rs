//! Where workspaces may lie and which generated-looking files may change.

use std::io;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use hone_model::{Document, Error, Result};

use crate::platform::FOLDS_CASE;
use crate::{CommitValidation, Config};

pub(crate) struct Policy {
    /// Physical paths, none below another.
    allowed_roots: Vec<PathBuf>,
    exceptions: GlobSet,
}

impl Policy {
    /// Fails for settings that cannot be obeyed as written.
    pub fn new(config: &Config) -> Result<Self> {
        if config.commit_validation != CommitValidation::None && !config.mode.allows_mutation() {
            return Err(Error::invalid_request("Commit validation needs an operational mode that can commit."));
        }
        let mut allowed_roots = Vec::new();
        for root in &config.allowed_roots {
            let physical = dunce::canonicalize(root).ok().filter(|physical| root.is_absolute() && physical.is_dir());
            allowed_roots.push(physical.ok_or_else(|| {
                let root = root.display();
                Error::invalid_request(format!("The allowed root '{root}' is not an existing absolute directory."))
            })?);
        }
        allowed_roots.sort();
        allowed_roots.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(Self { allowed_roots, exceptions: compile_exceptions(&config.generated_source_exceptions)? })
    }

    pub fn allowed_roots(&self) -> &[PathBuf] {
        &self.allowed_roots
    }

    /// Whether `path`, with its links resolved as they are now, lies in an allowed root.
    pub fn admits(&self, path: &Path) -> bool {
        self.allowed_roots.is_empty()
            || physical_path(path).is_ok_and(|path| self.allowed_roots.iter().any(|root| path.starts_with(root)))
    }

    pub fn is_generated_looking(&self, document: &Document) -> bool {
        document.looks_generated() && !self.exceptions.is_match(&document.display_path)
    }
}

impl Config {
    /// Fails for settings that a host would refuse.
    pub fn check(&self) -> Result<()> {
        Policy::new(self).map(drop)
    }
}

fn compile_exceptions(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for written in patterns {
        let invalid = |problem: &str| {
            Error::invalid_request(format!("The generated-source exception '{written}' is invalid: {problem}."))
        };
        let pattern = written.trim().replace('\\', "/");
        if pattern.split('/').any(|segment| matches!(segment, "" | "." | "..")) || pattern.get(1..2) == Some(":") {
            return Err(invalid("it must be relative to the workspace root, with no empty, '.' or '..' segment"));
        }
        let mut glob = String::new();
        for character in pattern.chars() {
            match character {
                '*' if glob.ends_with('*') => {}
                '*' | '?' => glob.push(character),
                _ => glob.push_str(&globset::escape(character.encode_utf8(&mut [0; 4]))),
            }
        }
        let glob = GlobBuilder::new(&glob).case_insensitive(FOLDS_CASE).build();
        set.add(glob.map_err(|error| invalid(&error.to_string()))?);
    }
    set.build().map_err(|error| Error::invalid_request(error.to_string()))
}

/// `path` with every link resolved. Its last parts need not exist, but a link to nothing is an error.
pub(crate) fn physical_path(path: &Path) -> io::Result<PathBuf> {
    match (dunce::canonicalize(path), path.parent().zip(path.file_name())) {
        (Err(error), Some((parent, name))) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            Ok(physical_path(parent)?.join(name))
        }
        (resolved, _) => resolved,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exceptions_match_whole_relative_paths() {
        for (pattern, path, expected) in [
            ("src/*.g.cs", "src/deep/A.g.cs", true),
            ("src\\A?.g.cs", "src/A1.g.cs", true),
            ("**/A.g.cs", "A.g.cs", false),
            ("A.g.cs", "src/A.g.cs", false),
            ("[id]/{a,b}.g.cs", "[id]/{a,b}.g.cs", true),
            ("[id]/A.g.cs", "i/A.g.cs", false),
        ] {
            assert_eq!(compile_exceptions(&[pattern.into()]).unwrap().is_match(path), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn exceptions_stay_below_the_root() {
        for pattern in ["", "/src/*", "C:\\src\\*", "../*", "src/./A.g.cs"] {
            assert!(compile_exceptions(&[pattern.into()]).is_err(), "{pattern}");
        }
    }
}
