//! The part of a solution in which a symbol's name can matter.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hone_plugin::index::{Accessibility, File, Index, Need, Symbol, SymbolKind, Traits};
use hone_plugin::model::{Document, DocumentKind, Result, Scope};

use super::names::Names;

pub(super) struct Reach {
    pub scope: Scope,
    /// The only source files that can name the symbols, unless any can.
    files: Option<BTreeSet<PathBuf>>,
    /// Whether other files can name them too, as arguments.
    labels_arguments: bool,
}

impl Reach {
    pub fn of(index: &Index<'_>, symbols: &[Symbol]) -> Self {
        let labels_arguments =
            symbols.iter().any(|symbol| symbol.kind == SymbolKind::Parameter && symbol.site.is_none());
        let files: Option<Vec<_>> = symbols.iter().map(confining_files).collect();
        let scope = if files.is_some() && !labels_arguments {
            let homes: BTreeSet<_> = symbols.iter().flat_map(|symbol| index.homes_of(symbol)).collect();
            Scope::of(homes.into_iter().collect())
        } else {
            index.reach_of(symbols)
        };
        Self { scope, files: files.map(|files| files.into_iter().flatten().collect()), labels_arguments }
    }

    /// Lets in a file's path after a rename.
    pub fn admit(&mut self, path: PathBuf) {
        if let Some(files) = &mut self.files {
            files.insert(path);
        }
    }

    /// The facts that belong to `names`, in each compilation of each file that may hold one.
    pub fn read(&self, index: &Index<'_>, names: &Names) -> Result<Vec<File>> {
        let need = Need::names(names);
        let Some(files) = &self.files else { return index.read(&self.scope, &need) };
        index.prepare(&self.scope.projects)?;
        let holds = |document: &Document| {
            let is_generated = document.kind == DocumentKind::Generated;
            let is_label = |end: usize| document.text.as_str()[end..].trim_start().starts_with([':', '/']);
            let mut words = names.iter().flat_map(|name| document.text.find_name(name));
            files.contains(&document.path)
                || (is_generated || self.labels_arguments) && words.any(|word| is_generated || is_label(word.end))
        };
        let mut wanted = Vec::new();
        for &project in &self.scope.projects {
            let documents = index.compiled_documents(project)?.iter().filter(|document| holds(document));
            wanted.extend(documents.map(|document| (project, document.path.as_path(), need.clone())));
        }
        index.read_files(wanted)
    }
}

fn confining_files(symbol: &Symbol) -> Option<Vec<PathBuf>> {
    if let Some(site) = &symbol.site {
        return Some(vec![site.path.clone()]);
    }
    let is_private = symbol.accessibility == Accessibility::Private && !symbol.has(Traits::EXPLICIT_IMPLEMENTATION);
    let is_confined = is_private || matches!(symbol.kind, SymbolKind::Parameter | SymbolKind::TypeParameter);
    let owner = symbol.containers().filter(Symbol::is_type).last().filter(|_| is_confined)?;
    Some(owner.files.clone())
}
