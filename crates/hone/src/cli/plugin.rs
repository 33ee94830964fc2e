//! Writes a new plugin that works as it stands.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Args, Subcommand, ValueEnum};
use hone_model::{Error, Result};
use hone_roslyn::requests::PLUGIN_API_SOURCE;
use serde_json::json;
use toml_edit::{DocumentMut, InlineTable};

use super::exit::{Exit, Outcome};
use super::terminal::{self, PLAIN, paint};

/// Leaves room in a tool's name for what the templates add.
const NAME_CHARACTERS: usize = 36;
/// Cargo refuses these as the name of a binary, or of a package that depends on Hone.
const RESERVED_BY_CARGO: [&str; 7] = ["build", "deps", "examples", "incremental", "schemars", "serde", "serde_json"];

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Write a plugin with one query and one mutation into a new folder
    New(New),
}

#[derive(Args)]
pub struct New {
    /// The folder, whose own name becomes the plugin's
    name: PathBuf,

    #[arg(long)]
    lang: Language,

    /// For Rust: a checkout of Hone, or its Git URL [default: where this Hone was built from]
    #[arg(long, value_name = "PATH|URL")]
    hone_source: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Rust,
    Csharp,
}

impl New {
    pub fn run(&self, wants_json: bool) -> Outcome {
        let name = self.plugin_name()?;
        let (files, command) = match self.lang {
            Language::Csharp => (csharp(name), "hone --enable-plugins --plugin-directory ."),
            Language::Rust => (rust(name, &Source::find(self.hone_source.as_deref())?)?, "cargo run --"),
        };
        if fs::read_dir(&self.name).map_or(self.name.exists(), |mut entries| entries.next().is_some()) {
            return Err(Error::invalid_request(format!("{} already exists.", self.name.display())).into());
        }
        for (path, text) in &files {
            let path = self.name.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&self.name))?;
            fs::write(path, text)?;
        }
        if wants_json {
            let paths: Vec<_> = files.iter().map(|(path, _)| path).collect();
            terminal::json(&json!({ "ok": true, "data": { "folder": self.name.to_string_lossy(), "files": paths } }))?;
        } else {
            let lines = [
                format!("Wrote {}, with the tools {name}-members and {name}-comment. In it, try:", self.name.display()),
                format!("  {command} call {name}-members '{{\"symbol\":\"TYPE\"}}' --solution SOLUTION"),
            ];
            terminal::out(&lines.map(|line| paint(PLAIN, line)))?;
        }
        Ok(Exit::Done)
    }

    fn plugin_name(&self) -> Result<&str> {
        let name = self.name.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_plain = name.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
        if !is_plain || name.len() > NAME_CHARACTERS || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return Err(Error::invalid_request(format!(
                "A plugin's name starts with a letter, and is at most {NAME_CHARACTERS} letters, digits, '-' or '_'."
            )));
        }
        let is_cargos = matches!(self.lang, Language::Rust) && RESERVED_BY_CARGO.contains(&name);
        if is_cargos || ["hone", "hone-plugin"].contains(&name) || name.split('-').next() == Some("transaction") {
            return Err(Error::invalid_request(format!("The name '{name}' is reserved.")));
        }
        Ok(name)
    }
}

fn csharp(name: &str) -> Vec<(String, String)> {
    let files = [
        ("Plugin.cs", include_str!("../../templates/csharp/Plugin.cs")),
        ("{name}.csproj", include_str!("../../templates/csharp/Plugin.csproj.template")),
        (".gitignore", "bin/\nobj/\n"),
        (".hone/Api.cs", PLUGIN_API_SOURCE),
        (".hone/Hone.Worker.csproj", include_str!("../../templates/csharp/Api.csproj.template")),
        (".hone/Roslyn.props", include_str!("../../templates/csharp/Roslyn.props")),
    ];
    files.map(|(path, text)| (path.replace("{name}", name), text.replace("{name}", name))).into()
}

fn rust(name: &str, source: &Source) -> Result<Vec<(String, String)>> {
    let template = include_str!("../../templates/rust/Cargo.toml.template").replace("{name}", name);
    let mut manifest: DocumentMut = template.parse().map_err(Error::internal)?;
    for package in ["hone", "hone-plugin"] {
        manifest["dependencies"][package] = toml_edit::value(source.dependency(package));
    }
    let mut files = vec![
        ("Cargo.toml".into(), manifest.to_string()),
        ("src/main.rs".into(), include_str!("../../templates/rust/main.rs").replace("{name}", name)),
        (".gitignore".into(), "target/\n".into()),
    ];
    // The versions that Hone was tested with. Cargo adds the plugin itself.
    if let Source::Checkout(root) = source
        && let Ok(lock) = fs::read_to_string(root.join("Cargo.lock"))
    {
        files.push(("Cargo.lock".into(), lock));
    }
    Ok(files)
}

/// Where Cargo can get Hone's crates.
#[derive(Debug, PartialEq)]
enum Source {
    Checkout(PathBuf),
    Git { url: String, revision: Option<String> },
}

impl Source {
    fn find(given: Option<&str>) -> Result<Self> {
        let found = match given {
            Some(url) if url.contains("://") => Some(Self::Git { url: url.into(), revision: None }),
            Some(path) => Self::checkout(Path::new(path)),
            None => Self::installed().or_else(|| Self::checkout(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))),
        };
        found.ok_or_else(|| {
            let place = given.unwrap_or("the place that this Hone was built from");
            let remedy = "Give a checkout of Hone, or its Git URL, with --hone-source.";
            Error::invalid_request(format!("A Rust plugin links Hone's crates, and they are not at {place}. {remedy}"))
        })
    }

    fn checkout(root: &Path) -> Option<Self> {
        let root = dunce::canonicalize(root).ok()?;
        root.join("crates/hone-plugin/Cargo.toml").is_file().then_some(Self::Checkout(root))
    }

    /// `cargo install` notes the source of each binary, beside its `bin` directory.
    fn installed() -> Option<Self> {
        let executable = env::current_exe().ok()?;
        Self::from_install_record(&fs::read_to_string(executable.parent()?.with_file_name(".crates.toml")).ok()?)
    }

    fn from_install_record(record: &str) -> Option<Self> {
        let record: DocumentMut = record.parse().ok()?;
        let prefix = concat!("hone ", env!("CARGO_PKG_VERSION"), " (git+");
        let source = record.get("v1")?.as_table()?.iter().find_map(|(package, _)| package.strip_prefix(prefix))?;
        let (address, revision) = source.strip_suffix(')')?.rsplit_once('#')?;
        Some(Self::Git { url: address.split('?').next()?.into(), revision: Some(revision.into()) })
    }

    fn dependency(&self, package: &str) -> InlineTable {
        match self {
            Self::Checkout(root) => {
                [("path", &*root.join("crates").join(package).to_string_lossy())].into_iter().collect()
            }
            Self::Git { url, revision } => {
                [("git", url)].into_iter().chain(revision.iter().map(|revision| ("rev", revision))).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn an_install_from_git_gives_its_address_and_commit() {
        let record = |source: &str| format!("[v1]\n\"hone {} ({source})\" = [\"hone\"]\n", env!("CARGO_PKG_VERSION"));
        let git = Source::from_install_record(&record("git+file:///work%20shop/hone?branch=main#0a1b2c"));
        assert_eq!(
            git.unwrap().dependency("hone").to_string(),
            r#"{ git = "file:///work%20shop/hone", rev = "0a1b2c" }"#
        );
        assert_eq!(Source::from_install_record(&record("path+file:///hone/crates/hone")), None);
    }
}
