//! How many words a value takes, and where its parts lie in memory.

use std::rc::Rc;

use ir_core::{
    AnnotationKind, Decoration, IdMap, Module, Opcode, Scalar, StorageClass, Type, TypeKind,
};

use crate::error::{Result, unsupported, within};
use crate::limits;

/// A matrix's layout is not in its type, but on the member that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct MatrixLayout {
    pub(super) stride: u32,
    pub(super) is_row_major: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// Its first word in a value of the struct.
    pub(super) first_word: u32,
    pub(super) offset: u32,
    pub(super) matrix: MatrixLayout,
}

/// How a type's parts lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    /// As its decorations say.
    Explicit(MatrixLayout),
    /// As the words of a value do, this many bytes apart.
    Words(u32),
}

#[derive(Clone, Default)]
struct Facts {
    words: u32,
    depth: u32,
    members: Rc<[Member]>,
}

pub(super) struct Layouts<'m> {
    module: &'m Module,
    known: IdMap<Type, Option<Facts>>,
}

pub(super) fn scalar_bytes(scalar: Scalar) -> u32 {
    if scalar == Scalar::BOOL {
        4
    } else {
        u32::from(scalar.width / 8)
    }
}

impl<'m> Layouts<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self {
            module,
            known: IdMap::new(),
        }
    }

    /// It stops at `u32::MAX`. An array with no length has none.
    pub(super) fn word_count(&mut self, ty: Type) -> Result<u32> {
        Ok(self.facts(ty, 0)?.words)
    }

    pub(super) fn members(&mut self, ty: Type) -> Result<Rc<[Member]>> {
        Ok(self.facts(ty, 0)?.members.clone())
    }

    fn facts(&mut self, ty: Type, above: u32) -> Result<&Facts> {
        let below = self.known[ty].as_ref().map_or(0, |it| it.depth);
        within(
            (above + below).into(),
            limits::TYPE_NESTING,
            "types inside one another",
        )?;
        if self.known[ty].is_none() {
            self.known[ty] = Some(self.work_out(ty, above)?);
        }
        Ok(self.known[ty].get_or_insert_default())
    }

    fn work_out(&mut self, ty: Type, above: u32) -> Result<Facts> {
        let module = self.module;
        let words = match module.type_kind(ty) {
            TypeKind::Void => 0,
            TypeKind::Scalar(scalar) => 1 + u32::from(scalar.width == 64),
            TypeKind::Image | TypeKind::Sampler => 1,
            TypeKind::Pointer { .. } | TypeKind::SampledImage { .. } => 2,
            TypeKind::Struct => return self.work_out_struct(ty, above),
            kind if let Some(part) = module.part_type(ty, 0) => {
                let count = match (module.part_count(ty), kind) {
                    (None, TypeKind::Array { .. }) => {
                        return unsupported("an array whose length is not a constant");
                    }
                    (count, _) => u32::try_from(count.unwrap_or(0)).unwrap_or(u32::MAX),
                };
                let part = self.facts(part, above + 1)?;
                return Ok(Facts {
                    words: part.words.saturating_mul(count),
                    depth: part.depth + 1,
                    ..Facts::default()
                });
            }
            _ if module.type_opcode(ty) == Opcode::TypeFloat => {
                return unsupported("floats in other encodings than IEEE 754");
            }
            _ => return unsupported(format_args!("Op{}", module.type_opcode(ty))),
        };
        Ok(Facts {
            words,
            ..Facts::default()
        })
    }

    fn work_out_struct(&mut self, ty: Type, above: u32) -> Result<Facts> {
        let module = self.module;
        let (mut members, mut words, mut depth) = (Vec::new(), 0_u32, 0);
        for member in module.members(ty) {
            members.push(Member {
                first_word: words,
                ..Member::default()
            });
            let facts = self.facts(member, above + 1)?;
            (words, depth) = (
                words.saturating_add(facts.words),
                depth.max(facts.depth + 1),
            );
        }
        for annotation in module.annotations(ty) {
            if let (AnnotationKind::Decoration(decoration), Some(index)) =
                (annotation.kind(), annotation.member())
                && let Some(member) = members.get_mut(index as usize)
            {
                let number = annotation
                    .operands(module)
                    .first()
                    .and_then(|it| it.literal())
                    .unwrap_or(0);
                match decoration {
                    Decoration::Offset => member.offset = number,
                    Decoration::MatrixStride => member.matrix.stride = number,
                    Decoration::RowMajor => member.matrix.is_row_major = true,
                    _ => {}
                }
            }
        }
        for (member, ty) in members.iter_mut().zip(module.members(ty)) {
            let mut inner = std::iter::successors(Some(ty), |&it| module.part_type(it, 0));
            member.matrix.is_row_major &=
                inner.any(|it| matches!(module.type_kind(it), TypeKind::Matrix { .. }));
        }
        Ok(Facts {
            words,
            depth,
            members: members.into(),
        })
    }

    /// The bytes from a struct's start to a member, and how that lies.
    pub(super) fn member(
        &mut self,
        ty: Type,
        index: u32,
        spacing: Spacing,
    ) -> Result<(u32, Spacing)> {
        let member = self.facts(ty, 0)?.members[index as usize];
        Ok(match spacing {
            Spacing::Explicit(_) => (member.offset, Spacing::Explicit(member.matrix)),
            Spacing::Words(gap) => (member.first_word.saturating_mul(gap), spacing),
        })
    }

    /// The bytes from one part of a vector, matrix or array to the next.
    pub(super) fn stride(&mut self, ty: Type, spacing: Spacing) -> Result<u32> {
        let module = self.module;
        let part = module.part_type(ty, 0).unwrap_or(ty);
        let scalar = module.numeric(part).map_or(4, |it| scalar_bytes(it.scalar));
        Ok(match (spacing, module.type_kind(ty)) {
            (Spacing::Words(gap), _) => self.word_count(part)?.saturating_mul(gap),
            (Spacing::Explicit(matrix), TypeKind::Vector { .. }) if matrix.is_row_major => {
                matrix.stride
            }
            (Spacing::Explicit(matrix), TypeKind::Matrix { .. }) if !matrix.is_row_major => {
                matrix.stride
            }
            (_, TypeKind::Vector { .. } | TypeKind::Matrix { .. }) => scalar,
            _ => module
                .decoration_literal(ty, Decoration::ArrayStride)
                .unwrap_or(0),
        })
    }

    /// Gives `each` the offset and size of every word of a value, in order.
    pub(super) fn for_each_word(
        &mut self,
        ty: Type,
        spacing: Spacing,
        offset: u32,
        each: &mut impl FnMut(u32, u8),
    ) -> Result<()> {
        let (module, words) = (self.module, self.word_count(ty)?);
        let mut evenly = |gap: u32, bytes: u32| {
            (0..words)
                .for_each(|at| each(offset.saturating_add(at.saturating_mul(gap)), bytes as u8))
        };
        match (spacing, module.type_kind(ty)) {
            _ if words == 0 => {}
            (Spacing::Words(gap), _) => evenly(gap, 4),
            (_, TypeKind::Scalar(scalar)) => evenly(4, scalar_bytes(scalar).min(4)),
            (
                _,
                TypeKind::Pointer {
                    class: StorageClass::PhysicalStorageBuffer,
                    ..
                },
            ) => evenly(4, 4),
            (_, TypeKind::Struct) => {
                for (index, member) in (0..).zip(module.members(ty)) {
                    let (start, spacing) = self.member(ty, index, spacing)?;
                    self.for_each_word(member, spacing, offset.saturating_add(start), each)?;
                }
            }
            _ if let Some((part, count)) = module.part_type(ty, 0).zip(module.part_count(ty)) => {
                let stride = self.stride(ty, spacing)?;
                for index in 0..count as u32 {
                    self.for_each_word(
                        part,
                        spacing,
                        offset.saturating_add(index.saturating_mul(stride)),
                        each,
                    )?;
                }
            }
            _ => return unsupported("an image, a sampler or a pointer in a buffer"),
        }
        Ok(())
    }

    /// The bytes up to the end of a type whose decorations give its layout, or somewhat more.
    pub(super) fn explicit_size(&mut self, ty: Type) -> Result<u64> {
        within(
            self.word_count(ty)?.into(),
            limits::WORKGROUP_BYTES,
            "words in workgroup memory",
        )?;
        let mut end = 0;
        self.for_each_word(
            ty,
            Spacing::Explicit(MatrixLayout::default()),
            0,
            &mut |offset, _| end = end.max(u64::from(offset) + 4),
        )?;
        Ok(end)
    }
}
