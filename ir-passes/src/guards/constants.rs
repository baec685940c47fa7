//! Constant scalars and vectors, a component at a time.

use ir_core::{Module, Numeric, Scalar, ScalarKind, Value};

use crate::fold::{from_lanes, lanes};

/// Whether `value` is a constant with no component of these bits.
pub(crate) fn never_is(module: &Module, value: Value, bits: u64) -> bool {
    lanes(module, value).is_some_and(|lanes| !lanes.contains(&bits))
}

/// The constant with these bits in every component.
pub(crate) fn splat(module: &mut Module, numeric: Numeric, bits: u64) -> Value {
    let ty = module.numeric_type(numeric.scalar, numeric.count);
    from_lanes(module, ty, &[bits]).expect("the type is a scalar or a vector")
}

/// The type of a value that is a scalar or a vector.
pub(crate) fn numeric_of(module: &Module, value: Value) -> Numeric {
    let numeric = module.numeric(module.type_of(value));
    numeric.expect("the operand is a scalar or a vector")
}

/// The bits of the most negative number of this width.
pub(crate) fn sign_bit(scalar: Scalar) -> u64 {
    1 << (scalar.width - 1)
}

/// Whether `low <= high`, as numbers of this type.
pub(crate) fn in_order(scalar: Scalar, low: u64, high: u64) -> bool {
    let float = |bits: u64| match scalar.width {
        16 => half::f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    match scalar.kind {
        ScalarKind::Float => float(low) <= float(high),
        ScalarKind::Sint => scalar.sign_extend(low) <= scalar.sign_extend(high),
        ScalarKind::Uint | ScalarKind::Bool => low <= high,
    }
}
