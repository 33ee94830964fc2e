//! Which analyzers a question needs, and how much of a project each of them reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use hone_model::reply::Severity;
use hone_model::{Fingerprinter, ProjectId, Result, Scope};
use hone_roslyn::requests::{Analyzer, ListAnalyzers, Rule};

use super::DiagnosticFilter;
use super::pass::Pass;
use crate::Index;
use crate::disk::Key;

pub(super) const HELD_BACK: &str = "Rules that judge a whole project are not run on one that has compiler errors.";

/// The SDK's rules that report at the end of a compilation, but look at declarations alone.
const OF_DECLARATIONS: [&str; 6] = ["CA1014", "CA1016", "CA1017", "CA1724", "CA1824", "CA1852"];
/// The SDK's data-flow rules, which follow calls into other files. So do the security rules from CA3001 on.
const FOLLOWING_CALLS: [&str; 6] = ["CA1062", "CA1303", "CA1508", "CA2000", "CA2100", "CA2213"];
/// These say that a `using` is not needed, which for a global one depends on every body.
const UNNEEDED_USING: &str = "CS8019";
const UNNEEDED_USING_STYLE: &str = "IDE0005";

/// What can change an analyzer's findings in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// The file, the other parts of its types, and declarations.
    File,
    /// The same, but only a run over the whole project reports them.
    Declarations,
    /// Any body in the project.
    Bodies,
}

fn reach_of(rule: &Rule) -> Reach {
    let id = rule.id.as_str();
    if OF_DECLARATIONS.contains(&id) {
        Reach::Declarations
    } else if rule.is_at_compilation_end || FOLLOWING_CALLS.contains(&id) || ("CA3001".."CA3013").contains(&id) {
        Reach::Bodies
    } else {
        Reach::File
    }
}

impl Index<'_> {
    pub(super) fn compiler_pass(&self, project: ProjectId, filter: &DiagnosticFilter) -> Pass<'static> {
        let wants_usings = filter.lowest() == Severity::Hidden && filter.names(UNNEEDED_USING);
        Pass::Compiler(if wants_usings && self.may_have_global_usings(project) {
            Reach::Bodies
        } else {
            Reach::Declarations
        })
    }

    /// The names of the analyzers that could report something that the filter admits.
    pub(super) fn by_reach<'n>(
        &self,
        project: ProjectId,
        scope: &Scope,
        analyzers: &'n [Analyzer],
        filter: &DiagnosticFilter,
    ) -> BTreeMap<Reach, Vec<&'n str>> {
        // Each group binds the project once, so the first two are one unless a single file is wanted.
        let least = if scope.document.is_some() { Reach::File } else { Reach::Declarations };
        let reach = |rule: &Rule| match rule.id.as_str() {
            UNNEEDED_USING_STYLE if self.may_have_global_usings(project) => Reach::Bodies,
            _ => reach_of(rule).max(least),
        };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for analyzer in analyzers {
            let wanted = analyzer.rules.iter().filter(|rule| rule.highest >= filter.lowest() && filter.names(&rule.id));
            if let Some(reach) = wanted.map(reach).max() {
                groups.entry(reach).or_default().push(analyzer.name.as_str());
            }
        }
        groups
    }

    fn may_have_global_usings(&self, project: ProjectId) -> bool {
        self.solution().documents_of(project).filter(|file| !file.is_intermediate).any(|file| {
            let text = file.text.as_str();
            file.text.find_word("global").any(|found| text[found.end..].trim_start().starts_with("using"))
        })
    }

    /// The analyzers that a build runs, and the editor's if the filter names one of their rules.
    pub(super) fn analyzers(&self, project: ProjectId, filter: &DiagnosticFilter) -> Result<Arc<Vec<Analyzer>>> {
        let with_editors = filter.ids.iter().any(|id| id.to_ascii_uppercase().starts_with("IDE"));
        let is_off = self.solution().project(project).arguments.iter().any(|argument| argument == "/skipanalyzers+");
        if is_off && filter.ids.is_empty() {
            return Ok(Arc::default());
        }
        let content = Fingerprinter::default().add(self.lineage(project)?).add([u8::from(with_editors)]).finish();
        let key = Key { project: self.solution().project_guid(project), kind: "analyzers", content };
        let memory = &self.store.diagnostics.analyzers;
        if let Some(known) = memory.find(key.project, |(known, _)| *known == content) {
            return Ok(known.1.clone());
        }
        let analyzers = match self.store.disk.read(key) {
            Some(analyzers) => analyzers,
            None => {
                let analyzers = self.ask(&ListAnalyzers { project, with_editors })?;
                self.store.disk.write(key, &analyzers);
                analyzers
            }
        };
        Ok(memory.add(key.project, (content, Arc::new(analyzers))).1.clone())
    }
}
