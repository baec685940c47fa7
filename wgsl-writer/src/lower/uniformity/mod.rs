//! WGSL takes a barrier only where it can prove that the whole workgroup gets there together, and
//! has no other fence.
//!
//! WGSL takes any load of writable memory to vary. If all invocations load one place together, it
//! is made uniform:
//!
//! ```text
//! if count > 0 { barrier }     =>     if workgroupUniformLoad(&count) > 0 { barrier }
//! ```
//!
//! SPIR-V lets a part of the workgroup meet a fence or a subgroup barrier. The second is hoisted to
//! where all meet, if it can be. What is left is dropped, with a warning.

mod fenced;
mod graph;
mod hoist;

use std::borrow::Cow;

use ir_core::conventions::class_of;
use ir_core::hash::FastSet;
use ir_core::{
    Builder, BuiltIn, ExecutionModel, Inst, InstKind, Module, Opcode, Scalar, Scope, StorageClass,
};
use spirv_syntax::MemorySemantics;

pub(super) use self::graph::Proof;
use super::calls::is_component;
use super::{Lowered, inlining};
use crate::Output;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It waits for no other invocation.
    Fence,
    Subgroup,
    Workgroup,
}

impl Kind {
    fn of(module: &Module, barrier: Inst) -> Self {
        let scope = module.constant_bits(module.arg(barrier, 0));
        match scope.map(|it| Scope(it as u32)) {
            _ if module.op(barrier) == Opcode::MemoryBarrier.into() => Self::Fence,
            Some(Scope::Invocation) => Self::Fence,
            Some(Scope::Subgroup) => Self::Subgroup,
            _ => Self::Workgroup,
        }
    }
}

/// A library's functions may be called from a compute shader.
fn has_workgroup(module: &Module) -> bool {
    let entries = module.entry_points();
    entries.is_empty()
        || entries
            .iter()
            .any(|it| it.stage == ExecutionModel::GLCompute)
}

/// Gets as many barriers as it can to where they are proved uniform.
pub(super) fn prepare(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    if !lowered.survey.work.barriers || !has_workgroup(&lowered.module) {
        return Ok(());
    }
    let before = prove_and_hoist(lowered)?;
    // WGSL's own proof made no other load uniform, so ours has lost track of a value.
    let is_coarse = lowered.authored.is_only_wgsl
        && (before.loads.iter())
            .any(|&it| fenced::barriers_around(&lowered.module, &lowered.survey, it).is_none());
    if before.varying.is_empty() && !is_coarse || inlining::check(lowered, |_| true).is_err() {
        lowered.proof = Some(before);
        return Ok(());
    }
    let is_droppable = |&it: &Inst| Kind::of(&lowered.module, it) != Kind::Workgroup;
    let plain = (!is_coarse && before.varying.iter().all(is_droppable))
        .then(|| (lowered.module.clone(), lowered.origins.clone()));
    // WGSL follows values more closely than private variables, and so does our proof.
    lowered.edit(|module, _| {
        ir_passes::inline_calls(module, |_, _| true);
        ir_passes::optimize(module);
    })?;
    lowered.settle(output)?;
    let after = prove_and_hoist(lowered)?;
    match plain {
        // That saved no barrier, and the code reads better as it was.
        Some((module, origins))
            if !after.varying.is_empty() && after.uniform.len() <= before.uniform.len() =>
        {
            lowered.origins = origins;
            lowered.edit(|optimized, _| *optimized = Cow::into_owned(module))?;
        }
        _ => lowered.proof = Some(after),
    }
    Ok(())
}

fn prove_and_hoist(lowered: &mut Lowered<'_>) -> Result<Proof> {
    let proof = Proof::of(&lowered.module, &lowered.survey);
    let mut barriers = proof.varying.clone();
    barriers.retain(|&it| Kind::of(&lowered.module, it) == Kind::Subgroup);
    if barriers.is_empty() {
        return Ok(proof);
    }
    lowered.edit(|module, _| hoist::hoist(module, &barriers, &proof.uniform_branches))?;
    Ok(Proof::of(&lowered.module, &lowered.survey))
}

/// Drops or refuses the barriers that vary, and makes the loads uniform that the others need.
pub(super) fn complete(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    if !lowered.survey.work.barriers {
        return Ok(());
    }
    let module = &*lowered.module;
    let known = lowered.proof.take();
    let proof = known.unwrap_or_else(|| Proof::of(module, &lowered.survey));
    for &barrier in &proof.varying {
        let loss = match Kind::of(module, barrier) {
            Kind::Fence => {
                "a fence is dropped where WGSL can have no barrier, so other invocations may see \
                 the accesses around it in either order"
            }
            Kind::Subgroup => {
                "a subgroup barrier is dropped where WGSL can have no barrier, so invocations that \
                 share memory across it race unless the device runs them in step"
            }
            Kind::Workgroup => {
                let feature = match has_workgroup(module) {
                    true => "a barrier that the whole workgroup may not reach together",
                    false => "barriers outside a compute shader",
                };
                let refusal = Error::unsupported(module, barrier, feature);
                let hint =
                    "if a buffer decides that, keep it read-only with --storage-access NAME=used";
                return Err(match lowered.storage.widens_any() {
                    true => refusal.with_hint(hint),
                    false => refusal,
                });
            }
        };
        output.warn(module, barrier, loss);
    }
    let is_wgsl = lowered.authored.is_wgsl;
    if !proof.varying.is_empty() || !proof.loads.is_empty() || is_wgsl {
        lowered.uniform_loads = lowered.edit(|module, survey| {
            drop_varying(module, &proof);
            let mut loads = proof.loads.clone();
            let mut done = match is_wgsl {
                true => fenced::absorb_barriers(module, survey, &mut loads),
                false => FastSet::default(),
            };
            done.extend(loads.into_iter().map(|it| share(module, it)));
            done
        })?;
    }
    Ok(())
}

/// A fence and a later barrier together order memory that the barrier alone does not. So the
/// barriers that stay take on the memory of those that go.
fn drop_varying(module: &mut Module, proof: &Proof) {
    let memories = MemorySemantics::WorkgroupMemory
        | MemorySemantics::UniformMemory
        | MemorySemantics::ImageMemory;
    let place = |module: &Module, barrier| module.operands(barrier).len() - 1;
    let semantics = |module: &Module, barrier| {
        let bits = module.constant_bits(module.arg(barrier, place(module, barrier)));
        bits.map_or(memories.0, |it| it as u32)
    };
    let mut lost = 0;
    for &barrier in &proof.varying {
        lost |= semantics(module, barrier) & memories.0;
        module.remove(barrier);
    }
    for &barrier in &proof.uniform {
        let asked = semantics(module, barrier);
        if lost & !asked != 0 && Kind::of(module, barrier) != Kind::Fence {
            let widened = module.value(asked | lost);
            module.set_operand(barrier, place(module, barrier), widened);
        }
    }
}

/// Makes `load` one of workgroup memory, through a new variable if it is not.
fn share(module: &mut Module, load: Inst) -> Inst {
    let (op, operands) = (module.op(load), module.operands(load).to_vec());
    let (pointer, is_atomic) = (module.arg(load, 0), op == Opcode::AtomicLoad.into());
    let is_shared = class_of(module, pointer) == Some(StorageClass::Workgroup);
    if is_shared && !is_atomic && !is_component(module, pointer) {
        return load;
    }
    let ty = module.type_of(module.result(load).expect("a load has a result"));
    let shared = module.add_variable(StorageClass::Workgroup, ty);
    module.set_name(shared, "broadcast");
    let mut b = Builder::before(module, load);
    if is_atomic {
        // The one invocation that loads must see what each of the others has stored.
        let memory = match is_shared {
            true => MemorySemantics::WorkgroupMemory,
            false => MemorySemantics::UniformMemory,
        };
        let semantics = MemorySemantics::AcquireRelease | memory;
        let controls = [Scope::Workgroup.0, Scope::Workgroup.0, semantics.0];
        let controls = controls.map(|it| b.value(it).into());
        b.emit_void(Opcode::ControlBarrier, &controls);
    }
    let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
    let is_first = b.eq(index, 0u32);
    b.if_then(is_first, |b| {
        let value = b.emit(op, ty, &operands);
        b.store(shared, value);
    });
    module.rewrite(load, InstKind::Load, &[shared.into()]);
    load
}
