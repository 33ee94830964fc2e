use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use hone_msbuild::Sdk;

/// An installed SDK 10 or later. If there is none, one is installed for this user where `hone` also looks.
pub fn sdk() -> &'static Sdk {
    static SDK: OnceLock<Sdk> = OnceLock::new();
    SDK.get_or_init(|| find_or_install().unwrap_or_else(|error| panic!("no .NET SDK could be set up: {error:#}")))
}

fn find_or_install() -> Result<Sdk> {
    let directory = Sdk::user_directory().context("this user has no data directory")?;
    let unfinished = directory.with_extension("installing");
    // The marker is read last: an SDK seen while it is absent is complete.
    if let Some(sdk) = Sdk::find(None).ok().filter(|sdk| !(sdk.root.starts_with(&directory) && unfinished.exists())) {
        return Ok(sdk);
    }
    fs::create_dir_all(directory.parent().context("the data directory has no parent")?)?;
    let lock = File::create(directory.with_extension("lock"))?;
    lock.lock()?;
    if unfinished.exists() || Sdk::find(None).is_err() {
        File::create(&unfinished)?;
        if directory.exists() {
            fs::remove_dir_all(&directory)?;
        }
        install(&directory)?;
        fs::remove_file(&unfinished)?;
    }
    Ok(Sdk::find(None)?)
}

fn install(directory: &Path) -> Result<()> {
    if let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok()) {
        let options = ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"];
        return run(Command::new(conda).args(options).arg(directory).arg("dotnet-sdk>=10"));
    }
    let downloads = tempfile::tempdir()?;
    let (name, shell, options): (_, &[_], _) = if cfg!(windows) {
        let shell = &["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"];
        ("dotnet-install.ps1", shell, ["-Channel", "10.0", "-NoPath", "-InstallDir"])
    } else {
        ("dotnet-install.sh", &["bash"], ["--channel", "10.0", "--no-path", "--install-dir"])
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
