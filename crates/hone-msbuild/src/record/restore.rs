//! Compares the packages that a project asks for with those that the last restore fetched.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::Restore;
use super::observe::Observer;
use super::target::covers_compilation;
use crate::driver::protocol::{Item, Report, is_true, split_list};
use crate::paths;

/// The parts of `project.assets.json` that matter here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Assets {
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
struct AssetsProject {
    frameworks: BTreeMap<String, AssetsFramework>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AssetsFramework {
    target_alias: String,
}

pub fn read(directory: &Path, report: &Report, observer: &mut Observer<'_>) -> Restore {
    let properties = &report.properties;
    let file = Some(&properties.assets_file).filter(|file| !file.is_empty());
    let bytes = file.and_then(|file| observer.read(&paths::resolve(directory, file)));
    let assets = bytes.and_then(|bytes| serde_json::from_slice::<Assets>(&bytes).ok());
    let has_framework = |assets: &Assets| {
        let is_own = |it: &AssetsFramework| it.target_alias.eq_ignore_ascii_case(&properties.target_framework);
        properties.target_framework.is_empty() || assets.project.frameworks.values().any(is_own)
    };
    let assets = assets.filter(has_framework).unwrap_or_default();

    let packages: Vec<_> =
        report.items("PackageReference").iter().filter(|it| !is_true(&it.is_implicitly_defined)).collect();
    let lacks_packages = packages.iter().any(|package| !assets.holds(package, report));
    let projects = assets.libraries.values().filter_map(|library| library.msbuild_project.as_ref());
    Restore {
        lacks_packages,
        passes_on_packages: packages.iter().any(|package| !covers_compilation(&package.private_assets)),
        projects: projects.map(|project| paths::resolve(directory, project)).collect(),
    }
}

impl Assets {
    fn holds(&self, package: &Item, report: &Report) -> bool {
        let is_named = |name: &str| name.eq_ignore_ascii_case(&package.include);
        let library = self.libraries.iter().find(|(key, _)| key.split('/').next().is_some_and(is_named));
        let is_on_disk = |(_, library): (_, &Library)| {
            split_list(&report.properties.package_folders).any(|folder| Path::new(folder).join(&library.path).is_dir())
        };
        let central = report.items("PackageVersion").iter().find(|item| is_named(&item.include));
        let versions =
            [&package.version_override, &package.version].into_iter().chain(central.map(|item| &item.version));
        let wanted =
            versions.into_iter().find(|version| !version.is_empty()).and_then(|version| plain_version(version));
        let requests = self.project_file_dependency_groups.values().flatten().filter_map(|it| it.split_once(" >= "));
        let mut requested = requests.filter(|(name, _)| is_named(name)).map(|(_, version)| plain_version(version));
        library.is_some_and(is_on_disk) && (wanted.is_none() || requested.any(|version| version == wanted))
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
