//! Floats of 16 and 8 bits, to and from doubles. Going by way of a single would round twice.

/// A sign, an exponent and a fraction, as in IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SmallFloat {
    exponent_bits: u32,
    fraction_bits: u32,
    /// With none, the top exponent holds numbers too, and only its top fraction is a NaN.
    has_infinity: bool,
}

impl SmallFloat {
    pub(crate) const F16: Self = Self::new(5, 10, true);
    pub(crate) const BF16: Self = Self::new(8, 7, true);
    pub(crate) const E4M3: Self = Self::new(4, 3, false);
    pub(crate) const E5M2: Self = Self::new(5, 2, true);

    const fn new(exponent_bits: u32, fraction_bits: u32, has_infinity: bool) -> Self {
        Self {
            exponent_bits,
            fraction_bits,
            has_infinity,
        }
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The exponent of the least normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The bits that follow those of the greatest finite number.
    fn past_finite(self) -> u64 {
        match self.has_infinity {
            true => self.sign() - (1 << self.fraction_bits),
            false => self.sign() - 1,
        }
    }

    /// The distance between neighbours at an exponent.
    fn step(self, exponent: i32) -> f64 {
        f64::from_bits(((exponent - self.fraction_bits as i32 + 1023) as u64) << 52)
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign() - 1);
        let value = if magnitude < self.past_finite() {
            let above_least = (magnitude >> self.fraction_bits).saturating_sub(1);
            let steps = magnitude - (above_least << self.fraction_bits);
            steps as f64 * self.step(self.least_exponent() + above_least as i32)
        } else if self.has_infinity && magnitude == self.past_finite() {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign() == 0 {
            value
        } else {
            -value
        }
    }

    /// The nearest, and of two the even one. What is too large is no longer finite.
    pub(crate) fn encode(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.past_finite() | 1 << (self.fraction_bits - 1);
        }
        let own_exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        let exponent = own_exponent.max(self.least_exponent());
        let steps = (value.abs() / self.step(exponent)).round_ties_even() as u64;
        let base = ((exponent - self.least_exponent()) as u64) << self.fraction_bits;
        let magnitude = base.saturating_add(steps).min(self.past_finite());
        magnitude | (u64::from(value.is_sign_negative()) * self.sign())
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    #[test]
    fn sixteen_bit_floats_agree_with_another_library() {
        let is_same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        for bits in 0..=u16::MAX {
            let (half, brain) = (f16::from_bits(bits), bf16::from_bits(bits));
            assert!(is_same(SmallFloat::F16.decode(bits.into()), half.into()));
            assert!(is_same(SmallFloat::BF16.decode(bits.into()), brain.into()));
            for low in [0, 0x0fff, 0x1000, 0x1001, 0x3000, 0x8000, 0x8001] {
                let single = f32::from_bits(u32::from(bits) << 16 | low);
                if !single.is_nan() {
                    let ours = [SmallFloat::F16, SmallFloat::BF16];
                    let theirs = [
                        f16::from_f32(single).to_bits(),
                        bf16::from_f32(single).to_bits(),
                    ];
                    assert_eq!(ours.map(|it| it.encode(single.into()) as u16), theirs);
                }
            }
        }
    }

    #[test]
    fn eight_bit_floats_have_their_known_ends() {
        let (e4, e5) = (SmallFloat::E4M3, SmallFloat::E5M2);
        assert_eq!([0x7e, 0x01].map(|it| e4.decode(it)), [448.0, 1.0 / 512.0]);
        assert_eq!(
            [0x7b, 0xfc].map(|it| e5.decode(it)),
            [57_344.0, -f64::INFINITY]
        );
        assert_eq!(
            [464.0, 465.0, -1.0].map(|it| e4.encode(it)),
            [0x7e, 0x7f, 0xb8]
        );
        assert!(
            [e4, e5]
                .iter()
                .all(|it| it.decode(it.encode(f64::NAN)).is_nan())
        );
    }
}
