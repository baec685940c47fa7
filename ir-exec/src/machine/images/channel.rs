//! One component of a format, between a texel's bits and a shader's word.

use half::f16;

use super::Arithmetic;
use crate::Format;
use crate::image::{Encoding, Field, LINEAR_FROM_SRGB};

/// The cheapest way from a texel's word to a component's *raw* value, which can be filtered.
#[derive(Clone, Copy, PartialEq)]
enum Coding {
    /// The format lacks the component, so it is this word.
    Absent(u32),
    Whole,
    Uint,
    Sint,
    /// Its raw value is the field where it lies, which saves a shift.
    Unorm,
    /// The same at the top of a word, where it would be negative. Its raw value is the field.
    TopUnorm,
    Snorm,
    Srgb,
    Half,
    /// A half with no sign, and fewer bits.
    SmallFloat,
}

#[derive(Clone, Copy)]
pub(crate) struct Channel {
    coding: Coding,
    /// Which word of a texel holds it, and where.
    word: usize,
    shift: u32,
    bits: u32,
    /// The field with all bits set.
    most: u32,
    /// What takes a raw value to a fraction, as a float and what that leaves over. Their two
    /// products round as a division would.
    pub(crate) scale: Option<[f32; 2]>,
}

/// From a code above 10 to its light, within a sixteenth of a step, and exact at 255.
const SRGB_DECODING: [f32; 5] = [
    -2.598_454_4e-11,
    3.110_560_7e-8,
    8.695_023e-6,
    1.083_224_4e-4,
    1.079_320_4e-3,
];

/// From the fourth root of light to its encoding, within a five-hundredth of a step.
const SRGB_ENCODING: [f32; 6] = [
    -0.065_833_33,
    0.282_879_44,
    -0.570_206_9,
    1.251_643_7,
    0.162_940_82,
    -0.061_423_77,
];

/// The highest power is first.
#[cfg_attr(optimized, inline(always))]
fn polynomial<V: Arithmetic, const TERMS: usize>(x: V, factors: [f32; TERMS]) -> V {
    let mut sum = V::float(factors[0]);
    for &factor in &factors[1..] {
        sum = sum.fma(x, V::float(factor));
    }
    sum
}

impl Channel {
    pub(crate) fn all_of(format: Format) -> [Self; 4] {
        let absent = |word| Self {
            coding: Coding::Absent(word),
            word: 0,
            shift: 0,
            bits: 0,
            most: 0,
            scale: None,
        };
        let mut channels = [0, 0, 0, format.one()].map(absent);
        for field in format.fields() {
            channels[field.component] = Self::of(field);
        }
        channels
    }

    fn of(
        Field {
            encoding,
            start,
            bits,
            ..
        }: Field,
    ) -> Self {
        let (shift, most) = (start % 32, u32::MAX >> (32 - bits));
        let (coding, white) = match encoding {
            _ if bits == 32 => (Coding::Whole, None),
            Encoding::Uint => (Coding::Uint, None),
            Encoding::Sint => (Coding::Sint, None),
            Encoding::Unorm if shift + bits < 32 => (Coding::Unorm, Some(most << shift)),
            Encoding::Unorm => (Coding::TopUnorm, Some(most)),
            Encoding::Snorm => (Coding::Snorm, Some(most / 2)),
            Encoding::Srgb => (Coding::Srgb, None),
            Encoding::Float if bits == 16 => (Coding::Half, None),
            Encoding::Float => (Coding::SmallFloat, None),
        };
        let scale = white.map(|white| 1.0 / f64::from(white));
        let scale = scale.map(|scale| [scale as f32, (scale - f64::from(scale as f32)) as f32]);
        Self {
            coding,
            word: start as usize / 32,
            shift,
            bits,
            most,
            scale,
        }
    }

    /// Its value, if that is the same in every texel.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn constant(&self) -> Option<u32> {
        match self.coding {
            Coding::Absent(word) => Some(word),
            _ => None,
        }
    }

    /// Whether it can be infinite.
    #[inline]
    pub(crate) fn is_float(&self) -> bool {
        matches!(
            self.coding,
            Coding::Whole | Coding::Half | Coding::SmallFloat
        )
    }

    #[inline]
    pub(crate) fn is_unorm(&self) -> bool {
        matches!(self.coding, Coding::Unorm | Coding::TopUnorm)
    }

    /// Its raw value in each of some texels. One texel alone is decoded exactly.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn raw<V: Arithmetic, const WORDS: usize, const TAPS: usize>(
        &self,
        texels: &[[V; WORDS]; TAPS],
    ) -> [V; TAPS] {
        let Self {
            shift, bits, most, ..
        } = *self;
        let mut values = [V::splat(0); TAPS];
        macro_rules! each {
            (|$word:ident| $value:expr) => {
                for tap in 0..TAPS {
                    let $word = texels[tap][self.word % WORDS];
                    values[tap] = $value;
                }
            };
        }
        macro_rules! signed {
            ($word:ident) => {
                ($word << (32 - shift - bits)).signed_shr(V::splat(32 - bits))
            };
        }
        match self.coding {
            Coding::Absent(word) => values = [V::splat(word); TAPS],
            Coding::Whole => each!(|word| word),
            Coding::Uint => each!(|word| word >> shift & most),
            Coding::Sint => each!(|word| signed!(word)),
            Coding::Unorm => each!(|word| (word & most << shift).signed_to_float()),
            Coding::TopUnorm => each!(|word| (word >> shift).signed_to_float()),
            Coding::Snorm => {
                let least = V::splat((most / 2).wrapping_neg());
                each!(|word| signed!(word).signed_max(least).signed_to_float());
            }
            Coding::Srgb if TAPS == 1 => {
                each!(|word| (word >> shift).look_up_byte(&LINEAR_FROM_SRGB))
            }
            Coding::Srgb => each!(|word| {
                // The code stays where it lies, and the factors make up for that exactly.
                let (code, step) = (
                    (word & 255 << shift).signed_to_float(),
                    f32::from_bits((127 - shift) << 23),
                );
                let [a, b, c, d, e] = SRGB_DECODING;
                let square = step * step;
                let factors = [
                    a * square * square,
                    b * square * step,
                    c * square,
                    d * step,
                    e,
                ];
                let dark = code.fmul(V::float(1.0 / 255.0 / 12.92 * step));
                code.fless(V::float((11 << shift) as f32))
                    .select(dark, polynomial(code, factors))
            }),
            Coding::Half if shift == 0 => each!(|word| word.half_to_float()),
            Coding::Half => each!(|word| (word >> 16).half_to_float()),
            Coding::SmallFloat => {
                each!(|word| ((word >> shift & most) << (15 - bits)).half_to_float())
            }
        }
        values
    }

    /// What a shader sees for a raw value, or for a mix of them.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn scaled<V: Arithmetic>(raw: V, scale: Option<[f32; 2]>) -> V {
        match scale {
            Some([scale, rest]) => raw.fma(V::float(scale), raw.fmul(V::float(rest))),
            None => raw,
        }
    }

    /// Adds its field to a texel. An integer that is too large loses its top bits.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn encode<V: Arithmetic, const WORDS: usize>(
        &self,
        value: V,
        texel: &mut [V; WORDS],
    ) {
        let (zero, one) = (V::splat(0), V::float(1.0));
        let fraction = value.fmax(zero).fmin(one);
        let field = match self.coding {
            Coding::Absent(_) => return,
            Coding::Whole | Coding::Uint | Coding::Sint => value,
            Coding::Unorm | Coding::TopUnorm => nearest_step(fraction, self.most),
            Coding::Snorm => {
                let number = value & value.fequals(value);
                nearest_step(number.fmax(V::float(-1.0)).fmin(one), self.most / 2)
            }
            Coding::Srgb => {
                let light = polynomial(fraction.sqrt().sqrt(), SRGB_ENCODING);
                let dark = fraction.fmul(V::float(12.92));
                nearest_step(
                    V::float(0.003_130_8).fless(fraction).select(light, dark),
                    self.most,
                )
            }
            Coding::Half => value.float_to_half(),
            Coding::SmallFloat => {
                // What is finite stays so.
                let held = value
                    .fequals(V::float(f32::INFINITY))
                    .select(value, V::float(f16::MAX.to_f32_const()).fmin(value));
                held.float_to_half() >> (15 - self.bits) & !value.fless(zero)
            }
        };
        let placed = (field & self.most) << self.shift;
        for (at, word) in texel.iter_mut().enumerate() {
            if at == self.word % WORDS {
                *word = *word | placed;
            }
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn nearest_step<V: Arithmetic>(fraction: V, steps: u32) -> V {
    fraction
        .fmul(V::float(steps as f32))
        .round_to_even()
        .float_to_signed()
}
