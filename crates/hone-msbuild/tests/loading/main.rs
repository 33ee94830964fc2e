//! Loads real projects with the real SDK.

mod failures;
mod formats;
mod freshness;
mod processes;
mod project_sdks;
mod shapes;

use std::path::{Path, PathBuf};

use hone_model::{Blueprint, Gap, GapKind, Project, Task, display_path};
use hone_msbuild::{BuildProperties, LoadRequest, Loaded};
use hone_testkit::{Fixture, sdk};

fn request(path: &Path) -> LoadRequest {
    let cache_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loading");
    LoadRequest { path: path.to_owned(), properties: BuildProperties::default(), cache_directory }
}

fn try_load(request: &LoadRequest) -> hone_model::Result<Loaded> {
    hone_msbuild::load(sdk(), request, &Task::default())
}

fn load(path: &Path) -> Loaded {
    try_load(&request(path)).unwrap()
}

fn load_cached(path: &Path) -> Option<Loaded> {
    hone_msbuild::load_cached(sdk(), &request(path))
}

/// An SDK-style project for `net10.0`, with more XML in it.
fn project_with(xml: &str) -> String {
    let framework = "<PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>";
    format!("<Project Sdk=\"Microsoft.NET.Sdk\">{framework}{xml}</Project>\n")
}

/// A project whose build runs some C# inside MSBuild.
fn project_running(code: &str) -> String {
    let factory =
        r#"TaskFactory="RoslynCodeTaskFactory" AssemblyFile="$(MSBuildToolsPath)/Microsoft.Build.Tasks.Core.dll""#;
    project_with(&format!(
        r#"<UsingTask TaskName="Own" {factory}><Task><Code Type="Fragment" Language="cs">{code}</Code></Task></UsingTask>
        <Target Name="Own" BeforeTargets="CoreCompile"><Own /></Target>"#
    ))
}

fn label(project: &Project) -> String {
    format!("{}/{}", project.name, project.target_framework.as_deref().unwrap_or(""))
}

/// By its name, or by `name/framework`.
fn find<'a>(blueprint: &'a Blueprint, name: &str) -> &'a Project {
    let found = blueprint.projects.iter().find(|project| project.name == name || label(project) == name);
    found.unwrap_or_else(|| panic!("{name} did not load: {:#?}", blueprint.gaps))
}

/// The projects that `name` references, inherited ones in brackets.
fn references(blueprint: &Blueprint, name: &str) -> Vec<String> {
    let describe = |reference: &hone_model::ProjectReference| {
        let label = label(&blueprint.projects[reference.project.0]);
        if reference.is_direct { label } else { format!("[{label}]") }
    };
    find(blueprint, name).project_references.iter().map(describe).collect()
}

fn has_assembly(project: &Project, name: &str) -> bool {
    project.references.iter().any(|reference| reference.binary.path.ends_with(name))
}

fn has_analyzer(project: &Project, name: &str) -> bool {
    project.analyzers.iter().any(|analyzer| analyzer.path.ends_with(name))
}

/// Those of `paths` that lie in the fixture.
fn own(fixture: &Fixture, paths: &[PathBuf]) -> Vec<String> {
    let inside = paths.iter().filter(|path| path.starts_with(fixture.root()));
    inside.map(|path| display_path(fixture.root(), path)).collect()
}

fn gaps(blueprint: &Blueprint, kind: GapKind) -> Vec<&Gap> {
    blueprint.gaps.iter().filter(|gap| gap.kind == kind).collect()
}

#[track_caller]
fn assert_gap(blueprint: &Blueprint, kind: GapKind, words: &[&str]) {
    let has_words = |gap: &&Gap| words.iter().all(|word| gap.message.contains(word));
    assert!(gaps(blueprint, kind).iter().any(has_words), "no {kind:?} with {words:?} in {:#?}", blueprint.gaps);
}
