//! Number literals, whose spelling and size depend on their type.

use std::fmt;

use super::float::FloatFormat;
use crate::FPEncoding;

/// A scalar type that has literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    Integer {
        width: u32,
        signed: bool,
    },
    Float(FloatFormat),
    /// Eight bits of exponent alone: a power of two.
    E8M0,
    /// Eight bits that count 64ths, with a sign.
    MxInt8,
}

impl NumberType {
    pub(super) const U32: Self = Self::Integer {
        width: 32,
        signed: false,
    };
    pub(super) const I32: Self = Self::Integer {
        width: 32,
        signed: true,
    };
    pub(super) const F32: Self = Self::Float(FloatFormat::F32);

    pub(crate) fn integer(width: u32, signed: bool) -> Option<Self> {
        (1..=64)
            .contains(&width)
            .then_some(Self::Integer { width, signed })
    }

    pub(crate) fn float(width: u32, encoding: Option<u32>) -> Option<Self> {
        Some(Self::Float(match (width, encoding.map(FPEncoding)) {
            (16, None) => FloatFormat::F16,
            (32, None) => FloatFormat::F32,
            (64, None) => FloatFormat::F64,
            (16, Some(FPEncoding::BFloat16KHR)) => FloatFormat::BF16,
            (8, Some(FPEncoding::Float8E4M3EXT)) => FloatFormat::E4M3,
            (8, Some(FPEncoding::Float8E5M2EXT)) => FloatFormat::E5M2,
            (6, Some(FPEncoding::Float6E3M2EXT)) => FloatFormat::E3M2,
            (6, Some(FPEncoding::Float6E2M3EXT)) => FloatFormat::E2M3,
            (4, Some(FPEncoding::Float4E2M1EXT)) => FloatFormat::E2M1,
            (8, Some(FPEncoding::Float8UnsignedE8M0EXT)) => return Some(Self::E8M0),
            (8, Some(FPEncoding::MXInt8EXT)) => return Some(Self::MxInt8),
            _ => return None,
        }))
    }

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(format) => format.width(),
            Self::E8M0 | Self::MxInt8 => 8,
        }
    }

    /// The value of a byte in one of the two encodings whose literals must be exact.
    fn exact_value(self, byte: u8) -> Option<f64> {
        match self {
            Self::E8M0 if byte != u8::MAX => Some(2f64.powi(i32::from(byte) - 127)),
            Self::MxInt8 => Some(f64::from(byte as i8) / 64.0),
            _ => None,
        }
    }

    /// The low `width` bits, extended as a literal's words must be: by the sign of a signed
    /// integer, else by zeros.
    fn extend(self, bits: u64) -> u64 {
        let unused = 64 - self.width();
        match self {
            Self::Integer { signed: true, .. } => ((bits << unused) as i64 >> unused) as u64,
            _ => bits << unused >> unused,
        }
    }

    /// Appends the words of a literal. `None` if it is not one of this type.
    pub(super) fn parse(self, text: &str, out: &mut Vec<u32>) -> Option<()> {
        let bits = self.extend(match self {
            Self::Integer { width, signed } => parse_integer(text, width, signed)?,
            Self::Float(format) => format.parse(text)?,
            Self::E8M0 | Self::MxInt8 => {
                let value = f64::from_bits(FloatFormat::F64.parse(text)?);
                (0..=u8::MAX)
                    .find(|&byte| self.exact_value(byte) == Some(value))?
                    .into()
            }
        });
        out.push(bits as u32);
        if self.width() > 32 {
            out.push((bits >> 32) as u32);
        }
        Some(())
    }

    /// The literal that parses back to `words`, if there is one.
    pub(super) fn spell(self, words: &[u32]) -> Option<String> {
        let bits = match (self.width(), words) {
            (..=32, &[low]) => Some(self.extend(low.into())).filter(|&bits| bits as u32 == low),
            (33.., &[low, high]) => {
                Some(u64::from(high) << 32 | u64::from(low)).filter(|&b| self.extend(b) == b)
            }
            _ => None,
        }?;
        Some(match self {
            Self::Integer { signed: true, .. } => (bits as i64).to_string(),
            Self::Integer { signed: false, .. } => bits.to_string(),
            Self::Float(format) => fmt::from_fn(|f| format.write(bits, f)).to_string(),
            Self::E8M0 | Self::MxInt8 => format!("{:?}", self.exact_value(bits as u8)?),
        })
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            Self::Integer { signed: true, .. } => "signed integer",
            Self::Integer { signed: false, .. } => "unsigned integer",
            Self::Float(_) | Self::E8M0 | Self::MxInt8 => "float",
        };
        write!(f, "{}-bit {kind}", self.width())
    }
}

pub(super) fn split_sign(text: &str) -> (bool, &str) {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    (text.starts_with('-'), digits)
}

pub(super) fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Reads an integer as C does: a leading zero means octal. Hexadecimal may set a sign bit.
fn parse_integer(text: &str, width: u32, signed: bool) -> Option<u64> {
    let (negative, digits) = split_sign(text);
    let (digits, radix) = match strip_hex_prefix(digits) {
        Some(hex) => (hex, 16),
        None if digits.starts_with('0') => (digits, 8),
        None => (digits, 10),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    let sign_bit = 1 << (width - 1);
    let fits = match (negative, signed) {
        (true, signed) => signed && magnitude <= sign_bit,
        (false, true) if radix != 16 => magnitude < sign_bit,
        (false, _) => magnitude / 2 < sign_bit,
    };
    fits.then_some(if negative {
        magnitude.wrapping_neg()
    } else {
        magnitude
    })
}
