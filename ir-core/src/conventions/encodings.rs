//! The floats that are not IEEE 754 and whose values are understood: bfloat16 and two of 8 bits.
//!
//! None is a [`Scalar`](crate::Scalar), so no code that computes with halves can take one for a half.

use std::fmt;

use crate::{FPEncoding, Module, Opcode, Operand, Type};

/// A sign, an exponent and a fraction, with denormal numbers. A single holds each value exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// The upper half of a single.
    BFloat16,
    /// It has no infinity, and one NaN of each sign.
    E4M3,
    /// The upper byte of a half.
    E5M2,
}

impl Encoding {
    /// The one that SPIR-V names so.
    pub fn named(encoding: FPEncoding) -> Option<Self> {
        match encoding {
            FPEncoding::BFloat16KHR => Some(Self::BFloat16),
            FPEncoding::Float8E4M3EXT => Some(Self::E4M3),
            FPEncoding::Float8E5M2EXT => Some(Self::E5M2),
            _ => None,
        }
    }

    /// That of a scalar type.
    #[inline]
    pub fn of(module: &Module, ty: Type) -> Option<Self> {
        Self::named(encoding_of(module, ty)?)
    }

    /// Its bits in all.
    pub fn width(self) -> u32 {
        match self {
            Self::BFloat16 => 16,
            Self::E4M3 | Self::E5M2 => 8,
        }
    }

    /// The bits of its fraction.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::BFloat16 => 7,
            Self::E4M3 => 3,
            Self::E5M2 => 2,
        }
    }

    /// The exponent of its least normal number.
    pub fn least_exponent(self) -> i32 {
        match self {
            Self::BFloat16 => -126,
            Self::E4M3 => -6,
            Self::E5M2 => -14,
        }
    }

    /// The bits of its greatest number. The next are those of infinity, or else of the NaN.
    pub fn greatest(self) -> u32 {
        match self {
            Self::BFloat16 => 0x7F7F,
            Self::E4M3 => 0x7E,
            Self::E5M2 => 0x7B,
        }
    }

    /// The bits of a quiet NaN.
    pub fn nan(self) -> u32 {
        match self {
            Self::BFloat16 => 0x7FC0,
            Self::E4M3 => 0x7F,
            Self::E5M2 => 0x7E,
        }
    }

    fn sign_bit(self) -> u32 {
        1 << (self.width() - 1)
    }

    /// The value of the lowest [`width`](Self::width) bits.
    pub fn decode(self, bits: u32) -> f32 {
        let (size, fraction_bits) = (bits & (self.sign_bit() - 1), self.fraction_bits());
        let value = if size <= self.greatest() {
            let binade = (size >> fraction_bits).saturating_sub(1);
            let units = size - (binade << fraction_bits);
            (f64::from(units) * self.unit(binade)) as f32
        } else if size == self.greatest() + 1 && self != Self::E4M3 {
            f32::INFINITY
        } else {
            f32::NAN
        };
        match bits & self.sign_bit() {
            0 => value,
            _ => -value,
        }
    }

    /// The bits of the nearest value, or the even one in a tie. What is too large becomes
    /// infinite, or else a NaN.
    pub fn nearest(self, value: f64) -> u32 {
        let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        let size = match exponent {
            _ if value.is_nan() => self.nan(),
            128.. => self.greatest() + 1,
            _ => {
                let binade = (exponent - self.least_exponent()).max(0) as u32;
                let units = (value.abs() / self.unit(binade)).round_ties_even() as u32;
                ((binade << self.fraction_bits()) + units).min(self.greatest() + 1)
            }
        };
        size | (u32::from(value.is_sign_negative()) * self.sign_bit())
    }

    /// The distance between neighbours. Binade 0 has the denormal numbers and the least normal ones.
    fn unit(self, binade: u32) -> f64 {
        let exponent = self.least_exponent() + binade as i32 - self.fraction_bits() as i32;
        f64::from_bits(((exponent + 1023) as u64) << 52)
    }
}

/// A short name, in the style of `f16`.
impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::BFloat16 => "bf16",
            Self::E4M3 => "f8e4m3",
            Self::E5M2 => "f8e5m2",
        })
    }
}

/// The encoding that a scalar float names, whether or not its values are understood.
#[inline]
pub fn encoding_of(module: &Module, ty: Type) -> Option<FPEncoding> {
    match (module.type_opcode(ty), module.type_operands(ty)) {
        (Opcode::TypeFloat, &[_, Operand::Literal(encoding)]) => Some(FPEncoding(encoding)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::Encoding::{self, *};

    fn same(a: f32, b: f32) -> bool {
        a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
    }

    #[test]
    fn values_are_those_of_the_wider_floats_and_of_the_table() {
        for bits in 0..=u16::MAX {
            assert!(same(
                BFloat16.decode(bits.into()),
                bf16::from_bits(bits).into()
            ));
            let upper = f16::from_bits(bits & 0xFF00);
            assert!(same(E5M2.decode((bits >> 8).into()), upper.into()));
        }
        for (bits, value) in [
            (0x80, -0.0),
            (0x01, 1.0 / 512.0),
            (0x07, 7.0 / 512.0),
            (0x08, 1.0 / 64.0),
            (0x38, 1.0),
            (0x78, 256.0),
            (0xFE, -448.0),
            (0x7F, f32::NAN),
        ] {
            assert!(same(E4M3.decode(bits), value), "{bits:#x}");
        }
    }

    #[test]
    fn every_number_and_every_tie_rounds_to_the_nearest_or_even() {
        for encoding in [BFloat16, E4M3, E5M2] {
            let value = |bits| f64::from(encoding.decode(bits));
            for bits in 0..=encoding.greatest() {
                let gap = match bits == encoding.greatest() {
                    true => value(bits) - value(bits - 1),
                    false => value(bits + 1) - value(bits),
                };
                let tie = value(bits) + gap / 2.0;
                let all = [value(bits), tie.next_down(), tie, tie.next_up()];
                let right = [bits, bits, bits + bits % 2, bits + 1];
                assert_eq!(all.map(|it| encoding.nearest(it)), right);
                let negated = right.map(|it| it | encoding.sign_bit());
                assert_eq!(all.map(|it| encoding.nearest(-it)), negated);
            }
        }
        let far = |it: Encoding| [1e30, 1e300, f64::INFINITY, f64::NAN].map(|x| it.nearest(x));
        assert_eq!(far(E4M3), [0x7F; 4]);
        assert_eq!(far(E5M2), [0x7C, 0x7C, 0x7C, 0x7E]);
        assert_eq!(far(BFloat16)[1..], [0x7F80, 0x7F80, 0x7FC0]);
    }
}
