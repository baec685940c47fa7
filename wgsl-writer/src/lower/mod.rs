//! Rewrites a module until the printer can write each instruction as it stands.
//!
//! The survey says which lowerings have work. Most modules need none, and are not even copied.

mod atomics;
mod choices;
mod expand;
mod inlining;
mod jumps;
mod kill;
mod layout;
mod masks;
mod references;
mod resource_arrays;
mod shared_ids;
mod specialization;
mod subpass;
mod uniformity;

use std::borrow::Cow;

use ir_core::hash::{FastMap, FastSet};
use ir_core::{Inst, Module, StorageClass, TypeKind, Value};

pub(crate) use self::expand::{MAX_COPIED_PARTS, expands};
pub(crate) use self::layout::Layouts;
pub(crate) use self::resource_arrays::NOT_UNROLLED;
use crate::account::{Obligations, account};
use crate::error::{Error, Result};
use crate::survey::{Behaviour, Survey, class_of, pointee_of};
use crate::{Binding, Options, Output};

/// One lowering can make work for another, but no module needs this many turns.
const MAX_ROUNDS: usize = 32;

/// A module on its way to the printer, with a survey that is up to date.
pub(crate) struct Lowered<'m> {
    pub(crate) module: Cow<'m, Module>,
    pub(crate) survey: Survey,
    pub(crate) layouts: Layouts,
    /// For each element of an unrolled array of resources: the array's binding, and its index.
    pub(crate) elements: FastMap<Value, (Option<Binding>, u32)>,
    /// The loads that are written as `workgroupUniformLoad`.
    pub(crate) uniform_loads: FastSet<Inst>,
    pub(crate) obligations: Obligations,
    /// How many instructions the module may have once calls are inlined.
    most_instructions: u64,
    /// What is known of the barriers, until the next edit.
    proof: Option<uniformity::Proof>,
}

pub(crate) fn lower<'m>(
    module: Cow<'m, Module>,
    options: &Options,
    output: &mut Output,
) -> Result<Lowered<'m>> {
    let survey = Survey::of(&module)?;
    // First, since a lowering keeps only the operands that WGSL has a use for.
    let obligations = account(&module, &survey, output)?;
    let mut lowered = Lowered {
        most_instructions: inlining::allowance(&survey),
        obligations,
        survey,
        module,
        layouts: Layouts::default(),
        elements: FastMap::default(),
        uniform_loads: FastSet::default(),
        proof: None,
    };
    if lowered.survey.work.specialization {
        specialization::freeze(&mut lowered, output)?;
    }
    lowered.settle(output)?;
    if lowered.survey.work.barriers {
        lowered.proof = Some(uniformity::attempt(&lowered.module, &lowered.survey));
    }
    if let Some(Err(_)) = lowered.proof
        && inlining::check(&lowered, |_| true).is_ok()
    {
        // WGSL follows values more closely than private variables, and so does our proof.
        lowered.edit(|module, _| {
            ir_passes::inline_calls(module, |_, _| true);
            ir_passes::optimize(module);
        })?;
        lowered.settle(output)?;
    }
    if !lowered.survey.work.subpass_reads.is_empty() {
        lowered.edit(|module, survey| subpass::locate_reads(module, survey, output))?;
    }
    let is_mask = |&it: &Value| masks::mask_builtin(&lowered.module, it).is_some();
    if lowered.survey.globals.iter().any(is_mask) {
        lowered.edit(masks::compute_masks)?;
    }
    let mut functions = lowered.survey.functions.iter();
    if functions.any(|it| it.entries == 0 && it.behaviour.has(Behaviour::KILLS)) {
        lowered.edit(kill::stop_callers)?;
    }
    if lowered.survey.work.jumps {
        lowered.edit(jumps::lower_jumps)?;
    }
    layout::lay_out(&mut lowered, options)?;
    if lowered.survey.work.barriers {
        lowered.uniform_loads = uniformity::complete(&mut lowered)?;
    }
    // Last, since it writes expressions that SPIR-V does not allow a shader.
    if lowered.survey.work.specialization {
        shared_ids::merge(&mut lowered, output)?;
    }
    if let Cow::Owned(module) = &lowered.module {
        lowered.obligations.refresh(module);
    }
    Ok(lowered)
}

impl Lowered<'_> {
    /// Changes the module, and surveys it again.
    fn edit<T>(&mut self, change: impl FnOnce(&mut Module, &Survey) -> T) -> Result<T> {
        let outcome = change(self.module.to_mut(), &self.survey);
        (self.survey, self.proof) = (Survey::of(&self.module)?, None);
        Ok(outcome)
    }

    /// Runs the lowerings that make work for each other, until none changes anything.
    fn settle(&mut self, output: &mut Output) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            if !self.lower_once(output)? {
                break;
            }
        }
        match self.survey.work.inline.first() {
            Some(&function) => {
                let feature = "a call that passes a pointer or resource, and cannot be inlined";
                Err(Error::unsupported(&self.module, function, feature))
            }
            None => Ok(()),
        }
    }

    fn lower_once(&mut self, output: &mut Output) -> Result<bool> {
        if !self.survey.work.expand.is_empty() {
            self.edit(|module, survey| {
                for &inst in &survey.work.expand {
                    expand::expand(module, inst, output);
                }
            })?;
            return Ok(true);
        }
        Ok(
            !self.survey.work.inline.is_empty() && inlining::inline_unpassable(self)?
                || self.survey.work.opaque_locals && references::forward_opaque_locals(self)?
                || (!self.survey.work.carried.is_empty() || self.survey.work.selects_references)
                    && self.edit(references::localize_references)?
                || self.has_resource_array() && self.unroll_resource_arrays()?,
        )
    }

    fn has_resource_array(&self) -> bool {
        let module = &*self.module;
        self.survey.globals.iter().any(|&it| {
            matches!(
                module.type_kind(pointee_of(module, it)),
                TypeKind::Array { .. }
            ) && matches!(
                class_of(module, it),
                Some(
                    StorageClass::Uniform
                        | StorageClass::UniformConstant
                        | StorageClass::StorageBuffer
                )
            )
        })
    }

    fn unroll_resource_arrays(&mut self) -> Result<bool> {
        let mut elements = std::mem::take(&mut self.elements);
        let changed =
            self.edit(|module, survey| resource_arrays::unroll(module, survey, &mut elements));
        self.elements = elements;
        changed
    }
}
