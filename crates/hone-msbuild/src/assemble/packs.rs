//! Fills in the framework references that only a restore would have given.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::gaps::Gaps;
use super::graph::Link;
use crate::framework::Family;
use crate::record::{Assembly, Target};
use crate::{Sdk, paths, sdk};

const BASE_FRAMEWORK: &str = "Microsoft.NETCore.App";
/// The SDK runs these only for a project that turns them on.
const OPT_IN_GENERATORS: [&str; 2] = [
    "Microsoft.AspNetCore.Http.RequestDelegateGenerator.dll",
    "Microsoft.Extensions.Configuration.Binder.SourceGeneration.dll",
];
const DESKTOP_FRAMEWORK: &str = "Microsoft.WindowsDesktop.App";

/// The reference packs installed with the SDK.
pub struct Packs<'a> {
    sdk: &'a Sdk,
    found: FxHashMap<(String, u32), Option<Pack>>,
}

struct Pack {
    major_version: u64,
    assemblies: Vec<PathBuf>,
    analyzers: Vec<PathBuf>,
}

impl<'a> Packs<'a> {
    pub fn new(sdk: &'a Sdk) -> Self {
        Self { sdk, found: FxHashMap::default() }
    }

    /// Adds the shared frameworks that `target` asks for or inherits, and for which MSBuild found nothing.
    pub fn complete(
        &mut self,
        target: &Target,
        links: &[Link<'_>],
        references: &mut Vec<Assembly>,
        analyzers: &mut Vec<PathBuf>,
        gaps: &mut Gaps,
    ) {
        let is_core = target.framework.family == Family::Core;
        let inherited = links.iter().filter(|link| link.is_reference).flat_map(|link| &link.target.shared_frameworks);
        let asked = target.shared_frameworks.iter().chain(inherited.filter(|(_, is_inherited)| *is_inherited));
        let mut wanted: BTreeSet<_> = asked.filter(|_| is_core).map(|(name, _)| pack_name(name)).collect();
        wanted.retain(|name| ![BASE_FRAMEWORK, "NETStandard.Library"].contains(name));
        wanted.retain(|name| !references.iter().any(|it| pack_name(&it.shared_framework).eq_ignore_ascii_case(name)));

        let own_version = if is_core { target.framework.version[0] } else { 0 };
        for name in target.lacks_core_library().then_some(BASE_FRAMEWORK).into_iter().chain(wanted) {
            let root = &self.sdk.root;
            let pack =
                self.found.entry((name.into(), own_version)).or_insert_with(|| Pack::find(root, name, own_version));
            let Some(pack) = pack else {
                gaps.missing_pack(name, &target.project);
                continue;
            };
            if pack.major_version != u64::from(own_version) {
                gaps.borrowed_pack(pack.major_version, &target.project);
            }
            let names: FxHashSet<_> = pack.assemblies.iter().map(|path| path.file_name()).collect();
            references.retain(|reference| !names.contains(&reference.path.file_name()));
            references.extend(pack.assemblies.iter().cloned().map(Assembly::from));
            // The packs have had generators since .NET 6.
            if own_version >= 6 {
                let is_on = |path: &&PathBuf| !OPT_IN_GENERATORS.iter().any(|name| path.ends_with(name));
                analyzers.extend(pack.analyzers.iter().filter(is_on).cloned());
            }
        }
    }
}

/// WPF and Windows Forms are profiles of one pack.
fn pack_name(framework: &str) -> &str {
    if framework.starts_with(DESKTOP_FRAMEWORK) { DESKTOP_FRAMEWORK } else { framework }
}

impl Pack {
    /// The pack for a major version of .NET, or else the newest.
    fn find(root: &Path, name: &str, major_version: u32) -> Option<Self> {
        let versions = sdk::versions_in(&root.join("packs").join(format!("{name}.Ref")));
        let own = versions.iter().rfind(|(version, _)| version.major == u64::from(major_version));
        let (version, directory) = own.or(versions.last())?;
        Some(Self {
            major_version: version.major,
            assemblies: assemblies_in(&directory.join("ref").join(format!("net{}.{}", version.major, version.minor))),
            analyzers: assemblies_in(&directory.join("analyzers").join("dotnet").join("cs")),
        })
    }
}

fn assemblies_in(directory: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut assemblies: Vec<_> = files.filter(|path| paths::has_extension(path, &["dll"])).collect();
    assemblies.sort();
    assemblies
}
