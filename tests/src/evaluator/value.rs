//! What an id or a variable holds.

use super::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// Stands for one scalar or pointer: an undefined composite has undefined members.
    Undefined,
    Scalar(Scalar),
    Composite(Vec<Value>),
    Pointer {
        variable: usize,
        path: Vec<u32>,
    },
    /// An image or a sampler, by its binding.
    Resource(u32),
}

/// Bits with a width, which is 1 for a `bool`. The opcode says how to read them, never the type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scalar {
    pub(super) bits: u64,
    pub(super) width: u32,
}

impl Scalar {
    pub(super) fn signed(self) -> i64 {
        (self.bits << (64 - self.width)).cast_signed() >> (64 - self.width)
    }

    pub(super) fn float(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }
}

impl Value {
    /// Keeps the low `width` bits.
    pub(super) fn scalar(bits: u64, width: u32) -> Self {
        Self::Scalar(Scalar {
            bits: bits & (u64::MAX >> (64 - width)),
            width,
        })
    }

    pub(super) fn word(bits: u32) -> Self {
        Self::scalar(bits.into(), 32)
    }

    pub(super) fn bits(&self) -> Result<u64> {
        match self {
            Self::Scalar(scalar) => Ok(scalar.bits),
            Self::Undefined => Err(Error::Undefined("an undefined value decides the result")),
            _ => Err(Error::Invalid("not a scalar")),
        }
    }

    pub(super) fn members(&self) -> Result<&[Value]> {
        match self {
            Self::Composite(members) => Ok(members),
            _ => Err(Error::Invalid("not a composite")),
        }
    }

    /// One lane of a vector. A scalar is the same in every lane.
    pub(super) fn lane(&self, lane: usize) -> &Value {
        match self {
            Self::Composite(members) => members.get(lane).unwrap_or(&Self::Undefined),
            _ => self,
        }
    }

    pub(super) fn at(&self, path: &[u32]) -> Result<&Value> {
        path.iter().try_fold(self, |value, &index| {
            value.members()?.get(index as usize).ok_or(OUT_OF_BOUNDS)
        })
    }

    pub(super) fn at_mut(&mut self, path: &[u32]) -> Result<&mut Value> {
        path.iter().try_fold(self, |value, &index| match value {
            Self::Composite(members) => members.get_mut(index as usize).ok_or(OUT_OF_BOUNDS),
            _ => Err(Error::Invalid("not a composite")),
        })
    }
}

const OUT_OF_BOUNDS: Error = Error::Undefined("an index is out of bounds");
