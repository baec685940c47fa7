//! Runs compute, fragment and vertex shaders on the CPU.
//!
//! A module is compiled once to a [`Program`], which then runs any number of times over the
//! caller's memory. Invocations are SIMD lanes under masks, on all cores. A run starts in an
//! interpreter, and a long one goes on as native code: see [`Backend`].
//!
//! ```
//! use ir_core::{Builder, BuiltIn, Module, Scalar, Version};
//! use ir_exec::{Bindings, Program};
//!
//! let mut module = Module::new(Version::V1_3);
//! let mut b = Builder::compute(&mut module, "square", [4, 1, 1]);
//! let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
//! let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
//! let element = b.access(buffer, (0, index));
//! let value = b.load(element);
//! let square = b.mul(value, value);
//! b.store(element, square);
//!
//! let mut data = [1u32, 2, 3, 4];
//! Program::compile(&module)?.dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))?;
//! assert_eq!(data, [1, 4, 9, 16]);
//! # Ok::<(), ir_exec::Error>(())
//! ```
//!
//! Unoptimised, it is about 100 times slower. So put this in your `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! ```
//!
//! With [`CompileOptions::with_checks`], a run also looks for the shader's own faults: see [`Finding`].
//!
//! A shader cannot harm its host. It reaches no memory but what it is given: past the end of that, a
//! read gives zero and a write is dropped. Nothing traps, loops have a
//! [budget](RunOptions::with_step_budget), and memory has [`limits`].

// `INTERNALS.md` has a glossary, and follows a shader through these modules.
mod admission;
mod alu;
mod batch;
mod bindings;
mod check;
mod emit;
mod error;
mod executable;
mod graph;
mod image;
mod invocation;
pub mod limits;
mod lower;
mod machine;
#[cfg_attr(not(native), path = "no_native.rs")]
mod native;
mod needs;
mod options;
mod prepare;
mod print;
mod program;
mod runner;
mod schedule;
mod tiers;
mod watch;

pub use crate::bindings::{Bindings, Plane, Port, Resource};
pub use crate::check::{Event, Finding, FindingKind, Frame};
pub use crate::error::{Error, ErrorKind};
pub use crate::image::{
    AddressMode, BorderColor, Compare, Filter, Format, Image, ImageKind, ImageLayout, Sampler,
};
pub use crate::invocation::Invocation;
pub use crate::options::{Backend, Checks, CompileOptions, RunOptions};
pub use crate::print::Printout;
pub use crate::program::Program;
