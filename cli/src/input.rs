//! Reads a file whole, unless it is past a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::failure::{Failure, Result};

/// The most bytes that some kind of file may have.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) bytes: usize,
    /// The kind, as in "a shader".
    pub(crate) of: &'static str,
}

/// A file that is too long is refused before any of it is read.
pub(crate) fn read_file(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    let failed = |error| Failure::in_file(path, error);
    let file = File::open(path).map_err(failed)?;
    let length = file.metadata().map_err(failed)?.len();
    read(path, file, length, limit)
}

pub(crate) fn read_stdin(limit: Limit) -> Result<Vec<u8>> {
    read(Path::new("-"), io::stdin(), stdin_length(), limit)
}

/// The length of the file that standard input is redirected from, where the system names it.
fn stdin_length() -> u64 {
    std::fs::metadata("/dev/stdin").map_or(0, |it| it.len())
}

/// A pipe or a device states a length of zero, and is read up to one byte past the limit.
fn read(path: &Path, source: impl Read, length: u64, limit: Limit) -> Result<Vec<u8>> {
    let Limit { bytes: most, of } = limit;
    let too_long = || {
        Failure::in_file(
            path,
            format_args!("more than the limit of {most} bytes in {of}"),
        )
    };
    if length > most as u64 {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    let outcome = source.take(most as u64 + 1).read_to_end(&mut bytes);
    outcome.map_err(|error| Failure::in_file(path, error))?;
    if bytes.len() > most {
        return Err(too_long());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_read_up_to_its_limit_and_no_further() {
        let (path, limit) = (Path::new("-"), Limit { bytes: 8, of: "" });
        assert!(read(path, &[7; 8][..], 0, limit).is_ok_and(|it| it == [7; 8]));
        assert!(read(path, io::repeat(7), 0, limit).is_err());
    }
}
