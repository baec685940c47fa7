//! Why some data was refused.

use std::fmt::Display;

use ir_exec::limits;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Data that is malformed, does not fit its type, or passes a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

impl From<ir_exec::Error> for Error {
    fn from(error: ir_exec::Error) -> Self {
        Self::new(error)
    }
}

/// Returns an error, with the arguments of `format!`.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format_args!($($message)*)))
    };
}
pub(crate) use refuse;

/// The length of a buffer, unless it is more than the executor takes.
pub(crate) fn buffer_len(bytes: u64) -> Result<usize> {
    let most = limits::RESOURCE_BYTES;
    if bytes > most as u64 {
        refuse!("more than the limit of {most} bytes in a buffer");
    }
    Ok(bytes as usize)
}
