//! Instructions that become several others, which WGSL has.

mod arithmetic;
mod copies;
mod images;

use ir_core::{Builder, BuiltinFn, Inst, InstKind, Module, Op, Opcode, Value};
use ir_passes::IntegerSample;
use text_writer::survey::texture_op;

pub(crate) use self::copies::MAX_COPIED_PARTS;
use super::emulation::SUBGROUPS;
use crate::Output;

/// Whether [`expand`] or a pass of [`super::emulation`] takes an instruction. The first also takes
/// every `modf` and `frexp` with a pointer.
#[inline]
pub(crate) fn expands(module: &Module, inst: Inst, opcode: Opcode) -> bool {
    match opcode {
        Opcode::CopyMemory => true,
        Opcode::CopyLogical | Opcode::CompositeConstructReplicateEXT => {
            copies::is_bounded(module, inst)
        }
        _ if arithmetic::is_integer_dot(opcode) => arithmetic::is_32_bits_wide(module, inst),
        _ => match texture_op(opcode) {
            Some(op) => {
                images::expands(module, inst, op) || IntegerSample::of(module, inst, op).is_some()
            }
            None => {
                opcode == Opcode::IsHelperInvocationEXT || SUBGROUPS.rewrites(module, inst, opcode)
            }
        },
    }
}

/// Replaces an instruction. What replaces it may need expanding in turn.
pub(super) fn expand(module: &mut Module, inst: Inst, output: &mut Output) {
    let b = &mut Builder::before(module, inst);
    let mut warning = None;
    let value = match b.op(inst) {
        Op::Ordinary(InstKind::Builtin(BuiltinFn::Modf)) => {
            arithmetic::store_second(b, inst, BuiltinFn::ModfStruct)
        }
        Op::Ordinary(InstKind::Builtin(_)) => {
            arithmetic::store_second(b, inst, BuiltinFn::FrexpStruct)
        }
        Op::Ordinary(InstKind::Spirv(Opcode::CopyMemory)) => {
            let (target, source) = (b.arg(inst, 0), b.arg(inst, 1));
            let value = b.load(source);
            b.store(target, value);
            value
        }
        Op::Ordinary(InstKind::Spirv(Opcode::CopyLogical)) => copies::copy_logical(b, inst),
        Op::Ordinary(InstKind::Spirv(Opcode::CompositeConstructReplicateEXT)) => {
            copies::replicate(b, inst)
        }
        Op::Ordinary(InstKind::Spirv(opcode)) => match texture_op(opcode) {
            Some(op) => images::expand(b, inst, op, &mut warning),
            None if arithmetic::is_integer_dot(opcode) => arithmetic::integer_dot(b, inst, opcode),
            None => return,
        },
        Op::Ordinary(_) | Op::Terminator(_) => return,
    };
    warning
        .into_iter()
        .for_each(|it| output.warn(module, inst, it));
    replace(module, inst, value);
}

/// Removes `inst`, and has `value` stand for its result.
pub(super) fn replace(module: &mut Module, inst: Inst, value: Value) {
    if let Some(old) = module.result(inst) {
        if !module.is_global(value) && module.annotations(value).is_empty() {
            module.copy_annotations(old, value, |_| true);
        }
        module.replace_all_uses(old, value);
    }
    module.remove(inst);
}

fn result_type(module: &Module, inst: Inst) -> ir_core::Type {
    module.type_of(module.result(inst).expect("the instruction has a result"))
}
