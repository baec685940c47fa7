//! Runs of 32-bit integers, which have no sign until an operation reads them with one.

/// How an operation reads the bits of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Unsigned,
    Signed,
}

/// How many 32-bit integers there are.
const SPAN: i64 = 1 << 32;

impl Sign {
    /// All the numbers that it can read.
    pub(super) fn all(self) -> Range {
        let low = match self {
            Self::Unsigned => 0,
            Self::Signed => i32::MIN.into(),
        };
        let high = low + SPAN - 1;
        Range { low, high }
    }
}

/// The numbers from `low` to `high`, each modulo 2³². They all fit a `u32`, or all an `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) low: i64,
    pub(super) high: i64,
}

/// All integers.
impl Default for Range {
    fn default() -> Self {
        Sign::Unsigned.all()
    }
}

impl Range {
    /// The numbers from `low` to `high`, wrapped to 32 bits.
    pub(super) fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        let (low, high) = (low.into(), high.into());
        if !(0..SPAN.into()).contains(&(high - low)) {
            return Self::default();
        }
        let fitted = [i64::from(low as u32), i64::from(low as i32)].map(|start| Self {
            low: start,
            high: start + (high - low) as i64,
        });
        match fitted {
            [unsigned, _] if unsigned.fits(Sign::Unsigned) => unsigned,
            [_, signed] if signed.fits(Sign::Signed) => signed,
            _ => Self::default(),
        }
    }

    pub(super) fn fits(self, sign: Sign) -> bool {
        sign.all().low <= self.low && self.high <= sign.all().high
    }

    /// The numbers that an operation of this sign sees.
    pub(super) fn read(self, sign: Sign) -> Self {
        let shifted = |by: i64| Self {
            low: self.low + by,
            high: self.high + by,
        };
        let mut readings = [self, shifted(SPAN), shifted(-SPAN)].into_iter();
        readings.find(|it| it.fits(sign)).unwrap_or(sign.all())
    }

    pub(super) fn unsigned(self) -> Self {
        self.read(Sign::Unsigned)
    }

    pub(super) fn signed(self) -> Self {
        self.read(Sign::Signed)
    }

    /// The one number that it holds, as a `u32`.
    pub(super) fn only(self) -> Option<u32> {
        (self.low == self.high).then_some(self.low as u32)
    }

    pub(super) fn has(self, bits: u32) -> bool {
        (i64::from(bits) - self.low).rem_euclid(SPAN) <= self.high - self.low
    }

    /// The smallest that `make` gives for either sign. Each must hold all that is asked for.
    fn smallest(make: impl Fn(Sign) -> Self) -> Self {
        let [a, b] = [Sign::Unsigned, Sign::Signed].map(make);
        std::cmp::min_by_key(a, b, |it| it.high - it.low)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self::smallest(|sign| {
            let (a, b) = (self.read(sign), other.read(sign));
            Self::new(a.low.min(b.low), a.high.max(b.high))
        })
    }

    /// Its numbers that lie from `low` to `high` when read with `sign`, or more. If there are none,
    /// the code does not run, and any answer is right.
    pub(super) fn within(self, sign: Sign, low: i64, high: i64) -> Self {
        let own = self.read(sign);
        let narrowed = Self::new(own.low.max(low), own.high.min(high));
        std::cmp::min_by_key(self, narrowed, |it| it.high - it.low)
    }

    pub(super) fn add(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub(super) fn sub(self, other: Self) -> Self {
        Self::new(self.low - other.high, self.high - other.low)
    }

    /// The range of a function that is at its least and greatest where its operands are.
    fn of_corners(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        let [a, b] = [self.low, self.high].map(|it| function(it.into(), other.low.into()));
        let [c, d] = [self.low, self.high].map(|it| function(it.into(), other.high.into()));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    pub(super) fn mul(self, other: Self) -> Self {
        Self::smallest(|sign| self.read(sign).of_corners(other.read(sign), |a, b| a * b))
    }

    /// A division that may be undefined gives anything, and so do the remainder and the shifts.
    pub(super) fn div(self, divisor: Self, sign: Sign) -> Self {
        match divisor.read(sign) {
            divisor if divisor.low > 0 => self.read(sign).of_corners(divisor, |a, b| a / b),
            _ => Self::default(),
        }
    }

    /// The remainder that has the sign of the dividend.
    pub(super) fn rem(self, divisor: Self, sign: Sign) -> Self {
        let (a, divisor) = (self.read(sign), divisor.read(sign));
        if divisor.low <= 0 {
            return Self::default();
        }
        let most = divisor.high - 1;
        Self::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
    }

    pub(super) fn shift_left(self, count: Self) -> Self {
        match count.unsigned() {
            count if count.high < 32 => self.of_corners(count, |a, b| a << b),
            _ => Self::default(),
        }
    }

    pub(super) fn shift_right(self, count: Self, sign: Sign) -> Self {
        match count.unsigned() {
            count if count.high < 32 => self.read(sign).of_corners(count, |a, b| a >> b),
            _ => Self::default(),
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self::new(0, self.unsigned().high.min(other.unsigned().high))
    }

    /// The range of `|` and of `^`.
    pub(super) fn or(self, other: Self) -> Self {
        let bits = (self.unsigned().high | other.unsigned().high) as u64;
        Self::new(0, (bits + 1).next_power_of_two() - 1)
    }

    pub(super) fn min(self, other: Self, sign: Sign) -> Self {
        self.read(sign).of_corners(other.read(sign), i128::min)
    }

    pub(super) fn max(self, other: Self, sign: Sign) -> Self {
        self.read(sign).of_corners(other.read(sign), i128::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every range between two of the numbers where something wraps, with some of its members.
    fn samples() -> Vec<(Range, Vec<u32>)> {
        let half = SPAN / 2;
        let edges = [
            -half,
            1 - half,
            -3,
            -1,
            0,
            1,
            2,
            31,
            32,
            65536,
            half - 1,
            half,
            SPAN - 1,
        ];
        let pairs = edges.iter().flat_map(|&low| edges.map(|high| (low, high)));
        let with_members = |(low, high): (i64, i64)| {
            let members = edges.iter().filter(|it| (low..=high).contains(it));
            (
                Range::new(low, high),
                members.map(|&it| it as u32).collect(),
            )
        };
        pairs.filter(|it| it.0 <= it.1).map(with_members).collect()
    }

    #[test]
    fn each_operation_holds_all_its_results() {
        use Sign::{Signed, Unsigned};
        type Case = (fn(Range, Range) -> Range, fn(u32, u32) -> Option<u32>);
        fn signed(a: u32, b: u32, function: fn(i32, i32) -> Option<i32>) -> Option<u32> {
            function(a as i32, b as i32).map(|it| it as u32)
        }
        let cases: [Case; 19] = [
            (Range::union, |a, _| Some(a)),
            (Range::union, |_, b| Some(b)),
            (Range::add, |a, b| Some(a.wrapping_add(b))),
            (Range::sub, |a, b| Some(a.wrapping_sub(b))),
            (Range::mul, |a, b| Some(a.wrapping_mul(b))),
            (|a, b| a.div(b, Unsigned), u32::checked_div),
            (|a, b| a.rem(b, Unsigned), u32::checked_rem),
            (
                |a, b| a.div(b, Signed),
                |a, b| signed(a, b, i32::checked_div),
            ),
            (
                |a, b| a.rem(b, Signed),
                |a, b| signed(a, b, i32::checked_rem),
            ),
            (Range::shift_left, u32::checked_shl),
            (|a, b| a.shift_right(b, Unsigned), u32::checked_shr),
            (
                |a, b| a.shift_right(b, Signed),
                |a, b| signed(a, b, |a, b| a.checked_shr(b as u32)),
            ),
            (Range::and, |a, b| Some(a & b)),
            (Range::or, |a, b| Some(a | b)),
            (Range::or, |a, b| Some(a ^ b)),
            (|a, b| a.min(b, Unsigned), |a, b| Some(a.min(b))),
            (|a, b| a.max(b, Unsigned), |a, b| Some(a.max(b))),
            (
                |a, b| a.min(b, Signed),
                |a, b| signed(a, b, |a, b| Some(a.min(b))),
            ),
            (
                |a, b| a.max(b, Signed),
                |a, b| signed(a, b, |a, b| Some(a.max(b))),
            ),
        ];
        let samples = samples();
        for (number, (of_ranges, of_numbers)) in cases.into_iter().enumerate() {
            for ((a, xs), (b, ys)) in samples
                .iter()
                .flat_map(|a| samples.iter().map(move |b| (a, b)))
            {
                let range = of_ranges(*a, *b);
                for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                    let holds = match of_numbers(x, y) {
                        Some(result) => range.has(result),
                        None => range.high - range.low == SPAN - 1,
                    };
                    assert!(
                        holds,
                        "case {number}: {x} of {a:?} and {y} of {b:?} gave {range:?}"
                    );
                }
            }
        }
    }
}
