//! The builtins that are masks of a subgroup's lanes, which each entry point now works out.

use ir_core::{Builder, BuiltIn, Decoration, Module, Place, StorageClass, Value};

use super::expand::{bits_below, builtin_input};
use crate::survey::{Survey, pointee_of};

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

pub(super) fn compute_masks(module: &mut Module, survey: &Survey) {
    let mut masks = Vec::new();
    for &variable in &survey.globals {
        if let Some(builtin) = mask_builtin(module, variable) {
            let private = module.pointer_type(StorageClass::Private, pointee_of(module, variable));
            module.set_type(variable, private);
            masks.push((variable, builtin));
        }
    }
    for facts in survey.functions.iter().filter(|it| it.entries > 0) {
        let reached = survey.globals_reached(facts.function);
        let start = Place::Start(facts.function.define(module));
        let b = &mut Builder::new(module, start);
        for &(variable, builtin) in masks.iter().filter(|it| reached.contains(&it.0)) {
            let lane = builtin_input(b, BuiltIn::SubgroupLocalInvocationId);
            let next = b.add(lane, 1u32);
            let (start, end) = match builtin {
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
            let ty = pointee_of(b, variable);
            let mask = b.bitcast(ty, mask);
            b.store(variable, mask);
        }
    }
}
