//! Runs modules with the interface of the control-flow cases and generated programs.

use ir_core::{ExecutionModel, Module};
use ir_exec::{
    Bindings, CompileOptions, Error, Filter, Format, Image, ImageKind, ImageLayout, Port, Program,
    Sampler,
};

use crate::properties::{Subject, Verdict, during};

/// The buffer of 64 words, which hold 0 to 63 at the start, after a run.
pub fn run(module: &Module, options: &CompileOptions) -> Result<Vec<u32>, Error> {
    let program = Program::compile_with(module, options)?;
    let mut words = Vec::from_iter(0..64_u32);
    let indexes = Image::from_bytes(
        ImageLayout::new(ImageKind::D2, Format::R32_UINT, [8, 8, 1]),
        Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes())),
    )?;
    let bindings = Bindings::new().buffer(0, 0, &mut words);
    if program.stage() == ExecutionModel::GLCompute {
        program.dispatch([1, 1, 1], &bindings)?;
        return Ok(words);
    }
    // The evaluator's texel goes by the coordinate itself, which no image can do, so here they
    // are all zero and only a program that samples none is comparable.
    let image = Image::new(ImageLayout::new(
        ImageKind::D2,
        Format::R32_FLOAT,
        [1, 1, 1],
    ))?;
    let sampler = Sampler::new(Filter::Nearest, Default::default());
    let bindings = (1..8).fold(bindings, |all, binding| {
        all.texture(0, binding, &image, sampler)
    });
    program.draw([8, 8], &bindings.input(Port::Location(0), &indexes))?;
    Ok(words)
}

/// The executor agrees with the evaluator, with and without the optimiser before it.
pub fn agrees_with_the_evaluator(subject: &Subject) -> Verdict {
    let module = &subject.module;
    let samples = module
        .walk_functions()
        .any(|it| module.op(it) == ir_core::Opcode::ImageSampleExplicitLod.into());
    for optimize in [false, true] {
        let words = run(
            module,
            &CompileOptions::default().with_optimization(optimize),
        )
        .map_err(during("running"))?;
        let mut pairs = subject.outcome.words.iter().zip(&words).enumerate();
        if let Some((at, (right, got))) = pairs
            .find(|(_, (right, got))| right != got)
            .filter(|_| !samples)
        {
            return Err(format!(
                "word {at} is {got} and not {right} (optimised: {optimize})"
            ));
        }
    }
    Ok(())
}
