//! The choices that a caller can make.

use crate::Binding;

/// What a block of push constants becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PushConstants {
    /// A uniform buffer in group 0, at binding 999 if that is free.
    #[default]
    Uniform,
    /// A uniform buffer at the given place, which no other resource may have.
    UniformAt {
        /// The bind group.
        group: u32,
        /// The binding in that group.
        binding: u32,
    },
    /// WGSL's immediate data.
    Immediate,
}

/// How to write a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub(crate) push_constants: PushConstants,
    pub(crate) sampler_offset: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            push_constants: PushConstants::default(),
            sampler_offset: 500,
        }
    }
}

impl Options {
    /// Chooses what push constants become.
    #[must_use]
    pub fn with_push_constants(mut self, push_constants: PushConstants) -> Self {
        self.push_constants = push_constants;
        self
    }

    /// Puts the sampler of a combined image sampler at the texture's binding plus `offset`, if
    /// that is free. The default is 500.
    ///
    /// A fixed offset gives a sampler the same binding in every stage of a pipeline.
    #[must_use]
    pub fn with_sampler_offset(mut self, offset: u32) -> Self {
        self.sampler_offset = offset;
        self
    }

    pub(crate) fn push_constant_binding(&self) -> Option<Binding> {
        match self.push_constants {
            PushConstants::UniformAt { group, binding } => Some(Binding { group, binding }),
            PushConstants::Uniform | PushConstants::Immediate => None,
        }
    }
}
