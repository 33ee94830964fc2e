//! Everything that differs between operating systems.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

use crate::content::Attributes;

pub(crate) use system::*;

/// Whether `path` reaches a file only because the file system ignores case. Such a file counts as absent, which
/// keeps the two halves of a rename from `a.cs` to `A.cs` apart.
pub(crate) fn differs_in_case(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    cfg!(any(windows, target_vendor = "apple"))
        && fs::canonicalize(path).is_ok_and(|stored| {
            let (stored, asked) = (name(&stored), name(path));
            stored != asked && stored.to_lowercase() == asked.to_lowercase()
        })
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    use rustix::fs::{Access, CWD, RenameFlags};
    use rustix::io::Errno;

    use super::*;

    pub fn attributes(metadata: &Metadata) -> Option<Attributes> {
        Some(Attributes { mode: metadata.mode() & 0o7777, user: metadata.uid(), group: metadata.gid() })
    }

    pub fn create_file(path: &Path, attributes: Option<Attributes>) -> io::Result<File> {
        let mode = if attributes.is_some() { 0o600 } else { 0o666 };
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
        if let Some(Attributes { mode, user, group }) = attributes {
            // Only a privileged process may give a file away; others may still be able to keep the group.
            let _ = fchown(&file, Some(user), Some(group)).or_else(|_| fchown(&file, None, Some(group)));
            // A file system with one fixed mode refuses the call, and already has the right mode.
            if file.metadata()?.mode() & 0o7777 != mode {
                file.set_permissions(fs::Permissions::from_mode(mode))?;
            }
        }
        Ok(file)
    }

    pub fn create_link(path: &Path, destination: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(destination, path)
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn check_private_directory(path: &Path, metadata: &Metadata) -> io::Result<()> {
        let mode = metadata.mode() & 0o777;
        if mode != 0o700 {
            return Err(io::Error::other(format!("its mode is {mode:04o} and must be 0700 (chmod 700)")));
        }
        if metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::other("it belongs to another user"));
        }
        check_writable(path)
    }

    pub fn check_writable(path: &Path) -> io::Result<()> {
        Ok(rustix::fs::access(path, Access::WRITE_OK)?)
    }

    pub fn is_still_at(file: &File, path: &Path) -> io::Result<bool> {
        let open = file.metadata()?;
        Ok(fs::metadata(path).is_ok_and(|named| (named.dev(), named.ino()) == (open.dev(), open.ino())))
    }

    pub fn sync_directory(path: &Path) -> io::Result<()> {
        match File::open(path)?.sync_all() {
            Err(error) if Errno::from_io_error(&error).is_some_and(is_unsupported) => Ok(()),
            result => result,
        }
    }

    pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
        if rename_with(from, to, RenameFlags::NOREPLACE)? {
            Ok(())
        } else if fs::symlink_metadata(to).is_ok() {
            Err(io::ErrorKind::AlreadyExists.into())
        } else {
            fs::rename(from, to)
        }
    }

    pub fn exchange(first: &Path, second: &Path) -> io::Result<bool> {
        rename_with(first, second, RenameFlags::EXCHANGE)
    }

    fn rename_with(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<bool> {
        match rustix::fs::renameat_with(CWD, from, CWD, to, flags) {
            Ok(()) => Ok(true),
            Err(errno) if is_unsupported(errno) => Ok(false),
            Err(errno) => Err(errno.into()),
        }
    }

    fn is_unsupported(errno: Errno) -> bool {
        [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::OPNOTSUPP].contains(&errno)
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    use super::*;

    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    const ERROR_INVALID_FUNCTION: i32 = 1;
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    const ERROR_NOT_SUPPORTED: i32 = 50;

    pub fn attributes(_: &Metadata) -> Option<Attributes> {
        None
    }

    pub fn create_file(path: &Path, _: Option<Attributes>) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn create_link(path: &Path, destination: &Path) -> io::Result<()> {
        std::os::windows::fs::symlink_file(destination, path)
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    pub fn check_private_directory(path: &Path, _: &Metadata) -> io::Result<()> {
        tempfile::tempfile_in(path).map(drop)
    }

    pub fn check_writable(path: &Path) -> io::Result<()> {
        patiently(|| OpenOptions::new().write(true).open(path).map(drop))
    }

    pub fn is_still_at(_: &File, path: &Path) -> io::Result<bool> {
        Ok(path.exists())
    }

    pub fn sync_directory(path: &Path) -> io::Result<()> {
        let directory = OpenOptions::new().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path);
        match directory.and_then(|directory| directory.sync_all()) {
            Err(error) if is_one_of(&error, &[ERROR_INVALID_FUNCTION, ERROR_ACCESS_DENIED, ERROR_NOT_SUPPORTED]) => {
                Ok(())
            }
            result => result,
        }
    }

    pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
        patiently(|| fs::rename(from, to))
    }

    pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
        patiently(|| {
            let mut source = tempfile::TempPath::try_from_path(from)?;
            source.disable_cleanup(true);
            source.persist_noclobber(to).map_err(|failure| failure.error)
        })
    }

    pub fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
        Ok(false)
    }

    /// Virus scanners and indexers hold a fresh file open for a moment.
    fn patiently(operation: impl Fn() -> io::Result<()>) -> io::Result<()> {
        for attempt in 0..9 {
            match operation() {
                Err(error) if is_one_of(&error, &[ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]) => {
                    std::thread::sleep(Duration::from_millis(1 << attempt));
                }
                result => return result,
            }
        }
        operation()
    }

    fn is_one_of(error: &io::Error, codes: &[i32]) -> bool {
        error.raw_os_error().is_some_and(|code| codes.contains(&code))
    }
}
