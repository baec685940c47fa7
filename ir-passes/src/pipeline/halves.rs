//! The rewriting that splits combined image samplers.
//!
//! A value that holds or points to combined samplers becomes its image half in place, so names and
//! debug information follow the image, and gets a twin for the sampler half.

use ir_core::conventions::callee_of;
use ir_core::hash::FastMap;
use ir_core::{
    Annotation, AnnotationKind, Builder, Decoration, Dim, Function, IdMap, Inst, InstKind, Join,
    Module, Op, Opcode, Operand, Step, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use crate::references::Made;
use crate::{Error, ErrorKind};

/// What becomes of an `OpImage`, whose operand is then the image itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ImageReads {
    Removed,
    /// It becomes a copy, which spares finding its uses.
    Copied,
}

pub(super) fn split(
    module: &mut Module,
    types: &SplitTypes,
    image_reads: ImageReads,
) -> Result<SmallVec<[Made; 8]>, Error> {
    let mut splitter = Splitter {
        values: IdMap::with_len(module.value_count()),
        module,
        types,
        split_params: IdMap::new(),
        image_reads: Vec::new(),
    };
    let made = splitter.split_variables();
    splitter.split_functions()?;
    splitter.remove_image_reads(image_reads);
    Ok(made)
}

pub(super) type SplitTypes = IdMap<Type, Option<Halves<Type>>>;

/// The image half of a type or value, and the sampler half unless it is a texel buffer.
#[derive(Clone, Copy)]
pub(super) struct Halves<T> {
    image: T,
    sampler: Option<T>,
}

/// The halves of each combined sampler type, and of each array of or pointer to one.
pub(super) fn split_types(module: &mut Module) -> SplitTypes {
    let mut types = SplitTypes::with_len(module.type_count());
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
    types: &'m SplitTypes,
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
        if self.module.annotations(value).is_empty() {
            return Some(sampler);
        }
        let is_handed_on = |it: &Annotation| holds_of_both(it) || is_of_sampler(it);
        self.module.copy_annotations(value, sampler, is_handed_on);
        if self.module.annotations(value).iter().any(is_of_sampler) {
            self.module
                .retain_annotations(value, |it| !is_of_sampler(it));
        }
        if let Some(name) = self.module.name(value).filter(|name| !name.is_empty()) {
            let name = [&name, "_sampler"].concat();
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

    fn split_variables(&mut self) -> SmallVec<[Made; 8]> {
        let is_split = |&it: &Value| self.types[self.module.type_of(it)].is_some();
        let variables: SmallVec<[_; 8]> = self.module.variables().filter(is_split).collect();
        let split = |source| {
            let variable = self.split_value(source, |module, ty| {
                let inst = module.declare(InstKind::Var, Some(ty), &[]);
                module.results(inst)[0]
            })?;
            Some(Made {
                variable,
                source,
                element: None,
            })
        };
        let made = variables.into_iter().filter_map(split).collect();
        for entry in self.module.entry_points_mut() {
            for index in 0..entry.interface.len() {
                let twin = self.values[entry.interface[index]].and_then(|it| it.sampler);
                entry.interface.extend(twin);
            }
        }
        made
    }

    fn split_functions(&mut self) -> Result<(), Error> {
        let functions = SmallVec::<[Function; 8]>::from_slice(self.module.functions());
        for &function in &functions {
            self.split_signature(function);
        }
        for function in functions {
            let mut next = function.body(self.module).map(Step::Enter);
            while let Some(step) = next {
                // What is put after an instruction is split already.
                next = self.module.next_step(step);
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

    fn has_halves(&self, value: Value) -> bool {
        self.types[self.module.type_of(value)].is_some()
    }

    fn split_signature(&mut self, function: Function) {
        if !function
            .params(self.module)
            .iter()
            .any(|&it| self.has_halves(it))
        {
            return;
        }
        let (mut params, mut split) = (Vec::new(), Vec::new());
        for param in function.params(self.module).to_vec() {
            params.push(param);
            params.extend(self.split_value(param, |module, ty| function.create_param(module, ty)));
            split.push(self.values[param].is_some());
        }
        function.set_signature(self.module, function.return_type(self.module), &params);
        self.split_params[function] = split;
    }

    fn split_join(&mut self, join: Join) -> Result<(), Error> {
        let values = self.module.join_values(join).iter().copied();
        for value in Vec::from_iter(values.filter(|&it| self.has_halves(it))) {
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

    #[inline]
    fn split_inst(&mut self, inst: Inst) -> Result<(), Error> {
        let module = &*self.module;
        let Op::Ordinary(kind) = module.op(inst) else {
            return Ok(());
        };
        let takes_split = match kind {
            // These only compute, or take a pointer first and then numbers.
            InstKind::Builtin(_) => false,
            InstKind::Load | InstKind::Access { .. } => self.values[module.arg(inst, 0)].is_some(),
            _ => module.args(inst).any(|it| self.values[it].is_some()),
        };
        match kind {
            InstKind::Call => self.split_call(inst),
            InstKind::Var if self.has_halves(module.results(inst)[0]) => self.duplicate(inst),
            _ if !takes_split || kind.opcode().is_none() || module.is_debug_info(inst) => Ok(()),
            InstKind::Store
            | InstKind::Spirv(Opcode::CopyMemory)
            | InstKind::Load
            | InstKind::Access { .. }
            | InstKind::Spirv(
                Opcode::CopyObject
                | Opcode::CompositeExtract
                | Opcode::Select
                | Opcode::CopyLogical,
            ) if self.moves_halves(inst) => self.duplicate(inst),
            _ => self.recombine(inst),
        }
    }

    /// Whether an instruction gives halves, or puts them in memory that has been split.
    fn moves_halves(&self, inst: Inst) -> bool {
        self.module.result(inst).is_some() || self.values[self.module.arg(inst, 0)].is_some()
    }

    /// Runs an instruction once for each half.
    fn duplicate(&mut self, inst: Inst) -> Result<(), Error> {
        let mut operands = SmallVec::<[Operand; 4]>::from_slice(self.module.operands(inst));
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
        let callee = callee_of(self.module, call);
        if self.split_params[callee].is_empty() {
            return Ok(());
        }
        let old = self.module.operands(call).to_vec();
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
            let combined = b.emit(
                Opcode::SampledImage,
                split.combined,
                &[image.into(), sampler.into()],
            );
            self.module.copy_annotations(image, combined, holds_of_both);
            self.module.set_operand(inst, index, combined);
        }
        Ok(())
    }

    fn remove_image_reads(&mut self, how: ImageReads) {
        for &inst in &self.image_reads {
            let (image, result) = (self.module.arg(inst, 0), self.module.results(inst)[0]);
            if how == ImageReads::Removed && self.module.annotations(result).is_empty() {
                self.module.replace_all_uses(result, image);
                self.module.remove(inst);
            } else {
                self.module
                    .rewrite(inst, Opcode::CopyObject, &[image.into()]);
            }
        }
        self.module.forget_uses();
    }
}
