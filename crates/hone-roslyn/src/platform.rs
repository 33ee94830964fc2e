//! Starting a process at a low priority, or confined. Only Linux can confine one, with Landlock.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use tempfile::TempDir;

#[cfg(unix)]
pub(crate) fn spawn_at_lowest_priority(command: &mut Command) -> io::Result<Child> {
    let child = command.spawn()?;
    // On Linux this reaches only the threads that start later, so the runtime cannot do it for itself.
    // It fails if the process has already ended, which its first call reports.
    let _ = rustix::process::setpriority_process(Some(rustix::process::Pid::from_child(&child)), 19);
    Ok(child)
}

#[cfg(windows)]
pub(crate) fn spawn_at_lowest_priority(command: &mut Command) -> io::Result<Child> {
    const IDLE_PRIORITY_CLASS: u32 = 0x40;
    std::os::windows::process::CommandExt::creation_flags(command, IDLE_PRIORITY_CLASS).spawn()
}

/// A new directory that other users cannot enter.
pub(crate) fn private_directory() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("hone-plugin-").tempdir()
}

/// Runs `start` so that the processes it starts can write nowhere but in `scratch`, where the system allows that.
pub(crate) fn confined<T: Send>(scratch: &Path, start: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    on_own_thread(|| restrict_thread(Some(scratch)).and_then(|_| start()))
}

/// Whether a confined worker is really kept from writing outside its scratch directory.
pub fn can_confine() -> bool {
    on_own_thread(|| restrict_thread(None)).unwrap_or(false)
}

/// A restriction binds one thread and what it starts, and cannot be lifted.
fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// True if every way to change a file's content or name is now denied. Kernels before 6.2 still allow truncation.
#[cfg(target_os = "linux")]
fn restrict_thread(scratch: Option<&Path>) -> io::Result<bool> {
    use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules};

    let writing = AccessFs::from_write(ABI::V3);
    let writable = path_beneath_rules(scratch.into_iter().chain([Path::new("/dev/null")]), writing);
    let restrict = || Ruleset::default().handle_access(writing)?.create()?.add_rules(writable)?.restrict_self();
    Ok(restrict().map_err(io::Error::other)?.ruleset == RulesetStatus::FullyEnforced)
}

#[cfg(not(target_os = "linux"))]
fn restrict_thread(_: Option<&Path>) -> io::Result<bool> {
    Ok(false)
}
