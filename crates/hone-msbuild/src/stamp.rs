use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use hone_model::{Fingerprint, Fingerprinter};
use serde::{Deserialize, Serialize};

use crate::platform;

/// How long a file system's clock may stand still: one that counts fractions of a second, and one that does not.
const FINE_TICK: Duration = Duration::from_millis(25);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// What the file system says about a file or directory, to tell without reading it that it has not changed.
///
/// Take the stamp *before* reading the content. When [`FileStamp::vouches_for`] later fails, read again and compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    state: State,
    /// False if the file was so young that another write could leave the same times.
    is_settled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct State {
    length: u64,
    number: u64,
    modified: Duration,
    changed: Duration,
}

impl FileStamp {
    /// Follows symbolic links.
    pub fn read(path: &Path) -> io::Result<Self> {
        let now = SystemTime::now();
        Ok(Self::new(&fs::metadata(path)?, now))
    }

    /// `now` is a time from before `metadata` was read.
    pub fn new(metadata: &Metadata, now: SystemTime) -> Self {
        let (number, changed) = platform::identity(metadata);
        let (modified, changed) = (since_epoch(metadata.modified().ok()), since_epoch(changed));
        let mut stamp = Self { state: State { length: metadata.len(), number, modified, changed }, is_settled: false };
        stamp.is_settled = stamp.is_older_than(now);
        stamp
    }

    /// Whether the content read after this stamp is certainly still there, given the `current` stamp.
    pub fn vouches_for(&self, current: &Self) -> bool {
        self.is_settled && self.state == current.state
    }

    /// The size in bytes.
    pub fn length(&self) -> u64 {
        self.state.length
    }

    /// Whether the last change certainly came before `time`.
    pub fn is_older_than(&self, time: SystemTime) -> bool {
        let State { modified, changed, .. } = self.state;
        // A modification time can be set to anything, so it counts only where there is no change time.
        let last = if cfg!(unix) { changed } else { modified.max(changed) };
        let tick = if last.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        last + tick < since_epoch(Some(time))
    }

    /// Differs for any two states that the file system tells apart.
    pub fn fingerprint(&self) -> Fingerprint {
        let State { length, number, modified, changed } = self.state;
        let mut parts = Fingerprinter::default();
        parts.add(length.to_le_bytes()).add(number.to_le_bytes());
        parts.add(modified.as_nanos().to_le_bytes()).add(changed.as_nanos().to_le_bytes()).finish()
    }
}

fn since_epoch(time: Option<SystemTime>) -> Duration {
    time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
}
