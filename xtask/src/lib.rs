//! Regression suite, fuzz runs and benchmarks.
//!
//! This is a library so that the benchmark targets can share it with the `cargo xtask` command.

pub mod corpus;
pub mod driver;
pub mod loss;
pub mod memo;
pub mod paths;
pub mod process;
pub mod spirv_tools;
pub mod tools;
