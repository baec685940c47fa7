//! The functions that differ between widths. Those for 32 bits have no branch and no call, so that
//! they become vector code. `mul_add` rounds once on every processor, so all give the same bits.

/// Exact, for subnormal numbers too. A NaN keeps its payload and becomes quiet, as on x86 and ARM.
#[inline(always)]
pub(super) fn from_half(bits: u32) -> f32 {
    let size = (bits & 0x7FFF) << 13;
    let normal = size + (112 << 23);
    let subnormal = ((bits & 0x3FF) as i32 as f32 * (1.0 / 16_777_216.0)).to_bits();
    let finite = if size < 1 << 23 { subnormal } else { normal };
    let special = size | 0x7F80_0000 | u32::from(size > 31 << 23) << 22;
    let size = if size >= 31 << 23 { special } else { finite };
    f32::from_bits(size | (bits & 0x8000) << 16)
}

/// Defines `frexp` with no branch, so that it becomes vector code.
macro_rules! frexp {
    ($float:ty, $bits:ty, $signed:ty) => {
        #[inline(always)]
        pub(crate) fn frexp(x: $float) -> ($float, $signed) {
            const FRACTION: u32 = <$float>::MANTISSA_DIGITS - 1;
            const EXPONENT: $bits = <$float>::INFINITY.to_bits();
            const HALF: $bits = (0.5 as $float).to_bits();
            let mask = |condition: bool| <$bits>::from(condition).wrapping_neg();
            let scaling = FRACTION as $bits & mask(x.to_bits() & EXPONENT == 0);
            let scale = <$float>::from_bits(HALF + ((scaling + 1) << FRACTION));
            let bits = (x * scale).to_bits();
            let power = ((bits & EXPONENT) >> FRACTION).wrapping_sub((HALF >> FRACTION) + scaling);
            let plain = mask((x.to_bits() << 1).wrapping_sub(1) < (EXPONENT << 1) - 1);
            let significand = (bits & !EXPONENT | HALF) & plain | x.to_bits() & !plain;
            (<$float>::from_bits(significand), (power & plain) as $signed)
        }
    };
}

pub(super) mod narrow {
    use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI};

    use crate::alu::series::*;

    #[inline(always)]
    fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
        let (mut sum, mut at) = (coefficients[0], 1);
        while at < N {
            sum = sum.mul_add(x, coefficients[at]);
            at += 1;
        }
        sum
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

    /// It is the exponent of a float. With no two neighbouring bits set, rounding cannot raise that.
    #[inline(always)]
    pub(crate) fn highest_bit(a: u32) -> u32 {
        let sign_and_exponent = ((a & !(a >> 1)) as i32 as f32).to_bits() >> 23;
        (sign_and_exponent as i32 - 127).clamp(-1, 31) as u32
    }

    /// The exact remainder, or else a NaN. A double holds a short quotient closely enough, and all
    /// of its product with `b`.
    #[inline(always)]
    pub(crate) fn short_remainder(a: f32, b: f32) -> f32 {
        let quotient = (f64::from(a) / f64::from(b)).trunc();
        let rest = ((f64::from(a) - quotient * f64::from(b)) as f32).copysign(a);
        let is_short = (quotient as f32).abs() < (1 << 28) as f32;
        f32::from_bits(rest.to_bits() | u32::from(!is_short).wrapping_neg())
    }

    pub(crate) fn remainder(a: f32, b: f32) -> f32 {
        let rest = short_remainder(a, b);
        if rest.is_nan() {
            libm::fmodf(a, b)
        } else {
            rest
        }
    }

    /// A double holds the exact product, so it is rounded once.
    #[inline(always)]
    pub(crate) fn ldexp(x: f32, power: i32) -> f32 {
        let scale = f64::from_bits(u64::from((power.clamp(-300, 300) + 1023) as u32) << 52);
        (f64::from(x) * scale) as f32
    }

    frexp!(f32, u32, i32);

    #[inline(always)]
    pub(crate) fn from_signed(a: i32) -> f32 {
        a as f32
    }

    pub(crate) use from_signed as single_from_signed;

    #[inline(always)]
    pub(crate) fn single_from_unsigned(a: u32) -> f32 {
        a as f32
    }

    /// The sine of `x - turns * π`, negated if `odd` is.
    #[inline(always)]
    fn reduced_sine(x: f32, turns: f32, odd: u32) -> f32 {
        let r = turns.mul_add(PI_EXCESS, turns.mul_add(-PI, x));
        let square = r * r;
        let rest = polynomial(square, SINE);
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
        let near_one = polynomial(r, EXPONENTIAL);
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
        let series = polynomial(s * s, LOGARITHM);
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
        let turned = ratio > TAN_PI_8;
        let t = if turned {
            (ratio - 1.0) / (ratio + 1.0)
        } else {
            ratio
        };
        let series = polynomial(t * t, ARCTANGENT);
        let angle = t * series + if turned { FRAC_PI_4 } else { 0.0 };
        let angle = if steep { FRAC_PI_2 - angle } else { angle };
        (if x < 0.0 { PI - angle } else { angle }).copysign(y)
    }

    #[inline(always)]
    pub(crate) fn tanh(x: f32) -> f32 {
        let far = (1.0 - 2.0 / (exp2(x.abs() * (2.0 * LOG2_E)) + 1.0)).copysign(x);
        let near = x * polynomial(x * x, HYPERBOLIC_TANGENT);
        if x.abs() < TANH_NEAR { near } else { far }
    }

    /// `yes` if the condition holds. A choice by `if` among long computations would become branches.
    #[inline(always)]
    fn choose(condition: bool, yes: f32, no: f32) -> f32 {
        let mask = u32::from(condition).wrapping_neg();
        f32::from_bits(yes.to_bits() & mask | no.to_bits() & !mask)
    }

    #[inline(always)]
    pub(crate) fn sinh(x: f32) -> f32 {
        // `low` is what the product lost, which would grow with the power.
        let power = x.abs() * LOG2_E;
        let low = x
            .abs()
            .mul_add(1.925_963e-8, x.abs().mul_add(LOG2_E, -power));
        let half = exp2(power - 1.0) * choose(power < 256.0, low.mul_add(LN_2, 1.0), 1.0);
        let near = x * polynomial(
            x * x,
            [
                1.0 / 39_916_800.0,
                1.0 / 362_880.0,
                1.0 / 5040.0,
                1.0 / 120.0,
                1.0 / 6.0,
                1.0,
            ],
        );
        choose(x.abs() < 1.0, near, (half - 0.25 / half).copysign(x))
    }

    /// The natural logarithm of `1 + x`. The last term puts back what that sum loses.
    #[inline(always)]
    fn log_of_one_plus(x: f32) -> f32 {
        let sum = 1.0 + x;
        log2(sum).mul_add(LN_2, choose(x < 4096.0, (x - (sum - 1.0)) / sum, 0.0))
    }

    /// The logarithm of `1 + rest`, which is twice `x` where squaring that could overflow.
    #[inline(always)]
    fn area(x: f32, rest: f32) -> f32 {
        let is_far = x > 4096.0;
        log_of_one_plus(choose(is_far, x - 1.0, rest)) + choose(is_far, LN_2, 0.0)
    }

    #[inline(always)]
    pub(crate) fn asinh(x: f32) -> f32 {
        area(x.abs(), x.abs() + x * x / (1.0 + x.mul_add(x, 1.0).sqrt())).copysign(x)
    }

    #[inline(always)]
    pub(crate) fn acosh(x: f32) -> f32 {
        let above = choose(x < 1.0, f32::NAN, x - 1.0);
        area(x, above + (above * (above + 2.0)).sqrt())
    }

    #[inline(always)]
    pub(crate) fn atanh(x: f32) -> f32 {
        let ratio = choose(x.abs() > 1.0, f32::NAN, 2.0 * x.abs() / (1.0 - x.abs()));
        (0.5 * log_of_one_plus(ratio)).copysign(x)
    }

    pub(crate) use crate::alu::toward_zero::fma_of_singles as fma_toward_zero;
    pub(crate) use crate::machine::{to_signed, to_unsigned};

    /// Rounds to the nearest, and to even on a tie. A NaN keeps the top of its payload, and becomes quiet.
    #[inline(always)]
    pub(crate) fn to_half(x: f32) -> u32 {
        let size = x.abs().to_bits();
        // Adding a half leaves the bits of a subnormal result at the bottom.
        let subnormal = (x.abs() + 0.5).to_bits().wrapping_sub(0.5_f32.to_bits());
        let normal = (size + 0xFFF + (size >> 13 & 1)).wrapping_sub(112 << 23) >> 13;
        let half = if size < 113 << 23 { subnormal } else { normal };
        let half = if size >= 143 << 23 { 0x7C00 } else { half };
        let half = if x.is_nan() {
            0x7E00 | size >> 13 & 0x3FF
        } else {
            half
        };
        half | x.to_bits() >> 16 & 0x8000
    }
}

pub(super) mod wide {
    pub(crate) use libm::{
        acosh, asinh, atan2, atanh, cos, exp2, fmod as remainder, log2, sin, sinh, tanh,
    };

    pub(crate) use crate::alu::toward_zero::fma_of_doubles as fma_toward_zero;

    #[inline(always)]
    pub(crate) fn multiply_high(a: u64, b: u64) -> u64 {
        let (low, high) = (|it: u64| it & 0xFFFF_FFFF, |it: u64| it >> 32);
        let first = high(a) * low(b) + high(low(a) * low(b));
        let second = low(a) * high(b) + low(first);
        high(a) * high(b) + high(first) + high(second)
    }

    #[inline(always)]
    pub(crate) fn divide(a: u64, b: u64) -> u64 {
        a / b
    }

    /// As for 32 bits.
    #[inline(always)]
    pub(crate) fn highest_bit(a: u64) -> u64 {
        let exponent = ((a & !(a >> 1)) as f64).to_bits() >> 52;
        if a == 0 {
            !0
        } else {
            exponent.wrapping_sub(1023)
        }
    }

    frexp!(f64, u64, i64);

    /// In two steps, of which only the second can round.
    #[inline(always)]
    pub(crate) fn ldexp(x: f64, power: i64) -> f64 {
        let (significand, exponent) = frexp(x);
        let biased = ((exponent + power).clamp(-1100, 1100) + 2 * 1023) as u64;
        let (first, second) = (biased / 2, biased - biased / 2);
        significand * f64::from_bits(first << 52) * f64::from_bits(second << 52)
    }

    // AVX2 converts no 64-bit integers, so the compiler would take `as` apart into lanes.

    /// The whole part of a size below 2^64.
    #[inline(always)]
    fn whole_part(x: f64) -> u64 {
        let shift = (1023 + 63_u64).wrapping_sub(x.abs().to_bits() >> 52);
        let whole = (x.to_bits() << 11 | 1 << 63) >> (shift & 63);
        if x.abs() >= 1.0 { whole } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn to_signed(x: f64) -> i64 {
        let sign = u64::from(x < 0.0).wrapping_neg();
        let inside = (whole_part(x) ^ sign).wrapping_sub(sign);
        let is_outside = x.abs() >= (1_u64 << 63) as f64;
        (if is_outside {
            u64::MAX >> 1 ^ sign
        } else {
            inside
        }) as i64
    }

    #[inline(always)]
    pub(crate) fn to_unsigned(x: f64) -> u64 {
        let inside = whole_part(x) & u64::from(x > 0.0).wrapping_neg();
        inside | u64::from(x >= (1_u128 << 64) as f64).wrapping_neg()
    }

    /// Each word becomes the low bits of a double, and only their sum is rounded.
    #[inline(always)]
    pub(crate) fn from_signed(a: i64) -> f64 {
        const LOW: f64 = (1_u64 << 52) as f64;
        const HIGH: f64 = (1_u128 << 84) as f64 + (1_u64 << 63) as f64;
        let low = f64::from_bits(a as u64 & 0xFFFF_FFFF | LOW.to_bits());
        let high = f64::from_bits(a as u64 >> 32 ^ HIGH.to_bits());
        (high - (HIGH + LOW)) + low
    }

    /// Rounds a long number to odd, so that a double holds it and two roundings act as one.
    #[inline(always)]
    fn fit_for_double(a: u64, is_long: bool) -> u64 {
        let spare = if is_long { 0x7FF } else { 0 };
        (a | ((a & spare) + spare)) & !spare
    }

    #[inline(always)]
    pub(crate) fn single_from_signed(a: i64) -> f32 {
        let is_long = a.wrapping_add(1 << 53) as u64 >> 54 != 0;
        from_signed(fit_for_double(a as u64, is_long) as i64) as f32
    }

    #[inline(always)]
    pub(crate) fn single_from_unsigned(a: u64) -> f32 {
        fit_for_double(a, a >> 53 != 0) as f64 as f32
    }

    /// Goes by way of a single that is rounded to odd, so that the two roundings act as one.
    #[inline(always)]
    pub(crate) fn to_half(x: f64) -> u32 {
        const SPARE: u64 = (1 << 29) - 1;
        let odd = (x.to_bits() | ((x.to_bits() & SPARE) + SPARE)) & !SPARE;
        super::narrow::to_half(f64::from_bits(odd) as f32)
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
            assert_ulps(sinh(x), libm::sinh(wide), 4.0);
            assert_ulps(asinh(x), libm::asinh(wide), 5.0);
            assert_ulps(acosh(x), wide.acosh(), 5.0);
            assert_ulps(atanh(x), libm::atanh(wide), 5.0);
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

    /// `half` has the bits of the processor's own conversions.
    #[test]
    fn a_nan_keeps_its_payload_and_becomes_quiet() {
        for half in (0..=u16::MAX).map(f16::from_bits).filter(|it| it.is_nan()) {
            let single = from_half(half.to_bits().into()).to_bits();
            assert_eq!(single, half.to_f32().to_bits());
            let signalling = f32::from_bits(single & !(1 << 22) | 1);
            assert_eq!(to_half(signalling), (half.to_bits() | 0x200).into());
        }
    }

    /// Numbers with long runs of zeros and of ones, which make ties and carries.
    fn patterned() -> impl Iterator<Item = u64> {
        let three_bits = |n: u32| (1_u64 << (n % 64)) | 1 << (n / 64 % 64) | 1 << (n / 4096);
        let seeds = (0..64 * 4096).step_by(3).map(three_bits).chain([0]);
        seeds.flat_map(|it| {
            [
                it,
                it.wrapping_sub(1),
                !it,
                it.wrapping_mul(0x9E37_79B9_7F4A_7C15),
            ]
        })
    }

    #[test]
    fn formulas_for_64_bits_are_exact() {
        for a in patterned() {
            let (signed, b) = (a as i64, a.rotate_left(17) ^ a >> 3);
            assert_eq!(
                wide::multiply_high(a, b),
                ((u128::from(a) * u128::from(b)) >> 64) as u64
            );
            assert_eq!(
                wide::highest_bit(a),
                a.checked_ilog2().map_or(!0, u64::from)
            );
            assert_eq!(
                highest_bit(a as u32),
                (a as u32).checked_ilog2().unwrap_or(!0)
            );
            assert_eq!(
                wide::from_signed(signed).to_bits(),
                (signed as f64).to_bits()
            );
            assert_eq!(wide::single_from_signed(signed), signed as f32);
            assert_eq!(wide::single_from_unsigned(a), a as f32);
            for x in [
                f64::from_bits(a),
                a as f64,
                signed as f64 / 1024.0,
                -(a as f64),
            ] {
                assert_eq!(
                    (wide::to_signed(x), wide::to_unsigned(x)),
                    (x as i64, x as u64)
                );
                let power = (b % 4601) as i32 - 2300;
                let (got, want) = (wide::ldexp(x, power.into()), libm::ldexp(x, power));
                assert!(
                    got.to_bits() == want.to_bits() || x.is_nan(),
                    "{x:e} by {power}"
                );
                let (got, want) = (wide::frexp(x), libm::frexp(x));
                assert_eq!((got.0.to_bits(), got.1), (want.0.to_bits(), want.1.into()));
            }
        }
    }

    #[test]
    fn scaling_and_remainders_are_exact() {
        let is_same = |a: f32, b: f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        for bits in patterned() {
            let (x, power) = (f32::from_bits(bits as u32), (bits % 701) as i32 - 350);
            let (got, want) = (frexp(x), libm::frexpf(x));
            assert!(is_same(got.0, want.0) && got.1 == want.1, "{x:e}");
            assert!(is_same(ldexp(x, power), libm::ldexpf(x, power)), "{x:e}");
            for y in [
                f32::from_bits((bits >> 32) as u32),
                x / (bits % 999_999_937) as f32,
            ] {
                assert!(is_same(remainder(x, y), x % y), "{x:e} % {y:e}");
            }
        }
    }

    #[test]
    fn a_signed_offset_that_leaves_a_word_is_out_of_bounds() {
        let edges = [0, 1, 4, 65_536, 0x7FFF_FFFF, 1 << 31, !0 - 4, !0 - 1, !0];
        for (base, index, stride) in
            (0..729).map(|n| (edges[n % 9], edges[n / 9 % 9], edges[n / 81]))
        {
            let exact = i128::from(base) + i128::from(index as i32) * i128::from(stride);
            let want = u32::try_from(exact)
                .ok()
                .filter(|_| base != !0)
                .unwrap_or(!0);
            assert_eq!(
                crate::alu::Alu::SignedOffset.narrow()(base, index, stride, 0),
                want
            );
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
