//! Float operations that must round in one way, though WGSL leaves that to the device.

use ir_core::conventions::Rounding;
use ir_core::{Inst, Opcode, Operand, Scalar, Value};
use text_writer::helpers::Helper;

use super::helpers;
use super::operators::binary;
use super::value::{Level, Traits};
use super::{CLOSE, GAP, OPEN, Printer, put};

fn narrowing(rounding: Rounding) -> &'static Helper {
    match rounding {
        Rounding::NearestEven => &helpers::HALF_NEAREST,
        Rounding::TowardZero => &helpers::HALF_TOWARD_ZERO,
        Rounding::Up => &helpers::HALF_UP,
        Rounding::Down => &helpers::HALF_DOWN,
    }
}

impl Printer<'_> {
    /// Writes an operator that may not be fused with another, or rearranged.
    #[cold]
    pub(super) fn precise(&mut self, inst: Inst, result: Value) {
        let module = self.module;
        let operator = module.op(inst).opcode().and_then(binary);
        let (operator, level) = operator.expect("only operators are precise");
        self.pinned(result, |p| {
            p.chain(level, Level::Any, |p| {
                p.precise_operand(module.arg(inst, 0));
                put!(p, GAP, operator);
                p.precise_operand(module.arg(inst, 1));
            });
        });
    }

    fn precise_operand(&mut self, value: Value) {
        let is_pinned = self
            .lowered
            .obligations
            .precise
            .contains(&self.resolve(value));
        if is_pinned || self.traits(value).has(Traits::CONSTANT) {
            self.value(value, Level::Unary);
        } else {
            self.pinned(value, |p| put!(p, value));
        }
    }

    /// Writes `value`, by `write`, so that the arithmetic around it cannot look inside.
    fn pinned(&mut self, value: Value, write: impl FnOnce(&mut Self)) {
        let defers = self.defer_next;
        let numeric = self
            .numeric(value)
            .expect("only scalars and vectors are precise");
        self.call_helper(&helpers::PRECISE, numeric, None);
        self.defer_next = defers;
        put!(self, OPEN);
        write(self);
        put!(self, CLOSE);
    }

    /// Writes a conversion to halves that has a rounding mode, or a fused multiply-add of halves.
    /// It says whether the operation is one of those.
    #[inline]
    pub(super) fn exact_float_operation(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> bool {
        if !matches!(opcode, Opcode::FConvert | Opcode::FmaKHR) {
            return false;
        }
        let Some(halves) = self.numeric(result).filter(|it| it.scalar.width == 16) else {
            return false;
        };
        let (wide, args) = (
            Scalar::F32.vec(halves.count),
            operands.iter().filter_map(|it| it.value()),
        );
        let rounding =
            Rounding::of_result(self.module, result).or(self.lowered.obligations.half_rounding);
        match rounding {
            _ if opcode == Opcode::FmaKHR => {
                self.call_helper(
                    narrowing(rounding.unwrap_or(Rounding::NearestEven)),
                    wide,
                    None,
                );
                put!(self, "(");
                self.call_helper(&helpers::HALF_FMA, wide, None);
                self.apply("", args);
                put!(self, ")");
            }
            Some(rounding) => {
                self.call_helper(narrowing(rounding), wide, None);
                self.apply("", args);
            }
            None => return false,
        }
        true
    }
}
