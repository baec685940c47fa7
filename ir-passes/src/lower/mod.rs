//! Lowerings: passes that say the same without something that a text language lacks.

pub(crate) mod helpers;
mod inputs;
pub(crate) mod integer_sampling;
pub(crate) mod jumps;
pub(crate) mod kill;
pub(crate) mod subgroups;
pub(crate) mod subpass;
pub(crate) mod workgroups;

use ir_core::hash::FastMap;
use ir_core::{Block, Builder, Copier, Inst, Module, Opcode, Place, Scalar, StorageClass, Value};

use crate::edit::result;

/// Removes `inst`, and has `value` stand for its result.
pub(crate) fn replace(module: &mut Module, inst: Inst, value: Value) {
    if let Some(old) = module.result(inst) {
        if !module.is_global(value) && module.annotations(value).is_empty() {
            module.copy_annotations(old, value, |_| true);
        }
        module.replace_all_uses(old, value);
    }
    module.remove(inst);
}

fn named(module: &mut Module, value: Value, name: &str) -> Value {
    module.set_name(value, name);
    value
}

/// Names a parameter of the function that is being built.
fn param(b: &mut Builder<'_>, index: usize, name: &str) -> Value {
    let value = b.param(index);
    named(b, value, name)
}

/// A new private variable that starts as `false`.
pub(crate) fn private_flag(module: &mut Module, name: &str) -> Value {
    let ty = module.scalar_type(Scalar::BOOL);
    let flag = module.add_variable(StorageClass::Private, ty);
    let no = module.value(false);
    module.set_operands(module.def_inst(flag).expect("it is declared"), &[no.into()]);
    module.set_name(flag, name);
    flag
}

/// Makes each `OpSampledImage` again where new control flow has come between it and a use.
pub(crate) fn renew_sampled_images(module: &mut Module, body: Block) {
    // For each one, how much control flow came before it.
    let mut stretches = FastMap::<Value, u32>::default();
    let mut stretch = 0;
    for inst in Vec::from_iter(module.walk(body)) {
        let Some(opcode) = module.op(inst).opcode() else {
            stretch += 1;
            continue;
        };
        for index in 0..module.operands(inst).len() {
            if let Some(image) = module.operands(inst)[index].value()
                && stretches.get(&image).is_some_and(|&it| it != stretch)
                && let Some(original) = module.def_inst(image)
            {
                let copy = Copier::new().copy(module, original, Place::Before(inst));
                module.set_operand(inst, index, result(module, copy));
            }
        }
        if opcode == Opcode::SampledImage {
            stretches.insert(result(module, inst), stretch);
        }
    }
}
