//! Roundings other than the processor's own, which is once, to the nearest, in 32 or 64 bits.

use ir_core::conventions::Rounding as Direction;
use ir_core::{Scalar, ScalarKind};

use super::number::{Num, Nums};
use crate::alu::Alu::{self, *};

pub(super) const HALF: Scalar = Scalar {
    kind: ScalarKind::Float,
    width: 16,
};

/// How an instruction rounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Rounding {
    /// Only a conversion can round up or down.
    pub(super) direction: Direction,
    /// Whether each sum and product is rounded to a half, and not only the result.
    pub(super) has_half_steps: bool,
}

impl Rounding {
    pub(super) const NEAREST: Self = Self {
        direction: Direction::NearestEven,
        has_half_steps: false,
    };

    pub(super) fn is_directed(self) -> bool {
        self.direction != Direction::NearestEven
    }

    /// The same numbers, which now round in this way.
    pub(super) fn of_all<'a>(self, numbers: &[Num<'a>]) -> Nums<'a> {
        numbers.iter().map(|it| it.rounding_by(self)).collect()
    }

    /// Whether a directed rounding leads away from zero.
    pub(super) fn grows(self, is_negative: Num<'_>) -> Num<'_> {
        match self.direction {
            Direction::Up => is_negative.not(),
            Direction::Down => is_negative,
            _ => is_negative.int(0),
        }
    }
}

impl Num<'_> {
    pub(super) fn rounding_by(mut self, rounding: Rounding) -> Self {
        self.rounding = rounding;
        self
    }

    /// A condition that holds is -1, and neighbouring floats have neighbouring bits.
    fn shorter_if(self, condition: Self) -> Self {
        self.apply(IAdd, &[condition.resized(self.bits(), true)])
    }

    fn longer_if(self, condition: Self) -> Self {
        self.apply(ISub, &[condition.resized(self.bits(), true)])
    }

    /// The result of an operation, unless the processor's own rounding is right for it.
    pub(super) fn apply_with_rounding(self, alu: Alu, others: &[Self]) -> Option<Self> {
        let rounding = self.rounding;
        if rounding == Rounding::NEAREST || !matches!(alu, FAdd | FSub | FMul | Fma | Ldexp) {
            return None;
        }
        let plain = self.rounding_by(Rounding::NEAREST);
        let result = match alu {
            _ if rounding.is_directed() => plain.toward_zero(alu, others),
            // A double holds the product of two halves, and loses from the sum only what is too
            // small to decide a tie. A single does lose that.
            Fma => plain.converted(64) * others[0].converted(64) + others[1].converted(64),
            _ => plain.apply(alu, others),
        };
        let result = result.rounding_by(rounding);
        Some(match rounding.has_half_steps {
            true => result.narrowed(HALF).widened(HALF, ScalarKind::Float),
            false => result,
        })
    }

    fn toward_zero(self, alu: Alu, others: &[Self]) -> Self {
        let (other, one) = (others[0], self.float(1.0));
        match alu {
            FAdd => self.apply(FmaTowardZero, &[one, other]),
            FSub => self.apply(FmaTowardZero, &[one, -other]),
            // Adding -0 changes neither zero.
            FMul => self.apply(FmaTowardZero, &[other, self.float(-0.0)]),
            Ldexp => {
                let nearest = self.apply(Ldexp, others);
                let back = nearest.apply(Ldexp, &[other.int(0).apply(ISub, others)]);
                nearest.shorter_if(self.abs().less(back.abs()))
            }
            _ => self.apply(FmaTowardZero, others),
        }
    }

    /// This float, as a narrower `scalar` is kept.
    pub(super) fn narrowed_in_direction(self, scalar: Scalar) -> Self {
        let nearest = self.rounding_by(Rounding::NEAREST).narrowed(scalar);
        let back = nearest
            .widened(scalar, ScalarKind::Float)
            .converted(self.bits());
        let (is_short, is_long) = (back.abs().less(self.abs()), self.abs().less(back.abs()));
        (self.rounding.grows(self.less(self.float(0.0))))
            .select(nearest.longer_if(is_short), nearest.shorter_if(is_long))
    }

    /// This integer as a float of 32 or 64 bits.
    pub(super) fn as_float(self, bits: u32, is_signed: bool) -> Self {
        if self.rounding.is_directed() {
            return self.as_float_in_direction(bits, is_signed);
        }
        let [alu, to_single] = if is_signed {
            [SToF, SToSingle]
        } else {
            [UToF, UToSingle]
        };
        match (self.bits(), bits) {
            // Going through a double would round twice.
            (64, 32) => self.apply(to_single, &[]).resized(32, false),
            _ => self.resized(bits, is_signed).apply(alu, &[]),
        }
    }

    fn as_float_in_direction(self, bits: u32, is_signed: bool) -> Self {
        let is_negative = self.by(if is_signed { SLt } else { ULt }, 0);
        let size = is_negative.select(self.int(0).apply(ISub, &[self]), self);
        let digits = if bits == 64 {
            f64::MANTISSA_DIGITS
        } else {
            f32::MANTISSA_DIGITS
        };
        let spare = size
            .apply(FindMsb, &[])
            .by(IAdd, 1 - i64::from(digits))
            .by(SMax, 0);
        let kept = size.apply(Shr, &[spare]).apply(Shl, &[spare]);
        let grows = self
            .rounding
            .grows(is_negative)
            .apply(And, &[size.apply(Ne, &[kept])]);
        let float = kept
            .rounding_by(Rounding::NEAREST)
            .as_float(bits, false)
            .longer_if(grows);
        is_negative.select(-float, float)
    }
}
