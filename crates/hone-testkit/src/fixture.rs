use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::sdk;

const NUGET_CONFIG: &str = "<configuration><packageSources><clear /></packageSources></configuration>\n";
const GENERATED_SOLUTION: &str = "All.slnx";

/// A C# repository in a temporary directory. Paths are relative to its root and use `/`. Failures panic.
pub struct Fixture {
    root: PathBuf,
    solution: PathBuf,
    _directory: TempDir,
}

impl Fixture {
    /// Creates the files that `//- path` headers introduce. Indentation that all lines share is dropped.
    ///
    /// A `.csproj` with an empty body is a `net10.0` library with nullable references and implicit usings on.
    /// `//- App/App.csproj refs Core,Util` makes it reference the fixture's projects of those names.
    pub fn new(files: &str) -> Self {
        let files = split(files);
        Self::create(|fixture| {
            for file in &files {
                if file.path.ends_with(".csproj") && file.body.trim().is_empty() {
                    fixture.write(file.path, default_project(file, &files));
                } else {
                    assert!(file.references.is_empty(), "{}: `refs` needs an empty project", file.path);
                    fixture.write(file.path, &file.body);
                }
            }
        })
    }

    /// Copies a directory, less its build output and Git data.
    pub fn copy_of(directory: impl AsRef<Path>) -> Self {
        Self::create(|fixture| {
            for (path, bytes) in read_tree(directory.as_ref()) {
                fixture.write(&path, bytes);
            }
        })
    }

    /// Copies the repository around a solution or project file, and restores the copy if the original was restored.
    pub fn copy_around(solution: &Path) -> Self {
        let solution = dunce::canonicalize(solution).unwrap_or_else(|error| panic!("{}: {error}", solution.display()));
        let directory = solution.parent().unwrap_or(&solution);
        let root = directory.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(directory);
        let mut copy = Self::copy_of(root);
        copy.solution = copy.path(&hone_model::display_path(root, &solution));
        if WalkDir::new(directory).into_iter().flatten().any(|entry| entry.file_name() == "project.assets.json") {
            copy.restore();
        }
        copy
    }

    fn create(fill: impl FnOnce(&Self)) -> Self {
        let directory = tempfile::Builder::new().prefix("hone-").tempdir().expect("a temporary directory");
        let root = dunce::canonicalize(directory.path()).expect("the directory exists");
        let mut fixture = Self { solution: root.join(GENERATED_SOLUTION), root, _directory: directory };
        fs::create_dir(fixture.path(".git")).expect("the directory is writable");
        fill(&fixture);
        let paths: Vec<_> = fixture.snapshot().into_keys().collect();
        if !paths.iter().any(|path| path.eq_ignore_ascii_case("nuget.config")) {
            fixture.write("nuget.config", NUGET_CONFIG);
        }
        let solutions = paths.iter().filter(|path| path.ends_with(".sln") || path.ends_with(".slnx"));
        match solutions.min_by_key(|path| path.matches('/').count()) {
            Some(path) => fixture.solution = fixture.path(path),
            None => fixture.write(GENERATED_SOLUTION, solution_of(&paths)),
        }
        fixture
    }

    /// The solution as the host would hold it, for tests below the host.
    pub fn load(&self, cache_directory: &Path) -> hone_model::Solution {
        let request = hone_msbuild::LoadRequest {
            path: self.solution.clone(),
            properties: Default::default(),
            cache_directory: cache_directory.to_owned(),
        };
        let loaded = hone_msbuild::load(crate::sdk(), &request, &Default::default()).expect("the solution loads");
        let read = |path: &Path| Some(hone_model::SourceText::decode(fs::read(path).ok()?).into());
        hone_model::Solution::new(self.root.clone(), loaded.blueprint, read)
    }

    /// The directory, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The fixture's own solution file, or else the generated `All.slnx`.
    pub fn solution(&self) -> &Path {
        &self.solution
    }

    pub fn path(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.root.clone(), |whole, part| whole.join(part))
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.read_bytes(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn read_bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Creates missing directories too.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.path(path);
        let written = fs::create_dir_all(file.parent().unwrap_or(&self.root)).and_then(|()| fs::write(&file, content));
        written.unwrap_or_else(|error| panic!("{path}: {error}"));
    }

    /// Replaces every `old`, of which there must be at least one.
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not contain {old:?}");
        self.write(path, text.replace(old, new));
    }

    /// Removes a file or a whole directory.
    pub fn remove(&self, path: &str) {
        let target = self.path(path);
        let removed = if target.is_dir() { fs::remove_dir_all(target) } else { fs::remove_file(target) };
        removed.unwrap_or_else(|error| panic!("{path}: {error}"));
    }

    /// The bytes of every file outside `bin`, `obj`, `.git` and `.vs`.
    pub fn snapshot(&self) -> BTreeMap<String, Vec<u8>> {
        read_tree(&self.root)
    }

    /// Runs `dotnet build` on the solution, which must succeed.
    pub fn build(&self, configuration: &str) {
        self.try_build(configuration).unwrap_or_else(|output| panic!("the build failed:\n{output}"));
    }

    /// Runs `dotnet build` on the solution and returns its output, as an error if it failed.
    pub fn try_build(&self, configuration: &str) -> Result<String, String> {
        self.dotnet(&["build", &self.relative_solution(), "--configuration", configuration, "-m:1"])
    }

    /// Runs `dotnet restore` on the solution, which must succeed.
    pub fn restore(&self) {
        let restored = self.dotnet(&["restore", &self.relative_solution(), "-m:1"]);
        restored.unwrap_or_else(|output| panic!("the restore failed:\n{output}"));
    }

    /// Runs `dotnet` in the root and returns its output, as an error if it failed.
    pub fn dotnet(&self, arguments: &[&str]) -> Result<String, String> {
        // These builds are too short to gain from compiling hot code again.
        let runtime = [("DOTNET_TC_CallCounting", "0"), ("DOTNET_EnableWriteXorExecute", "0")];
        let mut command = sdk().command();
        let output = command.args(arguments).envs(runtime).current_dir(&self.root).stdin(Stdio::null()).output();
        let output = output.expect("dotnet starts");
        let text = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
        if output.status.success() { Ok(text) } else { Err(text) }
    }

    fn relative_solution(&self) -> String {
        hone_model::display_path(&self.root, &self.solution)
    }
}

struct FixtureFile<'a> {
    path: &'a str,
    references: Vec<&'a str>,
    body: String,
}

fn split(text: &str) -> Vec<FixtureFile<'_>> {
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let shared = text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let mut files: Vec<FixtureFile<'_>> = Vec::new();
    for line in text.trim_end_matches(' ').split_inclusive('\n') {
        let line = &line[shared.min(indentation(line))..];
        if let Some(header) = line.strip_prefix("//- ") {
            let (path, names) = header.split_once(" refs ").unwrap_or((header, ""));
            let references = names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
            files.push(FixtureFile { path: path.trim(), references, body: String::new() });
        } else if let Some(file) = files.last_mut() {
            file.body.push_str(line);
        } else {
            assert!(line.trim().is_empty(), "a fixture starts with a `//- path` header, not {line:?}");
        }
    }
    files
}

fn default_project(project: &FixtureFile<'_>, files: &[FixtureFile<'_>]) -> String {
    let mut text = String::from(
        "<Project Sdk=\"Microsoft.NET.Sdk\">\n  <PropertyGroup>\n    <TargetFramework>net10.0</TargetFramework>\n    \
         <Nullable>enable</Nullable>\n    <ImplicitUsings>enable</ImplicitUsings>\n  </PropertyGroup>\n",
    );
    let to_root = "../".repeat(project.path.matches('/').count());
    for name in &project.references {
        let is_named = |path: &Path| is_project(path) && path.file_stem().is_some_and(|stem| stem == *name);
        let target = files.iter().find(|file| is_named(Path::new(file.path)));
        let target = target.unwrap_or_else(|| panic!("{} references the unknown project {name}", project.path)).path;
        writeln!(text, "  <ItemGroup>\n    <ProjectReference Include=\"{to_root}{target}\" />\n  </ItemGroup>")
            .unwrap();
    }
    text + "</Project>\n"
}

fn solution_of(paths: &[String]) -> String {
    let projects = paths.iter().filter(|path| is_project(Path::new(path)));
    let lines: String =
        projects.map(|path| format!("  <Project Path=\"{}\" />\n", quick_xml::escape::escape(path))).collect();
    format!("<Solution>\n{lines}</Solution>\n")
}

fn is_project(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["csproj", "vbproj", "fsproj"].iter().any(|known| extension == *known))
}

fn read_tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let is_skipped = |name: &std::ffi::OsStr| ["bin", "obj", ".git", ".vs"].iter().any(|skipped| name == *skipped);
    let entries =
        WalkDir::new(root).into_iter().filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry.file_name()));
    entries
        .map(|entry| entry.expect("the tree is readable").into_path())
        .filter(|path| path.is_file())
        .map(|path| (hone_model::display_path(root, &path), fs::read(&path).expect("the file is readable")))
        .collect()
}
