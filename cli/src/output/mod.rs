//! Writes results whole or not at all.

mod destination;
mod staged;

use std::fs::OpenOptions;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Component, Path, PathBuf};

use self::destination::Destination;
use self::staged::Staged;
pub(crate) use self::staged::is_leftover;
use crate::failure::{Failure, Result};

/// Writes what a file is to hold, so that a large one is never in memory whole.
pub(crate) type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

pub(crate) fn bytes(bytes: &[u8]) -> Contents<'_> {
    Box::new(|out| out.write_all(bytes))
}

/// Writes a file, or standard output for `-`. On failure an existing file is untouched.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    write_all([(path, bytes(contents))])
}

/// As [`write()`], for several files. None is replaced until all are on the disk.
pub(crate) fn write_all<'a>(
    files: impl IntoIterator<Item = (&'a Path, Contents<'a>)>,
) -> Result<()> {
    let (mut staged, mut streams) = (Vec::new(), Vec::new());
    for (path, contents) in files {
        let failed = |error| cannot_write(path, &error);
        match Destination::of(path).map_err(failed)? {
            Destination::File(target) => {
                let file = Staged::beside(target).map_err(failed)?;
                fill(file.file(), contents).map_err(failed)?;
                staged.push((path, file));
            }
            stream => streams.push((path, stream, contents)),
        }
    }
    // What a stream has been given cannot be taken back, so those wait for the files.
    for (path, stream, contents) in streams {
        let outcome = match stream {
            Destination::Stdout => fill(io::stdout().lock(), contents),
            Destination::Stderr => fill(io::stderr().lock(), contents),
            _ => (OpenOptions::new().append(true).open(path)).and_then(|it| fill(it, contents)),
        };
        match outcome {
            // A reader that stops early, as `head` does, is no failure.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                return Err(cannot_write(path, &error));
            }
            _ => {}
        }
    }
    let mut staged = staged.into_iter();
    staged.try_for_each(|(path, file)| file.commit().map_err(|it| cannot_write(path, &it)))
}

fn fill(out: impl Write, contents: Contents<'_>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    contents(&mut out).and_then(|()| out.flush())
}

/// Whether the path is `-`, `/dev/stdout`, or another name for standard output.
pub(crate) fn is_stdout(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::Stdout))
}

/// Equal for two paths that would be written to one place, even if that does not exist yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let path = match Destination::of(path) {
        Ok(Destination::Stdout) => return "-".into(),
        Ok(Destination::File(target)) => target,
        _ => path.into(),
    };
    let mut found = PathBuf::new();
    for part in std::path::absolute(&path).unwrap_or(path).components() {
        match part {
            Component::ParentDir => _ = found.pop(),
            _ => found.push(part),
        }
        if found.is_symlink() {
            found = found.canonicalize().unwrap_or(found);
        }
    }
    file_identity(&found)
}

/// Equal for two spellings that name one file on this system's usual file system.
pub(crate) fn file_identity(path: &Path) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) {
        path.to_string_lossy().to_lowercase().into()
    } else {
        path.into()
    }
}

/// Fails with `advice` if bytes that are not text would go to a terminal.
pub(crate) fn refuse_terminal(path: &Path, advice: &str) -> Result<()> {
    let is_terminal = match Destination::of(path) {
        Ok(Destination::Stdout) => io::stdout().is_terminal(),
        Ok(Destination::Stderr) => io::stderr().is_terminal(),
        _ => false,
    };
    if is_terminal {
        return Err(Failure::wrong_call(advice));
    }
    Ok(())
}

/// Writes to standard output.
pub(crate) fn print(bytes: &[u8]) -> Result<()> {
    write(Path::new("-"), bytes)
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    let name = match crate::load::is_standard_stream(path) {
        true => Path::new("standard output"),
        false => path,
    };
    Failure::refused(format_args!("cannot write {}: {error}", name.display()))
}
