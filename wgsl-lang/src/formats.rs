//! The formats of storage textures.

use spirv_syntax::ImageFormat;

use crate::Scalar;

macro_rules! formats {
    ($($variant:ident = $text:literal, $channel:ident, $spirv:expr;)*) => {
        names! {
            /// The format of a storage texture.
            TexelFormat { $($variant = $text,)* }
        }

        impl TexelFormat {
            /// The type of a channel in the shader.
            pub fn channel(self) -> Scalar {
                match self {
                    $(Self::$variant => Scalar::$channel,)*
                }
            }

            /// SPIR-V's name for it. It has none for `bgra8unorm`.
            pub fn spirv(self) -> Option<ImageFormat> {
                match self {
                    $(Self::$variant => $spirv,)*
                }
            }
        }
    };
}

formats! {
    Rgba32float = "rgba32float", F32, Some(ImageFormat::Rgba32f);
    Rgba32sint = "rgba32sint", I32, Some(ImageFormat::Rgba32i);
    Rgba32uint = "rgba32uint", U32, Some(ImageFormat::Rgba32ui);
    Rgba16float = "rgba16float", F32, Some(ImageFormat::Rgba16f);
    Rgba16sint = "rgba16sint", I32, Some(ImageFormat::Rgba16i);
    Rgba16uint = "rgba16uint", U32, Some(ImageFormat::Rgba16ui);
    Rgba16unorm = "rgba16unorm", F32, Some(ImageFormat::Rgba16);
    Rgba16snorm = "rgba16snorm", F32, Some(ImageFormat::Rgba16Snorm);
    Rgba8unorm = "rgba8unorm", F32, Some(ImageFormat::Rgba8);
    Rgba8snorm = "rgba8snorm", F32, Some(ImageFormat::Rgba8Snorm);
    Rgba8sint = "rgba8sint", I32, Some(ImageFormat::Rgba8i);
    Rgba8uint = "rgba8uint", U32, Some(ImageFormat::Rgba8ui);
    Bgra8unorm = "bgra8unorm", F32, None;
    Rgb10a2unorm = "rgb10a2unorm", F32, Some(ImageFormat::Rgb10A2);
    Rgb10a2uint = "rgb10a2uint", U32, Some(ImageFormat::Rgb10a2ui);
    Rg11b10ufloat = "rg11b10ufloat", F32, Some(ImageFormat::R11fG11fB10f);
    Rg32float = "rg32float", F32, Some(ImageFormat::Rg32f);
    Rg32sint = "rg32sint", I32, Some(ImageFormat::Rg32i);
    Rg32uint = "rg32uint", U32, Some(ImageFormat::Rg32ui);
    Rg16float = "rg16float", F32, Some(ImageFormat::Rg16f);
    Rg16sint = "rg16sint", I32, Some(ImageFormat::Rg16i);
    Rg16uint = "rg16uint", U32, Some(ImageFormat::Rg16ui);
    Rg16unorm = "rg16unorm", F32, Some(ImageFormat::Rg16);
    Rg16snorm = "rg16snorm", F32, Some(ImageFormat::Rg16Snorm);
    Rg8unorm = "rg8unorm", F32, Some(ImageFormat::Rg8);
    Rg8snorm = "rg8snorm", F32, Some(ImageFormat::Rg8Snorm);
    Rg8sint = "rg8sint", I32, Some(ImageFormat::Rg8i);
    Rg8uint = "rg8uint", U32, Some(ImageFormat::Rg8ui);
    R32float = "r32float", F32, Some(ImageFormat::R32f);
    R32sint = "r32sint", I32, Some(ImageFormat::R32i);
    R32uint = "r32uint", U32, Some(ImageFormat::R32ui);
    R16float = "r16float", F32, Some(ImageFormat::R16f);
    R16sint = "r16sint", I32, Some(ImageFormat::R16i);
    R16uint = "r16uint", U32, Some(ImageFormat::R16ui);
    R16unorm = "r16unorm", F32, Some(ImageFormat::R16);
    R16snorm = "r16snorm", F32, Some(ImageFormat::R16Snorm);
    R8unorm = "r8unorm", F32, Some(ImageFormat::R8);
    R8snorm = "r8snorm", F32, Some(ImageFormat::R8Snorm);
    R8sint = "r8sint", I32, Some(ImageFormat::R8i);
    R8uint = "r8uint", U32, Some(ImageFormat::R8ui);
}
