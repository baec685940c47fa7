//! Each operation on words as vector instructions that give the bits of [`crate::alu`]. A test
//! compares the two.

use super::Isa;
use super::vector_ops::VectorOp::*;
use super::vectors::{Floats, Integers, Toward, Truth, Vector};
use super::{functions, wide};
use crate::alu::Alu;

const SIGN: u32 = 1 << 31;

/// A comparison.
pub(super) fn test<'a>(alu: Alu, a: Vector<'a>, b: Vector<'a>) -> Option<Truth<'a>> {
    Some(match alu {
        Alu::Eq => a.equals(b),
        Alu::Ne => a.compare(Integers::NotEqual, false, b),
        Alu::ULt => a.below(b),
        Alu::ULe => a.compare(Integers::LessOrEqual, false, b),
        Alu::SLt => a.compare(Integers::Less, true, b),
        Alu::SLe => a.compare(Integers::LessOrEqual, true, b),
        Alu::FEq => a.is(Floats::Equal, b),
        Alu::FLt => a.less(b),
        Alu::FLe => a.is(Floats::LessOrEqual, b),
        _ => return None,
    })
}

/// Any other operation but a select, unless it is so rare that the interpreter does it.
pub(super) fn compute<'a>(alu: Alu, args: &[Vector<'a>]) -> Option<Vector<'a>> {
    let (a, b, isa) = (args[0], args[1 % args.len()], args[0].b.isa);
    let shift = |by_lane, by_constant| match b.known() {
        Some(count) => a.apply_with(by_constant, &[], count as u8 % 32),
        None => a.apply(by_lane, &[b & 31]),
    };
    Some(match alu {
        Alu::IAdd => a.plus(b),
        Alu::ISub => a.minus(b),
        Alu::IMul => a.times(b),
        Alu::UMulHigh => wide::multiply_high(a, b),
        Alu::UDiv => wide::divide(a, b.by(MaxUnsigned, 1)),
        Alu::SDiv => {
            let size = |x: Vector<'a>| x.apply(MaxSigned, &[x.int(0).minus(x)]);
            let sign = (a ^ b).shifted_with_sign(31);
            (wide::divide(size(a), size(b).by(MaxUnsigned, 1)) ^ sign).minus(sign)
        }
        Alu::And => a & b,
        Alu::Or => a | b,
        Alu::Xor => a ^ b,
        Alu::Shl => shift(ShiftLeft, ShiftLeftBy),
        Alu::Shr => shift(ShiftRight, ShiftRightBy),
        Alu::Sar => shift(ShiftSigned, ShiftSignedBy),
        Alu::UMin => a.apply(MinUnsigned, &[b]),
        Alu::UMax => a.apply(MaxUnsigned, &[b]),
        Alu::SMin => a.apply(MinSigned, &[b]),
        Alu::SMax => a.apply(MaxSigned, &[b]),
        Alu::BitCount => {
            let [low, high] = by_nibble(a, u8::count_ones);
            low.plus(high).times(a.int(0x0101_0101)) >> 24
        }
        Alu::BitReverse => {
            let [low, high] = by_nibble(a, |it| (it.reverse_bits() >> 4).into());
            (low << 4 | high).apply(PermuteBytes, &[bytes(a, |at| at ^ 3)])
        }
        Alu::FindMsb if isa == Isa::Avx512 => a.int(31).minus(a.apply(LeadingZeros, &[])),
        Alu::FindMsb => {
            // With the bit below the top one clear, the conversion cannot round up to a power of two.
            let exponent = (a >> 1).apply(AndNot, &[a]).apply(FromSigned, &[]) >> 23;
            exponent
                .minus(a.int(127))
                .by(MinSigned, 31)
                .by(MaxSigned, u32::MAX)
        }
        Alu::Offset => offset(a, b, args[2], args[3]),
        Alu::SignedOffset => signed_offset(a, b, args[2].known().filter(|&it| it > 0)?),
        Alu::FAdd => a + b,
        Alu::FSub => a - b,
        Alu::FMul => a * b,
        Alu::FDiv => a / b,
        Alu::Fma => a.mul_add(b, args[2]),
        Alu::FMin | Alu::FMax => extreme(alu == Alu::FMin, a, b),
        Alu::Flush => (a & b).equals(a.int(0)).select(a & a.int(0).minus(b), a),
        Alu::Sqrt => a.apply(Sqrt, &[]),
        Alu::Floor => a.rounded(Toward::Down),
        Alu::Ceil => a.rounded(Toward::Up),
        Alu::Trunc => a.rounded(Toward::Zero),
        Alu::RoundEven => a.rounded(Toward::Even),
        Alu::Sin => functions::sin(a),
        Alu::Cos => functions::cos(a),
        Alu::Exp2 => functions::exp2(a),
        Alu::Log2 => functions::log2(a),
        Alu::Atan2 => functions::atan2(a, b),
        Alu::Tanh => functions::tanh(a),
        Alu::FToS => to_signed(a),
        Alu::FToU => to_unsigned(a),
        Alu::SToF | Alu::SToSingle => a.apply(FromSigned, &[]),
        Alu::UToF | Alu::UToSingle if isa == Isa::Avx512 => a.apply(FromUnsigned, &[]),
        Alu::UToF | Alu::UToSingle => {
            let [high, low] = [a >> 16, a & 0xFFFF].map(|it| it.apply(FromSigned, &[]));
            high.mul_add(a.float(65_536.0), low)
        }
        Alu::FromHalf => packed_halves(a).apply(FromHalves, &[]),
        Alu::ToHalf => a.apply(ToHalves, &[]).apply(SpreadHalves, &[]),
        _ => return None,
    })
}

/// A constant, by the number of a byte in its row of 16.
fn bytes(like: Vector<'_>, byte: impl Fn(u8) -> u8) -> Vector<'_> {
    like.b
        .words(|lane| u32::from_le_bytes([0, 1, 2, 3].map(|at| byte(lane as u8 % 4 * 4 + at))))
}

/// A function of each byte's low and high four bits.
fn by_nibble(a: Vector<'_>, function: fn(u8) -> u32) -> [Vector<'_>; 2] {
    let table = bytes(a, |nibble| function(nibble) as u8);
    [a, a >> 4].map(|it| table.apply(PermuteBytes, &[it & 0x0F0F_0F0F]))
}

/// The low bytes of the words, side by side. Only for AVX2.
pub(super) fn packed_bytes(a: Vector<'_>) -> Vector<'_> {
    let rows = a.apply(PermuteBytes, &[bytes(a, |at| at % 4 * 4)]);
    rows.apply(InterleaveLow, &[rows.apply_with(ExtractRow, &[], 1)])
}

/// The low halves of the words, side by side.
pub(super) fn packed_halves(a: Vector<'_>) -> Vector<'_> {
    match (a.made_by(SpreadHalves), a.b.isa) {
        (Some(([Some(packed), _], _)), _) => packed,
        (_, Isa::Avx512) => a.apply(PackHalves, &[]),
        (_, Isa::Avx2) => a
            .apply(PermuteBytes, &[bytes(a, |at| at % 8 / 2 * 4 + at % 2)])
            .apply_with(PermutePairs, &[], 0b1000),
    }
}

pub(super) fn offset<'a>(
    base: Vector<'a>,
    index: Vector<'a>,
    stride: Vector<'a>,
    limit: Vector<'a>,
) -> Vector<'a> {
    let scaled = index.times(stride);
    let sum = match base.known() {
        Some(0) => scaled,
        _ => scaled.apply(MinUnsigned, &[base ^ u32::MAX]).plus(base),
    };
    index.below(limit).select(sum, base.int(u32::MAX))
}

fn signed_offset<'a>(base: Vector<'a>, index: Vector<'a>, stride: u32) -> Vector<'a> {
    let size = index.apply(MaxSigned, &[index.int(0).minus(index)]);
    let at_most = |a: Vector<'a>, b| a.compare(Integers::LessOrEqual, false, b);
    let space = index.signs().select(base, base ^ u32::MAX);
    let is_inside = at_most(size, base.int(u32::MAX / stride))
        & at_most(size.times(base.int(stride)), space)
        & base.below(base.int(u32::MAX));
    is_inside.select(base.plus(index.times(base.int(stride))), base.int(u32::MAX))
}

/// Whether it is sure not to be a signalling NaN.
fn is_quiet(a: Vector<'_>) -> bool {
    let of_arithmetic = |a: Vector<'_>| {
        let quieting = [
            AddFloat,
            SubFloat,
            MulFloat,
            DivFloat,
            Fma,
            Sqrt,
            Round,
            Range,
            Scale,
            FromSigned,
            FromUnsigned,
            FromHalves,
        ];
        quieting.into_iter().any(|op| a.made_by(op).is_some())
    };
    let with_other_sign = |op, bits| matches!(a.made_by(op), Some(([Some(x), Some(y)], _)) if y.known() == Some(bits) && of_arithmetic(x));
    a.known().is_some_and(|it| !f32::from_bits(it).is_nan())
        || of_arithmetic(a)
        || with_other_sign(And, !SIGN)
        || with_other_sign(Xor, SIGN)
}

fn extreme<'a>(is_least: bool, a: Vector<'a>, b: Vector<'a>) -> Vector<'a> {
    let plain = if is_least {
        LessOrSecond
    } else {
        GreaterOrSecond
    };
    // The processor's own gives its second argument for a NaN, and for two zeros.
    let suits = |bound: Vector<'a>| {
        bound
            .known()
            .is_some_and(|it| !f32::from_bits(it).is_nan() && it != if is_least { 0 } else { SIGN })
    };
    if suits(b) {
        a.apply(plain, &[b])
    } else if suits(a) {
        b.apply(plain, &[a])
    } else if a.b.isa == Isa::Avx512 {
        // Only a quiet NaN loses here.
        let [a, b] = [a, b].map(|it| if is_quiet(it) { it } else { it * 1.0 });
        b.apply_with(Range, &[a], if is_least { 4 } else { 5 })
    } else {
        let (chosen, is_number) = (
            a.is(Floats::Unordered, a).select(b, b.apply(plain, &[a])),
            b.is(Floats::Ordered, b).words(),
        );
        match is_least {
            true => chosen | (b & SIGN & is_number),
            false => (b.apply(AndNot, &[is_number & SIGN])).apply(AndNot, &[chosen]),
        }
    }
}

/// The processor gives the least integer for all that is out of range.
fn to_signed(a: Vector<'_>) -> Vector<'_> {
    let fits = a.is(Floats::LessOrEqual, a.float(2_147_483_520.0));
    fits.select(
        a.apply(ToSigned, &[]),
        a.is(Floats::Ordered, a).only(a.int(!SIGN)),
    )
}

fn to_unsigned(a: Vector<'_>) -> Vector<'_> {
    let a = a.by(GreaterOrSecond, 0);
    if a.b.isa == Isa::Avx512 {
        return a.apply(ToUnsigned, &[]);
    }
    let (low, high) = (
        a.apply(ToSigned, &[]),
        (a - 2_147_483_648.0).apply(ToSigned, &[]),
    );
    low | (high & low.shifted_with_sign(31))
        | a.is(Floats::NotLessOrEqual, a.float(4_294_967_040.0))
            .words()
}
