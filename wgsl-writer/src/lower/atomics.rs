//! Atomic operations on memory that WGSL declares as `atomic<u32>` or `atomic<i32>`.
//!
//! WGSL's operations go by the type of the memory. One that goes by another type becomes a loop
//! around a compare-exchange.

use ir_core::{Builder, BuiltinFn, Inst, InstKind, Jump, Opcode, Operand, Scalar, Value};

/// The scope and semantics of an atomic operation that orders nothing.
const SCOPE: u32 = ir_core::Scope::Device.0;
const RELAXED: u32 = 0;

/// The integer that holds a scalar in atomic memory.
pub(super) fn carrier(scalar: Scalar) -> Scalar {
    if scalar.is_int() { scalar } else { Scalar::U32 }
}

fn reinterpret(b: &mut Builder<'_>, value: Value, scalar: Scalar) -> Value {
    if b.numeric(b.type_of(value)) == Some(scalar.vec(1)) {
        value
    } else {
        b.bitcast(scalar, value)
    }
}

pub(super) fn load(b: &mut Builder<'_>, pointer: Value, scalar: Scalar) -> Value {
    let bits = b.apply(
        Opcode::AtomicLoad,
        carrier(scalar),
        (pointer, SCOPE, RELAXED),
    );
    reinterpret(b, bits, scalar)
}

pub(super) fn store(b: &mut Builder<'_>, pointer: Value, scalar: Scalar, value: Value) {
    let bits = reinterpret(b, value, carrier(scalar));
    let operands = [pointer, b.value(SCOPE), b.value(RELAXED), bits];
    b.emit_void(Opcode::AtomicStore, &operands.map(Into::into));
}

/// Makes `inst`, which the builder stands before, work on `pointer`, whose memory holds `scalar`.
pub(super) fn retarget(b: &mut Builder<'_>, inst: Inst, pointer: Value, scalar: Scalar) {
    let held = carrier(scalar);
    let opcode = b.op(inst).opcode();
    let (viewed, choose) = match opcode {
        Some(Opcode::AtomicSMin) => (Scalar::I32, Some(BuiltinFn::Min)),
        Some(Opcode::AtomicSMax) => (Scalar::I32, Some(BuiltinFn::Max)),
        Some(Opcode::AtomicUMin) => (Scalar::U32, Some(BuiltinFn::Min)),
        Some(Opcode::AtomicUMax) => (Scalar::U32, Some(BuiltinFn::Max)),
        Some(Opcode::AtomicFMinEXT) => (scalar, Some(BuiltinFn::NMin)),
        Some(Opcode::AtomicFMaxEXT) => (scalar, Some(BuiltinFn::NMax)),
        _ => (scalar, None),
    };
    if viewed == held {
        return b.set_operand(inst, 0, pointer);
    }
    let operand = b.args(inst).nth(3);
    let old = match (opcode, operand) {
        (_, None) => load(b, pointer, scalar),
        (Some(Opcode::AtomicStore), Some(operand)) => {
            store(b, pointer, scalar, operand);
            return b.remove(inst);
        }
        (Some(Opcode::AtomicExchange), Some(operand)) => {
            let bits = reinterpret(b, operand, held);
            b.atomic(Opcode::AtomicExchange, pointer, bits)
        }
        (_, Some(operand)) => {
            let operand = reinterpret(b, operand, viewed);
            update(b, pointer, held, |b, old| {
                let old = reinterpret(b, old, viewed);
                match choose {
                    Some(choose) => b.builtin(choose, (old, operand)),
                    None => b.add(old, operand),
                }
            })
        }
    };
    let old = reinterpret(b, old, scalar);
    b.rewrite(inst, InstKind::Spirv(Opcode::CopyObject), &[old.into()]);
}

/// As [`retarget`], for `atomic<vec2u>`. That only takes a minimum or a maximum, and gives nothing
/// back.
pub(super) fn retarget_wide(b: &mut Builder<'_>, inst: Inst, pointer: Value) -> Option<()> {
    let is_extreme = matches!(
        b.op(inst).opcode()?,
        Opcode::AtomicUMin | Opcode::AtomicUMax
    );
    let result = b.result(inst)?;
    (is_extreme && b.uses(result).is_empty()).then_some(())?;
    let (wide, pair) = (b.arg(inst, 3), b.numeric_type(Scalar::U32, 2));
    let words = match (b.constant_bits(wide), b.def_op(wide)?) {
        (Some(bits), _) => b.construct(pair, (bits as u32, (bits >> 32) as u32)),
        (_, (op, &[Operand::Value(source)])) if op == Opcode::Bitcast.into() => source,
        _ => return None,
    };
    let words = match b.type_of(words) == pair {
        true => words,
        false => b.bitcast(pair, words),
    };
    b.set_operand(inst, 0, pointer);
    b.set_operand(inst, 3, words);
    Some(())
}

/// Replaces what the memory holds by what `change` makes of it, and yields the old bits.
fn update(
    b: &mut Builder<'_>,
    pointer: Value,
    held: Scalar,
    change: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let first = load(b, pointer, held);
    let [old] = b.repeat([first], |b, looping, [expected]| {
        let new = change(b, expected);
        let new = reinterpret(b, new, held);
        let args = (pointer, SCOPE, RELAXED, RELAXED, new, expected);
        let found = b.apply(Opcode::AtomicCompareExchange, held, args);
        let is_done = b.eq(found, expected);
        b.jump_if(is_done, Jump::ExitLoop(looping), expected);
        [found]
    });
    old
}
