//! What a name means where a program has not declared it.

use crate::{Access, AddressSpace, BuiltinFunction, Dimension, Scalar, TexelFormat, Texture};

/// The meaning of a predeclared name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predeclared {
    Scalar(Scalar),
    /// `vec3`, or with a scalar `vec3f`.
    Vector(u8, Option<Scalar>),
    /// The columns and the rows, as in `mat2x3`, or with a scalar `mat2x3f`.
    Matrix(u8, u8, Option<Scalar>),
    Array,
    Atomic,
    Pointer,
    Buffer,
    Sampler,
    ComparisonSampler,
    /// A texture type that takes no template list.
    Texture(Texture),
    SampledTexture(Dimension),
    MultisampledTexture,
    StorageTexture(Dimension),
    Function(BuiltinFunction),
    AddressSpace(AddressSpace),
    Access(Access),
    TexelFormat(TexelFormat),
}

impl Predeclared {
    pub fn from_name(_name: &str) -> Option<Self> {
        todo!()
    }

    /// Every name that has a meaning.
    pub fn names() -> impl Iterator<Item = &'static str> {
        std::iter::empty() // todo!()
    }
}

/// Whether the specification keeps this word for later use. Keywords are not among them.
pub fn is_reserved(_word: &str) -> bool {
    false // todo!()
}
