//! Pointers, images and samplers where WGSL cannot hold them: in variables, in joins and in
//! `select`.

use ir_core::conventions::{callee_of, is_handle};
use ir_core::hash::FastSet;
use ir_core::{Inst, Module, Type, TypeKind};
use ir_passes::ChoiceOptions;

use super::{Lowered, inlining};
use crate::error::Result;

/// Leaves no join and no `select` of references, where that can be done.
pub(super) fn lower_choices(lowered: &mut Lowered<'_>) -> Result<bool> {
    let work = &lowered.survey.work;
    if work.carried.is_empty() && !work.selects_references {
        return Ok(false);
    }
    let options = ChoiceOptions::default().with_pointers().with_handles();
    lowered.edit(|module, _| ir_passes::lower_choices(module, &options))
}

/// Turns variables that hold references into values, as a producer's own legalization would.
pub(super) fn forward_opaque_locals(lowered: &mut Lowered<'_>) -> Result<bool> {
    let passes_one = |module: &Module, call: Inst| {
        let result = callee_of(module, call).return_type(module);
        let mut types = module.args(call).map(|it| module.type_of(it));
        holds_reference(module, result)
            || types.any(|ty| holds_reference(module, module.pointee(ty).unwrap_or(ty)))
    };
    inlining::check(lowered, |call| passes_one(&lowered.module, call.inst))?;
    lowered.edit(|module, _| {
        ir_passes::inline_calls(module, passes_one)
            | ir_passes::split_aggregates(module)
            | ir_passes::promote_variables(module)
            | ir_passes::simplify(module)
            | ir_passes::remove_dead_code(module)
    })
}

fn holds_reference(module: &Module, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], FastSet::default());
    while let Some(ty) = pending.pop() {
        match module.type_kind(ty) {
            TypeKind::Pointer { .. } => return true,
            TypeKind::Array { element, .. } => pending.push(element),
            _ if is_handle(module, ty) => return true,
            _ if seen.insert(ty) => pending.extend(module.members(ty)),
            _ => {}
        }
    }
    false
}
