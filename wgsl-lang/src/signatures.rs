//! How the table of builtin functions says what an overload takes and gives.
//!
//! A signature has two variables. `T` is a scalar type from the signature's own list, and `N` is
//! the size of a vector. A signature that takes a texture stands for one overload for each of its
//! dimensions, and the dimension gives the size of the coordinates.

use std::ops::RangeInclusive;

use crate::{Access, Dimension, Scalar};

/// A family of overloads.
#[derive(Debug)]
pub struct Signature {
    /// The one type that its template list must have.
    pub template: Option<Pattern>,
    /// All that it has for any dimension. See [`Self::parameters_for`].
    pub parameters: &'static [Parameter],
    pub result: Pattern,
    /// What `T` can be.
    pub scalars: &'static [Scalar],
    /// Those that its texture can have.
    pub dimensions: &'static [Dimension],
}

impl Signature {
    /// The parameters of the overload for a texture of this dimension.
    #[inline]
    pub fn parameters_for(&self, dimension: Dimension) -> impl Iterator<Item = &'static Parameter> {
        use Dimension::*;
        self.parameters.iter().filter(move |it| match it.rule {
            Rule::Layer => matches!(dimension, D2Array | CubeArray),
            Rule::Offset => matches!(dimension, D2 | D2Array | D3),
            _ => true,
        })
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub pattern: Pattern,
    pub rule: Rule,
}

/// What is asked of an argument beside its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Free,
    /// Only an arrayed texture has it.
    Layer,
    /// A small constant that comes last and can be left out. A cube or a 1D texture has none.
    Offset,
    /// If its value is known, it is not negative and is less than this.
    Below(u8),
    /// A constant that is not negative and is less than this.
    ConstBelow(u8),
}

impl Rule {
    pub fn needs_const(self) -> bool {
        matches!(self, Self::Offset | Self::ConstBelow(_))
    }

    /// The values that each component can have.
    pub const fn range(self) -> Option<RangeInclusive<i64>> {
        match self {
            Self::Free | Self::Layer => None,
            Self::Offset => Some(-8..=7),
            Self::Below(end) | Self::ConstBelow(end) => Some(0..=end as i64 - 1),
        }
    }
}

/// The types that a parameter takes, or the type of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Numeric(Shape, Element),
    Texture(TextureClass),
    Sampler,
    ComparisonSampler,
    Pointer(Pointee),
    /// Any type, in a template list.
    Any,
    /// No result.
    Nothing,
    /// The type in the template list.
    Template,
    /// A pointer to the type in the template list, in the memory of the first argument.
    View,
    /// What the first argument points to.
    Stored,
    Frexp,
    Modf,
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A vector of this size, or with 1 a scalar.
    Fixed(u8),
    /// A vector of size `N`.
    Vector,
    /// As `Vector`, but `N` can be 1.
    ScalarOrVector,
    Matrix,
    Square,
    /// The first argument's, with rows for columns.
    Transposed,
    /// A component for each coordinate of the texture.
    Coordinates,
    /// A component for each of the texture's width, height and depth.
    Extent,
}

/// The scalar of a numeric pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    T,
    Is(Scalar),
    /// Any of these, whatever the other arguments have. It is abstract only if `T` is.
    OneOf(&'static [Scalar]),
}

/// A kind of texture. One that has a sampled type or a format binds `T` to its channels' type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureClass {
    Sampled,
    Multisampled,
    Depth,
    DepthMultisampled,
    /// With any of these access modes.
    Storage(&'static [Access]),
    External,
}

/// What a pointer must point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointee {
    /// A writable `atomic<T>`.
    Atomic,
    /// A writable `atomic<vec2<u32>>` in a storage buffer.
    AtomicPair,
    RuntimeArray,
    Buffer,
    /// Anything constructible in workgroup memory.
    WorkgroupValue,
    /// An `atomic<T>` in workgroup memory.
    WorkgroupAtomic,
}

impl Dimension {
    /// How many coordinates name a place in one layer.
    pub fn coordinates(self) -> u8 {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D2Array => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }

    /// How many components its size has.
    pub fn extent(self) -> u8 {
        match self {
            Self::Cube | Self::CubeArray => 2,
            other => other.coordinates(),
        }
    }
}
