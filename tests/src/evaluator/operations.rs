//! Operations on one lane. `None` is an undefined result; bits above the result's width are dropped.

use spirv::{GlslStd450Op as Glsl, Op};

use super::value::Scalar;
use super::{Error, Result};

fn float(value: f32) -> u64 {
    value.to_bits().into()
}

fn low_bits(count: u64) -> u64 {
    ((1u128 << count) - 1) as u64
}

pub(super) fn core(op: Op, operands: &[Scalar]) -> Result<Option<u64>> {
    let unsupported = || Err(Error::Unsupported(format!("Op{op:?}")));
    let bits = match *operands {
        [a] => match op {
            Op::SNegate => a.bits.wrapping_neg(),
            Op::Not | Op::LogicalNot => !a.bits,
            Op::Bitcast | Op::UConvert => a.bits,
            Op::SConvert => a.signed().cast_unsigned(),
            Op::BitCount => a.bits.count_ones().into(),
            Op::BitReverse => a.bits.reverse_bits() >> (64 - a.width),
            Op::ConvertUToF => float(a.bits as f32),
            Op::ConvertSToF => float(a.signed() as f32),
            Op::ConvertFToU => a.float() as u64,
            Op::ConvertFToS => (a.float() as i64).cast_unsigned(),
            Op::FNegate => float(-a.float()),
            _ => return unsupported(),
        },
        [a, b] => {
            let (s, t) = (a.signed(), b.signed());
            let (x, y) = (a.float(), b.float());
            let overflows = t == -1 && a.bits == 1 << (a.width - 1);
            match op {
                Op::UDiv | Op::UMod if t == 0 => return Ok(None),
                Op::SDiv | Op::SRem | Op::SMod if t == 0 || overflows => return Ok(None),
                Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic
                    if b.bits >= a.width.into() =>
                {
                    return Ok(None);
                }
                Op::IAdd => a.bits.wrapping_add(b.bits),
                Op::ISub => a.bits.wrapping_sub(b.bits),
                Op::IMul => a.bits.wrapping_mul(b.bits),
                Op::UDiv => a.bits / b.bits,
                Op::UMod => a.bits % b.bits,
                Op::SDiv => (s / t).cast_unsigned(),
                Op::SRem => (s % t).cast_unsigned(),
                Op::SMod if s % t != 0 && (s < 0) != (t < 0) => (s % t + t).cast_unsigned(),
                Op::SMod => (s % t).cast_unsigned(),
                Op::ShiftLeftLogical => a.bits << b.bits,
                Op::ShiftRightLogical => a.bits >> b.bits,
                Op::ShiftRightArithmetic => (s >> b.bits).cast_unsigned(),
                Op::BitwiseAnd | Op::LogicalAnd => a.bits & b.bits,
                Op::BitwiseOr | Op::LogicalOr => a.bits | b.bits,
                Op::BitwiseXor => a.bits ^ b.bits,
                Op::FAdd => float(x + y),
                Op::FSub => float(x - y),
                Op::FMul => float(x * y),
                Op::FDiv => float(x / y),
                _ => match compare(op, a, b) {
                    Some(holds) => holds.into(),
                    None => return unsupported(),
                },
            }
        }
        [base, offset, count] if matches!(op, Op::BitFieldUExtract | Op::BitFieldSExtract) => {
            if offset.bits.saturating_add(count.bits) > base.width.into() {
                return Ok(None);
            }
            let bits = base.bits.unbounded_shr(offset.bits as u32) & low_bits(count.bits);
            match op {
                Op::BitFieldSExtract if count.bits > 0 => Scalar {
                    bits,
                    width: count.bits as u32,
                }
                .signed()
                .cast_unsigned(),
                _ => bits,
            }
        }
        _ => return unsupported(),
    };
    Ok(Some(bits))
}

fn compare(op: Op, a: Scalar, b: Scalar) -> Option<bool> {
    let (x, y) = (a.float(), b.float());
    let is_unordered = x.is_nan() || y.is_nan();
    Some(match op {
        Op::IEqual | Op::LogicalEqual => a.bits == b.bits,
        Op::INotEqual | Op::LogicalNotEqual => a.bits != b.bits,
        Op::ULessThan => a.bits < b.bits,
        Op::ULessThanEqual => a.bits <= b.bits,
        Op::UGreaterThan => a.bits > b.bits,
        Op::UGreaterThanEqual => a.bits >= b.bits,
        Op::SLessThan => a.signed() < b.signed(),
        Op::SLessThanEqual => a.signed() <= b.signed(),
        Op::SGreaterThan => a.signed() > b.signed(),
        Op::SGreaterThanEqual => a.signed() >= b.signed(),
        Op::FOrdEqual => x == y,
        Op::FOrdNotEqual => x != y && !is_unordered,
        Op::FOrdLessThan => x < y,
        Op::FOrdLessThanEqual => x <= y,
        Op::FOrdGreaterThan => x > y,
        Op::FOrdGreaterThanEqual => x >= y,
        Op::FUnordEqual => x == y || is_unordered,
        Op::FUnordNotEqual => x != y,
        Op::FUnordLessThan => x < y || is_unordered,
        Op::FUnordLessThanEqual => x <= y || is_unordered,
        Op::FUnordGreaterThan => x > y || is_unordered,
        Op::FUnordGreaterThanEqual => x >= y || is_unordered,
        _ => return None,
    })
}

pub(super) fn glsl(number: u32, operands: &[Scalar]) -> Result<Option<u64>> {
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    let bits = match (Glsl::from_u32(number), operands) {
        (Some(Glsl::SAbs), [a]) => a.signed().unsigned_abs(),
        (Some(Glsl::SSign), [a]) => a.signed().signum().cast_unsigned(),
        (Some(Glsl::FindILsb), [a]) if a.bits == 0 => u64::MAX,
        (Some(Glsl::FindILsb), [a]) => a.bits.trailing_zeros().into(),
        (Some(Glsl::FindUMsb), [a]) => highest_bit(a.bits),
        (Some(Glsl::FindSMsb), [a]) => highest_bit(a.signed().max(!a.signed()).cast_unsigned()),
        (Some(Glsl::FAbs), [a]) => float(a.float().abs()),
        (Some(Glsl::UMin), [a, b]) => a.bits.min(b.bits),
        (Some(Glsl::UMax), [a, b]) => a.bits.max(b.bits),
        (Some(Glsl::SMin), [a, b]) => a.signed().min(b.signed()).cast_unsigned(),
        (Some(Glsl::SMax), [a, b]) => a.signed().max(b.signed()).cast_unsigned(),
        (Some(Glsl::FMin | Glsl::NMin), [a, b]) => float(a.float().min(b.float())),
        (Some(Glsl::FMax | Glsl::NMax), [a, b]) => float(a.float().max(b.float())),
        (Some(Glsl::UClamp), [_, low, high]) if low.bits > high.bits => return Ok(None),
        (Some(Glsl::UClamp), [a, low, high]) => a.bits.clamp(low.bits, high.bits),
        (Some(Glsl::SClamp), [_, low, high]) if low.signed() > high.signed() => return Ok(None),
        (Some(Glsl::SClamp), [a, low, high]) => a
            .signed()
            .clamp(low.signed(), high.signed())
            .cast_unsigned(),
        _ => {
            return Err(Error::Unsupported(format!(
                "GLSL.std.450 instruction {number}"
            )));
        }
    };
    Ok(Some(bits))
}
