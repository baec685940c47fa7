//! Number literals, whose spelling and size depend on their type.

use std::fmt;

use super::float::FloatFormat;
use crate::FPEncoding;

/// A scalar type that has literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    Integer { width: u32, signed: bool },
    Float(FloatFormat),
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
            _ => return None,
        }))
    }

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(format) => format.width(),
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
        });
        out.push(bits as u32);
        if self.width() > 32 {
            out.push((bits >> 32) as u32);
        }
        Some(())
    }

    /// The literal that parses back to `words`, if there is one.
    pub(super) fn display(self, words: &[u32]) -> Option<impl fmt::Display + use<>> {
        let bits = match (self.width(), words) {
            (..=32, &[low]) => Some(self.extend(low.into())).filter(|&bits| bits as u32 == low),
            (33.., &[low, high]) => {
                Some(u64::from(high) << 32 | u64::from(low)).filter(|&b| self.extend(b) == b)
            }
            _ => None,
        }?;
        Some(fmt::from_fn(move |f| match self {
            Self::Integer { signed: true, .. } => write!(f, "{}", bits as i64),
            Self::Integer { signed: false, .. } => write!(f, "{bits}"),
            Self::Float(format) => format.write(bits, f),
        }))
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            Self::Integer { signed: true, .. } => "signed integer",
            Self::Integer { signed: false, .. } => "unsigned integer",
            Self::Float(_) => "float",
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
