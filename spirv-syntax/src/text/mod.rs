//! Assembly text, in the syntax of SPIRV-Tools.

mod assemble;
mod disassemble;
mod error;
mod float;
mod ids;
mod lexer;
mod names;
pub(crate) mod number;

pub use assemble::{AssembleOptions, SourceMap, assemble, assemble_with, assemble_with_map};
pub use disassemble::disassemble;
pub use error::AssembleError;
