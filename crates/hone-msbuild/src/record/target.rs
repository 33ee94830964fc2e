//! Reads one target framework's compiler inputs out of a report.

use std::path::{Path, PathBuf};

use hone_model::Project;
use rustc_hash::FxHashSet;

use super::observe::Observer;
use super::{Assembly, Edge, Target, membership, restore};
use crate::driver::protocol::{GENERATING_ITEMS, Item, Report, is_true, split_list};
use crate::framework::{Family, Framework};
use crate::{inputs, paths};

/// Options whose files the blueprint lists by themselves, or that only matter when an assembly is written.
const DROPPED_OPTIONS: [&str; 11] = [
    "reference",
    "link",
    "analyzer",
    "additionalfile",
    "analyzerconfig",
    "resource",
    "linkresource",
    "embed",
    "sourcelink",
    "errorlog",
    "generatedfilesout",
];
const CORE_LIBRARIES: [&str; 4] =
    ["System.Runtime.dll", "mscorlib.dll", "netstandard.dll", "System.Private.CoreLib.dll"];
const MARKUP: [&str; 2] = ["xaml", "axaml"];

pub fn read(path: &Path, report: &Report, observer: &mut Observer<'_>) -> Target {
    let (directory, properties) = (paths::parent(path), &report.properties);
    let edges =
        report.items("ProjectReference").iter().map(|it| edge(observer.locate(directory, &it.include), it)).collect();
    let unbound_files = markup_files(directory, report, observer);
    let mut files =
        |item_type| distinct(report.items(item_type).iter().map(|item| observer.locate(directory, &item.include)));
    let framework = Framework::new(
        &properties.framework_identifier,
        &properties.framework_version,
        &properties.platform_identifier,
        &properties.platform_version,
    );
    let target_framework = match properties.target_framework.as_str() {
        "" if framework.family == Family::Classic => {
            Some(format!("net{}", properties.framework_version.replace(['v', '.'], "")))
        }
        "" => None,
        name => Some(name.to_owned()),
    };
    let globs_sources =
        is_true(&properties.enables_default_items) && is_true(&properties.enables_default_compile_items);
    let mut project = Project {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        path: path.to_owned(),
        target_framework,
        assembly_name: properties.assembly_name.clone(),
        default_namespace: properties.root_namespace.clone(),
        arguments: report
            .items("CscCommandLineArgs")
            .iter()
            .map(|item| &item.include)
            .filter(|it| is_kept_option(it))
            .cloned()
            .collect(),
        sources: files("Compile"),
        additional_files: files("AdditionalFiles"),
        analyzer_configs: files("EditorConfigFiles"),
        unbound_files,
        globs_sources,
        ..Project::default()
    };
    let mut outputs = vec![paths::resolve(directory, &properties.target_path)];
    outputs.extend(files("TargetPathWithTargetPlatformMoniker"));
    let analyzers = files("Analyzer");
    project.sources.retain(|source| report.is_compiled() || !observer.is_hone_or_sdk(source));
    let reference = |item: &Item| Assembly {
        path: paths::resolve(directory, &item.include),
        aliases: aliases(item),
        embed_interop_types: is_true(&item.embed_interop_types),
        shared_framework: item.framework_reference_name.clone(),
    };
    let mut references: Vec<_> =
        report.items("ReferencePathWithRefAssemblies").iter().map(reference).filter(|it| !is_phantom(it)).collect();
    let (mut restore, packaged) = restore::read(directory, report, observer);
    references.extend(packaged.into_iter().map(Assembly::from));
    let is_restorable = is_true(&properties.uses_sdk) || !report.items("PackageReference").is_empty();
    let mut absent = unresolved_files(directory, report, &references);
    absent.retain(|path| !observer.probe(path));
    restore.lacks_listed_packages = !absent.is_empty() && observer.probe(&directory.join("packages.config"));
    if !restore.lacks_listed_packages {
        references.extend(absent.into_iter().map(Assembly::from));
    }
    let shared_framework = |item: &Item| (item.include.clone(), !covers_compilation(&item.private_assets));
    Target {
        is_compiled: report.is_compiled(),
        framework,
        outputs: distinct(outputs),
        references,
        analyzers,
        edges,
        is_restorable,
        is_transitive: is_restorable && !is_true(&properties.disables_transitive_references),
        shared_frameworks: report.items("FrameworkReference").iter().map(shared_framework).collect(),
        restore,
        glob_exceptions: globs_sources.then(|| membership::exceptions(directory, report)).flatten(),
        project,
    }
}

impl Target {
    /// A project that only runs tools has neither sources nor an assembly, and nothing of it is missed.
    pub fn has_unbound_sources(&self) -> bool {
        !self.is_compiled && !self.project.sources.is_empty()
    }

    /// Whether the framework's reference assemblies were not found.
    pub fn lacks_core_library(&self) -> bool {
        // The SDK gives .NET Framework facades under the other names, whether or not there is a framework behind them.
        let names = if self.framework.family == Family::Classic { &["mscorlib.dll"][..] } else { &CORE_LIBRARIES };
        let is_core = |reference: &Assembly| {
            let name = reference.path.file_name().unwrap_or_default();
            names.iter().any(|core| name.eq_ignore_ascii_case(core))
        };
        !self.references.iter().any(is_core)
    }
}

/// Whether a list of NuGet asset kinds takes in the assemblies that the compiler reads.
pub fn covers_compilation(assets: &str) -> bool {
    split_list(assets).any(|kind| kind.eq_ignore_ascii_case("all") || kind.eq_ignore_ascii_case("compile"))
}

/// The files that `Reference` items name and that a design-time build drops without a word.
fn unresolved_files(directory: &Path, report: &Report, resolved: &[Assembly]) -> Vec<PathBuf> {
    let names: FxHashSet<_> = resolved.iter().map(|assembly| assembly.path.file_name()).collect();
    let texts =
        report.items("Reference").iter().map(|it| if it.hint_path.is_empty() { &it.include } else { &it.hint_path });
    let files = texts
        .filter(|text| paths::has_extension(Path::new(text), &["dll", "exe"]))
        .map(|text| paths::resolve(directory, text));
    files.filter(|path| report.is_compiled() && !names.contains(&path.file_name())).collect()
}

/// MSBuild names `mscorlib.dll` for .NET Framework whether or not it found the framework's directory.
fn is_phantom(reference: &Assembly) -> bool {
    reference.path.ends_with("mscorlib.dll") && !reference.path.is_file()
}

fn distinct(files: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = FxHashSet::default();
    files.into_iter().filter(|path| !inputs::is_editor_file(&paths::name(path)) && seen.insert(path.clone())).collect()
}

/// On Unix a source's absolute path starts with `/` too, but no `:` or end follows its first word.
fn is_kept_option(argument: &str) -> bool {
    let Some(option) = argument.strip_prefix('/') else { return argument.starts_with('@') };
    let name = option.split_once(':').map_or(option, |(name, _)| name).trim_end_matches(['+', '-']);
    name.chars().all(|character| character.is_ascii_alphanumeric()) && !DROPPED_OPTIONS.contains(&name)
}

fn aliases(item: &Item) -> Vec<String> {
    item.aliases.split(',').map(str::trim).filter(|alias| !alias.is_empty()).map(String::from).collect()
}

fn edge(path: PathBuf, item: &Item) -> Edge {
    let wants_output = item.reference_output_assembly.is_empty() || is_true(&item.reference_output_assembly);
    let is_reference = wants_output && !covers_compilation(&item.exclude_assets);
    Edge {
        path,
        aliases: aliases(item),
        is_reference,
        is_analyzer: item.output_item_type.eq_ignore_ascii_case("Analyzer"),
        is_passed_on: is_reference && !covers_compilation(&item.private_assets),
        target_framework: item.set_target_framework.split_once('=').map(|(_, name)| name.trim().to_owned()),
    }
}

/// Those that the project lists, and those beside its sources: an unrestored project lacks the items that name them.
fn markup_files(directory: &Path, report: &Report, observer: &mut Observer<'_>) -> Vec<PathBuf> {
    let listed = GENERATING_ITEMS.iter().flat_map(|item_type| report.items(item_type)).map(|item| item.include.clone());
    let found =
        report.files.iter().flat_map(|(parent, names)| names.iter().map(move |name| format!("{parent}/{name}")));
    let markup = listed.chain(found).filter(|text| paths::has_extension(Path::new(text), &MARKUP));
    let mut files = distinct(markup.map(|text| observer.locate(directory, &text)));
    files.sort();
    files
}
