//! A load between two barriers, which is what WGSL's reader makes of `workgroupUniformLoad`.

use std::iter::successors;

use ir_core::conventions::class_of;
use ir_core::hash::FastSet;
use ir_core::{Inst, InstKind, Module, Op, Opcode, StorageClass};
use spirv_syntax::MemorySemantics;

use super::Kind;
use crate::lower::calls::is_component;

/// The barriers before and after a load of workgroup memory, if they order only that memory.
pub(super) fn barriers_around(module: &Module, load: Inst) -> Option<[Inst; 2]> {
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
    let [before, after] = [Module::prev_inst, Module::next_inst].map(|step| {
        successors(step(module, load), |&it| step(module, it))
            .find(|&it| !matches!(module.op(it), Op::Ordinary(InstKind::Access { .. })))
            .filter(is_plain_barrier)
    });
    Some([before?, after?])
}

/// Takes such loads out of `loads`, and removes their barriers. They are written as one call.
pub(super) fn absorb_barriers(module: &mut Module, loads: &mut Vec<Inst>) -> FastSet<Inst> {
    let mut barriers = Vec::new();
    let is_fenced = |load: &mut Inst| {
        let found = barriers_around(module, *load);
        barriers.extend(found.into_iter().flatten());
        found.is_some()
    };
    let fenced = loads.extract_if(.., is_fenced).collect();
    // One may stand between two loads.
    barriers.dedup();
    barriers.into_iter().for_each(|it| module.remove(it));
    fenced
}
