//! Builds a compute shader from nothing. It replaces each number `n` in a buffer by `0 + 1 + … + n`.
//!
//! `cargo run --example build_compute OUT.spv`

use std::{env, error::Error, fs};

use ir_core::{Builder, BuiltIn, Module, Scalar, Version};

fn main() -> Result<(), Box<dyn Error>> {
    let output = env::args().nth(1).ok_or("usage: build_compute OUT.spv")?;

    let mut module = Module::new(Version::V1_3);
    let mut b = Builder::compute(&mut module, "main", [64, 1, 1]);
    let numbers = b.add_storage_buffer(0, 0, Scalar::U32);
    let id = b.builtin_input(BuiltIn::GlobalInvocationId, Scalar::U32.vec(3));
    let index = b.extract(id, &[0]);
    let slot = b.access(numbers, (0, index));
    let n = b.load(slot);
    b.for_range(0u32, n, |b, term| {
        let sum = b.load(slot);
        let sum = b.add(sum, term);
        b.store(slot, sum);
    });

    ir_core::validate(&module)?;
    Ok(fs::write(output, spirv_writer::write_bytes(&module)?)?)
}
