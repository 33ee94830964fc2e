//! Replies and requests give paths from the workspace root. People and their editors start from where they are.

use std::path::{Path, PathBuf};

use hone_model::{display_path, looks_like_location};

#[derive(Clone, Default)]
pub struct Paths {
    pub root: PathBuf,
    pub here: PathBuf,
}

impl Paths {
    /// A reply's path or location, as seen from here. Any other text is returned as it is.
    pub fn shown(&self, text: &str) -> String {
        let (path, place) = split(text);
        let file = self.root.join(path);
        if self.here == self.root || !path.contains('.') || !file.is_file() {
            return text.to_owned();
        }
        let shared = self.here.ancestors().take_while(|directory| directory.starts_with(&self.root));
        let relative = shared.enumerate().find(|(_, directory)| file.starts_with(directory));
        let (steps, base) = relative.unwrap_or((0, &self.here));
        format!("{}{}{place}", "../".repeat(steps), display_path(base, &file))
    }

    /// A typed selector, with a path to a file that exists from here made absolute.
    pub fn selector(&self, typed: &str) -> String {
        let (path, place) = split(typed);
        let file = self.here.join(path);
        let directory = file.parent().and_then(|directory| dunce::canonicalize(directory).ok());
        match directory.zip(file.file_name()).filter(|_| Path::new(path).extension().is_some() && file.is_file()) {
            Some((directory, name)) => format!("{}{place}", directory.join(name).display()),
            None => typed.to_owned(),
        }
    }
}

/// The path of a location, and the rest from the colon on.
pub fn split(text: &str) -> (&str, &str) {
    let is_place = |character: char| character.is_ascii_digit() || matches!(character, ':' | '-');
    text.split_at(if looks_like_location(text) { text.trim_end_matches(is_place).len() } else { text.len() })
}
