//! Why a module could not be written.

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The reasons to refuse a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// It breaks a rule of the IR. `ir_core::validate` says more.
    Invalid,
    /// It needs more than SPIR-V can hold.
    Limit,
}

/// Why a module could not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: &'static str,
}

impl Error {
    pub(crate) fn invalid(message: &'static str) -> Self {
        Self {
            kind: ErrorKind::Invalid,
            message,
        }
    }

    pub(crate) fn limit(message: &'static str) -> Self {
        Self {
            kind: ErrorKind::Limit,
            message,
        }
    }

    /// Whether the module is invalid or too large.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
