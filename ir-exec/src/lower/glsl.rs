//! The functions of GLSL.std.450. The operands' type says whether an integer is signed.

use std::f64::consts::{LN_2, LOG2_E, PI};

use ir_core::ScalarKind::{Float, Sint};
use ir_core::{BuiltinFn, Inst, Scalar, ScalarKind, Type, Value};

use super::Lowerer;
use super::matrices::{determinant, inverse};
use super::number::{Num, Nums, dot};
use super::rounding::Rounding;
use crate::alu::Alu::{self, *};
use crate::error::{Result, unsupported};
use crate::graph::Word;

/// Makes one component of a result from those of the operands.
type Formula = for<'a> fn(&[Num<'a>]) -> Num<'a>;

fn direct(builtin: BuiltinFn, kind: ScalarKind) -> Option<Alu> {
    use BuiltinFn as B;
    Some(match (builtin, kind) {
        (B::Round | B::RoundEven, _) => RoundEven,
        (B::Trunc, _) => Trunc,
        (B::Floor, _) => Floor,
        (B::Ceil, _) => Ceil,
        (B::Sin, _) => Sin,
        (B::Cos, _) => Cos,
        (B::Sinh, _) => Sinh,
        (B::Tanh, _) => Tanh,
        (B::Asinh, _) => Asinh,
        (B::Acosh, _) => Acosh,
        (B::Atanh, _) => Atanh,
        (B::Atan2, _) => Atan2,
        (B::Exp2, _) => Exp2,
        (B::Log2, _) => Log2,
        (B::Sqrt, _) => Sqrt,
        (B::Fma, _) => Fma,
        (B::Min | B::NMin, Float) => FMin,
        (B::Max | B::NMax, Float) => FMax,
        (B::Min, Sint) => SMin,
        (B::Max, Sint) => SMax,
        (B::Min, _) => UMin,
        (B::Max, _) => UMax,
        _ => return None,
    })
}

fn exp(x: Num<'_>) -> Num<'_> {
    (x * LOG2_E).apply(Exp2, &[])
}

/// The largest whole exponent that is multiplied out.
const SMALL_EXPONENT: f32 = 64.0;

fn pow<'a>(base: Num<'a>, exponent: Num<'a>) -> Num<'a> {
    (base.apply(Log2, &[]) * exponent).apply(Exp2, &[])
}

/// A small whole exponent takes a negative base too, as it does on drivers.
fn pow_of_constant<'a>(base: Num<'a>, exponent: Num<'a>) -> Num<'a> {
    let known = exponent.known().map(f32::from_bits);
    let Some(whole) = known.filter(|it| it.fract() == 0.0 && it.abs() <= SMALL_EXPONENT) else {
        return pow(base, exponent);
    };
    let count = whole.abs() as u32;
    let Some(top_bit) = count.checked_ilog2() else {
        return base.float(1.0);
    };
    let power = (0..top_bit)
        .rev()
        .fold(base, |it, bit| match count >> bit & 1 {
            0 => it * it,
            _ => it * it * base,
        });
    if whole < 0.0 { 1.0 / power } else { power }
}

/// `sqrt(1 - x²)`, with no loss near 1.
fn other_side(x: Num<'_>) -> Num<'_> {
    ((1.0 - x) * (1.0 + x)).sqrt()
}

fn formula(builtin: BuiltinFn, kind: ScalarKind) -> Option<Formula> {
    use BuiltinFn as B;
    let formula: Formula = match (builtin, kind) {
        (B::Abs, Float) => |x| x[0].abs(),
        (B::Abs, _) => |x| x[0].apply(SMax, &[x[0].int(0).apply(ISub, x)]),
        (B::Sign, Float) => |x| {
            x[0].float(0.0)
                .less(x[0].abs())
                .select(x[0].float(1.0).with_sign_of(x[0]), x[0].signed_zero())
        },
        (B::Sign, _) => |x| x[0].by(SMax, -1).by(SMin, 1),
        (B::Clamp | B::NClamp, Float) => |x| x[0].max(x[1]).min(x[2]),
        (B::Clamp, Sint) => |x| x[0].apply(SMax, &[x[1]]).apply(SMin, &[x[2]]),
        (B::Clamp, _) => |x| x[0].apply(UMax, &[x[1]]).apply(UMin, &[x[2]]),
        (B::Fract, _) => |x| x[0] - x[0].floor(),
        (B::Radians, _) => |x| x[0] * (PI / 180.0),
        (B::Degrees, _) => |x| x[0] * (180.0 / PI),
        (B::Tan, _) => |x| x[0].apply(Sin, &[]) / x[0].apply(Cos, &[]),
        (B::Asin, _) => |x| x[0].apply(Atan2, &[other_side(x[0])]),
        (B::Acos, _) => |x| other_side(x[0]).apply(Atan2, x),
        (B::Atan, _) => |x| x[0].apply(Atan2, &[x[0].float(1.0)]),
        (B::Cosh, _) => |x| exp(x[0] - LN_2) + exp(-LN_2 - x[0]),
        (B::Pow, _) => |x| pow(x[0], x[1]),
        (B::Exp, _) => |x| exp(x[0]),
        (B::Log, _) => |x| x[0].apply(Log2, &[]) * LN_2,
        (B::InverseSqrt, _) => |x| 1.0 / x[0].sqrt(),
        (B::Mix, _) => |x| x[0] * (1.0 - x[2]) + x[1] * x[2],
        (B::Step, _) => |x| x[1].less(x[0]).select(x[0].float(0.0), x[0].float(1.0)),
        (B::SmoothStep, _) => |x| {
            let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
            t * t * (3.0 - t * 2.0)
        },
        (B::Ldexp, _) => |x| {
            x[0].apply(
                Ldexp,
                &[x[1]
                    .by(SMax, -9999)
                    .by(SMin, 9999)
                    .resized(x[0].bits(), true)],
            )
        },
        (B::FindLsb, _) => |x| {
            x[0].apply(And, &[x[0].int(0).apply(ISub, x)])
                .apply(FindMsb, &[])
                .resized(64, true)
        },
        (B::FindMsb, Sint) => |x| {
            x[0].apply(Xor, &[x[0].by(Sar, (x[0].bits() - 1).into())])
                .apply(FindMsb, &[])
                .resized(64, true)
        },
        (B::FindMsb, _) => |x| x[0].apply(FindMsb, &[]).resized(64, true),
        _ => return None,
    };
    Some(formula)
}

/// A function of whole vectors or matrices.
fn geometric<'a>(builtin: BuiltinFn, args: &[Nums<'a>]) -> Option<Nums<'a>> {
    let (a, last) = (&args[0], &args[args.len() - 1]);
    let along = |x: &Nums<'a>, y: &Nums<'a>| dot(x.iter().copied(), y.iter().copied());
    let each =
        |component: &dyn Fn(usize) -> Num<'a>| (0..a.len()).map(component).collect::<Nums<'a>>();
    let length = |x: &Nums<'a>| {
        if let [only] = x[..] {
            only.abs()
        } else {
            along(x, x).sqrt()
        }
    };
    Some(match builtin {
        BuiltinFn::Length => [length(a)].into_iter().collect(),
        BuiltinFn::Distance => [length(&each(&|at| a[at] - last[at]))]
            .into_iter()
            .collect(),
        BuiltinFn::Determinant => [determinant(a)].into_iter().collect(),
        BuiltinFn::MatrixInverse => inverse(a),
        BuiltinFn::Normalize => each(&|at| a[at] * (1.0 / length(a))),
        BuiltinFn::Cross => {
            each(&|at| a[(at + 1) % 3] * last[(at + 2) % 3] - last[(at + 1) % 3] * a[(at + 2) % 3])
        }
        BuiltinFn::FaceForward => each(&|at| {
            along(last, &args[1])
                .less(a[at].float(0.0))
                .select(a[at], -a[at])
        }),
        BuiltinFn::Reflect => each(&|at| a[at] - along(last, a) * 2.0 * last[at]),
        BuiltinFn::Refract => {
            let (normal, ratio) = (&args[1], last[0].converted(a[0].bits()));
            let (cosine, zero) = (along(normal, a), ratio.float(0.0));
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            each(&|at| {
                k.less(zero).select(
                    zero,
                    ratio * a[at] - (ratio * cosine + k.sqrt()) * normal[at],
                )
            })
        }
        _ => return None,
    })
}

/// The integer that each component is packed as.
fn packed_scalar(builtin: BuiltinFn) -> Option<Scalar> {
    use {BuiltinFn::*, ScalarKind::Uint};
    let (kind, width) = match builtin {
        PackSnorm4x8 | UnpackSnorm4x8 => (Sint, 8),
        PackUnorm4x8 | UnpackUnorm4x8 => (Uint, 8),
        PackSnorm2x16 | UnpackSnorm2x16 => (Sint, 16),
        PackUnorm2x16 | UnpackUnorm2x16 => (Uint, 16),
        PackHalf2x16 | UnpackHalf2x16 => (Float, 16),
        _ => return None,
    };
    Some(Scalar { kind, width })
}

impl<'a> Lowerer<'a> {
    pub(super) fn builtin(
        &mut self,
        builtin: BuiltinFn,
        inst: Inst,
        result: Value,
    ) -> Result<Vec<Word>> {
        use BuiltinFn::*;
        let ty = self.module.type_of(result);
        let (module, first) = (self.module, self.module.arg(inst, 0));
        if let InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset = builtin {
            return self.interpolate(builtin, inst, ty);
        }
        let kind = self.scalar(module.type_of(first))?.kind;
        let read_as = if kind == Float { Sint } else { kind };
        // The functions with an error bound of their own keep it best by rounding to the nearest.
        let rounding = match builtin {
            Fma | Fract | Ldexp | Mix => self.rounding_of(result)?,
            _ => Rounding::NEAREST,
        };
        let numbers = match builtin {
            Pow if module.constant(module.arg(inst, 1)).is_some() => {
                self.map(module.args(inst), read_as, |x| pow_of_constant(x[0], x[1]))?
            }
            _ if let Some(alu) = direct(builtin, kind) => {
                self.map(module.args(inst), read_as, |x| {
                    x[0].rounding_by(rounding).apply(alu, &x[1..])
                })?
            }
            _ if let Some(formula) = formula(builtin, kind) => {
                self.map(module.args(inst), read_as, |x| formula(&rounding.of_all(x)))?
            }
            _ if let Some(part) = packed_scalar(builtin) => {
                return self.packing(first, part, kind == Float);
            }
            PackDouble2x32 | UnpackDouble2x32 => {
                let (words, double) = (
                    self.words(first)?,
                    Scalar {
                        kind: Float,
                        width: 64,
                    },
                );
                return Ok(self.numbers(&words, double, Float)[0].words().collect());
            }
            Modf | ModfStruct | Frexp | FrexpStruct => return self.two_parts(builtin, inst, ty),
            _ => {
                let rounding = self.rounding_of(result)?;
                let args = module
                    .args(inst)
                    .map(|it| Ok(rounding.of_all(&self.plain(it)?)))
                    .collect::<Result<Vec<_>>>()?;
                geometric(builtin, &args).map_or_else(|| unsupported(builtin.name()), Ok)?
            }
        };
        self.pack(ty, numbers)
    }

    fn packing(&mut self, value: Value, part: Scalar, packs: bool) -> Result<Vec<Word>> {
        let (words, width) = (self.words(value)?, u32::from(part.width));
        let (least, most) = if part.kind == Sint {
            (-1.0, (1 << (width - 1)) - 1)
        } else {
            (0.0, (1 << width) - 1)
        };
        if packs {
            let encode = |x: Num<'a>| match part.kind {
                Float => x.rounding_by(self.float_modes.rounding(part)),
                _ => (x.clamp(least, 1.0) * f64::from(most))
                    .apply(RoundEven, &[])
                    .apply(FToS, &[]),
            };
            let parts = Vec::from_iter(words.iter().map(|&it| {
                self.flushed(encode(Num::word(self.b, it)).narrowed(part), part)
                    .low
            }));
            return Ok(self.regroup(&parts, width, 32));
        }
        let decode = |x: Num<'a>| match part.kind {
            Float => x.low,
            _ => {
                (x.apply(SToF, &[]) / f64::from(most))
                    .max(x.float(least))
                    .low
            }
        };
        Ok(self
            .numbers(&self.regroup(&words, 32, width), part, part.kind)
            .into_iter()
            .map(decode)
            .collect())
    }

    /// `modf` and `frexp`, whose second part goes to a pointer or into the result.
    fn two_parts(&mut self, builtin: BuiltinFn, inst: Inst, ty: Type) -> Result<Vec<Word>> {
        let module = self.module;
        let split = |x: Num<'a>| match builtin {
            BuiltinFn::Modf | BuiltinFn::ModfStruct => {
                let whole = x.apply(Trunc, &[]);
                (
                    x.apply(FEq, &[whole])
                        .select(x.float(0.0), x - whole)
                        .with_sign_of(x),
                    whole,
                )
            }
            _ => (
                x.apply(Significand, &[]),
                x.apply(Exponent, &[]).resized(64, true),
            ),
        };
        let (firsts, seconds): (Nums<'a>, Nums<'a>) = self
            .plain(module.arg(inst, 0))?
            .into_iter()
            .map(split)
            .unzip();
        let mut words = self.pack(ty, firsts)?;
        match module.args(inst).nth(1) {
            Some(pointer) => {
                let second = self.pack(
                    module.pointee(module.type_of(pointer)).unwrap_or(ty),
                    seconds,
                )?;
                self.store_to(pointer, &second)?;
            }
            None => words.extend(self.pack(module.part_type(ty, 1).unwrap_or(ty), seconds)?),
        }
        Ok(words)
    }

    /// A pixel has one sample, at its centre, and an input changes evenly across a quad.
    fn interpolate(&mut self, builtin: BuiltinFn, inst: Inst, ty: Type) -> Result<Vec<Word>> {
        let words = self.load_from(self.module.arg(inst, 0))?;
        if builtin != BuiltinFn::InterpolateAtOffset {
            return Ok(words);
        }
        let offset = self.plain(self.module.arg(inst, 1))?;
        let mut moved = self.numbers(&words, self.scalar(ty)?, Float);
        for value in &mut moved {
            *value = *value
                + dot(
                    [
                        self.derivative(*value, false, true)?,
                        self.derivative(*value, true, true)?,
                    ],
                    offset.iter().copied(),
                );
        }
        self.pack(ty, moved)
    }
}
