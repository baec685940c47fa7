//! Makes the types of integer operations say the sign that their opcodes mean.
//!
//! ```text
//! %3:u32 = spirv.s_div %a:u32, %b:i32     =>     %1:i32 = bitcast<i32> %a
//!                                                %2:i32 = spirv.s_div %1, %b
//!                                                %3:u32 = bitcast<u32> %2
//! ```

use ir_core::conventions::Signs;
use ir_core::{
    AnnotationKind, Builder, Capability, Inst, IntoType, Module, Numeric, Opcode, Operand, Scalar,
    ScalarKind, Type, Value,
};
use smallvec::SmallVec;

use crate::accounting::Role;
use crate::fold_constant;

/// Adds bitcasts so that a target that goes by type, and not by opcode, computes the same. Returns
/// whether it changed anything.
///
/// Afterwards the operands and result of a signed opcode are signed, those of an unsigned one are
/// unsigned, and those of one that serves both agree. Shift amounts, bit offsets and bit counts are
/// unsigned. Atomics and specialization constants stay as they are, since neither memory nor a
/// constant expression can be bitcast. Casting 8- or 16-bit integers adds `Int8` or `Int16`.
pub fn rectify_signedness(module: &mut Module) -> bool {
    let insts: Vec<Inst> = module.walk_functions().collect();
    rectify_instructions(module, &insts)
}

/// As [`rectify_signedness`], for some instructions only.
///
/// These may be operations on specialization constants. Those gain casts that SPIR-V does not
/// allow a shader, so the module is then only fit to be written as text.
pub fn rectify_instructions(module: &mut Module, insts: &[Inst]) -> bool {
    let mut changed = false;
    for &inst in insts {
        let opcode = match (module.op(inst).opcode(), module.operands(inst)) {
            (Some(Opcode::SpecConstantOp), &[Operand::Literal(opcode), ..]) => {
                Opcode(opcode as u16)
            }
            (opcode, _) => opcode.unwrap_or(Opcode::Nop),
        };
        if let (Some(signs), Some(result)) = (Signs::of(opcode), module.result(inst)) {
            changed |= rectify_operands(module, inst, module.type_of(result), signs);
            changed |= rectify_result(module, inst, result, signs).is_some();
        }
    }
    changed
}

/// The type like `ty` whose integers are of `kind`.
fn with_kind(module: &mut Module, ty: Type, kind: ScalarKind) -> Type {
    let Numeric { scalar, count } = module.numeric(ty).expect("only integers have a sign");
    // The capabilities for narrow storage allow conversions, and no bitcast.
    match scalar.width {
        8 => module.require_capability(Capability::Int8),
        16 => module.require_capability(Capability::Int16),
        _ => {}
    }
    Scalar { kind, ..scalar }.vec(count).into_type(module)
}

fn is_constant(module: &Module, inst: Inst) -> bool {
    module.op(inst) == Opcode::SpecConstantOp.into()
}

fn declare_constant(module: &mut Module, ty: Type, operands: &[Operand]) -> Value {
    let inst = module.declare(Opcode::SpecConstantOp, Some(ty), operands);
    module.result(inst).expect("it has a type")
}

fn constant_cast(value: Value) -> [Operand; 2] {
    [Operand::Literal(Opcode::Bitcast.0.into()), value.into()]
}

fn rectify_operands(module: &mut Module, inst: Inst, ty: Type, signs: Signs) -> bool {
    let wrong: SmallVec<[_; 4]> = signs
        .wrong_operands(module, ty, module.operands(inst))
        .collect();
    for &(index, kind) in &wrong {
        let value = module.operands(inst)[index].value().expect("it has a type");
        let ty = with_kind(module, module.type_of(value), kind);
        let cast = match fold_constant(module, Opcode::Bitcast.into(), ty, &[value.into()]) {
            Some(folded) => folded,
            None if is_constant(module, inst) => {
                declare_constant(module, ty, &constant_cast(value))
            }
            None => Builder::before(module, inst).bitcast(ty, value),
        };
        module.set_operand(inst, index, cast);
    }
    !wrong.is_empty()
}

/// Computes in the right type just before `inst`, which becomes the cast back and so keeps its uses.
fn rectify_result(module: &mut Module, inst: Inst, old: Value, signs: Signs) -> Option<()> {
    let ty = module.type_of(old);
    let kind = signs.wrong_result(module, ty)?;
    let (op, operands) = (module.op(inst), module.operands(inst).to_vec());
    // `OpSMulExtended` gives a struct of its two halves.
    let half = module.members(ty).next();
    let own = with_kind(module, half.unwrap_or(ty), kind);
    if is_constant(module, inst) {
        let new = declare_constant(module, own, &operands);
        module.set_operands(inst, &constant_cast(new));
        return Some(());
    }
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
