//! What WGSL can only say with words: several views of one buffer, pointers that step through one,
//! and integers of 8 and 16 bits.

use std::collections::BTreeMap;

use ir_core::conventions::{MemoryKind, class_of, contents_of, descriptor_of, without_arrays};
use ir_core::hash::FastSet;
use ir_core::{Module, StorageClass, Value, Version};
use ir_passes::{MergedViews, Obstacle, Repacked, WidenOptions};
use smallvec::SmallVec;
use text_writer::bindings::declared_access;
use text_writer::report::Access;

use super::Lowered;
use crate::error::{Error, Result};
use crate::resources::is_storage_buffer;
use crate::{Binding, Change, Options, Output};

pub(super) fn lower(
    lowered: &mut Lowered<'_>,
    options: &Options,
    output: &mut Output,
) -> Result<()> {
    // First, so that a store to a part of a word makes the loads of every view atomic.
    // The survey does not follow a pointer that steps, and so may miss its variable.
    if lowered.survey.work.pointer_arithmetic
        || !lowered.authored.is_only_wgsl && has_views(&lowered.module, &lowered.survey.globals)
    {
        merge_views(lowered, options, output)?;
    }
    let mut outcome = Ok(Vec::new());
    if lowered.survey.work.pointer_arithmetic {
        outcome = run(lowered, output, ir_passes::index_pointers)?;
    }
    if outcome.is_ok() && ir_passes::uses_narrow_integers(&lowered.module, lowered.survey.insts()) {
        let widen =
            |module: &mut Module| ir_passes::widen_integers(module, &WidenOptions::default());
        outcome = run(lowered, output, widen)?;
    }
    let refusal = |it: Obstacle| Error::unsupported(&lowered.module, it.site(), it.feature());
    outcome.map(drop).map_err(refusal)
}

/// Merges the variables at each binding, but for those that the map parts.
fn merge_views(lowered: &mut Lowered<'_>, options: &Options, output: &mut Output) -> Result<()> {
    let (module, map) = (&*lowered.module, options.binding_map());
    let is_read_only = |&it: &Value| declared_access(module, it) == Access::ReadOnly;
    let read_only = FastSet::from_iter(module.variables().filter(is_read_only));
    let mut parts = BTreeMap::<_, Vec<Value>>::new();
    for variable in module.variables() {
        let rule = map.parting_rule(&lowered.resource(variable));
        parts.entry(rule).or_default().push(variable);
    }
    parts.retain(|_, variables| has_views(module, variables));
    for variables in parts.into_values().map(FastSet::from_iter) {
        let merge = |module: &mut Module| {
            ir_passes::merge_buffer_views_with(module, |it| variables.contains(&it))
        };
        match run(lowered, output, merge)? {
            Ok(merged) => {
                for views in merged {
                    note_merged(lowered, &views, &read_only, output);
                }
            }
            Err(obstacle) => {
                let what = format!(
                    "the views of one buffer stay apart because of {}, \
                     and WebGPU binds a buffer twice only to read it",
                    obstacle.feature()
                );
                output.warn(&lowered.module, obstacle.site(), what);
            }
        }
    }
    Ok(())
}

fn note_merged(
    lowered: &mut Lowered<'_>,
    views: &MergedViews,
    read_only: &FastSet<Value>,
    output: &mut Output,
) {
    let (module, first) = (&*lowered.module, views.variable);
    let variables = [&first].into_iter().chain(&views.removed);
    let names = Vec::from_iter(variables.map(|&it| name_of(module, it)));
    lowered.merged.insert(first, names.clone());
    if let Some(source) = &mut lowered.source {
        views.removed.iter().for_each(|&it| source.merge(first, it));
    }
    let Some(at) = descriptor_of(module, first) else {
        return;
    };
    let from = Binding {
        group: at.set,
        binding: at.binding,
    };
    output.report.push(Change::Merged { from, names });
    let differs = |it: &Value| read_only.contains(it) != read_only.contains(&first);
    if is_storage_buffer(module, first) && views.removed.iter().any(differs) {
        let what = "a read-only buffer and a writable one at its binding are now one buffer: \
                    if they are two, as HLSL's t0 and u0 are, part them with `--bind @readonly=+N`";
        output.warn(module, first, what);
    }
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

/// Runs a pass that lays buffers out again, and gives the views that it merged.
pub(super) fn run(
    lowered: &mut Lowered<'_>,
    output: &mut Output,
    pass: impl Fn(&mut Module) -> Result<Repacked, Obstacle>,
) -> Result<Result<Vec<MergedViews>, Obstacle>> {
    let outcome = lowered.edit(|module, _| {
        // Later versions need a copy between a buffer's types and a local's, and WGSL does not.
        module.set_version(module.version().min(Version::V1_4));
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
        for &variable in &repacked.rounded_lengths {
            let what = "a buffer is bound in whole words, \
                        so the length of its array of 8- or 16-bit numbers counts the padding too";
            output.warn(module, variable, what);
        }
        repacked.merged
    }))
}

fn name_of(module: &Module, variable: Value) -> String {
    let block = without_arrays(module, contents_of(module, variable));
    let name = module.name(variable).filter(|it| !it.is_empty());
    name.or_else(|| module.name(block))
        .unwrap_or_default()
        .into_owned()
}
