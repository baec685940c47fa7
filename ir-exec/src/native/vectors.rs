//! Vectors and truths of one part of a gang, so that formulas can be written as they read, and once
//! for both instruction sets. The operators `+ - * /` are those of floats, and `& | ^` of bits.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Shl, Shr, Sub};

use super::Isa;
use super::builder::{Builder, Parts};
use super::listing::{Action, Address, Class, Op, ScalarOp, Var};
use super::vector_ops::VectorOp::{self, *};

#[derive(Clone, Copy)]
pub(super) struct Vector<'a> {
    pub(super) b: &'a Builder,
    pub(super) var: Var,
}

/// Whether something holds, in each lane. With AVX2 it is the top bit of each word.
#[derive(Clone, Copy)]
pub(super) struct Truth<'a> {
    b: &'a Builder,
    pub(super) var: Var,
}

/// The predicates of a comparison of floats.
#[derive(Clone, Copy)]
pub(super) enum Floats {
    Equal = 0,
    Less = 0x11,
    LessOrEqual = 0x12,
    Unordered = 3,
    Ordered = 7,
    NotLessOrEqual = 0x16,
}

/// The predicates of a comparison of integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Integers {
    Equal = 0,
    Less = 1,
    LessOrEqual = 2,
    NotEqual = 4,
}

/// The directions of a rounding to a whole number, with the bit that silences its exception.
#[derive(Clone, Copy)]
pub(super) enum Toward {
    Even = 8,
    Down = 9,
    Up = 10,
    Zero = 11,
}

impl Builder {
    pub(super) fn vector(&self, var: Var) -> Vector<'_> {
        Vector { b: self, var }
    }

    pub(super) fn truth(&self, var: Var) -> Truth<'_> {
        Truth { b: self, var }
    }

    /// A constant, by the number of a lane in its part.
    pub(super) fn words(&self, word: impl Fn(usize) -> u32) -> Vector<'_> {
        self.vector(self.vector_constant(word))
    }

    pub(super) fn pure_truth(&self, action: Action) -> Truth<'_> {
        self.truth(self.pure(
            if self.isa == Isa::Avx512 {
                Class::Mask
            } else {
                Class::Vector
            },
            action,
        ))
    }

    /// A constant, by the number of a lane in its part.
    pub(super) fn lanes_where(&self, holds: impl Fn(usize) -> bool) -> Truth<'_> {
        if self.isa == Isa::Avx2 {
            return self.truth(self.vector_constant(|lane| u32::from(holds(lane)).wrapping_neg()));
        }
        let bits: u32 = (0..self.isa.lanes())
            .map(|lane| u32::from(holds(lane)) << lane)
            .sum();
        self.lanes_of(self.constant(bits), 0)
    }

    /// The lanes of a part that have a bit in a gang's word.
    pub(super) fn lanes_of(&self, bits: Var, part: usize) -> Truth<'_> {
        let first = part * self.isa.lanes();
        match self.isa {
            Isa::Avx512 => self.pure_truth(Action::vector(
                MaskFromBits,
                &[self.word_by(ScalarOp::ShiftRight, bits, first as u32)],
            )),
            Isa::Avx2 => {
                let own = self.words(|lane| 1 << (first + lane));
                (self.vector(self.repeated(bits)) & own).equals(own)
            }
        }
    }

    /// A bit for each lane of a gang.
    pub(super) fn bits(&self, truths: Parts) -> Var {
        let bits = |truth| {
            self.bounded(
                self.pure(Class::Scalar, Action::vector(Bits, &[truth])),
                u32::MAX.into(),
                0,
            )
        };
        match self.isa {
            Isa::Avx512 => bits(self.pure(
                Class::Mask,
                Action::vector(JoinMasks, &[truths[1], truths[0]]),
            )),
            Isa::Avx2 => {
                let placed = [0, 1, 2, 3].map(|part| {
                    self.word_by(ScalarOp::ShiftLeft, bits(truths[part]), 8 * part as u32)
                });
                let or = |a, b| self.word(ScalarOp::Or, a, b);
                or(or(placed[0], placed[1]), or(placed[2], placed[3]))
            }
        }
    }

    /// An instruction whose last argument is in memory.
    pub(super) fn load(&self, action: Action, address: Address) -> Vector<'_> {
        self.vector(self.read(Class::Vector, action.at(address)))
    }

    pub(super) fn load_vector(&self, address: Address) -> Vector<'_> {
        self.load(Action::vector(Load, &[]), address)
    }

    /// The other lanes are zero, and their memory is not touched.
    pub(super) fn load_where(&self, address: Address, lanes: Truth<'_>) -> Vector<'_> {
        match self.isa {
            Isa::Avx512 => self.load(Action::vector(Load, &[]).under(lanes.var), address),
            Isa::Avx2 => self.load(Action::vector(LoadWhere, &[lanes.var]), address),
        }
    }

    pub(super) fn load_block(&self, address: Address) -> Parts {
        self.each(|part| {
            self.load_vector(address.plus(part as u32 * self.isa.vector_bytes()))
                .var
        })
    }

    pub(super) fn store_block(&self, address: Address, parts: Parts) {
        for (part, &var) in (0..).zip(&parts[..self.isa.parts()]) {
            self.vector(var)
                .store(address.plus(part * self.isa.vector_bytes()));
        }
    }
}

impl<'a> Vector<'a> {
    pub(super) fn int(self, word: u32) -> Self {
        self.b.words(|_| word)
    }

    pub(super) fn float(self, value: f32) -> Self {
        self.int(value.to_bits())
    }

    /// The same 64 bits in each pair of lanes.
    pub(super) fn pair(self, bits: u64) -> Self {
        self.b.words(|lane| (bits >> (lane % 2 * 32)) as u32)
    }

    pub(super) fn known(self) -> Option<u32> {
        self.b.facts(self.var).repeated
    }

    /// The arguments and the immediate that gave it, if `op` did.
    pub(super) fn made_by(self, op: VectorOp) -> Option<([Option<Self>; 2], u8)> {
        let action = self
            .b
            .facts(self.var)
            .definition
            .filter(|it| it.op == Op::Vector(op))?;
        Some((
            [0, 1].map(|at| action.args[at].map(|it| self.b.vector(it))),
            action.immediate,
        ))
    }

    fn action(self, op: VectorOp, others: &[Self]) -> Action {
        let mut action = Action::vector(op, &[self.var]);
        action.args[1..]
            .iter_mut()
            .zip(others)
            .for_each(|(arg, other)| *arg = Some(other.var));
        action
    }

    pub(super) fn apply_with(self, op: VectorOp, others: &[Self], immediate: u8) -> Self {
        self.b.vector(
            self.b
                .pure(Class::Vector, self.action(op, others).with(immediate)),
        )
    }

    pub(super) fn apply(self, op: VectorOp, others: &[Self]) -> Self {
        self.apply_with(op, others, 0)
    }

    pub(super) fn by(self, op: VectorOp, word: u32) -> Self {
        self.apply(op, &[self.int(word)])
    }

    pub(super) fn plus(self, other: Self) -> Self {
        if other.known() == Some(0) {
            self
        } else {
            self.apply(VectorOp::Add, &[other])
        }
    }

    pub(super) fn minus(self, other: Self) -> Self {
        self.apply(VectorOp::Sub, &[other])
    }

    /// The low word of the product.
    pub(super) fn times(self, other: Self) -> Self {
        match other.known() {
            Some(factor) if factor.is_power_of_two() => self << factor.ilog2(),
            _ => self.apply(VectorOp::Mul, &[other]),
        }
    }

    pub(super) fn shifted_with_sign(self, count: u32) -> Self {
        self.apply_with(ShiftSignedBy, &[], count as u8)
    }

    pub(super) fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.apply(Fma, &[factor, addend])
    }

    pub(super) fn abs(self) -> Self {
        self & (u32::MAX >> 1)
    }

    pub(super) fn with_sign_of(self, other: Self) -> Self {
        self.abs() | (other & (1 << 31))
    }

    pub(super) fn rounded(self, toward: Toward) -> Self {
        self.apply_with(Round, &[], toward as u8)
    }

    pub(super) fn is(self, predicate: Floats, other: Self) -> Truth<'a> {
        self.b
            .pure_truth(self.action(CompareFloats, &[other]).with(predicate as u8))
    }

    pub(super) fn less(self, other: Self) -> Truth<'a> {
        self.is(Floats::Less, other)
    }

    pub(super) fn compare(self, predicate: Integers, is_signed: bool, other: Self) -> Truth<'a> {
        let test = |a: Self, op, b| self.b.pure_truth(a.action(op, &[b]));
        match (self.b.isa, predicate, is_signed) {
            (Isa::Avx512, ..) => {
                let op = if is_signed {
                    CompareSigned
                } else {
                    CompareUnsigned
                };
                self.b
                    .pure_truth(self.action(op, &[other]).with(predicate as u8))
            }
            (_, Integers::Equal, _) => test(self, Equal, other),
            (_, Integers::NotEqual, _) => !test(self, Equal, other),
            (_, Integers::Less, true) => test(other, Greater, self),
            (_, Integers::LessOrEqual, true) => !test(self, Greater, other),
            (_, Integers::Less, false) => test(other ^ (1 << 31), Greater, self ^ (1 << 31)),
            (_, Integers::LessOrEqual, false) => {
                test(self.apply(MinUnsigned, &[other]), Equal, self)
            }
        }
    }

    pub(super) fn equals(self, other: Self) -> Truth<'a> {
        self.compare(Integers::Equal, false, other)
    }

    /// As unsigned integers.
    pub(super) fn below(self, other: Self) -> Truth<'a> {
        self.compare(Integers::Less, false, other)
    }

    pub(super) fn has_any_of(self, bits: u32) -> Truth<'a> {
        match self.b.isa {
            Isa::Avx512 => self.b.pure_truth(self.action(ShareBits, &[self.int(bits)])),
            Isa::Avx2 => !(self & bits).equals(self.int(0)),
        }
    }

    pub(super) fn signs(self) -> Truth<'a> {
        match (self.b.isa, self.made_by(WordsFromMask)) {
            (Isa::Avx2, _) => self.b.truth(self.var),
            (_, Some(([Some(mask), _], _))) => self.b.truth(mask.var),
            _ => self.b.pure_truth(self.action(MaskFromSigns, &[])),
        }
    }

    pub(super) fn first_lane(self) -> Var {
        match (self.known(), self.b.facts(self.var).definition) {
            (Some(word), _) => self.b.constant(word),
            (
                _,
                Some(Action {
                    op: Op::Repeat,
                    args: [Some(word), ..],
                    ..
                }),
            ) if self.b.facts(word).most <= u32::MAX.into() => word,
            _ => self.b.bounded(
                self.b.pure(Class::Scalar, self.action(FirstLane, &[])),
                u32::MAX.into(),
                0,
            ),
        }
    }

    /// The words of `tables` at these indexes, modulo their count. There are 1, 2 or 4 tables.
    pub(super) fn look_up(self, tables: &[Self]) -> Self {
        match (tables, self.b.isa) {
            ([_], _) => self.apply(Permute, tables),
            ([_, _], Isa::Avx512) => self.apply(PermuteTwo, tables),
            _ => {
                let (low, high) = tables.split_at(tables.len() / 2);
                let bit = (low.len() * self.b.isa.lanes()).ilog2();
                (self << (31 - bit))
                    .signs()
                    .select(self.look_up(high), self.look_up(low))
            }
        }
    }

    pub(super) fn store(self, address: Address) {
        self.b.effect(self.action(Store, &[]).at(address));
    }

    /// The memory of the other lanes is not touched.
    pub(super) fn store_where(self, address: Address, lanes: Truth<'_>) {
        let action = match self.b.isa {
            Isa::Avx512 => self.action(Store, &[]).under(lanes.var),
            Isa::Avx2 => Action::vector(StoreWhere, &[lanes.var, self.var]),
        };
        self.b.effect(action.at(address));
    }
}

impl<'a> Truth<'a> {
    /// All ones where it holds. With AVX2, it must come from comparisons alone.
    pub(super) fn words(self) -> Vector<'a> {
        match self.b.isa {
            Isa::Avx512 => self.b.vector(
                self.b
                    .pure(Class::Vector, Action::vector(WordsFromMask, &[self.var])),
            ),
            Isa::Avx2 => self.b.vector(self.var),
        }
    }

    pub(super) fn blend(self, yes: Var, no: Var) -> Action {
        Action::vector(Blend, &[no, yes]).under(self.var)
    }

    pub(super) fn select(self, yes: Vector<'a>, no: Vector<'a>) -> Vector<'a> {
        self.b
            .vector(self.b.pure(Class::Vector, self.blend(yes.var, no.var)))
    }

    /// The value where it holds, and else zero.
    pub(super) fn only(self, value: Vector<'a>) -> Vector<'a> {
        self.select(value, value.int(0))
    }
}

impl Not for Truth<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match self.b.isa {
            Isa::Avx512 => self.b.pure_truth(Action::vector(Negate, &[self.var])),
            Isa::Avx2 => self.b.truth((self.b.vector(self.var) ^ u32::MAX).var),
        }
    }
}

macro_rules! operators {
    (floats: $($trait:ident $method:ident $op:ident,)*) => {$(
        impl $trait for Vector<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.apply($op, &[other])
            }
        }

        impl $trait<f32> for Vector<'_> {
            type Output = Self;
            fn $method(self, other: f32) -> Self {
                self.apply($op, &[self.float(other)])
            }
        }
    )*};
    (bits: $($trait:ident $method:ident $op:ident $on_truths:ident,)*) => {$(
        impl $trait for Vector<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.apply($op, &[other])
            }
        }

        impl $trait<u32> for Vector<'_> {
            type Output = Self;
            fn $method(self, other: u32) -> Self {
                self.by($op, other)
            }
        }

        impl $trait for Truth<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.b.pure_truth(Action::vector($on_truths, &[self.var, other.var]))
            }
        }
    )*};
    (shifts: $($trait:ident $method:ident $op:ident,)*) => {$(
        impl $trait<u32> for Vector<'_> {
            type Output = Self;
            fn $method(self, count: u32) -> Self {
                if count == 0 { self } else { self.apply_with($op, &[], count as u8) }
            }
        }
    )*};
}

operators! { floats: Add add AddFloat, Sub sub SubFloat, Mul mul MulFloat, Div div DivFloat, }
operators! { bits: BitAnd bitand And BothHold, BitOr bitor Or EitherHolds, BitXor bitxor Xor OneHolds, }
operators! { shifts: Shl shl ShiftLeftBy, Shr shr ShiftRightBy, }
