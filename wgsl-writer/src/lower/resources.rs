//! Leaves each buffer, texture and sampler a variable of its own, and notes what that stands for.

use std::borrow::Cow;

use ir_core::conventions::{Site, array_element, class_of, pointee_of};
use ir_core::{Module, StorageClass, TypeKind, Value};
use ir_passes::references::{self, Combined, MOST_INSTRUCTIONS};
use text_writer::bindings::{Origins, Resource};
use text_writer::survey::Usage;

use super::Lowered;
use crate::error::{Error, Result};

/// The refusal of an array of resources that is still there.
#[cold]
pub(crate) fn refuse_array(module: &Module, site: impl Into<Site>, array: Value) -> Error {
    if let TypeKind::RuntimeArray { .. } = module.type_kind(pointee_of(module, array)) {
        let hint = "give it one with --array-length, above each constant index, \
                    and at most 64 if an index is not a constant";
        return Error::unsupported(module, site, "an array of resources with no length")
            .with_hint(hint);
    }
    let feature = "an array of resources that cannot be unrolled: \
                   it may have 1000 elements, or 64 if its index is not a constant";
    Error::unsupported(module, site, feature)
}

/// Splits the combined image samplers before the first survey, which saves a second. It says
/// whether they must wait instead: one `Switch` can choose both halves of an array's element.
pub(super) fn split_plain_samplers(
    module: &mut Cow<'_, Module>,
    origins: &mut Origins,
) -> Result<bool> {
    let combined = Combined::of(module);
    if combined == Combined::Plain {
        split_samplers(module.to_mut(), origins)?;
    }
    Ok(combined == Combined::Nested)
}

fn split_samplers(module: &mut Module, origins: &mut Origins) -> Result<()> {
    let feature = "a combined image sampler that is used as data";
    let made = references::split_samplers_unbound(module)
        .map_err(|_| Error::unsupported(module, Site::Module, feature))?;
    for it in made {
        origins.derive(it.variable, it.source).is_half = true;
    }
    Ok(())
}

impl Lowered<'_> {
    pub(crate) fn resource(&self, variable: Value) -> Resource {
        Resource::of(&self.module, variable, self.origins.of(variable))
    }

    /// As [`Self::edit`], for a pass that makes resources, and that dead code might stop.
    fn edit_resources<T>(
        &mut self,
        change: impl FnOnce(&mut Module, &mut Origins) -> Result<T>,
    ) -> Result<T> {
        let module = self.module.to_mut();
        ir_passes::remove_dead_functions(module);
        let outcome = change(module, &mut self.origins)?;
        self.edit(|_, _| outcome)
    }

    pub(super) fn split_nested_samplers(&mut self) -> Result<()> {
        self.edit_resources(split_samplers)
    }

    /// WGSL has one type for samplers that compare, and one for those that do not.
    pub(super) fn twin_samplers(&mut self) -> Result<()> {
        let is_both = |usage: Usage| usage.has(Usage::SAMPLER) && usage.has(Usage::COMPARISON);
        if !self
            .survey
            .globals
            .iter()
            .any(|&it| is_both(self.survey.usage(it)))
        {
            return Ok(());
        }
        self.edit_resources(|module, origins| {
            for it in references::twin_samplers_unbound(module) {
                origins.derive(it.variable, it.source).is_twin = true;
            }
            Ok(())
        })
    }

    pub(super) fn split_resource_arrays(&mut self) -> Result<bool> {
        let module = &*self.module;
        let is_array = |&it: &Value| {
            use StorageClass as C;
            array_element(module, pointee_of(module, it)).is_some()
                && matches!(
                    class_of(module, it),
                    Some(C::Uniform | C::UniformConstant | C::StorageBuffer)
                )
        };
        if !self.survey.globals.iter().any(is_array) {
            return Ok(false);
        }
        let rules = self.array_lengths.clone();
        self.edit_resources(|module, origins| {
            let length = |module: &Module, array| {
                // Its first element stands for it, so that `textures[]` selects it too.
                let mut origin = origins.of(array);
                origin.element = Some(0);
                rules.find(&Resource::of(module, array, origin))
            };
            let made = references::split_arrays_unbound(module, &length).map_err(|_| {
                let what = "the number of instructions, once arrays of resources are unrolled,";
                Error::limit(module, Site::Module, what, MOST_INSTRUCTIONS as u64)
            })?;
            for it in &made {
                origins.derive(it.variable, it.source).element = it.element;
            }
            Ok(!made.is_empty())
        })
    }
}
