//! bfloat16 and the floats of 8 bits. One is kept as its bits, and is a single while it is an operand.
//!
//! The execution modes for floats are for those of IEEE 754, so only a decoration changes how these
//! round, and their denormal numbers are always kept.

use ir_core::conventions::{CooperativeMatrix, Encoding, Rounding as Direction, scalar_bytes};
use ir_core::{Decoration, Opcode, Operand, Scalar, ScalarKind, Type, TypeKind, Value};

use super::number::Num;
use super::rounding::Rounding;
use super::{Lowerer, value_at};
use crate::alu::Alu::*;
use crate::error::Result;
use crate::graph::Word;

const SINGLE_FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// What becomes of an infinity, and of a number that rounds to more than the greatest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overflow {
    /// An infinity, or a NaN where there is none.
    Escapes,
    /// The greatest number of its sign.
    Saturates,
}

impl Num<'_> {
    /// The single that these bits stand for.
    pub(super) fn decoded(self, encoding: Encoding) -> Self {
        match encoding {
            Encoding::BFloat16 => self.by(Shl, 16),
            Encoding::E5M2 => self.by(Shl, 8).apply(FromHalf, &[]),
            Encoding::E4M3 => {
                // As a half it has one more bit of exponent, and so a bias that is greater by 8.
                let size = self.by(And, 0x7F);
                let finite = size.by(Shl, 7).apply(FromHalf, &[]) * 256.0;
                let is_nan = size.by(Eq, encoding.nan().into());
                (is_nan.select(self.float(f64::NAN), finite)).with_sign_of(self.by(Shl, 24))
            }
        }
    }

    /// The bits of this single or double, as its rounding says.
    pub(super) fn encoded(self, encoding: Encoding, overflow: Overflow) -> Self {
        let rounding = self.rounding;
        let single = match encoding {
            // `SPV_KHR_bfloat16` says that a conversion goes by way of a single.
            Encoding::BFloat16 => self.narrowed(Scalar::F32),
            Encoding::E4M3 | Encoding::E5M2 => self.rounded_to_odd(),
        };
        let single = single.rounding_by(Rounding::NEAREST);
        let (size, grows) = (single.abs(), rounding.grows(single.by(SLt, 0)));

        let spare = SINGLE_FRACTION_BITS - encoding.fraction_bits();
        let nudge = match rounding.is_directed() {
            true => grows.by(And, (1 << spare) - 1),
            false => (size.by(Shr, spare.into()).by(And, 1)).by(IAdd, (1 << (spare - 1)) - 1),
        };
        let rebias = i64::from(encoding.least_exponent() - (f32::MIN_EXP - 1));
        let mut bits = (size.apply(IAdd, &[nudge]))
            .by(ISub, rebias << SINGLE_FRACTION_BITS)
            .by(Shr, spare.into());
        if rebias != 0 {
            let least_normal = f64::from(encoding.decode(1 << encoding.fraction_bits()));
            let units = size / f64::from(encoding.decode(1));
            let units = match rounding.is_directed() {
                true => grows.select(units.apply(Ceil, &[]), units),
                false => units.apply(RoundEven, &[]),
            };
            bits = (size.less(size.float(least_normal))).select(units.apply(FToS, &[]), bits);
        }
        let most = encoding.greatest() + u32::from(overflow == Overflow::Escapes);
        let is_number = single.apply(FEq, &[single]);
        let bits = is_number.select(bits.by(UMin, most.into()), bits.int(encoding.nan().into()));
        let sign = single.signed_zero().by(Shr, (32 - encoding.width()).into());
        bits.apply(Or, &[sign])
    }

    /// A single that rounds to a much narrower float just as this single or double would.
    fn rounded_to_odd(self) -> Self {
        if self.high.is_none() {
            return self;
        }
        let toward_zero = Rounding {
            direction: Direction::TowardZero,
            ..Rounding::NEAREST
        };
        let cut = self.rounding_by(toward_zero).narrowed(Scalar::F32);
        let is_inexact = cut.converted(64).abs().less(self.abs());
        cut.apply(Or, &[is_inexact.by(And, 1)])
    }
}

impl Lowerer<'_> {
    /// The type of the components of a vector or a cooperative matrix. Any other type is its own.
    pub(super) fn component(&self, ty: Type) -> Type {
        match self.module.type_kind(ty) {
            TypeKind::Vector { element, .. } => element,
            _ => CooperativeMatrix::of(self.module, ty).map_or(ty, |it| it.component),
        }
    }

    /// The bits of those components, or 32 if they have no size.
    pub(super) fn width(&self, ty: Type) -> u32 {
        8 * scalar_bytes(self.module, self.component(ty)).unwrap_or(4)
    }

    pub(super) fn encoding(&self, ty: Type) -> Option<Encoding> {
        Encoding::of(self.module, self.component(ty))
    }

    /// A conversion to one of these floats.
    pub(super) fn encode(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Option<Vec<Word>>> {
        let kind = match opcode {
            Opcode::FConvert => ScalarKind::Float,
            Opcode::ConvertSToF => ScalarKind::Sint,
            Opcode::ConvertUToF => ScalarKind::Uint,
            _ => return Ok(None),
        };
        let Some(encoding) = self.encoding(self.module.type_of(result)) else {
            return Ok(None);
        };
        let saturation = Decoration::SaturatedToLargestFloat8NormalConversionEXT;
        let overflow = match self.module.decoration(result, saturation) {
            Some(_) => Overflow::Saturates,
            None => Overflow::Escapes,
        };
        let rounding = self.rounding_of(result)?;
        let numbers = self.map([value_at(operands, 0)], kind, |x| {
            let float = match kind {
                ScalarKind::Float => x[0],
                // An integer that a single cannot hold is far too large for 8 bits.
                _ => (x[0].rounding_by(rounding)).as_float(32, kind == ScalarKind::Sint),
            };
            float.rounding_by(rounding).encoded(encoding, overflow)
        })?;
        Ok(Some(numbers.iter().map(|it| it.low).collect()))
    }
}
