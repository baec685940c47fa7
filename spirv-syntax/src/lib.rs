//! SPIR-V as words and as assembly text.

pub mod binary;
mod enumerants;
pub mod grammar;
mod version;

pub use enumerants::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel,
    FPEncoding, FPFastMathMode, FPRoundingMode, FunctionControl, GroupOperation, ImageFormat,
    ImageOperands, LoopControl, MemoryAccess, MemoryModel, MemorySemantics, Opcode, Scope,
    SelectionControl, SourceLanguage, StorageClass,
};
pub use version::{ParseVersionError, Version};
