//! Runs modules with the interface of the control-flow cases and generated programs.

use ir_core::{ExecutionModel, Module};
use ir_exec::{
    AddressMode, Backend, Bindings, CompileOptions, Error, Filter, Format, Image, ImageKind,
    ImageLayout, Port, Program, Sampler,
};

use crate::evaluator::{IMAGE_WIDTH, texel};
use crate::properties::{Subject, Verdict, during};

/// The bindings after the buffer's, where a program may look for an image or a sampler.
const RESOURCE_BINDINGS: std::ops::Range<u32> = 1..8;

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
    let images = Vec::from_iter(RESOURCE_BINDINGS.map(image_at));
    let sampler = Sampler::new(Filter::Nearest, AddressMode::Repeat);
    let bindings = RESOURCE_BINDINGS
        .zip(&images)
        .fold(bindings, |all, (binding, image)| {
            all.texture(0, binding, image, sampler)
        });
    program.draw([8, 8], &bindings.input(Port::Location(0), &indexes))?;
    Ok(words)
}

/// The image whose texels are the evaluator's.
fn image_at(binding: u32) -> Image {
    let layout = ImageLayout::new(ImageKind::D2, Format::RGBA32_FLOAT, [IMAGE_WIDTH, 1, 1]);
    let mut image = Image::new(layout).expect("the image is small");
    image.fill(|column| [texel(binding, column as u32).into(); 4]);
    image
}

/// The options for each way to run that this processor has, with a name. The first is the usual
/// interpreter.
pub fn every_backend(options: &CompileOptions) -> Vec<(&'static str, CompileOptions)> {
    let all = [
        ("interpreted", Backend::Interpreter, false),
        ("portable", Backend::Interpreter, true),
        ("native", Backend::Native, false),
        ("native, AVX2", Backend::NativeAvx2, false),
    ];
    let options = |backend, portable| {
        options
            .clone()
            .with_backend(backend)
            .with_portable_kernels(portable)
    };
    let available = all.into_iter().filter(|it| it.1.is_available());
    available
        .map(|(name, backend, portable)| (name, options(backend, portable)))
        .collect()
}

/// Each of [`every_backend`], without the optimiser and then with it.
pub fn every_way() -> Vec<(String, CompileOptions)> {
    let ways = |(kind, optimize)| {
        every_backend(&CompileOptions::default())
            .into_iter()
            .map(move |(name, options)| {
                (
                    format!("{kind}, {name}"),
                    options.with_optimization(optimize),
                )
            })
    };
    [("plain", false), ("optimised", true)]
        .into_iter()
        .flat_map(ways)
        .collect()
}

/// The executor agrees with the evaluator, in [`every_way`].
pub fn agrees_with_the_evaluator(subject: &Subject) -> Verdict {
    for (way, options) in every_way() {
        let words = run(&subject.module, &options).map_err(during("running"))?;
        let mut pairs = subject.outcome.words.iter().zip(&words).enumerate();
        if let Some((at, (right, got))) = pairs.find(|(_, (right, got))| right != got) {
            return Err(format!("word {at} is {got} and not {right} ({way})"));
        }
    }
    Ok(())
}
