//! What execution modes and decorations ask of floats. A shader that asks nothing pays nothing.
//!
//! Denormal numbers, signed zeros, infinities and NaNs are kept unless a mode says otherwise, and
//! no two instructions are ever merged. So the modes that ask for that need no code.

use ir_core::conventions::{Denormals, FloatControls, Rounding as Direction};
use ir_core::{
    AnnotationKind, Decoration, ExecutionMode, Function, Module, Operand, Scalar, ScalarKind, Value,
};

use super::Lowerer;
use super::number::Num;
use super::rounding::{HALF, Rounding};
use crate::alu::Alu;
use crate::error::Result;

/// The bits `AllowContract` and `Fast` of SPIR-V's fast-math modes.
const ALLOWS_CONTRACTION: u64 = 0x1_0010;

const WIDTHS: [u8; 3] = [16, 32, 64];

/// An entry point's modes.
pub(super) struct FloatModes {
    /// For each of the [`WIDTHS`].
    controls: [FloatControls; 3],
    /// The flags that `FPFastMathDefault` gives halves.
    fast_math_of_halves: Option<u64>,
}

impl FloatModes {
    pub(super) fn of(module: &Module, entry: Function) -> Self {
        let mode = AnnotationKind::ExecutionMode(ExecutionMode::FPFastMathDefault);
        let mut defaults = module
            .annotations(entry)
            .iter()
            .filter(|it| it.kind() == mode);
        Self {
            controls: WIDTHS.map(|width| FloatControls::of(module, entry, width)),
            fast_math_of_halves: defaults.find_map(|it| match *it.operands(module) {
                [Operand::Type(ty), Operand::Value(flags)]
                    if module.numeric(ty)?.scalar == HALF =>
                {
                    module.constant_bits(flags)
                }
                _ => None,
            }),
        }
    }

    fn controls(&self, scalar: Scalar) -> FloatControls {
        let at = WIDTHS.iter().position(|&it| it == scalar.width);
        at.filter(|_| scalar.kind == ScalarKind::Float)
            .map_or_else(FloatControls::default, |at| self.controls[at])
    }

    /// How the entry point rounds to a `scalar`.
    pub(super) fn rounding(&self, scalar: Scalar) -> Rounding {
        let direction = self.controls(scalar).rounding;
        Rounding {
            direction: direction.unwrap_or(Direction::NearestEven),
            has_half_steps: false,
        }
    }
}

impl<'a> Lowerer<'a> {
    /// How the instruction that gives `result` rounds, if it is one that the modes apply to.
    pub(super) fn rounding_of(&self, result: Value) -> Result<Rounding> {
        let (module, ty) = (self.module, self.module.type_of(result));
        if self.encoding(ty).is_some() {
            return Ok(Rounding {
                direction: Direction::of_result(module, result).unwrap_or(Direction::NearestEven),
                ..Rounding::NEAREST
            });
        }
        let scalar = self.scalar(ty)?;
        let mut rounding = self.float_modes.rounding(scalar);
        rounding.direction = Direction::of_result(module, result).unwrap_or(rounding.direction);
        if scalar == HALF {
            let own = module.decoration_literal(result, Decoration::FPFastMathMode);
            let flags = own.map(u64::from).or(self.float_modes.fast_math_of_halves);
            rounding.has_half_steps = flags.is_some_and(|it| it & ALLOWS_CONTRACTION == 0)
                || module
                    .decoration(result, Decoration::NoContraction)
                    .is_some();
        }
        Ok(rounding)
    }

    /// An operand or result as a `scalar` is kept, and zero if it is denormal and a mode says so.
    pub(super) fn flushed(&self, number: Num<'a>, scalar: Scalar) -> Num<'a> {
        if self.float_modes.controls(scalar).denormals != Some(Denormals::FlushToZero) {
            return number;
        }
        let infinity = number.float(f64::INFINITY).narrowed(scalar);
        number.apply(Alu::Flush, &[infinity])
    }
}
