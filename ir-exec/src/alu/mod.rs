//! What each operation on one lane means, said once for 32 and for 64 bits.
//!
//! Constant folding, uniform instructions and vector kernels all come from this table, so a result
//! never depends on which of them made it. No operation can trap, and no two are contracted into a
//! fused multiply-add, so every processor gives the same numbers. `true` is all ones.

mod math;
pub(crate) mod series;
mod toward_zero;

pub(crate) use self::math::narrow::short_remainder;

/// A 32-bit operation as a type, for kernels to be built from.
pub(crate) trait Function {
    const ALU: Alu;
    fn apply(a: u32, b: u32, c: u32, d: u32) -> u32;
}

/// A number that is kept as the bits `B`.
trait Held<B> {
    fn from_held(bits: B) -> Self;
    fn held(self) -> B;
}

macro_rules! held {
    ($bits:ty: $($ty:ty, $from:expr, $into:expr;)*) => {$(
        impl Held<$bits> for $ty {
            #[inline(always)]
            fn from_held(bits: $bits) -> Self {
                $from(bits)
            }

            #[inline(always)]
            fn held(self) -> $bits {
                $into(self)
            }
        }
    )*};
}

held! { u32:
    u32, u32::from, u32::from;
    i32, u32::cast_signed, i32::cast_unsigned;
    f32, f32::from_bits, f32::to_bits;
    bool, |bits: u32| bits.cast_signed() < 0, |it| u32::from(it).wrapping_neg();
}

held! { u64:
    u64, u64::from, u64::from;
    i64, u64::cast_signed, i64::cast_unsigned;
    f64, f64::from_bits, f64::to_bits;
    bool, |bits| bits != 0, |it| u64::from(it).wrapping_neg();
}

/// In a row, `U`, `S` and `F` are the unsigned, signed and float types of the width, and `by_width`
/// holds the functions that differ between widths.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($arg:ident: $ty:ty),*) => $body:expr;)*) => {
        /// An operation on one lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Alu {
            $($(#[$doc])* $name,)*
        }

        impl Alu {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];
            pub(crate) const COUNT: usize = Self::ALL.len();

            /// The operation on 32-bit values.
            #[inline(always)]
            pub(crate) fn narrow(self) -> fn(u32, u32, u32, u32) -> u32 {
                match self {
                    $(Self::$name => narrow::$name::apply,)*
                }
            }

            /// The operation on 64-bit values.
            #[inline(always)]
            pub(crate) fn wide(self) -> fn(u64, u64, u64, u64) -> u64 {
                match self {
                    $(Self::$name => wide::$name::apply,)*
                }
            }
        }

        #[allow(clippy::unnecessary_cast)]
        pub(crate) mod narrow {
            use super::{math::narrow as by_width, *};
            type U = u32;
            type S = i32;
            type F = f32;
            $(
                pub(crate) struct $name;

                impl Function for $name {
                    const ALU: Alu = Alu::$name;

                    #[inline(always)]
                    fn apply(first: U, second: U, third: U, fourth: U) -> U {
                        let [$($arg,)* ..] = [first, second, third, fourth];
                        $(let $arg = <$ty as Held<U>>::from_held($arg);)*
                        Held::<U>::held($body)
                    }
                }
            )*
        }

        #[allow(clippy::unnecessary_cast)]
        pub(crate) mod wide {
            use super::{math::wide as by_width, *};
            type U = u64;
            type S = i64;
            type F = f64;
            $(
                pub(crate) struct $name;

                impl WideFunction for $name {
                    const ALU: Alu = Alu::$name;

                    #[inline(always)]
                    fn apply(first: U, second: U, third: U, fourth: U) -> U {
                        let [$($arg,)* ..] = [first, second, third, fourth];
                        $(let $arg = <$ty as Held<U>>::from_held($arg);)*
                        Held::<U>::held($body)
                    }
                }
            )*
        }
    };
}

/// A 64-bit operation as a type.
pub(crate) trait WideFunction {
    const ALU: Alu;
    fn apply(a: u64, b: u64, c: u64, d: u64) -> u64;
}

operations! {
    IAdd(a: U, b: U) => a.wrapping_add(b);
    ISub(a: U, b: U) => a.wrapping_sub(b);
    IMul(a: U, b: U) => a.wrapping_mul(b);
    UMulHigh(a: U, b: U) => by_width::multiply_high(a, b);
    /// Division by zero gives the dividend, as it does in WGSL.
    UDiv(a: U, b: U) => by_width::divide(a, b.max(1));
    SDiv(a: S, b: S) => {
        let size = by_width::divide(a.unsigned_abs(), b.unsigned_abs().max(1));
        if (a ^ b) < 0 { size.wrapping_neg() } else { size }
    };
    And(a: U, b: U) => a & b;
    Or(a: U, b: U) => a | b;
    Xor(a: U, b: U) => a ^ b;
    /// Shifts take their count modulo the width.
    Shl(a: U, b: U) => a.wrapping_shl(b as u32);
    Shr(a: U, b: U) => a.wrapping_shr(b as u32);
    Sar(a: S, b: U) => a.wrapping_shr(b as u32);
    UMin(a: U, b: U) => if b < a { b } else { a };
    UMax(a: U, b: U) => if b > a { b } else { a };
    SMin(a: S, b: S) => if b < a { b } else { a };
    SMax(a: S, b: S) => if b > a { b } else { a };
    Eq(a: U, b: U) => a == b;
    Ne(a: U, b: U) => a != b;
    ULt(a: U, b: U) => a < b;
    ULe(a: U, b: U) => a <= b;
    SLt(a: S, b: S) => a < b;
    SLe(a: S, b: S) => a <= b;
    Select(condition: bool, a: U, b: U) => if condition { a } else { b };
    BitCount(a: U) => a.count_ones() as U;
    BitReverse(a: U) => a.reverse_bits();
    /// The number of the highest bit that is set, or -1.
    FindMsb(a: U) => by_width::highest_bit(a);
    /// An address. All ones is out of bounds for every memory, and stays so.
    Offset(base: U, index: U, stride: U, limit: U) => {
        let offset = base.saturating_add(index.wrapping_mul(stride));
        if index < limit { offset } else { U::MAX }
    };
    SignedOffset(base: U, index: S, stride: U) => {
        let step = index.unsigned_abs().wrapping_mul(stride);
        let offset = if index < 0 { base.wrapping_sub(step) } else { base.wrapping_add(step) };
        let wraps = if index < 0 { step > base } else { offset < base };
        let is_far = by_width::multiply_high(index.unsigned_abs(), stride) != 0;
        if wraps | is_far | (base == U::MAX) { U::MAX } else { offset }
    };

    FAdd(a: F, b: F) => a + b;
    FSub(a: F, b: F) => a - b;
    FMul(a: F, b: F) => a * b;
    FDiv(a: F, b: F) => a / b;
    FRem(a: F, b: F) => by_width::remainder(a, b);
    Fma(a: F, b: F, c: F) => a.mul_add(b, c);
    /// As `Fma`, rounded toward zero.
    FmaTowardZero(a: F, b: F, c: F) => by_width::fma_toward_zero(a, b, c);
    /// A NaN loses to a number, and -0 is less than +0. The sign is put right by a mask that
    /// depends on `b` alone, so a uniform bound pays for it once.
    FMin(a: F, b: F) => {
        let least = if (b < a) | a.is_nan() { b } else { a };
        least.to_bits() | if b.is_nan() { 0 } else { b.to_bits() & !(U::MAX >> 1) }
    };
    FMax(a: F, b: F) => {
        let most = if (b > a) | a.is_nan() { b } else { a };
        most.to_bits() & if b.is_nan() { U::MAX } else { b.to_bits() | U::MAX >> 1 }
    };
    /// Makes a denormal number a zero of its sign. `exponent` has the bits of the float's exponent.
    Flush(a: U, exponent: U) => if a & exponent == 0 { a & exponent.wrapping_neg() } else { a };
    FEq(a: F, b: F) => a == b;
    FLt(a: F, b: F) => a < b;
    FLe(a: F, b: F) => a <= b;
    Sqrt(a: F) => a.sqrt();
    Floor(a: F) => a.floor();
    Ceil(a: F) => a.ceil();
    Trunc(a: F) => a.trunc();
    RoundEven(a: F) => a.round_ties_even();
    Sin(a: F) => by_width::sin(a);
    Cos(a: F) => by_width::cos(a);
    Exp2(a: F) => by_width::exp2(a);
    Log2(a: F) => by_width::log2(a);
    Atan2(y: F, x: F) => by_width::atan2(y, x);
    Tanh(a: F) => by_width::tanh(a);
    Sinh(a: F) => by_width::sinh(a);
    Asinh(a: F) => by_width::asinh(a);
    Acosh(a: F) => by_width::acosh(a);
    Atanh(a: F) => by_width::atanh(a);
    Ldexp(a: F, power: S) => by_width::ldexp(a, power.clamp(-5000, 5000));
    /// A zero, an infinity or a NaN is its own significand, and has the exponent 0.
    Significand(a: F) => by_width::frexp(a).0;
    Exponent(a: F) => by_width::frexp(a).1;

    /// Conversions to integers saturate, and give zero for a NaN.
    FToS(a: F) => by_width::to_signed(a);
    FToU(a: F) => by_width::to_unsigned(a);
    SToF(a: S) => by_width::from_signed(a);
    UToF(a: U) => a as F;
    SToSingle(a: S) => by_width::single_from_signed(a).to_bits() as U;
    UToSingle(a: U) => by_width::single_from_unsigned(a).to_bits() as U;
    FromSingle(a: U) => f32::from_bits(a as u32) as F;
    ToSingle(a: F) => (a as f32).to_bits() as U;
    FromHalf(a: U) => math::from_half(a as u32) as F;
    ToHalf(a: F) => by_width::to_half(a) as U;
}

impl Alu {
    pub(crate) fn commutes(self) -> bool {
        use Alu::*;
        matches!(
            self,
            IAdd | IMul | And | Or | Xor | UMin | UMax | SMin | SMax | Eq | Ne | FAdd | FMul | FEq
        )
    }

    pub(crate) fn compares(self) -> bool {
        use Alu::*;
        matches!(self, Eq | Ne | ULt | ULe | SLt | SLe | FEq | FLt | FLe)
    }
}
