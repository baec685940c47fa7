//! Marks the values that are undefined or not finite, and places probes where they must not be.

use std::ops::Range;

use ir_core::conventions::{Encoding, Family, ImageOp};
use ir_core::{Inst, Opcode, ScalarKind, StorageClass, Type, TypeKind, Value};

use super::trail::Trail;
use crate::alu::Alu::*;
use crate::check::Probe;
use crate::check::plan::{Sink, SiteId, Source};
use crate::error::Result;
use crate::graph::{Across, Op, Shadowing, Word};
use crate::lower::Lowerer;
use crate::lower::number::Num;

/// The words of a float in a value, and the bits that the last of them has if it is not finite.
type Float = (Range<usize>, u32);

/// Whether a component of a result is undefined, and which origin of its source it then has.
type Flaw<'a> = (Num<'a>, Num<'a>);

impl<'a> Lowerer<'a> {
    fn spoiled(&self, word: Word, origin: Word) -> Word {
        self.b
            .pure(Op::Shadowing(Shadowing::Spoil), &[word, origin])
    }

    /// The origin of one of these words that has any.
    pub(super) fn ask(&self, question: Shadowing, words: &[Word]) -> Word {
        let open = words.iter().filter(|&&it| self.b.as_constant(it).is_none());
        let answers = open.map(|&it| self.b.pure(Op::Shadowing(question), &[it]));
        answers
            .reduce(|a, b| self.b.alu(UMax, &[a, b]))
            .unwrap_or(self.zero())
    }

    /// Something depends on these words. Gives whether any is undefined.
    pub(super) fn check_use(
        &mut self,
        words: &[Word],
        sink: Sink,
        variable: Option<Value>,
    ) -> Word {
        self.check_origin(self.ask(Shadowing::WhyUndefined, words), sink, variable)
    }

    pub(super) fn check_origin(
        &mut self,
        origin: Word,
        sink: Sink,
        variable: Option<Value>,
    ) -> Word {
        let has_any = self.b.alu(Ne, &[origin, self.zero()]);
        self.check(has_any, &[origin], |site| Probe::Use {
            site,
            sink,
            variable,
        });
        has_any
    }

    /// Why a value that is being stored is not finite. A constant has its cause here.
    pub(super) fn blame_of(&mut self, ty: Type, words: &[Word]) -> Result<Word> {
        let (mut words, floats) = (words.to_vec(), self.floats(ty)?);
        self.blame(&mut words, &floats, false);
        let floats = Vec::from_iter(floats.into_iter().map(|it| words[it.0.start]));
        Ok(self.ask(Shadowing::WhyNotFinite, &floats))
    }

    pub(super) fn check_stored(
        &mut self,
        ty: Type,
        words: &[Word],
        sink: Sink,
        variable: Option<Value>,
    ) -> Result<()> {
        self.check_use(words, sink, variable);
        let blame = self.blame_of(ty, words)?;
        self.check_origin(blame, sink, variable);
        Ok(())
    }

    /// An output may still be overwritten, so its last value is judged at the end.
    pub(super) fn note_output(&mut self, ty: Type, words: &[Word]) -> Result<()> {
        let origins = [
            self.ask(Shadowing::WhyUndefined, words),
            self.blame_of(ty, words)?,
        ];
        let has_any = self.b.alu(Ne, &[self.b.alu(Or, &origins), self.zero()]);
        self.check(has_any, &[], Probe::Output);
        Ok(())
    }

    /// The words of an undefined constant.
    pub(in crate::lower) fn undefined(&mut self, value: Value, ty: Type) -> Result<Vec<Word>> {
        match &self.checks {
            Some(checks) if checks.positions.is_own_undef(value) => self.unset(None, ty),
            _ => self.zeros(ty),
        }
    }

    fn unset(&mut self, variable: Option<Value>, ty: Type) -> Result<Vec<Word>> {
        let (b, words) = (self.b, self.zeros(ty)?);
        self.spend(16 * words.len())?;
        let checks = self.checking();
        let (source, count) = variable.map_or((Source::Undef, 1), |it| {
            (Source::Unset(it), words.len() as u32)
        });
        let first = *(checks.origins.entry(variable))
            .or_insert_with(|| checks.plan.add_source(source, count));
        let spoil = |(at, word)| self.spoiled(word, b.constant(first.saturating_add(at % count)));
        Ok((0_u32..).zip(words).map(spoil).collect())
    }

    pub(super) fn check_result(&mut self, inst: Inst, opcode: Opcode, result: Value) -> Result<()> {
        let (module, ty) = (self.module, self.module.type_of(result));
        let variable = self.checking().positions.unset_by(inst);
        if opcode == Opcode::Undef || opcode == Opcode::CopyObject && variable.is_some() {
            let words = self.unset(variable, ty)?;
            return self.define(result, words);
        }
        if let Opcode::VectorExtractDynamic | Opcode::VectorInsertDynamic = opcode {
            self.check_component(inst, opcode == Opcode::VectorInsertDynamic)?;
        }
        let mut words = self.words(result)?.to_vec();
        if let Some((source, flaws)) = self.flaws(inst, opcode, ty)? {
            self.spoil(&mut words, source, &flaws);
        }
        let is_own = |it| {
            use StorageClass as S;
            matches!(
                module.storage_class(module.type_of(it)),
                Some(S::Function | S::Private | S::Workgroup | S::Output)
            )
        };
        let is_moved = match opcode {
            Opcode::Load => is_own(module.arg(inst, 0)),
            _ => {
                matches!(opcode, Opcode::Select | Opcode::CopyObject)
                    || Family::of(opcode) == Family::Composite
            }
        };
        if !is_moved {
            let floats = self.floats(ty)?;
            self.blame(
                &mut words,
                &floats,
                opcode == Opcode::Load || ImageOp::of(opcode).is_some(),
            );
        }
        self.values[result] = Some(words.into());
        Ok(())
    }

    fn check_component(&mut self, inst: Inst, writes: bool) -> Result<()> {
        let (module, b, vector) = (self.module, self.b, self.module.arg(inst, 0));
        let mut trail = Trail::clone(&self.trail(vector));
        self.step(
            &mut trail,
            module.type_of(vector),
            module.arg(inst, 1 + usize::from(writes)),
        )?;
        let (zero, index) = (self.zero(), trail.indexes[0]);
        let is_known = b.alu(Eq, &[self.ask(Shadowing::WhyUndefined, &[index]), zero]);
        let is_outside = b.alu(And, &[trail.is_outside, is_known]);
        self.check(is_outside, &[zero, zero, zero, index], |site| {
            Probe::Bounds {
                site,
                variable: Some(vector),
                path: trail.steps.into(),
                writes,
                is_in_buffer: false,
                is_whole: true,
            }
        });
        Ok(())
    }

    /// The flaw of each component, for an instruction whose result can be undefined.
    #[allow(clippy::type_complexity)]
    fn flaws(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        ty: Type,
    ) -> Result<Option<(Box<dyn Fn(SiteId) -> Source>, Vec<Flaw<'a>>)>> {
        use {Opcode as O, ScalarKind::*};
        let (module, zero) = (self.module, Num::word(self.b, self.zero()));
        let (arg, Some(width)) = (
            |at| module.arg(inst, at),
            self.scalar(ty).ok().map(|it| it.width),
        ) else {
            return Ok(None);
        };
        let bits = i64::from(width);
        let plain = |all: &[Num<'a>]| Vec::from_iter(all.iter().map(|&it| (it, zero)));
        Ok(Some(match opcode {
            O::UDiv | O::UMod => (
                Box::new(Source::Division),
                plain(&self.map([arg(1)], Uint, |x| x[0].by(Eq, 0))?),
            ),
            O::SDiv | O::SRem | O::SMod => {
                let by_zero = self.map([arg(1)], Sint, |x| x[0].by(Eq, 0))?;
                let overflows = self.map([arg(0), arg(1)], Sint, |x| {
                    x[0].by(Eq, -1 << (bits - 1)).apply(And, &[x[1].by(Eq, -1)])
                })?;
                let flaw = |(a, b): (Num<'a>, Num<'a>)| (a.apply(Or, &[b]), b.by(And, 1));
                (
                    Box::new(Source::Division),
                    by_zero.into_iter().zip(overflows).map(flaw).collect(),
                )
            }
            O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic => {
                let flaw = |it: Num<'a>| {
                    (
                        it.by(ULt, bits).not(),
                        it.by(UMin, Source::MOST_DETAIL.into()),
                    )
                };
                let flaws = self.read(arg(1), Uint)?.into_iter().map(flaw).collect();
                (Box::new(move |site| Source::Shift(site, width)), flaws)
            }
            O::BitFieldUExtract | O::BitFieldSExtract | O::BitFieldInsert => {
                let first = 1 + usize::from(opcode == O::BitFieldInsert);
                let is_past = self.map([arg(first), arg(first + 1)], Uint, |x| {
                    let [offset, count] =
                        [x[0], x[1]].map(|it| it.by(UMin, bits + 1).resized(32, false));
                    offset.apply(IAdd, &[count]).by(ULt, bits + 1).not()
                })?;
                (Box::new(Source::BitField), plain(&is_past))
            }
            O::ConvertFToS | O::ConvertFToU => {
                let is_signed = opcode == O::ConvertFToS;
                let end = 2_f64.powi(i32::from(width) - i32::from(is_signed));
                let is_outside = self.map([arg(0)], Float, |x| {
                    let (whole, least) = (
                        x[0].apply(Trunc, &[]),
                        x[0].float(if is_signed { -end } else { 0.0 }),
                    );
                    least
                        .apply(FLe, &[whole])
                        .apply(And, &[whole.less(whole.float(end))])
                        .not()
                })?;
                (
                    Box::new(move |site| Source::Conversion(site, width, is_signed)),
                    plain(&is_outside),
                )
            }
            _ => return Ok(None),
        }))
    }

    /// The words are shared evenly among the flaws.
    fn spoil(&mut self, words: &mut [Word], source: impl Fn(SiteId) -> Source, flaws: &[Flaw<'a>]) {
        let b = self.b;
        if flaws.iter().all(|it| it.0.known() == Some(0)) {
            return;
        }
        let source = source(self.site());
        let first = b.constant(
            self.checking()
                .plan
                .add_source(source, Source::MOST_DETAIL + 1),
        );
        let count = words.len();
        for (at, word) in words.iter_mut().enumerate() {
            let (holds, detail) = flaws[at * flaws.len() / count];
            *word = self.spoiled(
                *word,
                b.alu(And, &[holds.low, b.alu(IAdd, &[detail.low, first])]),
            );
        }
    }

    /// Marks the words that were shuffled from this lane of each cluster of `size`.
    pub(in crate::lower) fn check_shuffle(&mut self, words: &mut [Word], size: u32, lane: Word) {
        if self.checks.is_some() {
            // An idle lane gives zero.
            let shuffle = Op::Across(Across::Shuffle, size as u8);
            let is_there = Num::word(
                self.b,
                self.b.effect(shuffle, &[self.b.constant(!0), lane], 1)[0],
            );
            let lane = Num::word(self.b, lane);
            let detail = lane
                .by(ULt, size.into())
                .select(lane, lane.int(Source::MOST_DETAIL.into()));
            self.spoil(words, Source::InactiveLane, &[(is_there.not(), detail)]);
        }
    }

    /// The floats in a value, if the run looks for those that are not finite.
    fn floats(&mut self, ty: Type) -> Result<Vec<Float>> {
        let (module, mut floats) = (self.module, Vec::new());
        let mut pending = Vec::from_iter(self.checking().plan.planes.has_blame.then_some((ty, 0)));
        while let Some((ty, start)) = pending.pop() {
            let count = self.layouts.word_count(ty)? as usize;
            let part = self.layouts.spread(ty)?.map(|it| it.component);
            match (
                module.type_kind(ty),
                part.or_else(|| module.part_type(ty, 0)),
            ) {
                _ if count == 0 => {}
                _ if let Some(encoding) = Encoding::of(module, ty) => {
                    floats.push((start..start + 1, encoding.greatest() + 1))
                }
                (TypeKind::Scalar(scalar), _) if scalar.kind == ScalarKind::Float => {
                    let exponent = match scalar.width {
                        16 => 0x7C00,
                        32 => 0x7F80_0000,
                        _ => 0x7FF0_0000,
                    };
                    floats.push((start..start + count, exponent));
                }
                (TypeKind::Struct, _) => {
                    let starts = self.layouts.members(ty)?;
                    pending.extend(
                        module
                            .members(ty)
                            .zip(starts.iter().map(|it| start + it.first_word as usize)),
                    );
                }
                (_, Some(part)) => {
                    let each = self.layouts.word_count(part)? as usize;
                    pending.extend(
                        (start..start + count)
                            .step_by(each.max(1))
                            .map(|it| (part, it)),
                    );
                }
                _ => {}
            }
        }
        Ok(floats)
    }

    /// Makes the present instruction the cause of those floats that are not finite and have none.
    pub(super) fn blame(&mut self, words: &mut [Word], floats: &[Float], is_read: bool) {
        if floats.is_empty() {
            return;
        }
        let (b, source) = (self.b, Source::NotFinite(self.site(), is_read));
        let origin = b.constant(self.checking().plan.add_source(source, 1));
        for (range, exponent) in floats {
            let (top, exponent) = (words[range.end - 1], b.constant(*exponent));
            let is_not_finite = b.alu(Eq, &[b.alu(And, &[top, exponent]), exponent]);
            if b.as_constant(is_not_finite) != Some(0) {
                for word in &mut words[range.clone()] {
                    *word = b.pure(
                        Op::Shadowing(Shadowing::Blame),
                        &[*word, is_not_finite, origin],
                    );
                }
            }
        }
    }
}
