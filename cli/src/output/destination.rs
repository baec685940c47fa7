//! Tells a file, which is replaced, from a stream, which is written to.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::load::is_standard_stream;

pub(super) enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe, or what the caller has open as another descriptor.
    Stream,
    /// A file that may not exist yet. The path is no link, so a link to it stays one.
    File(PathBuf),
}

impl Destination {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::Stdout);
        }
        // This also refuses links that go in a circle.
        let is_stream = match fs::metadata(path) {
            Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(existing) => !existing.is_file(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => false,
            Err(error) => return Err(error),
        };
        let mut path = path.to_path_buf();
        loop {
            if let Some(descriptor) = Self::of_descriptor(&path) {
                return Ok(descriptor);
            }
            match fs::read_link(&path) {
                Ok(target) => path.set_file_name(target),
                Err(_) if is_stream => return Ok(Self::Stream),
                Err(_) => return Ok(Self::File(path)),
            }
        }
    }

    /// `/dev/fd/N` looks like a link to the file that the descriptor is redirected to. Replacing
    /// that file would lose what it holds, and all that the caller writes to it later.
    fn of_descriptor(path: &Path) -> Option<Self> {
        let number: u32 = path.file_name()?.to_str()?.parse().ok()?;
        let folder = path.with_file_name(".").canonicalize().ok()?;
        let is_own = Path::new("/dev/fd")
            .canonicalize()
            .is_ok_and(|it| it == folder);
        match number {
            1 if is_own => Some(Self::Stdout),
            2 if is_own => Some(Self::Stderr),
            _ => (is_own || folder.starts_with("/proc")).then_some(Self::Stream),
        }
    }
}
