//! Compares the packages that a project asks for with those that the last restore fetched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Restore;
use super::observe::Observer;
use super::target::covers_compilation;
use crate::driver::protocol::{Item, Properties, Report, is_true, split_list};
use crate::{paths, platform};

/// How the names start of the packages that the SDK adds for tools and reference packs.
const SDK_PACKAGES: [&str; 4] = ["NETStandard.", "Microsoft.NET", "Microsoft.DotNet.", "Microsoft.AspNetCore.App"];

/// The parts of `project.assets.json` that matter here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Assets {
    /// By `framework` and `framework/runtime`, then by `name/version`.
    targets: BTreeMap<String, BTreeMap<String, LibraryAssets>>,
    /// By `name/version`.
    libraries: BTreeMap<String, Library>,
    /// For each framework, requests such as `Serilog >= 4.0.0`.
    project_file_dependency_groups: BTreeMap<String, Vec<String>>,
    project: AssetsProject,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Library {
    msbuild_project: Option<String>,
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LibraryAssets {
    compile: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AssetsProject {
    frameworks: BTreeMap<String, AssetsFramework>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AssetsFramework {
    target_alias: String,
}

/// Also gives the packages' assemblies for a project that is not SDK-style, which only Visual Studio's MSBuild finds.
pub fn read(directory: &Path, report: &Report, observer: &mut Observer<'_>) -> (Restore, Vec<PathBuf>) {
    let properties = &report.properties;
    let file = match properties.assets_file.as_str() {
        "" => paths::resolve(directory, &properties.extensions_path).join("project.assets.json"),
        file => paths::resolve(directory, file),
    };
    let assets = observer.read(&file).and_then(|bytes| serde_json::from_slice::<Assets>(&bytes).ok());
    let assets = assets.filter(|assets| assets.is_for(properties)).unwrap_or_default();

    // Fetching packages again after their folder was emptied leaves the assets file as it was.
    let is_purged = |library: &Library| library.msbuild_project.is_none() && library.directory(properties).is_none();
    let has_purged = assets.libraries.values().any(is_purged);
    let lacks_pack = !assets.targets.is_empty() && report.items("ReferencePathWithRefAssemblies").is_empty();
    if has_purged || lacks_pack {
        observer.stamp(file.with_file_name("project.nuget.cache"));
    }

    let is_of_sdk = |item: &Item| {
        is_true(&item.is_implicitly_defined) && SDK_PACKAGES.iter().any(|prefix| item.include.starts_with(prefix))
    };
    let packages: Vec<_> = report.items("PackageReference").iter().filter(|item| !is_of_sdk(item)).collect();
    let projects = assets.libraries.values().filter_map(|library| library.msbuild_project.as_ref());
    let restore = Restore {
        lacks_packages: has_purged || packages.iter().any(|package| !assets.holds(package, report)),
        lacks_listed_packages: false,
        passes_on_packages: packages.iter().any(|package| !covers_compilation(&package.private_assets)),
        projects: projects.map(|project| platform::spelled_on_disk(paths::resolve(directory, project))).collect(),
    };
    (restore, if is_true(&properties.uses_sdk) { Vec::new() } else { assets.assemblies(properties) })
}

impl Library {
    /// Where the package is unpacked.
    fn directory(&self, properties: &Properties) -> Option<PathBuf> {
        let mut places = split_list(&properties.package_folders).map(|folder| Path::new(folder).join(&self.path));
        places.find(|place| place.is_dir())
    }
}

impl Assets {
    fn is_for(&self, Properties { target_framework, runtime_identifier, .. }: &Properties) -> bool {
        let is_own = |it: &AssetsFramework| it.target_alias.eq_ignore_ascii_case(target_framework);
        let has_runtime = |key: &String| key.split_once('/').is_some_and(|(_, runtime)| runtime == runtime_identifier);
        (target_framework.is_empty() || self.project.frameworks.values().any(is_own))
            && (runtime_identifier.is_empty() || self.targets.keys().any(has_runtime))
    }

    fn assemblies(&self, properties: &Properties) -> Vec<PathBuf> {
        let mut assemblies = Vec::new();
        for (key, assets) in self.targets.values().take(1).flatten() {
            if let Some(directory) = self.libraries.get(key).and_then(|library| library.directory(properties)) {
                let files = assets.compile.keys().filter(|file| !file.ends_with("_._"));
                assemblies.extend(files.map(|file| paths::resolve(&directory, file)));
            }
        }
        assemblies
    }

    fn holds(&self, package: &Item, report: &Report) -> bool {
        let is_named = |name: &str| name.eq_ignore_ascii_case(&package.include);
        let is_listed = self.libraries.keys().any(|key| key.split('/').next().is_some_and(is_named));
        let central = report.items("PackageVersion").iter().find(|item| is_named(&item.include));
        let versions =
            [&package.version_override, &package.version].into_iter().chain(central.map(|item| &item.version));
        let wanted =
            versions.into_iter().find(|version| !version.is_empty()).and_then(|version| plain_version(version));
        let requests = self.project_file_dependency_groups.values().flatten().filter_map(|it| it.split_once(" >= "));
        let mut requested = requests.filter(|(name, _)| is_named(name)).map(|(_, version)| plain_version(version));
        is_listed && (wanted.is_none() || requested.any(|version| version == wanted))
    }
}

/// A version without its trailing zeros, or `None` for a range or a floating version.
fn plain_version(text: &str) -> Option<String> {
    let text = text.trim().split('+').next()?.to_ascii_lowercase();
    let (numbers, label) = text.split_once('-').unwrap_or((&text, ""));
    let numbers: Vec<u64> = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let significant = numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1);
    (!label.contains('*')).then(|| format!("{:?}{label}", &numbers[..significant]))
}
