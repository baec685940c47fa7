//! What a writer tells of a module even when no report is asked for.

use std::fmt;

use ir_core::Module;
use ir_core::conventions::{Site, Whereabouts};

use crate::Reason;

/// A place where the text approximates the module, or makes a choice that the module left open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Warning {
    message: String,
    place: Option<String>,
}

impl Warning {
    #[doc(hidden)]
    #[cold]
    pub fn new(module: &Module, at: Site, message: String) -> Self {
        let place = Whereabouts::of(module, at).to_string();
        let place = Some(place).filter(|it| !it.is_empty());
        Self { message, place }
    }

    /// What was done, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The first place that needed it, such as `in function "main" at sum.comp:7`.
    pub fn place(&self) -> Option<&str> {
        self.place.as_deref()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.place().map_or(Ok(()), |it| write!(f, " ({it})"))
    }
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Binding {
    /// The bind group, which Vulkan calls the descriptor set.
    pub group: u32,
    /// The binding in that group.
    pub binding: u32,
}

impl Binding {
    #[doc(hidden)]
    #[inline]
    pub fn of(place: ir_passes::Binding) -> Self {
        Self {
            group: place.set,
            binding: place.binding,
        }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@group({}) @binding({})", self.group, self.binding)
    }
}

impl Reason {
    /// The words for it, which the binding that the resource stands for may follow.
    #[doc(hidden)]
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Sampler => "the sampler of ",
            Self::ComparisonSampler => "the comparison sampler of ",
            Self::PushConstants => "the push constants",
            Self::SharedBinding => "one of several resources at ",
            Self::Unbound => "it had no binding",
            Self::Mapped => "moved from ",
        }
    }
}
