//! The process that hosts MSBuild: `driver/Driver.cs`, compiled against the SDK on first use.

mod compile;
pub mod protocol;

use std::env;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

pub use compile::compile;
use hone_model::{Result, Task};
use protocol::{Message, Report, Request};

use crate::{Sdk, load_failed, paths, platform};

pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
const TARGETS_NAME: &str = "DesignTime.targets";
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

/// For a process that lives for seconds. The numbers are hexadecimal.
pub const RUNTIME_SETTINGS: [(&str, &str); 6] = [
    ("DOTNET_TieredPGO", "0"),
    ("DOTNET_gcConcurrent", "0"),
    // Little of what MSBuild allocates lives on, and several of these processes run at once.
    ("DOTNET_GCgen0size", "C00000"),
    ("DOTNET_GCGen0MaxBudget", "C00000"),
    ("DOTNET_EnableDiagnostics", "0"),
    // Project files run any code they like here, so this guard protects nothing.
    ("DOTNET_EnableWriteXorExecute", "0"),
];

/// Exits when its stdin closes, so it never outlives Hone.
pub struct Driver {
    child: Child,
    lines: Receiver<Vec<u8>>,
    errors: Option<JoinHandle<String>>,
    started: SystemTime,
    has_reported: bool,
}

impl Driver {
    pub fn start(sdk: &Sdk, assembly: &Path) -> Result<Self> {
        let mut command = sdk.command();
        command.args(["exec", "--runtimeconfig"]).arg(sdk.directory.join("MSBuild.runtimeconfig.json"));
        command.arg(assembly).arg(&sdk.directory).current_dir(paths::parent(assembly)).envs(RUNTIME_SETTINGS);
        // As a variable and not a global property, this leaves projects free to add their own.
        command.env(
            "CustomAfterDirectoryBuildTargets",
            paths::escape(&assembly.with_file_name(TARGETS_NAME).to_string_lossy()),
        );
        command.env("MSBUILDADDITIONALSDKRESOLVERSFOLDER_NET", assembly.with_file_name("resolvers"));
        // Targets run `dotnet` by name, and the SDK may have been found where PATH does not lead.
        let path = env::var_os("PATH").unwrap_or_else(|| platform::USUAL_PATH.into());
        command.envs(
            env::join_paths([sdk.root.clone()].into_iter().chain(env::split_paths(&path))).map(|path| ("PATH", path)),
        );
        command.env("MSBUILD_EXE_PATH", sdk.directory.join("MSBuild.dll"));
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
            String::from_utf8_lossy_owned(bytes)
        });
        Ok(Self { child, lines, errors: Some(errors), started: SystemTime::now(), has_reported: false })
    }

    /// When the process first read a project. It keeps the files that it has read, so all its reports date from then.
    pub fn started(&self) -> SystemTime {
        self.started
    }

    pub fn is_alive(&self) -> bool {
        self.child.stdin.is_some()
    }

    /// If the process dies, that is reported as an error of the project.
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
                    let Ok(report) = serde_json::from_str::<Report>(&line[start..]) else { return Ok(self.death()) };
                    if !std::mem::replace(&mut self.has_reported, true) {
                        self.started = SystemTime::UNIX_EPOCH + Duration::from_millis(report.started_ms);
                    }
                    return Ok(report);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(self.death()),
            }
        }
    }

    fn death(&mut self) -> Report {
        self.stop();
        let errors = self.errors.take().and_then(|errors| errors.join().ok()).unwrap_or_default();
        let cause = errors.lines().take(8).collect::<Vec<_>>().join("\n");
        let text = format!("MSBuild stopped unexpectedly. {cause}");
        Report { messages: vec![Message { is_error: true, text, ..Message::default() }], ..Report::default() }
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
