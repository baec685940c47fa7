//! Why a shader was not compiled or did not run to its end.

use std::fmt::Display;

use ir_core::Module;
use ir_core::conventions::Site;

use crate::Finding;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader uses something that the executor lacks.
    Unsupported,
    /// The shader or its input passes one of the [`limits`](crate::limits).
    Limit,
    /// An option or argument does not fit the module.
    BadArgument,
    /// A resource that the shader uses is missing, or is of another kind.
    Binding,
    /// The step budget ran out. The run's memory holds what was written until then.
    OutOfSteps,
    /// A checked run came to its end, and has [findings](Error::findings).
    Fault,
}

/// A refusal, a run that was stopped, or a checked run that found faults.
///
/// In a run with no checks, all but [`ErrorKind::OutOfSteps`] come before anything runs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    findings: Vec<Finding>,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What a checked run found, in the order in which it met them. One that was stopped may have
    /// some too.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn with_findings(self, findings: Vec<Finding>) -> Self {
        Self { findings, ..self }
    }

    /// Adds where in the module it happened, if anything is known of that.
    #[cold]
    pub(crate) fn at_site(mut self, module: &Module, site: impl Into<Site>) -> Self {
        self.message += &site.into().describe(module);
        self
    }

    /// Adds where it happened.
    pub(crate) fn at(self, place: impl Display) -> Self {
        self.kind
            .because(format_args!("{} ({place})", self.message))
    }
}

impl ErrorKind {
    #[cold]
    pub(crate) fn because(self, message: impl Display) -> Error {
        Error {
            kind: self,
            message: message.to_string(),
            findings: Vec::new(),
        }
    }
}

#[cold]
pub(crate) fn unsupported<T>(feature: impl Display) -> Result<T> {
    Err(ErrorKind::Unsupported.because(format_args!("the executor cannot run {feature}")))
}

/// Fails if `amount` of `what` is more than `limit`.
pub(crate) fn within(amount: u64, limit: impl TryInto<u64>, what: &str) -> Result<()> {
    match limit.try_into() {
        Ok(limit) if amount > limit => {
            Err(ErrorKind::Limit.because(format_args!("more than the limit of {limit} {what}")))
        }
        _ => Ok(()),
    }
}
