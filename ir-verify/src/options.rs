//! The choices that a caller can make.

use std::num::NonZeroU32;

use ir_data::Tolerance;
use ir_passes::SpecValues;

/// How to compare two modules.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) seed: u64,
    pub(crate) effort: NonZeroU32,
    pub(crate) entry_point: Option<String>,
    pub(crate) constants: SpecValues,
    pub(crate) tolerance: Option<Tolerance>,
    pub(crate) splits_samplers: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            effort: NonZeroU32::MIN,
            entry_point: None,
            constants: SpecValues::new(),
            tolerance: None,
            splits_samplers: false,
        }
    }
}

impl Options {
    /// Chooses other inputs. The default is 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Tries so many times as many inputs, and lets loops run longer. The default is 1.
    #[must_use]
    pub fn with_effort(mut self, effort: NonZeroU32) -> Self {
        self.effort = effort;
        self
    }

    /// Compares only the entry points of this name.
    #[must_use]
    pub fn with_entry_point(mut self, name: impl Into<String>) -> Self {
        self.entry_point = Some(name.into());
        self
    }

    /// Fixes specialization constants, in each module that has them. A's others are tried at their
    /// defaults, and at a few other values.
    #[must_use]
    pub fn with_constants(mut self, constants: SpecValues) -> Self {
        self.constants = constants;
        self
    }

    /// Sets how far B's numbers may be from A's. By default that is found for each number, from how
    /// much rounding moves it in A.
    #[must_use]
    pub fn with_tolerance(mut self, tolerance: Tolerance) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// Whether B may have an image and a sampler of its own where A has a combined one, as after
    /// [`ir_passes::split_combined_samplers`].
    #[must_use]
    pub fn with_split_samplers(mut self, split: bool) -> Self {
        self.splits_samplers = split;
        self
    }
}
