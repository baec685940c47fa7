//! Folding, identities and ranges, for the arithmetic that taking values apart lays bare.

use smallvec::SmallVec;

use super::build::State;
use super::{Op, Word};
use crate::alu::Alu::{self, *};

impl State {
    pub(super) fn alu(&mut self, alu: Alu, args: &[Word]) -> Word {
        if let Some([a, b, c, d]) = self.constants(args) {
            return self.constant(alu.narrow()(a, b, c, d));
        }
        let mut args = SmallVec::<[Word; 4]>::from_slice(args);
        if alu.commutes() && self.rank(args[0]) < self.rank(args[1]) {
            args.swap(0, 1);
        }
        if let Some(simpler) = self.simplify(alu, &args) {
            return simpler;
        }
        self.as_given(alu, &args)
    }

    fn as_given(&mut self, alu: Alu, args: &[Word]) -> Word {
        let most = self.bound(alu, args).unwrap_or(u32::MAX);
        if most == 0 {
            return self.constant(0);
        }
        let node = self.pure(Op::Alu(alu), args, 1);
        let word = self.graph[node].result();
        self.facts[word.index()].most = most;
        word
    }

    pub(super) fn wide(&mut self, alu: Alu, args: &[Word]) -> [Word; 2] {
        if let Some(words) = self.constants::<6>(args) {
            let [a, b, c] =
                [0, 2, 4].map(|at| u64::from(words[at + 1]) << 32 | u64::from(words[at]));
            let bits = alu.wide()(a, b, c, 0);
            return [bits as u32, (bits >> 32) as u32].map(|half| self.constant(half));
        }
        if let (Shl | Shr | Sar, &[low, high, count, _]) = (alu, args)
            && let Some(count) = self.graph.constant(count)
        {
            return self.shift_words(alu, [low, high], count % 64);
        }
        let node = self.pure(Op::Wide(alu), args, 2);
        let low = self.graph[node].result();
        [low, Word(low.0 + 1)]
    }

    /// A 64-bit shift by a constant, as shifts of words, which fold and fuse.
    fn shift_words(&mut self, alu: Alu, [low, high]: [Word; 2], count: u32) -> [Word; 2] {
        let fill = match alu {
            Sar => self.with_constant(Sar, high, 31),
            _ => self.constant(0),
        };
        match (alu, count) {
            (_, 0) => [low, high],
            (Shl, 32..) => [fill, self.with_constant(Shl, low, count - 32)],
            (_, 32..) => [self.with_constant(alu, high, count - 32), fill],
            (Shl, _) => [
                self.with_constant(Shl, low, count),
                self.word_at([low, high], 32 - count),
            ],
            _ => [
                self.word_at([low, high], count),
                self.with_constant(alu, high, count),
            ],
        }
    }

    /// The 32 bits of a number that start at a bit from 1 to 31.
    fn word_at(&mut self, [low, high]: [Word; 2], start: u32) -> Word {
        let parts = [
            self.with_constant(Shr, low, start),
            self.with_constant(Shl, high, 32 - start),
        ];
        self.alu(Or, &parts)
    }

    /// The same test, of a condition that is not a negation.
    pub(super) fn without_not(&self, condition: Word, when: bool) -> (Word, bool) {
        match self.operands_of(Xor, condition) {
            Some((inner, all)) if self.graph.constant(all) == Some(!0) => (inner, !when),
            _ => (condition, when),
        }
    }

    fn constants<const N: usize>(&self, args: &[Word]) -> Option<[u32; N]> {
        let mut values = [0; N];
        for (value, &arg) in values.iter_mut().zip(args) {
            *value = self.graph.constant(arg)?;
        }
        Some(values)
    }

    /// Orders the operands of a commutative operation: what changes most often comes first.
    fn rank(&self, word: Word) -> impl Ord + use<> {
        let node = &self.graph[word];
        (!matches!(node.op, Op::Constant(_)), node.level, word)
    }

    fn operands_of(&self, alu: Alu, word: Word) -> Option<(Word, Word)> {
        let node = &self.graph[word];
        (node.op == Op::Alu(alu)).then(|| (node.args[0], node.args[1]))
    }

    pub(super) fn with_constant(&mut self, alu: Alu, word: Word, bits: u32) -> Word {
        let constant = self.constant(bits);
        self.alu(alu, &[word, constant])
    }

    pub(super) fn most(&self, word: Word) -> u32 {
        self.facts[word.index()].most
    }

    fn simplify(&mut self, alu: Alu, args: &[Word]) -> Option<Word> {
        let (a, b) = (args[0], *args.get(1)?);
        let known = self.graph.constant(b);
        Some(match (alu, known) {
            (IAdd | Or | Xor | Shl | Shr | Sar, Some(0)) | (IMul, Some(1)) => a,
            (And, Some(mask)) if ones_up_to(self.most(a)) & !mask == 0 => a,
            (UMin, Some(top)) if self.most(a) <= top => a,
            (ULt, Some(top)) if self.most(a) < top => self.constant(!0),
            (FMul, Some(0x3F80_0000)) => a,
            (Flush, _) if self.operands_of(Flush, a).is_some_and(|it| it.1 == b) => a,
            (And | Or, _) if a == b => a,
            (ISub, Some(bits)) => self.with_constant(IAdd, a, bits.wrapping_neg()),
            (UDiv, Some(by)) => self.unsigned_quotient(a, by),
            (SDiv, Some(by)) => self.signed_quotient(a, by.cast_signed()),
            (FDiv, Some(bits)) if bits << 9 == 0 && (1.0 / f32::from_bits(bits)).is_normal() => {
                self.with_constant(FMul, a, f32::from_bits(bits).recip().to_bits())
            }
            (Ne, Some(0)) => {
                let (node, graph) = (&self.graph[a], &self.graph);
                let arm = |index: usize| graph.constant(node.args[index]);
                let is_flag = node.op == Op::Alu(Select) && arm(1)? != 0 && arm(2)? == 0;
                is_flag.then(|| node.args[0])?
            }
            (Select, _) => return self.simplify_select(a, b, args[2]),
            (Offset, _) => return self.simplify_offset(a, b, args[2], args[3]),
            (IAdd | IMul | And | Or | Xor, _) => return self.regroup(alu, a, b),
            _ => return None,
        })
    }

    fn simplify_select(&mut self, condition: Word, a: Word, b: Word) -> Option<Word> {
        let (inner, when) = self.without_not(condition, true);
        match self.graph.constant(condition) {
            Some(bits) => Some(if bits == 0 { b } else { a }),
            None if a == b => Some(a),
            None => (!when).then(|| self.alu(Select, &[inner, b, a])),
        }
    }

    /// An address that cannot leave its bounds is plain arithmetic, whose shape can be followed.
    fn simplify_offset(
        &mut self,
        base: Word,
        index: Word,
        stride: Word,
        limit: Word,
    ) -> Option<Word> {
        let [step, limit] = self.constants(&[stride, limit])?;
        (self.most(index).checked_mul(step)?).checked_add(self.most(base))?;
        (self.most(index) < limit).then(|| {
            let scaled = self.alu(IMul, &[index, stride]);
            self.alu(IAdd, &[base, scaled])
        })
    }

    /// `(x + y) + z` becomes `x + (y + z)` where the new sum folds or leaves a loop.
    fn regroup(&mut self, alu: Alu, a: Word, z: Word) -> Option<Word> {
        let (x, y) = self.operands_of(alu, a)?;
        let level = |word: Word| self.graph[word].level;
        if self.constants::<2>(&[y, z]).is_some() {
            let folded = self.alu(alu, &[y, z]);
            return Some(self.simplify_once(alu, x, folded));
        }
        (level(y).max(level(z)) < level(x)).then(|| {
            let lifted = self.simplify_once(alu, y, z);
            self.simplify_once(alu, x, lifted)
        })
    }

    /// A commutative operation that is not regrouped, so that a long chain costs no stack.
    fn simplify_once(&mut self, alu: Alu, a: Word, b: Word) -> Word {
        let (a, b) = if self.rank(a) < self.rank(b) {
            (b, a)
        } else {
            (a, b)
        };
        match (alu, self.graph.constant(b)) {
            (IAdd | Xor, Some(0)) => a,
            _ => self.as_given(alu, &[a, b]),
        }
    }

    fn bound(&self, alu: Alu, args: &[Word]) -> Option<u32> {
        let (a, b) = (self.most(args[0]), self.most(*args.get(1)?));
        let known = self.graph.constant(args[1]);
        match alu {
            IAdd => a.checked_add(b),
            IMul => a.checked_mul(b),
            And | UMin => Some(a.min(b)),
            UMax => Some(a.max(b)),
            Or | Xor => Some(ones_up_to(a.max(b))),
            Shl => a.checked_mul(1 << (known? % 32)),
            Shr => Some(a >> (known.unwrap_or(0) % 32)),
            UDiv => Some(a),
            Select => Some(b.max(self.most(args[2]))),
            _ => None,
        }
    }
}

/// All the bits that a number up to `most` can have.
fn ones_up_to(most: u32) -> u32 {
    u32::MAX.checked_shr(most.leading_zeros()).unwrap_or(0)
}
