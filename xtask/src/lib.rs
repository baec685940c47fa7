//! Regression suite, fuzz runs and benchmarks.
//!
//! This is a library so that the benchmark targets can share it with the `cargo xtask` command.

pub mod amber;
pub mod api;
pub mod bench;
pub mod corpus;
pub mod dawn;
pub mod draws;
pub mod driver;
pub mod fuzz;
pub mod loss;
pub mod memo;
pub mod package;
pub mod paths;
pub mod pictures;
pub mod pipelines;
pub mod process;
pub mod regress;
pub mod spirv_library;
pub mod spirv_tools;
pub mod stored_cases;
pub mod tools;
pub mod verify;
pub mod wgsl_corpus;
pub mod wgsl_values;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;
