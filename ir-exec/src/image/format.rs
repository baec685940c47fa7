//! How a texel's bits hold its components.

use std::fmt;
use std::sync::LazyLock;

use half::f16;
use ir_core::ImageFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    Unorm,
    Snorm,
    Srgb,
    Uint,
    Sint,
    /// Of 10 or 11 bits, it is a half with no sign and a shorter significand.
    Float,
}

/// Where a texel holds one component. None lies across two words.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) component: usize,
    pub(crate) encoding: Encoding,
    /// Its first bit in the texel.
    pub(crate) start: u32,
    pub(crate) bits: u32,
}

/// The format of an image's texels. It prints as its name in lower case, such as `rgba8_unorm`.
///
/// Components are named from the lowest bits up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format(&'static Row);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Row {
    name: &'static str,
    encoding: Encoding,
    bits: &'static [u32],
    bytes: usize,
    has_blue_first: bool,
    spirv: ImageFormat,
}

macro_rules! formats {
    ($($name:ident $encoding:ident [$($bits:literal)*] $spirv:ident,)*) => {
        impl Format {
            $(
                #[doc = concat!("`", stringify!($encoding), "` components of ", stringify!($($bits),*), " bits.")]
                pub const $name: Self = Self(&Row {
                    name: stringify!($name),
                    encoding: Encoding::$encoding,
                    bits: &[$($bits),*],
                    bytes: (0 $(+ $bits)*) / 8,
                    has_blue_first: stringify!($name).as_bytes()[0] == b'B',
                    spirv: ImageFormat::$spirv,
                });
            )*

            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

formats! {
    R8_UNORM Unorm [8] R8, RG8_UNORM Unorm [8 8] Rg8, RGBA8_UNORM Unorm [8 8 8 8] Rgba8,
    R8_SNORM Snorm [8] R8Snorm, RG8_SNORM Snorm [8 8] Rg8Snorm, RGBA8_SNORM Snorm [8 8 8 8] Rgba8Snorm,
    R8_UINT Uint [8] R8ui, RG8_UINT Uint [8 8] Rg8ui, RGBA8_UINT Uint [8 8 8 8] Rgba8ui,
    R8_SINT Sint [8] R8i, RG8_SINT Sint [8 8] Rg8i, RGBA8_SINT Sint [8 8 8 8] Rgba8i,
    RGBA8_SRGB Srgb [8 8 8 8] Unknown, BGRA8_SRGB Srgb [8 8 8 8] Unknown, BGRA8_UNORM Unorm [8 8 8 8] Unknown,
    R16_UNORM Unorm [16] R16, RG16_UNORM Unorm [16 16] Rg16, RGBA16_UNORM Unorm [16 16 16 16] Rgba16,
    R16_SNORM Snorm [16] R16Snorm, RG16_SNORM Snorm [16 16] Rg16Snorm, RGBA16_SNORM Snorm [16 16 16 16] Rgba16Snorm,
    R16_UINT Uint [16] R16ui, RG16_UINT Uint [16 16] Rg16ui, RGBA16_UINT Uint [16 16 16 16] Rgba16ui,
    R16_SINT Sint [16] R16i, RG16_SINT Sint [16 16] Rg16i, RGBA16_SINT Sint [16 16 16 16] Rgba16i,
    R16_FLOAT Float [16] R16f, RG16_FLOAT Float [16 16] Rg16f, RGBA16_FLOAT Float [16 16 16 16] Rgba16f,
    R32_UINT Uint [32] R32ui, RG32_UINT Uint [32 32] Rg32ui, RGB32_UINT Uint [32 32 32] Unknown, RGBA32_UINT Uint [32 32 32 32] Rgba32ui,
    R32_SINT Sint [32] R32i, RG32_SINT Sint [32 32] Rg32i, RGB32_SINT Sint [32 32 32] Unknown, RGBA32_SINT Sint [32 32 32 32] Rgba32i,
    R32_FLOAT Float [32] R32f, RG32_FLOAT Float [32 32] Rg32f, RGB32_FLOAT Float [32 32 32] Unknown, RGBA32_FLOAT Float [32 32 32 32] Rgba32f,
    RGB10A2_UNORM Unorm [10 10 10 2] Rgb10A2, RGB10A2_UINT Uint [10 10 10 2] Rgb10a2ui, RG11B10_FLOAT Float [11 11 10] R11fG11fB10f,
    D16_UNORM Unorm [16] Unknown, D32_FLOAT Float [32] Unknown,
}

pub(crate) static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| match code as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => libm::powf((light + 0.055) / 1.055, 2.4),
    })
});

impl Format {
    /// The format that a shader declares, unless that is `Unknown` or has 64-bit components.
    pub fn from_spirv(format: ImageFormat) -> Option<Self> {
        let is_it = |it: &Self| it.0.spirv == format && format != ImageFormat::Unknown;
        Self::ALL.iter().copied().find(is_it)
    }

    /// The bytes in a texel.
    #[inline]
    pub fn bytes(self) -> usize {
        self.0.bytes
    }

    /// Whether a shader sees its components as integers.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.0.encoding, Encoding::Uint | Encoding::Sint)
    }

    /// Whether it holds floats, and not integers or fractions of a fixed range.
    pub fn is_float(self) -> bool {
        self.0.encoding == Encoding::Float
    }

    /// Whether it holds signed integers, or fractions from -1 to 1.
    pub fn is_signed_fixed(self) -> bool {
        matches!(self.0.encoding, Encoding::Sint | Encoding::Snorm)
    }

    /// The bits of each component that it stores, from red to alpha.
    pub fn component_bits(self) -> &'static [u32] {
        self.0.bits
    }

    pub(crate) fn is_one_word(self) -> bool {
        self.0.bits == [32]
    }

    #[inline]
    pub(crate) fn fields(self) -> impl Iterator<Item = Field> {
        let (row, mut end) = (self.0, 0);
        row.bits.iter().enumerate().map(move |(at, &bits)| {
            end += bits;
            Field {
                component: if row.has_blue_first && at < 3 {
                    2 - at
                } else {
                    at
                },
                encoding: match row.encoding {
                    Encoding::Srgb if at == 3 => Encoding::Unorm,
                    encoding => encoding,
                },
                start: end - bits,
                bits,
            }
        })
    }

    /// The word for 1, which is the alpha of a format that has none.
    #[inline]
    pub(crate) fn one(self) -> u32 {
        if self.is_integer() {
            1
        } else {
            1_f32.to_bits()
        }
    }

    /// A texel's components as a shader sees them.
    #[inline]
    pub(crate) fn decode(self, texel: [u32; 4]) -> [u32; 4] {
        let mut words = [0, 0, 0, self.one()];
        for Field {
            component,
            encoding,
            start,
            bits,
        } in self.fields()
        {
            let most = u32::MAX >> (32 - bits);
            let field = texel[start as usize / 32 % 4] >> (start % 32) & most;
            let signed = (field << (32 - bits)).cast_signed() >> (32 - bits);
            words[component] = match encoding {
                Encoding::Srgb => LINEAR_FROM_SRGB[field as usize % 256].to_bits(),
                Encoding::Unorm => (field as f32 / most as f32).to_bits(),
                Encoding::Snorm => (signed as f32 / (most / 2) as f32).max(-1.0).to_bits(),
                Encoding::Sint => signed.cast_unsigned(),
                Encoding::Float if bits < 32 => {
                    f16::from_bits((field << (15 - bits.min(15))) as u16)
                        .to_f32()
                        .to_bits()
                }
                Encoding::Uint | Encoding::Float => field,
            };
        }
        words
    }

    /// The texel that holds a shader's components. An integer that is too large loses its top bits.
    #[inline]
    pub(crate) fn encode(self, words: [u32; 4]) -> [u32; 4] {
        let mut texel = [0; 4];
        for Field {
            component,
            encoding,
            start,
            bits,
        } in self.fields()
        {
            let word = words[component];
            let (most, number) = (u32::MAX >> (32 - bits), f32::from_bits(word));
            let unorm =
                |number: f32| (number.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32;
            let field = match encoding {
                Encoding::Srgb if number > 0.003_130_8 => {
                    unorm(1.055 * libm::powf(number, 1.0 / 2.4) - 0.055)
                }
                Encoding::Srgb => unorm(number * 12.92),
                Encoding::Unorm => unorm(number),
                Encoding::Snorm => {
                    (number.clamp(-1.0, 1.0) * (most / 2) as f32).round_ties_even() as i32 as u32
                }
                Encoding::Float if bits == 16 => f16::from_f32(number).to_bits().into(),
                Encoding::Float if bits < 16 && number < 0.0 => 0,
                Encoding::Float
                    if bits < 16 && number.is_finite() && number > f16::MAX.to_f32() =>
                {
                    u32::from(f16::MAX.to_bits()) >> (15 - bits)
                }
                Encoding::Float if bits < 16 => {
                    u32::from(f16::from_f32(number).to_bits()) >> (15 - bits)
                }
                Encoding::Uint | Encoding::Sint | Encoding::Float => word,
            };
            texel[start as usize / 32 % 4] |= (field & most) << (start % 32);
        }
        texel
    }

    pub(super) fn to_numbers(self, bytes: &[u8]) -> [f64; 4] {
        let mut texel = [0; 4];
        bytemuck::bytes_of_mut(&mut texel)[..bytes.len()].copy_from_slice(bytes);
        self.decode(texel).map(|word| match self.0.encoding {
            Encoding::Uint => word.into(),
            Encoding::Sint => word.cast_signed().into(),
            _ => f32::from_bits(word).into(),
        })
    }

    pub(super) fn write_numbers(self, numbers: [f64; 4], bytes: &mut [u8]) {
        let word = |number: f64| {
            if self.is_integer() {
                number as i64 as u32
            } else {
                (number as f32).to_bits()
            }
        };
        bytes.copy_from_slice(&bytemuck::bytes_of(&self.encode(numbers.map(word)))[..self.bytes()]);
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.name.to_ascii_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_back_the_texels_that_it_decodes() {
        for &format in Format::ALL {
            // No field of these is the lowest signed number or a NaN, which have twins.
            for word in [0, 0x3412_3821, 0x1111_1111] {
                let again = format.encode(format.decode([word; 4]));
                let bytes =
                    |texel| bytemuck::cast::<[u32; 4], [u8; 16]>(texel)[..format.bytes()].to_vec();
                assert_eq!(bytes(again), bytes([word; 4]), "{format}");
            }
        }
    }

    #[test]
    fn known_texels_have_their_values() {
        assert_eq!(
            Format::BGRA8_UNORM.to_numbers(&[255, 0, 0, 0]),
            [0.0, 0.0, 1.0, 0.0]
        );
        assert_eq!(
            Format::RG8_SNORM.to_numbers(&[0x80, 0x7F]),
            [-1.0, 1.0, 0.0, 1.0]
        );
        assert_eq!(
            Format::R16_SINT.to_numbers(&[0xFE, 0xFF]),
            [-2.0, 0.0, 0.0, 1.0]
        );
        let ones = 0x3C0_u32 | 0x3C0 << 11 | 0x1E0 << 22;
        assert_eq!(
            Format::RG11B10_FLOAT.to_numbers(&ones.to_le_bytes()),
            [1.0; 4]
        );
        let mut bytes = [0; 4];
        Format::RG11B10_FLOAT.write_numbers([1e6, f64::INFINITY, 65_520.0, 0.0], &mut bytes);
        assert_eq!(
            Format::RG11B10_FLOAT.to_numbers(&bytes),
            [65_024.0, f64::INFINITY, 64_512.0, 1.0]
        );
        let [grey, .., alpha] = Format::RGBA8_SRGB.to_numbers(&[188, 0, 0, 51]);
        assert!((grey - 0.5029).abs() < 1e-4 && (alpha - 0.2).abs() < 1e-6);
    }
}
