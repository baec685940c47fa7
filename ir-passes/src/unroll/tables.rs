//! Gives a constant table its value once.
//!
//! ```text
//! %t = var                          %t = var TABLE
//! store %t, TABLE          =>
//! … store %t, TABLE …
//! ```
//!
//! glslang stores a whole table before each look-up. After unrolling, splitting it would cost its
//! length for each trip.

use ir_core::{Inst, InstKind, Module, Op, Use, Value};

use crate::edit::{editable_bodies, result};
use crate::fold::is_undef;
use crate::memory::Memory;
use crate::variables::is_plain_access;

pub(super) fn initialize(module: &mut Module, memory: &mut Memory) {
    for body in editable_bodies(module) {
        let is_bare =
            |&it: &Inst| module.op(it) == InstKind::Var.into() && module.operands(it).is_empty();
        for inst in Vec::from_iter(module.insts(body).filter(is_bare)) {
            if let Some((table, stores)) = only_stores(module, memory, result(module, inst)) {
                module.set_operands(inst, &[table.into()]);
                stores.into_iter().for_each(|it| module.remove(it));
            }
        }
    }
    module.forget_uses();
}

/// The one constant that is ever stored in `variable`, and the stores.
fn only_stores(
    module: &mut Module,
    memory: &mut Memory,
    variable: Value,
) -> Option<(Value, Vec<Inst>)> {
    memory.plain_variable(module, variable)?;
    let (mut table, mut stores, mut pointers) = (None, Vec::new(), vec![variable]);
    while let Some(pointer) = pointers.pop() {
        for Use { inst, index } in module.uses(pointer) {
            match module.op(inst) {
                Op::Ordinary(InstKind::Load) => {}
                Op::Ordinary(InstKind::Access { .. }) => pointers.push(result(module, inst)),
                Op::Ordinary(InstKind::Store) if pointer == variable && index == 0 => {
                    let stored = module.arg(inst, 1);
                    module.constant(stored)?;
                    let agrees = is_undef(module, stored) || *table.get_or_insert(stored) == stored;
                    (agrees && is_plain_access(module, memory, inst)).then_some(())?;
                    stores.push(inst);
                }
                _ => module.is_debug_info(inst).then_some(())?,
            }
        }
    }
    Some((table?, stores))
}
