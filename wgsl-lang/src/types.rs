//! The types that hold no other type.

use crate::{Access, TexelFormat};

names! {
    /// A scalar type. No program can name the abstract ones.
    Scalar {
        Bool = "bool",
        AbstractInt = "abstract-int",
        AbstractFloat = "abstract-float",
        I32 = "i32",
        U32 = "u32",
        F32 = "f32",
        F16 = "f16",
    }
}

impl Scalar {
    pub fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32 | Self::F16)
    }

    /// The type that a value takes where nothing asks for another.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            other => other,
        }
    }

    /// The specification's rank of an automatic conversion, if there is one. The lowest wins.
    pub fn conversion_rank(self, to: Self) -> Option<u8> {
        use Scalar::*;
        Some(match (self, to) {
            _ if self == to => 0,
            (AbstractFloat, F32) => 1,
            (AbstractFloat, F16) => 2,
            (AbstractInt, I32) => 3,
            (AbstractInt, U32) => 4,
            (AbstractInt, AbstractFloat) => 5,
            (AbstractInt, F32) => 6,
            (AbstractInt, F16) => 7,
            _ => return None,
        })
    }

    /// Whichever of the two the other converts to.
    pub fn common(self, other: Self) -> Option<Self> {
        (self.conversion_rank(other).map(|_| other)).or(other.conversion_rank(self).map(|_| self))
    }
}

names! {
    /// The shape of a texture, as the end of its type's name spells it.
    Dimension {
        D1 = "1d",
        D2 = "2d",
        D2Array = "2d_array",
        D3 = "3d",
        Cube = "cube",
        CubeArray = "cube_array",
    }
}

/// A texture type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texture {
    Sampled(Dimension, Scalar),
    Multisampled(Scalar),
    Depth(Dimension),
    DepthMultisampled,
    Storage(Dimension, TexelFormat, Access),
    External,
}

impl Texture {
    pub fn dimension(self) -> Dimension {
        match self {
            Self::Sampled(it, _) | Self::Depth(it) | Self::Storage(it, ..) => it,
            Self::Multisampled(_) | Self::DepthMultisampled | Self::External => Dimension::D2,
        }
    }
}

impl std::fmt::Display for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sampled(dimension, scalar) => write!(f, "texture_{dimension}<{scalar}>"),
            Self::Multisampled(scalar) => write!(f, "texture_multisampled_2d<{scalar}>"),
            Self::Depth(dimension) => write!(f, "texture_depth_{dimension}"),
            Self::DepthMultisampled => f.write_str("texture_depth_multisampled_2d"),
            Self::Storage(dimension, format, access) => {
                write!(f, "texture_storage_{dimension}<{format}, {access}>")
            }
            Self::External => f.write_str("texture_external"),
        }
    }
}
