//! Which target framework of a project another project gets, by NuGet's rules.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    Core,
    Standard,
    Classic,
    #[default]
    Other,
}

type Version = [u32; 3];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Framework {
    pub family: Family,
    pub version: Version,
    /// Lower case, and empty for a framework that runs anywhere.
    pub platform: String,
    platform_version: Version,
}

impl Framework {
    /// From `TargetFrameworkIdentifier`, `TargetFrameworkVersion`, `TargetPlatformIdentifier` and its version.
    pub fn new(identifier: &str, version: &str, platform: &str, platform_version: &str) -> Self {
        let family = match identifier.to_ascii_lowercase().as_str() {
            ".netcoreapp" => Family::Core,
            ".netstandard" => Family::Standard,
            ".netframework" => Family::Classic,
            _ => Family::Other,
        };
        let version = parse_version(version);
        // Before .NET 5 MSBuild fills in a platform that means nothing.
        let has_platform = family == Family::Core && version[0] >= 5;
        let (platform, platform_version) = if has_platform { (platform, platform_version) } else { ("", "") };
        Self {
            family,
            version,
            platform: platform.to_ascii_lowercase(),
            platform_version: parse_version(platform_version),
        }
    }

    /// The position of the best of `offered` for this framework. If none suits, the first still binds most names.
    pub fn nearest<'a>(&self, offered: impl IntoIterator<Item = &'a Self>) -> usize {
        let rank = |other: &Self| {
            (other.family == self.family, other.version, !other.platform.is_empty(), other.platform_version)
        };
        let suitable = offered.into_iter().enumerate().filter(|(_, other)| self.can_use(other));
        suitable.max_by_key(|(_, other)| rank(other)).map_or(0, |(index, _)| index)
    }

    fn can_use(&self, other: &Self) -> bool {
        let has_platform = other.platform == self.platform && other.platform_version <= self.platform_version;
        match other.family {
            family if family == self.family => {
                other.version <= self.version && (other.platform.is_empty() || has_platform)
            }
            Family::Standard => other.version <= self.newest_standard(),
            _ => false,
        }
    }

    fn newest_standard(&self) -> Version {
        match (self.family, self.version) {
            (Family::Core, [(3..), ..]) => [2, 1, 0],
            (Family::Core, [2, ..]) | (Family::Other, _) => [2, 0, 0],
            (Family::Core, _) => [1, 6, 0],
            (_, version) if version >= [4, 6, 1] => [2, 0, 0],
            (_, [4, 6, _]) => [1, 3, 0],
            (_, [4, 5, (1..)]) => [1, 2, 0],
            (_, [4, 5, _]) => [1, 1, 0],
            _ => [0, 0, 0],
        }
    }
}

fn parse_version(text: &str) -> Version {
    let mut parts = text.trim_start_matches(['v', 'V']).split('.').map(|part| part.parse().unwrap_or(0));
    [(); 3].map(|()| parts.next().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Framework {
        let parts: Vec<_> = text.split(' ').chain(["", ""]).collect();
        Framework::new(&format!(".NET{}", parts[0]), parts[1], parts[2], parts[3])
    }

    #[test]
    fn picks_the_nearest_framework() {
        let offered = [
            "Standard 2.0",
            "Standard 2.1",
            "Framework 4.7.2",
            "CoreApp 8.0",
            "CoreApp 8.0 Windows 7.0",
            "CoreApp 10.0",
        ];
        for (consumer, expected) in [
            ("CoreApp 10.0", "CoreApp 10.0"),
            ("CoreApp 9.0", "CoreApp 8.0"),
            ("CoreApp 9.0 Windows 7.0", "CoreApp 8.0 Windows 7.0"),
            ("CoreApp 10.0 Windows 7.0", "CoreApp 10.0"),
            ("CoreApp 8.0 Android 34.0", "CoreApp 8.0"),
            ("CoreApp 6.0", "Standard 2.1"),
            ("Framework 4.8", "Framework 4.7.2"),
            ("Framework 4.6.2", "Standard 2.0"),
            ("Standard 2.0", "Standard 2.0"),
        ] {
            assert_eq!(offered[parse(consumer).nearest(&offered.map(parse))], expected, "{consumer}");
        }
    }
}
