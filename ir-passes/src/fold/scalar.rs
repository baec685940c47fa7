//! One operation on the bits of scalars.

use half::f16;
use ir_core::conventions::Rounding;
use ir_core::{BuiltinFn, InstKind, Op, Opcode, Scalar, ScalarKind};

use super::float::{convert, convert_nan, nearest, to_half, widen};

/// The result of a componentwise operation on scalars, each zero-extended from its width.
///
/// `operand` is the type of the first argument. The answer is `None` where SPIR-V leaves the result
/// undefined, where float arithmetic meets or makes a NaN or an infinity, and for an operation
/// that is not folded. Floats round to nearest even, keep their denormals, and come out the same on
/// every platform.
///
/// ```
/// use ir_core::{Opcode, Scalar};
///
/// let divide = |a, b| ir_passes::fold_scalar(Opcode::UDiv.into(), Scalar::U32, Scalar::U32, &[a, b]);
/// assert_eq!((divide(7, 2), divide(7, 0)), (Some(3), None));
/// ```
pub fn fold_scalar(op: Op, operand: Scalar, result: Scalar, args: &[u64]) -> Option<u64> {
    let is_float = operand.kind == ScalarKind::Float;
    let bits = match (op, args) {
        (Op::Ordinary(InstKind::Spirv(Opcode::Bitcast)), &[bits]) => {
            (operand.width == result.width).then_some(bits)
        }
        (Op::Ordinary(InstKind::Spirv(Opcode::Select)), &[condition, a, b]) => {
            Some(if condition != 0 { a } else { b })
        }
        (Op::Ordinary(InstKind::Spirv(Opcode::FConvert)), &[bits]) if is_float => (result.kind
            == ScalarKind::Float)
            .then(|| convert(operand, result, bits, Rounding::NearestEven)),
        (Op::Ordinary(InstKind::Spirv(Opcode::QuantizeToF16)), &[bits])
            if is_float && widen(operand, bits).is_nan() =>
        {
            Some(convert_nan(operand, operand, bits))
        }
        (Op::Ordinary(InstKind::Spirv(opcode)), _) if is_float => {
            with_floats(operand, args, |args| float(opcode, result, args))
        }
        (Op::Ordinary(InstKind::Spirv(opcode)), &[a]) => int_unary(opcode, operand, result, a),
        (Op::Ordinary(InstKind::Spirv(opcode)), &[a, b]) => int_binary(opcode, operand, a, b),
        (Op::Ordinary(InstKind::Builtin(builtin)), _) if is_float => {
            with_floats(operand, args, |args| {
                finite_bits(result, float_builtin(builtin, operand, args)?)
            })
        }
        (Op::Ordinary(InstKind::Builtin(builtin)), _) => int_builtin(builtin, operand, args),
        _ => None,
    };
    bits.map(|bits| result.truncate(bits))
}

fn with_floats(ty: Scalar, args: &[u64], fold: impl Fn(&[f64]) -> Option<u64>) -> Option<u64> {
    let args = args.iter().map(|&bits| widen(ty, bits));
    fold(&args.collect::<smallvec::SmallVec<[f64; 3]>>())
}

fn finite_bits(ty: Scalar, value: f64) -> Option<u64> {
    let bits = nearest(ty, value);
    widen(ty, bits).is_finite().then_some(bits)
}

fn float(opcode: Opcode, result: Scalar, args: &[f64]) -> Option<u64> {
    let number = |value: f64| {
        let is_finite = args.iter().all(|arg| arg.is_finite());
        finite_bits(result, value).filter(|_| is_finite)
    };
    let truth = |value: bool| Some(u64::from(value));
    let span = libm::ldexp(1.0, result.width.into());
    match *args {
        [a] => match opcode {
            Opcode::FNegate => number(-a),
            Opcode::QuantizeToF16 => {
                let half = to_half(a);
                let is_tiny = half.to_f64().abs() < f16::MIN_POSITIVE.to_f64();
                let value = if is_tiny {
                    0f64.copysign(a)
                } else {
                    half.to_f64()
                };
                Some(nearest(result, value))
            }
            Opcode::ConvertFToU => (a > -1.0 && a < span).then_some(a as u64),
            Opcode::ConvertFToS => {
                (a.trunc() >= -span / 2.0 && a < span / 2.0).then_some(a as i64 as u64)
            }
            Opcode::IsNan => truth(a.is_nan()),
            Opcode::IsInf => truth(a.is_infinite()),
            _ => None,
        },
        [a, b] => {
            let unordered = a.is_nan() || b.is_nan();
            match opcode {
                Opcode::FAdd => number(a + b),
                Opcode::FSub => number(a - b),
                Opcode::FMul | Opcode::VectorTimesScalar => number(a * b),
                Opcode::FDiv => number(a / b),
                Opcode::FOrdEqual => truth(a == b),
                Opcode::FOrdNotEqual => truth(!unordered && a != b),
                Opcode::FOrdLessThan => truth(a < b),
                Opcode::FOrdGreaterThan => truth(a > b),
                Opcode::FOrdLessThanEqual => truth(a <= b),
                Opcode::FOrdGreaterThanEqual => truth(a >= b),
                Opcode::FUnordEqual => truth(unordered || a == b),
                Opcode::FUnordNotEqual => truth(a != b),
                Opcode::FUnordLessThan => truth(unordered || a < b),
                Opcode::FUnordGreaterThan => truth(unordered || a > b),
                Opcode::FUnordLessThanEqual => truth(unordered || a <= b),
                Opcode::FUnordGreaterThanEqual => truth(unordered || a >= b),
                _ => None,
            }
        }
        _ => None,
    }
}

fn float_builtin(builtin: BuiltinFn, ty: Scalar, args: &[f64]) -> Option<f64> {
    use BuiltinFn as B;
    if !args.iter().all(|arg| arg.is_finite()) {
        return None;
    }
    // In this order, as in GLSL.std.450, -0 is less than +0.
    let min = |a, b| std::cmp::min_by(a, b, f64::total_cmp);
    let max = |a, b| std::cmp::max_by(a, b, f64::total_cmp);
    Some(match (builtin, args) {
        (B::Abs, &[a]) => a.abs(),
        (B::Sign, &[a]) if a != 0.0 => a.signum(),
        (B::Floor, &[a]) => a.floor(),
        (B::Ceil, &[a]) => a.ceil(),
        (B::Trunc, &[a]) => a.trunc(),
        (B::RoundEven, &[a]) => a.round_ties_even(),
        // Which way a half goes is the driver's choice.
        (B::Round, &[a]) if a.fract().abs() != 0.5 => a.round(),
        (B::Fract, &[a]) => a - a.floor(),
        (B::Sqrt, &[a]) => a.sqrt(),
        (B::Min | B::NMin, &[a, b]) => min(a, b),
        (B::Max | B::NMax, &[a, b]) => max(a, b),
        (B::Clamp | B::NClamp, &[a, low, high]) if low.total_cmp(&high).is_le() => {
            min(max(a, low), high)
        }
        (B::Step, &[edge, a]) => f64::from(u8::from(a >= edge)),
        // The rest are inexact. A double's error is far too small to show in a narrower float.
        // They come from `libm`, since each platform's own functions have other last digits.
        _ if ty.width == 64 => return None,
        (B::InverseSqrt, &[a]) => a.sqrt().recip(),
        (B::Radians, &[a]) => a.to_radians(),
        (B::Degrees, &[a]) => a.to_degrees(),
        (B::Sin, &[a]) => libm::sin(a),
        (B::Cos, &[a]) => libm::cos(a),
        (B::Tan, &[a]) => libm::tan(a),
        (B::Asin, &[a]) => libm::asin(a),
        (B::Acos, &[a]) => libm::acos(a),
        (B::Atan, &[a]) => libm::atan(a),
        (B::Atan2, &[y, x]) if x != 0.0 || y != 0.0 => libm::atan2(y, x),
        (B::Exp, &[a]) => libm::exp(a),
        (B::Exp2, &[a]) => libm::exp2(a),
        (B::Log, &[a]) => libm::log(a),
        (B::Log2, &[a]) => libm::log2(a),
        (B::Pow, &[a, b]) if a > 0.0 => libm::pow(a, b),
        (B::Mix, &[a, b, t]) => a * (1.0 - t) + b * t,
        _ => return None,
    })
}

fn int_unary(opcode: Opcode, ty: Scalar, result: Scalar, a: u64) -> Option<u64> {
    let signed = ty.sign_extend(a);
    // Straight to a single, since a 64-bit integer would be rounded twice through a double.
    let to_float = |value: i128| match result.width {
        32 => Some((value as f32).to_bits().into()),
        _ => finite_bits(result, value as f64),
    };
    Some(match opcode {
        Opcode::SNegate => a.wrapping_neg(),
        Opcode::Not | Opcode::LogicalNot => !a,
        Opcode::UConvert => a,
        Opcode::SConvert => signed as u64,
        Opcode::ConvertUToF => to_float(a.into())?,
        Opcode::ConvertSToF => to_float(signed.into())?,
        Opcode::BitCount => a.count_ones().into(),
        Opcode::BitReverse => a.reverse_bits() >> (64 - ty.width),
        _ => return None,
    })
}

fn int_binary(opcode: Opcode, ty: Scalar, a: u64, b: u64) -> Option<u64> {
    let (x, y) = (ty.sign_extend(a), ty.sign_extend(b));
    let lowest = ty.sign_extend(1 << (ty.width - 1));
    let can_divide = y != 0 && (x, y) != (lowest, -1);
    let can_shift = b < ty.width.into();
    Some(match opcode {
        Opcode::IAdd => a.wrapping_add(b),
        Opcode::ISub => a.wrapping_sub(b),
        Opcode::IMul => a.wrapping_mul(b),
        Opcode::UDiv => a.checked_div(b)?,
        Opcode::UMod => a.checked_rem(b)?,
        Opcode::SDiv if can_divide => (x / y) as u64,
        Opcode::SRem if can_divide => (x % y) as u64,
        Opcode::SMod if can_divide => match x % y {
            rest if rest != 0 && (rest < 0) != (y < 0) => (rest + y) as u64,
            rest => rest as u64,
        },
        Opcode::ShiftLeftLogical if can_shift => a << b,
        Opcode::ShiftRightLogical if can_shift => a >> b,
        Opcode::ShiftRightArithmetic if can_shift => (x >> b) as u64,
        Opcode::BitwiseAnd | Opcode::LogicalAnd => a & b,
        Opcode::BitwiseOr | Opcode::LogicalOr => a | b,
        Opcode::BitwiseXor => a ^ b,
        Opcode::IEqual | Opcode::LogicalEqual => (a == b).into(),
        Opcode::INotEqual | Opcode::LogicalNotEqual => (a != b).into(),
        Opcode::ULessThan => (a < b).into(),
        Opcode::ULessThanEqual => (a <= b).into(),
        Opcode::UGreaterThan => (a > b).into(),
        Opcode::UGreaterThanEqual => (a >= b).into(),
        Opcode::SLessThan => (x < y).into(),
        Opcode::SLessThanEqual => (x <= y).into(),
        Opcode::SGreaterThan => (x > y).into(),
        Opcode::SGreaterThanEqual => (x >= y).into(),
        _ => return None,
    })
}

fn int_builtin(builtin: BuiltinFn, ty: Scalar, args: &[u64]) -> Option<u64> {
    let number = |bits: u64| match ty.kind {
        ScalarKind::Sint => i128::from(ty.sign_extend(bits)),
        _ => bits.into(),
    };
    let value = match (builtin, args) {
        (BuiltinFn::Abs, &[a]) => number(a).abs(),
        (BuiltinFn::Sign, &[a]) => number(a).signum(),
        (BuiltinFn::Min, &[a, b]) => number(a).min(number(b)),
        (BuiltinFn::Max, &[a, b]) => number(a).max(number(b)),
        (BuiltinFn::Clamp, &[a, low, high]) if number(low) <= number(high) => {
            number(a).clamp(number(low), number(high))
        }
        (BuiltinFn::FindLsb, &[0]) => -1,
        (BuiltinFn::FindLsb, &[a]) => a.trailing_zeros().into(),
        (BuiltinFn::FindMsb, &[a]) => {
            let magnitude = number(a).max(!number(a));
            magnitude.checked_ilog2().map_or(-1, i128::from)
        }
        _ => return None,
    };
    Some(value as u64)
}
