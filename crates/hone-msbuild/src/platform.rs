//! Everything that differs between operating systems.

use std::env;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const DOTNET: &str = if cfg!(windows) { "dotnet.exe" } else { "dotnet" };

/// For a client that passes no `PATH` on.
pub const USUAL_PATH: &str = if cfg!(windows) { r"C:\Windows\System32" } else { "/usr/bin:/bin" };

/// Where installers and package managers put .NET.
pub fn usual_roots() -> Vec<PathBuf> {
    let mut roots: Vec<PathBuf> = if cfg!(windows) {
        let program_files = env::var_os("ProgramFiles").unwrap_or_else(|| r"C:\Program Files".into());
        let per_user = dirs::data_local_dir().map(|local| local.join("Microsoft").join("dotnet"));
        [PathBuf::from(program_files).join("dotnet")].into_iter().chain(per_user).collect()
    } else if cfg!(target_os = "macos") {
        ["/usr/local/share/dotnet", "/opt/homebrew/opt/dotnet/libexec", "/usr/local/opt/dotnet/libexec"]
            .map(PathBuf::from)
            .into()
    } else {
        ["/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet", "/opt/dotnet", "/var/snap/dotnet/common/dotnet"]
            .map(PathBuf::from)
            .into()
    };
    roots.extend(dirs::home_dir().map(|home| home.join(".dotnet")));
    roots
}

/// The variables that .NET cannot start without, with values for a client that stripped them.
pub fn required_variables() -> Vec<(&'static str, Option<PathBuf>)> {
    if cfg!(windows) {
        vec![
            ("SystemRoot", Some(r"C:\Windows".into())),
            ("ProgramFiles", Some(r"C:\Program Files".into())),
            ("ProgramFiles(x86)", Some(r"C:\Program Files (x86)".into())),
            ("ProgramData", Some(r"C:\ProgramData".into())),
            ("USERPROFILE", dirs::home_dir()),
            ("APPDATA", dirs::data_dir()),
            ("LOCALAPPDATA", dirs::data_local_dir()),
        ]
    } else {
        vec![("HOME", dirs::home_dir().or_else(|| Some(env::temp_dir()))), ("PATH", Some(USUAL_PATH.into()))]
    }
}

/// The file's number, and the time of its last change of any kind, which no program can set back.
#[cfg(unix)]
pub fn identity(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    use std::os::unix::fs::MetadataExt;
    use std::time::Duration;

    let since_epoch = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    (metadata.ino(), SystemTime::UNIX_EPOCH.checked_add(since_epoch))
}

/// The standard library gives no change time here. The creation time at least tells a replaced file.
#[cfg(not(unix))]
pub fn identity(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    (0, metadata.created().ok())
}

/// The path in the letter case of the disk, so that a file that projects spell differently is still one file.
///
/// Where case matters, this finds the file that a project written on Windows means.
pub fn spelled_on_disk(path: PathBuf) -> PathBuf {
    let real = match cfg!(target_os = "linux") {
        true if path.exists() => None,
        true => find_ignoring_case(&path),
        false => dunce::canonicalize(&path).ok().filter(|real| real.as_os_str().eq_ignore_ascii_case(&path)),
    };
    real.unwrap_or(path)
}

fn find_ignoring_case(path: &Path) -> Option<PathBuf> {
    let (parent, name) = (path.parent()?, path.file_name()?);
    let parent = if parent.exists() { parent.to_owned() } else { find_ignoring_case(parent)? };
    let names = parent.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    let found =
        names.filter(|other| other.eq_ignore_ascii_case(name)).min_by_key(|other| (other != name, other.clone()));
    Some(parent.join(found?))
}
