//! What naga lacks: `subgroupElect`, the ids of subgroups in a workgroup of several dimensions, and
//! uniform buffers that are packed closer than std140.

use ir_core::conventions::{Axis, WorkgroupSize, WorkgroupSizes};
use ir_core::{BuiltIn, Decoration, Function, Module, Opcode};
use ir_passes::SubgroupOptions;

use super::emulation::free_pointers;
use super::{Lowered, layout, words};
use crate::error::{Error, Result};
use crate::{Options, Output, Target};

/// The hint of a refusal that only naga causes.
pub(crate) const ONLY_WEBGPU: &str = "that is naga's limit, which `--target webgpu` does not have";

pub(super) fn adapt(
    lowered: &mut Lowered<'_>,
    options: &Options,
    output: &mut Output,
) -> Result<()> {
    if options.target != Target::Wgpu {
        return Ok(());
    }
    let elect = Opcode::GroupNonUniformElect.into();
    if lowered
        .survey
        .insts()
        .any(|it| lowered.module.op(it) == elect)
    {
        let options = SubgroupOptions::new().without_elect();
        lowered.edit(|module, _| ir_passes::lower_subgroups(module, &options))?;
    }
    flatten_workgroups(lowered, output)?;
    let large = layout::small_uniforms(lowered)?;
    if !large.is_empty() {
        // An obstacle leaves the buffer tight, and its layout is then refused.
        _ = words::run(lowered, output, |module| {
            ir_passes::flatten_buffers(module, |it| large.contains(&it))
        })?;
    }
    Ok(())
}

fn flatten_workgroups(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let is_id = |&it: &_| {
        let builtin = module
            .decoration_literal(it, Decoration::BuiltIn)
            .map(BuiltIn);
        matches!(
            builtin,
            Some(BuiltIn::SubgroupId | BuiltIn::SubgroupLocalInvocationId)
        )
    };
    if !survey.globals.iter().any(is_id) {
        return Ok(());
    }
    let (sizes, mut tall) = (WorkgroupSizes::new(module), None);
    for function in module.entry_points().iter().map(|it| it.function) {
        let size = sizes.of(module, function);
        match size.filter(|_| survey.globals_reached(function).iter().any(is_id)) {
            None | Some(WorkgroupSize::Axes([_, Axis::Fixed(1), Axis::Fixed(1)])) => {}
            Some(WorkgroupSize::Axes([_, y, z]))
                if [y, z].iter().all(|it| it.default_size(module) == Some(1)) =>
            {
                let what = "naga has the ids of subgroups only in a workgroup of one dimension, \
                            so leave its height and depth at 1, or fix the size with `--spec`";
                output.warn(module, function, what);
            }
            Some(_) => tall = Some(function),
        }
    }
    let Some(function) = tall else {
        return Ok(());
    };
    let flatten = ir_passes::flatten_workgroups;
    if !lowered.edit(|module, _| flatten(module) || free_pointers(module) && flatten(module))? {
        return Err(refusal(&lowered.module, function));
    }
    if let Some(source) = &mut lowered.source {
        for size in source.workgroups.iter_mut().filter_map(|it| it.0.as_mut()) {
            *size = [size.iter().product(), 1, 1];
        }
    }
    Ok(())
}

fn refusal(module: &Module, function: Function) -> Error {
    let feature =
        "the ids of subgroups in a workgroup of several dimensions that has no fixed size";
    Error::unsupported(module, function, feature)
        .with_hint("fix the size with `--spec`, or use `--target webgpu`")
}
