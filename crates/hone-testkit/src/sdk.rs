use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use hone_msbuild::Sdk;

/// An installed SDK 10 or later. If there is none, one is installed for this user where `hone` also looks.
pub fn sdk() -> &'static Sdk {
    static SDK: OnceLock<Sdk> = OnceLock::new();
    SDK.get_or_init(|| find_or_install().unwrap_or_else(|error| panic!("no .NET SDK could be set up: {error:#}")))
}

/// The directory of `dotnet` in an installation that has just this SDK version, where `hone` does not look unasked.
pub fn other_sdk(version: &str) -> PathBuf {
    let install = || {
        let directory = user_directory()?.with_file_name(format!("test-sdk-{}", version.replace('.', "-")));
        let places = [directory.join("lib/dotnet"), directory.join("dotnet"), directory.clone()];
        let find = || places.iter().find(|root| root.join("sdk").join(version).is_dir()).cloned();
        install_unless(&directory, Some(version), || find().is_some())?;
        find().context("the installer put it elsewhere")
    };
    install().unwrap_or_else(|error| panic!(".NET SDK {version} could not be set up: {error:#}"))
}

fn user_directory() -> Result<PathBuf> {
    Sdk::user_directory().context("this user has no data directory")
}

fn find_or_install() -> Result<Sdk> {
    let directory = user_directory()?;
    if !Sdk::find(None).is_ok_and(|sdk| !sdk.root.starts_with(&directory)) {
        install_unless(&directory, None, || Sdk::find(None).is_ok())?;
    }
    Ok(Sdk::find(None)?)
}

/// Other processes wait meanwhile, and an installation that was cut short is done again.
fn install_unless(directory: &Path, version: Option<&str>, is_installed: impl Fn() -> bool) -> Result<()> {
    let unfinished = directory.with_extension("installing");
    fs::create_dir_all(directory.parent().context("the data directory has no parent")?)?;
    let lock = File::create(directory.with_extension("lock"))?;
    lock.lock()?;
    if unfinished.exists() || !is_installed() {
        File::create(&unfinished)?;
        if directory.exists() {
            fs::remove_dir_all(directory)?;
        }
        install(directory, version)?;
        fs::remove_file(&unfinished)?;
    }
    Ok(())
}

/// With no `version`, the newest.
fn install(directory: &Path, version: Option<&str>) -> Result<()> {
    // Installs into different directories still share the installer's package cache.
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    if let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok()) {
        let options = ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"];
        let package = version.map_or("dotnet-sdk>=10".into(), |version| format!("dotnet-sdk={version}"));
        return run(Command::new(conda).args(options).arg(directory).arg(package));
    }
    let (downloads, version) = (tempfile::tempdir()?, version.unwrap_or("latest"));
    let (name, shell, options): (_, &[_], _) = if cfg!(windows) {
        let shell = &["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"];
        ("dotnet-install.ps1", shell, ["-Channel", "10.0", "-Version", version, "-NoPath", "-InstallDir"])
    } else {
        ("dotnet-install.sh", &["bash"], ["--channel", "10.0", "--version", version, "--no-path", "--install-dir"])
    };
    let script = downloads.path().join(name);
    run(Command::new("curl").args(["-fsSL", &format!("https://dot.net/v1/{name}"), "-o"]).arg(&script))?;
    run(Command::new(shell[0]).args(&shell[1..]).arg(script).args(options).arg(directory))
}

/// The installer's own output shows the progress. It goes to stderr, which no caller parses.
fn run(command: &mut Command) -> Result<()> {
    let status = command.stdin(Stdio::null()).stdout(std::io::stderr()).status();
    let status = status.with_context(|| format!("{command:?} did not start"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
