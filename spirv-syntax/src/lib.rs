//! SPIR-V as words and as assembly text.
//!
//! [`assemble`] and [`disassemble`] go between the two, in the syntax of SPIRV-Tools. [`binary`]
//! walks a module's words in place. This crate knows nothing of what a module means, nor whether it
//! is valid.
//!
//! ```
//! use spirv_syntax::binary::{Header, Instructions};
//! use spirv_syntax::{Opcode, Version, assemble, disassemble};
//!
//! let words = assemble(
//!     "; Version: 1.3
//!      %float = OpTypeFloat 32
//!      %half = OpConstant %float 0.5",
//! )?;
//! assert_eq!(Header::parse(&words)?.version, Version::V1_3);
//!
//! let constant = Instructions::new(&words).last().unwrap()?;
//! assert_eq!(constant.opcode, Opcode::Constant);
//! assert_eq!(constant.words, [1, 2, 0.5f32.to_bits()]);
//!
//! assert!(disassemble(&words)?.ends_with("%f32_0_5 = OpConstant %f32 0.5\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod binary;
mod definitions;
mod enumerants;
// For the workspace's own crates, and not promised.
#[doc(hidden)]
pub mod grammar;
#[cfg(feature = "rspirv-0_13")]
pub mod rspirv_0_13;
mod text;
mod version;

pub use enumerants::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel,
    FPEncoding, FPFastMathMode, FPRoundingMode, FunctionControl, GroupOperation, ImageFormat,
    ImageOperands, LoopControl, MemoryAccess, MemoryModel, MemorySemantics, Opcode, Scope,
    SelectionControl, SourceLanguage, StorageClass,
};
pub use text::{
    AssembleError, AssembleOptions, SourceMap, assemble, assemble_with, assemble_with_map,
    disassemble,
};
pub use version::{ParseVersionError, Version};
