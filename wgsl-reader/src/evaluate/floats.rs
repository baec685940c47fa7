//! Arithmetic in a float type. Each step is rounded to the type, and fails if it overflows.

use std::f64::consts::PI;
use std::fmt;

use wgsl_lang::{BuiltinFunction, Scalar};

use super::Fault;
use crate::constants::Number;
use crate::tree::BinaryOp;

/// A float type. Values of all three are held as `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Float(pub Scalar);

pub(super) type Step = Result<f64, Fault>;

impl Float {
    pub(super) const SINGLE: Self = Self(Scalar::F32);
    pub(super) const HALF: Self = Self(Scalar::F16);

    pub(super) fn largest(self) -> f64 {
        match self.0 {
            Scalar::F32 => f32::MAX.into(),
            Scalar::F16 => half::f16::MAX.into(),
            _ => f64::MAX,
        }
    }

    /// Rounds to the type that the work is done in, which for `f16` is `f32`.
    fn working(self, value: f64) -> f64 {
        match self.0 {
            Scalar::AbstractFloat => value,
            _ => f64::from(value as f32),
        }
    }

    /// Rounds the result of a step, unless it overflows. An `f16` rounds toward zero.
    #[inline]
    pub(crate) fn round(self, value: f64) -> Option<f64> {
        let value = self.working(value);
        (value.abs() <= self.largest()).then(|| match self.0 {
            Scalar::F16 => toward_half(value),
            _ => value,
        })
    }

    /// Rounds a value of another type. One beyond the largest fails, however little beyond.
    pub(super) fn take(self, value: f64) -> Option<f64> {
        self.round(value).filter(|_| value.abs() <= self.largest())
    }

    fn show(self, value: f64) -> impl fmt::Display {
        Number::Float(value).show(self.0)
    }

    /// `+`, `-`, `*`, `/` or `%`.
    #[inline]
    pub(super) fn arithmetic(self, op: BinaryOp, a: f64, b: f64) -> Step {
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            BinaryOp::Remainder => a - self.working(b * libm::trunc(self.working(a / b))),
            _ => return Err(Fault::operands()),
        };
        self.round(exact).ok_or_else(|| self.failure(op, a, b))
    }

    #[cold]
    fn failure(self, op: BinaryOp, a: f64, b: f64) -> Fault {
        let (left, op, right) = (self.show(a), op.spelling(), self.show(b));
        match b == 0.0 {
            true => Fault::new(format_args!("`{left} {op} {right}` divides by zero")),
            false => Fault::overflow(format_args!("{left} {op} {right}"), self.0),
        }
    }

    pub(super) fn add(self, a: f64, b: f64) -> Step {
        self.arithmetic(BinaryOp::Add, a, b)
    }

    pub(super) fn subtract(self, a: f64, b: f64) -> Step {
        self.arithmetic(BinaryOp::Subtract, a, b)
    }

    pub(super) fn multiply(self, a: f64, b: f64) -> Step {
        self.arithmetic(BinaryOp::Multiply, a, b)
    }

    pub(super) fn divide(self, a: f64, b: f64) -> Step {
        self.arithmetic(BinaryOp::Divide, a, b)
    }

    /// Rounds a value that is known to be in range.
    pub(super) fn near(self, value: f64) -> f64 {
        self.round(value).unwrap_or(value)
    }

    /// One component of a builtin that works on each component alone.
    pub(super) fn builtin(self, function: BuiltinFunction, arguments: &[Number]) -> Step {
        use BuiltinFunction::*;
        let [x, y, z] = [0, 1, 2].map(|index| arguments.get(index).map_or(0.0, |it| it.float()));
        let call = fmt::from_fn(|f| {
            let shown: Vec<_> = arguments
                .iter()
                .map(|it| it.show(self.0).to_string())
                .collect();
            write!(f, "{function}({})", shown.join(", "))
        });
        if let Some(need) = outside_domain(function, x, y) {
            return Err(Fault::new(format_args!("`{call}` has no value: {need}")));
        }
        let exact = match function {
            Abs => x.abs(),
            Acos => libm::acos(x),
            // `libm` squares or doubles its argument in these, which can overflow.
            Acosh | Asinh if x.abs() > 1e300 => {
                (libm::log(x.abs()) + std::f64::consts::LN_2).copysign(x)
            }
            Acosh => libm::acosh(x),
            Asin => libm::asin(x),
            Asinh => libm::asinh(x),
            Atan => libm::atan(x),
            Atan2 => libm::atan2(x, y),
            Atanh => libm::atanh(x),
            Ceil => libm::ceil(x),
            Clamp => smaller(larger(x, y), z),
            Cos => libm::cos(x),
            Cosh => libm::cosh(x),
            Degrees => x * self.divide(180.0, self.near(PI))?,
            Exp => libm::exp(x),
            Exp2 => libm::exp2(x),
            Floor => libm::floor(x),
            Fma => self.multiply(x, y)? + z,
            Fract => x - libm::floor(x),
            InverseSqrt => 1.0 / self.near(libm::sqrt(x)),
            Ldexp => libm::ldexp(x, y as i32),
            Log => libm::log(x),
            Log2 => libm::log2(x),
            Max => larger(x, y),
            Min => smaller(x, y),
            Mix => self.multiply(x, self.subtract(1.0, z)?)? + self.multiply(y, z)?,
            Pow => libm::pow(x, y),
            QuantizeToF16 => (Self::HALF.take(x))
                .ok_or_else(|| Fault::overflow(format_args!("{call}"), Scalar::F16))?,
            Radians => x * self.divide(self.near(PI), 180.0)?,
            Round => libm::roundeven(x),
            Saturate => smaller(larger(x, 0.0), 1.0),
            Sign => f64::from(x > 0.0) - f64::from(x < 0.0),
            Sin => libm::sin(x),
            Sinh => libm::sinh(x),
            Smoothstep => {
                let t = self.divide(self.subtract(z, x)?, self.subtract(y, x)?)?;
                let t = smaller(larger(t, 0.0), 1.0);
                self.multiply(t, t)? * self.subtract(3.0, 2.0 * t)?
            }
            Sqrt => libm::sqrt(x),
            Step => f64::from(y >= x),
            Tan => libm::tan(x),
            Tanh => libm::tanh(x),
            Trunc => libm::trunc(x),
            _ => return Err(Fault::operands()),
        };
        (self.round(exact)).ok_or_else(|| Fault::overflow(format_args!("{call}"), self.0))
    }
}

/// What the function needs of its arguments, if these lack it.
fn outside_domain(function: BuiltinFunction, x: f64, y: f64) -> Option<&'static str> {
    use BuiltinFunction::*;
    Some(match function {
        Acos | Asin if x.abs() > 1.0 => "the argument must be from -1 to 1",
        Acosh if x < 1.0 => "the argument must be at least 1",
        Atanh if x.abs() >= 1.0 => "the argument must be above -1 and below 1",
        InverseSqrt | Log | Log2 if x <= 0.0 => "the argument must be above 0",
        Sqrt if x < 0.0 => "the argument must not be negative",
        Pow if x < 0.0 => "the base must not be negative",
        Pow if x == 0.0 && y <= 0.0 => "a base of 0 needs an exponent above 0",
        _ => return None,
    })
}

// `f64::max` and `f64::min` may give either of two zeros, by platform. These give the first.
fn larger(a: f64, b: f64) -> f64 {
    if a < b { b } else { a }
}

fn smaller(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// Drops the bits that an `f16` has no room for.
fn toward_half(value: f64) -> f64 {
    let (_, exponent) = libm::frexp(value);
    let last_place = exponent.max(half::f16::MIN_EXP) - half::f16::MANTISSA_DIGITS as i32;
    libm::ldexp(libm::trunc(libm::ldexp(value, -last_place)), last_place)
}
