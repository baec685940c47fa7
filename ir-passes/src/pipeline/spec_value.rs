//! Values for specialization constants, which take their type from the constant that they set.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use ir_core::conventions::Encoding;
use ir_core::{Opcode, Scalar, ScalarKind};

use crate::{Error, ErrorKind, fold_scalar};

/// A value for a specialization constant, made from a Rust `bool` or number, or parsed.
///
/// | text | sets |
/// | --- | --- |
/// | `true`, `false` | A bool |
/// | `-3` | An integer that can hold it, or a float. `0` and `1` also set a bool |
/// | `0.5`, `1e-3`, `inf` | A float, to the nearest that it has |
/// | `0x3f800000` | The bits of any constant that is wide enough |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpecValue(Number);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Bool(bool),
    Int(i128),
    /// Text is rounded to each width on its own, since rounding twice can give another float.
    Float(f32, f64),
    Bits(u64),
}

impl SpecValue {
    /// A constant's raw bits, as `VkSpecializationInfo` holds them.
    pub const fn from_bits(bits: u64) -> Self {
        Self(Number::Bits(bits))
    }

    /// Its bits as a `ty`, or `None` if it does not fit.
    pub(super) fn encode(self, ty: Scalar) -> Option<u64> {
        let fits = |value: i128, back: i128| (value == back).then_some(ty.truncate(value as u64));
        match (self.0, ty.kind) {
            (Number::Bool(value), ScalarKind::Bool) => Some(value.into()),
            (Number::Int(value @ (0 | 1)), ScalarKind::Bool) => Some(value as u64),
            (Number::Bits(bits @ (0 | 1)), ScalarKind::Bool) => Some(bits),
            (Number::Bool(_), _) | (_, ScalarKind::Bool) => None,
            (Number::Bits(bits), _) => fits(bits.into(), ty.truncate(bits).into()),
            (Number::Int(value), ScalarKind::Uint) => fits(value, ty.truncate(value as u64).into()),
            (Number::Int(value), ScalarKind::Sint) => {
                fits(value, ty.sign_extend(ty.truncate(value as u64)).into())
            }
            (Number::Int(value), ScalarKind::Float) => encode_float(value as f32, value as f64, ty),
            (Number::Float(single, double), ScalarKind::Float) => encode_float(single, double, ty),
            (Number::Float(..), ScalarKind::Sint | ScalarKind::Uint) => None,
        }
    }

    /// The same, for a float that is not IEEE 754.
    pub(super) fn encode_as(self, encoding: Encoding) -> Option<u32> {
        let value = match self.0 {
            Number::Bool(_) => return None,
            Number::Bits(bits) => return (bits >> encoding.width() == 0).then_some(bits as u32),
            Number::Int(value) => value as f64,
            Number::Float(_, double) => double,
        };
        let bits = encoding.nearest(value);
        let back = encoding.decode(bits);
        (back.is_finite() == value.is_finite() && back.is_nan() == value.is_nan()).then_some(bits)
    }
}

fn encode_float(single: f32, double: f64, ty: Scalar) -> Option<u64> {
    let bits = match ty.width {
        32 => single.to_bits().into(),
        _ => {
            let from = Scalar { width: 64, ..ty };
            fold_scalar(Opcode::FConvert.into(), from, ty, &[double.to_bits()])?
        }
    };
    let is_infinite = fold_scalar(Opcode::IsInf.into(), ty, Scalar::BOOL, &[bits])? != 0;
    (is_infinite == double.is_infinite()).then_some(bits)
}

macro_rules! from_rust {
    ($($($rust:ty),+ => $make:expr;)*) => {$($(
        impl From<$rust> for SpecValue {
            fn from(value: $rust) -> Self {
                Self($make(value.into()))
            }
        }
    )+)*};
}

from_rust! {
    bool => Number::Bool;
    i32, u32, i64, u64 => Number::Int;
    f32, f64 => |double: f64| Number::Float(double as f32, double);
}

impl FromStr for SpecValue {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_ascii_lowercase();
        let bits = || u64::from_str_radix(lower.strip_prefix("0x")?, 16).ok();
        // As an integer, `-0` would lose the sign that a float keeps.
        let int = || lower.parse().ok().filter(|_| lower != "-0");
        let float = || {
            let (single, double): (f32, f64) = (lower.parse().ok()?, lower.parse().ok()?);
            (!double.is_infinite() || lower.contains("inf"))
                .then_some(Number::Float(single, double))
        };
        let number = (lower.parse().ok().map(Number::Bool))
            .or_else(|| bits().map(Number::Bits))
            .or_else(|| int().map(Number::Int))
            .or_else(float);
        number.map(Self).ok_or_else(|| {
            ErrorKind::Syntax.because(format_args!("{text:?} is not true, false or a number"))
        })
    }
}

impl fmt::Display for SpecValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Number::Bool(value) => value.fmt(f),
            Number::Int(value) => value.fmt(f),
            Number::Float(_, double) => write!(f, "{double:?}"),
            Number::Bits(bits) => write!(f, "{bits:#x}"),
        }
    }
}

/// Values for specialization constants, by their `SpecId`. It parses from `ID=VALUE,ID=VALUE`.
///
/// ```
/// use ir_passes::SpecValues;
///
/// let mut values = SpecValues::new();
/// values.set(0, 64).set(3, true);
/// assert_eq!(values, "0=64,3=true".parse()?);
/// # Ok::<(), ir_passes::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpecValues(BTreeMap<u32, SpecValue>);

impl SpecValues {
    /// No values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a constant a value, in place of any that it has here.
    pub fn set(&mut self, id: u32, value: impl Into<SpecValue>) -> &mut Self {
        self.0.insert(id, value.into());
        self
    }

    /// The value for a constant, if there is one.
    pub fn get(&self, id: u32) -> Option<SpecValue> {
        self.0.get(&id).copied()
    }

    /// Each id with its value, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, SpecValue)> + '_ {
        self.0.iter().map(|(&id, &value)| (id, value))
    }
}

/// Of two values for one id, the later counts.
impl<V: Into<SpecValue>> FromIterator<(u32, V)> for SpecValues {
    fn from_iter<I: IntoIterator<Item = (u32, V)>>(pairs: I) -> Self {
        let mut values = Self::new();
        for (id, value) in pairs {
            values.set(id, value);
        }
        values
    }
}

impl FromStr for SpecValues {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = |pair: &str| {
            let halves = pair.split_once('=');
            let halves = halves.and_then(|(id, value)| Some((id.trim().parse().ok()?, value)));
            let (id, value) = halves.ok_or_else(|| {
                let message = format!("{pair:?} is not ID=VALUE, where ID is a constant's SpecId");
                ErrorKind::Syntax.because(message)
            })?;
            Ok((id, value.parse::<SpecValue>()?))
        };
        text.split(',').map(parse).collect()
    }
}
