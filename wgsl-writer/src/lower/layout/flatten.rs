//! Push constants, or a small uniform buffer, as one struct of scalars and vectors.
//!
//! Immediate data can hold no array. A uniform buffer can hold a tight one only with a language
//! feature that not every compiler has, and push constants are tight by default.
//!
//! ```text
//! struct { weight: array<f32, 2> }    =>    struct { weight_0: f32, weight_1: f32 }
//! p.weight[i]                               array(p.weight_0, p.weight_1)[i]
//! ```

use ir_core::conventions::{
    MatrixLayout, MemoryKind, class_of, member_layouts, part_stride, pointee_of,
};
use ir_core::hash::FastMap;
use ir_core::{
    AnnotationKind, Builder, Decoration, InstKind, Module, Opcode, Operand, StorageClass, Type,
    TypeKind, Value,
};
use text_writer::names::member_names;
use text_writer::survey::Survey;

use super::path_to;
use super::plan::{AtomicPaths, Planner, Space};
use crate::error::{Error, Result};
use crate::lower::Lowered;
use crate::support::MAX_TYPE_DEPTH;

/// The most parts of a block, at all depths. No device has more than 4 KiB of push constants.
const MAX_PARTS: usize = 4096;

/// A uniform buffer of more parts is too slow to read whole for one index.
const FEW_PARTS: usize = 64;

/// The most parts that all the loads of a block may read. One with an index reads a whole array.
const MAX_READS: usize = 1 << 18;

pub(super) fn push_constants(lowered: &mut Lowered<'_>, is_immediate: bool) -> Result<()> {
    let module = &*lowered.module;
    let mut blocks = Vec::new();
    for &variable in &lowered.survey.globals {
        if class_of(module, variable) != Some(StorageClass::PushConstant)
            || !must_be_flat(module, variable, is_immediate)
        {
            continue;
        }
        match Block::of(module, variable) {
            Some(block) => blocks.push(block),
            None if is_immediate => {
                let what = "the number of parts of immediate data, each with an offset,";
                let refusal = Error::limit(module, variable, what, MAX_PARTS as u64);
                return Err(refusal
                    .with_hint("`--push-constants GROUP:BINDING` makes them a uniform buffer"));
            }
            None => {}
        }
    }
    if blocks.is_empty() {
        return Ok(());
    }
    lowered.edit(|module, survey| {
        blocks
            .into_iter()
            .try_for_each(|it| it.apply(module, survey))
    })?
}

/// Flattens the tight uniform buffers that have few parts, and gives the others.
pub(in crate::lower) fn small_uniforms(lowered: &mut Lowered<'_>) -> Result<Vec<Value>> {
    let module = &*lowered.module;
    let (mut blocks, mut large) = (Vec::new(), Vec::new());
    for &variable in &lowered.survey.globals {
        if MemoryKind::of(module, variable) == MemoryKind::UniformBuffer
            && must_be_flat(module, variable, false)
        {
            match Block::of(module, variable).filter(|it| it.parts <= FEW_PARTS) {
                Some(block) => blocks.push(block),
                None => large.push(variable),
            }
        }
    }
    if !blocks.is_empty() {
        lowered.edit(|module, survey| {
            blocks
                .into_iter()
                .try_for_each(|it| it.apply(module, survey))
        })??;
    }
    Ok(large)
}

fn must_be_flat(module: &Module, variable: Value, is_immediate: bool) -> bool {
    let (ty, atomics, mut sizes) = (
        pointee_of(module, variable),
        AtomicPaths::default(),
        FastMap::default(),
    );
    let mut planner = Planner::new(module, &atomics, &mut sizes);
    let shape = planner.variable(variable, ty, Space::Uniform);
    module.type_kind(ty) == TypeKind::Struct
        && match is_immediate {
            true => planner.shapes.has_array(),
            false => planner.shapes[shape].is_loose,
        }
}

/// Where a part of the old block is in the new one.
enum Part {
    Member(u32),
    Several(Vec<Part>),
}

struct Member {
    name: Vec<u8>,
    ty: Type,
    offset: u32,
}

struct Block {
    variable: Value,
    whole: Part,
    members: Vec<Member>,
    parts: usize,
}

impl Block {
    fn of(module: &Module, variable: Value) -> Option<Self> {
        let mut block = Self {
            variable,
            whole: Part::Several(Vec::new()),
            members: Vec::new(),
            parts: 0,
        };
        let whole = Member {
            name: Vec::new(),
            ty: pointee_of(module, variable),
            offset: 0,
        };
        block.whole = block.take_apart(module, whole, MatrixLayout::default(), 0)?;
        Some(block)
    }

    fn take_apart(
        &mut self,
        module: &Module,
        whole: Member,
        matrix: MatrixLayout,
        depth: u32,
    ) -> Option<Part> {
        let ty = whole.ty;
        // The components of a row-major matrix's column do not lie together.
        let is_vector = module.numeric(ty).is_some() && !matrix.is_row_major;
        let Some(count) = module.part_count(ty).filter(|_| !is_vector) else {
            self.members.push(whole);
            return Some(Part::Member(self.members.len() as u32 - 1));
        };
        self.parts = self.parts.saturating_add(count.try_into().ok()?);
        if self.parts > MAX_PARTS || depth > MAX_TYPE_DEPTH {
            return None;
        }
        let is_struct = module.type_kind(ty) == TypeKind::Struct;
        let members = is_struct.then(|| (member_names(module, ty), member_layouts(module, ty)));
        let part = |index: u32| {
            let (name, offset, matrix) = match &members {
                Some((names, layouts)) => {
                    let layout = layouts[index as usize];
                    (
                        names[index as usize].to_vec(),
                        layout.offset?,
                        layout.matrix,
                    )
                }
                None => (
                    index.to_string().into(),
                    part_stride(module, ty, matrix)?.checked_mul(index)?,
                    matrix,
                ),
            };
            let part = Member {
                name: if depth == 0 {
                    name
                } else {
                    [&whole.name[..], b"_", &name].concat()
                },
                ty: module.part_type(ty, index)?,
                offset: whole.offset.checked_add(offset)?,
            };
            self.take_apart(module, part, matrix, depth + 1)
        };
        (0..count as u32)
            .map(part)
            .collect::<Option<_>>()
            .map(Part::Several)
    }

    fn apply(self, module: &mut Module, survey: &Survey) -> Result<()> {
        let flat = module.struct_type(&Vec::from_iter(self.members.iter().map(|it| it.ty)));
        let old = pointee_of(module, self.variable);
        module.copy_annotations(old, flat, |it| it.member().is_none());
        for (index, member) in (0..).zip(&self.members) {
            let name = AnnotationKind::Name(module.add_symbol(&member.name));
            module.annotate(flat, Some(index), name, &[]);
            let offset = AnnotationKind::Decoration(Decoration::Offset);
            module.annotate(
                flat,
                Some(index),
                offset,
                &[Operand::Literal(member.offset)],
            );
        }
        let pointer = module.pointer_type(
            class_of(module, self.variable).expect("it is a variable"),
            flat,
        );
        module.set_type(self.variable, pointer);
        let mut reads = 0;
        for inst in survey.insts() {
            if module.op(inst) == InstKind::Load.into()
                && survey.root(module.arg(inst, 0)) == Some(self.variable)
                && let Some(result) = module.result(inst)
            {
                let (path, ty) = (path_to(module, module.arg(inst, 0)), module.type_of(result));
                let value = self.read(
                    &mut Builder::before(module, inst),
                    &self.whole,
                    &path,
                    ty,
                    &mut reads,
                );
                module.rewrite(inst, Opcode::CopyObject, &[value.into()]);
                if reads > MAX_READS {
                    let what = "the number of parts that are read of a block with a tight array";
                    return Err(Error::limit(module, inst, what, MAX_READS as u64));
                }
            }
        }
        Ok(())
    }

    /// The value of type `ty` that `path` leads to from `part`.
    fn read(
        &self,
        b: &mut Builder<'_>,
        part: &Part,
        path: &[Value],
        ty: Type,
        reads: &mut usize,
    ) -> Value {
        *reads += 1;
        let parts = match part {
            Part::Member(member) => {
                let member = b.access(self.variable, *member);
                let pointer = path
                    .iter()
                    .fold(member, |pointer, &index| b.access(pointer, index));
                return b.load(pointer);
            }
            Part::Several(parts) => parts,
        };
        let Some((&index, rest)) = path.split_first() else {
            let values = Vec::from_iter((0..).zip(parts).map(|(index, part)| {
                let ty = b.part_type(ty, index).unwrap_or(ty);
                self.read(b, part, &[], ty, reads)
            }));
            return b.construct(ty, values.as_slice());
        };
        if let Some(known) = b.constant_bits(index) {
            let part = parts.get(known as usize).unwrap_or(&parts[parts.len() - 1]);
            return self.read(b, part, rest, ty, reads);
        }
        let options = Vec::from_iter(parts.iter().map(|it| self.read(b, it, rest, ty, reads)));
        let length = b.value(options.len() as u32);
        let array = b.array_type(ty, length, None);
        let (all, copy) = (b.construct(array, options.as_slice()), b.var(array));
        b.store(copy, all);
        let chosen = b.access(copy, index);
        b.load(chosen)
    }
}
