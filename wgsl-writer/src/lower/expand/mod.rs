//! Instructions that become several others, which WGSL has.

mod arithmetic;
mod copies;
mod images;
mod subgroups;

use ir_core::{Builder, BuiltinFn, Inst, InstKind, Module, Op, Opcode, Value};

pub(crate) use self::copies::MAX_COPIED_PARTS;
pub(super) use self::subgroups::{bits_below, builtin_input};
use crate::Output;
use crate::image::texture_op;

/// Whether [`expand`] takes an instruction. It also takes every `modf` and `frexp` with a pointer.
#[inline]
pub(crate) fn expands(module: &Module, inst: Inst, opcode: Opcode) -> bool {
    match opcode {
        Opcode::CopyMemory => true,
        Opcode::CopyLogical | Opcode::CompositeConstructReplicateEXT => {
            copies::is_bounded(module, inst)
        }
        _ if arithmetic::is_integer_dot(opcode) => arithmetic::is_32_bits_wide(module, inst),
        _ => match texture_op(opcode) {
            Some(op) => images::expands(module, inst, op),
            None => subgroups::expands(opcode) && has_plain_numbers(module, inst),
        },
    }
}

/// The builder cannot work on the numbers of extensions, and the printer refuses them.
fn has_plain_numbers(module: &Module, inst: Inst) -> bool {
    let mut values = module.args(inst).chain(module.result(inst));
    values.all(|it| module.numeric(module.type_of(it)).is_some())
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
            None => subgroups::expand(b, inst, opcode),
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
