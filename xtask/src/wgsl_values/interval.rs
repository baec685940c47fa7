//! Arithmetic on the sets of floats that WGSL allows as a result.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use wgsl_lang::Scalar;

use super::edges::Precision;

/// One with an infinite bound stands for a result of which WGSL promises nothing.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
    scalar: Scalar,
}

impl fmt::Debug for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} to {:?}", self.low, self.high)
    }
}

impl Interval {
    pub(super) fn exactly(value: f64, scalar: Scalar) -> Self {
        Self {
            low: value,
            high: value,
            scalar,
        }
    }

    pub(super) fn precision(self) -> Precision {
        Precision::of(self.scalar)
    }

    /// The first for an `f32`, and the second for an `f16`.
    pub(super) fn by_type(self, single: f64, half: f64) -> f64 {
        if self.scalar == Scalar::F16 {
            half
        } else {
            single
        }
    }

    pub(super) fn constant(self, value: f64) -> Self {
        self.spanning([value]).rounded()
    }

    pub(super) fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub(super) fn holds(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub(super) fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// Unbounded unless the condition holds.
    pub(super) fn only_if(self, holds: bool) -> Self {
        match holds {
            true => self,
            false => Self {
                low: f64::NEG_INFINITY,
                high: f64::INFINITY,
                ..self
            },
        }
    }

    /// From the least of the values to the greatest. One that overflows leaves it unbounded.
    pub(super) fn spanning<const N: usize>(self, values: [f64; N]) -> Self {
        let low = values.into_iter().fold(f64::INFINITY, f64::min);
        let high = values.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let are_finite = values.iter().all(|it| it.abs() <= self.precision().largest);
        Self { low, high, ..self }.only_if(self.is_bounded() && are_finite)
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.spanning([self.low, self.high, other.low, other.high])
    }

    /// Through a function that only rises or only falls.
    pub(super) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        self.spanning([self.low, self.high].map(function))
    }

    /// Through a function whose extremes are at the corners.
    pub(super) fn map_with(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let [a, b] = [self.low, self.high].map(|x| [other.low, other.high].map(|y| function(x, y)));
        self.spanning([a[0], a[1], b[0], b[1]])
            .only_if(other.is_bounded())
    }

    /// Rounded up or down, and with zero if it may be subnormal.
    pub(super) fn rounded(self) -> Self {
        let precision = self.precision();
        let [low, high] = [(self.low, f64::floor as fn(_) -> _), (self.high, f64::ceil)]
            .map(|(bound, round)| round(bound / precision.ulp(bound)) * precision.ulp(bound));
        let flushes = low < precision.least_normal && high > -precision.least_normal;
        self.spanning([low, high, if flushes { 0.0 } else { low }])
    }

    pub(super) fn absolute_error(self, error: f64) -> Self {
        self.spanning([self.low - error, self.high + error])
            .rounded()
    }

    pub(super) fn ulps(self, count: f64) -> Self {
        self.absolute_error(count * self.precision().ulp(self.magnitude()))
    }

    /// Whether all of it is normal, and has a normal reciprocal.
    pub(super) fn is_divisor(self) -> bool {
        let least = self.precision().least_normal;
        (self.low >= least || self.high <= -least) && self.magnitude() <= 1.0 / least
    }

    /// The terms may be added in any order.
    pub(super) fn sum(self, terms: impl IntoIterator<Item = Self>) -> Self {
        let terms = Vec::from_iter(terms);
        let total = |part: fn(&Self) -> f64| terms.iter().map(part).sum::<f64>();
        let largest_step = self.spanning([total(|it| it.magnitude())]);
        let error = self
            .precision()
            .ulp(largest_step.high)
            .max(self.precision().least_normal);
        (self.spanning([total(|it| it.low), total(|it| it.high)]))
            .absolute_error(error * (terms.len() - 1) as f64)
            .only_if(largest_step.is_bounded())
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(f64::neg)
    }
}

macro_rules! correctly_rounded {
    ($($operator:ident $method:ident;)*) => {$(
        impl $operator for Interval {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.map_with(other, f64::$method).rounded()
            }
        }
    )*};
}

correctly_rounded! {
    Add add;
    Sub sub;
    Mul mul;
}

impl Div for Interval {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.map_with(other, f64::div)
            .ulps(2.5)
            .only_if(other.is_divisor())
    }
}
