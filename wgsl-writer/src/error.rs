//! Why a module was refused, and where in it.

use std::fmt;

use ir_core::Module;
use ir_core::conventions::Site;
use text_writer::Refusal;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The two reasons for a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The module does something that WGSL has no faithful way to say.
    Unsupported,
    /// The module passes a limit of WGSL's compilers or of this crate.
    Limit,
}

/// A refusal: the feature that WGSL lacks, and where the module uses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Refusal);

#[doc(hidden)]
impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl Error {
    #[cold]
    pub(crate) fn unsupported(
        module: &Module,
        at: impl Into<Site>,
        feature: impl ToString,
    ) -> Self {
        Self(Refusal::unsupported(module, at, feature))
    }

    #[cold]
    pub(crate) fn limit(module: &Module, at: impl Into<Site>, what: &str, most: u64) -> Self {
        Self(Refusal::limit(module, at, what, most))
    }

    /// Adds what would mend it, as an order that names the flag: "choose its value with --spec".
    #[cold]
    pub(crate) fn with_hint(self, hint: impl ToString) -> Self {
        Self(self.0.with_hint(hint))
    }

    /// What would mend it, if that is known. It names flags of the `shir` command, and ends the
    /// message.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint()
    }

    /// Which of the two reasons it is.
    pub fn kind(&self) -> ErrorKind {
        match self.0.is_limit() {
            true => ErrorKind::Limit,
            false => ErrorKind::Unsupported,
        }
    }

    /// What cannot be written, such as `64-bit floats`. It holds no text from the shader, so
    /// refusals can be tallied by it.
    pub fn feature(&self) -> &str {
        self.0.feature()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.describe("WGSL"))
    }
}

impl std::error::Error for Error {}
