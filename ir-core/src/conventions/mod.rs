//! What SPIR-V's conventions mean.
//!
//! Much of a shader's meaning is not in one instruction. It is spread over decorations, execution
//! modes and optional operands, by rules that SPIR-V and Vulkan state in prose. Each such rule is
//! decoded here, once, so that the passes, reflection, the writers and the executor cannot
//! disagree. All of it expects a module that validates, unless it says otherwise.

mod calls;
mod cooperative;
mod encodings;
mod family;
mod floats;
mod images;
mod interface;
mod layout;
mod matching;
mod memory_operands;
mod pointers;
mod references;
mod resources;
mod signs;
mod site;
mod workgroup;

pub use self::calls::{Call, CallGraph, named_functions, root_functions};
pub use self::cooperative::{CooperativeLayout, CooperativeMatrix, MulAddOperands};
pub use self::encodings::{Encoding, encoding_of};
pub use self::family::Family;
pub use self::floats::{Denormals, FloatControls, Rounding};
pub use self::images::{ImageAction, ImageArgs, ImageOp, image_of};
pub use self::interface::{
    Attributes, FlattenError, Interpolation, Piece, Sampling, flatten, turns_on_sample_shading,
};
pub use self::layout::{MatrixLayout, MemberLayout, member_layouts, part_stride, scalar_bytes};
pub use self::matching::{StagePorts, Varying};
pub use self::memory_operands::MemoryOperands;
pub use self::pointers::{Roots, Touch, base_of, sampler_in, touch};
pub use self::references::{arguments, callee_of, class_of, is_handle, is_reference, pointee_of};
pub use self::resources::{
    Descriptor, MemoryKind, array_element, contents_of, descriptor_of, descriptor_set_of,
    without_arrays,
};
pub use self::signs::Signs;
pub use self::site::{Site, Whereabouts, function_name};
pub use self::workgroup::{Axis, WorkgroupSize, WorkgroupSizes};
