//! Sends a valid module through everything that takes one.

use ir_core::Module;
use ir_exec::{Checks, CompileOptions, Program};
use ir_passes::Pass;
use wgsl_writer::{Options, PushConstants};

use super::accepted;
use super::runs::{Memory, run};

/// How far a module got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Whether it became WGSL.
    pub is_translated: bool,
    /// Whether the executor ran it.
    pub has_run: bool,
}

#[track_caller]
fn assert_valid(module: &Module, after: &str, original: &Module) {
    if let Err(errors) = ir_core::validate(module) {
        panic!("invalid after {after}: {errors}\nfrom\n{original}");
    }
}

/// A consumer may refuse the module, but what it makes must validate.
pub fn consume(module: &Module) -> Reach {
    let text = module.to_string();
    match ir_core::parse(&text) {
        Ok(parsed) => assert_valid(&parsed, "printing and parsing", module),
        Err(error) => panic!("the text does not parse: {error}\n{text}"),
    }
    if let Some(words) = accepted(spirv_writer::write(module))
        && let Some(again) = accepted(spirv_reader::read(&words))
    {
        assert_valid(&again, "a round trip", module);
    }
    for pass in passes(module) {
        let mut changed = module.clone();
        if accepted(pass.run(&mut changed)).is_some() {
            assert_valid(&changed, &pass.to_string(), module);
            if pass.to_string() == "optimize" {
                accepted(spirv_writer::write(&changed));
                accepted(wgsl_writer::write(&changed));
            }
        }
    }
    let mut reach = Reach {
        is_translated: accepted(wgsl_writer::write(module)).is_some(),
        has_run: false,
    };
    let reflection = accepted(ir_reflect::reflect(module));
    let entry = reflection.as_ref().and_then(|it| it.entry_points.first());
    if entry.is_some_and(|it| !it.push_constants.is_empty()) {
        let options = Options::default().with_push_constants(PushConstants::Immediate);
        accepted(wgsl_writer::write_with(module, &options));
    }
    for (optimize, checks) in [
        (false, Checks::Off),
        (true, Checks::Off),
        (false, Checks::FaultsAndNan),
    ] {
        let options = CompileOptions::default()
            .with_optimization(optimize)
            .with_checks(checks);
        if let Some(program) = accepted(Program::compile_with(module, &options))
            && let Some(entry) = entry
        {
            let memory = Memory::of(entry);
            reach.has_run |= memory
                .and_then(|mut it| run(&program, &mut it, 2))
                .is_some();
        }
    }
    reach
}

fn passes(module: &Module) -> impl Iterator<Item = Pass> {
    let first = module.entry_points().first();
    let name = first
        .map(|it| module.text(it.name))
        .filter(|it| !it.is_empty());
    let name = name.unwrap_or("main".into());
    Pass::all().iter().map(move |info| {
        let text = match info.name() {
            "keep-entry-point" => format!("keep-entry-point={name}"),
            "remap-bindings" => "remap-bindings=+1".into(),
            plain => plain.into(),
        };
        text.parse()
            .expect("each pass is given the argument that it needs")
    })
}
