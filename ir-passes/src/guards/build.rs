//! Making the guards.

use ir_core::{Builder, BuiltinFn, Opcode, Scalar, ScalarKind, Value};

use super::constants::{in_order, never_is, numeric_of, sign_bit, splat};
use crate::fold::lanes;

/// `a / b` of two integers of one type. It is `a` where `b` is zero or the quotient overflows.
pub fn divide(builder: &mut Builder, a: Value, b: Value) -> Value {
    let divisor = safe_divisor(builder, a, b);
    builder.div(a, divisor)
}

/// `a % b` of two integers of one type. It is zero where `b` is zero or the quotient overflows.
pub fn remainder(builder: &mut Builder, a: Value, b: Value) -> Value {
    let divisor = safe_divisor(builder, a, b);
    if numeric_of(builder, a).scalar.kind == ScalarKind::Uint {
        return builder.rem(a, divisor);
    }
    // Vulkan leaves `OpSRem` undefined for a negative operand.
    let quotient = builder.div(a, divisor);
    let whole = builder.mul(quotient, divisor);
    builder.sub(a, whole)
}

fn safe_divisor(builder: &mut Builder, a: Value, b: Value) -> Value {
    let numeric = numeric_of(builder, b);
    let equals = |builder: &mut Builder, value, bits| {
        let constant = splat(builder, numeric, bits);
        builder.eq(value, constant)
    };
    let (lowest, minus_one) = (sign_bit(numeric.scalar), numeric.scalar.truncate(u64::MAX));
    let is_zero = (!never_is(builder, b, 0)).then(|| equals(builder, b, 0));
    let may_overflow = numeric.scalar.kind == ScalarKind::Sint
        && !never_is(builder, b, minus_one)
        && !never_is(builder, a, lowest);
    let overflows = may_overflow.then(|| {
        let (a_is, b_is) = (equals(builder, a, lowest), equals(builder, b, minus_one));
        builder.and(a_is, b_is)
    });
    let is_undefined = match (is_zero, overflows) {
        (Some(is_zero), Some(overflows)) => builder.or(is_zero, overflows),
        (Some(condition), None) | (None, Some(condition)) => condition,
        (None, None) => return b,
    };
    let one = splat(builder, numeric, 1);
    builder.select(is_undefined, one, b)
}

/// `a << count`, with as many counts as `a` has components, each taken modulo the width.
pub fn shift_left(builder: &mut Builder, a: Value, count: Value) -> Value {
    let count = safe_count(builder, a, count);
    builder.shl(a, count)
}

/// `a >> count`, as [`shift_left`].
pub fn shift_right(builder: &mut Builder, a: Value, count: Value) -> Value {
    let count = safe_count(builder, a, count);
    builder.shr(a, count)
}

fn safe_count(builder: &mut Builder, a: Value, count: Value) -> Value {
    let width = u64::from(numeric_of(builder, a).scalar.width);
    if lanes(builder, count).is_some_and(|counts| counts.iter().all(|&it| it < width)) {
        return count;
    }
    let numeric = numeric_of(builder, count);
    let mask = splat(builder, numeric, width - 1);
    builder.and(count, mask)
}

/// Each component of an `f32` or `f16` value as an `i32` or `u32`, clamped to what both types hold.
/// NaN gives the lowest of those.
pub fn float_to_integer(builder: &mut Builder, to: Scalar, value: Value) -> Value {
    let numeric = numeric_of(builder, value);
    let [low, high] = limits(numeric.scalar, to).expect("WGSL has both types");
    let fits =
        |&bits: &u64| in_order(numeric.scalar, low, bits) && in_order(numeric.scalar, bits, high);
    if lanes(builder, value).is_some_and(|lanes| lanes.iter().all(fits)) {
        return builder.convert(to, value);
    }
    let [low, high] = [low, high].map(|bits| splat(builder, numeric, bits));
    let clamped = builder.builtin(BuiltinFn::NClamp, (value, low, high));
    builder.convert(to, clamped)
}

/// The bits of the lowest and the highest float that an integer type holds too.
pub(super) fn limits(float: Scalar, integer: Scalar) -> Option<[u64; 2]> {
    let single = |limits: [f32; 2]| limits.map(|it| it.to_bits().into());
    let half = |limits: [half::f16; 2]| limits.map(|it| it.to_bits().into());
    Some(match (float.width, integer) {
        (32, Scalar::I32) => single([-2147483648.0, 2147483520.0]),
        (32, Scalar::U32) => single([0.0, 4294967040.0]),
        (16, Scalar::I32) => half([half::f16::MIN, half::f16::MAX]),
        (16, Scalar::U32) => half([half::f16::ZERO, half::f16::MAX]),
        _ => return None,
    })
}

/// `extractBits(value, offset, count)`. The last two are `u32`.
pub fn extract_bits(builder: &mut Builder, value: Value, offset: Value, count: Value) -> Value {
    let (offset, count) = safe_field(builder, offset, count);
    let opcode = match numeric_of(builder, value).scalar.kind {
        ScalarKind::Sint => Opcode::BitFieldSExtract,
        _ => Opcode::BitFieldUExtract,
    };
    let ty = builder.type_of(value);
    builder.apply(opcode, ty, (value, offset, count))
}

/// `insertBits(value, bits, offset, count)`. The last two are `u32`.
pub fn insert_bits(
    builder: &mut Builder,
    value: Value,
    bits: Value,
    offset: Value,
    count: Value,
) -> Value {
    let (offset, count) = safe_field(builder, offset, count);
    let ty = builder.type_of(value);
    builder.apply(Opcode::BitFieldInsert, ty, (value, bits, offset, count))
}

fn safe_field(builder: &mut Builder, offset: Value, count: Value) -> (Value, Value) {
    let at_most = |builder: &mut Builder, value, limit: u32| match builder.constant_bits(value) {
        Some(bits) => builder.value(limit.min(bits as u32)),
        None => builder.builtin(BuiltinFn::Min, (value, limit)),
    };
    let offset = at_most(builder, offset, u32::BITS);
    let count = match builder.constant_bits(offset) {
        Some(offset) => at_most(builder, count, u32::BITS - offset as u32),
        None => {
            let room = builder.sub(u32::BITS, offset);
            builder.builtin(BuiltinFn::Min, (count, room))
        }
    };
    (offset, count)
}

/// `clamp(value, low, high)` of integers or floats. It is `high` where the limits are out of order.
pub fn clamp(builder: &mut Builder, value: Value, low: Value, high: Value) -> Value {
    let scalar = numeric_of(builder, value).scalar;
    if let (Some(lows), Some(highs)) = (lanes(builder, low), lanes(builder, high))
        && std::iter::zip(lows, highs).all(|(low, high)| in_order(scalar, low, high))
    {
        return builder.builtin(BuiltinFn::Clamp, (value, low, high));
    }
    if scalar.kind == ScalarKind::Float {
        // A shape of its own, since WGSL's `min(max(..))` of floats promises more than its `clamp`.
        let low = builder.builtin(BuiltinFn::Min, (low, high));
        return builder.builtin(BuiltinFn::Clamp, (value, low, high));
    }
    let raised = builder.builtin(BuiltinFn::Max, (value, low));
    builder.builtin(BuiltinFn::Min, (raised, high))
}
