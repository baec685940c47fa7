//! What WGSL allows as each number of a result at run time, by its section on accuracy.
//!
//! It promises nothing where a step overflows or leaves its domain, or where an operand is outside
//! the range for which an accuracy is given.

use std::f64::consts::PI;

use wgsl_lang::BuiltinFunction::{self, *};
use wgsl_lang::Scalar;

use super::edges::{Number, Precision, Row};
use super::interval::Interval;
use super::operations::{Kind, Operation};

#[derive(Clone, Copy, Debug)]
pub(super) enum Allowed {
    /// Only Dawn's number.
    Same,
    /// Dawn's fields of this many bits, each of which may have been rounded the other way.
    RoundedFields(u32),
    Within(Interval),
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Agreed,
    LeftOut,
    /// Ours is as accurate as WGSL asks, and Dawn's on this driver is not.
    DawnIsOff,
    Wrong,
}

impl Allowed {
    pub(super) fn judge(self, ours: Number, dawns: Number) -> Verdict {
        let agrees = match self {
            Self::Anything => return Verdict::LeftOut,
            _ if ours == dawns => true,
            Self::Same => false,
            Self::RoundedFields(width) => (0..32).step_by(width as usize).all(|at| {
                let step = (ours.word() >> at)
                    .wrapping_sub(dawns.word() >> at)
                    .wrapping_add(1);
                step & ((1 << width) - 1) <= 2
            }),
            Self::Within(_) if self.excludes(ours) => false,
            Self::Within(_) if self.excludes(dawns) => return Verdict::DawnIsOff,
            Self::Within(_) => true,
        };
        if agrees {
            Verdict::Agreed
        } else {
            Verdict::Wrong
        }
    }

    pub(super) fn excludes(self, number: Number) -> bool {
        matches!(self, Self::Within(interval) if !interval.holds(number.float()))
    }

    fn within(interval: Interval) -> Self {
        if interval.is_bounded() {
            Self::Within(interval)
        } else {
            Self::Anything
        }
    }
}

/// For each number of the result.
pub(super) fn allowed(operation: &Operation, row: &Row) -> Vec<Allowed> {
    let (result, first) = (operation.result, operation.parameters[0]);
    let operands = Vec::from_iter(row.iter().map(|numbers| {
        Vec::from_iter(
            numbers
                .iter()
                .map(|it| Interval::exactly(it.float(), result.scalar)),
        )
    }));
    let half = Precision::of(Scalar::F16);
    let is_half = |it: &Number| it.float().abs() <= half.largest && !half.is_subnormal(it.float());
    let is_product = |right: &[_]| first.numbers() > 1 && right.len() > 1;
    let has_matrix = operation.parameters.iter().any(|it| it.columns > 1);
    let number = |at: usize| {
        let component = |index: usize| {
            let operand = operands.get(index).unwrap_or(&operands[0]);
            operand[at % operand.len()]
        };
        let [x, y, z] = [0, 1, 2].map(component);
        Allowed::within(match (operation.kind, &operands[..]) {
            (Kind::Builtin(Pack2x16float, _), _) if !row[0].iter().all(is_half) => {
                return Allowed::Anything;
            }
            (Kind::Builtin(Pack2x16float | Pack2x16snorm | Pack2x16unorm, _), _) => {
                return Allowed::RoundedFields(16);
            }
            (Kind::Builtin(Pack4x8snorm | Pack4x8unorm, _), _) => return Allowed::RoundedFields(8),
            _ if !result.scalar.is_float() => return Allowed::Same,
            (Kind::Builtin(Bitcast, _), _) => {
                return reinterpreted(result.scalar, first.scalar, row, at);
            }
            (Kind::Builtin(Unpack2x16float, _), _) => {
                return reinterpreted(Scalar::F16, first.scalar, row, at);
            }
            (
                Kind::Builtin(
                    function
                    @ (Unpack2x16snorm | Unpack2x16unorm | Unpack4x8snorm | Unpack4x8unorm),
                    _,
                ),
                _,
            ) => {
                let width = 32 / result.rows;
                let top = row[0][0].word() << (32 - width * (at + 1));
                let ratio = match function {
                    Unpack2x16unorm | Unpack4x8unorm => {
                        f64::from(top >> (32 - width)) / f64::from((1 << width) - 1)
                    }
                    _ => f64::from(top as i32 >> (32 - width)) / f64::from((1 << (width - 1)) - 1),
                };
                x.spanning([ratio.max(-1.0)]).ulps(3.0)
            }
            (Kind::Builtin(Frexp | Modf | Select | Sign | Step | Transpose, _), _) => {
                return Allowed::Same;
            }
            (Kind::Builtin(function, _), _) => {
                geometry(function, &operands, at).unwrap_or_else(|| scalar(function, x, y, z))
            }
            (Kind::Binary("*"), [left, right]) if has_matrix && is_product(right) => {
                let inner = operation.parameters[1].rows;
                // A vector on the left is a matrix of one row.
                let rows = left.len() / inner;
                x.sum((0..inner).map(|k| left[k * rows + at % rows] * right[at / rows * inner + k]))
            }
            (Kind::Binary("+"), _) => x + y,
            (Kind::Binary("-"), _) => x - y,
            (Kind::Binary("*"), _) => x * y,
            (Kind::Binary("/"), _) => x / y,
            (Kind::Binary(_), _) => x - y * (x / y).map(f64::trunc),
            (Kind::Unary(_), _) => -x,
            (Kind::Conversion, _) => x.map(|it| it).rounded(),
        })
    };
    (0..result.numbers()).map(number).collect()
}

/// Bits that become a float must be kept, unless they are an infinity, a NaN or subnormal.
fn reinterpreted(to: Scalar, from: Scalar, row: &Row, at: usize) -> Allowed {
    let bytes = row[0].iter().flat_map(|it| match from {
        Scalar::F16 => half::f16::from_f64(it.float()).to_le_bytes().to_vec(),
        _ => it.word().to_le_bytes().to_vec(),
    });
    let ty = if to == Scalar::F16 {
        ir_data::NumberType::F16
    } else {
        ir_data::NumberType::F32
    };
    let value = ty.read(&Vec::from_iter(bytes)[at * ty.bytes()..]).to_f64();
    match value.is_finite() && !Precision::of(to).is_subnormal(value) {
        true => Allowed::Same,
        false => Allowed::Anything,
    }
}

fn scalar(function: BuiltinFunction, x: Interval, y: Interval, z: Interval) -> Interval {
    let [half, one, two, three] = [0.5, 1.0, 2.0, 3.0].map(|it| x.constant(it));
    let unary = |function, x| scalar(function, x, x, x);
    let binary = |function, x, y| scalar(function, x, y, y);
    let near =
        |exact: fn(f64) -> f64, single, half| x.map(exact).absolute_error(x.by_type(single, half));
    let wave = |exact| near(exact, 2f64.powi(-11), 2f64.powi(-7)).only_if(x.magnitude() <= PI);
    let growth =
        |exact: fn(f64) -> f64| x.map(exact).ulps(x.by_type(3.0, 1.0) + 2.0 * x.magnitude());
    let logarithm = |exact: fn(f64) -> f64| {
        let (inside, outside) = (
            near(exact, 2f64.powi(-21), 2f64.powi(-7)),
            x.map(exact).ulps(3.0),
        );
        if x.high < 0.5 || x.low > 2.0 {
            outside
        } else {
            inside.or(outside)
        }
    };
    let other_side = || unary(Sqrt, one - x * x);
    match function {
        Abs => x.map(f64::abs),
        Acos => near(f64::acos, 6.77e-5, 3.91e-3).or(binary(Atan2, other_side(), x)),
        Acosh => unary(Log, x + unary(Sqrt, x * x - one)),
        Asin => near(f64::asin, 6.81e-5, 3.91e-3).or(binary(Atan2, x, other_side())),
        Asinh => unary(Log, x + unary(Sqrt, x * x + one)),
        Atan => x.map(f64::atan).ulps(x.by_type(4096.0, 5.0)),
        Atan2 => (x.map_with(y, f64::atan2).ulps(x.by_type(4096.0, 5.0)))
            .only_if(y.is_divisor() && !x.holds(0.0)),
        Atanh => unary(Log, (one + x) / (one - x)) * half,
        Ceil => x.map(f64::ceil),
        // Where the bounds are crossed, the result may also be the median of the three.
        Clamp => x
            .map(|it| it.max(y.low).min(z.low))
            .or(x.map(|it| it.clamp(y.low.min(z.low), y.low.max(z.low)))),
        Cos => wave(f64::cos),
        Cosh => (unary(Exp, x) + unary(Exp, -x)) * half,
        Degrees => x * x.constant(180.0 / PI),
        Exp => growth(f64::exp),
        Exp2 => growth(f64::exp2),
        Floor => x.map(f64::floor),
        Fma => x * y + z,
        Fract => x - x.map(f64::floor),
        InverseSqrt => x.map(|it| 1.0 / it.sqrt()).ulps(2.0),
        Ldexp => {
            let bias = x.by_type(127.0, 15.0);
            let scaled = x
                .map(|it| it * y.low.exp2())
                .rounded()
                .only_if(y.low <= bias + 1.0);
            if y.low + bias <= 0.0 {
                scaled.or(x.constant(0.0))
            } else {
                scaled
            }
        }
        Log => logarithm(f64::ln),
        Log2 => logarithm(f64::log2),
        Max => x.map_with(y, f64::max),
        Min => x.map_with(y, f64::min),
        Mix => x * (one - z) + y * z,
        Pow => unary(Exp2, y * unary(Log2, x)),
        QuantizeToF16 => Interval::exactly(x.low, Scalar::F16).rounded(),
        Radians => x * x.constant(PI / 180.0),
        Round => x.map(f64::round_ties_even),
        Saturate => x.map(|it| it.clamp(0.0, 1.0)),
        Sin => wave(f64::sin),
        Sinh => (unary(Exp, x) - unary(Exp, -x)) * half,
        Smoothstep => {
            let t = unary(Saturate, (z - x) / (y - x));
            t * t * (three - two * t)
        }
        Sqrt => one / unary(InverseSqrt, x),
        Tan => unary(Sin, x) / unary(Cos, x),
        Tanh => near(f64::tanh, 1e-5, 1e-5).or(unary(Sinh, x) / unary(Cosh, x)),
        Trunc => x.map(f64::trunc),
        // The task then fails, since none of the builtin's numbers is compared.
        _ => x.only_if(false),
    }
}

/// One number of a builtin that takes whole vectors or matrices.
fn geometry(function: BuiltinFunction, operands: &[Vec<Interval>], at: usize) -> Option<Interval> {
    let any = operands[0][0];
    let (one, sqrt) = (any.constant(1.0), |x| scalar(Sqrt, x, x, x));
    let dot = |a: &[Interval], b: &[Interval]| any.sum(a.iter().zip(b).map(|(&a, &b)| a * b));
    let length = |vector: &[Interval]| sqrt(dot(vector, vector));
    Some(match (function, operands) {
        (Cross, [a, b]) => {
            let (i, j) = ((at + 1) % 3, (at + 2) % 3);
            a[i] * b[j] - a[j] * b[i]
        }
        (Determinant, [matrix]) => {
            let side = matrix.len().isqrt();
            determinant(&Vec::from_iter(matrix.chunks(side)))
        }
        (Distance, [a, b]) => length(&Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| a - b))),
        (Dot, [a, b]) => dot(a, b),
        (FaceForward, [normal, incident, reference]) => match dot(incident, reference) {
            it if it.high < 0.0 => normal[at],
            it => (-normal[at]).only_if(it.low >= 0.0),
        },
        (Length, [vector]) => length(vector),
        (Normalize, [vector]) => vector[at] / length(vector),
        (Reflect, [incident, normal]) => {
            incident[at] - any.constant(2.0) * dot(normal, incident) * normal[at]
        }
        (Refract, [incident, normal, ratio]) => {
            let (cosine, ratio) = (dot(normal, incident), ratio[0]);
            match one - ratio * ratio * (one - cosine * cosine) {
                rest if rest.high < 0.0 => any.constant(0.0),
                rest => ratio * incident[at] - (ratio * cosine + sqrt(rest)) * normal[at],
            }
        }
        _ => return None,
    })
}

/// WGSL gives it no accuracy. This allows for any order of the steps of an expansion.
fn determinant(columns: &[&[Interval]]) -> Interval {
    fn terms(columns: &[&[Interval]]) -> Vec<Interval> {
        if let [[only]] = columns {
            return vec![*only];
        }
        let mut all = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let mut minor = Vec::from_iter(columns.iter().map(|it| &it[1..]));
            minor.remove(index);
            let factor = if index % 2 == 0 {
                column[0]
            } else {
                -column[0]
            };
            all.extend(terms(&minor).into_iter().map(|it| (factor * it).ulps(1.0)));
        }
        all
    }
    let (any, side) = (columns[0][0], columns.len() as i32);
    let stays_normal = (columns.iter().copied().flatten()).all(|it| {
        let power = it.magnitude().powi(side);
        it.high == 0.0 || (it.precision().least_normal..it.precision().largest).contains(&power)
    });
    any.sum(terms(columns)).only_if(stays_normal)
}

#[cfg(test)]
mod tests {
    use super::super::operations::Type;
    use super::*;

    fn verdict(kind: Kind, operands: &[f32], ours: f32, dawns: f32) -> Verdict {
        let (result, number) = (Type::vector(Scalar::F32, 1), |it: f32| {
            Number::Float(it.into())
        });
        let operation = Operation {
            kind,
            parameters: vec![result; operands.len()],
            result,
        };
        let row = operands.iter().map(|&it| vec![number(it)]).collect();
        allowed(&operation, &row)[0].judge(number(ours), number(dawns))
    }

    #[test]
    fn a_float_is_judged_by_the_accuracy_of_its_operation() {
        let [sum, quotient] = ["+", "/"].map(Kind::Binary);
        let (sine, off) = (Kind::Builtin(Sin, ""), 3f32.next_up());
        assert_eq!(verdict(sum, &[1.0, 2.0], off, 3.0), Verdict::Wrong);
        assert_eq!(verdict(sum, &[1.0, 2.0], 3.0, off), Verdict::DawnIsOff);
        assert_eq!(verdict(sum, &[f32::MAX; 2], 0.0, 1.0), Verdict::LeftOut);
        assert_eq!(verdict(quotient, &[6.0, 2.0], off, 3.0), Verdict::Agreed);
        assert_eq!(
            verdict(quotient, &[6.0, 2.0], f32::NAN, 3.0),
            Verdict::Wrong
        );
        assert_eq!(verdict(sine, &[0.0], 4e-4, 0.0), Verdict::Agreed);
        assert_eq!(verdict(sine, &[0.0], 6e-4, 0.0), Verdict::Wrong);
        assert_eq!(verdict(sine, &[100.0], 0.0, 1.0), Verdict::LeftOut);
    }
}
