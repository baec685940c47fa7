//! Inlining, which a few kilobytes of calls can make endless. It is counted before it is done.

use ir_core::conventions::{Call, Site, callee_of};
use ir_core::hash::FastSet;
use ir_core::{Function, IdMap};
use text_writer::survey::Survey;

use super::Lowered;
use super::calls::unpassable;
use crate::error::{Error, Result};

/// All inlining together may leave this many instructions, plus [`GROWTH`] times the module's own.
const ALLOWANCE: u64 = 1 << 18;
const GROWTH: u64 = 16;

pub(super) fn allowance(survey: &Survey) -> u64 {
    ALLOWANCE + GROWTH * survey.steps.len() as u64
}

/// Refuses the module if inlining the calls that `expands` chooses would pass its allowance.
pub(super) fn check(lowered: &Lowered<'_>, expands: impl Fn(Call) -> bool) -> Result<()> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let own_size = |function| survey.facts(function).steps.len() as u64;
    let sizes = survey.graph.expanded_sizes(own_size, &expands);
    let mut is_called = IdMap::<Function, bool>::new();
    for call in survey.graph.calls().iter().filter(|&&it| !expands(it)) {
        is_called[call.callee] = true;
    }
    let kept = survey
        .functions
        .iter()
        .filter(|it| it.entries > 0 || is_called[it.function]);
    let largest = kept
        .clone()
        .map(|it| it.function)
        .max_by_key(|&it| sizes[it]);
    if kept
        .map(|it| sizes[it.function])
        .fold(0, u64::saturating_add)
        <= lowered.most_instructions
    {
        return Ok(());
    }
    let what =
        "the number of instructions, once calls that pass pointers or resources are inlined,";
    let site = largest.map_or(Site::Module, Site::from);
    Err(Error::limit(module, site, what, lowered.most_instructions))
}

/// Inlines the functions whose parameters or result WGSL cannot pass.
pub(super) fn inline_unpassable(lowered: &mut Lowered<'_>) -> Result<bool> {
    let chosen: FastSet<_> = unpassable(&lowered.module, &lowered.survey).collect();
    if chosen.is_empty() {
        return Ok(false);
    }
    check(lowered, |call| chosen.contains(&call.callee))?;
    lowered.edit(|module, _| {
        ir_passes::inline_calls(module, |module, call| {
            chosen.contains(&callee_of(module, call))
        })
    })
}
