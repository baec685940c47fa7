//! The text, and what the caller must know about it.

use std::fmt;

use ir_core::conventions::Site;
use ir_core::{ExecutionModel, Module};
use text_writer::report::Report;

use crate::{Binding, Reason, Warning};

/// A module as WGSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub(crate) text: String,
    warnings: Vec<Warning>,
    pub(crate) report: Vec<Change>,
    pub(crate) pipelines: Option<Box<Report>>,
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

    /// All that a host needs to make pipelines, if [`Options::with_report`] asked for it.
    ///
    /// [`Options::with_report`]: crate::Options::with_report
    pub fn pipeline_report(&self) -> Option<&Report> {
        self.pipelines.as_deref()
    }

    #[cold]
    pub(crate) fn warn(&mut self, module: &Module, at: impl Into<Site>, what: impl ToString) {
        let what = what.to_string();
        if self.warnings.iter().all(|known| known.message() != what) {
            self.warnings.push(Warning::new(module, at.into(), what));
        }
    }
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
    /// Several variables at one binding became one buffer.
    #[non_exhaustive]
    Merged {
        /// Their binding in the module.
        from: Binding,
        /// Their names in the module, or those of their blocks. One with neither has an empty name.
        names: Vec<String>,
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
                f.write_str(reason.map_or("", Reason::phrase))?;
                if let Some(element) = element {
                    write!(f, "element {element} of ")?;
                }
                from.map_or(Ok(()), |from| from.fmt(f))
            }
            Self::Merged { from, names } => {
                write!(f, "the views {names:?} of {from} are now one buffer")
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
