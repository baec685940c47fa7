//! The operands of what rspirv 0.13 lacks or has out of date, as of SPIRV-Tools 2026.4.
//!
//! The numbers of opcodes and enumerants stand with their names, in `enumerants`.

use super::ext::{ANY_IDS, GRAPH_DEBUG_INFO, ML_OPERATIONS, SHADER_DEBUG_INFO};
use super::{EnumKind, OperandInfo, OperandKind, Quantifier};
use crate::Opcode;

const ID: OperandInfo = OperandInfo::new(OperandKind::Id, Quantifier::One);
const IDS: OperandInfo = ANY_IDS[0];
const INTEGER: OperandInfo = OperandInfo::new(OperandKind::Integer, Quantifier::One);
const INTEGERS: OperandInfo = OperandInfo::new(OperandKind::Integer, Quantifier::Repeated);
const MAYBE_ID: OperandInfo = optional(OperandKind::Id);
const IMAGE: OperandInfo = optional(OperandKind::Enum(EnumKind::ImageOperands));
const MEMORY: OperandInfo = optional(OperandKind::Enum(EnumKind::MemoryAccess));

const fn optional(kind: OperandKind) -> OperandInfo {
    OperandInfo::new(kind, Quantifier::Optional)
}

/// Each opcode, whether it has a result type and a result, and its other operands.
#[rustfmt::skip]
pub(super) const INSTRUCTIONS: &[(Opcode, bool, &[OperandInfo])] = &[
    (Opcode::BitcastExtractEXT, true, &[ID, ID]),
    (Opcode::BFloat16MulAddQCOM, true, &[ID, ID, ID]),
    (Opcode::ImageGatherQCOM, true, &[ID, ID, ID, ID, IMAGE]),
    (Opcode::AbortKHR, false, &[ID, ID]),
    (Opcode::ConstantDataKHR, true, &[INTEGERS]),
    (Opcode::SpecConstantDataKHR, true, &[INTEGERS]),
    (Opcode::PoisonKHR, true, &[]),
    (Opcode::FreezeKHR, true, &[ID]),
    (Opcode::HitObjectRecordFromQueryEXT, false, &[ID, ID, ID, ID, MAYBE_ID]),
    (Opcode::CooperativeMatrixGetCoordinateEXT, true, &[ID, ID]),
    (Opcode::ReadPipeBlockingALTERA, false, &[ID, ID, ID, ID]),
    (Opcode::WritePipeBlockingALTERA, false, &[ID, ID, ID, ID]),
    (Opcode::CompositeConstructContinuedINTEL, false, &[IDS]),
    (Opcode::PredicatedLoadINTEL, true, &[ID, ID, ID, MEMORY]),
    (Opcode::PredicatedStoreINTEL, false, &[ID, ID, ID, MEMORY]),
    (Opcode::FDot2MixAcc32VALVE, true, &[ID, ID, ID]),
    (Opcode::FDot2MixAcc16VALVE, true, &[ID, ID, ID]),
    (Opcode::FDot4MixAcc32VALVE, true, &[ID, ID, ID]),
];

/// Each extended instruction's set, number, name and operands.
#[rustfmt::skip]
pub(super) const EXT_INSTRUCTIONS: &[(&str, u32, &str, &[OperandInfo])] = &[
    (SHADER_DEBUG_INFO, 109, "DebugTypeVectorIdEXT", &[IDS]),
    (SHADER_DEBUG_INFO, 110, "DebugTypeCooperativeMatrixKHR", &[IDS]),
    (GRAPH_DEBUG_INFO, 1, "DebugGraph", &[IDS]),
    (GRAPH_DEBUG_INFO, 2, "DebugOperation", &[IDS]),
    (GRAPH_DEBUG_INFO, 3, "DebugTensor", &[IDS]),
    (ML_OPERATIONS, 0, "CALL", &[INTEGER, IDS]),
];

/// The parameters of an enumerant that rspirv does not describe.
pub(super) fn parameters(kind: EnumKind, name: &str) -> &'static [OperandInfo] {
    match (kind, name) {
        (EnumKind::ExecutionMode, "OpacityMicromapIdKHR")
        | (EnumKind::TensorAddressingOperands, "DecodeVectorFunc") => &[ID],
        (EnumKind::Decoration, "IntrinsicSAMSUNG")
        | (EnumKind::LoopControl, "MultipleWaitQueuesQCOM")
        | (EnumKind::DebugOperation, "PlusUconst" | "Constu") => &[INTEGER],
        (EnumKind::DebugOperation, "BitPiece" | "Fragment") => &[INTEGER, INTEGER],
        _ => &[],
    }
}
