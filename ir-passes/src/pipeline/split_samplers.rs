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
//!
//! A value that holds or points to combined samplers becomes its image half in place, so names and
//! debug information follow the image, and gets a twin for the sampler half.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::hash::FastMap;
use ir_core::{
    Annotation, AnnotationKind, Builder, Declaration, Decoration, Dim, Function, IdMap, Inst,
    InstKind, Join, Module, Op, Opcode, Operand, Step, Type, TypeKind, Value,
};

use crate::accounting::is_pinned;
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
    let variables: Vec<Value> = module
        .variables()
        .filter(|it| is_split(&module, it))
        .collect();
    if variables.is_empty() {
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
    let mut splitter = Splitter {
        module: &mut module,
        types,
        values: IdMap::new(),
        split_params: IdMap::new(),
        image_reads: Vec::new(),
    };
    let bindings = splitter.split_variables(&variables, choose)?;
    splitter.split_functions()?;
    splitter.remove_image_reads();
    splitter.unlist_old_types();
    ir_core::validate(&module).map_err(|it| ErrorKind::Unsupported.for_invalid_result(&it))?;
    *original = module;
    Ok(bindings)
}

/// The image half of a type or value, and the sampler half unless it is a texel buffer.
#[derive(Clone, Copy)]
struct Halves<T> {
    image: T,
    sampler: Option<T>,
}

/// The halves of each combined sampler type, and of each array of or pointer to one.
fn split_types(module: &mut Module) -> IdMap<Type, Option<Halves<Type>>> {
    let mut types = IdMap::<Type, Option<Halves<Type>>>::new();
    for ty in module.all_types() {
        let kind = module.type_kind(ty);
        let inner = match kind {
            TypeKind::SampledImage { image } => {
                let is_buffer = module
                    .image_type(image)
                    .is_some_and(|it| it.dim == Dim::Buffer);
                let sampler = (!is_buffer).then(|| module.intern_type(Opcode::TypeSampler, &[]));
                types[ty] = Some(Halves { image, sampler });
                continue;
            }
            TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element } => element,
            TypeKind::Pointer { pointee, .. } => pointee,
            _ => continue,
        };
        let mut wrap = |half| match kind {
            TypeKind::Array { length, .. } => module.array_type(half, length, None),
            TypeKind::Pointer { class, .. } => module.pointer_type(class, half),
            _ => module.runtime_array_type(half, None),
        };
        types[ty] = types[inner].map(|halves| Halves {
            image: wrap(halves.image),
            sampler: halves.sampler.map(wrap),
        });
    }
    types
}

/// Whether an annotation says something that is true of each half.
fn holds_of_both(annotation: &Annotation) -> bool {
    matches!(
        annotation.kind(),
        AnnotationKind::Decoration(Decoration::NonUniform | Decoration::RelaxedPrecision)
    )
}

fn is_of_sampler(annotation: &Annotation) -> bool {
    annotation.kind() == AnnotationKind::Decoration(Decoration::BlockMatchSamplerQCOM)
}

/// What a split value was, and its sampler half.
#[derive(Clone, Copy)]
struct Split {
    combined: Type,
    sampler: Option<Value>,
}

struct Splitter<'m> {
    module: &'m mut Module,
    types: IdMap<Type, Option<Halves<Type>>>,
    values: IdMap<Value, Option<Split>>,
    /// Which of a function's original parameters were split.
    split_params: IdMap<Function, Vec<bool>>,
    /// Each `OpImage` of a split value. They go last, or their users would seem to take both halves.
    image_reads: Vec<Inst>,
}

impl Splitter<'_> {
    /// Makes `value` its image half, if it has halves. `twin` makes the other.
    fn split_value(
        &mut self,
        value: Value,
        twin: impl FnOnce(&mut Module, Type) -> Value,
    ) -> Option<Value> {
        let combined = self.module.type_of(value);
        let halves = self.types[combined]?;
        self.module.set_type(value, halves.image);
        let sampler = halves.sampler.map(|ty| twin(self.module, ty));
        self.values[value] = Some(Split { combined, sampler });
        let sampler = sampler?;
        self.module.copy_annotations(value, sampler, holds_of_both);
        self.module.copy_annotations(value, sampler, is_of_sampler);
        self.module
            .retain_annotations(value, |it| !is_of_sampler(it));
        if let Some(name) = self.module.name(value).filter(|name| !name.is_empty()) {
            let name = format!("{name}_sampler");
            self.module.set_name(sampler, &name);
        }
        Some(sampler)
    }

    /// The halves of an operand that has them.
    fn halves(&mut self, value: Value) -> Option<Halves<Value>> {
        if let Some(Split { sampler, .. }) = self.values[value] {
            return Some(Halves {
                image: value,
                sampler,
            });
        }
        let types = self.types[self.module.try_type_of(value)?]?;
        match self.module.def_op(value)? {
            (op, &[Operand::Value(image), Operand::Value(sampler)])
                if op == Opcode::SampledImage.into() =>
            {
                let sampler = types.sampler.map(|_| sampler);
                Some(Halves { image, sampler })
            }
            (op, _) if op == Opcode::Undef.into() => Some(Halves {
                image: self.module.undef(types.image),
                sampler: types.sampler.map(|ty| self.module.undef(ty)),
            }),
            _ => None,
        }
    }

    fn unsupported(&self, inst: Inst) -> Error {
        let text = self.module.display_inst(inst);
        ErrorKind::Unsupported.because(format!(
            "a combined image sampler that is used as data cannot be split\n  at {text}"
        ))
    }

    fn split_variables(
        &mut self,
        variables: &[Value],
        mut choose: impl FnMut(Binding) -> Result<Binding, Error>,
    ) -> Result<Vec<SplitSampler>, Error> {
        let mut taken: BTreeSet<Binding> = Binding::all(self.module).map(|it| it.1).collect();
        let mut samplers = BTreeMap::<Binding, Vec<Value>>::new();
        for &variable in variables {
            let sampler = self.split_value(variable, |module, ty| {
                let inst = module.declare(InstKind::Var, Some(ty), &[]);
                module.results(inst)[0]
            });
            if let Some((sampler, image)) = sampler.zip(Binding::of(self.module, variable)) {
                samplers.entry(image).or_default().push(sampler);
            }
        }
        for entry in self.module.entry_points_mut() {
            let twins = entry
                .interface
                .iter()
                .filter_map(|&it| self.values[it]?.sampler);
            entry.interface.extend(twins.collect::<Vec<_>>());
        }
        let bind = |(image, variables): (Binding, Vec<Value>)| {
            let sampler = choose(image)?;
            if !taken.insert(sampler) {
                return Err(ErrorKind::BadArgument.because(format!(
                    "the sampler of the image at {image} cannot be at {sampler}, which is taken"
                )));
            }
            for variable in variables {
                sampler.assign_to(self.module, variable);
            }
            Ok(SplitSampler { image, sampler })
        };
        samplers.into_iter().map(bind).collect()
    }

    fn split_functions(&mut self) -> Result<(), Error> {
        let functions = self.module.functions().to_vec();
        for &function in &functions {
            self.split_signature(function);
        }
        for function in functions {
            let Some(body) = function.body(self.module) else {
                continue;
            };
            for step in self.module.steps(body).collect::<Vec<_>>() {
                match step {
                    Step::Inst(inst) => self.split_inst(inst)?,
                    Step::End(construct) => self.split_join(Join::After(construct))?,
                    Step::Enter(block) => {
                        let first = self.module.block_params(block).first();
                        let join = first.and_then(|&param| self.module.join_of(param));
                        join.map_or(Ok(()), |join| self.split_join(join))?;
                    }
                    Step::Leave(_) => {}
                }
            }
        }
        Ok(())
    }

    fn split_signature(&mut self, function: Function) {
        let (mut params, mut split) = (Vec::new(), Vec::new());
        for param in function.params(self.module).to_vec() {
            params.push(param);
            params.extend(self.split_value(param, |module, ty| function.create_param(module, ty)));
            split.push(self.values[param].is_some());
        }
        if split.contains(&true) {
            function.set_signature(self.module, function.return_type(self.module), &params);
            self.split_params[function] = split;
        }
    }

    fn split_join(&mut self, join: Join) -> Result<(), Error> {
        for value in self.module.join_values(join).to_vec() {
            if self.types[self.module.type_of(value)].is_none() {
                continue;
            }
            let mut samplers = FastMap::default();
            for edge in self.module.incoming(value).collect::<Vec<_>>() {
                let halves = self.halves(self.module.arg(edge.inst, edge.index));
                let halves = halves.ok_or_else(|| self.unsupported(edge.inst))?;
                self.module.set_operand(edge.inst, edge.index, halves.image);
                samplers.extend(halves.sampler.map(|sampler| (edge.inst, sampler)));
            }
            self.split_value(value, |module, ty| {
                module.add_join_value(join, ty, |_, edge, _| samplers[&edge])
            });
        }
        Ok(())
    }

    fn split_inst(&mut self, inst: Inst) -> Result<(), Error> {
        let module = &*self.module;
        let Op::Ordinary(kind) = module.op(inst) else {
            return Ok(());
        };
        let has_halves = |value| {
            module
                .try_type_of(value)
                .is_some_and(|ty| self.types[ty].is_some())
        };
        let takes_split = module.args(inst).any(|it| self.values[it].is_some());
        let gives_split = module.result(inst).is_some_and(has_halves);
        match kind {
            _ if kind.opcode().is_none() || module.is_debug_info(inst) => Ok(()),
            InstKind::Call => self.split_call(inst),
            InstKind::Var if gives_split => self.duplicate(inst),
            InstKind::Store
            | InstKind::Spirv(Opcode::CopyMemory)
            | InstKind::Load
            | InstKind::Access { .. }
            | InstKind::Spirv(
                Opcode::CopyObject
                | Opcode::CompositeExtract
                | Opcode::Select
                | Opcode::CopyLogical,
            ) if takes_split && self.moves_halves(inst) => self.duplicate(inst),
            _ if takes_split => self.recombine(inst),
            _ => Ok(()),
        }
    }

    /// Whether an instruction gives halves, or puts them in memory that has been split.
    fn moves_halves(&self, inst: Inst) -> bool {
        self.module.result(inst).is_some() || self.values[self.module.arg(inst, 0)].is_some()
    }

    /// Runs an instruction once for each half.
    fn duplicate(&mut self, inst: Inst) -> Result<(), Error> {
        let mut operands = self.module.operands(inst).to_vec();
        let mut has_sampler = true;
        for (index, operand) in operands.iter_mut().enumerate() {
            let Some(value) = operand.value() else {
                continue;
            };
            if let Some(halves) = self.halves(value) {
                self.module.set_operand(inst, index, halves.image);
                *operand = halves.sampler.unwrap_or(value).into();
                has_sampler &= halves.sampler.is_some();
            } else if self.types[self.module.type_of(value)].is_some() {
                return Err(self.unsupported(inst));
            }
        }
        let op = self.module.op(inst);
        if let Some(result) = self.module.result(inst) {
            self.split_value(result, |it, ty| {
                Builder::after(it, inst).emit(op, ty, &operands)
            });
        } else if has_sampler {
            Builder::after(self.module, inst).emit_void(op, &operands);
        }
        Ok(())
    }

    fn split_call(&mut self, call: Inst) -> Result<(), Error> {
        let old = self.module.operands(call).to_vec();
        let Some(callee) = old[0]
            .function()
            .filter(|&it| !self.split_params[it].is_empty())
        else {
            return Ok(());
        };
        let mut operands = vec![old[0]];
        for (position, arg) in old.iter().filter_map(|it| it.value()).enumerate() {
            if self.split_params[callee][position] {
                let halves = self.halves(arg).ok_or_else(|| self.unsupported(call))?;
                operands.push(halves.image.into());
                operands.extend(halves.sampler.map(Operand::Value));
            } else {
                operands.push(arg.into());
            }
        }
        self.module.set_operands(call, &operands);
        Ok(())
    }

    /// Joins the halves just before an instruction that needs them together.
    fn recombine(&mut self, inst: Inst) -> Result<(), Error> {
        if self.module.op(inst) == Opcode::Image.into() {
            self.image_reads.push(inst);
            return Ok(());
        }
        for index in 0..self.module.operands(inst).len() {
            let image = self.module.operands(inst)[index].value();
            let Some((image, split)) = image.and_then(|it| Some((it, self.values[it]?))) else {
                continue;
            };
            let is_whole = self.module.type_opcode(split.combined) == Opcode::TypeSampledImage;
            let sampler = split.sampler.filter(|_| is_whole);
            let sampler = sampler.ok_or_else(|| self.unsupported(inst))?;
            let mut b = Builder::before(self.module, inst);
            let combined = b.apply(Opcode::SampledImage, split.combined, (image, sampler));
            self.module.copy_annotations(image, combined, holds_of_both);
            self.module.set_operand(inst, index, combined);
        }
        Ok(())
    }

    fn remove_image_reads(&mut self) {
        for &inst in &self.image_reads {
            let (image, result) = (self.module.arg(inst, 0), self.module.results(inst)[0]);
            if self.module.annotations(result).is_empty() {
                self.module.replace_all_uses(result, image);
                self.module.remove(inst);
            } else {
                self.module
                    .rewrite(inst, Opcode::CopyObject, &[image.into()]);
            }
        }
        self.module.forget_uses();
    }

    fn unlist_old_types(&mut self) {
        let is_old = |ty| self.types[ty].is_some();
        self.module
            .retain_declarations(|module, declaration| match declaration {
                Declaration::Type(ty) => {
                    let mut parts = module.type_operands(ty).iter().filter_map(|it| it.ty());
                    !is_old(ty) && !parts.any(is_old)
                }
                Declaration::ForwardPointer(_) | Declaration::Inst(_) => true,
            });
    }
}
