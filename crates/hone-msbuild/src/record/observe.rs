//! Turns what an evaluation read into the inputs of its record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hone_model::{Project, SourceText};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::Record;
use crate::driver::protocol::{Found, GENERATING_ITEMS, Report, split_list};
use crate::inputs::{self, Expected, Input, Listing};
use crate::{FileStamp, paths, platform};

pub const ANALYZER_CONFIGS: [&str; 2] = [".editorconfig", ".globalconfig"];
/// A project that asks whether a file exists may go on to read it, as with a version file. Those are small.
const LARGEST_READ_FILE: u64 = 16 * 1024;
/// The sources that the SDK generates from properties alone.
const SELF_CONTAINED_SOURCES: [&str; 3] = ["AssemblyInfo.cs", ".AssemblyAttributes.cs", ".GlobalUsings.g.cs"];

pub struct Observer<'a> {
    project: &'a Path,
    sdk_root: &'a Path,
    cache_root: &'a Path,
    /// `bin`, `obj` and the like, which builds change at will.
    output_directories: BTreeSet<PathBuf>,
    package_folders: BTreeSet<PathBuf>,
    /// Files whose text the solution holds, so that it is no input here.
    documents: FxHashSet<PathBuf>,
    contents: BTreeMap<PathBuf, Input>,
    stamps: BTreeMap<PathBuf, Input>,
    probes: BTreeMap<PathBuf, bool>,
    /// Every name, until the endings that matter are all known.
    listings: BTreeMap<PathBuf, Listing>,
    endings: BTreeSet<String>,
    variables: BTreeSet<String>,
    /// The directories in which an analyzer config would apply to a source.
    configurable: BTreeSet<PathBuf>,
}

impl<'a> Observer<'a> {
    pub fn new(project: &'a Path, sdk_root: &'a Path, cache_root: &'a Path) -> Self {
        Self {
            project,
            sdk_root,
            cache_root,
            output_directories: ["bin", "obj"].map(|name| paths::parent(project).join(name)).into(),
            package_folders: BTreeSet::new(),
            documents: FxHashSet::default(),
            contents: BTreeMap::new(),
            stamps: BTreeMap::new(),
            probes: BTreeMap::new(),
            listings: BTreeMap::new(),
            endings: BTreeSet::new(),
            variables: BTreeSet::new(),
            configurable: BTreeSet::new(),
        }
    }

    /// Reads a file and makes its content an input.
    pub fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        let (input, bytes) = Input::read(path);
        self.contents.entry(path.to_owned()).or_insert(input);
        bytes
    }

    /// Makes any write to a file or directory a change.
    pub fn stamp(&mut self, path: PathBuf) {
        self.stamps.entry(path).or_insert_with_key(|path| Input::stamp(path));
    }

    /// Whether a file exists, which becomes an input.
    pub fn probe(&mut self, path: &Path) -> bool {
        *self.probes.entry(path.to_owned()).or_insert_with(|| path.exists())
    }

    /// The file that a project in `directory` means by `text`. If the disk spells it differently, both become inputs.
    pub fn locate(&mut self, directory: &Path, text: &str) -> PathBuf {
        let written = paths::resolve(directory, text);
        let real = platform::spelled_on_disk(written.clone());
        if real != written {
            self.probe(&written);
            self.probe(&real);
        }
        real
    }

    pub fn add(&mut self, report: &Report, project: Option<&Project>) {
        let (directory, properties) = (paths::parent(self.project), &report.properties);
        let resolve = |text: &str| paths::resolve(directory, text);
        let outputs = [&properties.base_output_path, &properties.output_path, &properties.base_intermediate_path];
        self.output_directories
            .extend(outputs.map(|text| resolve(text)).into_iter().filter(|it| !directory.starts_with(it)));
        self.package_folders.extend(split_list(&properties.package_folders).map(resolve));

        let culprits =
            report.messages.iter().filter(|it| it.is_error && !it.file.is_empty()).map(|it| resolve(&it.file));
        let attempted = report.attempted_imports.iter().map(|text| resolve(text));
        for path in culprits.chain(attempted).chain([self.project.to_owned()]) {
            self.add_import(&path);
        }
        // An SDK resolver's items and properties come as an import that is no file.
        for path in report
            .imports
            .iter()
            .filter(|path| !paths::name(path).contains(".SdkResolver."))
            .map(|path| paths::normalize(path))
        {
            self.add_import(&path);
            self.add_probe(path, Found::File, false);
        }
        for text in [&properties.ruleset, &properties.key_file].into_iter().filter(|text| !text.is_empty()) {
            self.read(&resolve(text));
        }
        for item in report.items("HoneSdkInput") {
            self.read(Path::new(&item.include));
        }
        if let Some(project) = project {
            self.add_documents(project, report);
        }
        self.add_packs(report);
        self.add_listings(report);
        for (text, &found) in &report.probes {
            self.add_probe(resolve(text), found, text.ends_with(['/', '\\']));
        }
    }

    fn add_import(&mut self, path: &Path) {
        if self.is_hone_or_sdk(path) || self.contents.contains_key(path) {
            return;
        }
        let bytes = self.read(path);
        if let Some(bytes) = bytes.filter(|_| !self.package_folders.iter().any(|folder| path.starts_with(folder))) {
            let text = SourceText::decode(bytes);
            let is_boundary = |character: char| !character.is_ascii_alphanumeric() && character != '_';
            let names = text.as_str().split("$(").skip(1).filter_map(|rest| rest.split(is_boundary).next());
            self.variables.extend(names.filter(|name| !name.is_empty()).map(String::from));
        }
    }

    fn add_documents(&mut self, project: &Project, report: &Report) {
        let lists = [&project.sources, &project.additional_files, &project.analyzer_configs, &project.unbound_files];
        let mut has_generated_sources = false;
        for path in lists.into_iter().flatten() {
            if path.starts_with(self.cache_root) {
                let name = paths::name(path);
                has_generated_sources |=
                    name.ends_with(".cs") && !SELF_CONTAINED_SOURCES.iter().any(|it| name.ends_with(it));
                self.read(path);
            }
            self.documents.insert(path.clone());
        }
        for source in project.sources.iter().filter(|path| !path.starts_with(self.cache_root)) {
            _ = source.ancestors().skip(1).all(|directory| self.configurable.insert(directory.to_owned()));
        }
        if has_generated_sources {
            for item in GENERATING_ITEMS.iter().flat_map(|item_type| report.items(item_type)) {
                let path = paths::resolve(project.directory(), &item.include);
                self.endings
                    .extend(path.extension().map(|it| format!(".{}", it.to_string_lossy().to_ascii_lowercase())));
                self.read(&path);
            }
        }
    }

    /// Installers add and remove reference packs and workloads beside an SDK that stays as it is.
    fn add_packs(&mut self, report: &Report) {
        let packs = self.sdk_root.join("packs");
        let references = report.items("ReferencePathWithRefAssemblies").iter().map(|item| Path::new(&item.include));
        let used: BTreeSet<_> = references.filter_map(|path| path.strip_prefix(&packs).ok()?.iter().next()).collect();
        used.into_iter().for_each(|name| self.stamp(packs.join(name)));
        self.stamp(packs);
    }

    fn add_listings(&mut self, report: &Report) {
        let directory = paths::parent(self.project);
        for element in report.item_elements.iter().filter(|element| element.can_reach_the_compiler()) {
            let names = split_list(&element.paths).filter_map(|pattern| pattern.rsplit(['/', '\\']).next());
            let endings = names.filter_map(|name| name.rsplit_once(['*', '?'])).map(|(_, ending)| ending);
            let is_any_source = |ending: &&str| ending.is_empty() && element.item_type == "Compile";
            self.endings.extend(endings.filter(|it| !is_any_source(it)).map(str::to_ascii_lowercase));
        }
        for (text, names) in &report.files {
            self.listings.entry(paths::resolve(directory, text)).or_default().files = names.iter().cloned().collect();
        }
        for (text, names) in &report.directories {
            let listing = self.listings.entry(paths::resolve(directory, text)).or_default();
            listing.directories = Some(names.iter().cloned().collect());
        }
        // A restore puts its imports here, and the directory may not exist yet.
        if !report.properties.extensions_path.is_empty() {
            self.listings.entry(paths::resolve(directory, &report.properties.extensions_path)).or_default();
        }
    }

    /// `is_glob_root` marks a directory that a glob would have entered or left out.
    fn add_probe(&mut self, path: PathBuf, found: Found, is_glob_root: bool) {
        let directory = paths::parent(self.project);
        let is_output = self.output_directories.iter().any(|output| path.starts_with(output));
        let is_globbed =
            path.starts_with(directory) && self.listings.get(directory).is_some_and(|it| it.directories.is_some());
        let is_covered = self.listings.contains_key(&path) || (is_glob_root && (is_output || is_globbed));
        if is_covered || self.is_hone_or_sdk(&path) {
            return;
        }
        let is_small = || FileStamp::read(&path).is_ok_and(|stamp| stamp.length() <= LARGEST_READ_FILE);
        if found == Found::File
            && !is_output
            && !self.documents.contains(&path)
            && !self.contents.contains_key(&path)
            && is_small()
        {
            self.read(&path);
        }
        self.probes.insert(path, found != Found::Missing);
    }

    pub fn is_hone_or_sdk(&self, path: &Path) -> bool {
        path.starts_with(self.cache_root) || path.starts_with(self.sdk_root)
    }

    /// `started` is a time before MSBuild read any of these files.
    pub fn finish(mut self, record: &mut Record, started: SystemTime, earlier: &[Input]) {
        if record.targets.is_empty() && self.project.is_file() {
            record.presumed_sources = self.presume_sources();
        }
        for directory in self.configurable.iter().filter(|directory| !self.listings.contains_key(*directory)) {
            for path in ANALYZER_CONFIGS.map(|name| directory.join(name)) {
                let was_ignored = || FileStamp::read(&path).is_ok_and(|stamp| stamp.is_older_than(started));
                let existed = self.documents.contains(&path) || was_ignored();
                self.probes.insert(path, existed);
            }
        }

        let mut entries = BTreeMap::<&Path, Vec<_>>::new();
        for (path, &existed) in &self.probes {
            if self.contents.get(path).is_none_or(|content| content.fingerprint().is_some() != existed) {
                entries.entry(paths::parent(path)).or_default().push((paths::name(path), existed));
            }
        }
        let mut all: Vec<_> =
            entries.into_iter().map(|(path, names)| Input::new(path.to_owned(), Expected::Entries(names))).collect();
        for (path, mut listing) in std::mem::take(&mut self.listings) {
            listing.endings = self.endings.iter().cloned().collect();
            listing.files = listing.files.iter().filter(|name| listing.admits(name)).cloned().collect();
            if let Some(directories) = &mut listing.directories {
                let outputs = self.output_directories.iter().filter(|output| paths::parent(output) == path);
                directories.extend(outputs.map(|output| paths::name(output)));
            }
            if !self.is_hone_or_sdk(&path) {
                all.push(Input::new(path, Expected::Listing(listing)));
            }
        }
        for mut input in self.contents.into_values() {
            if !input.path.starts_with(self.cache_root) {
                input.doubt_if_young(started, earlier);
            }
            record.inputs.push(input);
        }
        record.inputs.extend(all.into_iter().chain(self.stamps.into_values()));
        record.variables = self.variables;
        record.package_folders = self.package_folders;
    }

    /// Lists the directory of a project that MSBuild could not read, as the default glob would have.
    fn presume_sources(&mut self) -> Vec<PathBuf> {
        let is_entered = |entry: &walkdir::DirEntry| {
            let is_skipped =
                inputs::is_never_globbed(&paths::name(entry.path())) || self.output_directories.contains(entry.path());
            entry.depth() == 0 || !entry.file_type().is_dir() || !is_skipped
        };
        let tree = WalkDir::new(paths::parent(self.project)).follow_links(true).sort_by_file_name();
        let mut sources = Vec::new();
        for entry in tree.into_iter().filter_entry(is_entered).flatten() {
            let (path, name) = (entry.path(), paths::name(entry.path()));
            if entry.file_type().is_dir() {
                self.listings
                    .insert(path.to_owned(), Listing { directories: Some(BTreeSet::new()), ..Listing::default() });
            }
            if let Some(parent) = self.listings.get_mut(paths::parent(path)).filter(|_| entry.depth() > 0) {
                match &mut parent.directories {
                    Some(directories) if entry.file_type().is_dir() => directories.insert(name),
                    _ => parent.files.insert(name),
                };
            }
            if entry.file_type().is_file() && paths::has_extension(path, &["cs", "vb", "fs", "razor", "cshtml", "xaml"])
            {
                sources.push(path.to_owned());
            }
        }
        sources
    }
}
