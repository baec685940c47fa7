//! Division by a constant, as products and shifts.

use super::build::State;
use super::{Builder, Word};
use crate::alu::Alu::*;

const MOST_POSITIVE: u32 = i32::MAX.cast_unsigned();

/// Which sign a remainder takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    /// The operands are unsigned.
    None,
    OfDividend,
    OfDivisor,
}

/// The `factor` and `shift` for which `(a * factor) >> shift` is `a / by` for each `a` up to `most`.
fn reciprocals(by: u32, most: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..64).filter_map(move |shift| {
        let (scale, by) = (1_u64 << shift, u64::from(by));
        let factor = u32::try_from(scale.div_ceil(by)).ok()?;
        // The factor's excess must add less than `1 / by` to any quotient.
        let excess = u64::from(factor) * by - scale;
        (excess * u64::from(most) < scale).then_some((factor, shift))
    })
}

impl State {
    /// As `UDiv`.
    pub(super) fn unsigned_quotient(&mut self, a: Word, by: u32) -> Word {
        let most = self.most(a);
        let fits_a_word =
            |&(factor, shift): &(u32, u32)| shift < u32::BITS && most.checked_mul(factor).is_some();
        let quotient = if by == 0 {
            return a;
        } else if most < by {
            self.constant(0)
        } else if by.is_power_of_two() {
            self.with_constant(Shr, a, by.ilog2())
        } else if let Some((factor, shift)) = reciprocals(by, most).find(fits_a_word) {
            let product = self.with_constant(IMul, a, factor);
            self.with_constant(Shr, product, shift)
        } else if let Some((factor, shift)) = reciprocals(by, most).find(|it| it.1 >= u32::BITS) {
            let high = self.with_constant(UMulHigh, a, factor);
            self.with_constant(Shr, high, shift - u32::BITS)
        } else if by.is_multiple_of(2) {
            let smaller = self.with_constant(Shr, a, by.trailing_zeros());
            self.unsigned_quotient(smaller, by >> by.trailing_zeros())
        } else {
            // The factor has 33 bits. The top one adds `a`, by way of a mean that cannot overflow.
            let factor = (1_u128 << (33 + by.ilog2())).div_ceil(by.into()) as u32;
            let high = self.with_constant(UMulHigh, a, factor);
            let gap = self.alu(ISub, &[a, high]);
            let half = self.with_constant(Shr, gap, 1);
            let mean = self.alu(IAdd, &[half, high]);
            self.with_constant(Shr, mean, by.ilog2())
        };
        self.known_up_to(quotient, most / by)
    }

    /// As `SDiv`.
    pub(super) fn signed_quotient(&mut self, a: Word, by: i32) -> Word {
        let size = by.unsigned_abs();
        let quotient = if size <= 1 || self.most(a) <= MOST_POSITIVE {
            self.unsigned_quotient(a, size)
        } else if size.is_power_of_two() {
            // A shift rounds down, so a negative number first gains `size - 1`.
            let sign = self.with_constant(Sar, a, 31);
            let bias = self.with_constant(And, sign, size - 1);
            let biased = self.alu(IAdd, &[a, bias]);
            self.with_constant(Sar, biased, size.ilog2())
        } else {
            let sign = self.with_constant(Sar, a, 31);
            let absolute = self.negated_if(sign, a);
            let absolute = self.known_up_to(absolute, MOST_POSITIVE + 1);
            let quotient = self.unsigned_quotient(absolute, size);
            self.negated_if(sign, quotient)
        };
        if by >= 0 {
            return quotient;
        }
        let zero = self.constant(0);
        self.alu(ISub, &[zero, quotient])
    }

    /// `by` is positive, as the operands are read.
    fn remainder(&mut self, a: Word, by: u32, sign: Sign) -> Word {
        let is_unsigned = sign == Sign::None || self.most(a) <= MOST_POSITIVE;
        if by.is_power_of_two() && (is_unsigned || sign == Sign::OfDivisor) {
            return self.with_constant(And, a, by - 1);
        }
        let quotient = self.with_constant(if is_unsigned { UDiv } else { SDiv }, a, by);
        let multiple = self.with_constant(IMul, quotient, by);
        let rest = self.alu(ISub, &[a, multiple]);
        if is_unsigned {
            self.known_up_to(rest, by - 1)
        } else if sign == Sign::OfDivisor {
            // Read as unsigned, a negative remainder is the larger of the two.
            let raised = self.with_constant(IAdd, rest, by);
            let least = self.alu(UMin, &[rest, raised]);
            self.known_up_to(least, by - 1)
        } else {
            rest
        }
    }

    /// `condition` is all ones or zero.
    fn negated_if(&mut self, condition: Word, a: Word) -> Word {
        let flipped = self.alu(Xor, &[a, condition]);
        self.alu(ISub, &[flipped, condition])
    }

    fn known_up_to(&mut self, word: Word, most: u32) -> Word {
        self.facts[word.index()].most = most.min(self.most(word));
        word
    }
}

impl Builder {
    /// What is left of `a` after division by `by`, unless that is zero or negative.
    pub(crate) fn remainder(&self, a: Word, by: u32, sign: Sign) -> Option<Word> {
        let is_positive = by != 0 && (sign == Sign::None || by <= MOST_POSITIVE);
        is_positive.then(|| self.0.borrow_mut().remainder(a, by, sign))
    }
}
