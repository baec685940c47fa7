//! How many words a value takes, and where its parts lie in memory.

use std::rc::Rc;

use ir_core::conventions::{
    CooperativeMatrix, Encoding, MatrixLayout, encoding_of, member_layouts, part_stride,
    scalar_bytes,
};
use ir_core::{IdMap, Module, Scalar, StorageClass, Type, TypeKind};

use super::cooperative::Spread;
use crate::batch::Stage;
use crate::error::{Result, unsupported, within};
use crate::limits;

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// Its first word in a value of the struct.
    pub(super) first_word: u32,
    /// `None` if no decoration gives it, which only the first member can do without.
    offset: Option<u32>,
    pub(super) matrix: MatrixLayout,
}

/// How a type's parts lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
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
    /// The members that have any word, by number.
    filled: Rc<[u32]>,
}

pub(crate) struct Layouts<'m> {
    module: &'m Module,
    /// These two decide how many elements of a cooperative matrix a lane holds.
    stage: Stage,
    subgroup_size: u32,
    known: IdMap<Type, Option<Facts>>,
}

impl<'m> Layouts<'m> {
    pub(crate) fn new(module: &'m Module, stage: Stage, subgroup_size: u32) -> Self {
        Self {
            module,
            stage,
            subgroup_size,
            known: IdMap::new(),
        }
    }

    /// It stops at `u32::MAX`. An array with no length has none.
    pub(super) fn word_count(&mut self, ty: Type) -> Result<u32> {
        Ok(self.facts(ty, 0)?.words)
    }

    /// `None` unless the type is a cooperative matrix.
    #[inline]
    pub(super) fn spread(&self, ty: Type) -> Result<Option<Spread>> {
        CooperativeMatrix::of(self.module, ty)
            .map(|it| Spread::of(self.module, it, self.stage, self.subgroup_size))
            .transpose()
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
            _ if let Some(spread) = self.spread(ty)? => {
                let each = self.word_count(spread.component)?;
                each.saturating_mul(spread.length())
            }
            _ if let Some(encoding) = encoding_of(module, ty) => match Encoding::named(encoding) {
                Some(_) => 1,
                None => return unsupported(format_args!("floats in the encoding {encoding}")),
            },
            _ => return unsupported(format_args!("Op{}", module.type_opcode(ty))),
        };
        Ok(Facts {
            words,
            ..Facts::default()
        })
    }

    fn work_out_struct(&mut self, ty: Type, above: u32) -> Result<Facts> {
        let module = self.module;
        let (mut members, mut filled) = (Vec::new(), Vec::new());
        let (mut words, mut depth) = (0_u32, 0);
        for (member, layout) in module.members(ty).zip(member_layouts(module, ty)) {
            let facts = self.facts(member, above + 1)?;
            if facts.words > 0 {
                filled.push(members.len() as u32);
            }
            members.push(Member {
                first_word: words,
                offset: layout.offset.or(members.is_empty().then_some(0)),
                matrix: layout.matrix,
            });
            words = words.saturating_add(facts.words);
            depth = depth.max(facts.depth + 1);
        }
        Ok(Facts {
            words,
            depth,
            members: members.into(),
            filled: filled.into(),
        })
    }

    /// The bytes from a struct's start to a member, and how that lies.
    pub(crate) fn member(
        &mut self,
        ty: Type,
        index: u32,
        spacing: Spacing,
    ) -> Result<(u32, Spacing)> {
        let member = self.facts(ty, 0)?.members[index as usize];
        Ok(match spacing {
            Spacing::Explicit(_) => match member.offset {
                Some(offset) => (offset, Spacing::Explicit(member.matrix)),
                None => return unsupported("a member of a buffer that has no Offset"),
            },
            Spacing::Words(gap) => (member.first_word.saturating_mul(gap), spacing),
        })
    }

    /// The bytes from one part of a vector, matrix or array to the next.
    pub(crate) fn stride(&mut self, ty: Type, spacing: Spacing) -> Result<u32> {
        let module = self.module;
        let part = match self.spread(ty)? {
            Some(spread) => spread.component,
            None => module.part_type(ty, 0).unwrap_or(ty),
        };
        Ok(match spacing {
            Spacing::Words(gap) => self.word_count(part)?.saturating_mul(gap),
            Spacing::Explicit(matrix) => match part_stride(module, ty, matrix) {
                Some(stride) => stride,
                // A `bool` has no size of its own, and takes a word.
                None if module.numeric(ty).is_some() && !matrix.is_row_major => 4,
                None if module.part_count(ty) == Some(1) => 0,
                None => return unsupported("an array or matrix in a buffer that has no stride"),
            },
        })
    }

    /// Gives `each` the offset and size of every word of a value, in order, and whether it is a
    /// `bool` that the caller may have written.
    pub(super) fn for_each_word(
        &mut self,
        ty: Type,
        spacing: Spacing,
        offset: u32,
        each: &mut impl FnMut(u32, u8, bool),
    ) -> Result<()> {
        let (module, words) = (self.module, self.word_count(ty)?);
        let is_given_bool = matches!(
            (spacing, module.type_kind(ty)),
            (Spacing::Explicit(_), TypeKind::Scalar(Scalar::BOOL))
        );
        let mut evenly = |gap: u32, bytes: u32| {
            (0..words).for_each(|at| {
                each(
                    offset.saturating_add(at.saturating_mul(gap)),
                    bytes as u8,
                    is_given_bool,
                )
            })
        };
        match (spacing, module.type_kind(ty)) {
            _ if words == 0 => {}
            (Spacing::Words(gap), _) => evenly(gap, 4),
            (_, TypeKind::Scalar(_)) => {
                evenly(4, scalar_bytes(module, ty).map_or(4, |it| it.min(4)))
            }
            _ if let Some(bytes) = scalar_bytes(module, ty) => evenly(4, bytes),
            (
                _,
                TypeKind::Pointer {
                    class: StorageClass::PhysicalStorageBuffer,
                    ..
                },
            ) => evenly(4, 4),
            (_, TypeKind::Struct) => {
                for &index in self.facts(ty, 0)?.filled.clone().iter() {
                    let member = module.part_type(ty, index).unwrap_or(ty);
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
            _ if CooperativeMatrix::of(module, ty).is_some() => {
                return unsupported("a cooperative matrix as a member of a buffer");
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
            &mut |offset, _, _| end = end.max(u64::from(offset) + 4),
        )?;
        Ok(end)
    }
}
