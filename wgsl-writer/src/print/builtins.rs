//! The functions of GLSL.std.450.

use ir_core::{BuiltinFn, Inst, Numeric, Scalar, ScalarKind, Type, Value};
use text_writer::helpers::Helper;
use wgsl_lang::BuiltinFunction;

use super::constants::number;
use super::helpers;
use super::value::{Level, Traits};
use super::{CLOSE, COMMA, OPEN, Printer, put};

impl Printer<'_> {
    pub(super) fn builtin(&mut self, builtin: BuiltinFn, inst: Inst, ty: Type, place: Level) {
        use BuiltinFn::*;
        let module = self.module;
        let arg = |index| module.arg(inst, index);
        let operand = self.numeric(arg(0)).unwrap_or(Scalar::F32.vec(1));
        let (result, is_scalar) = (module.numeric(ty), operand.count == 1);
        let mut call = |helper: &'static Helper, operand: Numeric, other| {
            self.call_helper(helper, operand, other);
            self.apply("", module.args(inst));
        };
        match (builtin, BuiltinFunction::from_ir(builtin)) {
            (NMin, _) => call(&helpers::N_MIN, operand, None),
            (NMax, _) => call(&helpers::N_MAX, operand, None),
            (ModfStruct, _) => call(&helpers::MODF, operand, Some(ty)),
            (FrexpStruct, _) => {
                let exponent = module.part_type(ty, 1).and_then(|it| module.numeric(it));
                let is_signed = exponent.is_some_and(|it| it.scalar.kind == ScalarKind::Sint);
                let helper = match (operand.scalar.width, is_signed) {
                    (16, true) => &helpers::FREXP_HALF,
                    (16, false) => &helpers::FREXP_HALF_UNSIGNED,
                    (_, true) => &helpers::FREXP,
                    (_, false) => &helpers::FREXP_UNSIGNED,
                };
                call(helper, operand, Some(ty));
            }
            (MatrixInverse, _)
                if let Some(column) = module.part_type(ty, 0).and_then(|it| module.numeric(it)) =>
            {
                let by_size = [
                    &helpers::INVERSE_2,
                    &helpers::INVERSE_3,
                    &helpers::INVERSE_4,
                ];
                call(by_size[usize::from(column.count) - 2], column, Some(ty));
            }
            (FaceForward, _) if is_scalar => call(&helpers::FACE_FORWARD, operand, None),
            (Reflect, _) if is_scalar => call(&helpers::REFLECT, operand, None),
            (Normalize, _) if is_scalar => self.apply("sign", [arg(0)]),
            (Refract, _) => self.refract([0, 1, 2].map(arg), operand),
            (NClamp, _) => {
                self.call_helper(&helpers::N_MIN, operand, None);
                put!(self, OPEN);
                self.call_helper(&helpers::N_MAX, operand, None);
                put!(
                    self,
                    OPEN,
                    arg(0),
                    COMMA,
                    arg(1),
                    CLOSE,
                    COMMA,
                    arg(2),
                    CLOSE
                );
            }
            (Clamp, _) => {
                put!(self, "clamp", OPEN, arg(0), COMMA);
                self.bounds(arg(1), arg(2), |low, high| low <= high);
                put!(self, CLOSE);
            }
            (SmoothStep, _) => {
                put!(self, "smoothstep", OPEN);
                // A compiler also works out the difference of the edges.
                let most = match operand.scalar.width {
                    16 => half::f16::MAX.into(),
                    _ => f64::from(f32::MAX),
                };
                self.bounds(arg(0), arg(1), |low, high| {
                    low != high && (high - low).abs() <= most
                });
                put!(self, COMMA, arg(2), CLOSE);
            }
            (Ldexp, _) => {
                let most = if operand.scalar.width == 16 { 16 } else { 128 };
                put!(self, "ldexp", OPEN, arg(0), COMMA);
                self.checked(arg(1), Some(ScalarKind::Sint), Level::Any, |it| {
                    it as i32 <= most
                });
                put!(self, CLOSE);
            }
            (
                UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 | UnpackSnorm4x8
                | UnpackUnorm4x8,
                Some(name),
            ) => {
                put!(self, name, OPEN);
                self.value_as(arg(0), ScalarKind::Uint, Level::Any);
                put!(self, CLOSE);
            }
            (_, Some(name)) => {
                let made = if operand.scalar.is_int() {
                    operand.scalar.kind
                } else {
                    ScalarKind::Uint
                };
                self.converted(made, result, place, |p, _| {
                    p.apply(name.name(), module.args(inst))
                });
            }
            (PackDouble2x32 | UnpackDouble2x32, _) => self.refuse("64-bit floats"),
            (_, None) => self.refuse("interpolation at a chosen place"),
        }
    }

    pub(super) fn restored_builtin(&mut self, function: BuiltinFunction, inst: Inst) {
        use BuiltinFunction::{Dot4I8Packed, Dot4U8Packed, Pack4xU8, Unpack4xI8, Unpack4xU8};
        if let Dot4I8Packed | Dot4U8Packed | Pack4xU8 | Unpack4xI8 | Unpack4xU8 = function {
            self.note_feature("packed_4x8_integer_dot_product");
        }
        self.apply(function, self.module.args(inst));
    }

    /// The ratio may be a float of another width.
    fn refract(&mut self, [incident, normal, ratio]: [Value; 3], operand: Numeric) {
        if operand.count == 1 {
            self.call_helper(&helpers::REFRACT, operand, None);
        } else {
            put!(self, "refract");
        }
        put!(self, OPEN, incident, COMMA, normal, COMMA);
        match operand.scalar.vec(1) {
            wanted if self.numeric(ratio) == Some(wanted) => put!(self, ratio, CLOSE),
            wanted => {
                // A constant might not fit.
                self.defer_next |= self.traits(ratio).has(Traits::CONSTANT);
                put!(self, wanted, "(", ratio, ")", CLOSE);
            }
        }
    }

    /// Writes two arguments, whose order a WGSL compiler checks if both are constants.
    fn bounds(&mut self, low: Value, high: Value, allowed: impl Fn(f64, f64) -> bool) {
        if self.traits(low).has(Traits::CONSTANT) && self.traits(high).has(Traits::CONSTANT) {
            let scalar = self.numeric(low).map_or(Scalar::F32, |it| it.scalar);
            let [lows, highs] = [low, high].map(|it| self.known(it));
            self.defer_next |= !lows.zip(highs).is_some_and(|(lows, highs)| {
                (lows.into_iter().zip(highs))
                    .all(|(a, b)| allowed(number(scalar, a), number(scalar, b)))
            });
        }
        put!(self, low, COMMA, high);
    }
}
