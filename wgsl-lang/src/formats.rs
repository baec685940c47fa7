//! The formats of storage textures.

use spirv_syntax::ImageFormat;

use crate::Scalar;

names! {
    /// The format of a storage texture.
    TexelFormat {
        Rgba32float = "rgba32float",
        Rgba32sint = "rgba32sint",
        Rgba32uint = "rgba32uint",
        Rgba16float = "rgba16float",
        Rgba16sint = "rgba16sint",
        Rgba16uint = "rgba16uint",
        Rgba16unorm = "rgba16unorm",
        Rgba16snorm = "rgba16snorm",
        Rgba8unorm = "rgba8unorm",
        Rgba8snorm = "rgba8snorm",
        Rgba8sint = "rgba8sint",
        Rgba8uint = "rgba8uint",
        Bgra8unorm = "bgra8unorm",
        Rgb10a2unorm = "rgb10a2unorm",
        Rgb10a2uint = "rgb10a2uint",
        Rg11b10ufloat = "rg11b10ufloat",
        Rg32float = "rg32float",
        Rg32sint = "rg32sint",
        Rg32uint = "rg32uint",
        Rg16float = "rg16float",
        Rg16sint = "rg16sint",
        Rg16uint = "rg16uint",
        Rg16unorm = "rg16unorm",
        Rg16snorm = "rg16snorm",
        Rg8unorm = "rg8unorm",
        Rg8snorm = "rg8snorm",
        Rg8sint = "rg8sint",
        Rg8uint = "rg8uint",
        R32float = "r32float",
        R32sint = "r32sint",
        R32uint = "r32uint",
        R16float = "r16float",
        R16sint = "r16sint",
        R16uint = "r16uint",
        R16unorm = "r16unorm",
        R16snorm = "r16snorm",
        R8unorm = "r8unorm",
        R8snorm = "r8snorm",
        R8sint = "r8sint",
        R8uint = "r8uint",
    }
}

impl TexelFormat {
    /// The type of a channel in the shader.
    pub fn channel(self) -> Scalar {
        todo!()
    }

    /// SPIR-V's name for it. It has none for `bgra8unorm`.
    pub fn spirv(self) -> Option<ImageFormat> {
        todo!()
    }
}
