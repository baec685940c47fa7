//! Splits each combined image sampler into an image and a sampler.
//!
//! ```text
//! %tex:ptr<UniformConstant, sampled_image<I>> = var @Binding(2)
//! %1 = load %tex
//! %2 = spirv.image_sample_implicit_lod %1, %uv
//! ```
//! becomes
//! ```text
//! %tex:ptr<UniformConstant, I> = var @Binding(2)
//! %tex_sampler:ptr<UniformConstant, sampler> = var @Binding(502)
//! %1 = load %tex
//! %2 = load %tex_sampler
//! %3 = spirv.sampled_image %1, %2
//! %4 = spirv.image_sample_implicit_lod %3, %uv
//! ```

use std::collections::{BTreeMap, BTreeSet};

use ir_core::{Declaration, Module, Opcode, StorageClass, TypeKind, Value};
use smallvec::SmallVec;

use super::halves::{ImageReads, SplitTypes, split, split_types};
use crate::accounting::is_pinned;
use crate::references::Made;
use crate::{Binding, Error, ErrorKind, inline_calls};

/// How far from its image [`split_combined_samplers`] binds a sampler.
pub const DEFAULT_SAMPLER_OFFSET: u32 = 500;

/// Where the halves of a combined image sampler, or of an array of them, are bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SplitSampler {
    /// The image's binding, which the combined sampler had.
    pub image: Binding,
    /// The sampler's binding.
    pub sampler: Binding,
}

/// Splits combined image samplers, through arrays and calls, and says where the halves are bound.
///
/// An image keeps its binding. Its sampler is [`DEFAULT_SAMPLER_OFFSET`] further on in the same
/// set, which puts it in the same place in every stage of a pipeline. A texel buffer gets none.
///
/// # Errors
///
/// As for [`split_combined_samplers_with`].
pub fn split_combined_samplers(module: &mut Module) -> Result<Vec<SplitSampler>, Error> {
    try_split_combined_samplers(module, |image| image.shifted(DEFAULT_SAMPLER_OFFSET))
}

/// As [`split_combined_samplers`], with each sampler where `choose` says.
///
/// `choose` is asked once for each image's binding, in ascending order.
///
/// # Errors
///
/// If a sampler's binding is taken, or a combined sampler is used as data, as bindless ones can be,
/// or has a decoration that the passes do not know.
pub fn split_combined_samplers_with(
    module: &mut Module,
    mut choose: impl FnMut(Binding) -> Binding,
) -> Result<Vec<SplitSampler>, Error> {
    try_split_combined_samplers(module, |image| Ok(choose(image)))
}

pub(crate) fn try_split_combined_samplers(
    original: &mut Module,
    choose: impl FnMut(Binding) -> Result<Binding, Error>,
) -> Result<Vec<SplitSampler>, Error> {
    let is_combined = |ty| matches!(original.type_kind(ty), TypeKind::SampledImage { .. });
    if !original.all_types().any(is_combined) {
        return Ok(Vec::new());
    }
    let mut module = original.clone();
    let types = split_types(&mut module);
    let is_split = |module: &Module, &it: &Value| types[module.type_of(it)].is_some();
    if !module.variables().any(|it| is_split(&module, &it)) {
        return Ok(Vec::new());
    }
    let is_unknown = |it: &Value| is_pinned(&module, *it) && module.try_type_of(*it).is_some();
    if module
        .all_values()
        .filter(is_unknown)
        .any(|it| is_split(&module, &it))
    {
        let message = "a combined image sampler has a decoration that may be about either half";
        return Err(ErrorKind::Unsupported.because(message));
    }
    // A function has one result, so it cannot return both halves.
    inline_calls(&mut module, |module, call| {
        module.results(call).iter().any(|it| is_split(module, it))
    });
    let made = split(&mut module, &types, ImageReads::Removed)?;
    let bindings = bind_samplers(&mut module, &made, choose)?;
    unlist_old_types(&mut module, &types);
    ir_core::validate(&module).map_err(|it| ErrorKind::Unsupported.for_invalid_result(&it))?;
    *original = module;
    Ok(bindings)
}

/// How a module has combined image samplers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combined {
    /// Only as what `OpSampledImage` makes, if at all.
    Absent,
    /// As whole variables and parameters.
    Plain,
    /// Also in arrays, structs, local variables or the results of functions.
    Nested,
}

impl Combined {
    /// It looks only at types.
    #[inline]
    pub fn of(module: &Module) -> Self {
        let is_combined = |ty| module.type_opcode(ty) == Opcode::TypeSampledImage;
        let leads_to_one = |ty| is_combined(module.pointee(ty).unwrap_or(ty));
        let mut found = Self::Absent;
        for ty in module.all_types().skip_while(|&it| !is_combined(it)) {
            let mut parts = module.type_operands(ty).iter().filter_map(|it| it.ty());
            if parts.any(leads_to_one) {
                found = match module.type_kind(ty) {
                    TypeKind::Pointer {
                        class: StorageClass::UniformConstant,
                        ..
                    } => Self::Plain,
                    TypeKind::Function { result } if !leads_to_one(result) => Self::Plain,
                    _ => return Self::Nested,
                };
            }
        }
        found
    }
}

/// As [`split_combined_samplers`], for a writer: it copies, checks and binds nothing, and the
/// functions that return a combined sampler must be inlined. It gives the samplers' variables.
///
/// # Errors
///
/// If a combined sampler is used as data, and the module is then no longer valid.
pub fn split_samplers_unbound(module: &mut Module) -> Result<SmallVec<[Made; 8]>, Error> {
    let types = split_types(module);
    split(module, &types, ImageReads::Copied)
}

fn bind_samplers(
    module: &mut Module,
    made: &[Made],
    mut choose: impl FnMut(Binding) -> Result<Binding, Error>,
) -> Result<Vec<SplitSampler>, Error> {
    let mut taken: BTreeSet<Binding> = Binding::all(module).map(|it| it.1).collect();
    let mut samplers = BTreeMap::<Binding, Vec<Value>>::new();
    for it in made {
        if let Some(image) = Binding::of(module, it.source) {
            samplers.entry(image).or_default().push(it.variable);
        }
    }
    let bind = |(image, variables): (Binding, Vec<Value>)| {
        let sampler = choose(image)?;
        if !taken.insert(sampler) {
            return Err(ErrorKind::BadArgument.because(format!(
                "the sampler of the image at {image} cannot be at {sampler}, which is taken"
            )));
        }
        for variable in variables {
            sampler.assign_to(module, variable);
        }
        Ok(SplitSampler { image, sampler })
    };
    samplers.into_iter().map(bind).collect()
}

fn unlist_old_types(module: &mut Module, types: &SplitTypes) {
    let is_old = |ty| types[ty].is_some();
    module.retain_declarations(|module, declaration| match declaration {
        Declaration::Type(ty) => {
            let mut parts = module.type_operands(ty).iter().filter_map(|it| it.ty());
            !is_old(ty) && !parts.any(is_old)
        }
        Declaration::ForwardPointer(_) | Declaration::Inst(_) => true,
    });
}
