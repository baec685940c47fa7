//! Floating-point literals of every width, to and from their bits.
//!
//! As in `spirv-as`, a hexadecimal literal with the exponent one above the largest finite one spells
//! an infinity or a NaN, digits that do not fit are dropped, and a decimal literal of fewer than 32
//! bits is first rounded to an `f32`.

use std::fmt;

/// A binary format with a sign bit, then the exponent, then the fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FloatFormat {
    exponent_bits: u32,
    fraction_bits: u32,
}

/// `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Magnitude {
    significand: u64,
    exponent: i64,
}

impl FloatFormat {
    pub(super) const F64: Self = Self::new(11, 52);
    pub(super) const F32: Self = Self::new(8, 23);
    pub(super) const F16: Self = Self::new(5, 10);
    pub(super) const BF16: Self = Self::new(8, 7);
    pub(super) const E5M2: Self = Self::new(5, 2);
    pub(super) const E4M3: Self = Self::new(4, 3);
    pub(super) const E3M2: Self = Self::new(3, 2);
    pub(super) const E2M3: Self = Self::new(2, 3);
    pub(super) const E2M1: Self = Self::new(2, 1);

    const fn new(exponent_bits: u32, fraction_bits: u32) -> Self {
        Self {
            exponent_bits,
            fraction_bits,
        }
    }

    pub(super) fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    fn top_exponent(self) -> i64 {
        (1 << self.exponent_bits) - 1
    }

    fn bias(self) -> i64 {
        self.top_exponent() / 2
    }

    /// The lowest bits, with no sign, that are not a finite number.
    fn first_non_finite(self) -> u64 {
        match self {
            // These have no infinity. The first has one NaN, and the others none.
            Self::E4M3 => self.sign_bit() - 1,
            Self::E3M2 | Self::E2M3 | Self::E2M1 => self.sign_bit(),
            _ => (self.top_exponent() as u64) << self.fraction_bits,
        }
    }

    fn unpack(self, unsigned: u64) -> Magnitude {
        let biased = (unsigned >> self.fraction_bits) as i64;
        let fraction = unsigned & ((1 << self.fraction_bits) - 1);
        Magnitude {
            significand: u64::from(biased != 0) << self.fraction_bits | fraction,
            exponent: biased.max(1) - self.bias() - i64::from(self.fraction_bits),
        }
    }

    /// Rounds toward zero. `None` if the exponent does not fit.
    fn pack(self, magnitude: Magnitude) -> Option<u64> {
        let Some(top_bit) = magnitude.significand.checked_ilog2() else {
            return Some(0);
        };
        let aligned = magnitude.significand << (63 - top_bit) >> (63 - self.fraction_bits);
        match magnitude.exponent + i64::from(top_bit) + self.bias() {
            biased if biased > self.top_exponent() => None,
            // The leading one of `aligned` adds the last 1 to the exponent.
            biased @ 1.. => Some(((biased as u64 - 1) << self.fraction_bits) + aligned),
            biased => Some(aligned >> (1 - biased).min(63)),
        }
    }

    /// The bits of a literal, or `None` if it is not one or is too large.
    pub(super) fn parse(self, text: &str) -> Option<u64> {
        let (negative, digits) = super::number::split_sign(text);
        let unsigned = match super::number::strip_hex_prefix(digits) {
            Some(hex) => {
                let infinity = (self.exponent_bits > 4).then(|| self.first_non_finite());
                self.pack(parse_hex(hex)?).or(infinity)?
            }
            None => self.parse_decimal(digits)?,
        };
        Some(if negative {
            self.sign_bit() | unsigned
        } else {
            unsigned
        })
    }

    fn parse_decimal(self, digits: &str) -> Option<u64> {
        // Rust would also take a second sign, `inf` and `nan`.
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let unsigned = match self {
            Self::F64 => digits.parse::<f64>().ok()?.to_bits(),
            _ => self.pack(Self::F32.unpack(digits.parse::<f32>().ok()?.to_bits().into()))?,
        };
        (unsigned < self.first_non_finite()).then_some(unsigned)
    }

    /// A literal that parses back to `bits`: decimal, or hexadecimal at the ends of the range.
    pub(super) fn write(self, bits: u64, f: &mut impl fmt::Write) -> fmt::Result {
        let unsigned = bits & !self.sign_bit();
        if unsigned != bits {
            f.write_char('-')?;
        }
        let magnitude = self.unpack(unsigned);
        // The choice also keeps clear of what `spirv-as` misreads in the narrowest formats: the
        // top exponent in decimal, and the lowest subnormal in hexadecimal.
        let is_hex = match (unsigned >> self.fraction_bits) as i64 {
            0 => unsigned != 0 && self.exponent_bits >= Self::F32.exponent_bits,
            biased => biased == self.top_exponent(),
        };
        if is_hex {
            let top_bit = magnitude.significand.ilog2();
            let fraction = format!("{:016x}", magnitude.significand << (63 - top_bit) << 1);
            let fraction = fraction.trim_end_matches('0');
            let point = if fraction.is_empty() { "" } else { "." };
            let exponent = magnitude.exponent + i64::from(top_bit);
            return write!(f, "0x1{point}{fraction}p{exponent:+}");
        }
        match Self::F32.pack(magnitude) {
            Some(single) if self != Self::F64 => write!(f, "{:?}", f32::from_bits(single as u32)),
            _ => write!(f, "{:?}", f64::from_bits(unsigned)),
        }
    }
}

/// Reads what follows `0x` in `0x1.8p+3`.
fn parse_hex(text: &str) -> Option<Magnitude> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut magnitude = Magnitude {
        significand: 0,
        exponent: i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64,
    };
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if magnitude.significand >> 60 == 0 {
            magnitude.significand = magnitude.significand << 4 | digit;
        } else {
            magnitude.exponent += 4;
        }
    }
    Some(magnitude)
}

#[cfg(test)]
mod tests {
    use super::FloatFormat as F;

    #[test]
    fn literals_have_the_bits_that_spirv_as_gives() {
        let cases = [
            (F::F16, "0.3", Some(0x34cc)),
            (F::F16, "65519", Some(0x7bff)),
            (F::F16, "65536", None),
            (F::F16, "1e-7", Some(1)),
            (F::F16, "-0", Some(0x8000)),
            (F::F16, "0x1.8p+16", Some(0x7e00)),
            (F::F16, "0x1.8p+17", Some(0x7c00)),
            (F::F32, "0x1.ffffffp0", Some(0x3fff_ffff)),
            (F::F32, "0x1p-149", Some(1)),
            (F::F32, "0x1.8p-150", Some(0)),
            (F::F32, "0x.8p1", Some(0x3f80_0000)),
            (F::F32, "1e39", None),
            (F::F32, "inf", None),
            (F::F32, "--1", None),
            (F::F32, "0x3f800000", None),
            (F::F64, "0.1", Some(0x3fb9_9999_9999_999a)),
            (F::BF16, "0.3", Some(0x3e99)),
            (F::E4M3, "448", Some(0x7e)),
            (F::E4M3, "480", None),
            (F::E4M3, "0x1.ep+8", Some(0x7f)),
            (F::E3M2, "28", Some(0x1f)),
            (F::E2M3, "-0.3", Some(0x22)),
            (F::E2M1, "6", Some(7)),
            (F::E5M2, "0.37", Some(0x35)),
        ];
        for (format, text, bits) in cases {
            assert_eq!(format.parse(text), bits, "{text} as {format:?}");
        }
    }

    #[test]
    fn written_literals_keep_their_bits() {
        for format in [
            F::E2M1,
            F::E2M3,
            F::E3M2,
            F::E4M3,
            F::E5M2,
            F::F16,
            F::BF16,
            F::F32,
            F::F64,
        ] {
            // Every narrow value, and every sign and exponent of the wide ones with several tails.
            let low_bits = format.width().saturating_sub(16);
            let low_mask = (1 << low_bits) - 1;
            for high in 0..1u64 << (format.width() - low_bits) {
                for low in [0, 1, high.wrapping_mul(0x9e37_79b9_7f4a_7c15)] {
                    let bits = high << low_bits | low & low_mask;
                    let mut text = String::new();
                    format.write(bits, &mut text).unwrap();
                    assert_eq!(format.parse(&text), Some(bits), "{text} as {format:?}");
                }
            }
        }
    }
}
