//! A shader's buffers and images as typed data: read, write, generate and compare them.
//!
//! A [`BufferType`] is made from reflection, and knows where each number of a buffer lies.
//!
//! ```
//! use ir_data::{BufferType, Tolerance};
//!
//! let module = ir_core::parse(
//!     "shir 1
//!      !points = runtime_array<vec3<f32>> @ArrayStride(16)
//!      !Cloud = struct @Block { count: u32 @Offset(0), points: !points @Offset(16) }
//!      %cloud:ptr<StorageBuffer, !Cloud> = var @DescriptorSet(0) @Binding(0)
//!      %main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
//!        %1:u32 = spirv.array_length %cloud, 1
//!      } }",
//! )?;
//! let reflection = ir_reflect::reflect(&module)?;
//! let cloud = BufferType::new(&reflection, &reflection.entry_points[0].bindings[0].ty)?;
//!
//! let expected = cloud.read_json(&br#"{"count": 1, "points": [[1, 2, 3]]}"#[..])?;
//! let found = cloud.read_json(&br#"{"count": 1, "points": [[1, 2.5, 3]]}"#[..])?;
//! assert_eq!(found.len(), 32);
//! let comparison = cloud.compare(&expected, &found, Tolerance::EXACT);
//! assert_eq!(comparison.first()[0].to_string(), "points[0][1]: expected 2.0, found 2.5");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod error;
mod expected;
mod formats;
mod json;
mod layout;
mod npy;
mod number;
mod pixels;
mod random;
mod tolerance;
mod walk;

pub use crate::compare::{Comparison, Difference, compare_images};
pub use crate::error::Error;
pub use crate::expected::Expected;
pub use crate::json::{Addresses, write_image_json};
pub use crate::layout::BufferType;
pub use crate::npy::{Npy, write_image_npy};
pub use crate::number::{Number, NumberType};
pub use crate::pixels::Pixels;
pub use crate::random::Random;
pub use crate::tolerance::Tolerance;
pub use crate::walk::Field;
