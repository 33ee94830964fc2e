use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::SourceText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum DocumentKind {
    Source,
    /// Read by analyzers and generators: Razor markup, for one.
    Additional,
    AnalyzerConfig,
    /// May name C# symbols, but no loaded compilation reads it: XAML, or a source of a foreign project.
    Unbound,
    /// The output of a source generator. It has no file.
    Generated,
}

/// One physical file with its text, however many projects compile it. Cheap to clone.
#[derive(Clone)]
pub struct Document(pub(crate) Arc<DocumentData>);

pub struct DocumentData {
    pub path: PathBuf,
    /// The path as replies give it: below the root it is relative, and it always uses `/`.
    pub display_path: String,
    /// If projects list it in several ways, the one that says most about the names in it.
    pub kind: DocumentKind,
    /// Written by the build, so compiled but never listed or changed.
    pub is_intermediate: bool,
    pub text: Arc<SourceText>,
}

impl Deref for Document {
    type Target = DocumentData;

    fn deref(&self) -> &DocumentData {
        &self.0
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.display_path)
    }
}

impl Document {
    /// Whether this is `.razor` or `.cshtml` markup.
    pub fn is_razor(&self) -> bool {
        self.kind == DocumentKind::Additional && has_razor_extension(&self.path)
    }

    /// Whether a generator, the build or a tool such as a designer wrote it.
    pub fn looks_generated(&self) -> bool {
        self.is_intermediate || crate::looks_generated(&self.path, self.text.as_str())
    }

    pub(crate) fn with_text(&self, text: Arc<SourceText>) -> Self {
        Self(Arc::new(DocumentData {
            path: self.path.clone(),
            display_path: self.display_path.clone(),
            text,
            ..**self
        }))
    }
}

fn has_razor_extension(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("razor") || it.eq_ignore_ascii_case("cshtml"))
}

/// Which of the ways in which a file is listed becomes its kind. Generators read sources and XAML too.
pub(crate) fn precedence(kind: DocumentKind, path: &Path) -> u8 {
    match kind {
        DocumentKind::Source => 3,
        DocumentKind::Additional if has_razor_extension(path) => 2,
        DocumentKind::Unbound => 1,
        _ => 0,
    }
}

/// `path` relative to `root` if it lies below it, written with `/`.
pub fn display_path(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
