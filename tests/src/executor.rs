//! Runs modules with the interface of the control-flow cases and generated programs.

use ir_core::{ExecutionModel, Module};
use ir_exec::{
    AddressMode, Backend, Bindings, Checks, CompileOptions, Error, ErrorKind, Filter, Format,
    Image, ImageKind, ImageLayout, Port, Program, Sampler,
};

use crate::evaluator::{IMAGE_WIDTH, texel};
use crate::memory::guarded;
use crate::properties::{Subject, Verdict, during};

/// The bindings after the buffer's, where a program may look for an image or a sampler.
const RESOURCE_BINDINGS: std::ops::Range<u32> = 1..8;

/// The buffer of 64 words, which hold 0 to 63 at the start, after a run. It and each image
/// are [`guarded`].
pub fn run(module: &Module, options: &CompileOptions) -> Result<Vec<u32>, Error> {
    let program = Program::compile_with(module, options)?;
    let mut words = guarded(|| Vec::from_iter(0..64_u32));
    let indexes = Image::from_bytes(
        ImageLayout::new(ImageKind::D2, Format::R32_UINT, [8, 8, 1]),
        guarded(|| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()))),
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
    let mut image = guarded(|| Image::new(layout)).expect("the image is small");
    image.fill(|column| [texel(binding, column as u32).into(); 4]);
    image
}

/// Whether the processor has instructions beyond AVX2 for native code.
fn has_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The options for each way to run that this processor has, with a name. The first is the usual
/// interpreter.
pub fn every_backend(options: &CompileOptions) -> Vec<(&'static str, CompileOptions)> {
    let on = |backend| options.clone().with_backend(backend);
    let mut all = vec![
        ("interpreter", on(Backend::Interpreter)),
        (
            "portable kernels",
            on(Backend::Interpreter).with_portable_kernels(true),
        ),
    ];
    if Backend::Native.is_available() {
        all.push(("AVX2", on(Backend::NativeAvx2)));
        all.extend(has_avx512().then(|| ("AVX-512", on(Backend::Native))));
    }
    all
}

/// The names of [`every_backend`], for a report to say what it has covered.
pub fn backend_names() -> String {
    let all = every_backend(&CompileOptions::default());
    Vec::from_iter(all.iter().map(|it| it.0)).join(", ")
}

/// Whether an error says no more than that a shader is one of those which are always interpreted.
pub fn is_for_the_interpreter(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Limit)
        && error.to_string().contains("native code")
}

/// Whether two results are the same bits, but for which NaN a float is. Any aligned 2, 4 or 8 bytes
/// may be one. Most negative integers look like NaNs too, so one of the two must have no payload,
/// or be the other made quiet.
pub fn are_same_bits(a: &[u8], b: &[u8]) -> bool {
    let magnitude = |bytes: &[u8], at: usize, size: usize| {
        let mut number = [0; 8];
        let own = bytes.get(at / size * size..at / size * size + size);
        own.inspect(|it| number[..size].copy_from_slice(it));
        u64::from_le_bytes(number) & u64::MAX >> (65 - 8 * size)
    };
    // With the bits of infinity, and the one that makes a NaN quiet.
    let widths = [
        (2, 0x7C00, 1 << 9),
        (4, 0x7F80_0000, 1 << 22),
        (8, 0x7FF0 << 48, 1 << 51),
    ];
    let is_same = |at: usize| {
        let are_nans = |&(size, infinity, quiet): &(usize, u64, u64)| {
            let [a, b] = [a, b].map(|it| magnitude(it, at, size));
            a.min(b) > infinity && (a ^ b == quiet || [a, b].contains(&(infinity | quiet)))
        };
        a[at] == b[at] || widths.iter().any(are_nans)
    };
    a == b || a.len() == b.len() && (0..a.len()).all(is_same)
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
        gives_the_result(subject, &subject.module, &options).map_err(during(&way))?;
    }
    Ok(())
}

/// Checks that a run of `module`, made from the subject, agrees with the evaluator.
pub fn gives_the_result(subject: &Subject, module: &Module, options: &CompileOptions) -> Verdict {
    let words = run(module, options).map_err(during("running"))?;
    let mut pairs = subject.outcome.words.iter().zip(&words).enumerate();
    match pairs.find(|(_, (right, got))| right != got) {
        Some((at, (right, got))) => Err(format!("word {at} is {got} and not {right}")),
        None => Ok(()),
    }
}

/// A checked run finds nothing, and agrees with the evaluator.
pub fn has_no_faults(subject: &Subject) -> Verdict {
    let options = CompileOptions::default().with_checks(Checks::FaultsAndNan);
    let words = run(&subject.module, &options).map_err(during("running"))?;
    (words == subject.outcome.words)
        .then_some(())
        .ok_or_else(|| "the result is another".into())
}

#[test]
fn only_nans_may_differ() {
    let are_same = |a: [i32; 2], b: [i32; 2]| {
        are_same_bits(
            a.map(i32::to_le_bytes).as_flattened(),
            b.map(i32::to_le_bytes).as_flattened(),
        )
    };
    let nan = f32::NAN.to_bits().cast_signed();
    assert!(are_same([5, nan], [5, nan | i32::MIN]));
    assert!(!are_same(
        [5, nan],
        [5, f32::INFINITY.to_bits().cast_signed()]
    ));
    assert!(
        !are_same([5, -1], [7, -1])
            && !are_same([5, -1], [5, -2])
            && !are_same([5, -1], [5, i32::MAX])
    );
}
