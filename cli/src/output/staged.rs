//! A file that is written under a temporary name, which a failure or an interruption removes.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

const PREFIX: &str = ".tmp";
const RANDOM_LETTERS: usize = 6;

/// Whether a file is named as a temporary one is. A process that is killed outright leaves those.
pub(crate) fn is_leftover(name: &OsStr) -> bool {
    let random = name.to_str().and_then(|it| it.strip_prefix(PREFIX));
    random.is_some_and(|it| {
        it.len() == RANDOM_LETTERS && it.bytes().all(|it| it.is_ascii_alphanumeric())
    })
}

/// The temporary files that exist. None is made while this is held by another thread.
fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Its place in [`unfinished`].
struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

pub(super) struct Staged {
    file: NamedTempFile,
    target: PathBuf,
    /// Last, so that it outlives the file.
    _entry: Entry,
}

impl Staged {
    /// An empty file in the folder of `target`, with its permissions if it exists.
    pub(super) fn beside(target: PathBuf) -> io::Result<Self> {
        #[cfg(unix)]
        clean_up_on_signals();
        let folder = target.parent().unwrap_or(Path::new(""));
        let mut names = tempfile::Builder::new();
        names.prefix(PREFIX).rand_bytes(RANDOM_LETTERS);
        let mut paths = unfinished();
        // `File::create_new` gives the usual permissions, where tempfile's own are private.
        let file = names.make_in(folder, |path| File::create_new(path))?;
        paths.insert(file.path().into());
        drop(paths);
        let _entry = Entry(file.path().into());
        if let Ok(existing) = fs::metadata(&target) {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self {
            file,
            target,
            _entry,
        })
    }

    pub(super) fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Puts it in the place of its target.
    pub(super) fn commit(self) -> io::Result<()> {
        self.file
            .persist(self.target)
            .map(drop)
            .map_err(|it| it.error)
    }
}

/// The process then still ends by the signal, as its caller expects.
#[cfg(unix)]
fn clean_up_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let paths = unfinished();
                // One that is not found has just been committed.
                paths.iter().for_each(|path| drop(fs::remove_file(path)));
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}
