//! Where each resource is bound in the WGSL.

use ir_core::conventions::MemoryKind;
use ir_core::{Module, Value};
use text_writer::BindingKind;
use text_writer::bindings::{self, Placements};
use text_writer::survey::Usage;

use crate::Options;
use crate::error::Result;
use crate::lower::Lowered;

#[inline]
pub(crate) fn is_storage_buffer(module: &Module, variable: Value) -> bool {
    MemoryKind::of(module, variable) == MemoryKind::StorageBuffer
}

/// Places `resources`, and gives the placements in the same order.
pub(crate) fn place(
    lowered: &Lowered<'_>,
    options: &Options,
    resources: impl Iterator<Item = Value>,
) -> Result<Placements> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let resources = resources.map(|variable| {
        let mut resource = lowered.resource(variable);
        if survey.usage(variable).has(Usage::COMPARISON) {
            resource.kind = BindingKind::ComparisonSampler;
        }
        resource
    });
    let map = options.binding_map();
    Ok(bindings::place(
        module,
        survey,
        resources,
        &map,
        &options.scheme,
    )?)
}
