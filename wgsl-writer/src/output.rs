//! The text, and what the caller must know about it.

use std::fmt;

use ir_core::conventions::Site;
use ir_core::{ExecutionModel, Module};

/// A module as WGSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub(crate) text: String,
    warnings: Vec<Warning>,
    pub(crate) report: Vec<Change>,
}

impl Output {
    /// The WGSL.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The WGSL, to keep.
    pub fn into_text(self) -> String {
        self.text
    }

    /// Each kind of approximation or choice that was made, with the first place that needed it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Every binding, entry point and override that was added, moved or renamed.
    pub fn report(&self) -> &[Change] {
        &self.report
    }

    #[cold]
    pub(crate) fn warn(&mut self, module: &Module, at: impl Into<Site>, what: impl ToString) {
        let what = what.to_string();
        if self.warnings.iter().all(|known| known.what != what) {
            let place = at.into().describe(module);
            self.warnings.push(Warning { what, place });
        }
    }
}

/// A place where the WGSL approximates the module, or makes a choice that the module left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    what: String,
    place: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.what, self.place)
    }
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// The bind group, which Vulkan calls the descriptor set.
    pub group: u32,
    /// The binding in that group.
    pub binding: u32,
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@group({}) @binding({})", self.group, self.binding)
    }
}

/// Why a resource has a binding that the module did not give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It is the sampler of a combined image sampler.
    Sampler,
    /// It is a second sampler, for the depth comparisons of one that also samples without.
    ComparisonSampler,
    /// It holds the push constants.
    PushConstants,
    /// An entry point uses another resource at its binding.
    SharedBinding,
    /// The module gives it no binding.
    Unbound,
}

/// Something that the host program must do in another way than for the SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// A resource was added or moved.
    #[non_exhaustive]
    Binding {
        /// Its name in the WGSL.
        name: String,
        /// The binding of the resource that it stands for.
        from: Option<Binding>,
        /// Which element of that resource it is, if that was an array.
        element: Option<u32>,
        /// Its binding in the WGSL.
        to: Binding,
        /// Why, unless it is only because an array was unrolled.
        reason: Option<Reason>,
    },
    /// An entry point was renamed.
    #[non_exhaustive]
    EntryPoint {
        /// Its name in the module.
        from: String,
        /// Its stage, since entry points of two stages may have one name.
        stage: ExecutionModel,
        /// Its name in the WGSL.
        to: String,
    },
    /// A specialization constant's override has no `@id`, since its own is too high.
    #[non_exhaustive]
    Override {
        /// Its `SpecId`.
        spec_id: u32,
        /// The name to set it by.
        name: String,
    },
    /// A specialization constant has no override, and keeps its default value.
    #[non_exhaustive]
    Frozen {
        /// Its `SpecId`.
        spec_id: u32,
    },
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binding {
                name,
                from,
                element,
                to,
                reason,
            } => {
                write!(f, "{name} is at {to}: ")?;
                f.write_str(match reason {
                    Some(Reason::Sampler) => "the sampler of ",
                    Some(Reason::ComparisonSampler) => "the comparison sampler of ",
                    Some(Reason::PushConstants) => "the push constants",
                    Some(Reason::SharedBinding) => "one of several resources at ",
                    Some(Reason::Unbound) => "it had no binding",
                    None => "",
                })?;
                if let Some(element) = element {
                    write!(f, "element {element} of ")?;
                }
                from.map_or(Ok(()), |from| from.fmt(f))
            }
            Self::EntryPoint { from, stage, to } => {
                write!(f, "{stage} entry point {from:?} is now {to}")
            }
            Self::Override { spec_id, name } => {
                write!(
                    f,
                    "specialization constant {spec_id} is the override {name}, which has no @id"
                )
            }
            Self::Frozen { spec_id } => {
                write!(f, "specialization constant {spec_id} has no override")
            }
        }
    }
}
