//! Asks the shared passes for the operations and builtins that WGSL lacks.

use ir_core::conventions::Site;
use ir_core::{BuiltIn, Decoration, Module, Opcode};
use ir_passes::{ChoiceOptions, IntegerSample, SubgroupOptions};
use text_writer::survey::texture_op;

use super::Lowered;
use crate::Output;
use crate::error::Result;

pub(super) const SUBGROUPS: SubgroupOptions = SubgroupOptions::new()
    .without_old_operations()
    .without_all_equal()
    .without_ballot_queries()
    .without_masks()
    .without_scans()
    .without_clusters()
    .without_rotate()
    .without_quad_indexes();

pub(super) fn emulate(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let (mut has_subgroups, mut has_samples, mut helper) = (false, false, None::<Site>);
    for &variable in &survey.globals {
        match module
            .decoration_literal(variable, Decoration::BuiltIn)
            .map(BuiltIn)
        {
            Some(BuiltIn::HelperInvocation) => helper = Some(variable.into()),
            Some(_) => has_subgroups |= SUBGROUPS.computes(module, variable),
            None => {}
        }
    }
    for &inst in &survey.work.expand {
        let Some(opcode) = module.op(inst).opcode() else {
            continue;
        };
        has_subgroups |= SUBGROUPS.rewrites(module, inst, opcode);
        if opcode == Opcode::IsHelperInvocationEXT {
            helper.get_or_insert(inst.into());
        } else if let Some(sample) =
            texture_op(opcode).and_then(|op| IntegerSample::of(module, inst, op))
        {
            has_samples = true;
            if let Some(loss) = loss_of(sample) {
                output.warn(module, inst, loss);
            }
        }
    }
    if let Some(site) = helper {
        let what = "a helper invocation that no demote made is told by its empty sample mask, \
                    which WebGPU does not promise";
        output.warn(module, site, what);
    }
    if has_subgroups || has_samples || helper.is_some() {
        lowered.edit(|module, _| {
            if has_subgroups {
                ir_passes::lower_subgroups(module, &SUBGROUPS);
            }
            if has_samples {
                ir_passes::lower_integer_sampling(module);
            }
            if helper.is_some() {
                ir_passes::lower_helper_invocation(module);
            }
            if lacks_a_builtin(module) && free_pointers(module) {
                ir_passes::lower_subgroups(module, &SUBGROUPS);
                ir_passes::lower_helper_invocation(module);
            }
        })?;
    }
    Ok(())
}

fn lacks_a_builtin(module: &Module) -> bool {
    module.variables().any(|it| {
        module.decoration_literal(it, Decoration::BuiltIn) == Some(BuiltIn::HelperInvocation.0)
            || SUBGROUPS.computes(module, it)
    })
}

/// The passes work out no builtin whose pointer goes through a call or a choice.
pub(super) fn free_pointers(module: &mut Module) -> bool {
    let inlined = ir_passes::inline(module);
    ir_passes::remove_dead_functions(module);
    ir_passes::lower_choices(module, &ChoiceOptions::default().with_pointers()) || inlined
}

fn loss_of(sample: IntegerSample) -> Option<&'static str> {
    Some(match sample {
        IntegerSample::Exact => return None,
        IntegerSample::ClampedPastLevelZero => {
            "an integer texture's sampler counts only at level 0: other levels are clamped to \
             their edge, and chosen without the sampler's limits"
        }
        IntegerSample::Clamped => {
            "a 1D or 3D integer texture is clamped to its edge, whatever its sampler says"
        }
        IntegerSample::OnlyLevelZero => "an integer cube is sampled only at level 0",
    })
}
