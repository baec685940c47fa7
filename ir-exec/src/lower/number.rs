//! Numbers of 32 or 64 bits, so that formulas can be written as they read.
//!
//! A narrower integer is kept zero-extended, and a half as its bits. Both are widened to 32 bits
//! for an operation, and narrowed again after it.

use std::ops::{Add, Div, Mul, Neg, Sub};

use ir_core::{Scalar, ScalarKind, Type, Value};
use smallvec::SmallVec;

use super::Lowerer;
use super::encoded::Overflow;
use super::rounding::Rounding;
use crate::alu::Alu;
use crate::error::{Result, unsupported};
use crate::graph::{Builder, Sign, Word};

#[derive(Clone, Copy)]
pub(super) struct Num<'a> {
    b: &'a Builder,
    pub(super) low: Word,
    pub(super) high: Option<Word>,
    /// How it rounds when it is the first operand, and when it is narrowed.
    pub(super) rounding: Rounding,
}

/// The components of a scalar, a vector or a matrix.
pub(super) type Nums<'a> = SmallVec<[Num<'a>; 4]>;

impl<'a> Num<'a> {
    pub(super) fn word(b: &'a Builder, low: Word) -> Self {
        Self {
            b,
            low,
            high: None,
            rounding: Rounding::NEAREST,
        }
    }

    pub(super) fn with(self, low: Word, high: Option<Word>) -> Self {
        Self { low, high, ..self }
    }

    pub(super) fn words(self) -> impl Iterator<Item = Word> + use<> {
        [self.low].into_iter().chain(self.high)
    }

    pub(super) fn bits(self) -> u32 {
        if self.high.is_some() { 64 } else { 32 }
    }

    pub(super) fn known(self) -> Option<u32> {
        self.b.as_constant(self.low).filter(|_| self.high.is_none())
    }

    /// The exponent, if this integer is a constant power of two.
    pub(super) fn exact_log2(self) -> Option<u32> {
        let high = self.high.map_or(Some(0), |it| self.b.as_constant(it))?;
        let bits = u64::from(high) << 32 | u64::from(self.b.as_constant(self.low)?);
        bits.is_power_of_two().then(|| bits.ilog2())
    }

    /// As [`Builder::remainder`], for an integer of one word.
    pub(super) fn remainder(self, by: u32, sign: Sign) -> Option<Self> {
        Some(self.with(self.b.remainder(self.low, by, sign)?, None))
    }

    /// An integer of this one's width.
    pub(super) fn int(self, value: i64) -> Self {
        self.with(
            self.b.constant(value as u32),
            self.high.map(|_| self.b.constant((value >> 32) as u32)),
        )
    }

    /// A float of this one's width.
    pub(super) fn float(self, value: f64) -> Self {
        self.int(if self.high.is_some() {
            value.to_bits() as i64
        } else {
            (value as f32).to_bits().into()
        })
    }

    /// The other operands have this one's width. A comparison gives one word.
    pub(super) fn apply(self, alu: Alu, others: &[Self]) -> Self {
        if let Some(rounded) = self.apply_with_rounding(alu, others) {
            return rounded;
        }
        let all = [self].into_iter().chain(others.iter().copied());
        let half = |pick: fn(Self) -> Option<Word>| {
            all.clone().filter_map(pick).collect::<SmallVec<[_; 4]>>()
        };
        if self.high.is_none() || matches!(alu, Alu::And | Alu::Or | Alu::Xor) {
            return self.with(
                self.b.alu(alu, &half(|it| Some(it.low))),
                self.high.map(|_| self.b.alu(alu, &half(|it| it.high))),
            );
        }
        let [low, high] = self.b.wide(
            alu,
            &all.flat_map(Self::words).collect::<SmallVec<[_; 6]>>(),
        );
        self.with(low, Some(high).filter(|_| !alu.compares()))
    }

    pub(super) fn by(self, alu: Alu, value: i64) -> Self {
        self.apply(alu, &[self.int(value)])
    }

    pub(super) fn not(self) -> Self {
        self.by(Alu::Xor, -1)
    }

    /// This one is a condition.
    pub(super) fn select(self, yes: Self, no: Self) -> Self {
        let pick = |yes, no| self.b.alu(Alu::Select, &[self.low, yes, no]);
        self.with(
            pick(yes.low, no.low),
            yes.high.zip(no.high).map(|(yes, no)| pick(yes, no)),
        )
    }

    /// The same integer in `bits` bits.
    pub(super) fn resized(self, bits: u32, is_signed: bool) -> Self {
        let fill = || {
            if is_signed {
                self.b.alu(Alu::Sar, &[self.low, self.b.constant(31)])
            } else {
                self.b.constant(0)
            }
        };
        self.with(
            self.low,
            (bits == 64).then(|| self.high.unwrap_or_else(fill)),
        )
    }

    /// The same float in `bits` bits.
    pub(super) fn converted(self, bits: u32) -> Self {
        match (self.bits(), bits) {
            (32, 64) => self.resized(64, false).apply(Alu::FromSingle, &[]),
            (64, ..=32) => self.apply(Alu::ToSingle, &[]).resized(32, false),
            _ => self,
        }
    }

    /// From how a `scalar` is kept to how it is computed with, read as `kind`.
    pub(super) fn widened(self, scalar: Scalar, kind: ScalarKind) -> Self {
        match (kind, scalar.width) {
            (ScalarKind::Float, 16) => self.apply(Alu::FromHalf, &[]),
            (ScalarKind::Sint, width @ (8 | 16)) => self
                .by(Alu::Shl, (32 - width).into())
                .by(Alu::Sar, (32 - width).into()),
            _ => self,
        }
    }

    /// From a number of any width to how a `scalar` is kept. An integer grows by zeros.
    pub(super) fn narrowed(self, scalar: Scalar) -> Self {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Float, width)
                if self.rounding.is_directed() && u32::from(width) < self.bits() =>
            {
                self.narrowed_in_direction(scalar)
            }
            (ScalarKind::Float, 16) => self.apply(Alu::ToHalf, &[]).resized(32, false),
            (ScalarKind::Float, width) => self.converted(width.into()),
            (_, width @ (8 | 16)) => self.resized(32, false).by(Alu::And, (1 << width) - 1),
            (_, width) => self.resized(width.into(), false),
        }
    }

    fn sign_bit(self) -> Self {
        self.int(1 << (self.bits() - 1))
    }

    pub(super) fn abs(self) -> Self {
        self.apply(Alu::And, &[self.sign_bit().not()])
    }

    /// The zero that has this float's sign.
    pub(super) fn signed_zero(self) -> Self {
        self.apply(Alu::And, &[self.sign_bit()])
    }

    pub(super) fn with_sign_of(self, other: Self) -> Self {
        self.abs().apply(Alu::Or, &[other.signed_zero()])
    }

    pub(super) fn less(self, other: Self) -> Self {
        self.apply(Alu::FLt, &[other])
    }

    pub(super) fn sqrt(self) -> Self {
        self.apply(Alu::Sqrt, &[])
    }

    pub(super) fn floor(self) -> Self {
        self.apply(Alu::Floor, &[])
    }

    pub(super) fn max(self, other: Self) -> Self {
        self.apply(Alu::FMax, &[other])
    }

    pub(super) fn min(self, other: Self) -> Self {
        self.apply(Alu::FMin, &[other])
    }

    pub(super) fn clamp(self, low: f64, high: f64) -> Self {
        self.max(self.float(low)).min(self.float(high))
    }
}

macro_rules! float_operators {
    ($($trait:ident $method:ident $alu:ident,)*) => {$(
        impl $trait for Num<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(Alu::$alu, &[other])
            }
        }

        impl $trait<f64> for Num<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.apply(Alu::$alu, &[self.float(other)])
            }
        }

        impl<'a> $trait<Num<'a>> for f64 {
            type Output = Num<'a>;

            fn $method(self, other: Num<'a>) -> Num<'a> {
                other.float(self).apply(Alu::$alu, &[other])
            }
        }
    )*};
}

float_operators! { Add add FAdd, Sub sub FSub, Mul mul FMul, Div div FDiv, }

impl Neg for Num<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Alu::Xor, &[self.sign_bit()])
    }
}

pub(super) fn dot<'a>(
    a: impl IntoIterator<Item = Num<'a>>,
    b: impl IntoIterator<Item = Num<'a>>,
) -> Num<'a> {
    let products = a.into_iter().zip(b).map(|(a, b)| a * b);
    products.reduce(Add::add).expect("a vector has components")
}

impl<'a> Lowerer<'a> {
    /// The scalar that a scalar, vector or matrix is made of, or the first member of a struct. A
    /// float that has an [encoding](Self::encoding) has none.
    pub(super) fn scalar(&self, ty: Type) -> Result<Scalar> {
        let mut inner = std::iter::successors(Some(ty), |&it| self.module.part_type(it, 0));
        match inner.find_map(|it| self.module.numeric(self.component(it))) {
            Some(numeric) => Ok(numeric.scalar),
            None => unsupported(format_args!(
                "arithmetic on Op{}",
                self.module.type_opcode(ty)
            )),
        }
    }

    /// The components of `words` as operands, read as `kind` if they are integers.
    pub(super) fn numbers(&self, words: &[Word], scalar: Scalar, kind: ScalarKind) -> Nums<'a> {
        let kind = if scalar.is_int() == (kind != ScalarKind::Float) {
            kind
        } else {
            scalar.kind
        };
        self.components(words, scalar)
            .map(|it| self.flushed(it, scalar).widened(scalar, kind))
            .collect()
    }

    /// The components of `words`, as they are kept.
    pub(super) fn components(
        &self,
        words: &[Word],
        scalar: Scalar,
    ) -> impl Iterator<Item = Num<'a>> {
        let b = self.b;
        let parts = words.chunks(1 + usize::from(scalar.width == 64));
        parts.map(move |it| Num::word(b, it[0]).with(it[0], it.get(1).copied()))
    }

    pub(super) fn read(&mut self, value: Value, kind: ScalarKind) -> Result<Nums<'a>> {
        let (words, ty) = (self.words(value)?, self.module.type_of(value));
        if let Some(encoding) = self.encoding(ty) {
            let decode = |&word| Num::word(self.b, word).decoded(encoding);
            return Ok(words.iter().map(decode).collect());
        }
        Ok(self.numbers(&words, self.scalar(ty)?, kind))
    }

    pub(super) fn signed(&mut self, value: Value) -> Result<Nums<'a>> {
        self.read(value, ScalarKind::Sint)
    }

    /// As its own type says.
    pub(super) fn plain(&mut self, value: Value) -> Result<Nums<'a>> {
        self.read(value, self.scalar(self.module.type_of(value))?.kind)
    }

    /// The words of a result of type `ty` with these components.
    pub(super) fn pack(
        &self,
        ty: Type,
        numbers: impl IntoIterator<Item = Num<'a>>,
    ) -> Result<Vec<Word>> {
        if let Some(encoding) = self.encoding(ty) {
            let encode = |it: Num<'a>| it.encoded(encoding, Overflow::Escapes).low;
            return Ok(numbers.into_iter().map(encode).collect());
        }
        let scalar = self.scalar(ty)?;
        Ok(numbers
            .into_iter()
            .flat_map(|it| self.flushed(it.narrowed(scalar), scalar).words())
            .collect())
    }

    /// Applies `each` to the same component of all `args`. A scalar stands for each component.
    pub(super) fn map(
        &mut self,
        args: impl IntoIterator<Item = Value>,
        kind: ScalarKind,
        each: impl Fn(&[Num<'a>]) -> Num<'a>,
    ) -> Result<Nums<'a>> {
        let args: SmallVec<[_; 4]> = args
            .into_iter()
            .map(|it| self.read(it, kind))
            .collect::<Result<_>>()?;
        let count = args.iter().map(|it| it.len()).max().unwrap_or(0);
        Ok((0..count)
            .map(|at| {
                each(
                    &args
                        .iter()
                        .map(|it| it[at % it.len()])
                        .collect::<Nums<'a>>(),
                )
            })
            .collect())
    }
}
