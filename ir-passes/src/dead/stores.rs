//! Stores that no load can see.

use ir_core::hash::FastMap;
use ir_core::{Block, Inst, InstKind, Module, Op, Value};

use crate::fold::is_undef;
use crate::memory::{Memory, Region};

/// Removes stores of `undef` to variables, and stores that the same straight code overwrites.
pub(super) fn remove_unseen(module: &mut Module, memory: &mut Memory, body: Block) -> bool {
    let mut unseen = Vec::new();
    // Times are places in the walk.
    let mut stores = FastMap::<Value, (Inst, usize)>::default();
    let mut loads = FastMap::<Value, usize>::default();
    let mut any_read = 0;
    for (now, inst) in (1..).zip(module.walk(body)) {
        let op = module.op(inst);
        let is_access = matches!(op, Op::Ordinary(InstKind::Load | InstKind::Store));
        match is_access.then(|| memory.accessed_region(module, inst)) {
            Some(Region::Variable(variable)) if op == InstKind::Load.into() => {
                loads.insert(variable, now);
            }
            Some(Region::Variable(_)) if is_undef(module, module.arg(inst, 1)) => unseen.push(inst),
            Some(Region::Variable(variable)) => {
                let last_read = any_read.max(loads.get(&variable).copied().unwrap_or(0));
                let earlier = stores.insert(module.arg(inst, 0), (inst, now));
                unseen.extend(
                    earlier
                        .filter(|&(_, time)| time > last_read)
                        .map(|(it, _)| it),
                );
            }
            Some(Region::ReadOnly | Region::Shared) => {}
            Some(Region::Unknown | Region::Volatile) => any_read = now,
            None if may_read_variables(module, inst) => any_read = now,
            None => {}
        }
    }
    unseen.iter().for_each(|&inst| module.remove(inst));
    !unseen.is_empty()
}

/// Control flow counts, which keeps the stores of different blocks apart.
fn may_read_variables(module: &Module, inst: Inst) -> bool {
    let effects = module.effects(inst);
    let is_pointer = |arg| module.storage_class(module.type_of(arg)).is_some();
    if effects.has_effects() {
        !module.is_debug_info(inst)
    } else {
        effects.reads_memory() && module.args(inst).any(is_pointer)
    }
}
