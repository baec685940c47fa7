//! Writes results whole or not at all.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};
use crate::load::is_standard_stream;

/// Writes a file, or standard output for `-`. On failure an existing file is untouched.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_all(&[(path, bytes)])
}

/// As [`write()`], for several files. None is replaced until all are on the disk.
pub(crate) fn write_all(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    let files = files
        .iter()
        .map(|(path, bytes)| (path.as_ref(), bytes.as_ref()));
    let stage = |(path, bytes)| stage(path, bytes).map_err(|error| cannot_write(path, &error));
    let staged: Vec<_> = files.clone().map(stage).collect::<Result<_>>()?;
    for ((path, bytes), staged) in files.zip(staged) {
        match staged {
            Some((file, target)) => file
                .persist(target)
                .map(drop)
                .map_err(|it| cannot_write(path, &it.error)),
            None if is_standard_stream(path) => print(bytes),
            None => fs::write(path, bytes).map_err(|it| cannot_write(path, &it)),
        }?;
    }
    Ok(())
}

/// Fails with `advice` if bytes that are not text would go to a terminal.
pub(crate) fn refuse_terminal(path: &Path, advice: &str) -> Result<()> {
    if is_standard_stream(path) && io::stdout().is_terminal() {
        return Err(Failure::wrong_call(advice));
    }
    Ok(())
}

/// Writes to standard output. A reader that stops early, as `head` does, is no failure.
pub(crate) fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(cannot_write(Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::refused(format_args!("cannot write {}: {error}", path.display()))
}

/// A whole new file, and the path that it is to replace.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let (path, permissions) = match fs::metadata(path) {
        _ if is_standard_stream(path) => return Ok(None),
        Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        // A device or a pipe cannot be replaced, only written to.
        Ok(existing) if !existing.is_file() => return Ok(None),
        // Replace what a link points to, and not the link.
        Ok(existing) => (path.canonicalize()?, Some(existing.permissions())),
        Err(_) => (path.to_path_buf(), None),
    };
    // `File::create_new` gives the usual permissions, where tempfile's own are private.
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    Ok(Some((file, path)))
}
