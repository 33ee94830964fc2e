//! Finds the C# plugins in a plugin directory, and reads their files.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hone_model::{Fingerprinter, SourceText, display_path};
use hone_roslyn::requests::Image;
use walkdir::WalkDir;

const MAX_MEBIBYTES: u64 = 64;
/// The attribute that marks a plugin's entry, as the metadata of an assembly that uses it spells it.
const ENTRY_MARK: &[u8] = b"HonePluginAttribute";

pub(super) struct Found {
    /// The plugin's folder or assembly.
    pub path: PathBuf,
    pub files: io::Result<Files>,
}

pub(super) struct Files {
    pub code: Code,
    /// The other assemblies of its folder, by name.
    pub libraries: BTreeMap<String, Image>,
}

pub(super) enum Code {
    /// By path within the folder.
    Sources(BTreeMap<String, SourceText>),
    Assembly(Image),
}

impl Files {
    pub fn add_to(&self, parts: &mut Fingerprinter) {
        match &self.code {
            Code::Sources(sources) => {
                for (path, text) in sources {
                    parts.add(path).add(text.fingerprint());
                }
            }
            Code::Assembly(image) => _ = parts.add(image.fingerprint()),
        }
        for (name, image) in &self.libraries {
            parts.add(name).add(image.fingerprint());
        }
    }
}

/// A directory with `.cs` files of its own is one plugin. Any other holds plugins, as assemblies and as folders.
pub(super) fn plugins_in(directory: &Path) -> Vec<Found> {
    let search = || {
        let entries = walk(directory, 1)?;
        if entries.iter().any(|path| has_extension(path, "cs")) {
            return Ok(folder(directory));
        }
        let mut found = assemblies(directory)?;
        found.extend(entries.iter().filter(|path| path.is_dir()).flat_map(|path| folder(path)));
        if found.is_empty() { Err(io::Error::other("it holds no .cs file and no plugin DLL")) } else { Ok(found) }
    };
    search().unwrap_or_else(|error| vec![Found { path: directory.to_owned(), files: Err(error) }])
}

fn folder(path: &Path) -> Vec<Found> {
    let read = || {
        let mut budget = Budget::default();
        let mut sources = BTreeMap::new();
        for file in walk(path, usize::MAX)?.iter().filter(|file| has_extension(file, "cs")) {
            sources.insert(display_path(path, file), SourceText::decode(budget.read(file)?));
        }
        if sources.is_empty() {
            return assemblies(path);
        }
        let libraries = images(&read_assemblies(path, &mut budget)?, None);
        Ok(vec![Found { path: path.to_owned(), files: Ok(Files { code: Code::Sources(sources), libraries }) }])
    };
    read().unwrap_or_else(|error| vec![Found { path: path.to_owned(), files: Err(error) }])
}

fn assemblies(directory: &Path) -> io::Result<Vec<Found>> {
    let all = read_assemblies(directory, &mut Budget::default())?;
    let entries = all.iter().filter(|(_, bytes)| memchr::memmem::find(bytes, ENTRY_MARK).is_some());
    let found = entries.map(|(path, bytes)| {
        let files = Files { code: Code::Assembly(Image::new(bytes)), libraries: images(&all, Some(path)) };
        Found { path: path.clone(), files: Ok(files) }
    });
    let found: Vec<_> = found.collect();
    if found.is_empty() && !all.is_empty() {
        let error = io::Error::other("none of its DLLs has a class with [HonePlugin]");
        return Ok(vec![Found { path: directory.to_owned(), files: Err(error) }]);
    }
    Ok(found)
}

/// Leaves out what a build copies beside a plugin and the worker never takes from there.
fn read_assemblies(directory: &Path, budget: &mut Budget) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
    let is_wanted = |path: &PathBuf| {
        let name = name_of(path);
        has_extension(path, "dll") && name != "Hone.Worker" && !name.ends_with(".resources")
    };
    walk(directory, 1)?.into_iter().filter(is_wanted).map(|path| Ok((path.clone(), budget.read(&path)?))).collect()
}

fn images(assemblies: &[(PathBuf, Vec<u8>)], except: Option<&PathBuf>) -> BTreeMap<String, Image> {
    let others = assemblies.iter().filter(|(path, _)| Some(path) != except);
    others.map(|(path, bytes)| (name_of(path), Image::new(bytes))).collect()
}

/// What lies below a directory, in order, less build output and hidden entries.
fn walk(directory: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    let is_skipped =
        |name: &OsStr| name.as_encoded_bytes().starts_with(b".") || ["bin", "obj", "target"].iter().any(|s| name == *s);
    let entries = WalkDir::new(directory).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !is_skipped(entry.file_name())).map(|entry| Ok(entry?.into_path())).collect()
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted)) && path.is_file()
}

fn name_of(assembly: &Path) -> String {
    assembly.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The bytes read of one plugin so far.
#[derive(Default)]
struct Budget(u64);

impl Budget {
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let (mut bytes, limit) = (Vec::new(), MAX_MEBIBYTES << 20);
        let read = File::open(path).and_then(|file| file.take(limit + 1 - self.0).read_to_end(&mut bytes));
        self.0 += read.map_err(|error| io::Error::other(format!("{}: {error}", path.display())))? as u64;
        if self.0 > limit {
            return Err(io::Error::other(format!("its files are larger than {MAX_MEBIBYTES} MiB in all")));
        }
        Ok(bytes)
    }
}
