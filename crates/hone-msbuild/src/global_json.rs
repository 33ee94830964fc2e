//! Picks the SDK that MSBuild runs on, as `dotnet` would in the solution's directory.

use std::path::{Path, PathBuf};

use hone_model::{Continuation, Encoding, Result, SourceText};
use semver::Version;
use serde::Deserialize;

use crate::inputs::{Expected, Input};
use crate::{Sdk, load_failed, paths, sdk};

const NAME: &str = "global.json";
const OLDEST_MAJOR_VERSION: u64 = 8;

pub struct Selection {
    pub sdk: Sdk,
    /// The file and the reason, if it could not be followed.
    pub warning: Option<String>,
    pub inputs: Vec<Input>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GlobalJson {
    sdk: Pin,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pin {
    version: Option<String>,
    roll_forward: Option<String>,
    allow_prerelease: Option<bool>,
    paths: Option<Vec<String>>,
}

pub fn select(newest: &Sdk, directory: &Path) -> Result<Selection> {
    let mut selection = Selection { sdk: newest.clone(), warning: None, inputs: Vec::new() };
    for directory in directory.ancestors() {
        let path = directory.join(NAME);
        if let (input, Some(bytes)) = Input::read(&path) {
            selection.inputs.push(input);
            let text = SourceText::decode(bytes);
            if matches!(text.encoding(), Encoding::Utf16Le | Encoding::Utf16Be) {
                selection.warning =
                    Some(format!("{} is in UTF-16, which some SDKs cannot read. Save it as UTF-8.", path.display()));
            }
            match serde_json_lenient::from_str_lenient::<GlobalJson>(text.as_str()) {
                Ok(file) => selection.follow(&file.sdk, &path)?,
                Err(error) => selection.warning = Some(format!("{} is not valid: {error}.", path.display())),
            }
            break;
        }
        selection.inputs.push(Input::new(directory.to_owned(), Expected::Entries(vec![(NAME.into(), path.exists())])));
    }
    let installed = ["sdk", "packs"].map(|name| Input::stamp(&selection.sdk.root.join(name)));
    selection.inputs.extend(installed);
    Ok(selection)
}

impl Selection {
    fn follow(&mut self, pin: &Pin, path: &Path) -> Result<()> {
        let mut installed = Vec::new();
        for root in pin.roots(&self.sdk, paths::parent(path)) {
            let sdks = Sdk::installed_in(&root);
            let versions: Vec<_> = sdks.iter().map(|(version, _)| version).collect();
            if let Some((version, sdk)) = pin.choose(&versions).map(|index| &sdks[index]) {
                if version.major >= OLDEST_MAJOR_VERSION {
                    self.sdk = sdk.clone();
                } else {
                    let (path, newest) = (path.display(), &self.sdk.version);
                    self.warning =
                        Some(format!("{path} selects SDK {version}, which is too old, so {newest} is used."));
                }
                return Ok(());
            }
            installed.extend(versions.into_iter().cloned());
        }
        installed.sort();
        installed.dedup();
        let installed: Vec<_> = installed.iter().map(Version::to_string).collect();
        let installed = if installed.is_empty() { "none".into() } else { installed.join(", ") };
        let wanted = pin.version.as_deref().unwrap_or("of any released version");
        let remedy = "Install that SDK, or change the file's version or rollForward.";
        let message = format!("{} asks for .NET SDK {wanted}. Installed: {installed}. {remedy}", path.display());
        Err(load_failed(message).with_continuation(Some(Continuation::external(remedy))))
    }
}

impl Pin {
    fn roots(&self, newest: &Sdk, directory: &Path) -> Vec<PathBuf> {
        let host = || [newest.root.clone()].into_iter().chain(sdk::known_roots()).collect::<Vec<_>>();
        let root = |text: &String| if text == "$host$" { host() } else { vec![paths::resolve(directory, text)] };
        self.paths.as_ref().map_or_else(host, |paths| paths.iter().flat_map(root).collect())
    }

    /// The position of the chosen one among `installed`, which is sorted.
    fn choose(&self, installed: &[&Version]) -> Option<usize> {
        let wanted = self.version.as_deref().and_then(|text| Version::parse(text).ok());
        let allows_previews =
            self.allow_prerelease != Some(false) || wanted.as_ref().is_some_and(|it| !it.pre.is_empty());
        let mut allowed = (0..installed.len()).filter(|&index| allows_previews || installed[index].pre.is_empty());
        // Like `dotnet`, ignore a version that has no feature band, such as 10.0.0.
        let Some(wanted) = wanted.filter(|wanted| wanted.patch >= 100) else { return allowed.next_back() };

        let band = |version: &Version| [version.major, version.minor, version.patch / 100];
        let policy = self.roll_forward.as_deref().unwrap_or("patch").to_ascii_lowercase();
        let exact = installed.iter().position(|&version| *version == wanted);
        let fixed_parts = match policy.trim_start_matches("latest") {
            "disable" => return exact,
            "major" => 0,
            "minor" => 1,
            "feature" => 2,
            _ => 3,
        };
        let fits = |&index: &usize| {
            *installed[index] >= wanted && band(installed[index])[..fixed_parts] == band(&wanted)[..fixed_parts]
        };
        let fitting: Vec<_> = allowed.filter(fits).collect();
        if policy.starts_with("latest") {
            return fitting.last().copied();
        }
        let nearest = band(installed[*fitting.first()?]);
        exact.filter(|_| policy == "patch").or(fitting.into_iter().rfind(|&index| band(installed[index]) == nearest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rolls_forward_as_dotnet_does() {
        let installed = ["8.0.100", "8.0.105", "8.0.301", "8.0.303", "9.0.100", "10.0.100", "11.0.100-preview.1"];
        let versions = installed.map(|text| Version::parse(text).unwrap());
        for (pin, expected) in [
            (r#"{}"#, Some("11.0.100-preview.1")),
            (r#"{"allowPrerelease": false}"#, Some("10.0.100")),
            (r#"{"version": "8.0.100"}"#, Some("8.0.100")),
            (r#"{"version": "8.0.101"}"#, Some("8.0.105")),
            (r#"{"version": "8.0.200"}"#, None),
            (r#"{"version": "8.0.101", "rollForward": "disable"}"#, None),
            (r#"{"version": "8.0.100", "rollForward": "latestPatch"}"#, Some("8.0.105")),
            (r#"{"version": "8.0.100", "rollForward": "feature"}"#, Some("8.0.105")),
            (r#"{"version": "8.0.200", "rollForward": "feature"}"#, Some("8.0.303")),
            (r#"{"version": "8.0.100", "rollForward": "latestMinor"}"#, Some("8.0.303")),
            (r#"{"version": "8.0.400", "rollForward": "minor"}"#, None),
            (r#"{"version": "8.0.400", "rollForward": "major"}"#, Some("9.0.100")),
            (r#"{"version": "8.0.100", "rollForward": "latestMajor", "allowPrerelease": false}"#, Some("10.0.100")),
        ] {
            let chosen = serde_json::from_str::<Pin>(pin).unwrap().choose(&versions.each_ref());
            assert_eq!(chosen.map(|index| installed[index]), expected, "{pin}");
        }
    }
}
