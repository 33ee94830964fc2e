//! What differs between operating systems.

use std::ffi::OsString;

pub(crate) use notifier::Notifier;

/// Whether file systems here usually ignore case.
pub(crate) const FOLDS_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// Characters, beyond control characters, that would fail or mean something else in a file name.
pub(crate) const RESERVED_IN_NAMES: &[char] = if cfg!(windows) { &['<', '>', ':', '"', '|', '?', '*'] } else { &[] };

/// Something happened to the entry `name` of a watched directory, or with no name to the directory itself.
pub(crate) struct Notice {
    pub watch: i32,
    pub name: Option<OsString>,
    /// Only the entry's metadata changed.
    pub is_metadata: bool,
}

/// Whether the file has other names, through which it could change unnoticed.
pub(crate) fn has_other_names(metadata: &std::fs::Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(metadata) > 1 {
        return true;
    }
    metadata.is_symlink()
}

/// Opens a file for reading without waiting on a pipe, and tells whether a link led to it, where a notifier cares.
pub(crate) fn open_source(path: &std::path::Path) -> std::io::Result<(std::fs::File, bool)> {
    #[cfg(unix)]
    {
        use rustix::fs::{Mode, OFlags, open};
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
        match open(path, flags | OFlags::NOFOLLOW, Mode::empty()) {
            Err(rustix::io::Errno::LOOP) => Ok((open(path, flags, Mode::empty())?.into(), true)),
            opened => Ok((opened?.into(), false)),
        }
    }
    #[cfg(not(unix))]
    Ok((std::fs::File::open(path)?, false))
}

/// WSL mounts each Windows drive as `/mnt/` and its letter.
pub(crate) fn is_windows_drive_under_wsl(path: &std::path::Path) -> bool {
    let drive = path.strip_prefix("/mnt").ok().and_then(|rest| rest.iter().next());
    drive.is_some_and(|letter| letter.len() == 1)
        && std::fs::read_to_string("/proc/sys/kernel/osrelease")
            .is_ok_and(|name| name.to_lowercase().contains("microsoft"))
}

/// Linux queues a notice before the write that causes it returns, so an empty queue proves that nothing changed.
#[cfg(target_os = "linux")]
mod notifier {
    use std::ffi::OsStr;
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    use super::Notice;

    /// ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs: only this kernel writes to them.
    const LOCAL_FILE_SYSTEMS: [u32; 8] =
        [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0x794C_7630, 0x2FC1_2FC1, 0xF2F5_2010, 0xCA45_1A4E];

    pub(crate) struct Notifier(OwnedFd);

    impl Notifier {
        pub fn new() -> Option<Self> {
            inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok().map(Self)
        }

        /// Fails for a link, and wherever a notice might come late or not at all.
        pub fn watch(&self, directory: &Path) -> io::Result<i32> {
            if !LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::statfs(directory)?.f_type as u32)) {
                return Err(io::ErrorKind::Unsupported.into());
            }
            let entries = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
            let contents = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
            Ok(inotify::add_watch(
                &self.0,
                directory,
                entries | contents | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW,
            )?)
        }

        /// Every notice so far, or `None` if some were lost.
        pub fn drain(&self) -> Option<Vec<Notice>> {
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let (mut reader, mut notices) = (inotify::Reader::new(&self.0, &mut buffer), Vec::new());
            loop {
                match reader.next() {
                    Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => return None,
                    Ok(event) => notices.push(Notice {
                        watch: event.wd(),
                        name: event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()).to_owned()),
                        is_metadata: event.events().contains(ReadFlags::ATTRIB),
                    }),
                    Err(Errno::AGAIN) => return Some(notices),
                    Err(Errno::INTR) => {}
                    Err(_) => return None,
                }
            }
        }
    }
}

/// Elsewhere notices may lag behind the write, so there is no notifier and every call compares stamps.
#[cfg(not(target_os = "linux"))]
mod notifier {
    pub(crate) enum Notifier {}

    impl Notifier {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn watch(&self, _: &std::path::Path) -> std::io::Result<i32> {
            match *self {}
        }

        pub fn drain(&self) -> Option<Vec<super::Notice>> {
            match *self {}
        }
    }
}
