//! What a name means where a program has not declared it.

use crate::Dimension::{Cube, CubeArray, D1, D2, D2Array, D3};
use crate::Scalar::{Bool, F16, F32, I32, U32};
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

macro_rules! types {
    ($($text:literal => $variant:ident $(($($part:expr),*))?,)*) => {
        const TYPE_NAMES: &[&str] = &[$($text,)*];

        fn type_named(name: &str) -> Option<Predeclared> {
            match name {
                $($text => Some(Predeclared::$variant $(($($part),*))?),)*
                _ => None,
            }
        }
    };
}

types! {
    "bool" => Scalar(Bool),
    "i32" => Scalar(I32),
    "u32" => Scalar(U32),
    "f32" => Scalar(F32),
    "f16" => Scalar(F16),
    "vec2" => Vector(2, None),
    "vec2i" => Vector(2, Some(I32)),
    "vec2u" => Vector(2, Some(U32)),
    "vec2f" => Vector(2, Some(F32)),
    "vec2h" => Vector(2, Some(F16)),
    "vec3" => Vector(3, None),
    "vec3i" => Vector(3, Some(I32)),
    "vec3u" => Vector(3, Some(U32)),
    "vec3f" => Vector(3, Some(F32)),
    "vec3h" => Vector(3, Some(F16)),
    "vec4" => Vector(4, None),
    "vec4i" => Vector(4, Some(I32)),
    "vec4u" => Vector(4, Some(U32)),
    "vec4f" => Vector(4, Some(F32)),
    "vec4h" => Vector(4, Some(F16)),
    "mat2x2" => Matrix(2, 2, None),
    "mat2x2f" => Matrix(2, 2, Some(F32)),
    "mat2x2h" => Matrix(2, 2, Some(F16)),
    "mat2x3" => Matrix(2, 3, None),
    "mat2x3f" => Matrix(2, 3, Some(F32)),
    "mat2x3h" => Matrix(2, 3, Some(F16)),
    "mat2x4" => Matrix(2, 4, None),
    "mat2x4f" => Matrix(2, 4, Some(F32)),
    "mat2x4h" => Matrix(2, 4, Some(F16)),
    "mat3x2" => Matrix(3, 2, None),
    "mat3x2f" => Matrix(3, 2, Some(F32)),
    "mat3x2h" => Matrix(3, 2, Some(F16)),
    "mat3x3" => Matrix(3, 3, None),
    "mat3x3f" => Matrix(3, 3, Some(F32)),
    "mat3x3h" => Matrix(3, 3, Some(F16)),
    "mat3x4" => Matrix(3, 4, None),
    "mat3x4f" => Matrix(3, 4, Some(F32)),
    "mat3x4h" => Matrix(3, 4, Some(F16)),
    "mat4x2" => Matrix(4, 2, None),
    "mat4x2f" => Matrix(4, 2, Some(F32)),
    "mat4x2h" => Matrix(4, 2, Some(F16)),
    "mat4x3" => Matrix(4, 3, None),
    "mat4x3f" => Matrix(4, 3, Some(F32)),
    "mat4x3h" => Matrix(4, 3, Some(F16)),
    "mat4x4" => Matrix(4, 4, None),
    "mat4x4f" => Matrix(4, 4, Some(F32)),
    "mat4x4h" => Matrix(4, 4, Some(F16)),
    "array" => Array,
    "atomic" => Atomic,
    "ptr" => Pointer,
    "buffer" => Buffer,
    "sampler" => Sampler,
    "sampler_comparison" => ComparisonSampler,
    "texture_1d" => SampledTexture(D1),
    "texture_2d" => SampledTexture(D2),
    "texture_2d_array" => SampledTexture(D2Array),
    "texture_3d" => SampledTexture(D3),
    "texture_cube" => SampledTexture(Cube),
    "texture_cube_array" => SampledTexture(CubeArray),
    "texture_multisampled_2d" => MultisampledTexture,
    "texture_depth_2d" => Texture(Texture::Depth(D2)),
    "texture_depth_2d_array" => Texture(Texture::Depth(D2Array)),
    "texture_depth_cube" => Texture(Texture::Depth(Cube)),
    "texture_depth_cube_array" => Texture(Texture::Depth(CubeArray)),
    "texture_depth_multisampled_2d" => Texture(Texture::DepthMultisampled),
    "texture_external" => Texture(Texture::External),
    "texture_storage_1d" => StorageTexture(D1),
    "texture_storage_2d" => StorageTexture(D2),
    "texture_storage_2d_array" => StorageTexture(D2Array),
    "texture_storage_3d" => StorageTexture(D3),
}

impl Predeclared {
    pub fn from_name(name: &str) -> Option<Self> {
        let space = || AddressSpace::from_name(name).filter(|&it| it != AddressSpace::Handle);
        type_named(name)
            .or_else(|| BuiltinFunction::from_name(name).map(Self::Function))
            .or_else(|| space().map(Self::AddressSpace))
            .or_else(|| Access::from_name(name).map(Self::Access))
            .or_else(|| TexelFormat::from_name(name).map(Self::TexelFormat))
    }

    /// Every name that has a meaning.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let lists = [
            TYPE_NAMES,
            BuiltinFunction::NAMES,
            AddressSpace::NAMES,
            Access::NAMES,
            TexelFormat::NAMES,
        ];
        let names = lists.into_iter().flatten().copied();
        names.filter(|&name| name != AddressSpace::Handle.name())
    }
}
