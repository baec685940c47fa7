//! The bits of floats, and how they are rounded. Nothing here depends on the platform.

use half::f16;
use ir_core::Scalar;
use ir_core::conventions::Rounding;

use super::FloatModes;

pub(super) fn widen(ty: Scalar, bits: u64) -> f64 {
    match ty.width {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// A double has over twice the digits of the narrower floats, so rounding its sum, product or
/// quotient again gives what one rounding would.
pub(super) fn nearest(ty: Scalar, value: f64) -> u64 {
    match ty.width {
        16 => to_half(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Goes through a single that is rounded to odd, which keeps what the second rounding needs.
pub(super) fn to_half(value: f64) -> f16 {
    let near = value as f32;
    if !near.is_finite() || f64::from(near) == value {
        return f16::from_f32(near);
    }
    let toward_zero = near.to_bits() - u32::from(f64::from(near).abs() > value.abs());
    f16::from_f32(f32::from_bits(toward_zero | 1))
}

fn sign_bit(ty: Scalar) -> u64 {
    1 << (ty.width - 1)
}

fn fraction_bits(ty: Scalar) -> u32 {
    match ty.width {
        16 => f16::MANTISSA_DIGITS - 1,
        32 => f32::MANTISSA_DIGITS - 1,
        _ => f64::MANTISSA_DIGITS - 1,
    }
}

/// The quiet NaN with the sign and the leading payload of `bits`. A cast may give any NaN.
pub(super) fn convert_nan(from: Scalar, to: Scalar, bits: u64) -> u64 {
    let payload = bits << (u64::BITS - fraction_bits(from)) >> (u64::BITS - fraction_bits(to));
    let sign = u64::from(bits & sign_bit(from) != 0) * sign_bit(to);
    sign | nearest(to, f64::INFINITY) | 1 << (fraction_bits(to) - 1) | payload
}

/// `OpFConvert`, which rounds as `rounding` says.
pub(super) fn convert(from: Scalar, to: Scalar, bits: u64, rounding: Rounding) -> u64 {
    let exact = widen(from, bits);
    if exact.is_nan() {
        return convert_nan(from, to, bits);
    }
    let near = nearest(to, exact);
    let is_away_from_zero = match rounding {
        Rounding::TowardZero => false,
        Rounding::Up => exact > 0.0,
        Rounding::Down => exact < 0.0,
        Rounding::NearestEven => return near,
    };
    // Floats of one sign are in the order of their bits, up to infinity.
    let magnitude = widen(to, near).abs();
    if is_away_from_zero {
        near + u64::from(magnitude < exact.abs())
    } else {
        near - u64::from(magnitude > exact.abs())
    }
}

/// `OpFConvert` under `modes`, with the rounding of its own decoration if it has one. `None` if
/// the entry points would get different results.
pub(super) fn convert_under(
    modes: FloatModes,
    own: Option<Rounding>,
    [from, to]: [Scalar; 2],
    bits: u64,
) -> Option<u64> {
    let flush = |ty: Scalar, bits: u64| {
        let is_denormal = (1..1 << fraction_bits(ty)).contains(&(bits & !sign_bit(ty)));
        let is_flushed = is_denormal && modes.flushes(ty)?;
        Some(if is_flushed {
            bits & sign_bit(ty)
        } else {
            bits
        })
    };
    let bits = flush(from, bits)?;
    let rounded = |rounding| convert(from, to, bits, rounding);
    let result = match own.or(modes.rounding(to)) {
        Some(rounding) => rounded(rounding),
        None => Some(rounded(Rounding::NearestEven))
            .filter(|&it| it == rounded(Rounding::TowardZero))?,
    };
    flush(to, result)
}
