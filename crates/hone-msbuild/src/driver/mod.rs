//! The process that hosts MSBuild: `driver/Driver.cs`, compiled against the SDK on first use.

mod compile;
pub mod protocol;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

pub use compile::compile;
use hone_model::{Result, Task};
use protocol::{Report, Request};

use crate::{Sdk, load_failed, paths};

pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SHORTCUTS_NAME: &str = "Shortcuts.targets";
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

/// For a process that lives for seconds. The numbers are hexadecimal.
const RUNTIME_SETTINGS: [(&str, &str); 4] = [
    ("DOTNET_TieredPGO", "0"),
    ("DOTNET_gcConcurrent", "0"),
    ("DOTNET_GCgen0size", "4000000"),
    ("DOTNET_EnableDiagnostics", "0"),
];

/// Exits when its stdin closes, so it never outlives Hone.
pub struct Driver {
    child: Child,
    lines: Receiver<Vec<u8>>,
    errors: Option<JoinHandle<String>>,
    started: Option<SystemTime>,
}

impl Driver {
    pub fn start(sdk: &Sdk, assembly: &Path) -> Result<Self> {
        let mut command = sdk.command();
        command.args(["exec", "--runtimeconfig"]).arg(sdk.directory.join("MSBuild.runtimeconfig.json"));
        command.arg(assembly).arg(&sdk.directory).current_dir(paths::parent(assembly)).envs(RUNTIME_SETTINGS);
        // As a variable and not a global property, this leaves projects free to add their own.
        command.env(
            "CustomAfterDirectoryBuildTargets",
            paths::escape(&assembly.with_file_name(SHORTCUTS_NAME).to_string_lossy()),
        );
        command.env("MSBUILDLOGIMPORTS", "1").env("MSBUILD_EXE_PATH", sdk.directory.join("MSBuild.dll"));
        command.env("MSBuildExtensionsPath", sdk.directory.join("")).env("MSBuildSDKsPath", sdk.directory.join("Sdks"));
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child =
            child.map_err(|error| load_failed(format!("{} did not start: {error}.", sdk.dotnet.display())))?;

        let (stdout, mut stderr) = (child.stdout.take().expect("piped"), child.stderr.take().expect("piped"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(stdout).split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let errors = thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = stderr.read_to_end(&mut bytes);
            String::from_utf8_lossy(&bytes).into_owned()
        });
        Ok(Self { child, lines, errors: Some(errors), started: None })
    }

    /// When the process first read a project. It keeps the files that it has read, so all its reports date from then.
    pub fn started(&self) -> SystemTime {
        self.started.unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub fn ask(&mut self, request: &Request<'_>, task: &Task) -> Result<Report> {
        let mut line = serde_json::to_vec(request)
            .map_err(|error| load_failed(format!("{}: {error}.", request.path.display())))?;
        line.push(b'\n');
        // If the process has died, the read below tells why.
        _ = self.child.stdin.as_mut().map(|stdin| stdin.write_all(&line));
        loop {
            task.check()?;
            match self.lines.recv_timeout(POLL_INTERVAL) {
                // Anything before the report is from a task that wrote to the process's own stdout.
                Ok(line) => {
                    let line = String::from_utf8_lossy(&line);
                    let Some(start) = line.find(r#"{"startedMs":"#) else { continue };
                    let report: Report = serde_json::from_str(&line[start..]).map_err(|_| self.death(request))?;
                    self.started.get_or_insert(SystemTime::UNIX_EPOCH + Duration::from_millis(report.started_ms));
                    return Ok(report);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.death(request)),
            }
        }
    }

    fn death(&mut self, request: &Request<'_>) -> hone_model::Error {
        self.stop();
        let errors = self.errors.take().and_then(|errors| errors.join().ok()).unwrap_or_default();
        let cause = errors.lines().take(8).collect::<Vec<_>>().join("\n");
        load_failed(format!("MSBuild stopped while it read {}. {cause}", request.path.display()))
    }

    fn stop(&mut self) {
        self.child.stdin = None;
        let deadline = Instant::now() + EXIT_PATIENCE;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.stop();
    }
}
