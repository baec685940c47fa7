//! `a * b + c`, rounded once and toward zero. Rust's floats round only to the nearest.

/// A double holds the product, and a second one what the sum leaves out.
#[inline(always)]
pub(crate) fn fma_of_singles(a: f32, b: f32, c: f32) -> f32 {
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + addend;
    let added = sum - product;
    let error = (product - (sum - added)) + (addend - added);
    let nearest = sum as f32;
    let shortfall = (sum - f64::from(nearest)) + error;
    // Neighbouring floats have neighbouring bits, and infinity follows the greatest.
    let is_long = shortfall * sum < 0.0;
    f32::from_bits(nearest.to_bits() - u32::from(is_long))
}

/// `size * 2^exponent`. The size's top bit is [`TOP`], so the order of the fields is that of size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    exponent: i32,
    size: u128,
    is_negative: bool,
}

/// It leaves a bit above for a carry, and 20 bits below a product.
const TOP: u32 = 125;

const FRACTION_BITS: i32 = 52;
const LEAST_EXPONENT: i32 = -1074;

impl Term {
    /// The exact product of two finite numbers that are not zero.
    fn product(a: f64, b: f64) -> Self {
        let [(a_size, a_exponent), (b_size, b_exponent)] = [a, b].map(|it| {
            let (fraction, exponent) = libm::frexp(it.abs());
            let size = fraction * (2_u64 << FRACTION_BITS) as f64;
            (u128::from(size as u64), exponent - FRACTION_BITS - 1)
        });
        let size = a_size * b_size;
        let shift = TOP - size.ilog2();
        Self {
            exponent: a_exponent + b_exponent - shift as i32,
            size: size << shift,
            is_negative: (a < 0.0) != (b < 0.0),
        }
    }
}

pub(crate) fn fma_of_doubles(a: f64, b: f64, c: f64) -> f64 {
    if a == 0.0 || b == 0.0 || !(a.is_finite() && b.is_finite() && c.is_finite()) {
        // Nothing is rounded.
        return a.mul_add(b, c);
    }
    let product = Term::product(a, b);
    if c == 0.0 {
        return truncated(product.size, product);
    }
    let addend = Term::product(c, 1.0);
    let (large, small) = (product.max(addend), product.min(addend));
    let shift = large.exponent.abs_diff(small.exponent);
    let aligned = small.size.unbounded_shr(shift);
    if large.is_negative == small.is_negative {
        return truncated(large.size + aligned, large);
    }
    let lost_bits = aligned.unbounded_shl(shift) != small.size;
    match large.size - aligned - u128::from(lost_bits) {
        0 => 0.0,
        size => truncated(size, large),
    }
}

/// The double that has the leading bits of `size`, on the scale and with the sign of `like`.
fn truncated(size: u128, like: Term) -> f64 {
    let last = (like.exponent + size.ilog2() as i32 - FRACTION_BITS)
        .max(LEAST_EXPONENT)
        .max(like.exponent);
    let kept = size.unbounded_shr(last.abs_diff(like.exponent));
    let size = libm::ldexp(kept as f64, last).min(f64::MAX);
    if like.is_negative { -size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_are_cut_at_every_edge() {
        let (tiny, above_one) = (f64::from_bits(1), 1.0_f64.next_up());
        for (a, b, c, right) in [
            (1.0, 1.0, -tiny, 1.0_f64.next_down()),
            (-1.0, 1.0, tiny, -1.0_f64.next_down()),
            (1.0, 1.0, f64::EPSILON * 0.75, 1.0),
            (above_one, above_one, -1.0, 2.0 * f64::EPSILON),
            (f64::MAX, 2.0, -0.0, f64::MAX),
            (f64::MAX, -f64::MAX, f64::MAX, f64::MIN),
            (3.0 * tiny, 0.5, -0.0, tiny),
            (tiny, -tiny, -0.0, -0.0),
            (3.0, -1.0, 3.0, 0.0),
            (f64::INFINITY, 1.0, 1.0, f64::INFINITY),
        ] {
            let got = fma_of_doubles(a, b, c);
            assert_eq!(got.to_bits(), right.to_bits(), "{a:e} * {b:e} + {c:e}");
        }
    }

    /// The two share no step, and cutting twice is the same as cutting once.
    #[test]
    fn singles_agree_with_doubles() {
        let mut state = 1_u64;
        let mut random = || {
            state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
            // Short fractions make exact sums and ties.
            f32::from_bits((state >> 32) as u32 & !0 << ((state >> 20) % 24))
        };
        for round in 0..200_000 {
            let (a, b) = (random(), random());
            let c = [random(), -(a * b), -0.0][round % 3];
            let wide = fma_of_doubles(a.into(), b.into(), c.into());
            let is_long = f64::from(wide as f32).abs() > wide.abs();
            let right = (wide as f32).to_bits() - u32::from(is_long);
            let got = fma_of_singles(a, b, c);
            let is_right = got.to_bits() == right || got.is_nan() && wide.is_nan();
            assert!(is_right, "{a:e} * {b:e} + {c:e}");
        }
    }
}
