//! SPIR-V's arithmetic, logic and conversions. The opcode says whether an integer is signed.

use ir_core::ScalarKind::{Float, Sint, Uint};
use ir_core::conventions::Family;
use ir_core::{Opcode, Operand, Scalar, ScalarKind, Type, TypeKind, Value};

use super::number::{Num, Nums};
use super::rounding::HALF;
use super::{Lowerer, value_at};
use crate::alu::Alu::{self, *};
use crate::error::Result;
use crate::graph::{Sign, Word};

/// An opcode that is one operation, perhaps with its operands swapped or its result negated.
fn direct(opcode: Opcode) -> Option<(Alu, ScalarKind, Twist)> {
    use {Opcode as O, Twist::*};
    Some(match opcode {
        O::IAdd => (IAdd, Uint, Plain),
        O::ISub => (ISub, Uint, Plain),
        O::IMul => (IMul, Uint, Plain),
        O::SDiv => (SDiv, Sint, Plain),
        O::BitwiseAnd | O::LogicalAnd => (And, Uint, Plain),
        O::BitwiseOr | O::LogicalOr => (Or, Uint, Plain),
        O::BitwiseXor | O::LogicalNotEqual => (Xor, Uint, Plain),
        O::LogicalEqual => (Xor, Uint, Negated),
        O::IEqual => (Eq, Uint, Plain),
        O::INotEqual => (Ne, Uint, Plain),
        O::ULessThan => (ULt, Uint, Plain),
        O::ULessThanEqual => (ULe, Uint, Plain),
        O::UGreaterThan => (ULt, Uint, Swapped),
        O::UGreaterThanEqual => (ULe, Uint, Swapped),
        O::SLessThan => (SLt, Sint, Plain),
        O::SLessThanEqual => (SLe, Sint, Plain),
        O::SGreaterThan => (SLt, Sint, Swapped),
        O::SGreaterThanEqual => (SLe, Sint, Swapped),
        O::BitCount => (BitCount, Uint, Plain),
        O::FDiv => (FDiv, Float, Plain),
        O::FRem => (FRem, Float, Plain),
        O::FOrdEqual => (FEq, Float, Plain),
        O::FUnordNotEqual => (FEq, Float, Negated),
        O::FOrdLessThan => (FLt, Float, Plain),
        O::FOrdLessThanEqual => (FLe, Float, Plain),
        O::FOrdGreaterThan => (FLt, Float, Swapped),
        O::FOrdGreaterThanEqual => (FLe, Float, Swapped),
        O::FUnordGreaterThanEqual => (FLt, Float, Negated),
        O::FUnordGreaterThan => (FLe, Float, Negated),
        O::FUnordLessThanEqual => (FLt, Float, Both),
        O::FUnordLessThan => (FLe, Float, Both),
        _ => return None,
    })
}

/// An opcode whose result is the exact one, rounded once.
fn correctly_rounded(opcode: Opcode) -> Option<Alu> {
    Some(match opcode {
        Opcode::FAdd => FAdd,
        Opcode::FSub => FSub,
        Opcode::FMul | Opcode::VectorTimesScalar | Opcode::MatrixTimesScalar => FMul,
        Opcode::FmaKHR => Fma,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
enum Twist {
    Plain,
    Swapped,
    Negated,
    Both,
}

/// Makes one component of a result from those of the operands. The scalar is the first operand's.
type Formula = for<'a> fn(&[Num<'a>], Scalar) -> Num<'a>;

fn formula(opcode: Opcode) -> Option<(ScalarKind, Formula)> {
    use Opcode as O;
    let found: (ScalarKind, Formula) = match opcode {
        O::SNegate => (Uint, |x, _| x[0].int(0).apply(ISub, x)),
        O::Not | O::LogicalNot => (Uint, |x, _| x[0].not()),
        O::UDiv => (Uint, |x, _| match x[1].exact_log2() {
            Some(power) => x[0].by(Shr, power.into()),
            None => x[0].apply(UDiv, &x[1..]),
        }),
        O::UMod => (Uint, |x, _| match x[1].exact_log2() {
            Some(power) => x[0].by(And, !(-1 << power)),
            None => remainder(x[0], x[1], Sign::None),
        }),
        O::SRem => (Sint, |x, _| remainder(x[0], x[1], Sign::OfDividend)),
        O::SMod => (Sint, |x, _| remainder(x[0], x[1], Sign::OfDivisor)),
        O::ShiftLeftLogical => (Uint, |x, _| shift(x[0], Shl, x[1])),
        O::ShiftRightLogical => (Uint, |x, _| shift(x[0], Shr, x[1])),
        O::ShiftRightArithmetic => (Sint, |x, _| shift(x[0], Sar, x[1])),
        O::BitReverse => (Uint, |x, ty| {
            x[0].apply(BitReverse, &[])
                .by(Shr, (x[0].bits() - u32::from(ty.width)).into())
        }),
        O::BitFieldUExtract => (Uint, |x, _| {
            shift(x[0], Shr, x[1]).apply(And, &[low_bits(x[0], x[2])])
        }),
        O::BitFieldSExtract => (Uint, |x, _| {
            let mask = low_bits(x[0], x[2]);
            let (field, sign) = (
                shift(x[0], Shr, x[1]).apply(And, &[mask]),
                mask.apply(Xor, &[mask.by(Shr, 1)]),
            );
            field.apply(Xor, &[sign]).apply(ISub, &[sign])
        }),
        O::BitFieldInsert => (Uint, |x, _| {
            let mask = shift(low_bits(x[0], x[3]), Shl, x[2]);
            x[0].apply(And, &[mask.not()])
                .apply(Or, &[shift(x[1], Shl, x[2]).apply(And, &[mask])])
        }),
        O::FNegate => (Float, |x, _| -x[0]),
        O::FMod => (Float, |x, _| x[0] - x[1] * (x[0] / x[1]).floor()),
        O::IsNan => (Float, |x, _| x[0].apply(FEq, x).not()),
        O::IsInf => (Float, |x, _| {
            x[0].abs().apply(FEq, &[x[0].float(f64::INFINITY)])
        }),
        O::FOrdNotEqual => (Float, |x, _| x[0].less(x[1]).apply(Or, &[x[1].less(x[0])])),
        O::FUnordEqual => (Float, |x, _| {
            x[0].less(x[1]).apply(Or, &[x[1].less(x[0])]).not()
        }),
        O::QuantizeToF16 => (Float, |x, _| {
            let half = x[0].apply(ToHalf, &[]).apply(FromHalf, &[]);
            half.abs()
                .less(half.float(1.0 / 16384.0))
                .select(half.float(0.0).with_sign_of(half), half)
        }),
        O::UConvert => (Uint, |x, _| x[0]),
        O::SConvert => (Sint, |x, _| x[0].resized(64, true)),
        _ => return None,
    };
    Some(found)
}

fn remainder<'a>(a: Num<'a>, b: Num<'a>, sign: Sign) -> Num<'a> {
    if let Some(rest) = b.known().and_then(|by| a.remainder(by, sign)) {
        return rest;
    }
    let divide = if sign == Sign::None { UDiv } else { SDiv };
    let rest = a.apply(ISub, &[a.apply(divide, &[b]).apply(IMul, &[b])]);
    if sign != Sign::OfDivisor {
        return rest;
    }
    let has_other_sign = (rest.apply(Xor, &[b]).by(SLt, 0)).apply(And, &[rest.by(Ne, 0)]);
    has_other_sign.select(rest.apply(IAdd, &[b]), rest)
}

fn shift<'a>(value: Num<'a>, alu: Alu, count: Num<'a>) -> Num<'a> {
    value.apply(alu, &[count.resized(value.bits(), false)])
}

/// An integer as wide as `like`, with its lowest `count` bits set.
pub(super) fn low_bits<'a>(like: Num<'a>, count: Num<'a>) -> Num<'a> {
    count
        .by(ULt, like.bits().into())
        .select(shift(like.int(-1), Shl, count).not(), like.int(-1))
}

impl<'a> Lowerer<'a> {
    pub(super) fn arithmetic(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Option<Vec<Word>>> {
        let ty = self.module.type_of(result);
        let args = operands.iter().filter_map(|it| it.value());
        let numbers = if let Some((alu, kind, twist)) = direct(opcode) {
            self.map(args, kind, |x| match twist {
                Twist::Plain => x[0].apply(alu, &x[1..]),
                Twist::Swapped => x[1].apply(alu, &x[..1]),
                Twist::Negated => x[0].apply(alu, &x[1..]).not(),
                Twist::Both => x[1].apply(alu, &x[..1]).not(),
            })?
        } else if let Some(alu) = correctly_rounded(opcode) {
            let mut rounding = self.rounding_of(result)?;
            // A single has the bits for one sum or product of halves, but not for both at once.
            rounding.has_half_steps = alu == Fma && self.scalar(ty)? == HALF;
            self.map(args, Float, |x| {
                x[0].rounding_by(rounding).apply(alu, &x[1..])
            })?
        } else if let Some((kind, formula)) = formula(opcode) {
            let scalar = self.scalar(self.module.type_of(value_at(operands, 0)))?;
            self.map(args, kind, |x| formula(x, scalar))?
        } else {
            match opcode {
                Opcode::ConvertFToS
                | Opcode::ConvertFToU
                | Opcode::ConvertSToF
                | Opcode::ConvertUToF
                | Opcode::FConvert => self.convert(opcode, result, value_at(operands, 0))?,
                Opcode::IAddCarry
                | Opcode::ISubBorrow
                | Opcode::UMulExtended
                | Opcode::SMulExtended => self.two_halves(opcode, ty, operands)?,
                _ if Family::of(opcode) == Family::IntegerDot => {
                    self.integer_dot(opcode, ty, operands)?
                }
                _ if Family::of(opcode) == Family::Derivative => {
                    self.derivatives(opcode, value_at(operands, 0))?
                }
                _ => return Ok(None),
            }
        };
        self.pack(ty, numbers).map(Some)
    }

    fn convert(&mut self, opcode: Opcode, result: Value, value: Value) -> Result<Nums<'a>> {
        let bits = u32::from(self.scalar(self.module.type_of(result))?.width).max(32);
        let rounding = self.rounding_of(result)?;
        let kind = match opcode {
            Opcode::ConvertSToF => Sint,
            Opcode::ConvertUToF => Uint,
            _ => Float,
        };
        self.map([value], kind, |x| match opcode {
            Opcode::ConvertFToS => x[0].converted(bits.max(x[0].bits())).apply(FToS, &[]),
            Opcode::ConvertFToU => x[0].converted(bits.max(x[0].bits())).apply(FToU, &[]),
            Opcode::FConvert => x[0].rounding_by(rounding),
            _ => x[0].rounding_by(rounding).as_float(bits, kind == Sint),
        })
    }

    /// The low halves of a sum, difference or product, and then the high ones.
    fn two_halves(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Result<Nums<'a>> {
        let (scalar, args) = (self.scalar(ty)?, [0, 1].map(|at| value_at(operands, at)));
        let (kind, alu) = match opcode {
            Opcode::IAddCarry => (Uint, IAdd),
            Opcode::ISubBorrow => (Uint, ISub),
            Opcode::UMulExtended => (Uint, IMul),
            _ => (Sint, IMul),
        };
        let mut halves = self.map(args, kind, |x| x[0].apply(alu, &x[1..]))?;
        halves.extend(self.map(args, kind, |x| {
            let (low, sign) = (x[0].apply(alu, &x[1..]), |it: Num<'a>| {
                it.by(Sar, (it.bits() - 1).into())
            });
            match (alu, kind) {
                (IAdd, _) => low.narrowed(scalar).apply(ULt, &[x[0]]).by(And, 1),
                (ISub, _) => x[0].apply(ULt, &[x[1]]).by(And, 1),
                _ if scalar.width < 32 => low.by(Shr, scalar.width.into()),
                (_, Uint) => x[0].apply(UMulHigh, &x[1..]),
                _ => (x[0].apply(UMulHigh, &x[1..]))
                    .apply(ISub, &[sign(x[0]).apply(And, &[x[1]])])
                    .apply(ISub, &[sign(x[1]).apply(And, &[x[0]])]),
            }
        })?);
        Ok(halves)
    }

    fn integer_dot(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Result<Nums<'a>> {
        let kinds = match opcode {
            Opcode::SDot | Opcode::SDotAccSat => [Sint, Sint],
            Opcode::UDot | Opcode::UDotAccSat => [Uint, Uint],
            _ => [Sint, Uint],
        };
        let (width, mut sides) = (u32::from(self.scalar(ty)?.width), Vec::new());
        for (at, kind) in kinds.into_iter().enumerate() {
            let mut side = self.read(value_at(operands, at), kind)?;
            let operand = self.module.type_of(value_at(operands, at));
            if let (&[packed], TypeKind::Scalar(_)) = (&side[..], self.module.type_kind(operand)) {
                let byte = Scalar { kind, width: 8 };
                side = (0..4)
                    .map(|it| packed.by(Shr, 8 * it).narrowed(byte).widened(byte, kind))
                    .collect();
            }
            sides.push(Vec::from_iter(
                side.into_iter().map(|it| it.resized(width, kind == Sint)),
            ));
        }
        let products = sides[0]
            .iter()
            .zip(&sides[1])
            .map(|(a, &b)| a.apply(IMul, &[b]));
        let mut sum = products
            .reduce(|sum, it| sum.apply(IAdd, &[it]))
            .expect("a vector has components");
        if let Opcode::SDotAccSat | Opcode::UDotAccSat | Opcode::SUDotAccSat = opcode {
            // The addend is cut to what the accumulator can still take.
            let base = self.read(value_at(operands, 2), kinds[0])?[0];
            let margin = |end: i64, alu| base.int(end).apply(ISub, &[base.by(alu, 0)]);
            sum = match kinds[0] {
                Sint => sum
                    .apply(SMax, &[margin(-1 << (width - 1), SMin)])
                    .apply(SMin, &[margin(!(-1 << (width - 1)), SMax)]),
                _ => sum.apply(UMin, &[margin((u64::MAX >> (64 - width)) as i64, UMax)]),
            }
            .apply(IAdd, &[base]);
        }
        Ok([sum].into_iter().collect())
    }
}
