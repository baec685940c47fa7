//! Regression suite, fuzz runs and benchmarks.
//!
//! This is a library so that the benchmark targets can share it with the `cargo xtask` command.

pub mod driver;
pub mod paths;
pub mod process;
pub mod tools;
