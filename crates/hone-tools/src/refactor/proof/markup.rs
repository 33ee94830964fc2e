//! Markup must go on rendering the same elements and components, with the same parameters.

use hone_plugin::model::{Document, ProjectId, Result, Span};

use super::{Keys, Proof, regenerated};
use crate::refactor::markup::component_markup;
use crate::refactor::objections::Places;

impl Proof<'_> {
    /// Razor takes a tag or an attribute that it does not know for HTML, which the compiler finds no fault with.
    pub fn compare_markup(&self, keys: &Keys, projects: &[ProjectId], conflicts: &mut Places) -> Result<()> {
        self.after.prepare(projects)?;
        for &project in projects {
            for new in regenerated(&self.after, self.before, project)? {
                let Some(markup) = component_markup(self.before, new) else { continue };
                let old = self.before.document_in(project, &new.path)?;
                if old.is_some_and(|old| outline(&old, keys) != outline(new, keys)) {
                    let place = self.before.solution().location(project, markup, Span::new(0, 0));
                    conflicts.add(place, "Razor would read this file's tags in another way.");
                }
            }
        }
        Ok(())
    }
}

/// The calls that build a component's render tree, each with the name of the element or attribute that it adds.
fn outline<'a>(generated: &'a Document, keys: &'a Keys) -> Vec<(&'a str, Option<&'a str>)> {
    let call = |line: &'a str| {
        let line = line.trim_start();
        let (_, call) = line.starts_with("__builder").then_some(line)?.split_once('.')?;
        // Which white space becomes content varies from one run of the generator to the next.
        let method = call.split(['(', '<']).next().filter(|method| !method.ends_with("Content"))?;
        let name = call.split(", ").nth(1).and_then(|second| second.strip_prefix('"')?.split('"').next());
        Some((method, name.map(|name| keys.old_names.get(name).map_or(name, String::as_str))))
    };
    generated.text.as_str().lines().filter_map(call).collect()
}
