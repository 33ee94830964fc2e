//! Paths and text as MSBuild writes them.

use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

/// The absolute path that `text`, written with either slash, means in `directory`.
pub fn resolve(directory: &Path, text: &str) -> PathBuf {
    normalize(&directory.join(text.replace(['\\', '/'], MAIN_SEPARATOR_STR)))
}

/// Removes `.`, `..` and spare separators as MSBuild does: without asking the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// A property value in which no character has a meaning to MSBuild.
pub fn escape(text: &str) -> String {
    let escape_one = |character| match character {
        '%' | '*' | '?' | '@' | '$' | '(' | ')' | ';' | '\'' => format!("%{:02X}", character as u8),
        _ => character.to_string(),
    };
    text.chars().map(escape_one).collect()
}

/// A directory as a property value: escaped, and with the closing separator that MSBuild expects.
pub fn escape_directory(path: &Path) -> String {
    escape(&path.join("").to_string_lossy())
}
