//! Operations that only move words about.

use ir_core::conventions::{MatrixLayout, part_stride};
use ir_core::{Opcode, Operand, Type, TypeKind, Value};

use super::layout::Spacing;
use super::number::Num;
use super::{Lowerer, value_at};
use crate::alu::Alu;
use crate::error::Result;
use crate::graph::Word;

impl Lowerer<'_> {
    pub(super) fn composite(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Option<Vec<Word>>> {
        let ty = self.module.type_of(result);
        let (module, b) = (self.module, self.b);
        let arg = |at| value_at(operands, at);
        let (args, literals) = (
            operands.iter().filter_map(|it| it.value()),
            operands.iter().filter_map(|it| it.literal()),
        );
        let count = self.layouts.word_count(ty)? as usize;
        Ok(Some(match opcode {
            Opcode::Undef => self.zeros(ty)?,
            Opcode::CompositeConstruct | Opcode::SampledImage => self.all_words(args)?,
            Opcode::CompositeConstructReplicateEXT => {
                self.spend(count)?;
                self.words(arg(0))?
                    .iter()
                    .copied()
                    .cycle()
                    .take(count)
                    .collect()
            }
            Opcode::Image => vec![self.word(arg(0))?],
            Opcode::CompositeExtract => {
                let start = self.first_word(module.type_of(arg(0)), literals)?;
                self.words(arg(0))?[start..][..count].to_vec()
            }
            Opcode::CompositeInsert => {
                let (part, mut whole) = (self.words(arg(0))?, self.words(arg(1))?.to_vec());
                whole[self.first_word(ty, literals)?..][..part.len()].copy_from_slice(&part);
                whole
            }
            Opcode::VectorShuffle => {
                let (both, each) = (self.all_words(args)?, count / literals.clone().count());
                let component =
                    |at: u32| both.chunks(each).nth(at as usize).unwrap_or(&both[..each]);
                literals.flat_map(component).copied().collect()
            }
            Opcode::VectorExtractDynamic => {
                let (vector, index) = (self.words(arg(0))?, self.index(arg(1))?);
                self.pick(&vector, index, count, count)
            }
            Opcode::VectorInsertDynamic => {
                let (vector, part, index) = (
                    self.words(arg(0))?,
                    self.words(arg(1))?,
                    self.index(arg(2))?,
                );
                let is_chosen =
                    |at: usize| b.alu(Alu::Eq, &[index, b.constant((at / part.len()) as u32)]);
                (0..count)
                    .map(|at| {
                        b.alu(
                            Alu::Select,
                            &[is_chosen(at), part[at % part.len()], vector[at]],
                        )
                    })
                    .collect()
            }
            Opcode::Select => {
                let (conditions, yes, no) = (
                    self.words(arg(0))?,
                    self.words(arg(1))?,
                    self.words(arg(2))?,
                );
                (0..count)
                    .map(|at| {
                        b.alu(
                            Alu::Select,
                            &[conditions[at * conditions.len() / count], yes[at], no[at]],
                        )
                    })
                    .collect()
            }
            Opcode::Any | Opcode::All => {
                let alu = if opcode == Opcode::Any {
                    Alu::Or
                } else {
                    Alu::And
                };
                Vec::from_iter(
                    self.words(arg(0))?
                        .iter()
                        .copied()
                        .reduce(|x, y| b.alu(alu, &[x, y])),
                )
            }
            Opcode::Bitcast => {
                let words = self.words(arg(0))?;
                self.regroup(
                    &words,
                    self.bits_in_word(module.type_of(arg(0))),
                    self.bits_in_word(ty),
                )
            }
            Opcode::ConvertPtrToU | Opcode::ConvertUToPtr => self
                .words(arg(0))?
                .iter()
                .copied()
                .chain([self.zero()])
                .take(count)
                .collect(),
            Opcode::PtrEqual | Opcode::PtrNotEqual => {
                let (x, y) = (self.words(arg(0))?, self.words(arg(1))?);
                let differs = Num::word(
                    b,
                    b.alu(Alu::Or, &[0, 1].map(|at| b.alu(Alu::Ne, &[x[at], y[at]]))),
                );
                vec![if opcode == Opcode::PtrEqual {
                    differs.not().low
                } else {
                    differs.low
                }]
            }
            Opcode::PtrDiff => {
                let (pointer, target) = (module.type_of(arg(0)), self.pointer(arg(0))?.target);
                let stride = match (target.spacing, module.pointee(pointer)) {
                    (Spacing::Words(gap), Some(pointee)) => {
                        self.layouts.word_count(pointee)?.saturating_mul(gap)
                    }
                    _ => part_stride(module, pointer, MatrixLayout::default()).unwrap_or(1),
                };
                let bytes = Num::word(
                    b,
                    b.alu(Alu::ISub, &[self.word(arg(0))?, self.word(arg(1))?]),
                );
                self.pack(ty, [bytes.by(Alu::SDiv, stride.into()).resized(64, true)])?
            }
            _ => return Ok(None),
        }))
    }

    fn first_word(&mut self, mut ty: Type, path: impl Iterator<Item = u32>) -> Result<usize> {
        let mut start = 0;
        for index in path {
            start += match self.module.type_kind(ty) {
                TypeKind::Struct => self.layouts.members(ty)?[index as usize].first_word as usize,
                _ => self.layouts.stride(ty, Spacing::Words(1))? as usize * index as usize,
            };
            ty = self.module.part_type(ty, index).unwrap_or(ty);
        }
        Ok(start)
    }

    /// The `count` words that start at `index * stride`, or zeros if those are not all there.
    pub(super) fn pick(
        &self,
        words: &[Word],
        index: Word,
        count: usize,
        stride: usize,
    ) -> Vec<Word> {
        let (b, known) = (self.b, self.b.as_constant(index));
        let choices = (0..).zip(words.windows(count.max(1)).step_by(stride));
        choices
            .filter(|&(at, _)| known.is_none_or(|it| it == at))
            .fold(vec![self.zero(); count], |others, (at, these)| {
                let is_chosen = b.alu(Alu::Eq, &[index, b.constant(at)]);
                these
                    .iter()
                    .zip(others)
                    .map(|(&this, other)| b.alu(Alu::Select, &[is_chosen, this, other]))
                    .collect()
            })
    }

    pub(super) fn bits_in_word(&self, ty: Type) -> u32 {
        self.width(ty).min(32)
    }

    /// The same bits, lowest first, in words that hold `to` bits each where they held `from`.
    pub(super) fn regroup(&self, words: &[Word], from: u32, to: u32) -> Vec<Word> {
        let number = |word| Num::word(self.b, word);
        if from > to {
            let part = |word, at: u32| {
                number(word)
                    .by(Alu::Shr, (at * to).into())
                    .by(Alu::And, (1 << to) - 1)
                    .low
            };
            return words
                .iter()
                .flat_map(|&word| (0..from / to).map(move |at| part(word, at)))
                .collect();
        }
        let join = |parts: &[Word]| {
            let placed = (0..)
                .zip(parts)
                .map(|(at, &part)| number(part).by(Alu::Shl, at * i64::from(from)));
            placed
                .fold(number(self.zero()), |all, part| part.apply(Alu::Or, &[all]))
                .low
        };
        words.chunks((to / from) as usize).map(join).collect()
    }
}
