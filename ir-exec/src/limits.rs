//! The sizes past which a shader or its input is refused. Any may rise.

/// The most invocations in a workgroup.
pub const WORKGROUP_INVOCATIONS: u32 = 4_096;

/// The most bytes of workgroup memory for one workgroup (1 MiB).
pub const WORKGROUP_BYTES: u64 = 1 << 20;

/// The most bytes of variables, and again of registers, that one thread holds (256 MiB). A thread
/// runs at least 32 invocations, and at least one workgroup.
pub const THREAD_BYTES: u64 = 1 << 28;

/// The most operations on single words that a shader comes to, once its calls are inlined.
/// Every instruction counts for at least one, even in code that never runs. A shader whose first
/// part shows that it will pass the limit by far is refused there.
pub const OPERATIONS: usize = 1 << 22;

/// The most operations, and the deepest that loops nest, in native code. A larger shader is
/// interpreted, unless native code is demanded.
#[cfg(native)]
pub(crate) const NATIVE_OPERATIONS: usize = 1 << 16;
#[cfg(native)]
pub(crate) const NATIVE_LOOP_NESTING: u32 = 256;
/// A scattered access comes to hundreds, and each takes over 100 bytes while it is compiled.
#[cfg(native)]
pub(crate) const NATIVE_INSTRUCTIONS: usize = 1 << 19;

/// The most messages of `debugPrintfEXT` that a run keeps. It counts the others.
pub const PRINTED_MESSAGES: usize = 10_000;

/// The most bytes in one such message. The rest is cut off.
pub const MESSAGE_BYTES: usize = 4_096;

/// The most findings that a checked run gives. They are those that it met first.
pub const FINDINGS: usize = 100;

/// A load or store that has raced so many times is no longer followed, since each race takes time.
pub const COUNTED_RACES: u64 = 100_000;

/// The deepest that types nest.
pub const TYPE_NESTING: u32 = 64;

/// The deepest that constants nest.
pub(crate) const CONSTANT_NESTING: u32 = 4 * TYPE_NESTING;

/// The most words in one input or output, which is more than any device passes between stages.
pub(crate) const PORT_WORDS: u32 = 4_096;

/// The most bytes in a buffer or an image (2 GiB).
pub const RESOURCE_BYTES: usize = 1 << 31;

/// The most texels along a side of a 2D, 3D or cube image, and pixels along a side of a picture.
pub const IMAGE_SIDE: u32 = 16_384;
