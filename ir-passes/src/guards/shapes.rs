//! Finding the guards again, as they were made or as `-O` left them.
//!
//! Each rule holds whoever made the code: WGSL's plain operation gives the same result wherever the
//! IR's is defined. The exception is a `clamp` of floats, which says only what the WGSL behind it did.

use ir_core::{BuiltinFn, Inst, Module, Op, Opcode, Operand, Scalar, ScalarKind, Value};
use smallvec::{SmallVec, smallvec};

use super::build::limits;
use super::constants::{in_order, numeric_of, sign_bit};
use crate::accounting::is_transparent;
use crate::fold::lanes;
use crate::names::source_name;

/// An operation with WGSL's meaning, which has its guards built in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plain {
    /// What it does.
    pub op: Op,
    /// Its operands.
    pub args: SmallVec<[Value; 4]>,
}

/// The plain operation that says in WGSL what a guarded instruction does. The instruction may be
/// an expression of specialization constants.
pub fn plain(module: &Module, inst: Inst) -> Option<Plain> {
    use Opcode as O;
    let value = module.result(inst)?;
    let (op, operands) = operation(module, value)?;
    let scalar = module.numeric(module.try_type_of(value)?)?.scalar;
    let arg = |index: usize| operands.get(index)?.value();
    let plain = |op, args| Some(Plain { op, args });
    if scalar.kind == ScalarKind::Float && op == BuiltinFn::Clamp.into() {
        let [low, high] = parts(module, arg(1)?, BuiltinFn::Min)?;
        (high == arg(2)?).then_some(())?;
        return plain(op, smallvec![arg(0)?, low, high]);
    } else if !scalar.is_int() || scalar.width != 32 {
        return None;
    } else if op == BuiltinFn::Min.into() {
        let args = clamp_of(module, arg(0)?, arg(1)?)?;
        return plain(BuiltinFn::Clamp.into(), SmallVec::from_slice(&args));
    }
    match op.opcode()? {
        opcode @ (O::UDiv | O::UMod | O::SDiv | O::SRem) => {
            let is_signed = matches!(opcode, O::SDiv | O::SRem);
            let signed = is_signed.then_some(arg(0)?);
            let divisor = unwrap(arg(1)?, |it| plain_divisor(module, signed, it))?;
            plain(op, smallvec![arg(0)?, divisor])
        }
        O::ISub => {
            let [a, divisor] = remainder_of(module, value)?;
            let unwrapped = unwrap(divisor, |it| plain_divisor(module, Some(a), it));
            plain(O::SRem.into(), smallvec![a, unwrapped.unwrap_or(divisor)])
        }
        O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic => {
            let guarded = [arg(0)?, arg(1)?];
            let [mut shifted, count] = [guarded[0], plain_count(module, guarded[1])];
            if op == O::ShiftLeftLogical.into() && module.is_global(value) {
                shifted = plain_shifted(module, shifted, count).unwrap_or(shifted);
            }
            ([shifted, count] != guarded).then_some(())?;
            plain(op, smallvec![shifted, count])
        }
        opcode @ (O::ConvertFToS | O::ConvertFToU) => {
            let to = if opcode == O::ConvertFToS {
                Scalar::I32
            } else {
                Scalar::U32
            };
            let [float, low, high] = parts(module, arg(0)?, BuiltinFn::NClamp)?;
            let [lowest, highest] = limits(numeric_of(module, float).scalar, to)?;
            (is_all(module, low, lowest) && is_all(module, high, highest)).then_some(())?;
            plain(op, smallvec![float])
        }
        O::BitFieldSExtract | O::BitFieldUExtract | O::BitFieldInsert => {
            let mut args: SmallVec<[Value; 4]> = module.args(inst).collect();
            let [.., offset, count] = &mut args[..] else {
                return None;
            };
            [*offset, *count] = plain_field(module, *offset, *count)?;
            plain(op, args)
        }
        _ => None,
    }
}

/// What is inside a guard, if `inside` finds one. An expression of overrides is written with guards,
/// so it has two of each once it is read again.
fn unwrap(value: Value, inside: impl Fn(Value) -> Option<Value>) -> Option<Value> {
    let once = inside(value)?;
    Some(inside(once).unwrap_or(once))
}

/// The count of a shift without its mask.
fn plain_count(module: &Module, count: Value) -> Value {
    unwrap(count, |it| {
        beside(module, it, Opcode::BitwiseAnd.into(), 31)
    })
    .unwrap_or(count)
}

/// `a`, if `shifted` is `a` without the bits that a left shift by `count` loses anyway.
fn plain_shifted(module: &Module, shifted: Value, count: Value) -> Option<Value> {
    let [a, kept] = parts(module, shifted, Opcode::BitwiseAnd)?;
    let ones = u64::from(u32::MAX);
    let is_kept = match (lanes(module, kept), lanes(module, count)) {
        (Some(masks), Some(counts)) => {
            std::iter::zip(masks, counts).all(|(mask, count)| mask == ones >> (count % 32))
        }
        _ => parts(module, kept, Opcode::ShiftRightLogical)
            .is_some_and(|[all, by]| is_all(module, all, ones) && plain_count(module, by) == count),
    };
    (is_kept && module.type_of(a) == module.type_of(shifted)).then_some(a)
}

/// What makes a value, in a function or as an expression of specialization constants.
#[inline]
fn operation(module: &Module, value: Value) -> Option<(Op, &[Operand])> {
    match module.def_op(value)? {
        (op, [Operand::Literal(inner), operands @ ..]) if op == Opcode::SpecConstantOp.into() => {
            Some((Opcode(*inner as u16).into(), operands))
        }
        found => Some(found),
    }
}

/// The operands of `value`, if `op` makes it and nothing sets it apart.
#[inline]
fn parts<const N: usize>(module: &Module, value: Value, op: impl Into<Op>) -> Option<[Value; N]> {
    let (found, operands) = operation(module, value)?;
    (found == op.into() && operands.len() == N && is_transparent(module, value)).then_some(())?;
    let mut parts = [value; N];
    for (part, operand) in parts.iter_mut().zip(operands) {
        *part = operand.value()?;
    }
    Some(parts)
}

fn is_all(module: &Module, value: Value, bits: u64) -> bool {
    lanes(module, value).is_some_and(|lanes| lanes.iter().all(|&it| it == bits))
}

/// The operand that `op`, which commutes, takes beside a constant with these bits. It has the type
/// of `value`.
fn beside(module: &Module, value: Value, op: Op, bits: u64) -> Option<Value> {
    let [a, b] = parts(module, value, op)?;
    let other = [(a, b), (b, a)]
        .into_iter()
        .find(|it| is_all(module, it.1, bits))?
        .0;
    (module.type_of(other) == module.type_of(value)).then_some(other)
}

/// `a` and `d`, if `value` is `a - a / d * d` and all are signed.
pub(crate) fn remainder_of(module: &Module, value: Value) -> Option<[Value; 2]> {
    let [a, whole] = parts(module, value, Opcode::ISub)?;
    let [x, y] = parts(module, whole, Opcode::IMul)?;
    let is_quotient = |it, divisor| parts(module, it, Opcode::SDiv) == Some([a, divisor]);
    let divisor = [(x, y), (y, x)]
        .into_iter()
        .find(|it| is_quotient(it.0, it.1))?
        .1;
    let ty = module.type_of(value);
    let is_signed = module.numeric(ty)?.scalar.kind == ScalarKind::Sint;
    (is_signed && [a, divisor].iter().all(|&it| module.type_of(it) == ty)).then_some([a, divisor])
}

/// `b`, if `divisor` is `b` but for a 1 where a division by `b` is undefined. `signed` is the
/// dividend of a signed division.
pub(crate) fn plain_divisor(
    module: &Module,
    signed: Option<Value>,
    divisor: Value,
) -> Option<Value> {
    let [condition, one, b] = parts(module, divisor, Opcode::Select)?;
    let is_undefined = |it| {
        let is_below_one = parts(module, it, Opcode::ULessThan) == Some([b, one]);
        is_below_one
            || is_all(module, it, 0)
            || tested(module, it, 0) == Some(b)
            || signed.is_some_and(|a| overflows(module, it, a, b))
    };
    let is_guard = match parts(module, condition, Opcode::LogicalOr) {
        Some(cases) => <[Value; 2]>::into_iter(cases).all(is_undefined),
        None => is_undefined(condition),
    };
    (is_guard && is_all(module, one, 1)).then_some(b)
}

/// What `condition` finds equal to a constant with these bits.
fn tested(module: &Module, condition: Value, bits: u64) -> Option<Value> {
    let [a, b] = parts(module, condition, Opcode::IEqual)?;
    let found = [(a, b), (b, a)]
        .into_iter()
        .find(|it| is_all(module, it.1, bits));
    found.map(|it| it.0)
}

/// Whether `condition` holds only where `a` is the lowest number and `b` is -1.
fn overflows(module: &Module, condition: Value, a: Value, b: Value) -> bool {
    let scalar = numeric_of(module, a).scalar;
    let tests = parts(module, condition, Opcode::LogicalAnd).unwrap_or([condition; 2]);
    let implies = |value: Value, bits: u64| {
        // The test of a constant is folded, and is left out where it always holds.
        let is_folded = |test: Value| match (lanes(module, test), lanes(module, value)) {
            (Some(truths), Some(lanes)) => {
                std::iter::zip(truths, lanes).all(|(truth, lane)| truth == 0 || lane == bits)
            }
            _ => false,
        };
        let is_test = |&it: &Value| tested(module, it, bits) == Some(value) || is_folded(it);
        is_all(module, value, bits) || tests.iter().any(is_test)
    };
    implies(a, sign_bit(scalar)) && implies(b, scalar.truncate(u64::MAX))
}

/// The offset and the count of a bit field without their limits, if either has one.
fn plain_field(module: &Module, offset: Value, count: Value) -> Option<[Value; 2]> {
    let width = u64::from(u32::BITS);
    if [offset, count]
        .iter()
        .any(|&it| numeric_of(module, it).scalar != Scalar::U32)
    {
        return None;
    }
    let is_room = |room: Value| match (module.constant_bits(offset), module.constant_bits(room)) {
        (Some(offset), Some(room)) => offset + room == width,
        _ => parts(module, room, Opcode::ISub)
            .is_some_and(|[all, used]| used == offset && is_all(module, all, width)),
    };
    let limited = parts(module, count, BuiltinFn::Min).filter(|&[_, room]| is_room(room));
    let plain = [
        beside(module, offset, BuiltinFn::Min.into(), width).unwrap_or(offset),
        limited.map_or(count, |[count, _]| count),
    ];
    (plain != [offset, count]).then_some(plain)
}

/// The operands of the `clamp` that `min(raised, high)` of integers is.
fn clamp_of(module: &Module, raised: Value, high: Value) -> Option<[Value; 3]> {
    let [value, low] = parts(module, raised, BuiltinFn::Max)?;
    let scalar = numeric_of(module, value).scalar;
    // WGSL refuses constant limits that are out of order.
    let is_refused = (lanes(module, low).zip(lanes(module, high))).is_some_and(|(lows, highs)| {
        std::iter::zip(lows, highs).any(|(low, high)| !in_order(scalar, low, high))
    });
    (!is_refused && source_name(module, raised).is_none()).then_some([value, low, high])
}
