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
mod bounds;
mod dead;
mod debug;
mod edit;
mod error;
mod fold;
#[doc(hidden)]
pub mod guards;
#[allow(missing_docs)]
mod indirection;
mod inline;
mod link;
mod lower;
mod memory;
mod names;
mod obstacle;
mod opcodes;
mod optimize;
mod pipeline;
mod plain_types;
mod ranges;
mod rectify;
/// For the writers of text languages, which place resources themselves.
mod registry;
mod sample_shading;
mod sweep;
mod unroll;
mod variables;
mod widen;
mod words;

pub use crate::bounds::bound_indexes;
pub use crate::dead::{remove_dead_code, remove_dead_functions, remove_dead_globals};
pub use crate::error::{Error, ErrorKind};
pub use crate::fold::{fold_constant, fold_scalar};
pub use crate::indirection::arrays::{ArrayOptions, SplitElement, split_resource_arrays};
pub use crate::indirection::choices::{ChoiceOptions, lower_choices};
pub use crate::indirection::twins::{SamplerTwins, split_comparison_samplers};
pub use crate::inline::{inline, inline_calls};
pub use crate::link::{EntryOrigin, LinkOptions, Linked, RenamedResource, link, link_with};
pub use crate::lower::helpers::lower_helper_invocation;
#[doc(hidden)]
pub use crate::lower::integer_sampling::IntegerSample;
pub use crate::lower::integer_sampling::lower_integer_sampling;
pub use crate::lower::jumps::{JumpOptions, lower_jumps};
#[doc(hidden)]
pub use crate::lower::jumps::{MAX_RESTRUCTURED_NESTING, can_restructure, lower_jumps_in};
pub use crate::lower::kill::{KillOptions, lower_kill};
pub use crate::lower::subgroups::{SubgroupOptions, lower_subgroups};
pub use crate::lower::subpass::lower_subpass_inputs;
pub use crate::lower::workgroups::flatten_workgroups;
pub use crate::obstacle::Obstacle;
pub use crate::optimize::optimize;
pub use crate::pipeline::bindings::{Binding, remap_bindings};
pub use crate::pipeline::entry_point::keep_entry_point;
pub use crate::pipeline::flip_y::flip_y;
pub use crate::pipeline::point_size::drop_point_size;
pub use crate::pipeline::spec_value::{SpecValue, SpecValues};
pub use crate::pipeline::specialize::{specialize, specialize_only};
pub use crate::pipeline::split_samplers::{
    DEFAULT_SAMPLER_OFFSET, SplitSampler, split_combined_samplers, split_combined_samplers_with,
};
pub use crate::pipeline::strip_debug::strip_debug_info;
#[doc(hidden)]
pub use crate::rectify::rectify_instructions;
pub use crate::rectify::rectify_signedness;
pub use crate::registry::{Pass, PassInfo};
pub use crate::sweep::{fold_branches, merge_common_subexpressions, simplify};
pub use crate::unroll::unroll;
#[doc(hidden)]
pub use crate::unroll::unroll_exactly;
pub use crate::variables::{promote_variables, split_aggregates};
#[doc(hidden)]
pub use crate::widen::uses_narrow_integers;
pub use crate::widen::{WidenOptions, widen_integers};
#[doc(hidden)]
pub use crate::words::flatten_buffers;
pub use crate::words::{
    MergedViews, Repacked, index_pointers, merge_buffer_views, merge_buffer_views_with,
};

/// Rustdoc leaves out all that a hidden module defines, and some of `indirection` is promised.
#[doc(hidden)]
pub mod references {
    pub use crate::indirection::*;
}
