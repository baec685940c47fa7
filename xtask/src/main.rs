//! Regression suite, fuzz runs and benchmarks.

fn main() {}
