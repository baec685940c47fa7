//! Instruments a shader. Word `i` of a new storage buffer counts the iterations that loop `i`
//! completes, over all invocations.
//!
//! `cargo run --example count_loops IN.spv OUT.spv`

use std::{env, error::Error, fs};

use ir_core::{Builder, InstKind, Op, Opcode, Place, Scalar};
use ir_passes::Binding;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = env::args().nth(1).zip(env::args().nth(2));
    let (input, output) = paths.ok_or("usage: count_loops IN.spv OUT.spv")?;
    let mut module = spirv_reader::read_bytes(&fs::read(input)?)?;

    let bindings = module.variables().filter_map(|it| Binding::of(&module, it));
    let free_set = bindings.map(|it| it.set + 1).max().unwrap_or(0);
    let counters = module.add_storage_buffer(free_set, 0, Scalar::U32);

    let mut loops = 0u32;
    for inst in module.walk_functions().collect::<Vec<_>>() {
        if let Op::Ordinary(InstKind::Loop(looping)) = module.op(inst) {
            let continuing = looping.continuing(&module).block();
            let mut b = Builder::new(&mut module, Place::Start(continuing));
            let counter = b.access(counters, (0, loops));
            b.atomic(Opcode::AtomicIAdd, counter, 1u32);
            loops += 1;
        }
    }
    println!("counters at {free_set}:0, one for each loop: {loops}");

    ir_core::validate(&module)?;
    Ok(fs::write(output, spirv_writer::write_bytes(&module)?)?)
}
