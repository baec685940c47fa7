//! Builds scalar arithmetic and branches, folded where the operands or their bounds are known.

use super::builder::Builder;
use super::listing::ScalarOp::*;
use super::listing::{Action, Address, Class, Mark, Op, Relation, ScalarOp, Var, Width};

/// A comparison of two scalars.
#[derive(Clone, Copy)]
pub(super) struct Test {
    relation: Relation,
    width: Width,
    args: [Var; 2],
}

impl Test {
    pub(super) fn words(a: Var, relation: Relation, b: Var) -> Self {
        Self {
            relation,
            width: Width::Word,
            args: [a, b],
        }
    }

    pub(super) fn pointers(a: Var, relation: Relation, b: Var) -> Self {
        Self {
            relation,
            width: Width::Pointer,
            args: [a, b],
        }
    }

    pub(super) fn negated(self) -> Self {
        Self {
            relation: self.relation.negated(),
            ..self
        }
    }
}

impl Width {
    fn all_ones(self) -> u64 {
        match self {
            Self::Word => u32::MAX.into(),
            Self::Pointer => u64::MAX,
        }
    }
}

fn fold(op: ScalarOp, width: Width, a: u64, b: u64) -> Option<u64> {
    let count = b % u64::from(width.all_ones().count_ones());
    let value = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft => a << count,
        ShiftRight => a >> count,
        _ => return None,
    };
    Some(value & width.all_ones())
}

impl Builder {
    /// Arithmetic on words.
    pub(super) fn word(&self, op: ScalarOp, a: Var, b: Var) -> Var {
        self.scalar(op, Width::Word, a, b)
    }

    pub(super) fn word_by(&self, op: ScalarOp, a: Var, b: u32) -> Var {
        self.word(op, a, self.constant(b))
    }

    /// Arithmetic on 64 bits.
    pub(super) fn pointer(&self, op: ScalarOp, a: Var, b: Var) -> Var {
        self.scalar(op, Width::Pointer, a, b)
    }

    /// A function of one word.
    pub(super) fn of_word(&self, op: ScalarOp, a: Var) -> Var {
        let var = self.pure(
            Class::Scalar,
            Action::new(Op::Scalar(op, Width::Word), &[a]),
        );
        self.bounded(var, u32::MAX.into(), 0)
    }

    fn scalar(&self, op: ScalarOp, width: Width, a: Var, b: Var) -> Var {
        let known = match (self.as_constant(a), self.as_constant(b)) {
            (Some(a), Some(b)) if let Some(value) = fold(op, width, a, b) => {
                return self.constant(value);
            }
            (Some(_), None) if matches!(op, Add | Mul | And | Or | Xor) => {
                return self.scalar(op, width, b, a);
            }
            (_, known) => known,
        };
        let (x, y) = (self.facts(a), self.facts(b));
        match (op, known) {
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight | ShiftSigned, Some(0))
            | (Mul, Some(1)) => return a,
            (And | Mul, Some(0)) => return b,
            (Mul, Some(factor)) if factor.is_power_of_two() => {
                return self.scalar(ShiftLeft, width, a, self.constant(factor.ilog2()));
            }
            (Add, Some(_))
                if let Some(Action {
                    op: inner,
                    args: [Some(first), Some(addend), ..],
                    ..
                }) = x.definition
                    && inner == Op::Scalar(Add, width)
                    && self.as_constant(addend).is_some() =>
            {
                return self.scalar(Add, width, first, self.scalar(Add, width, addend, b));
            }
            _ => {}
        }
        let count = known.map(|it| it as u32 % width.all_ones().count_ones());
        let (most, zeros) = match (op, count) {
            (Add, _) => (x.most.checked_add(y.most), x.zeros.min(y.zeros)),
            (Sub | Or | Xor, _) => (None, x.zeros.min(y.zeros)),
            (Mul, _) => (x.most.checked_mul(y.most), x.zeros + y.zeros),
            (And, _) => (Some(x.most.min(y.most)), x.zeros.max(y.zeros)),
            (ShiftLeft, Some(count)) => (x.most.checked_mul(1 << count), x.zeros + count),
            (ShiftRight, Some(count)) => (Some(x.most >> count), x.zeros.saturating_sub(count)),
            _ => (None, 0),
        };
        let (most, zeros) = (
            most.unwrap_or(u64::MAX).min(width.all_ones()),
            zeros.min(32),
        );
        if most >> zeros == 0 && width == Width::Word {
            return self.constant(0_u32);
        }
        self.bounded(
            self.pure(Class::Scalar, Action::new(Op::Scalar(op, width), &[a, b])),
            most,
            zeros,
        )
    }

    /// Whether the test holds, if that is known already.
    fn foresee(
        &self,
        Test {
            relation,
            args: [a, b],
            ..
        }: Test,
    ) -> Option<bool> {
        let (known, bound) = (self.as_constant(a), self.as_constant(b)?);
        let holds = match relation {
            Relation::Equal | Relation::NotEqual => known? == bound,
            Relation::Below | Relation::NotBelow if self.facts(a).most < bound => true,
            Relation::Below | Relation::NotBelow => known? < bound,
            Relation::Less | Relation::NotLess => return None,
        };
        Some(holds == matches!(relation, Relation::Equal | Relation::Below))
    }

    pub(super) fn choose(&self, test: Test, yes: Var, no: Var) -> Var {
        if let Some(holds) = self.foresee(test) {
            return if holds { yes } else { no };
        }
        let ([a, b], x, y) = (test.args, self.facts(yes), self.facts(no));
        let var = self.pure(
            Class::Scalar,
            Action::new(Op::Choose(test.relation, test.width), &[a, b, yes, no]),
        );
        self.bounded(var, x.most.max(y.most), x.zeros.min(y.zeros))
    }

    /// All ones if the test holds, and else zero.
    pub(super) fn truth_of(&self, test: Test) -> Var {
        self.choose(test, self.constant(u32::MAX), self.constant(0_u32))
    }

    /// The test that a Boolean word is true.
    pub(super) fn is_true(&self, word: Var) -> Test {
        let (all, zero) = (self.constant(u32::MAX), self.constant(0_u32));
        match self.facts(word).definition {
            Some(Action {
                op: Op::Choose(relation, width),
                args: [Some(a), Some(b), yes, no],
                ..
            }) if [yes, no] == [Some(all), Some(zero)] => Test {
                relation,
                width,
                args: [a, b],
            },
            _ => Test::words(word, Relation::Less, zero),
        }
    }

    pub(super) fn is_zero(&self, word: Var) -> Test {
        Test::words(word, Relation::Equal, self.constant(0_u32))
    }

    /// `a - b`, or zero if that is negative.
    pub(super) fn excess(&self, a: Var, b: Var) -> Var {
        self.choose(
            Test::pointers(b, Relation::Below, a),
            self.pointer(Sub, a, b),
            self.constant(0_u32),
        )
    }

    pub(super) fn branch(&self, test: Test, mark: Mark) {
        if self.foresee(test) != Some(false) {
            self.go(
                Action::new(Op::Branch(test.relation, test.width, mark), &test.args),
                mark,
            );
        }
    }

    pub(super) fn load_scalar(&self, address: Address, bytes: u8) -> Var {
        let var = self.read(Class::Scalar, Action::new(Op::Load(bytes), &[]).at(address));
        self.bounded(var, u64::MAX >> (64 - 8 * u32::from(bytes)), 0)
    }

    pub(super) fn store_scalar(&self, address: Address, bytes: u8, value: Var) {
        self.effect(Action::new(Op::Store(bytes), &[value]).at(address));
    }
}
