//! Joins the records of single project files into a blueprint.

mod binaries;
mod gaps;
mod graph;
mod packs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use binaries::Binaries;
use gaps::Gaps;
use graph::{Graph, Link};
use hone_model::{Blueprint, ForeignProject, MetadataReference, Project, ProjectId, ProjectReference, SourceText};
use packs::Packs;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inputs::Input;
use crate::record::{Assembly, Record, Target};
use crate::schedule::Records;
use crate::solution_file::SolutionFile;
use crate::{Sdk, paths};

/// The blueprint, less its paths, and the inputs that it has besides those of the records.
pub fn blueprint(
    sdk: &Sdk,
    solution: &SolutionFile,
    records: &Records,
    managed: &[PathBuf],
) -> (Blueprint, Vec<Input>) {
    let mut gaps = Gaps::new(solution, records);
    let graph = Graph::new(solution, records, &mut gaps);
    let folders: FxHashMap<_, _> = solution.projects.iter().map(|entry| (&entry.path, &entry.folder)).collect();
    let mut assembler = Assembler {
        gaps,
        packs: Packs::new(sdk),
        binaries: Binaries::new(&sdk.root, managed),
        ids: FxHashMap::default(),
    };
    let mut projects = Vec::new();
    for &node in &graph.order {
        let mut project = assembler.project(graph.targets[node], &graph.links[node]);
        project.solution_folder = folders.get(&project.path).and_then(|&folder| folder.clone());
        assembler.ids.insert(node, ProjectId(projects.len()));
        projects.push(project);
    }

    let Assembler { mut gaps, binaries, .. } = assembler;
    let mut inputs = binaries.into_inputs();
    let unbound =
        records.values().filter(|record| record.targets.is_empty() || record.targets.iter().any(|it| !it.is_compiled));
    let mut foreign_projects: Vec<_> = unbound.map(|record| foreign_project(record, records)).collect();
    for entry in solution.projects.iter().filter(|entry| paths::has_extension(&entry.path, &["vcxproj"])) {
        let (input, bytes) = Input::read(&entry.path);
        inputs.push(input);
        let text = SourceText::decode(bytes.unwrap_or_default());
        // Native C++ cannot name a C# symbol, but C++/CLI can.
        if text.as_str().contains("<CLRSupport") && !text.as_str().contains("<CLRSupport>false") {
            gaps.other_language(&entry.path);
            foreign_projects.push(ForeignProject { path: entry.path.clone(), references: None, sources: Vec::new() });
        }
    }
    let blueprint = Blueprint {
        projects,
        folders: solution.folders.clone(),
        foreign_projects,
        gaps: gaps.finish(),
        ..Blueprint::default()
    };
    (blueprint, inputs)
}

struct Assembler<'a> {
    gaps: Gaps,
    packs: Packs<'a>,
    binaries: Binaries<'a>,
    /// For each node of the graph that is done.
    ids: FxHashMap<usize, ProjectId>,
}

impl Assembler<'_> {
    fn project(&mut self, target: &Target, links: &[Link<'_>]) -> Project {
        let mut project = target.project.clone();
        let (mut references, mut analyzers) = (target.references.clone(), target.analyzers.clone());
        self.packs.complete(target, links, &mut references, &mut analyzers, &mut self.gaps);

        let mut lacks_packages = target.restore.lacks_packages;
        for link in links {
            if link.is_analyzer {
                analyzers.extend(link.target.outputs.iter().cloned());
            }
            if !link.is_reference {
                continue;
            }
            let inherits_packages = target.is_restorable && link.target.restore.passes_on_packages;
            lacks_packages |= inherits_packages && !target.restore.projects.contains(&link.target.project.path);
            let aliases = link.aliases.to_vec();
            if let Some(&id) = self.ids.get(&link.node) {
                project.project_references.push(ProjectReference { project: id, aliases, is_direct: link.is_direct });
            } else if link.target.has_unbound_sources() {
                references.push(Assembly { path: link.target.outputs[0].clone(), aliases, ..Assembly::default() });
            }
        }
        if lacks_packages {
            self.gaps.not_restored(&project.path);
        }

        for Assembly { path, aliases, embed_interop_types, .. } in references {
            match self.binaries.get(&path) {
                Some(binary) => project.references.push(MetadataReference { binary, aliases, embed_interop_types }),
                None if self.binaries.is_managed(&path) => self.gaps.not_restored(&project.path),
                None => self.gaps.missing_reference(&path, &project.path),
            }
        }
        let mut seen = FxHashSet::default();
        for path in analyzers.iter().filter(|path| seen.insert(path.as_os_str())) {
            match self.binaries.get(path) {
                Some(binary) => project.analyzers.push(binary),
                None if self.binaries.is_managed(path) => self.gaps.not_restored(&project.path),
                None => self.gaps.missing_analyzer(path, &project.path),
            }
        }
        project
    }
}

fn foreign_project(record: &Record, records: &Records) -> ForeignProject {
    let unbound = record.targets.iter().filter(|target| !target.is_compiled).map(|target| &target.project);
    let is_markup = |path: &&PathBuf| paths::has_extension(path, &["razor", "cshtml"]);
    let files = unbound
        .flat_map(|it| it.sources.iter().chain(&it.unbound_files).chain(it.additional_files.iter().filter(is_markup)));
    let sources: BTreeSet<_> = files.chain(&record.presumed_sources).cloned().collect();
    ForeignProject {
        path: record.path.clone(),
        references: closure(&record.path, records),
        sources: sources.into_iter().collect(),
    }
}

/// The project files that `start` reaches, unless one of them could not be read.
fn closure(start: &Path, records: &Records) -> Option<Vec<PathBuf>> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(path) = pending.pop() {
        // A file that does not exist references nothing.
        let record = records.get(path).filter(|record| !record.targets.is_empty() || !path.exists())?;
        pending.extend(record.dependencies().filter(|&path| reached.insert(path)).map(PathBuf::as_path));
    }
    Some(reached.into_iter().cloned().collect())
}
