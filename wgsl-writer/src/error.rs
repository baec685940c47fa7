//! Why a module was refused, and where in it.

use std::fmt;

use ir_core::Module;
use ir_core::conventions::Site;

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
pub struct Error(Box<Refusal>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    kind: ErrorKind,
    feature: String,
    place: String,
}

impl Error {
    #[cold]
    pub(crate) fn unsupported(
        module: &Module,
        at: impl Into<Site>,
        feature: impl ToString,
    ) -> Self {
        Self(Box::new(Refusal {
            kind: ErrorKind::Unsupported,
            feature: feature.to_string(),
            place: at.into().describe(module),
        }))
    }

    #[cold]
    pub(crate) fn limit(module: &Module, at: impl Into<Site>, what: &str, most: u64) -> Self {
        let mut error = Self::unsupported(module, at, format!("{what} is more than {most}"));
        error.0.kind = ErrorKind::Limit;
        error
    }

    /// Which of the two reasons it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What cannot be written, such as `64-bit floats`. It holds no text from the shader, so
    /// refusals can be tallied by it.
    pub fn feature(&self) -> &str {
        &self.0.feature
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Refusal { feature, place, .. } = &*self.0;
        match self.kind() {
            ErrorKind::Unsupported => write!(f, "WGSL cannot express {feature}{place}"),
            ErrorKind::Limit => write!(f, "too large for WGSL: {feature}{place}"),
        }
    }
}

impl std::error::Error for Error {}
