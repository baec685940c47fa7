//! Shifts every binding of a module by 8, and flips the Y of each vertex shader's position.
//!
//! `cargo run --example adapt_vertex IN.spv OUT.spv`

use std::{env, error::Error, fs};

use ir_core::{Builder, BuiltIn, ExecutionModel, Scalar};
use ir_passes::Binding;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = env::args().nth(1).zip(env::args().nth(2));
    let (input, output) = paths.ok_or("usage: adapt_vertex IN.spv OUT.spv")?;
    let mut module = spirv_reader::read_bytes(&fs::read(input)?)?;

    ir_passes::remap_bindings(&mut module, |old| Binding::new(old.set, old.binding + 8))?;

    let mut entries = module.entry_points().to_vec();
    entries.retain(|entry| entry.stage == ExecutionModel::Vertex);
    for entry in entries {
        for place in entry.function.return_places(&module) {
            let mut b = Builder::new(&mut module, place);
            let position = b.builtin_output(BuiltIn::Position, Scalar::F32.vec(4));
            let y = b.access(position, 1);
            let upright = b.load(y);
            let flipped = b.neg(upright);
            b.store(y, flipped);
        }
    }

    ir_core::validate(&module)?;
    Ok(fs::write(output, spirv_writer::write_bytes(&module)?)?)
}
