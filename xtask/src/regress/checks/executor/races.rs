//! Finds the bytes of buffers that several invocations store to. Any of them may be the last.

use ir_core::{Builder, BuiltIn, InstKind, Module, Scalar, StorageClass};
use ir_verify::Inputs;

use super::cells::{self, Cell};
use crate::regress::Outcome;

/// Any byte but zero, which marks a store.
const UNTOUCHED: u8 = 1;

/// For each cell, whether it is a suspect that two of the workgroup's invocations store to.
///
/// The indexes of two invocations differ in some bit. So the module runs twice for each bit: with
/// the stores of the invocations that have it, and with those of the others.
pub(super) fn among(
    suspects: &[Cell],
    module: &Module,
    invocations: u32,
    before: &Inputs,
    run: impl Fn(&Module, &Inputs) -> Outcome<Vec<Cell>>,
) -> Outcome<Vec<bool>> {
    let mut memory = before.clone();
    for suspect in suspects {
        suspect.fill(&mut memory, UNTOUCHED);
    }
    let untouched = cells::of(&memory);
    let mut races = vec![false; untouched.len()];
    for bit in 0..invocations.next_power_of_two().ilog2() {
        let [one, other] = [0, 1].map(|value| run(&with_stores_if(module, bit, value), &memory));
        let (one, other) = (one?, other?);
        for (at, race) in races.iter_mut().enumerate() {
            let is_stored =
                |cells: &[Cell]| cells[at].value.total_cmp(&untouched[at].value).is_ne();
            *race |= is_stored(&one) && is_stored(&other);
        }
    }
    Ok(races)
}

/// The module in which only invocations whose index has `value` in `bit` store to buffers, and
/// they store zeros.
fn with_stores_if(module: &Module, bit: u32, value: u32) -> Module {
    let mut module = module.clone();
    for inst in Vec::from_iter(module.walk_functions()) {
        if module.op(inst) != InstKind::Store.into() {
            continue;
        }
        let (pointer, stored) = (module.arg(inst, 0), module.arg(inst, 1));
        let class = module.storage_class(module.type_of(pointer));
        if let Some(StorageClass::StorageBuffer | StorageClass::Uniform) = class {
            let zero = module.null(module.type_of(stored));
            let mut b = Builder::before(&mut module, inst);
            let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
            let own = b.and(index, 1u32 << bit);
            let is_chosen = b.eq(own, value << bit);
            b.if_then(is_chosen, |b| _ = b.store(pointer, zero));
            module.remove(inst);
        }
    }
    module
}
