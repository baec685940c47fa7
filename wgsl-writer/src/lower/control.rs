//! Asks the shared passes for the control flow that WGSL has.

use ir_passes::{JumpOptions, KillOptions};
use text_writer::survey::{Behaviour, NESTED_EXITS};

use super::Lowered;
use crate::error::{Error, Result};
use crate::support::feature_of;

/// WGSL's `discard` goes on running, so the printer follows it with a `return`.
pub(super) fn lower_kill(lowered: &mut Lowered<'_>) -> Result<()> {
    let mut functions = lowered.survey.functions.iter();
    if functions.any(|it| it.entries == 0 && it.behaviour.has(Behaviour::KILLS)) {
        check(lowered)?;
        lowered.edit(|module, _| ir_passes::lower_kill(module, &KillOptions::default()))?;
    }
    Ok(())
}

pub(super) fn lower_jumps(lowered: &mut Lowered<'_>) -> Result<()> {
    if !lowered.survey.work.jumps.is_empty() {
        check(lowered)?;
        let options = JumpOptions::default()
            .without_fallthrough()
            .without_loop_exits_in_switches()
            .with_most_if_exits(NESTED_EXITS);
        lowered.edit(|module, survey| {
            ir_passes::lower_jumps_in(module, &survey.work.jumps, &options)
        })?;
    }
    Ok(())
}

/// Refuses a function that the passes would leave alone, since its jumps would change their meaning.
fn check(lowered: &Lowered<'_>) -> Result<()> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    if let Some(&value) = survey.work.carried.first() {
        let feature = feature_of(module, module.type_of(value));
        return Err(Error::unsupported(module, value, feature));
    }
    // Each construct takes at least four steps.
    let most = ir_passes::MAX_RESTRUCTURED_NESTING;
    let mut long = survey
        .functions
        .iter()
        .filter(|it| it.steps.len() > 4 * most);
    match long.find(|it| !ir_passes::can_restructure(module, it.function)) {
        Some(deep) => Err(Error::limit(
            module,
            deep.function,
            "the nesting of constructs",
            most as u64,
        )),
        None => Ok(()),
    }
}
