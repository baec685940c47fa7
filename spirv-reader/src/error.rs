//! Why a module was refused, and where.

use std::fmt;

use ir_core::Opcode;
use ir_core::conventions::Whereabouts;
use spirv_syntax::binary::{DecodeError, DecodeErrorKind};
use spirv_syntax::grammar::OperandError;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The three reasons to refuse a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// It breaks a rule of SPIR-V.
    Invalid,
    /// It may be valid, but uses something that shir does not handle.
    Unsupported,
    /// It is past one of [`ir_core::limits`].
    Limit,
}

/// Why a module was refused, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<(usize, Option<Opcode>)>,
    whereabouts: Whereabouts,
}

macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Invalid, format_args!($($message)*))
    };
}

macro_rules! unsupported {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Unsupported, format_args!($($message)*))
    };
}

macro_rules! unstructured {
    ($($message:tt)*) => {
        $crate::error::invalid!("unstructured control flow: {}", format_args!($($message)*))
    };
}

pub(crate) use {invalid, unstructured, unsupported};

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        let message = message.to_string();
        Self(Box::new(Details {
            kind,
            message,
            place: None,
            whereabouts: Whereabouts::default(),
        }))
    }

    #[cold]
    pub(crate) fn limit(what: &str, limit: usize) -> Self {
        Self::new(
            ErrorKind::Limit,
            format_args!("{what} is past the limit of {limit}"),
        )
    }

    #[cold]
    pub(crate) fn operand_count() -> Self {
        invalid!("wrong number of operands")
    }

    /// Says where it happened, unless that is known already.
    pub(crate) fn at(mut self, offset: usize, opcode: Option<Opcode>) -> Self {
        self.0.place.get_or_insert((offset, opcode));
        self
    }

    pub(crate) fn within(mut self, whereabouts: Whereabouts) -> Self {
        self.0.whereabouts = whereabouts;
        self
    }

    /// Whether the module is invalid, unsupported or past a limit.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without where.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offset in words from the module's start.
    pub fn offset(&self) -> usize {
        self.0.place.map_or(0, |(offset, _)| offset)
    }

    /// The opcode of the instruction at that offset.
    pub fn opcode(&self) -> Option<Opcode> {
        self.0.place?.1
    }

    /// The name of the function that holds the instruction, or its id if it has none.
    pub fn function(&self) -> Option<&str> {
        self.0.whereabouts.function.as_deref()
    }

    /// The source file and line, if the module gives them.
    pub fn source_line(&self) -> Option<(&str, u32)> {
        self.0
            .whereabouts
            .source
            .as_ref()
            .map(|(file, line)| (file.as_str(), *line))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind() == ErrorKind::Unsupported {
            f.write_str("unsupported: ")?;
        }
        f.write_str(self.message())?;
        let offset = self.offset();
        let subject = match self.opcode().map(|opcode| (opcode.name(), opcode.0)) {
            Some((Some(name), _)) => format!("Op{name} at word {offset}"),
            Some((None, number)) => format!("opcode {number} at word {offset}"),
            None => format!("at word {offset}"),
        };
        let whereabouts = Whereabouts {
            subject: Some(subject),
            ..self.0.whereabouts.clone()
        };
        write!(f, " ({whereabouts})")
    }
}

impl std::error::Error for Error {}

impl From<DecodeError> for Error {
    #[cold]
    fn from(error: DecodeError) -> Self {
        let refusal = match error.kind {
            DecodeErrorKind::UnsupportedVersion(_) => unsupported!("{}", error.kind),
            kind => invalid!("{kind}"),
        };
        refusal.at(error.offset, error.opcode)
    }
}

impl From<OperandError> for Error {
    #[cold]
    fn from(error: OperandError) -> Self {
        match error {
            OperandError::UnknownEnumerant(..) | OperandError::UnknownExtInstruction(_) => {
                unsupported!("{error}")
            }
            _ => invalid!("{error}"),
        }
    }
}
