//! `modf` and `frexp` with a pointer, and the integer dot products.

use ir_core::conventions::{Family, pointee_of};
use ir_core::{Builder, BuiltinFn, Inst, Module, Opcode, Scalar, Value};

use super::result_type;

/// Takes both parts from `function`, which returns a struct.
pub(super) fn store_second(b: &mut Builder<'_>, inst: Inst, function: BuiltinFn) -> Value {
    let (operand, pointer) = (b.arg(inst, 0), b.arg(inst, 1));
    let parts = b.builtin(function, operand);
    let mut second = b.extract(parts, &[1]);
    if let Some(wanted) = b.numeric(pointee_of(b, pointer)) {
        second = b.convert(wanted.scalar, second);
    }
    b.store(pointer, second);
    b.extract(parts, &[0])
}

#[inline]
pub(super) fn is_integer_dot(opcode: Opcode) -> bool {
    Family::of(opcode) == Family::IntegerDot
}

pub(super) fn is_32_bits_wide(module: &Module, inst: Inst) -> bool {
    let mut values = module.args(inst).chain(module.result(inst));
    values.all(|it| {
        module
            .numeric(module.type_of(it))
            .is_some_and(|it| it.scalar.width == 32)
    })
}

pub(super) fn integer_dot(b: &mut Builder<'_>, inst: Inst, opcode: Opcode) -> Value {
    let signs = match opcode {
        Opcode::SDot | Opcode::SDotAccSat => [true, true],
        Opcode::UDot | Opcode::UDotAccSat => [false, false],
        _ => [true, false],
    };
    let scalar = if signs[0] { Scalar::I32 } else { Scalar::U32 };
    let [left, right] = [0, 1].map(|side| {
        let operand = b.arg(inst, side);
        components(b, operand, signs[side])
    });
    let mut sum = None;
    for (left, right) in left.into_iter().zip(right) {
        let product = b.apply(Opcode::IMul, scalar, (left, right));
        sum = Some(sum.map_or(product, |sum| b.add(sum, product)));
    }
    let mut sum = sum.expect("a vector has components");
    if matches!(
        opcode,
        Opcode::SDotAccSat | Opcode::UDotAccSat | Opcode::SUDotAccSat
    ) {
        let accumulator = b.arg(inst, 2);
        let accumulator = b.bitcast(scalar, accumulator);
        sum = saturating_add(b, accumulator, sum, signs[0]);
    }
    let ty = result_type(b, inst);
    b.bitcast(ty, sum)
}

/// Those of a vector, or the four bytes of a scalar.
fn components(b: &mut Builder<'_>, value: Value, is_signed: bool) -> Vec<Value> {
    let ty = b.type_of(value);
    let extract = if is_signed {
        Opcode::BitFieldSExtract
    } else {
        Opcode::BitFieldUExtract
    };
    match b.part_count(ty) {
        Some(count) => (0..count as u32)
            .map(|index| b.extract(value, &[index]))
            .collect(),
        None => (0..4u32)
            .map(|index| b.apply(extract, ty, (value, 8 * index, 8u32)))
            .collect(),
    }
}

/// Cuts `addend` to the room that `base` leaves.
fn saturating_add(b: &mut Builder<'_>, base: Value, addend: Value, is_signed: bool) -> Value {
    let addend = if is_signed {
        let [below, above] = [BuiltinFn::Min, BuiltinFn::Max].map(|it| b.builtin(it, (base, 0)));
        let (low, high) = (b.sub(i32::MIN, below), b.sub(i32::MAX, above));
        b.builtin(BuiltinFn::Clamp, (addend, low, high))
    } else {
        let room = b.not(base);
        b.builtin(BuiltinFn::Min, (addend, room))
    };
    b.add(base, addend)
}
