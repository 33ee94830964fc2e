//! Applies a solution's mapping of its own configurations and platforms to those of its projects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::BuildProperties;
use crate::solution_file::SolutionFile;

const DEFAULT_CONFIGURATION: &str = "Debug";
const ANY_CPU: &str = "AnyCPU";

/// A configuration and a platform, either of which may be left open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub configuration: Option<String>,
    pub platform: Option<String>,
}

/// What a project is built as when the solution is built as `solution`.
#[derive(Clone)]
pub struct Rule {
    pub solution: Choice,
    pub project: Choice,
}

/// What MSBuild is told for each project.
#[derive(Debug)]
pub struct Choices {
    requested: Choice,
    /// Only the projects that the solution treats differently, so that adding an ordinary one changes nothing here.
    exceptions: BTreeMap<PathBuf, Choice>,
}

impl Choice {
    pub fn new(configuration: Option<&str>, platform: Option<&str>) -> Self {
        // Solutions and projects spell this one platform differently.
        let platform = platform.map(|name| if name.eq_ignore_ascii_case("Any CPU") { ANY_CPU } else { name });
        Self { configuration: configuration.map(String::from), platform: platform.map(String::from) }
    }

    /// From `Debug|Any CPU`, in which `*` leaves a part open.
    pub fn parse(text: &str) -> Self {
        let mut parts = text.split('|').map(str::trim).map(|part| Some(part).filter(|part| !["", "*"].contains(part)));
        Self::new(parts.next().flatten(), parts.next().flatten())
    }

    fn or(self, other: &Self) -> Self {
        Self {
            configuration: self.configuration.or_else(|| other.configuration.clone()),
            platform: self.platform.or_else(|| other.platform.clone()),
        }
    }

    fn admits(&self, other: &Self) -> bool {
        let admits = |own: &Option<String>, other: &Option<String>| {
            own.as_ref().is_none_or(|own| other.as_ref().is_some_and(|other| own.eq_ignore_ascii_case(other)))
        };
        admits(&self.configuration, &other.configuration) && admits(&self.platform, &other.platform)
    }
}

impl Choices {
    pub fn new(solution: &SolutionFile, properties: &BuildProperties) -> Self {
        let requested = Choice::new(properties.configuration.as_deref(), properties.platform.as_deref());
        let usual = Choice::new(Some(DEFAULT_CONFIGURATION), Some(ANY_CPU));
        // As `dotnet build` picks them.
        let configurations = solution.choices.iter().filter_map(|choice| choice.configuration.as_deref());
        let platforms = solution.choices.iter().filter_map(|choice| choice.platform.as_deref());
        let default = Choice::new(
            preferred(configurations, &[DEFAULT_CONFIGURATION]),
            preferred(platforms, &["Mixed Platforms", ANY_CPU]),
        );
        let (active, unmapped) = (requested.clone().or(&default).or(&usual), requested.clone().or(&usual));
        let exceptions = solution.projects.iter().filter_map(|entry| {
            let rules = entry.rules.iter().rev().filter(|rule| rule.solution.admits(&active));
            let mapped = rules.fold(Choice::default(), |later, rule| later.or(&rule.project));
            (!mapped.admits(&unmapped)).then(|| (entry.path.clone(), mapped.or(&requested)))
        });
        Self { exceptions: exceptions.collect(), requested }
    }

    pub fn of(&self, project: &Path) -> &Choice {
        self.exceptions.get(project).unwrap_or(&self.requested)
    }
}

/// The best of `favourites` that is offered, or else the first that is.
fn preferred<'a>(mut offered: impl Iterator<Item = &'a str> + Clone, favourites: &[&str]) -> Option<&'a str> {
    let find = |favourite: &&str| offered.clone().find(|name| name.eq_ignore_ascii_case(favourite));
    favourites.iter().find_map(find).or_else(|| offered.next())
}
