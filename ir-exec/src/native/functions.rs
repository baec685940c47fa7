//! The functions of `alu/math.rs`, step for step, as vector instructions.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI};

use super::Isa;
use super::vector_ops::VectorOp::{FromSigned, GreaterOrSecond, LessOrSecond, Scale};
use super::vectors::{Floats, Vector};
use crate::alu::series::{
    ARCTANGENT, EXPONENTIAL, HYPERBOLIC_TANGENT, LOGARITHM, PI_EXCESS, ROUNDER, SINE, TAN_PI_8,
    TANH_NEAR,
};

fn polynomial<'a>(x: Vector<'a>, coefficients: &[f32]) -> Vector<'a> {
    let step = |sum: Vector<'a>, &next| sum.mul_add(x, x.float(next));
    coefficients[1..]
        .iter()
        .fold(x.float(coefficients[0]), step)
}

/// Keeps a NaN.
fn clamp(x: Vector<'_>, low: f32, high: f32) -> Vector<'_> {
    x.float(high)
        .apply(LessOrSecond, &[x.float(low).apply(GreaterOrSecond, &[x])])
}

fn reduced_sine<'a>(x: Vector<'a>, turns: Vector<'a>, odd: Vector<'a>) -> Vector<'a> {
    let r = turns.mul_add(x.float(PI_EXCESS), turns.mul_add(x.float(-PI), x));
    let square = r * r;
    clamp(
        (r * square).mul_add(polynomial(square, &SINE), r),
        -1.0,
        1.0,
    ) ^ (odd << 31)
}

pub(super) fn sin(x: Vector<'_>) -> Vector<'_> {
    let rounded = x.mul_add(x.float(FRAC_1_PI), x.float(ROUNDER));
    reduced_sine(x, rounded - ROUNDER, rounded)
}

pub(super) fn cos(x: Vector<'_>) -> Vector<'_> {
    let rounded = x.mul_add(x.float(FRAC_1_PI), x.float(0.5)) + ROUNDER;
    reduced_sine(x, rounded - ROUNDER - 0.5, rounded)
}

pub(super) fn exp2(x: Vector<'_>) -> Vector<'_> {
    let x = clamp(x, -151.0, 129.0);
    let rounded = x + ROUNDER;
    let near_one = polynomial((x - (rounded - ROUNDER)) * LN_2, &EXPONENTIAL);
    if x.b.isa == Isa::Avx512 {
        return near_one.apply(Scale, &[rounded - ROUNDER]);
    }
    let power = rounded.minus(x.float(ROUNDER));
    let half = power.shifted_with_sign(1);
    let [first, second] = [half, power.minus(half)].map(|it| it.plus(x.int(127)) << 23);
    near_one * first * second
}

pub(super) fn log2(x: Vector<'_>) -> Vector<'_> {
    let tiny = x.less(x.float(f32::MIN_POSITIVE));
    let bits = x * tiny.select(x.float(16_777_216.0), x.float(1.0));
    let power = bits.minus(x.float(FRAC_1_SQRT_2)).shifted_with_sign(23);
    let near_one = bits.minus(power << 23);
    let s = (near_one - 1.0) / (near_one + 1.0);
    let whole = power.apply(FromSigned, &[]) - tiny.only(x.float(24.0));
    let usual = s.mul_add(polynomial(s * s, &LOGARITHM), whole);
    let of_others = x
        .is(Floats::Equal, x.float(0.0))
        .select(x.float(f32::NEG_INFINITY), x.float(f32::NAN));
    x.float(0.0)
        .less(x)
        .select(x.less(x.float(f32::INFINITY)).select(usual, x), of_others)
}

pub(super) fn atan2<'a>(y: Vector<'a>, x: Vector<'a>) -> Vector<'a> {
    let (zero, steep) = (x.float(0.0), x.abs().less(y.abs()));
    let (small, large) = (
        steep.select(x.abs(), y.abs()),
        steep.select(y.abs(), x.abs()),
    );
    let ratio = small.is(Floats::Equal, zero).select(zero, small / large);
    let turned = x.float(TAN_PI_8).less(ratio);
    let t = turned.select((ratio - 1.0) / (ratio + 1.0), ratio);
    let angle = t * polynomial(t * t, &ARCTANGENT) + turned.only(x.float(FRAC_PI_4));
    let angle = steep.select(x.float(FRAC_PI_2) - angle, angle);
    x.less(zero)
        .select(x.float(PI) - angle, angle)
        .with_sign_of(y)
}

pub(super) fn tanh(x: Vector<'_>) -> Vector<'_> {
    let far =
        (x.float(1.0) - x.float(2.0) / (exp2(x.abs() * (2.0 * LOG2_E)) + 1.0)).with_sign_of(x);
    x.abs()
        .less(x.float(TANH_NEAR))
        .select(x * polynomial(x * x, &HYPERBOLIC_TANGENT), far)
}
