//! Makes the types of integer operations say the sign that their opcodes mean.
//!
//! ```text
//! %3:u32 = spirv.s_div %a:u32, %b:i32     =>     %1:i32 = bitcast<i32> %a
//!                                                %2:i32 = spirv.s_div %1, %b
//!                                                %3:u32 = bitcast<u32> %2
//! ```

use ir_core::{
    AnnotationKind, Builder, Capability, Inst, IntoType, Module, Numeric, Opcode, Scalar,
    ScalarKind, Type, Value,
};

use crate::accounting::Role;
use crate::fold_constant;

/// The sign that an operand or a result must have.
#[derive(Clone, Copy)]
enum Sign {
    Signed,
    Unsigned,
    /// That of the result, or of the first operand where the result is not an integer.
    Common,
    /// It is not an integer, or no target minds.
    Any,
}

/// The sign of the result, and of each value among the operands.
fn signs(opcode: Opcode) -> Option<(Sign, &'static [Sign])> {
    use Opcode as Op;
    use Sign::{Any, Common, Signed, Unsigned};
    Some(match opcode {
        Op::IAdd | Op::ISub | Op::IMul | Op::IEqual | Op::INotEqual => (Any, &[Common; 2]),
        Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::Not | Op::BitCount => {
            (Any, &[Common; 2])
        }
        Op::SDiv | Op::SRem | Op::SMod | Op::SNegate | Op::SMulExtended => (Signed, &[Signed; 2]),
        Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual => {
            (Any, &[Signed; 2])
        }
        Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual => {
            (Any, &[Unsigned; 2])
        }
        Op::SConvert | Op::ConvertSToF | Op::ConvertFToS => (Signed, &[Signed]),
        Op::UConvert | Op::ConvertUToF => (Unsigned, &[Unsigned]),
        Op::ShiftLeftLogical => (Any, &[Common, Unsigned]),
        Op::ShiftRightArithmetic | Op::BitFieldSExtract => (Signed, &[Signed, Unsigned, Unsigned]),
        Op::ShiftRightLogical | Op::BitFieldUExtract => (Unsigned, &[Unsigned; 3]),
        Op::BitFieldInsert => (Any, &[Any, Any, Unsigned, Unsigned]),
        Op::GroupNonUniformSMin | Op::GroupNonUniformSMax => (Signed, &[Any, Signed]),
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => (Unsigned, &[Any, Unsigned]),
        _ => return None,
    })
}

/// Adds bitcasts so that a target that goes by type, and not by opcode, computes the same. Returns
/// whether it changed anything.
///
/// Afterwards the operands and result of a signed opcode are signed, those of an unsigned one are
/// unsigned, and those of one that serves both agree. Shift amounts, bit offsets and bit counts are
/// unsigned. Atomics and specialization constants stay as they are, since neither memory nor a
/// constant expression can be bitcast. Casting 8- or 16-bit integers adds `Int8` or `Int16`.
pub fn rectify_signedness(module: &mut Module) -> bool {
    let insts: Vec<Inst> = module.walk_functions().collect();
    let mut changed = false;
    for inst in insts {
        if let Some((result, operands)) = module.op(inst).opcode().and_then(signs) {
            changed |= rectify_operands(module, inst, operands);
            changed |= rectify_result(module, inst, result).is_some();
        }
    }
    changed
}

fn integer(module: &Module, ty: Type) -> Option<Numeric> {
    module.numeric(ty).filter(|it| it.scalar.is_int())
}

/// The type like `ty` that has `sign`, if `ty` is an integer of the other.
fn with_sign(module: &mut Module, ty: Type, sign: Sign) -> Option<Type> {
    let kind = match sign {
        Sign::Signed => ScalarKind::Sint,
        Sign::Unsigned => ScalarKind::Uint,
        Sign::Common | Sign::Any => return None,
    };
    let Numeric { scalar, count } = integer(module, ty).filter(|it| it.scalar.kind != kind)?;
    // The capabilities for narrow storage allow conversions, and no bitcast.
    match scalar.width {
        8 => module.require_capability(Capability::Int8),
        16 => module.require_capability(Capability::Int16),
        _ => {}
    }
    Some(Scalar { kind, ..scalar }.vec(count).into_type(module))
}

fn rectify_operands(module: &mut Module, inst: Inst, signs: &[Sign]) -> bool {
    let sign_of = |value| Some(integer(module, module.type_of(value))?.scalar.kind);
    let common = match module
        .result(inst)
        .and_then(sign_of)
        .or(sign_of(module.arg(inst, 0)))
    {
        Some(ScalarKind::Sint) => Sign::Signed,
        Some(_) => Sign::Unsigned,
        None => Sign::Any,
    };
    let mut signs = signs
        .iter()
        .map(|&it| if let Sign::Common = it { common } else { it });
    let mut changed = false;
    for index in 0..module.operands(inst).len() {
        if let Some(value) = module.operands(inst)[index].value()
            && let Some(sign) = signs.next()
            && let Some(ty) = with_sign(module, module.type_of(value), sign)
        {
            let cast = fold_constant(module, Opcode::Bitcast.into(), ty, &[value.into()])
                .unwrap_or_else(|| Builder::before(module, inst).bitcast(ty, value));
            module.set_operand(inst, index, cast);
            changed = true;
        }
    }
    changed
}

/// Computes in the right type just before `inst`, which becomes the cast back and so keeps its uses.
fn rectify_result(module: &mut Module, inst: Inst, sign: Sign) -> Option<()> {
    let (op, operands, old) = (module.op(inst), module.operands(inst), module.result(inst)?);
    let (operands, ty) = (operands.to_vec(), module.type_of(old));
    // `OpSMulExtended` gives a struct of its two halves.
    let half = module.members(ty).next();
    let own = with_sign(module, half.unwrap_or(ty), sign)?;
    let mut b = Builder::before(module, inst);
    let new = if let Some(half) = half {
        let pair = b.struct_type(&[own, own]);
        let new = b.emit(op, pair, &operands);
        let halves = [0, 1].map(|index| {
            let part = b.extract(new, &[index]);
            b.bitcast(half, part).into()
        });
        b.rewrite(inst, Opcode::CompositeConstruct, &halves);
        new
    } else {
        let new = b.emit(op, own, &operands);
        b.rewrite(inst, Opcode::Bitcast, &[new.into()]);
        new
    };
    share_decorations(module, old, new);
    Some(())
}

/// Those that may be about the arithmetic move to it, and the others hold of both values.
fn share_decorations(module: &mut Module, cast: Value, arithmetic: Value) {
    module.copy_annotations(cast, arithmetic, |annotation| {
        matches!(annotation.kind(), AnnotationKind::Decoration(_))
    });
    module.retain_annotations(cast, |annotation| {
        !matches!(
            Role::of_annotation(annotation),
            Some(Role::Modifier | Role::Precise | Role::Unknown)
        )
    });
}
