//! Identities that hold for every value of the operands.

use ir_core::{BuiltinFn, InstKind, Module, Op, Opcode, Operand, Scalar, ScalarKind, Type, Value};

use super::Simpler;
use crate::edit::look_through;
use crate::fold::{fold_constant, fold_scalar, from_lanes, is_undef, lanes};
use crate::opcodes::{is_commutative, opposite};

pub(super) fn simplify(
    module: &mut Module,
    op: Op,
    ty: Type,
    operands: &[Operand],
) -> Option<Simpler> {
    use Operand::Value as V;
    match (op, operands) {
        (Op::Ordinary(InstKind::Access { .. }), &[V(base), ref indices @ ..]) => {
            access(module, op, base, indices)
        }
        (Op::Ordinary(InstKind::Spirv(opcode)), &[V(a)]) => unary(module, opcode, ty, a),
        (Op::Ordinary(InstKind::Spirv(opcode)), &[V(a), V(b)]) => {
            let swap = is_commutative(opcode) && module.constant(a).is_some();
            let (a, b) = if swap { (b, a) } else { (a, b) };
            let with_itself = (a == b)
                .then(|| with_itself(module, opcode, ty, a))
                .flatten();
            with_itself
                .or_else(|| with_constant(module, opcode, ty, a, b))
                .or_else(|| regroup(module, opcode, ty, a, b))
                .or_else(|| with_negation(module, opcode, a, b))
        }
        (Op::Ordinary(InstKind::Spirv(Opcode::Select)), &[V(condition), V(a), V(b)]) => {
            select(module, ty, condition, a, b)
        }
        (Op::Ordinary(InstKind::Builtin(BuiltinFn::Min | BuiltinFn::Max)), &[V(a), V(b)]) => {
            (a == b).then_some(Simpler::Value(a))
        }
        _ => None,
    }
}

fn operand_of(module: &Module, value: Value, opcode: Opcode) -> Option<Value> {
    look_through(module, value, opcode)?.first()?.value()
}

/// The bits that every component of a constant has.
fn splat(module: &Module, value: Value) -> Option<u64> {
    let lanes = lanes(module, value)?;
    lanes
        .first()
        .copied()
        .filter(|first| lanes.iter().all(|lane| lane == first))
}

fn constant(module: &mut Module, ty: Type, bits: u64) -> Option<Simpler> {
    from_lanes(module, ty, &[bits]).map(Simpler::Value)
}

/// The most indices that SPIR-V allows in one access chain.
const INDICES: usize = 255;

fn access(module: &Module, op: Op, base: Value, indices: &[Operand]) -> Option<Simpler> {
    if indices.is_empty() {
        return Some(Simpler::Value(base));
    }
    let inner = look_through(module, base, op.opcode()?)?;
    let operands = inner.iter().chain(indices).copied();
    (inner.len() + indices.len() <= INDICES).then(|| Simpler::Inst(op, operands.collect()))
}

fn unary(module: &Module, opcode: Opcode, ty: Type, a: Value) -> Option<Simpler> {
    let same_type = |value: &Value| module.type_of(*value) == ty;
    match opcode {
        Opcode::Bitcast if same_type(&a) => Some(Simpler::Value(a)),
        Opcode::Bitcast => {
            let inner = operand_of(module, a, opcode)?;
            let is_numeric = module
                .numeric(module.type_of(inner))
                .and(module.numeric(ty));
            is_numeric.map(|_| Simpler::inst(opcode, &[inner]))
        }
        Opcode::SNegate | Opcode::FNegate | Opcode::Not | Opcode::Transpose => {
            operand_of(module, a, opcode).map(Simpler::Value)
        }
        Opcode::LogicalNot => operand_of(module, a, opcode)
            .map(Simpler::Value)
            .or_else(|| {
                let comparison = module.def_op(a)?.0.opcode()?;
                let opposite = opposite(comparison)?.into();
                Some(Simpler::Inst(
                    opposite,
                    look_through(module, a, comparison)?.into(),
                ))
            }),
        Opcode::Image => {
            let image = operand_of(module, a, Opcode::SampledImage);
            image.filter(same_type).map(Simpler::Value)
        }
        _ => None,
    }
}

fn with_itself(module: &mut Module, opcode: Opcode, ty: Type, a: Value) -> Option<Simpler> {
    match opcode {
        Opcode::BitwiseAnd | Opcode::BitwiseOr | Opcode::LogicalAnd | Opcode::LogicalOr => {
            Some(Simpler::Value(a))
        }
        Opcode::ISub | Opcode::BitwiseXor => constant(module, ty, 0),
        _ => {
            opposite(opcode)?;
            let truth = fold_scalar(opcode.into(), Scalar::U32, Scalar::BOOL, &[0, 0])?;
            constant(module, ty, truth)
        }
    }
}

fn with_constant(
    module: &mut Module,
    opcode: Opcode,
    ty: Type,
    a: Value,
    b: Value,
) -> Option<Simpler> {
    use Opcode as O;
    let bits = splat(module, b)?;
    let scalar = module.numeric(module.type_of(b))?.scalar;
    if scalar.kind == ScalarKind::Float {
        let one = fold_scalar(O::ConvertUToF.into(), Scalar::U32, scalar, &[1])?;
        let sign = 1 << (scalar.width - 1);
        return match opcode {
            O::FMul | O::FDiv | O::VectorTimesScalar | O::MatrixTimesScalar if bits == one => {
                Some(Simpler::Value(a))
            }
            O::FSub if bits == 0 => Some(Simpler::Value(a)),
            O::FAdd if bits == sign => Some(Simpler::Value(a)),
            _ => None,
        };
    }
    let is_full = bits == scalar.truncate(u64::MAX);
    match (opcode, bits) {
        (
            O::IAdd | O::ISub | O::BitwiseOr | O::BitwiseXor | O::LogicalOr | O::LogicalNotEqual,
            0,
        )
        | (O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic, 0)
        | (O::IMul | O::UDiv | O::SDiv | O::LogicalAnd | O::LogicalEqual, 1) => {
            Some(Simpler::Value(a))
        }
        (O::BitwiseAnd, _) if is_full => Some(Simpler::Value(a)),
        (O::BitwiseOr | O::LogicalOr, _) if is_full => constant(module, ty, bits),
        (O::IMul | O::BitwiseAnd | O::LogicalAnd | O::ULessThan, 0)
        | (O::UMod | O::SRem | O::SMod, 1) => constant(module, ty, 0),
        (O::UGreaterThanEqual, 0) => constant(module, ty, 1),
        (O::LogicalEqual, 0) | (O::LogicalNotEqual, 1) => Some(Simpler::inst(O::LogicalNot, &[a])),
        (O::IEqual | O::INotEqual, _) => {
            // A truth that went through an integer, as HLSL keeps them.
            let &[condition, yes, no] = look_through(module, a, O::Select)? else {
                return None;
            };
            let holds =
                |it: Operand| Some((splat(module, it.value()?)? == bits) == (opcode == O::IEqual));
            let condition = condition.value().filter(|&it| module.type_of(it) == ty)?;
            match (holds(yes)?, holds(no)?) {
                (true, false) => Some(Simpler::Value(condition)),
                (false, true) => Some(Simpler::inst(O::LogicalNot, &[condition])),
                (always, _) => constant(module, ty, always.into()),
            }
        }
        _ => None,
    }
}

/// `(x + 1) + 2` becomes `x + 3`, for the integer operations that allow it.
fn regroup(module: &mut Module, opcode: Opcode, ty: Type, a: Value, b: Value) -> Option<Simpler> {
    use Opcode as O;
    module.constant(b)?;
    let inner = module.def_op(a)?.0.opcode()?;
    let combine = match (inner, opcode) {
        (O::IAdd, O::IAdd) | (O::ISub, O::ISub) => O::IAdd,
        (O::IAdd, O::ISub) | (O::ISub, O::IAdd) => O::ISub,
        (O::IMul | O::BitwiseAnd | O::BitwiseOr | O::BitwiseXor, _) if inner == opcode => opcode,
        _ => return None,
    };
    let &[mut x, mut first] = look_through(module, a, inner)? else {
        return None;
    };
    if is_commutative(inner) && module.constant(x.value()?).is_some() {
        (x, first) = (first, x);
    }
    let both = fold_constant(module, combine.into(), ty, &[first, b.into()])?;
    Some(Simpler::inst(inner, &[x.value()?, both]))
}

/// `a + -b` becomes `a - b`, and the reverse.
fn with_negation(module: &Module, opcode: Opcode, a: Value, b: Value) -> Option<Simpler> {
    let (negate, other) = match opcode {
        Opcode::IAdd => (Opcode::SNegate, Opcode::ISub),
        Opcode::ISub => (Opcode::SNegate, Opcode::IAdd),
        Opcode::FAdd => (Opcode::FNegate, Opcode::FSub),
        Opcode::FSub => (Opcode::FNegate, Opcode::FAdd),
        _ => return None,
    };
    let negated = |a, b| Some(Simpler::inst(other, &[a, operand_of(module, b, negate)?]));
    negated(a, b).or_else(|| negated(b, a).filter(|_| is_commutative(opcode)))
}

fn select(module: &Module, ty: Type, condition: Value, a: Value, b: Value) -> Option<Simpler> {
    if let Some(truth) = splat(module, condition) {
        return Some(Simpler::Value(if truth != 0 { a } else { b }));
    }
    if a == b || is_undef(module, b) {
        return Some(Simpler::Value(a));
    }
    if is_undef(module, a) {
        return Some(Simpler::Value(b));
    }
    if let Some(opposite) = operand_of(module, condition, Opcode::LogicalNot) {
        return Some(Simpler::inst(Opcode::Select, &[opposite, b, a]));
    }
    if module.type_of(condition) != ty {
        return None;
    }
    match (splat(module, a), splat(module, b)) {
        (Some(0), Some(1)) => Some(Simpler::inst(Opcode::LogicalNot, &[condition])),
        (yes, _) if yes == Some(1) || a == condition => {
            Some(Simpler::inst(Opcode::LogicalOr, &[condition, b]))
        }
        (_, no) if no == Some(0) || b == condition => {
            Some(Simpler::inst(Opcode::LogicalAnd, &[condition, a]))
        }
        _ => None,
    }
}
