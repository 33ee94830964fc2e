//! Decides what to ask MSBuild about a project file.

use std::fs;
use std::path::{Path, PathBuf};

use hone_model::{Fingerprint, Result, Task};

use super::observe::Observer;
use super::{Record, Target, target};
use crate::cache::Cache;
use crate::configuration::{Choice, Choices};
use crate::driver::Driver;
use crate::driver::protocol::{self, Message, PropertyMap, Report, Request, split_list};
use crate::inputs::{self, Input};
use crate::{BuildProperties, Sdk, paths};

const DESIGN_TIME: [(&str, &str); 14] = [
    ("DesignTimeBuild", "true"),
    ("BuildingProject", "false"),
    ("BuildProjectReferences", "false"),
    ("SkipCompilerExecution", "true"),
    ("ProvideCommandLineArgs", "true"),
    ("ContinueOnError", "ErrorAndContinue"),
    ("EnableWindowsTargeting", "true"),
    ("GeneratePackageOnBuild", "false"),
    // No generated file may depend on the Git commit.
    ("SuppressImplicitGitSourceLink", "true"),
    ("EnableSourceControlManagerQueries", "false"),
    ("EnableSourceLink", "false"),
    ("EmbedUntrackedSources", "false"),
    ("IncludeSourceRevisionInInformationalVersion", "false"),
    ("DeterministicSourcePaths", "false"),
];

/// These keep MSBuild from visiting referenced projects, which Hone joins itself.
const ISOLATION: [(&str, &str); 2] = [
    ("PrepareProjectReferencesDependsOn", "AssignProjectConfiguration"),
    ("DisableTransitiveProjectReferences", "true"),
];

const MISSING_IMPORT: &str = "MSB4019";
/// Warnings of missing reference assemblies, which get a gap of their own.
const MISSING_FRAMEWORK: [&str; 2] = ["MSB3644", "MC6000"];
const MARKUP_FAILURE: &str = "MC1000";

pub struct Evaluator<'a> {
    sdk: &'a Sdk,
    cache: &'a Cache,
    target_framework: Option<&'a str>,
    choices: &'a Choices,
    globals: PropertyMap,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        sdk: &'a Sdk,
        solution: Option<&Path>,
        properties: &'a BuildProperties,
        choices: &'a Choices,
        cache: &'a Cache,
    ) -> Self {
        let mut globals: PropertyMap = DESIGN_TIME.into_iter().map(|(name, value)| (name, value.into())).collect();
        let chosen =
            [("ArtifactsPath", &properties.artifacts_path), ("RuntimeIdentifier", &properties.runtime_identifier)];
        set_as_text(&mut globals, chosen);
        if let Some(path) = solution {
            let text = |part: Option<&std::ffi::OsStr>| paths::escape(&part.unwrap_or_default().to_string_lossy());
            globals.extend([
                ("SolutionDir", paths::escape_directory(paths::parent(path))),
                ("SolutionPath", text(Some(path.as_os_str()))),
                ("SolutionFileName", text(path.file_name())),
                ("SolutionName", text(path.file_stem())),
                ("SolutionExt", format!(".{}", text(path.extension()))),
            ]);
        }
        Self { sdk, cache, target_framework: properties.target_framework.as_deref(), choices, globals }
    }

    /// `earlier` holds the inputs of the record that this one replaces.
    pub fn record(
        &self,
        driver: &mut Driver,
        path: &Path,
        is_built: bool,
        earlier: &[Input],
        task: &Task,
    ) -> Result<Record> {
        let directory = self.directory_of(path);
        // MSBuild would trust a damaged file. Sound ones stay, since another process may be reading them.
        let mut generated: Vec<_> =
            earlier.iter().filter(|input| input.path.starts_with(&directory)).cloned().collect();
        if generated.is_empty() || inputs::first_change(&mut generated).is_some() {
            _ = fs::remove_dir_all(&directory);
        }
        let mut record = Record { path: path.to_owned(), is_built, ..Record::default() };
        let mut observer = Observer::new(path, &self.sdk.root, &self.cache.root);

        if !observer.probe(path) {
            record.errors.insert("The file does not exist.".into());
            observer.finish(&mut record, driver.started(), earlier);
            return Ok(record);
        }
        let outer = self.request(path, is_built, &directory);
        let mut reports = vec![ask(driver, outer, task)?];
        for (index, framework) in self.inner_frameworks(&reports[0]).into_iter().enumerate() {
            let mut inner = self.request(path, is_built, &directory.join(directory_name(&framework, index)));
            inner.globals.insert("TargetFramework", paths::escape(&framework));
            reports.push(ask(driver, inner, task)?);
        }
        let has_outer = reports.len() > 1;
        for (index, report) in reports.iter().enumerate() {
            let is_target = report.is_evaluated() && !(has_outer && index == 0);
            let target = is_target.then(|| target::read(path, report, &mut observer));
            observer.add(report, target.as_ref().map(|target| &target.project));
            report.messages.iter().for_each(|message| record.note(message));
            record.missing_sdks.extend(report.items("HoneMissingSdk").iter().map(|item| item.include.clone()));
            if !report.items("MissingWorkloadPack").is_empty() {
                record
                    .errors
                    .insert("It needs a workload that is not installed. Run `dotnet workload restore`.".into());
            }
            if is_built && target.as_ref().is_some_and(Target::has_unbound_sources) && record.errors.is_empty() {
                record.errors.insert("Its build never calls the C# compiler.".into());
            }
            record.targets.extend(target);
        }
        observer.finish(&mut record, driver.started(), earlier);
        Ok(record)
    }

    fn directory_of(&self, project: &Path) -> PathBuf {
        let key = Fingerprint::of(project.as_os_str().as_encoded_bytes()).to_u64();
        self.cache.intermediate_directory().join(format!("{key:016x}"))
    }

    fn request<'p>(&self, path: &'p Path, build: bool, directory: &Path) -> Request<'p> {
        let mut globals = self.globals.clone();
        let Choice { configuration, platform } = self.choices.of(path);
        set_as_text(&mut globals, [("Configuration", configuration), ("Platform", platform)]);
        globals.insert("IntermediateOutputPath", paths::escape_directory(directory));
        let mut overrides: PropertyMap = ISOLATION.into_iter().map(|(name, value)| (name, value.into())).collect();
        overrides.insert("OutDir", paths::escape_directory(directory));
        Request {
            path,
            globals,
            overrides,
            ignore_missing_imports: false,
            build,
            targets: "GetTargetPath;Compile",
            properties: protocol::PROPERTIES,
            items: protocol::ITEMS.into(),
        }
    }

    /// The frameworks of a project that needs one build for each.
    fn inner_frameworks(&self, outer: &Report) -> Vec<String> {
        let mut frameworks: Vec<String> = Vec::new();
        for name in
            split_list(&outer.properties.target_frameworks).filter(|_| outer.properties.target_framework.is_empty())
        {
            if self.target_framework.is_some_and(|wanted| wanted.eq_ignore_ascii_case(name)) {
                return vec![name.into()];
            } else if !frameworks.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                frameworks.push(name.into());
            }
        }
        frameworks
    }
}

fn set_as_text(properties: &mut PropertyMap, values: [(&'static str, &Option<String>); 2]) {
    properties.extend(values.into_iter().filter_map(|(name, value)| Some((name, paths::escape(value.as_ref()?)))));
}

/// Asks again, with less at stake, for a project that does not load as it stands. The first errors are kept.
fn ask(driver: &mut Driver, mut request: Request<'_>, task: &Task) -> Result<Report> {
    let mut report = driver.ask(&request, task)?;
    let has_assets = || paths::resolve(paths::parent(request.path), &report.properties.assets_file).is_file();
    if !report.is_evaluated() && report.messages.iter().any(|message| message.code == MISSING_IMPORT) {
        request.ignore_missing_imports = true;
    } else if request.build && !report.is_compiled() && report.messages.iter().any(|it| it.is_error) && has_assets() {
        request.globals.insert("SkipResolvePackageAssets", "true".into());
    } else {
        return Ok(report);
    }
    let mut second = driver.ask(&request, task)?;
    second.messages.append(&mut report.messages);
    second.attempted_imports.append(&mut report.attempted_imports);
    second.probes.append(&mut report.probes);
    Ok(second)
}

fn directory_name(framework: &str, index: usize) -> String {
    let is_plain =
        framework.starts_with("net") && framework.chars().all(|it| it.is_ascii_alphanumeric() || ".-".contains(it));
    if is_plain { framework.into() } else { index.to_string() }
}

impl Record {
    fn note(&mut self, message: &Message) {
        let is_markup_without_framework = message.code == MARKUP_FAILURE && message.text.contains("mscorlib");
        if MISSING_FRAMEWORK.contains(&message.code.as_str()) || is_markup_without_framework {
            return;
        }
        // A stack trace from inside a task says nothing of the project.
        let lines = message.text.lines().filter(|line| !line.starts_with("   at "));
        let mut text = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        if !message.code.is_empty() {
            text = format!("{}: {text}", message.code);
        }
        if message.is_error && !message.file.is_empty() && Path::new(&message.file) != self.path {
            text = format!("{text} ({})", message.file);
        }
        if message.is_error { &mut self.errors } else { &mut self.warnings }.insert(text);
    }
}
