//! What a shader's entry points need from their pipeline: descriptors, push constants,
//! specialization constants, inputs and outputs, and the layout of each block.
//!
//! ```
//! use ir_reflect::{Access, DescriptorKind, reflect};
//!
//! let module = ir_core::parse(
//!     "shir 1
//!      !Counts = struct @Block { total: u32 @Offset(0), peak: u32 @Offset(4) }
//!      %counts:ptr<StorageBuffer, !Counts> = var @DescriptorSet(1) @Binding(2)
//!      %unused:ptr<StorageBuffer, !Counts> = var @DescriptorSet(1) @Binding(3)
//!      %main = @compute @workgroup_size(64u, 1u, 1u) func():void { $B1: {
//!        %1:ptr<StorageBuffer, u32> = access %counts, 0u
//!        store %1, 0u
//!      } }",
//! )?;
//! ir_core::validate(&module)?;
//!
//! let reflection = reflect(&module)?;
//! let [counts] = &reflection.entry_points[0].bindings[..] else { panic!() };
//! assert_eq!((counts.set, counts.binding), (1, 2));
//! assert_eq!((counts.kind, counts.access), (DescriptorKind::StorageBuffer, Access::Write));
//! assert_eq!(counts.ty.size, Some(8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod constants;
mod data;
mod entry;
mod layout;
mod purposes;
mod report;
mod types;
mod usage;

use ir_core::Module;

pub use crate::budget::Error;
pub use crate::data::{DataType, Dimension, Element, EncodedFloats, Member, Struct};
pub use crate::report::{
    Access, Binding, DescriptorKind, EntryPoint, Number, Port, PushConstants, Reflection,
    SpecConstant,
};

/// Describes each entry point of a module that [`ir_core::validate()`] passes.
///
/// Sizes and counts are those that specialization constants give at their defaults. For other
/// values, specialize the module first.
///
/// # Errors
///
/// If the work passes [`ir_core::limits::REFLECTION_STEPS`].
pub fn reflect(module: &Module) -> Result<Reflection, Error> {
    entry::Reflector::new(module).run()
}
