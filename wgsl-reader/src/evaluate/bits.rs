//! `bitcast`, and the builtins that pack numbers into a `u32` or unpack them.

use half::f16;
use wgsl_lang::{BuiltinFunction, Scalar};

use super::floats::Float;
use super::integers::Integer;
use super::{Evaluator, Fault, Outcome, shape};
use crate::constants::{Constant, Number};
use crate::types::Type;

/// How each number is held in its share of the bits.
#[derive(Clone, Copy)]
enum Encoding {
    /// As a value of the type is, in as many low bits as there are.
    Plain(Scalar),
    /// As `Plain`, after it is clamped to what the bits can hold.
    Clamped(Scalar),
    SignedNormal,
    UnsignedNormal,
}

impl Encoding {
    fn of(function: BuiltinFunction) -> Result<Self, Fault> {
        use BuiltinFunction::*;
        Ok(match function {
            Pack2x16float | Unpack2x16float => Self::Plain(Scalar::F16),
            Pack4xI8 | Unpack4xI8 | Dot4I8Packed => Self::Plain(Scalar::I32),
            Pack4xU8 | Unpack4xU8 | Dot4U8Packed => Self::Plain(Scalar::U32),
            Pack4xI8Clamp => Self::Clamped(Scalar::I32),
            Pack4xU8Clamp => Self::Clamped(Scalar::U32),
            Pack2x16snorm | Pack4x8snorm | Unpack2x16snorm | Unpack4x8snorm => Self::SignedNormal,
            Pack2x16unorm | Pack4x8unorm | Unpack2x16unorm | Unpack4x8unorm => Self::UnsignedNormal,
            _ => return Err(Fault::operands()),
        })
    }

    fn encode(self, number: Number, width: usize) -> Result<u128, Fault> {
        let (mask, value) = ((1i64 << width) - 1, number.float() as f32);
        let scaled =
            |low: f32, one: i64| libm::floorf(0.5 + one as f32 * value.clamp(low, 1.0)) as i64;
        let bits = match self {
            Self::Plain(Scalar::F32) => value.to_bits().into(),
            Self::Plain(Scalar::F16) => match Float::HALF.take(value.into()) {
                Some(half) => f16::from_f32(half as f32).to_bits().into(),
                None => return Err(Fault::overflow(format_args!("{value:?}"), Scalar::F16)),
            },
            Self::Plain(_) => number.int(),
            Self::Clamped(Scalar::I32) => number.int().clamp(!(mask / 2), mask / 2),
            Self::Clamped(_) => number.int().min(mask),
            Self::SignedNormal => scaled(-1.0, mask / 2),
            Self::UnsignedNormal => scaled(0.0, mask),
        };
        Ok((bits & mask) as u128)
    }

    /// The number in the share of the bits at this index.
    fn decode(self, all: u128, index: usize, width: usize) -> Result<Number, Fault> {
        let mask = (1i64 << width) - 1;
        let bits = (all >> (index * width)) as i64 & mask;
        let signed = (bits << (64 - width)) >> (64 - width);
        let finite = |value: f32, scalar: Scalar| match value.is_finite() {
            true => Ok(Number::Float(value.into())),
            false => Err(Fault::new(format_args!(
                "the bits `{bits:#x}` are {} in `{scalar}`, and a constant must be finite",
                if value.is_nan() {
                    "a NaN"
                } else {
                    "an infinity"
                },
            ))),
        };
        let ratio = |value: i64, one: i64| {
            Number::Float(Float::SINGLE.near(value as f64 / one as f64).max(-1.0))
        };
        match self {
            Self::Plain(Scalar::F32) => finite(f32::from_bits(bits as u32), Scalar::F32),
            Self::Plain(Scalar::F16) => finite(f16::from_bits(bits as u16).into(), Scalar::F16),
            Self::Plain(Scalar::I32) => Ok(Number::Int(signed)),
            Self::Plain(_) | Self::Clamped(_) => Ok(Number::Int(bits)),
            Self::SignedNormal => Ok(ratio(signed, mask / 2)),
            Self::UnsignedNormal => Ok(ratio(bits, mask)),
        }
    }
}

impl Evaluator<'_, '_> {
    /// The bits of a scalar or a vector, with the first component lowest.
    fn join(&self, value: Constant, encoding: Encoding, width: usize) -> Result<u128, Fault> {
        (self.constants.numbers(value).enumerate()).try_fold(0, |all, (index, number)| {
            Ok(all | encoding.encode(number, width)? << (index * width))
        })
    }

    fn word(&self, value: Constant) -> u128 {
        self.at(value, 0, 0).int() as u128
    }

    pub(super) fn bitcast(&mut self, value: Constant, result: Type) -> Outcome {
        let (from, to) = (self.shape_of(value)?.scalar, shape(result)?.scalar);
        let width = |scalar| if scalar == Scalar::F16 { 16 } else { 32 };
        // An abstract integer may have the value of an `i32` or of a `u32`.
        let fits = |it: i64| Integer(Scalar::I32).holds(it) || Integer(Scalar::U32).holds(it);
        if from == Scalar::AbstractInt
            && let Some(wide) = (self.constants.numbers(value)).find(|it| !fits(it.int()))
        {
            let wide = wide.int();
            return Err(Fault::new(format_args!("`{wide}` does not fit in 32 bits")));
        }
        let bits = self.join(value, Encoding::Plain(from), width(from))?;
        self.build(result, |_, _, row| {
            Encoding::Plain(to).decode(bits, row, width(to))
        })
    }

    pub(super) fn pack(&mut self, function: BuiltinFunction, vector: Constant) -> Outcome {
        let width = 32 / usize::from(self.shape_of(vector)?.rows);
        let bits = self.join(vector, Encoding::of(function)?, width)?;
        Ok(self
            .constants
            .add_number(Type::U32, Number::Int(bits as i64)))
    }

    pub(super) fn unpack(
        &mut self,
        function: BuiltinFunction,
        word: Constant,
        result: Type,
    ) -> Outcome {
        let (encoding, bits) = (Encoding::of(function)?, self.word(word));
        let width = 32 / usize::from(shape(result)?.rows);
        self.build(result, |_, _, row| encoding.decode(bits, row, width))
    }

    pub(super) fn packed_dot(
        &mut self,
        function: BuiltinFunction,
        words: [Constant; 2],
        result: Type,
    ) -> Outcome {
        let (encoding, [a, b]) = (Encoding::of(function)?, words.map(|it| self.word(it)));
        let mut sum = 0;
        for index in 0..4 {
            sum += encoding.decode(a, index, 8)?.int() * encoding.decode(b, index, 8)?.int();
        }
        Ok(self.constants.add_number(result, Number::Int(sum)))
    }
}
