//! The builtins that are masks of a subgroup's lanes, which each entry point now works out.

use ir_core::conventions::pointee_of;
use ir_core::{BuiltIn, Decoration, ExecutionModel, Module, Value};

use super::ballots::bits_below;
use super::builtin_input;
use crate::lower::inputs::{ReadInput, compute_input};

pub(super) fn mask_builtin(module: &Module, variable: Value) -> Option<BuiltIn> {
    let builtin = BuiltIn(module.decoration_literal(variable, Decoration::BuiltIn)?);
    let is_mask = matches!(
        builtin,
        BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupLtMask
    );
    let is_ballot = module.numeric(pointee_of(module, variable))?.count == 4;
    (is_mask && is_ballot).then_some(builtin)
}

pub(super) fn compute_masks(module: &mut Module) -> bool {
    // In these an invocation can move to another lane as it runs.
    let moves = module.entry_points().iter().any(|it| {
        use ExecutionModel as E;
        matches!(
            it.stage,
            E::RayGenerationKHR
                | E::ClosestHitKHR
                | E::MissKHR
                | E::CallableKHR
                | E::IntersectionKHR
        )
    });
    let masks = module
        .variables()
        .filter_map(|it| Some((it, mask_builtin(module, it)?)));
    let masks = Vec::from_iter(masks.filter(|_| !moves));
    let masks = masks
        .into_iter()
        .filter_map(|(it, builtin)| Some((ReadInput::of(module, it)?, builtin)));
    let masks = Vec::from_iter(masks);
    // Each goes to the start of its entry point, so the last one is made first.
    for (input, builtin) in masks.iter().rev() {
        compute_input(module, input, |b| {
            let lane = builtin_input(b, BuiltIn::SubgroupLocalInvocationId);
            let next = b.add(lane, 1u32);
            let (start, end) = match *builtin {
                BuiltIn::SubgroupEqMask => (Some(lane), next),
                BuiltIn::SubgroupLtMask => (None, lane),
                BuiltIn::SubgroupLeMask => (None, next),
                BuiltIn::SubgroupGeMask => (Some(lane), builtin_input(b, BuiltIn::SubgroupSize)),
                _ => (Some(next), builtin_input(b, BuiltIn::SubgroupSize)),
            };
            let mut mask = bits_below(b, end);
            if let Some(start) = start {
                let below = bits_below(b, start);
                mask = b.xor(mask, below);
            }
            let ty = pointee_of(b, input.0);
            b.bitcast(ty, mask)
        });
    }
    !masks.is_empty()
}
