//! Rewrites a module until the printer can write each instruction as it stands.
//!
//! Each step asks the survey whether it has work. Most modules need none, and are not even copied.

mod atomics;
mod calls;
mod control;
mod depth;
mod emulation;
mod expand;
mod guards;
mod handles;
mod inlining;
mod layout;
mod references;
mod resources;
mod restore;
mod shared_ids;
mod specialization;
mod storage;
mod uniformity;
mod vertex_views;
mod wgpu;
mod words;

use std::borrow::Cow;

use ir_core::conventions::Site;
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Declaration, EntryPoint, ExecutionModel, Inst, Module, Value};
use text_writer::bindings::Origins;
use text_writer::bindings::Rules;
use text_writer::report::Source;
use text_writer::survey::Survey;

pub(crate) use self::expand::MAX_COPIED_PARTS;
pub(crate) use self::layout::Layouts;
pub(crate) use self::resources::refuse_array;
pub(crate) use self::restore::{MemberPort, Restored};
pub(crate) use self::wgpu::ONLY_WEBGPU;
use crate::account::{Obligations, account};
use crate::authored::Authored;
use crate::error::{Error, Result};
use crate::stages::Stages;
use crate::{Options, Output};

/// One lowering can make work for another, but no module needs this many turns.
const MAX_ROUNDS: usize = 32;

/// A module on its way to the printer, with a survey that is up to date.
pub(crate) struct Lowered<'m> {
    pub(crate) module: Cow<'m, Module>,
    pub(crate) survey: Survey,
    pub(crate) authored: Authored,
    pub(crate) layouts: Layouts,
    pub(crate) restored: Restored,
    /// What each variable that a lowering made for a resource stands for.
    pub(crate) origins: Origins,
    array_lengths: Rules<u32>,
    /// For each variable that stands for several views of a buffer, their names.
    pub(crate) merged: FastMap<Value, Vec<String>>,
    /// The loads that are written as `workgroupUniformLoad`.
    pub(crate) uniform_loads: FastSet<Inst>,
    pub(crate) obligations: Obligations,
    pub(crate) storage: storage::Storage,
    source: Option<Box<Source>>,
    pub(crate) stages: Stages,
    /// How many instructions the module may have once calls are inlined.
    most_instructions: u64,
    /// What is known of the barriers, until the next edit.
    proof: Option<uniformity::Proof>,
}

/// Lowers a module, and gives it to `write`. It is large, so it is not moved.
pub(crate) fn lower<T>(
    mut module: Cow<'_, Module>,
    authored: Authored,
    options: &Options,
    write: impl FnOnce(&Lowered<'_>, &Output) -> Result<T>,
) -> Result<T> {
    let output = &mut Output::default();
    check_stages(&module)?;
    list_what_is_used(&mut module);
    let is_vertex = |it: &EntryPoint| it.stage == ExecutionModel::Vertex;
    if options.flips_y && module.entry_points().iter().any(is_vertex) {
        ir_passes::flip_y(module.to_mut());
    }
    let needs_source = options.makes_report || options.chooses_storage();
    let source = needs_source.then(|| Box::new(Source::of(&module, &options.binding_map())));
    let mut origins = Origins::default();
    let samplers_wait = resources::split_plain_samplers(&mut module, &mut origins)?;
    let mut survey = Survey::with_exports(&module, &authored.exports, expand::expands)?;
    handles::declare(&module, &mut survey, &authored);
    // First, since a lowering keeps only the operands that WGSL has a use for.
    let obligations = account(&module, &survey, &authored, output)?;
    let mut lowered = Lowered {
        most_instructions: inlining::allowance(&survey),
        obligations,
        source,
        storage: storage::Storage::default(),
        stages: Stages::default(),
        survey,
        authored,
        module,
        layouts: Layouts::default(),
        restored: Restored::default(),
        origins,
        array_lengths: options.array_lengths.clone(),
        merged: FastMap::default(),
        uniform_loads: FastSet::default(),
        proof: None,
    };
    // Early, since the others need the lengths of arrays.
    specialization::freeze(&mut lowered, output)?;
    // Before arrays of buffers are taken apart, since their views are merged whole.
    words::lower(&mut lowered, options, output)?;
    // Before calls are settled, since it adds some that pass textures.
    emulation::emulate(&mut lowered, output)?;
    // Before all that follow pointers to their variables.
    lowered.settle(output)?;
    // After that, which gives better code where it can take a pointer out of its variable.
    words::index_kept_pointers(&mut lowered, output)?;
    // After arrays and choices, which then branch once for a texture and its samplers.
    if samplers_wait {
        lowered.split_nested_samplers()?;
    }
    lowered.twin_samplers()?;
    // These three need each pointer's variable to be known.
    lowered.point_size(options, output)?;
    vertex_views::separate(&mut lowered, output)?;
    storage::choose(&mut lowered, options, output)?;
    // Before the rest, since it may inline and optimise, and so undo their work.
    uniformity::prepare(&mut lowered, output)?;
    // After inlining, so that only the functions that are left name the new inputs.
    lowered.subpass_inputs(output)?;
    // After all that may ask for the lane, and once each buffer is a variable of its own.
    wgpu::adapt(&mut lowered, options, output)?;
    // After inlining, which leaves fewer callers. Before jumps, since it makes loop exits.
    control::lower_kill(&mut lowered)?;
    // After all that adds a `Switch`, and once no join carries a pointer.
    control::lower_jumps(&mut lowered)?;
    // After all that adds a load or a store of a buffer.
    layout::lay_out(&mut lowered, options)?;
    // After all that changes control flow or loads, since the proof is of the code as it is written.
    uniformity::complete(&mut lowered, output)?;
    // Late, since it writes expressions that SPIR-V does not allow a shader.
    shared_ids::merge(&mut lowered, output)?;
    // After all that folds, since it gives instructions the meaning that WGSL does.
    guards::remove(&mut lowered, options.target);
    // Last, since it writes such expressions too, and any lowering may mix signs.
    lowered.rectify_signs()?;
    if lowered.authored.is_only_wgsl {
        // After even that, since it leaves no valid IR.
        restore::restore(&mut lowered, options)?;
        layout::unwrap_blocks(&mut lowered);
    } else {
        // These two change no code, and must see the survey that the printer will.
        depth::mark_depth_textures(&mut lowered, options);
        lowered.stages = Stages::of(&lowered.module, &lowered.survey, output);
    }
    if let Cow::Owned(module) = &lowered.module {
        lowered.obligations.refresh(module);
    }
    write(&lowered, output)
}

fn check_stages(module: &Module) -> Result<()> {
    let is_known = |entry: &&EntryPoint| {
        matches!(
            entry.stage,
            ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute
        )
    };
    let entries = module.entry_points();
    let Some(foreign) = entries.iter().find(|it| !is_known(it)) else {
        return Ok(());
    };
    let feature = format!("the {} stage", foreign.stage);
    let refusal = Error::unsupported(module, foreign.function, feature);
    Err(match entries.iter().any(|it| is_known(&it)) {
        true => refusal.with_hint("choose another entry point with `--entry`"),
        false => refusal,
    })
}

/// The survey and the lowerings find variables and specialization constants in the list of
/// declarations, and the optimiser takes expressions of the latter off it.
fn list_what_is_used(module: &mut Cow<'_, Module>) {
    for inst in module.unlisted_in_use() {
        module.to_mut().list(Declaration::Inst(inst));
    }
}

impl Lowered<'_> {
    /// Changes the module, and surveys it again.
    fn edit<T>(&mut self, change: impl FnOnce(&mut Module, &Survey) -> T) -> Result<T> {
        let outcome = change(self.module.to_mut(), &self.survey);
        list_what_is_used(&mut self.module);
        let exports = &self.authored.exports;
        self.survey = Survey::with_exports(&self.module, exports, expand::expands)?;
        self.proof = None;
        self.widen();
        Ok(outcome)
    }

    /// Adds to the survey what resources are declared for, though no code does it.
    fn widen(&mut self) {
        self.storage.widen(&mut self.survey);
        handles::declare(&self.module, &mut self.survey, &self.authored);
    }

    fn point_size(&mut self, options: &Options, output: &mut Output) -> Result<()> {
        if options.drops_point_size && self.edit(|module, _| ir_passes::drop_point_size(module))? {
            let what = "PointSize is dropped, so each point is one pixel";
            output.warn(&self.module, Site::Module, what);
        }
        Ok(())
    }

    fn subpass_inputs(&mut self, output: &mut Output) -> Result<()> {
        if let Some(&read) = self.survey.work.subpass_reads.first() {
            let warning = "a subpass input is now a texture: bind the attachment as one";
            output.warn(&self.module, read, warning);
            self.edit(|module, _| ir_passes::lower_subpass_inputs(module))?;
        }
        Ok(())
    }

    fn rectify_signs(&mut self) -> Result<()> {
        if !self.survey.work.wrong_signs.is_empty() {
            let module = self.module.to_mut();
            let first_new = module.inst_count();
            ir_passes::rectify_instructions(module, &self.survey.work.wrong_signs);
            self.survey.add_casts(module, first_new);
        }
        Ok(())
    }

    /// Runs the lowerings that make work for each other, until none changes anything.
    fn settle(&mut self, output: &mut Output) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            if !self.lower_once(output)? {
                break;
            }
        }
        match calls::unpassable(&self.module, &self.survey).next() {
            Some(function) => {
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
        Ok(inlining::inline_unpassable(self)?
            || self.survey.work.opaque_locals && references::forward_opaque_locals(self)?
            || references::lower_choices(self)?
            || self.split_resource_arrays()?)
    }
}
