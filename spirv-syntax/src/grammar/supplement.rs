//! The operands of what rspirv 0.13 lacks. The numbers stand with the names, in `enumerants`.

use super::{EnumKind, OperandInfo, OperandKind, Quantifier};
use crate::Opcode;

const ID: OperandInfo = OperandInfo::new(OperandKind::Id, Quantifier::One);
const INTEGER: OperandInfo = OperandInfo::new(OperandKind::Integer, Quantifier::One);
const INTEGERS: OperandInfo = OperandInfo::new(OperandKind::Integer, Quantifier::Repeated);

/// Each opcode, whether it has a result type and a result, and its other operands.
pub(super) const INSTRUCTIONS: &[(Opcode, bool, &[OperandInfo])] = &[
    (Opcode::AbortKHR, false, &[ID, ID]),
    (Opcode::ConstantDataKHR, true, &[INTEGERS]),
    (Opcode::SpecConstantDataKHR, true, &[INTEGERS]),
    (Opcode::PoisonKHR, true, &[]),
    (Opcode::FreezeKHR, true, &[ID]),
    (Opcode::FDot2MixAcc32VALVE, true, &[ID, ID, ID]),
    (Opcode::FDot2MixAcc16VALVE, true, &[ID, ID, ID]),
    (Opcode::FDot4MixAcc32VALVE, true, &[ID, ID, ID]),
];

/// What version 101 of `NonSemantic.Shader.DebugInfo` adds.
pub(super) const SHADER_DEBUG_INFO: &[(u32, &str)] = &[
    (109, "DebugTypeVectorIdEXT"),
    (110, "DebugTypeCooperativeMatrixKHR"),
];

/// The parameters of an enumerant that rspirv does not describe.
pub(super) fn parameters(kind: EnumKind, name: &str) -> &'static [OperandInfo] {
    match (kind, name) {
        (EnumKind::DebugOperation, "PlusUconst" | "Constu") => &[INTEGER],
        (EnumKind::DebugOperation, "BitPiece" | "Fragment") => &[INTEGER, INTEGER],
        _ => &[],
    }
}
