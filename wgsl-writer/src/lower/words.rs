//! What WGSL can only say with words: several views of one buffer, pointers that step through one,
//! and integers of 8 and 16 bits.

use ir_core::conventions::{MemoryKind, class_of, contents_of, descriptor_of, without_arrays};
use ir_core::{Module, StorageClass, Value};
use ir_passes::{Obstacle, Repacked, WidenOptions};
use smallvec::SmallVec;

use super::Lowered;
use crate::error::{Error, Result};
use crate::{Binding, Change, Options, Output};

pub(super) fn lower(
    lowered: &mut Lowered<'_>,
    options: &Options,
    output: &mut Output,
) -> Result<()> {
    // First, so that a store to a part of a word makes the loads of every view atomic.
    // The survey does not follow a pointer that steps, and so may miss its variable.
    if lowered.survey.work.pointer_arithmetic || has_views(&lowered.module, &lowered.survey.globals)
    {
        let (module, map) = (&*lowered.module, options.binding_map());
        let apart = Vec::from_iter(module.variables().filter(|&it| map.names(module, it)));
        let merge = |module: &mut Module| {
            ir_passes::merge_buffer_views_with(module, |it| !apart.contains(&it))
        };
        if let Err(obstacle) = run(lowered, output, merge)? {
            let what = format!(
                "the views of one buffer stay apart because of {}, \
                 and WebGPU binds a buffer twice only to read it",
                obstacle.feature()
            );
            output.warn(&lowered.module, obstacle.site(), what);
        }
    }
    let mut outcome = Ok(());
    if lowered.survey.work.pointer_arithmetic {
        outcome = run(lowered, output, ir_passes::index_pointers)?;
    }
    if outcome.is_ok() && ir_passes::uses_narrow_integers(&lowered.module, lowered.survey.insts()) {
        let widen =
            |module: &mut Module| ir_passes::widen_integers(module, &WidenOptions::default());
        outcome = run(lowered, output, widen)?;
    }
    outcome.map_err(|it| Error::unsupported(&lowered.module, it.site(), it.feature()))
}

/// Turns the pointers that variables still hold into indexes.
pub(super) fn index_kept_pointers(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    // The printer refuses what is left.
    if lowered.survey.work.opaque_locals && run(lowered, output, ir_passes::index_pointers)?.is_ok()
    {
        lowered.settle(output)?;
    }
    Ok(())
}

/// Whether two variables may be the same memory.
fn has_views(module: &Module, variables: &[Value]) -> bool {
    let is_shared = |&&it: &&Value| match class_of(module, it) {
        Some(StorageClass::Uniform | StorageClass::StorageBuffer) => true,
        Some(StorageClass::Workgroup) => MemoryKind::of(module, it) == MemoryKind::WorkgroupBlock,
        _ => false,
    };
    let buffers = variables.iter().filter(is_shared);
    if buffers.clone().nth(1).is_none() {
        return false;
    }
    let mut places: SmallVec<[_; 16]> = buffers.map(|&it| descriptor_of(module, it)).collect();
    places.sort_unstable();
    places.windows(2).any(|pair| pair[0] == pair[1])
}

pub(super) fn run(
    lowered: &mut Lowered<'_>,
    output: &mut Output,
    pass: impl Fn(&mut Module) -> Result<Repacked, Obstacle>,
) -> Result<Result<(), Obstacle>> {
    let outcome = lowered.edit(|module, _| {
        ir_passes::remove_dead_functions(module);
        // Unused code is kept for the reader, unless it is in the way.
        pass(module).or_else(|_| {
            ir_passes::remove_dead_code(module);
            ir_passes::remove_dead_globals(module);
            pass(module)
        })
    })?;
    let module = &*lowered.module;
    Ok(outcome.map(|repacked| {
        for views in &repacked.merged {
            let variables = [&views.variable].into_iter().chain(&views.removed);
            let names = Vec::from_iter(variables.map(|&it| name_of(module, it)));
            lowered.merged.insert(views.variable, names.clone());
            if let Some(at) = descriptor_of(module, views.variable) {
                let from = Binding {
                    group: at.set,
                    binding: at.binding,
                };
                output.report.push(Change::Merged { from, names });
            }
        }
        for &variable in &repacked.rounded_lengths {
            let what = "a buffer is bound in whole words, \
                        so the length of its array of 8- or 16-bit numbers counts the padding too";
            output.warn(module, variable, what);
        }
    }))
}

fn name_of(module: &Module, variable: Value) -> String {
    let block = without_arrays(module, contents_of(module, variable));
    let name = module.name(variable).filter(|it| !it.is_empty());
    name.or_else(|| module.name(block))
        .unwrap_or_default()
        .into_owned()
}
