//! The functions that differ between widths. Those for 32 bits have no branch and no call, so that
//! they become vector code. `mul_add` rounds once on every processor, so all give the same bits.

/// Exact, for subnormal numbers too.
#[inline(always)]
pub(super) fn from_half(bits: u32) -> f32 {
    let size = (bits & 0x7FFF) << 13;
    let normal = size + (112 << 23);
    let subnormal = ((bits & 0x3FF) as i32 as f32 * (1.0 / 16_777_216.0)).to_bits();
    let finite = if size < 1 << 23 { subnormal } else { normal };
    let special = size | 0x7F80_0000;
    let size = if size >= 31 << 23 { special } else { finite };
    f32::from_bits(size | (bits & 0x8000) << 16)
}

pub(super) mod narrow {
    use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI};

    /// Adding this rounds to a whole number, which the sum's low bits then hold.
    const ROUNDER: f32 = 12_582_912.0;

    /// The polynomial with these coefficients, highest first.
    macro_rules! polynomial {
        ($x:expr; $first:expr $(, $next:expr)*) => {{
            let sum: f32 = $first;
            $(let sum = sum.mul_add($x, $next);)*
            sum
        }};
    }

    /// Keeps a NaN.
    #[inline(always)]
    fn clamp(x: f32, low: f32, high: f32) -> f32 {
        let x = if x < low { low } else { x };
        if x > high { high } else { x }
    }

    #[inline(always)]
    pub(crate) fn multiply_high(a: u32, b: u32) -> u32 {
        ((u64::from(a) * u64::from(b)) >> 32) as u32
    }

    /// Vectors have no integer division. A quotient that is not whole lies at least `1 / b` from a
    /// whole number, which is far more than a double's rounding.
    #[inline(always)]
    pub(crate) fn divide(a: u32, b: u32) -> u32 {
        let quotient = (f64::from(a) / f64::from(b)).floor();
        (quotient + (1_u64 << 52) as f64).to_bits() as u32
    }

    /// The sine of `x - turns * π`, negated if `odd` is.
    #[inline(always)]
    fn reduced_sine(x: f32, turns: f32, odd: u32) -> f32 {
        // The second factor is what the nearest float to π has too much.
        let r = turns.mul_add(8.742_278e-8, turns.mul_add(-PI, x));
        let square = r * r;
        // Taylor's series, with the last term bent so that the peak reaches 1.
        let rest = polynomial!(square;
            -2.45e-8, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0);
        let sine = clamp((r * square).mul_add(rest, r), -1.0, 1.0);
        f32::from_bits(sine.to_bits() ^ odd << 31)
    }

    #[inline(always)]
    pub(crate) fn sin(x: f32) -> f32 {
        let rounded = x.mul_add(FRAC_1_PI, ROUNDER);
        reduced_sine(x, rounded - ROUNDER, rounded.to_bits())
    }

    #[inline(always)]
    pub(crate) fn cos(x: f32) -> f32 {
        let rounded = x.mul_add(FRAC_1_PI, 0.5) + ROUNDER;
        reduced_sine(x, rounded - ROUNDER - 0.5, rounded.to_bits())
    }

    #[inline(always)]
    pub(crate) fn exp2(x: f32) -> f32 {
        let x = clamp(x, -151.0, 129.0);
        let rounded = x + ROUNDER;
        let power = rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
        let r = (x - (rounded - ROUNDER)) * LN_2;
        let near_one = polynomial!(r;
            1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0);
        // In two steps, since the whole power may not be a normal number.
        let two_to = |power: i32| f32::from_bits((power.wrapping_add(127) as u32) << 23);
        near_one * two_to(power >> 1) * two_to(power.wrapping_sub(power >> 1))
    }

    #[inline(always)]
    pub(crate) fn log2(x: f32) -> f32 {
        // The special cases are added, since a choice among results would become branches.
        let only = |condition: bool, x: f32| f32::from_bits(x.to_bits() * u32::from(condition));
        let tiny = x < f32::MIN_POSITIVE;
        let bits = (x * (1.0 + only(tiny, 16_777_215.0))).to_bits();
        let power = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
        let near_one = f32::from_bits(bits.wrapping_sub((power as u32) << 23));
        let s = (near_one - 1.0) / (near_one + 1.0);
        const K: f32 = 2.0 * LOG2_E;
        let series = polynomial!(s * s; K / 9.0, K / 7.0, K / 5.0, K / 3.0, K);
        let special = only(x == 0.0, f32::NEG_INFINITY).to_bits()
            | only(x == f32::INFINITY, f32::INFINITY).to_bits()
            | only((x < 0.0) | x.is_nan(), f32::NAN).to_bits();
        s.mul_add(
            series,
            power as f32 - only(tiny, 24.0) + f32::from_bits(special),
        )
    }

    #[inline(always)]
    pub(crate) fn atan2(y: f32, x: f32) -> f32 {
        let steep = y.abs() > x.abs();
        let small = if steep { x.abs() } else { y.abs() };
        let large = if steep { y.abs() } else { x.abs() };
        let ratio = if small == 0.0 { 0.0 } else { small / large };
        // Turning by π/4 brings the ratio under tan(π/8), where the series is short.
        let turned = ratio > 0.414_213_57;
        let t = if turned {
            (ratio - 1.0) / (ratio + 1.0)
        } else {
            ratio
        };
        let series = polynomial!(t * t;
            -1.0 / 15.0, 1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0, 1.0);
        let angle = t * series + if turned { FRAC_PI_4 } else { 0.0 };
        let angle = if steep { FRAC_PI_2 - angle } else { angle };
        (if x < 0.0 { PI - angle } else { angle }).copysign(y)
    }

    #[inline(always)]
    pub(crate) fn tanh(x: f32) -> f32 {
        let far = (1.0 - 2.0 / (exp2(x.abs() * (2.0 * LOG2_E)) + 1.0)).copysign(x);
        let near = x * polynomial!(x * x;
            -1382.0 / 155_925.0, 62.0 / 2835.0, -17.0 / 315.0, 2.0 / 15.0, -1.0 / 3.0, 1.0);
        if x.abs() < 0.35 { near } else { far }
    }

    pub(crate) use crate::alu::toward_zero::fma_of_singles as fma_toward_zero;
    pub(crate) use crate::machine::{to_signed, to_unsigned};

    /// Rounds to the nearest, and to even on a tie.
    #[inline(always)]
    pub(crate) fn to_half(x: f32) -> u32 {
        let size = x.abs().to_bits();
        // Adding a half leaves the bits of a subnormal result at the bottom.
        let subnormal = (x.abs() + 0.5).to_bits().wrapping_sub(0.5_f32.to_bits());
        let normal = (size + 0xFFF + (size >> 13 & 1)).wrapping_sub(112 << 23) >> 13;
        let half = if size < 113 << 23 { subnormal } else { normal };
        let half = if size >= 143 << 23 { 0x7C00 } else { half };
        let half = if x.is_nan() { 0x7E00 } else { half };
        half | x.to_bits() >> 16 & 0x8000
    }
}

pub(super) mod wide {
    pub(crate) use libm::{atan2, cos, exp2, log2, sin, tanh};

    pub(crate) use crate::alu::toward_zero::fma_of_doubles as fma_toward_zero;

    pub(crate) fn multiply_high(a: u64, b: u64) -> u64 {
        ((u128::from(a) * u128::from(b)) >> 64) as u64
    }

    pub(crate) fn divide(a: u64, b: u64) -> u64 {
        a / b
    }

    pub(crate) fn to_signed(x: f64) -> i64 {
        x as i64
    }

    pub(crate) fn to_unsigned(x: f64) -> u64 {
        x as u64
    }

    /// Goes by way of a single that is rounded to odd, so that the two roundings act as one.
    pub(crate) fn to_half(x: f64) -> u32 {
        let near = x as f32;
        let toward_zero = near.to_bits() - u32::from(f64::from(near).abs() > x.abs());
        super::narrow::to_half(f32::from_bits(
            toward_zero | u32::from(f64::from(near) != x),
        ))
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::narrow::*;
    use super::*;

    fn spread(low: f32, high: f32) -> impl Iterator<Item = f32> {
        (0..=20_000).map(move |step| low + (high - low) * (step as f32 / 20_000.0))
    }

    /// Floats of every size and both signs, NaNs too.
    fn everywhere() -> impl Iterator<Item = f32> {
        (0..=u32::MAX).step_by(40_009).map(f32::from_bits)
    }

    #[track_caller]
    fn assert_ulps(got: f32, want: f64, ulps: f64) {
        let near = (want as f32).abs();
        let ulp = f64::from(near.next_up() - near);
        let same = got == want as f32 || got.is_nan() && want.is_nan();
        let close = (f64::from(got) - want).abs() <= ulps * ulp;
        assert!(same || close, "{got:e} is not {want:e}");
    }

    #[test]
    fn sine_and_cosine_are_close_and_exact_at_zero() {
        for x in spread(-1000.0, 1000.0).chain(spread(-4.0, 4.0)) {
            assert!((f64::from(sin(x)) - f64::from(x).sin()).abs() < 3e-7, "{x}");
            assert!((f64::from(cos(x)) - f64::from(x).cos()).abs() < 3e-7, "{x}");
        }
        assert_eq!((sin(0.0), cos(0.0)), (0.0, 1.0));
        assert!(sin(f32::INFINITY).is_nan());
    }

    #[test]
    fn other_functions_are_within_a_few_ulps() {
        let special = [0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY];
        for x in everywhere().chain(spread(-3.0, 3.0)).chain(special) {
            let wide = f64::from(x);
            assert_ulps(exp2(x), wide.exp2(), 2.0);
            assert_ulps(log2(x), wide.log2(), 3.0);
            assert_ulps(tanh(x), wide.tanh(), 8.0);
            assert_ulps(atan2(x, 1.0), wide.atan(), 4.0);
            assert_ulps(atan2(-0.3, x), f64::from(-0.3_f32).atan2(wide), 4.0);
        }
    }

    #[test]
    fn conversions_are_exact() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
            let single = f16::from_bits(bits).to_f32();
            assert_eq!(from_half(bits.into()).to_bits(), single.to_bits());
            let tie = f32::from_bits(single.to_bits() | 0x1000);
            for x in [single, tie, tie.next_up(), tie.next_down()] {
                let want = f16::from_f32(x).to_bits().into();
                assert!(x.is_nan() || to_half(x) == want, "{x:e}");
            }
        }
        assert_eq!(wide::to_half(1.0 + 1.0 / 2048.0 + 1e-12), 0x3C01);
        for x in everywhere() {
            assert_eq!((to_signed(x), to_unsigned(x)), (x as i32, x as u32));
        }
    }

    #[test]
    fn division_is_exact() {
        let edges = [1, 2, 3, 7, 65_535, 65_537, 1 << 31, u32::MAX - 1, u32::MAX];
        for b in edges {
            for a in edges.into_iter().chain((0..=u32::MAX).step_by(999_983)) {
                assert_eq!(divide(a, b), a / b);
            }
        }
    }
}
