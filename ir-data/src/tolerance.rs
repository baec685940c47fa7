//! How far a number may be from the expected one.

use std::str::FromStr;

use crate::Number;
use crate::error::{Error, Result, refuse};

/// How far a number may be from the expected one. To be within any one of its bounds is enough.
///
/// A NaN agrees with any NaN, and 0 with -0. An infinity agrees only with itself. Only the absolute
/// bound applies to integers.
///
/// It parses from bounds with commas between: `0.001` is absolute, `0.1%` is relative, and `4ulp`
/// counts neighbouring floats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    absolute: f64,
    relative: f64,
    ulps: u64,
}

impl Tolerance {
    /// No distance at all, which is the default.
    pub const EXACT: Self = Self {
        absolute: 0.0,
        relative: 0.0,
        ulps: 0,
    };

    /// Allows this distance. In an image of fixed range, one of 1 or more counts its format's steps.
    #[must_use]
    pub const fn with_absolute(self, absolute: f64) -> Self {
        Self { absolute, ..self }
    }

    /// Allows this fraction of the expected float's size.
    #[must_use]
    pub const fn with_relative(self, relative: f64) -> Self {
        Self { relative, ..self }
    }

    /// Allows so many steps from one float of the type to the next. In an image of fixed range, a
    /// step is one of its format's.
    #[must_use]
    pub const fn with_ulps(self, ulps: u64) -> Self {
        Self { ulps, ..self }
    }

    /// Whether `found` is near enough.
    pub fn accepts(self, expected: Number, found: Number) -> bool {
        if let (Some(expected), Some(found)) = (expected.to_integer(), found.to_integer()) {
            return expected.abs_diff(found) <= self.absolute as u128;
        }
        let (wanted, value) = (expected.to_f64(), found.to_f64());
        if !wanted.is_finite() || !value.is_finite() {
            return wanted == value || wanted.is_nan() && value.is_nan();
        }
        (wanted - value).abs() <= self.absolute.max(self.relative * wanted.abs())
            || expected.ty() == found.ty()
                && expected.rank().abs_diff(found.rank()) <= self.ulps.into()
    }

    /// The same for numbers that lie `step` apart, and that a single holds only nearly.
    pub(crate) fn in_steps_of(self, step: f64) -> Self {
        // As a fraction, 1 or more would allow anything. Those who give it count stored numbers.
        let unit = if self.absolute >= 1.0 { step } else { 1.0 };
        let absolute = (self.absolute * unit).max(self.ulps as f64 * step) + step / 64.0;
        self.with_absolute(absolute).with_ulps(0)
    }
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let size = |it: &str| {
            let size = it.trim().parse().ok();
            size.filter(|it: &f64| it.is_finite() && *it >= 0.0)
        };
        let (mut absolute, mut percent, mut ulps) = (None, None, None);
        for bound in text.to_ascii_lowercase().split(',').map(str::trim) {
            let counted = bound.strip_suffix("ulp").or(bound.strip_suffix("ulps"));
            let (slot, value) = match (bound.strip_suffix('%'), counted) {
                (Some(digits), _) => (&mut percent, size(digits)),
                (_, Some(digits)) => (&mut ulps, size(digits).filter(|it| it.fract() == 0.0)),
                _ => (&mut absolute, size(bound)),
            };
            if value.is_none() || std::mem::replace(slot, value).is_some() {
                refuse!(
                    "{text:?} is no tolerance; give a distance such as `0.001`, a share such as \
                     `0.1%`, `4ulp`, or one of each with commas between"
                );
            }
        }
        Ok(Self {
            absolute: absolute.unwrap_or(0.0),
            relative: percent.unwrap_or(0.0) / 100.0,
            ulps: ulps.unwrap_or(0.0) as u64,
        })
    }
}
