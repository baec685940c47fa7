//! Words that are a scalar plus a constant for each lane, as most indexes are. Their arithmetic is
//! scalar, and an access through one knows beforehand how its lanes lie in memory.

use ir_core::hash::FastMap;

use super::{Translator, Value};
use crate::alu::Alu;
use crate::graph::Word;
use crate::machine::BLOCK;
use crate::native::builder::Parts;
use crate::native::listing::{Relation, ScalarOp, Var};
use crate::native::scalars::Test;

#[derive(Clone, Copy, PartialEq, Eq)]
struct OffsetsId(u32);

/// The sum wraps.
#[derive(Clone, Copy)]
pub(super) struct Stepped {
    pub(super) base: Var,
    offsets: OffsetsId,
}

impl Stepped {
    pub(super) fn uniform(base: Var) -> Self {
        Self {
            base,
            offsets: OffsetsId(0),
        }
    }

    pub(super) fn is_uniform(self) -> bool {
        self.offsets == OffsetsId(0)
    }
}

/// Each set of constants once. The first is all zeros.
pub(super) struct Offsets {
    all: Vec<[u32; BLOCK]>,
    known: FastMap<[u32; BLOCK], OffsetsId>,
}

impl Offsets {
    pub(super) fn new() -> Self {
        Self {
            all: vec![[0; BLOCK]],
            known: FastMap::default(),
        }
    }

    pub(super) fn of(&self, stepped: Stepped) -> &[u32; BLOCK] {
        &self.all[stepped.offsets.0 as usize]
    }
}

impl Translator<'_> {
    pub(super) fn stepped_value(&mut self, mut base: Var, mut offsets: [u32; BLOCK]) -> Value {
        let b = self.b;
        if offsets == [offsets[0]; BLOCK] {
            return Value::Stepped(Stepped::uniform(b.word_by(ScalarOp::Add, base, offsets[0])));
        } else if let Some(known) = b.as_constant(base) {
            (base, offsets) = (
                b.constant(0_u32),
                offsets.map(|it| it.wrapping_add(known as u32)),
            );
        }
        let Offsets { all, known } = &mut self.offsets;
        let offsets = *known.entry(offsets).or_insert_with(|| {
            all.push(offsets);
            OffsetsId(all.len() as u32 - 1)
        });
        Value::Stepped(Stepped { base, offsets })
    }

    pub(super) fn stepped(&self, word: Word) -> Option<Stepped> {
        match self.value(word) {
            Value::Stepped(stepped) => Some(stepped),
            _ => self
                .is_uniform(word)
                .then(|| Stepped::uniform(self.first_lane(word))),
        }
    }

    pub(super) fn in_lane(&self, stepped: Stepped, lane: usize) -> Var {
        self.b
            .word_by(ScalarOp::Add, stepped.base, self.offsets.of(stepped)[lane])
    }

    /// The same word as vectors.
    pub(super) fn spread(&self, stepped: Stepped) -> Parts {
        let (b, offsets) = (self.b, self.offsets.of(stepped));
        let base = b.vector(b.repeated(stepped.base));
        b.each(|part| {
            let own = &offsets[part * b.isa.lanes()..];
            match base.known() {
                Some(known) => b.words(|lane| own[lane].wrapping_add(known)).var,
                // Words that differ by a constant share the first sum, and its table.
                None => {
                    base.plus(b.words(|lane| own[lane].wrapping_sub(offsets[0])))
                        .plus(base.int(offsets[0]))
                        .var
                }
            }
        })
    }

    /// The result of an operation, if it is stepped too.
    pub(super) fn stepped_alu(&mut self, alu: Alu, args: &[Word]) -> Option<Value> {
        let held_so = |&word: &Word| matches!(self.value(word), Value::Stepped(_));
        if args.iter().all(|&it| self.is_uniform(it)) {
            // What was a vector is most likely a float, and goes on as one.
            let scalars = args
                .iter()
                .all(held_so)
                .then(|| Vec::from_iter(args.iter().map(|&it| self.first_lane(it))))?;
            return self
                .uniform_alu(alu, &scalars)
                .map(|it| Value::Stepped(Stepped::uniform(it)));
        } else if !args.iter().all(|it| held_so(it) || self.is_uniform(*it)) {
            return None;
        }
        let (b, args) = (
            self.b,
            args.iter()
                .map(|&it| self.stepped(it))
                .collect::<Option<Vec<_>>>()?,
        );
        let offsets = Vec::from_iter(args.iter().map(|&it| *self.offsets.of(it)));
        let bases = Vec::from_iter(
            args.iter()
                .map(|it| b.as_constant(it.base).map(|it| it as u32)),
        );
        let on_lanes = |added: &dyn Fn(usize) -> u32| {
            std::array::from_fn(|lane| {
                let [a, b, c, d] = [0, 1, 2, 3].map(|at| {
                    offsets
                        .get(at)
                        .map_or(0, |it| it[lane].wrapping_add(added(at)))
                });
                alu.narrow()(a, b, c, d)
            })
        };
        if bases.iter().all(Option::is_some) {
            return Some(
                self.stepped_value(b.constant(0_u32), on_lanes(&|at| bases[at].unwrap_or(0))),
            );
        }
        let (x, y) = (args[0].base, args.get(1)?.base);
        let known = bases[1].filter(|_| args[1].is_uniform());
        let with_known = || on_lanes(&|at| if at == 1 { known.unwrap_or(0) } else { 0 });
        let (base, offsets) = match (alu, known) {
            (Alu::IAdd, Some(_)) => (x, with_known()),
            (Alu::IAdd, None) => (b.word(ScalarOp::Add, x, y), with_known()),
            (Alu::ISub, None) => (b.word(ScalarOp::Sub, x, y), with_known()),
            (Alu::IMul, Some(_)) => (b.word(ScalarOp::Mul, x, y), with_known()),
            (Alu::Shl, Some(_)) => (b.word(ScalarOp::ShiftLeft, x, y), with_known()),
            (Alu::And | Alu::Or | Alu::Xor | Alu::Shr, Some(known)) => {
                self.on_bits(alu, x, offsets[0], known)?
            }
            _ => return None,
        };
        Some(self.stepped_value(base, offsets))
    }

    /// Where the offsets have only bits that the base lacks, an operation on bits takes each alone.
    fn on_bits(
        &self,
        alu: Alu,
        base: Var,
        offsets: [u32; BLOCK],
        known: u32,
    ) -> Option<(Var, [u32; BLOCK])> {
        let b = self.b;
        let low = !u32::MAX.unbounded_shl(b.facts(base).zeros);
        let high = offsets[0] & !low;
        offsets.iter().all(|it| it & !low == high).then_some(())?;
        let (op, [for_base, for_offsets]) = match alu {
            Alu::Shr => (ScalarOp::ShiftRight, [known; 2]),
            Alu::And => (ScalarOp::And, [known & !low, known]),
            Alu::Or => (ScalarOp::Or, [known & !low, known & low]),
            _ => (ScalarOp::Xor, [known & !low, known & low]),
        };
        let base = b.word_by(op, b.word_by(ScalarOp::Add, base, high), for_base);
        Some((
            base,
            offsets.map(|it| alu.narrow()(it & low, for_offsets, 0, 0)),
        ))
    }

    /// The operations that scalar registers do best.
    pub(super) fn uniform_alu(&self, alu: Alu, args: &[Var]) -> Option<Var> {
        use {Relation::*, ScalarOp::*};
        let (b, x, y) = (self.b, args[0], args[1 % args.len()]);
        let (test, all_ones) = (
            |x, relation, y| Test::words(x, relation, y),
            b.constant(u32::MAX),
        );
        Some(match alu {
            Alu::IAdd => b.word(Add, x, y),
            Alu::ISub => b.word(Sub, x, y),
            Alu::IMul => b.word(Mul, x, y),
            Alu::UMulHigh => b.pointer(ShiftRight, b.pointer(Mul, x, y), b.constant(32_u32)),
            Alu::And => b.word(And, x, y),
            Alu::Or => b.word(Or, x, y),
            Alu::Xor => b.word(Xor, x, y),
            Alu::Shl => b.word(ShiftLeft, x, y),
            Alu::Shr => b.word(ShiftRight, x, y),
            Alu::Sar => b.word(ShiftSigned, x, y),
            Alu::UMin => b.choose(test(x, Below, y), x, y),
            Alu::UMax => b.choose(test(x, Below, y), y, x),
            Alu::SMin => b.choose(test(x, Less, y), x, y),
            Alu::SMax => b.choose(test(x, Less, y), y, x),
            Alu::Eq => b.truth_of(test(x, Equal, y)),
            Alu::Ne => b.truth_of(test(x, NotEqual, y)),
            Alu::ULt => b.truth_of(test(x, Below, y)),
            Alu::ULe => b.truth_of(test(y, NotBelow, x)),
            Alu::SLt => b.truth_of(test(x, Less, y)),
            Alu::SLe => b.truth_of(test(y, NotLess, x)),
            Alu::Select => b.choose(b.is_true(x), y, args[2]),
            Alu::BitCount => b.of_word(CountOnes, x),
            Alu::FindMsb => b.choose(b.is_zero(x), all_ones, b.of_word(HighestOne, x)),
            Alu::Offset => {
                let sum = b.pointer(Add, x, b.word(Mul, y, args[2]));
                let saturated = b.choose(Test::pointers(sum, Below, all_ones), sum, all_ones);
                self.as_word(b.choose(test(y, Below, args[3]), saturated, all_ones))
            }
            _ => return None,
        })
    }

    /// Notes that a scalar has no more than 32 bits.
    fn as_word(&self, var: Var) -> Var {
        let facts = self.b.facts(var);
        self.b
            .bounded(var, facts.most.min(u32::MAX.into()), facts.zeros)
    }
}
