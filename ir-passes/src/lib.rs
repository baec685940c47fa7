//! Transforms of the IR, a function each.
//!
//! A pass takes a valid [`Module`](ir_core::Module) and leaves a valid one with the same meaning.
//! [`optimize`] runs the passes for speed and size, each of which returns whether it changed
//! anything.
//!
//! ```
//! let mut module = ir_core::parse(
//!     "shir 1
//!     %f = func(%x:u32):u32 {
//!       $B1: {
//!         %v:ptr<Function, u32> = var
//!         store %v, 1u
//!         %one:u32 = load %v
//!         %y:u32 = spirv.mul<u32> %x, %one
//!         ret %y
//!       }
//!     }",
//! )?;
//! assert!(ir_passes::optimize(&mut module));
//! assert!(module.to_string().contains("ret %x"));
//! # Ok::<(), ir_core::ParseError>(())
//! ```

mod accounting;
mod dead;
mod debug;
mod edit;
mod error;
mod fold;
mod inline;
mod memory;
mod opcodes;
mod optimize;
mod pipeline;
mod rectify;
mod registry;
mod sample_shading;
mod sweep;
mod unroll;
mod variables;

pub use crate::dead::{remove_dead_code, remove_dead_functions, remove_dead_globals};
pub use crate::error::{Error, ErrorKind};
pub use crate::fold::{fold_constant, fold_scalar};
pub use crate::inline::{inline, inline_calls};
pub use crate::optimize::optimize;
pub use crate::pipeline::bindings::{Binding, remap_bindings};
pub use crate::pipeline::entry_point::keep_entry_point;
pub use crate::pipeline::spec_value::{SpecValue, SpecValues};
pub use crate::pipeline::specialize::{specialize, specialize_only};
pub use crate::pipeline::split_samplers::{
    DEFAULT_SAMPLER_OFFSET, SplitSampler, split_combined_samplers, split_combined_samplers_with,
};
pub use crate::pipeline::strip_debug::strip_debug_info;
pub use crate::rectify::rectify_signedness;
pub use crate::registry::{Pass, PassInfo};
pub use crate::sweep::{fold_branches, merge_common_subexpressions, simplify};
pub use crate::unroll::unroll;
#[doc(hidden)]
pub use crate::unroll::unroll_exactly;
pub use crate::variables::{promote_variables, split_aggregates};
