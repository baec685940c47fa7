//! A load between two barriers, which is what WGSL's reader makes of `workgroupUniformLoad`.

use std::iter::successors;

use ir_core::conventions::{base_of, callee_of, class_of};
use ir_core::hash::FastSet;
use ir_core::{Inst, InstKind, Module, Op, Opcode, StorageClass};
use spirv_syntax::MemorySemantics;
use text_writer::survey::{Behaviour, Survey};

use super::Kind;
use crate::lower::calls::is_component;

/// The barriers before and after a load of workgroup memory, if they order only that memory.
pub(super) fn barriers_around(module: &Module, survey: &Survey, load: Inst) -> Option<[Inst; 2]> {
    let pointer = module.arg(load, 0);
    if class_of(module, pointer) != Some(StorageClass::Workgroup) || is_component(module, pointer) {
        return None;
    }
    let others = MemorySemantics::UniformMemory | MemorySemantics::ImageMemory;
    let is_plain_barrier = |&it: &Inst| {
        module.op(it) == Opcode::ControlBarrier.into()
            && Kind::of(module, it) == Kind::Workgroup
            && (module.constant_bits(module.arg(it, 2))).is_some_and(|it| it as u32 & others.0 == 0)
    };
    let is_passed = |inst| match module.op(inst) {
        Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CopyObject)) => true,
        // A struct may be converted to the twin that has a layout.
        Op::Ordinary(InstKind::Call) => {
            survey.facts(callee_of(module, inst)).behaviour == Behaviour::NONE
        }
        _ => false,
    };
    let [before, after] = [Module::prev_inst, Module::next_inst].map(|step| {
        successors(step(module, load), |&it| step(module, it))
            .find(|&it| !is_passed(it))
            .filter(is_plain_barrier)
    });
    Some([before?, after?])
}

/// Removes the barriers around such loads, and gives the loads, which are each written as one call.
/// All invocations must have the same pointer: so it is a constant one, or the load is among
/// `needed`, which loses it.
pub(super) fn absorb_barriers(
    module: &mut Module,
    survey: &Survey,
    needed: &mut Vec<Inst>,
) -> FastSet<Inst> {
    let has_uniform_pointer = FastSet::from_iter(needed.iter().copied());
    let is_fixed = |pointer| {
        let mut path = successors(Some(pointer), |&it| base_of(module, it));
        path.all(|it| {
            let inst = module.def_inst(it);
            inst.is_some_and(|it| {
                module
                    .args(it)
                    .skip(1)
                    .all(|it| module.constant(it).is_some())
            })
        })
    };
    let (mut fenced, mut barriers) = (FastSet::default(), Vec::new());
    for inst in survey.insts() {
        let op = module.op(inst);
        if (op == InstKind::Load.into() || op == Opcode::AtomicLoad.into())
            && let Some(around) = barriers_around(module, survey, inst)
            && (has_uniform_pointer.contains(&inst) || is_fixed(module.arg(inst, 0)))
        {
            fenced.insert(inst);
            barriers.extend(around);
        }
    }
    // One may stand between two loads.
    barriers.dedup();
    barriers.into_iter().for_each(|it| module.remove(it));
    needed.retain(|it| !fenced.contains(it));
    fenced
}
