//! SPIR-V to WGSL on one thread, beside naga.
//!
//! Each side starts from a file's bytes, validates what it read, ends with text, and frees what it
//! made.

use std::hint::black_box;

use anyhow::Result;
use clap::Parser;
use naga::back::wgsl::WriterFlags;
use xtask::bench::{Options, Target, accepts, duel, read_with_naga};
use xtask::corpus::Shader;

fn ours(shader: &Shader) -> Option<String> {
    let module = spirv_reader::read_bytes(&shader.bytes).ok()?;
    ir_core::validate(&module).ok()?;
    let output = wgsl_writer::write_owned(module, &wgsl_writer::Options::default());
    Some(output.ok()?.into_text())
}

fn naga(shader: &Shader) -> Option<String> {
    let (module, info) = read_with_naga(&shader.bytes)?;
    naga::back::wgsl::write_string(&module, &info, WriterFlags::empty()).ok()
}

fn main() -> Result<()> {
    let options = Options::parse();
    let rounds = options.rounds.get();
    let shaders = options.shaders()?;
    let both = Vec::from_iter(
        shaders
            .iter()
            .filter(|it| accepts(ours, it) && accepts(naga, it)),
    );
    duel(
        "Read, validate and write WGSL, beside naga",
        Some(Target::AtLeast(3.0)),
        &both,
        [&|it| drop(black_box(ours(it))), &|it| {
            drop(black_box(naga(it)))
        }],
        rounds,
    );
    Ok(())
}
