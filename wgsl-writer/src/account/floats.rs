//! What a result's decorations ask of float arithmetic.

use ir_core::conventions::{Family, Rounding};
use ir_core::{BuiltinFn, Decoration, InstKind, Module, Opcode, Value};
use spirv_syntax::FPFastMathMode;

use super::Accountant;
use super::Verdict::{self, Dropped, Harmless, Honoured, Refused};

pub(super) const SPECIAL_VALUES: &str = "signed zeros, infinities and NaNs are left to the device";

fn liberties(module: &Module, result: Value) -> Option<FPFastMathMode> {
    let mask = module.decoration_literal(result, Decoration::FPFastMathMode);
    mask.map(FPFastMathMode)
}

fn forbids_any(liberties: FPFastMathMode, wanted: FPFastMathMode) -> bool {
    !liberties.contains(FPFastMathMode::Fast) && !liberties.contains(wanted)
}

pub(super) fn keeps_order(liberties: FPFastMathMode) -> bool {
    use FPFastMathMode as M;
    forbids_any(liberties, M::AllowContract | M::AllowReassoc)
}

pub(super) fn keeps_special_values(liberties: FPFastMathMode) -> bool {
    use FPFastMathMode as M;
    forbids_any(liberties, M::NotNaN | M::NotInf | M::NSZ)
}

fn is_precise(module: &Module, result: Value) -> bool {
    let decoration = module.decoration(result, Decoration::NoContraction);
    decoration.is_some() || liberties(module, result).is_some_and(keeps_order)
}

/// Whether a result is precise, and comes from one float operator on scalars or vectors.
pub(super) fn is_precise_operator(module: &Module, result: Value) -> bool {
    use Opcode as O;
    let opcode = module.def_op(result).and_then(|(op, _)| op.opcode());
    matches!(
        opcode,
        Some(O::FAdd | O::FSub | O::FMul | O::FDiv | O::FRem | O::VectorTimesScalar)
    ) && is_precise(module, result)
        && module.numeric(module.type_of(result)).is_some()
}

impl Accountant<'_> {
    pub(super) fn judge_liberties(&mut self, result: Value) -> Verdict {
        let is_strict = liberties(self.module, result).is_some_and(keeps_special_values);
        match self.judge_precise(result) {
            Honoured | Harmless if is_strict => Dropped(SPECIAL_VALUES),
            verdict => verdict,
        }
    }

    pub(super) fn judge_precise(&mut self, value: Value) -> Verdict {
        let module = self.module;
        if is_precise_operator(module, value) {
            self.obligations.precise.insert(value);
            return Honoured;
        }
        let is_several = module
            .def_op(value)
            .is_some_and(|(op, _)| match op.opcode() {
                _ if op == InstKind::Builtin(BuiltinFn::Fma).into() => true,
                Some(Opcode::Transpose) | None => false,
                Some(opcode) => {
                    opcode == Opcode::FMod || Family::of(opcode) == Family::LinearAlgebra
                }
            });
        if is_several && is_precise(module, value) {
            Dropped("a precise dot product, matrix product, fma or mod may be fused or rearranged")
        } else {
            // It is exact, or SPIR-V leaves its steps to the device too.
            Harmless
        }
    }
}

/// Only a conversion between floats can be made to round as it asks. One to a wider float is
/// exact, and one from a double is refused for its type.
pub(super) fn judge_rounding(module: &Module, result: Value) -> Verdict {
    let opcode = module
        .def_op(result)
        .and_then(|(op, operands)| match op.opcode()? {
            Opcode::SpecConstantOp => Some(Opcode(operands.first()?.literal()? as u16)),
            opcode => Some(opcode),
        });
    match (opcode, Rounding::of_result(module, result)) {
        (Some(Opcode::FConvert), Some(_)) => Honoured,
        _ => Refused,
    }
}
