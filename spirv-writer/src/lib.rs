//! Writes shir's structured IR as SPIR-V.
//!
//! ```
//! use ir_core::{Capability, EntryPoint, ExecutionMode, ExecutionModel, Module, Version};
//!
//! let mut module = Module::new(Version::V1_3);
//! module.require_capability(Capability::Shader);
//! let void = module.void_type();
//! let ty = module.function_type(void, &[]);
//! let main = module.add_function(ty);
//! main.define(&mut module);
//! module.set_execution_mode(main, ExecutionMode::LocalSize, &[1, 1, 1]);
//! let name = module.add_symbol("main");
//! module.entry_points_mut().push(EntryPoint::new(ExecutionModel::GLCompute, main, name));
//!
//! let words = spirv_writer::write(&module)?;
//! assert!(spirv_syntax::disassemble(&words)?.contains("OpReturn"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotations;
mod declarations;
mod error;
mod flow;
mod function;
mod ids;
mod instruction;
mod markers;
mod writer;

use ir_core::Module;

pub use crate::error::{Error, ErrorKind};

/// The words of `module`, in this machine's byte order. The same module always gives the same words.
///
/// The output is valid if the module passes `ir_core::validate`, but one that fails it is not refused.
/// A valid module gets the [capabilities and extensions that it lacks](Module::missing_requirements),
/// unless it was read from SPIR-V and nothing but the optimiser has added to it.
pub fn write(module: &Module) -> Result<Vec<u32>, Error> {
    writer::Writer::new(module).write()
}

/// What [`write()`] gives, as the little-endian bytes of a `.spv` file.
pub fn write_bytes(module: &Module) -> Result<Vec<u8>, Error> {
    Ok(write(module)?
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .collect())
}
