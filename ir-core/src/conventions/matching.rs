//! Whether one stage's outputs feed the next stage's inputs, by Vulkan's rules.

use std::fmt;

use super::{Interpolation, Sampling, class_of, flatten};
use crate::hash::FastSet;
use crate::{Module, Numeric, ScalarKind, StorageClass, Value};

/// More than any device has. A variable with more is not looked into.
const MOST_PIECES: usize = 256;

/// A scalar or vector that passes from one stage to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying {
    /// Its location.
    pub location: u32,
    /// Its first component there.
    pub component: u32,
    /// Whether a decoration gives that component, even if it is 0.
    pub names_component: bool,
    /// Its type.
    pub numeric: Numeric,
    /// How it varies. Only the fragment stage's counts.
    pub interpolation: Interpolation,
    /// Where it is taken. Only the fragment stage's counts.
    pub sampling: Sampling,
}

impl Varying {
    /// The components that it takes. A 64-bit number takes two.
    fn components(&self) -> std::ops::Range<u32> {
        let each = u32::from(self.numeric.scalar.width).div_ceil(32);
        let count = each * u32::from(self.numeric.count);
        self.component..self.component.saturating_add(count)
    }

    /// Whether the bits of `output` mean the same to this input. A sign changes no bits.
    fn takes(&self, output: &Self) -> bool {
        let (own, other) = (self.numeric.scalar, output.numeric.scalar);
        own.width == other.width && own.is_int() == other.is_int()
    }
}

impl fmt::Display for Varying {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Numeric { scalar, count } = self.numeric;
        let letter = match scalar.kind {
            ScalarKind::Float => 'f',
            ScalarKind::Sint => 'i',
            ScalarKind::Uint | ScalarKind::Bool => 'u',
        };
        match count {
            1 => write!(f, "{letter}{}", scalar.width)?,
            _ => write!(f, "vec{count}<{letter}{}>", scalar.width)?,
        }
        match self.component {
            0 => Ok(()),
            component => write!(f, " at component {component}"),
        }
    }
}

/// The inputs or the outputs of a stage that have a location, in its order.
#[derive(Clone, Debug, Default)]
pub struct StagePorts {
    varyings: Vec<Varying>,
    /// Some variable could not be taken apart, as an array of a specialized length cannot.
    is_partial: bool,
}

impl StagePorts {
    /// The most pairs of stages in one module that anything matches.
    pub const MOST_PAIRS: usize = 1 << 16;

    /// Those of the inputs among `variables`, for a fragment shader.
    pub fn inputs(module: &Module, variables: impl IntoIterator<Item = Value>) -> Self {
        Self::of(module, variables, StorageClass::Input)
    }

    /// Those of the outputs among `variables`, for a stage that writes one vertex at a time.
    pub fn outputs(module: &Module, variables: impl IntoIterator<Item = Value>) -> Self {
        Self::of(module, variables, StorageClass::Output)
    }

    fn of(
        module: &Module,
        variables: impl IntoIterator<Item = Value>,
        class: StorageClass,
    ) -> Self {
        let (mut ports, mut seen) = (Self::default(), FastSet::default());
        for variable in variables {
            if class_of(module, variable) != Some(class) || !seen.insert(variable) {
                continue;
            }
            let room = MOST_PIECES.saturating_sub(ports.varyings.len());
            let flattened = flatten(module, variable, room, |piece| {
                let it = piece.attributes;
                let location = it
                    .location
                    .filter(|_| it.builtin.is_none() && !it.is_per_vertex);
                let varying = location.zip(module.numeric(piece.ty));
                ports
                    .varyings
                    .extend(varying.map(|(location, numeric)| Varying {
                        location,
                        component: it.component.unwrap_or(0),
                        names_component: it.component.is_some(),
                        numeric,
                        interpolation: it.interpolation,
                        sampling: it.sampling,
                    }));
            });
            ports.is_partial |= flattened.is_err();
        }
        (ports.varyings).sort_by_key(|it| (it.location, it.component));
        ports
    }

    /// All of them, by location and component.
    pub fn varyings(&self) -> &[Varying] {
        &self.varyings
    }

    /// Those at one location.
    pub fn at(&self, location: u32) -> &[Varying] {
        let start = self.varyings.partition_point(|it| it.location < location);
        let end = self.varyings.partition_point(|it| it.location <= location);
        &self.varyings[start..end]
    }

    /// The first of these inputs of which `outputs` lack a component, or give one another type.
    /// With it comes the output that is nearest to feeding it, if its location has any.
    pub fn unfed_by(&self, outputs: &Self) -> Option<(Varying, Option<Varying>)> {
        self.varyings.iter().find_map(|input| {
            let there = outputs.at(input.location);
            let source = |component| there.iter().find(|it| it.components().contains(&component));
            let mut sources = input.components().map(source);
            match sources.find(|it| it.is_none_or(|it| !input.takes(it)))? {
                None if outputs.is_partial => None,
                source => Some((*input, source.or(there.last()).copied())),
            }
        })
    }
}
