//! Reads which projects a `.sln`, `.slnx`, `.slnf` or `.csproj` file stands for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hone_model::{Error, ErrorCode, Result, SolutionFolder, SourceText};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::configuration::{Choice, Rule};
use crate::inputs::Input;
use crate::{load_failed, paths, platform};

const FOLDER_TYPE: &str = "{2150E333-8FDC-42A3-9474-1A3956D46DE8}";
const DEEPEST_FOLDER: usize = 256;

#[derive(Default)]
pub struct SolutionFile {
    /// The `.sln` or `.slnx`, which a lone project has none of.
    pub path: Option<PathBuf>,
    pub projects: Vec<Entry>,
    pub folders: Vec<SolutionFolder>,
    /// The solution's own configurations and platforms.
    pub choices: Vec<Choice>,
    pub inputs: Vec<Input>,
}

pub struct Entry {
    pub path: PathBuf,
    pub folder: Option<String>,
    /// False if a filter leaves the project out.
    pub is_selected: bool,
    pub rules: Vec<Rule>,
}

impl Entry {
    fn new(path: PathBuf) -> Self {
        Self { path, folder: None, is_selected: true, rules: Vec::new() }
    }
}

impl SolutionFile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut solution = Self::default();
        if paths::has_extension(path, &["csproj"]) {
            solution.read_text(path)?;
            solution.projects.push(Entry::new(path.to_owned()));
        } else if paths::has_extension(path, &["slnf"]) {
            solution.read_filter(path)?;
        } else {
            solution.read_solution(path)?;
        }
        Ok(solution)
    }

    fn read_text(&mut self, path: &Path) -> Result<SourceText> {
        let (input, bytes) = Input::read(path);
        self.inputs.push(input);
        let message = || format!("{} does not exist or cannot be read.", path.display());
        bytes.map(SourceText::decode).ok_or_else(|| Error::new(ErrorCode::WorkspacePathInvalid, message()))
    }

    fn read_filter(&mut self, path: &Path) -> Result<()> {
        #[derive(Deserialize)]
        struct Filter {
            solution: Selection,
        }
        #[derive(Deserialize)]
        struct Selection {
            path: String,
            #[serde(default)]
            projects: Vec<String>,
        }

        let Filter { solution: selection } = serde_json_lenient::from_str_lenient(self.read_text(path)?.as_str())
            .map_err(|error| load_failed(format!("{} is not a valid solution filter: {error}.", path.display())))?;
        let solution = paths::resolve(paths::parent(path), &selection.path);
        self.read_solution(&solution)?;
        let mut selected: BTreeSet<_> =
            selection.projects.iter().map(|project| project_path(&solution, project)).collect();
        self.projects.iter_mut().for_each(|entry| entry.is_selected = selected.contains(&entry.path));
        self.projects.iter().for_each(|entry| _ = selected.remove(&entry.path));
        self.projects.extend(selected.into_iter().map(Entry::new));
        Ok(())
    }

    fn read_solution(&mut self, path: &Path) -> Result<()> {
        let parse = if paths::has_extension(path, &["sln"]) {
            parse_sln
        } else if paths::has_extension(path, &["slnx"]) {
            parse_slnx
        } else {
            let message = format!("{} is not a .sln, .slnx, .slnf or .csproj file.", path.display());
            return Err(Error::new(ErrorCode::WorkspacePathInvalid, message));
        };
        let (groups, choices) = parse(self.read_text(path)?.as_str())
            .map_err(|cause| load_failed(format!("{} is not a valid solution file: {cause}.", path.display())))?;
        let mut folders = BTreeSet::new();
        for Group { folder, projects } in groups {
            if folder.len() > DEEPEST_FOLDER {
                return Err(load_failed(format!("{} nests folders more than {DEEPEST_FOLDER} deep.", path.display())));
            }
            folders.extend((1..=folder.len()).map(|depth| folder[..depth].to_vec()));
            let entry = |(project, rules): (String, _)| Entry {
                folder: join(&folder),
                rules,
                ..Entry::new(project_path(path, &project))
            };
            self.projects.extend(projects.into_iter().map(entry));
        }
        let describe = |names: &Vec<String>| {
            let (name, parents) = names.split_last()?;
            Some(SolutionFolder { name: name.clone(), path: join(names)?, parent_path: join(parents) })
        };
        self.folders = folders.iter().filter_map(describe).collect();
        (self.path, self.choices) = (Some(path.to_owned()), choices);
        Ok(())
    }
}

/// Projects of one solution folder, which is given by its names from the outermost down.
struct Group {
    folder: Vec<String>,
    projects: Vec<(String, Vec<Rule>)>,
}

type Parsed = Result<(Vec<Group>, Vec<Choice>), String>;

fn join(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| names.join("/"))
}

fn project_path(solution: &Path, text: &str) -> PathBuf {
    platform::spelled_on_disk(paths::resolve(paths::parent(solution), text))
}

fn parse_sln(text: &str) -> Parsed {
    if !text.contains("Microsoft Visual Studio Solution File") {
        return Err("it lacks the `Microsoft Visual Studio Solution File` header".into());
    }
    let (mut entries, mut folder_names, mut parents) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let (mut choices, mut rules, mut section) = (Vec::new(), FxHashMap::<_, Vec<_>>::default(), "");
    for line in text.split(['\n', '\r']).map(str::trim) {
        if line.starts_with("<<<<<<<") {
            return Err("it holds an unresolved merge conflict".into());
        } else if line.starts_with("Project(") {
            let [kind, name, path, id] = line.split('"').skip(1).step_by(2).collect::<Vec<_>>()[..] else {
                return Err(format!("this line is malformed: {line}"));
            };
            let (id, is_folder) = (id.to_ascii_uppercase(), kind.eq_ignore_ascii_case(FOLDER_TYPE));
            folder_names.extend(is_folder.then(|| (id.clone(), name)));
            entries.push((id, (!is_folder).then(|| path.to_owned())));
        } else if line.starts_with("GlobalSection(") || line == "EndGlobalSection" {
            section = line.split(['(', ')']).nth(1).unwrap_or_default();
        } else if let Some((key, value)) = line.split_once('=') {
            let key = key.trim();
            match (section, key.strip_suffix(".ActiveCfg").and_then(|key| key.split_once('.'))) {
                ("NestedProjects", _) => {
                    _ = parents.insert(key.to_ascii_uppercase(), value.trim().to_ascii_uppercase())
                }
                ("SolutionConfigurationPlatforms", _) => choices.push(Choice::parse(key)),
                ("ProjectConfigurationPlatforms", Some((id, solution))) => {
                    let rule = Rule { solution: Choice::parse(solution), project: Choice::parse(value) };
                    rules.entry(id.to_ascii_uppercase()).or_default().push(rule);
                }
                _ => {}
            }
        }
    }
    let group = |(id, project): (String, Option<String>)| {
        let lineage = std::iter::successors(Some(&id), |id| parents.get(*id)).take(DEEPEST_FOLDER + 2);
        let mut folder: Vec<_> = lineage.filter_map(|id| folder_names.get(id)).map(|&name| name.to_owned()).collect();
        folder.reverse();
        Group { folder, projects: Vec::from_iter(project.map(|path| (path, rules.remove(&id).unwrap_or_default()))) }
    };
    Ok((entries.into_iter().map(group).collect(), choices))
}

fn parse_slnx(text: &str) -> Parsed {
    #[derive(Deserialize)]
    enum Root {
        Solution {
            #[serde(default, rename = "Configurations")]
            configurations: Configurations,
            #[serde(default, rename = "Folder")]
            folders: Vec<Folder>,
            #[serde(default, rename = "Project")]
            projects: Vec<Project>,
        },
    }
    #[derive(Deserialize)]
    struct Folder {
        #[serde(rename = "@Name")]
        name: String,
        #[serde(default, rename = "Project")]
        projects: Vec<Project>,
    }
    #[derive(Deserialize)]
    struct Project {
        #[serde(rename = "@Path")]
        path: String,
        #[serde(default, rename = "BuildType")]
        build_types: Vec<Setting>,
        #[serde(default, rename = "Platform")]
        platforms: Vec<Setting>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "PascalCase")]
    struct Configurations {
        build_type: Vec<Setting>,
        platform: Vec<Setting>,
    }
    #[derive(Deserialize)]
    struct Setting {
        #[serde(default, rename = "@Solution")]
        solution: String,
        #[serde(default, rename = "@Name", alias = "@Project")]
        value: String,
    }

    let rules = |build_types: &[Setting], platforms: &[Setting]| {
        let build_types = build_types.iter().map(|it| (it, Choice::parse(&it.value)));
        let platforms = platforms.iter().map(|it| (it, Choice::parse(&format!("|{}", it.value))));
        let rule = |(setting, project): (&Setting, _)| Rule { solution: Choice::parse(&setting.solution), project };
        build_types.chain(platforms).map(rule).collect::<Vec<_>>()
    };
    let Root::Solution { configurations, mut folders, projects } =
        quick_xml::de::from_str(text).map_err(|error| error.to_string())?;
    folders.push(Folder { name: String::new(), projects });
    let group = |Folder { name, projects }| Group {
        folder: name.split('/').filter(|part| !part.is_empty()).map(String::from).collect(),
        projects: projects.into_iter().map(|it| (it.path, rules(&it.build_types, &it.platforms))).collect(),
    };
    let choices = rules(&configurations.build_type, &configurations.platform).into_iter().map(|rule| rule.project);
    Ok((folders.into_iter().map(group).collect(), choices.collect()))
}
