//! A scan of the referenced assemblies, which can rule a name out without the compiler.

use std::collections::BTreeSet;
use std::fs;

use hone_model::ProjectId;
use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::Index;

impl Index<'_> {
    /// Whether an assembly that one of the projects references may hold something of one of these names. It can be
    /// wrong only by saying yes.
    pub fn libraries_may_name(&self, projects: &[ProjectId], names: &[&str]) -> bool {
        let references = projects.iter().flat_map(|&project| &self.solution().project(project).references);
        let paths: BTreeSet<_> = references.map(|reference| reference.binary.path.as_os_str()).collect();
        let finders: Vec<_> = names.iter().map(Finder::new).collect();
        // Metadata holds names as UTF-8. One ends there, or goes on to its arity or to the next part of a namespace.
        let holds = |bytes: &[u8], name: &Finder<'_>| {
            let mut ends = name.find_iter(bytes).map(|start| bytes.get(start + name.needle().len()));
            ends.any(|end| matches!(end, Some(b'\0' | b'`' | b'.')))
        };
        paths
            .into_par_iter()
            .any(|path| fs::read(path).ok().is_none_or(|bytes| finders.iter().any(|it| holds(&bytes, it))))
    }
}
