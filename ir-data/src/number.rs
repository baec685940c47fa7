//! The numbers that a buffer holds, and their types.

use std::fmt;
use std::str::FromStr;

use half::f16;
use ir_core::conventions::Encoding;
use ir_core::{Opcode, Scalar, ScalarKind};
use ir_passes::fold_scalar;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Family {
    Unsigned,
    Signed,
    Encoded(Encoding),
    Half,
    Single,
    Double,
}

/// The type of one number in memory. It prints as its name, such as `f32`, and parses from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumberType(&'static Row);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Row {
    name: &'static str,
    family: Family,
    bytes: usize,
}

macro_rules! number_types {
    ($($constant:ident $name:literal $bytes:literal $family:expr,)*) => {
        impl NumberType {
            $(
                #[doc = concat!("`", $name, "`")]
                pub const $constant: Self = Self(&Row {
                    name: $name,
                    family: $family,
                    bytes: $bytes,
                });
            )*

            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

number_types! {
    U8 "u8" 1 Family::Unsigned,
    U16 "u16" 2 Family::Unsigned,
    U32 "u32" 4 Family::Unsigned,
    U64 "u64" 8 Family::Unsigned,
    I8 "i8" 1 Family::Signed,
    I16 "i16" 2 Family::Signed,
    I32 "i32" 4 Family::Signed,
    I64 "i64" 8 Family::Signed,
    F16 "f16" 2 Family::Half,
    F32 "f32" 4 Family::Single,
    F64 "f64" 8 Family::Double,
    BF16 "bf16" 2 Family::Encoded(Encoding::BFloat16),
    F8E4M3 "f8e4m3" 1 Family::Encoded(Encoding::E4M3),
    F8E5M2 "f8e5m2" 1 Family::Encoded(Encoding::E5M2),
}

impl NumberType {
    /// The type of a scalar in a buffer, where a `bool` is a `u32`.
    pub fn of(scalar: Scalar) -> Option<Self> {
        match scalar.kind {
            ScalarKind::Bool => Some(Self::U32),
            _ => scalar.to_string().parse().ok(),
        }
    }

    pub(crate) fn encoded(encoding: Encoding) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|it| it.0.family == Family::Encoded(encoding))
    }

    /// The bytes that it takes.
    pub fn bytes(self) -> usize {
        self.0.bytes
    }

    /// Whether it is a float.
    pub fn is_float(self) -> bool {
        !matches!(self.0.family, Family::Unsigned | Family::Signed)
    }

    /// Whether it has negative numbers.
    pub fn is_signed(self) -> bool {
        self.0.family != Family::Unsigned
    }

    /// The number at the start of some little-endian bytes.
    ///
    /// # Panics
    ///
    /// If there are too few.
    pub fn read(self, bytes: &[u8]) -> Number {
        let own = bytes[..self.bytes()].iter();
        let bits = own.rfold(0, |bits, &it| bits << 8 | u64::from(it));
        Number { ty: self, bits }
    }

    /// Its number that is nearest to a value. An integer stops at the ends of its range, and a
    /// float that is too large is not finite.
    pub fn nearest(self, value: f64) -> Number {
        let bits = match self.0.family {
            Family::Encoded(encoding) => encoding.nearest(value).into(),
            Family::Half => nearest_half(value),
            Family::Single => (value as f32).to_bits().into(),
            Family::Double => value.to_bits(),
            _ => return self.clamped(value.round_ties_even() as i128),
        };
        Number { ty: self, bits }
    }

    /// The integer of this type that is nearest to a value.
    pub(crate) fn clamped(self, value: i128) -> Number {
        let count = 1_i128 << (8 * self.bytes());
        let least = if self.is_signed() { -count / 2 } else { 0 };
        let bits = (value.clamp(least, least + count - 1) & (count - 1)) as u64;
        Number { ty: self, bits }
    }

    /// A number as this type, unless it is out of range or an integer would lose a fraction.
    pub(crate) fn fit(self, number: Number) -> Option<Number> {
        if number.ty == self {
            return Some(number);
        }
        let value = number.to_f64();
        if self.is_float() {
            let near = self.nearest(value);
            let is_kept = match value.is_infinite() {
                true => near.to_f64() == value,
                false => near.to_f64().is_finite() == value.is_finite(),
            };
            return is_kept.then_some(near);
        }
        // Many programs write a whole number as `1.0`. A larger one may have been rounded.
        let is_whole = value.fract() == 0.0 && value.abs() < (1_u64 << 53) as f64;
        let integer = number.to_integer().or(is_whole.then_some(value as i128))?;
        Some(self.clamped(integer)).filter(|it| it.to_integer() == Some(integer))
    }
}

/// `f16::from_f64` rounds twice on some processors.
fn nearest_half(value: f64) -> u64 {
    let [double, half] = [64, 16].map(|width| Scalar {
        width,
        ..Scalar::F32
    });
    let folded = fold_scalar(Opcode::FConvert.into(), double, half, &[value.to_bits()]);
    folded.unwrap_or_else(|| f16::from_f64(value).to_bits().into())
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name)
    }
}

impl FromStr for NumberType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|it| it.0.name == text);
        found.copied().ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|it| it.0.name)).join(", ");
            Error::new(format_args!("{text:?} is none of the types {names}"))
        })
    }
}

/// A number with its type. Two are equal if their types and bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    ty: NumberType,
    bits: u64,
}

impl Number {
    /// Its type.
    pub fn ty(self) -> NumberType {
        self.ty
    }

    /// Its bits, zero-extended.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Its value, which is exact but for a large 64-bit integer.
    pub fn to_f64(self) -> f64 {
        match self.ty.0.family {
            Family::Unsigned => self.bits as f64,
            Family::Signed => self.sign_extended() as f64,
            Family::Encoded(encoding) => encoding.decode(self.bits as u32).into(),
            Family::Half => f16::from_bits(self.bits as u16).into(),
            Family::Single => f32::from_bits(self.bits as u32).into(),
            Family::Double => f64::from_bits(self.bits),
        }
    }

    /// Its value, if its type is an integer.
    pub fn to_integer(self) -> Option<i128> {
        match self.ty.0.family {
            Family::Unsigned => Some(self.bits.into()),
            Family::Signed => Some(self.sign_extended().into()),
            _ => None,
        }
    }

    /// Puts it at the start of some bytes, little-endian.
    ///
    /// # Panics
    ///
    /// If there are too few.
    pub fn write(self, bytes: &mut [u8]) {
        let len = self.ty.bytes();
        bytes[..len].copy_from_slice(&self.bits.to_le_bytes()[..len]);
    }

    fn sign_extended(self) -> i64 {
        let spare = 64 - 8 * self.ty.bytes();
        (self.bits << spare) as i64 >> spare
    }

    /// A float's place among those of its type, so that neighbours are one apart.
    pub(crate) fn rank(self) -> i128 {
        let sign = 1 << (8 * self.ty.bytes() - 1);
        let magnitude = i128::from(self.bits & (sign - 1));
        if self.bits & sign == 0 {
            magnitude
        } else {
            -magnitude
        }
    }
}

macro_rules! from_rust {
    ($($rust:ty: $ty:ident),*) => {$(
        impl From<$rust> for Number {
            fn from(value: $rust) -> Self {
                NumberType::$ty.read(&value.to_le_bytes())
            }
        }
    )*};
}

from_rust!(u32: U32, u64: U64, i32: I32, i64: I64, f32: F32, f64: F64);

/// The shortest digits for its own width: 0.1, and not 0.10000000149.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_integer() {
            Some(integer) => integer.fmt(f),
            None if self.ty == NumberType::F64 => write!(f, "{:?}", self.to_f64()),
            None => write!(f, "{:?}", self.to_f64() as f32),
        }
    }
}
