//! Reads Vulkan SPIR-V into shir's structured IR.
//!
//! ```
//! let words = spirv_syntax::assemble(
//!     r#"OpCapability Shader
//!        OpMemoryModel Logical GLSL450
//!        OpEntryPoint Fragment %main "main"
//!        OpExecutionMode %main OriginUpperLeft
//!        %void = OpTypeVoid
//!        %type = OpTypeFunction %void
//!        %main = OpFunction %void None %type
//!        %entry = OpLabel
//!        OpKill
//!        OpFunctionEnd"#,
//! )?;
//! let module = spirv_reader::read(&words)?;
//! assert_eq!(module.entry_points()[0].stage, ir_core::ExecutionModel::Fragment);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The reader checks what it needs to build the IR: the encoding, ids and structured control
//! flow. Types are for `ir_core::validate` to check.

mod annotations;
mod declarations;
mod error;
mod extended;
mod flow;
mod function;
mod ids;
mod instruction;
mod markers;
mod reader;
mod repeats;

use ir_core::Module;
use spirv_syntax::binary;

pub use crate::error::{Error, ErrorKind};

/// Reads a module from its words, in either byte order.
pub fn read(words: &[u32]) -> Result<Module, Error> {
    reader::read(&binary::native_words(words))
}

/// Reads a module from the bytes of a `.spv` file, in either byte order.
pub fn read_bytes(bytes: &[u8]) -> Result<Module, Error> {
    reader::read(&binary::words_from_bytes(bytes)?)
}
