//! Follows a new or deleted `.cs` file without MSBuild, where the SDK's default glob alone decides its fate.

use std::path::{MAIN_SEPARATOR, Path};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use hone_model::Project;

use super::Record;
use super::observe::ANALYZER_CONFIGS;
use crate::driver::protocol::{Report, split_list};
use crate::inputs::{self, ChangeKind, Expected, InputChange};
use crate::paths;

/// Each change costs a look at the project's other inputs, so past this many MSBuild is quicker.
const MOST_CHANGES: usize = 200;
/// The web SDKs take these out of the default glob.
const SDK_EXCEPTIONS: &str = "wwwroot/**;Properties/*/**";

/// Every pattern by which a source could be treated specially, or `None` if one of them cannot be known.
pub fn exceptions(directory: &Path, report: &Report) -> Option<Vec<String>> {
    let describes_sources = report.items("CompilerVisibleItemMetadata").iter().any(|item| item.include == "Compile");
    if describes_sources || directory.to_string_lossy().contains(';') {
        return None;
    }
    let mut lists =
        vec![SDK_EXCEPTIONS, &report.properties.default_excludes, &report.properties.default_excludes_in_project];
    for element in report.item_elements.iter().filter(|element| element.can_reach_the_compiler()) {
        let is_opaque = ["@(", "%(", "$("].iter().any(|syntax| element.paths.contains(syntax));
        let is_source = element.item_type.eq_ignore_ascii_case("Compile");
        if is_opaque && (is_source || element.paths.contains("@(Compile")) {
            return None;
        } else if is_source || element.paths.contains(['*', '?']) {
            lists.push(&element.paths);
        }
    }
    let pattern = |text| paths::resolve(directory, text).to_string_lossy().replace(MAIN_SEPARATOR, "/");
    Some(lists.into_iter().flat_map(split_list).map(pattern).collect())
}

impl Record {
    /// Brings the record up to date with the disk if that needs no MSBuild, and tells whether it now is.
    pub fn refresh(&mut self) -> bool {
        let mut exceptions = None;
        for _ in 0..MOST_CHANGES {
            let Some(change) = inputs::first_change(&mut self.inputs) else { return true };
            if !paths::has_extension(&change.path, &["cs"]) {
                return false;
            }
            let Some(exceptions) = exceptions.get_or_insert_with(|| self.exceptions()) else { return false };
            if !self.follow(&change, exceptions) {
                return false;
            }
        }
        false
    }

    fn exceptions(&self) -> Option<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for target in &self.targets {
            for pattern in target.glob_exceptions.as_ref()? {
                let literal = |it: char| if "[]{}".contains(it) { format!("[{it}]") } else { it.to_string() };
                // To MSBuild, `*.*` is any name and `**.cs` reaches into subdirectories.
                let pattern =
                    pattern.chars().map(literal).collect::<String>().replace("*.*", "*").replace("**.", "**/*.");
                set.add(
                    GlobBuilder::new(&pattern)
                        .case_insensitive(true)
                        .literal_separator(true)
                        .backslash_escape(false)
                        .build()
                        .ok()?,
                );
            }
        }
        set.build().ok().filter(|_| !self.targets.is_empty() && paths::has_extension(&self.path, &["csproj"]))
    }

    /// Changes nothing unless it returns true.
    fn follow(&mut self, change: &InputChange, exceptions: &GlobSet) -> bool {
        let (path, name) = (&change.path, paths::name(&change.path));
        let is_created = change.kind == ChangeKind::Created;
        let directory = paths::parent(&self.path);
        let is_globbed = |source: &Path| source.starts_with(directory) && !exceptions.is_match(source);
        let place = |project: &Project| {
            if is_created { place_of_new(project, path, &is_globbed) } else { place_of_old(project, path) }
        };
        let places: Option<Vec<_>> = self.targets.iter().map(|target| place(&target.project)).collect();
        let listing = self.inputs.iter_mut().find_map(|input| match &mut input.expected {
            Expected::Listing(listing) if input.path == paths::parent(path) && listing.directories.is_some() => {
                Some(listing)
            }
            _ => None,
        });
        let (Some(places), Some(listing)) = (places.filter(|_| is_globbed(path)), listing) else { return false };
        if listing.files.contains(&name) == is_created || change.kind == ChangeKind::Changed {
            return false;
        }
        for (target, place) in self.targets.iter_mut().zip(places) {
            if is_created {
                target.project.sources.insert(place, path.clone());
            } else {
                target.project.sources.remove(place);
            }
        }
        if is_created { listing.files.insert(name) } else { listing.files.remove(&name) }
    }
}

/// MSBuild sorts what a glob finds, ignoring case. A source that brings an analyzer config into play has no place.
fn place_of_new(project: &Project, path: &Path, is_globbed: &impl Fn(&Path) -> bool) -> Option<usize> {
    let mut configs = path.ancestors().skip(1).flat_map(|directory| ANALYZER_CONFIGS.map(|name| directory.join(name)));
    if configs.any(|config| !project.analyzer_configs.contains(&config) && config.exists()) {
        return None;
    }
    let key = |path: &Path| path.to_string_lossy().to_uppercase();
    let own = key(path);
    let globbed: Vec<_> = (0..project.sources.len()).filter(|&index| is_globbed(&project.sources[index])).collect();
    let later = globbed.iter().find(|&&index| key(&project.sources[index]) > own);
    later.copied().or(globbed.last().map(|last| last + 1))
}

/// The last source that an analyzer config applies to takes the config with it, so it has no place.
fn place_of_old(project: &Project, path: &Path) -> Option<usize> {
    let is_still_used =
        |directory: &Path| project.sources.iter().any(|other| other != path && other.starts_with(directory));
    let mut directories = project.analyzer_configs.iter().map(|config| paths::parent(config));
    let keeps_configs = directories.all(|directory| !path.starts_with(directory) || is_still_used(directory));
    project.sources.iter().position(|source| source == path).filter(|_| keeps_configs)
}
