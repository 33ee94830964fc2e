//! The digest that binds an approval to exactly what was reviewed.

use sha2::{Digest, Sha256};

use crate::PlannedFile;

pub const DIGEST_ALGORITHM: &str = "sha256-rwcs-v1";

/// A planned file, with what only the caller knows about it.
#[derive(Debug, Clone)]
pub struct ReviewedFile<'a> {
    pub file: PlannedFile<'a>,
    /// Relative to the root, with `/`.
    pub path: String,
    pub classification: &'a str,
    pub contained: bool,
    pub projects: Vec<ReviewedProject>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReviewedProject {
    pub path: String,
    pub target_framework: Option<String>,
}

/// Lowercase hexadecimal SHA-256. Files and projects may come in any order.
pub fn change_set_digest(files: &[ReviewedFile]) -> String {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_cached_key(|file| ordinal(&file.path));
    let mut out = Encoder(Sha256::new());
    out.string(Some("roslyn-workbench-change-set"));
    out.integer(1);
    out.integer(files.len() as i32);
    for ReviewedFile { file, path, classification, contained, projects } in files {
        out.string(Some(path));
        out.integer(file.operation() as i32);
        out.flag(file.original_exists());
        out.string(file.original_hash().as_deref());
        out.string(file.intended_hash().as_deref());
        out.flag(file.intended_mode().is_some());
        if let Some(mode) = file.intended_mode() {
            out.integer(mode as i32);
        }
        out.string(Some(classification));
        out.flag(*contained);
        out.integer(projects.len() as i32);
        let mut projects: Vec<_> = projects.iter().collect();
        projects
            .sort_by_cached_key(|project| (ordinal(&project.path), project.target_framework.as_deref().map(ordinal)));
        for project in projects {
            out.string(Some(&project.path));
            out.string(project.target_framework.as_deref());
        }
    }
    hex::encode(out.0.finalize())
}

pub(crate) fn file_hash(bytes: &[u8]) -> String {
    hex::encode_upper(Sha256::digest(bytes))
}

/// Ordinal order compares UTF-16 units.
fn ordinal(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

struct Encoder(Sha256);

impl Encoder {
    fn integer(&mut self, value: i32) {
        self.0.update(value.to_le_bytes());
    }

    fn flag(&mut self, value: bool) {
        self.0.update([u8::from(value)]);
    }

    fn string(&mut self, value: Option<&str>) {
        self.integer(value.map_or(-1, |text| text.len() as i32));
        self.0.update(value.unwrap_or_default());
    }
}
