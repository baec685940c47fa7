//! Operations across the lanes of a subgroup or a quad.

use ir_core::ScalarKind::{Float, Sint, Uint};
use ir_core::conventions::Family;
use ir_core::{BuiltIn, GroupOperation, Opcode, Operand, ScalarKind, Scope, Value};

use super::Lowerer;
use super::arithmetic::low_bits;
use super::number::{Num, Nums};
use super::partitions::partitioned_span;
use crate::alu::Alu::{self, *};
use crate::batch::Stage;
use crate::error::{Result, unsupported};
use crate::graph::{Across, Op, Span, Word};

/// The operation of a reduction or scan, and how it reads its operands.
fn combiner(opcode: Opcode) -> Option<(Alu, ScalarKind)> {
    use Opcode as O;
    Some(match opcode {
        O::GroupNonUniformIAdd => (IAdd, Uint),
        O::GroupNonUniformIMul => (IMul, Uint),
        O::GroupNonUniformFAdd => (FAdd, Float),
        O::GroupNonUniformFMul => (FMul, Float),
        O::GroupNonUniformSMin => (SMin, Sint),
        O::GroupNonUniformUMin => (UMin, Uint),
        O::GroupNonUniformFMin => (FMin, Float),
        O::GroupNonUniformSMax => (SMax, Sint),
        O::GroupNonUniformUMax => (UMax, Uint),
        O::GroupNonUniformFMax => (FMax, Float),
        O::GroupNonUniformBitwiseAnd
        | O::GroupNonUniformLogicalAnd
        | O::GroupNonUniformAll
        | O::SubgroupAllKHR
        | O::GroupNonUniformQuadAllKHR => (And, Uint),
        O::GroupNonUniformBitwiseOr
        | O::GroupNonUniformLogicalOr
        | O::GroupNonUniformAny
        | O::SubgroupAnyKHR
        | O::GroupNonUniformQuadAnyKHR => (Or, Uint),
        O::GroupNonUniformBitwiseXor | O::GroupNonUniformLogicalXor => (Xor, Uint),
        _ => return None,
    })
}

/// The value that changes nothing, for operands of `width` bits.
fn identity(alu: Alu, like: Num<'_>, width: u8) -> Num<'_> {
    match alu {
        IMul => like.int(1),
        FMul => like.float(1.0),
        FMin => like.float(f64::INFINITY),
        FMax => like.float(f64::NEG_INFINITY),
        SMin => like.int(!(-1 << (width - 1))),
        SMax => like.int(-1 << (width - 1)),
        UMin | And => like.int(-1),
        _ => like.int(0),
    }
}

impl<'a> Lowerer<'a> {
    /// A lane's number among the `size` that it is with.
    pub(super) fn lane_in(&self, size: u32) -> Word {
        self.b.alu(And, &[self.lane(), self.b.constant(size - 1)])
    }

    /// The ballot that has the bits below `count`.
    pub(super) fn bits_below(&self, count: Num<'a>) -> [Num<'a>; 4] {
        [0, 32, 64, 96].map(|start| match start < i64::from(self.batch.subgroup_size) {
            true => low_bits(count, count.by(UMax, start).by(ISub, start)),
            false => count.int(0),
        })
    }

    pub(super) fn lane_mask(&self, builtin: BuiltIn) -> Option<[Word; 4]> {
        let size = self.batch.subgroup_size;
        let lane = Num::word(self.b, self.lane_in(size));
        let (start, end) = match builtin {
            BuiltIn::SubgroupEqMask => (lane, lane.by(IAdd, 1)),
            BuiltIn::SubgroupLtMask => (lane.int(0), lane),
            BuiltIn::SubgroupLeMask => (lane.int(0), lane.by(IAdd, 1)),
            BuiltIn::SubgroupGeMask => (lane, lane.int(size.into())),
            BuiltIn::SubgroupGtMask => (lane.by(IAdd, 1), lane.int(size.into())),
            _ => return None,
        };
        let (start, end) = (self.bits_below(start), self.bits_below(end));
        Some([0, 1, 2, 3].map(|at| end[at].apply(Xor, &[start[at]]).low))
    }

    pub(super) fn across(&self, across: Across, size: u32, args: &[Word]) -> Word {
        self.b.effect(Op::Across(across, size as u8), args, 1)[0]
    }

    fn scan(&self, alu: Alu, span: Span, size: u32, value: Num<'a>, width: u8) -> Num<'a> {
        let args = Vec::from_iter(value.words().chain(identity(alu, value, width).words()));
        let words = self.b.effect(
            Op::Across(Across::Scan(alu, span), size as u8),
            &args,
            args.len() / 2,
        );
        value.with(words[0], words.get(1).copied())
    }

    fn shuffle(&mut self, value: Value, size: u32, source: Word) -> Result<Vec<Word>> {
        Ok(self
            .words(value)?
            .iter()
            .map(|&word| self.across(Across::Shuffle, size, &[word, source]))
            .collect())
    }

    pub(super) fn subgroup(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Option<Vec<Word>>> {
        use Opcode as O;
        let ty = self.module.type_of(result);
        let (module, b, mut size) = (self.module, self.b, self.batch.subgroup_size);
        let family = Family::of(opcode);
        if !family.sees_subgroups() {
            return Ok(None);
        }
        // The validator lets an extension's instruction take these, but none of ours does.
        if (operands.iter()).any(|it| matches!(it, Operand::Type(_) | Operand::Function(_))) {
            return Ok(None);
        }
        let mut args = Vec::from_iter(operands.iter().filter_map(|it| it.value()));
        if matches!(family, Family::Subgroup | Family::BallotQuery)
            && module.constant_bits(args.remove(0)) != Some(Scope::Subgroup.0.into())
        {
            return unsupported("group operations outside a subgroup");
        }
        let cluster = |at: usize| {
            args.get(at)
                .and_then(|&it| module.constant_bits(it))
                .map(|it| 1 << it.clamp(1, size.into()).ilog2())
        };
        let operation = operands
            .iter()
            .find_map(|it| it.literal())
            .map(GroupOperation);
        size = match opcode {
            O::GroupNonUniformQuadBroadcast
            | O::GroupNonUniformQuadSwap
            | O::GroupNonUniformQuadAllKHR
            | O::GroupNonUniformQuadAnyKHR => 4,
            O::GroupNonUniformRotateKHR => cluster(2).unwrap_or(size),
            _ if operation == Some(GroupOperation::ClusteredReduce) => cluster(1).unwrap_or(size),
            _ => size,
        };
        if let Some((span, (alu, kind))) =
            operation.and_then(partitioned_span).zip(combiner(opcode))
        {
            let values = self.read(args[0], kind)?;
            let identity = identity(alu, values[0], self.scalar(ty)?.width);
            let results = self.scan_subsets((alu, span), values, identity, args[1])?;
            return self.pack(ty, results).map(Some);
        }
        let span = match operation {
            Some(GroupOperation::InclusiveScan) => Span::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Span::Exclusive,
            None | Some(GroupOperation::Reduce | GroupOperation::ClusteredReduce) => Span::All,
            Some(_) => return Ok(None),
        };
        let lane = Num::word(b, self.lane_in(size));
        if let Some((alu, kind)) = combiner(opcode) {
            let (values, width) = (self.read(args[0], kind)?, self.scalar(ty)?.width);
            return self
                .pack(
                    ty,
                    values
                        .into_iter()
                        .map(|it| self.scan(alu, span, size, it, width)),
                )
                .map(Some);
        }
        let source = match opcode {
            O::GroupNonUniformElect => {
                return Ok(Some(vec![
                    b.alu(Eq, &[lane.low, self.across(Across::First, size, &[])]),
                ]));
            }
            O::GroupNonUniformBallot | O::SubgroupBallotKHR => {
                let (condition, zero) = (self.word(args[0])?, self.zero());
                let word = |at: u8| {
                    if 32 * u32::from(at) < size {
                        self.across(Across::Ballot(at), size, &[condition])
                    } else {
                        zero
                    }
                };
                return Ok(Some((0..4).map(word).collect()));
            }
            O::GroupNonUniformPartitionEXT => return self.partition(args[0]).map(Some),
            O::GroupNonUniformAllEqual | O::SubgroupAllEqualKHR => {
                return self.all_equal(args[0], size).map(|it| Some(vec![it]));
            }
            _ if family == Family::BallotQuery => {
                let answer = self.ask_ballot(opcode, &args, span, lane)?;
                return self.pack(ty, [answer]).map(Some);
            }
            O::GroupNonUniformBroadcastFirst | O::SubgroupFirstInvocationKHR => {
                self.across(Across::First, size, &[])
            }
            O::GroupNonUniformBroadcast
            | O::GroupNonUniformShuffle
            | O::GroupNonUniformQuadBroadcast
            | O::SubgroupReadInvocationKHR => self.word(args[1])?,
            O::GroupNonUniformShuffleXor => b.alu(Xor, &[lane.low, self.word(args[1])?]),
            O::GroupNonUniformShuffleUp => b.alu(ISub, &[lane.low, self.word(args[1])?]),
            O::GroupNonUniformShuffleDown => b.alu(IAdd, &[lane.low, self.word(args[1])?]),
            O::GroupNonUniformRotateKHR => b.alu(
                And,
                &[
                    b.alu(IAdd, &[lane.low, self.word(args[1])?]),
                    b.constant(size - 1),
                ],
            ),
            O::GroupNonUniformQuadSwap => b.alu(
                Xor,
                &[lane.low, b.alu(IAdd, &[self.word(args[1])?, b.constant(1)])],
            ),
            _ => return Ok(None),
        };
        let mut words = self.shuffle(args[0], size, source)?;
        if !matches!(
            opcode,
            O::GroupNonUniformBroadcastFirst | O::SubgroupFirstInvocationKHR
        ) {
            self.check_shuffle(&mut words, size, source);
        }
        Ok(Some(words))
    }

    fn all_equal(&mut self, value: Value, size: u32) -> Result<Word> {
        let scalar = self.scalar(self.module.type_of(value))?;
        let first = self.shuffle(value, size, self.across(Across::First, size, &[]))?;
        let pairs = self
            .plain(value)?
            .into_iter()
            .zip(self.numbers(&first, scalar, scalar.kind));
        let equal = pairs
            .map(|(own, first)| own.apply(if scalar.kind == Float { FEq } else { Eq }, &[first]));
        let all = equal
            .reduce(|all, it| all.apply(And, &[it]))
            .expect("a value has components");
        Ok(self.scan(And, Span::All, size, all, 32).low)
    }

    fn ask_ballot(
        &mut self,
        opcode: Opcode,
        args: &[Value],
        span: Span,
        lane: Num<'a>,
    ) -> Result<Num<'a>> {
        let (b, ballot) = (self.b, self.words(args[0])?);
        if let Opcode::GroupNonUniformInverseBallot | Opcode::GroupNonUniformBallotBitExtract =
            opcode
        {
            let index = args.get(1).map_or(Ok(lane.low), |&it| self.word(it))?;
            let word = self.pick(&ballot, b.alu(Shr, &[index, b.constant(5)]), 1, 1)[0];
            return Ok(Num::word(b, b.alu(Shr, &[word, index]))
                .by(And, 1)
                .by(Ne, 0));
        }
        let end = match span {
            Span::All => lane.int(self.batch.subgroup_size.into()),
            Span::Inclusive => lane.by(IAdd, 1),
            Span::Exclusive => lane,
        };
        let kept = (0..)
            .zip(ballot.iter().zip(self.bits_below(end)))
            .map(|(at, (&word, mask))| (32 * at, Num::word(b, word).apply(And, &[mask])));
        // An empty word gives all ones: the greatest `u32`, and as an `i32` less than any place.
        let answers = kept.map(|(start, word)| match opcode {
            Opcode::GroupNonUniformBallotBitCount => (IAdd, word.apply(BitCount, &[])),
            Opcode::GroupNonUniformBallotFindMSB => (SMax, word.apply(FindMsb, &[]).by(Or, start)),
            _ => (
                UMin,
                word.apply(And, &[word.int(0).apply(ISub, &[word])])
                    .apply(FindMsb, &[])
                    .by(Or, start),
            ),
        });
        Ok(answers
            .reduce(|(alu, all), (_, it)| (alu, all.apply(alu, &[it])))
            .map_or(lane, |it| it.1))
    }

    pub(super) fn derivative(
        &self,
        value: Num<'a>,
        is_vertical: bool,
        is_fine: bool,
    ) -> Result<Num<'a>> {
        match self.batch.stage {
            _ if value.high.is_some() => return unsupported("derivatives of doubles"),
            Stage::Fragment | Stage::Compute { quads: Some(_), .. } => {}
            Stage::Vertex => return unsupported("derivatives in a vertex shader"),
            Stage::Compute { quads: None, .. } => {
                return unsupported(
                    "derivatives in a compute shader with neither DerivativeGroupQuadsKHR nor DerivativeGroupLinearKHR",
                );
            }
        }
        Ok(value.with(
            self.across(
                Across::Derivative {
                    is_vertical,
                    is_fine,
                },
                4,
                &[value.low],
            ),
            None,
        ))
    }

    /// The opcodes that leave it open are fine.
    pub(super) fn derivatives(&mut self, opcode: Opcode, value: Value) -> Result<Nums<'a>> {
        use Opcode as O;
        let is_fine = !matches!(opcode, O::DPdxCoarse | O::DPdyCoarse | O::FwidthCoarse);
        let values = self.plain(value)?;
        let along = |value, is_vertical| self.derivative(value, is_vertical, is_fine);
        let each = |value| match opcode {
            O::DPdx | O::DPdxFine | O::DPdxCoarse => along(value, false),
            O::DPdy | O::DPdyFine | O::DPdyCoarse => along(value, true),
            _ => Ok(along(value, false)?.abs() + along(value, true)?.abs()),
        };
        values.into_iter().map(each).collect()
    }
}
