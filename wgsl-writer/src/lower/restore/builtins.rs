//! The functions of WGSL that take several instructions.

use ir_core::{BuiltinFn, Inst, Module, Opcode, Operand, Scalar, ScalarKind, Value};
use smallvec::{SmallVec, smallvec};
use wgsl_lang::BuiltinFunction as F;

use super::{Restored, has_bits, made_by, part_of};

type Call = (F, SmallVec<[Value; 3]>);

/// Instructions come in their order, so the operands of this one are restored already.
pub(super) fn restore(module: &mut Module, inst: Inst, restored: &mut Restored) {
    let Some(value) = module.result(inst) else {
        return;
    };
    let Some(scalar) = module.numeric(module.type_of(value)).map(|it| it.scalar) else {
        return;
    };
    let call = match scalar.kind {
        ScalarKind::Float => of_floats(module, value, scalar),
        ScalarKind::Sint | ScalarKind::Uint => count_of_zeros(module, value)
            .or_else(|| unpacking(module, value, scalar))
            .or_else(|| packing(module, value))
            .or_else(|| dot(module, value, restored)),
        ScalarKind::Bool => None,
    };
    if let Some((function, args)) = call {
        let operands = SmallVec::<[Operand; 3]>::from_iter(args.into_iter().map(Into::into));
        // The printer checks the edges of a true `smoothstep`. Any other op that is pure and that
        // no pattern here looks for would do for the rest.
        if function == F::Smoothstep {
            return module.set_operands(inst, &operands);
        }
        module.rewrite(inst, BuiltinFn::Fma, &operands);
        restored.builtins.insert(value, function);
    }
}

fn scalar_of(module: &Module, value: Value) -> Option<Scalar> {
    Some(module.numeric(module.type_of(value))?.scalar)
}

fn of_floats(module: &Module, value: Value, scalar: Scalar) -> Option<Call> {
    let one = if scalar.width == 16 {
        0x3c00
    } else {
        1f32.to_bits()
    };
    let is_unit = |low, high| has_bits(module, low, &[0]) && has_bits(module, high, &[one]);
    if let Some([x, low, high]) = made_by(module, value, BuiltinFn::Clamp) {
        return is_unit(low, high).then(|| (F::Saturate, smallvec![x]));
    }
    let [zero, unit, ratio] = made_by(module, value, BuiltinFn::SmoothStep)?;
    let [along, width] = made_by(module, ratio, Opcode::FDiv)?;
    let [x, low] = made_by(module, along, Opcode::FSub)?;
    let [high, again] = made_by(module, width, Opcode::FSub)?;
    (is_unit(zero, unit) && low == again).then(|| (F::Smoothstep, smallvec![low, high, x]))
}

fn count_of_zeros(module: &Module, value: Value) -> Option<Call> {
    let (function, [bits]) = match made_by(module, value, Opcode::ISub) {
        Some([last, highest]) if has_bits(module, last, &[31]) => (
            F::CountLeadingZeros,
            made_by(module, highest, BuiltinFn::FindMsb)?,
        ),
        _ => {
            let [lowest, all] = made_by(module, value, BuiltinFn::Min)?;
            has_bits(module, all, &[32]).then_some(())?;
            (
                F::CountTrailingZeros,
                made_by(module, lowest, BuiltinFn::FindLsb)?,
            )
        }
    };
    let is_unsigned = |it| scalar_of(module, it) == Some(Scalar::U32);
    (is_unsigned(bits) && is_unsigned(value)).then(|| (function, smallvec![bits]))
}

fn unpacking(module: &Module, value: Value, scalar: Scalar) -> Option<Call> {
    let (function, shift) = match scalar.kind {
        ScalarKind::Sint => (F::Unpack4xI8, Opcode::ShiftRightArithmetic),
        _ => (F::Unpack4xU8, Opcode::ShiftRightLogical),
    };
    let [tops, down] = made_by(module, value, shift)?;
    let [words, up] = made_by(module, tops, Opcode::ShiftLeftLogical)?;
    let copies: [_; 4] = made_by(module, words, Opcode::CompositeConstruct)?;
    let word = made_by(module, copies[0], Opcode::Bitcast).map_or(copies[0], |[it]| it);
    (has_bits(module, down, &[24])
        && has_bits(module, up, &[24, 16, 8, 0])
        && copies == [copies[0]; 4]
        && module.numeric(module.type_of(word)) == Some(Scalar::U32.vec(1)))
    .then(|| (function, smallvec![word]))
}

fn packing(module: &Module, value: Value) -> Option<Call> {
    let placed = folded_vector(module, value, Opcode::BitwiseOr)?;
    let [bytes, up] = made_by(module, placed, Opcode::ShiftLeftLogical)?;
    let [vector, mask] = made_by(module, bytes, Opcode::BitwiseAnd)?;
    (has_bits(module, up, &[0, 8, 16, 24])
        && has_bits(module, mask, &[0xff])
        && scalar_of(module, vector) == Some(Scalar::U32))
    .then(|| (F::Pack4xU8, smallvec![vector]))
}

fn dot(module: &Module, value: Value, restored: &Restored) -> Option<Call> {
    let products = folded_vector(module, value, Opcode::IAdd)?;
    let factors: [_; 2] = made_by(module, products, Opcode::IMul)?;
    let function = match factors.map(|it| restored.builtins.get(&it)) {
        [Some(F::Unpack4xI8), Some(F::Unpack4xI8)] => F::Dot4I8Packed,
        [Some(F::Unpack4xU8), Some(F::Unpack4xU8)] => F::Dot4U8Packed,
        _ => return Some((F::Dot, factors[..].into())),
    };
    let words = factors.map(|it| Some(module.arg(module.def_inst(it)?, 0)));
    Some((function, words.into_iter().collect::<Option<_>>()?))
}

/// The vector whose components `opcode` puts together, from the first to the last, to make `value`.
fn folded_vector(module: &Module, mut value: Value, opcode: Opcode) -> Option<Value> {
    let [_, last] = made_by(module, value, opcode)?;
    let (vector, _) = part_of(module, last)?;
    for index in (1..module.numeric(module.type_of(vector))?.count.into()).rev() {
        let [before, component] = made_by(module, value, opcode)?;
        (part_of(module, component)? == (vector, index)).then_some(())?;
        value = before;
    }
    (part_of(module, value)? == (vector, 0)).then_some(vector)
}
