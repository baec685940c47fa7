//! Writes results whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::failure::{Failure, Result};
use crate::load::is_standard_stream;

/// Writes a file, or standard output for `-`. On failure an existing file is untouched.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_standard_stream(path) {
        return print(bytes);
    }
    replace_file(path, bytes).map_err(|error| cannot_write(path, &error))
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

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, permissions) = match fs::metadata(path) {
        // A device or a pipe cannot be replaced, only written to.
        Ok(existing) if !existing.is_file() => return fs::write(path, bytes),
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
    file.persist(path)?;
    Ok(())
}
