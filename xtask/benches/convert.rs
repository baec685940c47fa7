//! SPIR-V to SPIR-V on one thread, beside the other Rust libraries that do it.
//!
//! Every side starts from a file's bytes, ends with words, and frees what it made.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::Result;
use clap::Parser;
use rspirv::binary::Assemble;
use xtask::bench::{Options, Target, accepts, duel, read_with_naga};
use xtask::corpus::{Shader, Suite, Variant};

type Convert = fn(&Shader) -> Option<Vec<u32>>;

fn read_validate_write(shader: &Shader) -> Option<Vec<u32>> {
    let module = spirv_reader::read_bytes(&shader.bytes).ok()?;
    ir_core::validate(&module).ok()?;
    spirv_writer::write(&module).ok()
}

fn read_write(shader: &Shader) -> Option<Vec<u32>> {
    spirv_writer::write(&spirv_reader::read_bytes(&shader.bytes).ok()?).ok()
}

fn naga(shader: &Shader) -> Option<Vec<u32>> {
    let (module, info) = read_with_naga(&shader.bytes)?;
    // Left to its defaults it would add work that we do not do, or only in debug builds.
    let writing = naga::back::spv::Options {
        lang_version: (1, 3),
        flags: naga::back::spv::WriterFlags::DEBUG,
        force_loop_bounding: false,
        ..Default::default()
    };
    naga::back::spv::write_vec(&module, &info, &writing, None).ok()
}

fn spirt(shader: &Shader) -> Option<Vec<u32>> {
    let context = Rc::new(spirt::Context::new());
    let mut module = spirt::Module::lower_from_spv_bytes(context, shader.bytes.clone()).ok()?;
    spirt::passes::legalize::structurize_func_cfgs(&mut module);
    Some(module.lift_to_spv_module_emitter().ok()?.words)
}

fn rspirv(shader: &Shader) -> Option<Vec<u32>> {
    Some(rspirv::dr::load_bytes(&shader.bytes).ok()?.assemble())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let rounds = options.rounds.get();
    let shaders = options.shaders()?;
    let duels: [(&str, &str, Convert, Convert, _); 3] = [
        (
            "naga",
            "Read, validate and write",
            read_validate_write,
            naga,
            Some(Target::AtLeast(8.0)),
        ),
        (
            "rspirv",
            "Read and write",
            read_write,
            rspirv,
            Some(Target::AtLeast(4.0)),
        ),
        (
            "SPIR-T",
            "Read, structure and write",
            read_write,
            spirt,
            None,
        ),
    ];
    for (peer, job, ours, theirs, target) in duels {
        let verdicts: Vec<_> = shaders
            .iter()
            .map(|it| [ours, theirs].map(|side| accepts(side, it)))
            .collect();
        let judged = || shaders.iter().zip(&verdicts);
        let both: Vec<_> = judged()
            .filter(|(_, it)| it[0] && it[1])
            .map(|(shader, _)| shader)
            .collect();
        let sides = [ours, theirs].map(|side| move |shader: &Shader| drop(black_box(side(shader))));
        duel(
            &format!("{job}, beside {peer}"),
            target,
            &both,
            [&sides[0], &sides[1]],
            rounds,
        );

        let is_original = |it: &Shader| (it.suite, it.variant) == (Suite::Corpus, Variant::Plain);
        let originals = || judged().filter(|(shader, _)| is_original(shader));
        let [ours, theirs] = [0, 1].map(|side| originals().filter(|(_, it)| it[side]).count());
        let total = originals().count();
        if total > 0 {
            println!("Of {total} corpus files, shir converts {ours} and {peer} {theirs}.");
        }
    }
    Ok(())
}
