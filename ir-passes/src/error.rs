//! Why a pass refused.

use std::fmt::Display;

use ir_core::ValidationErrors;

/// Why a pass could not be named or run. The module is then as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text of a pass or of its argument cannot be read, whatever the module.
    Syntax,
    /// The module has no such entry point or specialization constant.
    NotFound,
    /// An argument does not suit this module.
    BadArgument,
    /// The module does something that the pass cannot carry over.
    Unsupported,
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl Display) -> Error {
        Error {
            kind: self,
            message: message.to_string(),
        }
    }

    pub(crate) fn for_invalid_result(self, errors: &ValidationErrors) -> Error {
        self.because(format_args!("the result would be invalid: {errors}"))
    }
}

/// What there is to choose from, as a message lists it.
pub(crate) fn choices(all: impl ExactSizeIterator<Item: Display>) -> String {
    const SHOWN: usize = 24;
    let count = all.len();
    let shown: Vec<String> = all.take(SHOWN).map(|it| it.to_string()).collect();
    match count {
        0 => "none".into(),
        1..=SHOWN => shown.join(", "),
        _ => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}
