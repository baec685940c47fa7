//! Arithmetic in an integer type. `i32` and `u32` wrap, and an abstract integer overflows.

use wgsl_lang::{BuiltinFunction, Scalar};

use super::Fault;
use crate::constants::Number;
use crate::tree::BinaryOp;

/// An integer type. Values of all three are held as `i64`.
#[derive(Clone, Copy)]
pub(super) struct Integer(pub Scalar);

impl Integer {
    /// The lowest value and the highest.
    pub(super) fn range(self) -> (i64, i64) {
        match self.0 {
            Scalar::I32 => (i32::MIN.into(), i32::MAX.into()),
            Scalar::U32 => (0, u32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        }
    }

    /// The value that has the same low bits.
    #[inline]
    pub(super) fn wrap(self, value: i64) -> i64 {
        match self.0 {
            Scalar::I32 => (value as i32).into(),
            Scalar::U32 => (value as u32).into(),
            _ => value,
        }
    }

    pub(super) fn holds(self, value: i64) -> bool {
        self.wrap(value) == value
    }

    /// What is wrong with a right operand, whatever the left is.
    #[inline]
    pub(super) fn check_right(self, op: BinaryOp, right: i64) -> Result<(), Fault> {
        let scalar = self.0;
        match op {
            BinaryOp::Divide | BinaryOp::Remainder if right == 0 => Err(Fault::new(format_args!(
                "this divides a value of `{scalar}` by zero"
            ))),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight if right >= 32 && !scalar.is_abstract() => {
                Err(Fault::new(format_args!(
                    "cannot shift by {right}, since `{scalar}` has 32 bits"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Any operator that gives an integer.
    #[inline]
    pub(super) fn arithmetic(self, op: BinaryOp, a: i64, b: i64) -> Result<i64, Fault> {
        self.check_right(op, b)?;
        let wraps = |(value, overflows): (i64, bool)| match self.0 {
            Scalar::AbstractInt => (!overflows).then_some(value),
            _ => Some(self.wrap(value)),
        };
        let quotient = || a.checked_div(b).filter(|&it| self.holds(it));
        let value = match op {
            BinaryOp::Add => wraps(a.overflowing_add(b)),
            BinaryOp::Subtract => wraps(a.overflowing_sub(b)),
            BinaryOp::Multiply => wraps(a.overflowing_mul(b)),
            BinaryOp::Divide => quotient(),
            BinaryOp::Remainder => quotient().map(|_| a % b),
            BinaryOp::And => Some(a & b),
            BinaryOp::Or => Some(a | b),
            BinaryOp::Xor => Some(a ^ b),
            BinaryOp::ShiftLeft => {
                let shifted = i128::from(a) << b.clamp(0, 64);
                i64::try_from(shifted).ok().filter(|&it| self.holds(it))
            }
            BinaryOp::ShiftRight => Some(a >> b.clamp(0, 63)),
            _ => return Err(Fault::operands()),
        };
        value.ok_or_else(|| Fault::overflow(format_args!("{a} {} {b}", op.spelling()), self.0))
    }

    /// One component of a builtin that works on each component alone.
    pub(super) fn builtin(
        self,
        function: BuiltinFunction,
        arguments: &[Number],
    ) -> Result<i64, Fault> {
        use BuiltinFunction::*;
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| arguments.get(at).map_or(0, |it| it.int()));
        let bits = x as u32;
        Ok(self.wrap(match function {
            Abs => x.wrapping_abs(),
            Clamp => x.max(y).min(z),
            CountLeadingZeros => bits.leading_zeros().into(),
            CountOneBits => bits.count_ones().into(),
            CountTrailingZeros => bits.trailing_zeros().into(),
            ExtractBits => match field(y, z) {
                (_, 0) => 0,
                (offset, count) if self.0 == Scalar::I32 => {
                    (x << (64 - offset - count)) >> (64 - count)
                }
                (offset, count) => (x >> offset) & ((1 << count) - 1),
            },
            FirstLeadingBit => (x.max(!x).checked_ilog2()).map_or(-1, i64::from),
            FirstTrailingBit if bits == 0 => -1,
            FirstTrailingBit => bits.trailing_zeros().into(),
            InsertBits => {
                let (offset, count) = field(z, w);
                let mask = ((1 << count) - 1) << offset;
                (x & !mask) | ((y << offset) & mask)
            }
            Max => x.max(y),
            Min => x.min(y),
            ReverseBits => bits.reverse_bits().into(),
            Sign => x.signum(),
            _ => return Err(Fault::operands()),
        }))
    }
}

/// The offset and the count of a bit field, cut to 32 bits.
fn field(offset: i64, count: i64) -> (i64, i64) {
    let offset = offset.clamp(0, 32);
    (offset, count.clamp(0, 32 - offset))
}
