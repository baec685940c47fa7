//! Each build of the kernels, beside the others and beside [`rules`].

#[cfg(native)]
mod routines;
mod rules;

use std::array::from_fn;

use super::{Instr, Kernel, Machine, sampling, texels};
use crate::graph::{Op, Texel};
use crate::machine::{BLOCK, Code, Register};
use crate::{
    AddressMode, BorderColor, Compare, Filter, Format, Image, ImageKind, ImageLayout, Resource,
    Sampler,
};

/// The arguments of each lane of a block.
type Args = [[u32; 11]; BLOCK];

const WILD: [f32; 8] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    -3e9,
    2e7,
    -1e-30,
    0.4,
];

struct Dice(u64);

impl Dice {
    fn word(&mut self) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 32) as u32
    }

    fn below(&mut self, end: u32) -> u32 {
        ((u64::from(self.word()) * u64::from(end)) >> 32) as u32
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len() as u32) as usize]
    }

    /// A multiple of 1/64, on which the arithmetic of places is exact.
    fn between(&mut self, least: f32, most: f32) -> f32 {
        least + self.below((64.0 * (most - least)) as u32 + 1) as f32 / 64.0
    }

    fn lanes(&mut self) -> u32 {
        let choices = [!0, !0, self.word() | 1 << 9, 1 << self.below(32)];
        self.pick(&choices)
    }

    fn image(&mut self, kind: ImageKind, format: Format, samples: u32) -> Image {
        let mut size = from_fn(|axis| {
            if axis < kind.dimensions() {
                self.pick(&[1, 2, 5, 16, 19])
            } else {
                1
            }
        });
        let layers = match kind {
            ImageKind::D1Array | ImageKind::D2Array => 3,
            ImageKind::Cube => 6,
            ImageKind::CubeArray => 12,
            _ => 1,
        };
        if kind.is_cube() {
            size[1] = size[0];
        }
        let levels = if samples > 1 {
            1
        } else {
            self.pick(&[1, 2, 9])
        };
        let layout = ImageLayout::new(kind, format, size).with_layers(layers);
        let mut image = Image::new(layout.with_levels(levels).with_samples(samples)).unwrap();
        if format.to_string().ends_with("float") {
            image.fill(|_| from_fn(|_| self.between(-0.25, 1.0).into()));
        } else {
            image.bytes_mut().fill_with(|| self.word() as u8);
        }
        image
    }

    fn sampler(&mut self) -> Sampler {
        use {AddressMode::*, BorderColor::*, Compare::*};
        let [magnify, minify, mipmap] =
            from_fn(|_| self.pick(&[Filter::Nearest, Filter::Linear, Filter::Linear]));
        Sampler {
            magnify,
            minify,
            mipmap,
            address: from_fn(|_| {
                self.pick(&[
                    Repeat,
                    MirroredRepeat,
                    ClampToEdge,
                    ClampToBorder,
                    MirrorClampToEdge,
                ])
            }),
            border: self.pick(&[TransparentBlack, OpaqueBlack, OpaqueWhite]),
            compare: self.pick(&[
                Never,
                Less,
                Equal,
                LessOrEqual,
                Greater,
                NotEqual,
                GreaterOrEqual,
                Always,
            ]),
            ..Sampler::default()
        }
    }

    /// Where each lane is in a picture: in quads, in rows of eight, or anywhere.
    fn pixels(&mut self) -> [[u32; 2]; BLOCK] {
        let order = self.below(3);
        from_fn(|lane| match (order, lane as u32) {
            (0, lane) => [lane / 4 % 4 * 2 + lane % 2, lane / 16 * 2 + lane / 2 % 2],
            (1, lane) => [lane % 8, lane / 8],
            _ => [self.below(8), self.below(4)],
        })
    }

    /// The arguments of a fetch or write. Some are outside the image.
    fn texel_args(&mut self, image_count: u32) -> Args {
        let (pixels, reach) = (self.pixels(), self.pick(&[1, 1, 2, 3]));
        let [left, top] = from_fn(|_| self.pick(&[0, 0, 1, 8, !0, 1 << 31]));
        pixels.map(|[x, y]| {
            from_fn(|at| match at {
                0 => self.below(image_count),
                1 => x.wrapping_add(left),
                2 => y.wrapping_add(top),
                3..7 => self.below(reach) * self.below(2),
                _ if self.below(8) == 0 => self.pick(&WILD).to_bits(),
                _ => (self.word() as f32 / 2e9 - 0.8).to_bits(),
            })
        })
    }

    /// The arguments of a sample. The places are close together, or else far apart.
    fn sample_args(&mut self, layout: ImageLayout, resource_count: u32) -> Args {
        let (is_cube, spread) = (layout.kind().is_cube(), self.pick(&[0.0, 0.125, 1.0, 5.0]));
        let corner: [f32; 3] = from_fn(|_| self.between(0.25, 0.75) - spread / 2.0);
        let (lod, lod_spread) = (self.between(-1.0, 2.0), self.pick(&[0.0, 0.0, 3.0]));
        let (layer, layer_spread) = (self.below(layout.layers()), self.pick(&[1, 12]));
        let reach = if is_cube { 0 } else { self.pick(&[0, 0, 8]) };
        from_fn(|_| {
            from_fn(|at| match at {
                0 | 1 => self.below(resource_count),
                2..5 => {
                    let place = corner[at - 2] + self.between(0.0, spread);
                    if is_cube {
                        place.clamp(0.0, 1.0)
                    } else {
                        place
                    }
                    .to_bits()
                }
                5 => (lod + self.between(0.0, lod_spread)).to_bits(),
                6 => (layer + self.below(layer_spread)) % layout.layers(),
                7 => self.between(-0.25, 1.25).to_bits(),
                _ => self.below(2 * reach + 1).wrapping_sub(reach),
            })
        })
    }
}

fn builds(texel: Texel) -> Vec<Kernel> {
    match texel {
        Texel::Fetch => Kernel::builds_over_vectors::<texels::Fetch>().collect(),
        Texel::Write => Kernel::builds_over_vectors::<texels::Write>().collect(),
        Texel::Sample { .. } => Kernel::builds_over_vectors::<sampling::Sample>().collect(),
    }
}

fn each_lane(lanes: u32) -> impl Iterator<Item = usize> {
    (0..BLOCK).filter(move |lane| lanes >> lane & 1 != 0)
}

/// The results of the active lanes. They take the registers of arguments, and an argument that is
/// the same in every lane is uniform.
fn run(
    kernel: Kernel,
    texel: Texel,
    resources: Vec<Resource>,
    args: &Args,
    lanes: u32,
) -> Vec<[u32; 4]> {
    let registers: [Register; 11] =
        from_fn(|at| match args.iter().all(|it| it[at] == args[0][at]) {
            true => Register::Uniform(at as u32),
            false => Register::Varying(at as u32),
        });
    let results = [7, 2, 1, 0];
    let instr = Instr::new(
        kernel,
        Op::Texel(texel),
        &registers,
        &results.map(Register::Varying),
    );
    let code = Code {
        uniforms: vec![0; 11],
        varying_count: 11,
        ..Code::default()
    };
    let mut machine = Machine::new(&code, 1, resources);
    for (at, register) in registers.into_iter().enumerate() {
        machine.fill(register, |lane| args[lane as usize][at]);
    }
    machine.active.assign(std::iter::once(lanes));
    kernel.run(&mut machine, &instr, 0);
    each_lane(lanes)
        .map(|lane| results.map(|it| machine.lanes(it).lane(lane).get()))
        .collect()
}

/// As [`run`], for every build. They must give the same bits, as must the first lane alone.
fn read(texel: Texel, resources: &[Resource], args: &Args, lanes: u32) -> Vec<[u32; 4]> {
    let (builds, first) = (builds(texel), lanes & lanes.wrapping_neg());
    let portable = run(builds[0], texel, resources.to_vec(), args, lanes);
    for kernel in builds {
        assert_eq!(
            run(kernel, texel, resources.to_vec(), args, lanes),
            portable
        );
        assert_eq!(
            run(kernel, texel, resources.to_vec(), args, first),
            portable[..1]
        );
    }
    #[cfg(native)]
    routines::compare_reads(texel, resources, args, lanes, &portable);
    portable
}

fn kinds_and_formats(rounds: usize) -> impl Iterator<Item = (ImageKind, Format)> {
    use ImageKind::*;
    let kinds = [D1, D1Array, D2, D2, D2Array, D3, Cube, CubeArray].repeat(rounds);
    kinds
        .into_iter()
        .flat_map(|kind| Format::ALL.iter().map(move |&format| (kind, format)))
}

fn any_sample(dice: &mut Dice, kind: ImageKind, format: Format) -> (bool, Option<u8>) {
    let is_depth = [Format::D16_UNORM, Format::D32_FLOAT].contains(&format);
    let gathers = kind.dimensions() == 2 && dice.below(4) == 0;
    (
        is_depth && dice.below(4) != 0,
        gathers.then(|| dice.below(4) as u8),
    )
}

#[test]
fn samples_and_gathers_follow_the_rules() {
    let dice = &mut Dice(1);
    for (kind, format) in kinds_and_formats(2) {
        let first = dice.image(kind, format, 1);
        let mut second = first.clone();
        let bytes = format.bytes();
        second.bytes_mut().rotate_left(bytes);
        let images = [first, second];
        for _ in 0..8 {
            let samplers = [dice.sampler(), dice.sampler()];
            let resources =
                [0, 1].map(|at| Resource::image(&images[at]).with_sampler(samplers[at]));
            let ((compares, gathers), count) =
                (any_sample(dice, kind, format), dice.pick(&[1, 1, 2]));
            let (args, lanes) = (dice.sample_args(images[0].layout(), count), dice.lanes());
            let results = read(
                Texel::Sample { compares, gathers },
                &resources,
                &args,
                lanes,
            );
            for (lane, got) in each_lane(lanes).zip(results) {
                let [image, sampler, u, v, w, lod, layer, reference, offset @ ..] = args[lane];
                let lookup = rules::Lookup {
                    image: &images[image as usize],
                    sampler: samplers[sampler as usize],
                    place: [u, v, w].map(f32::from_bits),
                    layer,
                    offset: offset.map(u32::cast_signed),
                    reference: compares.then_some(f32::from_bits(reference)),
                };
                let wanted = gathers.map_or_else(
                    || lookup.sample(f32::from_bits(lod)),
                    |it| lookup.gather(it.into()),
                );
                let tolerance = if format.to_string().ends_with("srgb") {
                    5e-4
                } else {
                    4e-6
                };
                let is_near = |at: usize| match format.is_integer() {
                    true => got[at] == wanted[at],
                    false => {
                        (f32::from_bits(got[at]) - f32::from_bits(wanted[at])).abs() < tolerance
                    }
                };
                assert!(
                    (0..if compares && gathers.is_none() { 1 } else { 4 }).all(is_near),
                    "{got:x?}, not {wanted:x?}, for {:x?} {gathers:?} of {:?} with {:?}",
                    args[lane],
                    lookup.image,
                    lookup.sampler
                );
            }
        }
    }
}

#[test]
fn wild_coordinates_give_the_colour_of_a_plain_image() {
    let dice = &mut Dice(2);
    for (kind, format) in kinds_and_formats(1) {
        let (varied, mut sampler) = (dice.image(kind, format, 1), dice.sampler());
        let mut plain = varied.clone();
        plain.fill(|_| [1.0; 4]);
        sampler.border = BorderColor::OpaqueWhite;
        let (mut args, (_, gathers)) = (
            dice.sample_args(plain.layout(), 1),
            any_sample(dice, kind, format),
        );
        for lane in &mut args {
            lane[2..6].fill_with(|| dice.pick(&WILD).to_bits());
            lane[8..].fill_with(|| dice.pick(&[0, 0, 1 << 31, !0 >> 1]));
        }
        let texel = Texel::Sample {
            compares: false,
            gathers,
        };
        let sample = |image| {
            read(
                texel,
                &[Resource::image(image).with_sampler(sampler)],
                &args,
                !0,
            )
        };
        sample(&varied);
        let color = rules::fetch(&plain, [0; 6]);
        for got in sample(&plain) {
            assert_eq!(
                got,
                gathers.map_or(color, |it| [color[usize::from(it)]; 4]),
                "{plain:?} {sampler:?}"
            );
        }
    }
}

#[test]
fn a_texel_with_no_weight_does_not_spoil_a_sample() {
    let layout = ImageLayout::new(ImageKind::D2, Format::R32_FLOAT, [4, 1, 1]);
    let texels = [2.0, f32::INFINITY, f32::INFINITY, f32::NAN];
    let image = Image::from_bytes(layout, bytemuck::bytes_of(&texels)).unwrap();
    let mut args = [[0; 11]; BLOCK];
    for (lane, u) in [0.125_f32, 0.5, 0.625].into_iter().enumerate() {
        args[lane][2] = u.to_bits();
    }
    let texel = Texel::Sample {
        compares: false,
        gathers: None,
    };
    let results = read(texel, &[Resource::image(&image)], &args, 0b111);
    assert!(
        results
            .iter()
            .map(|it| f32::from_bits(it[0]))
            .eq([2.0, f32::INFINITY, f32::INFINITY])
    );
}

#[test]
fn fetches_and_writes_follow_the_rules() {
    let dice = &mut Dice(3);
    for (kind, format) in kinds_and_formats(3) {
        let samples = if kind == ImageKind::D2 {
            dice.pick(&[1, 1, 4])
        } else {
            1
        };
        let images = [
            dice.image(kind, format, samples),
            dice.image(kind, Format::RG16_UNORM, 1),
        ];
        for _ in 0..4 {
            // The third resource is no image.
            let count = dice.pick(&[1, 1, 3]);
            let (args, lanes) = (dice.texel_args(count), dice.lanes());
            let results = read(
                Texel::Fetch,
                &images.each_ref().map(Resource::image),
                &args,
                lanes,
            );
            let mut wanted = images.clone();
            for (lane, got) in each_lane(lanes).zip(results) {
                let [image, x, y, z, layer, level, sample, components @ ..] = args[lane];
                let (image, place) = (image as usize, [x, y, z, layer, level, sample]);
                assert_eq!(
                    got,
                    images
                        .get(image)
                        .map_or([0; 4], |it| rules::fetch(it, place)),
                    "{format}"
                );
                if let Some(image) = wanted.get_mut(image)
                    && let Some(range) = rules::bytes_of(image, place)
                {
                    let texel = image.layout().format().encode(components);
                    image.bytes_mut()[range.clone()]
                        .copy_from_slice(&bytemuck::bytes_of(&texel)[..range.len()]);
                }
            }
            let written = Vec::from_iter(builds(Texel::Write).into_iter().map(|kernel| {
                let mut images = images.clone();
                run(
                    kernel,
                    Texel::Write,
                    images.iter_mut().map(Resource::storage_image).collect(),
                    &args,
                    lanes,
                );
                images
            }));
            assert!(written.iter().all(|it| *it == written[0]), "{format}");
            #[cfg(native)]
            routines::compare_writes(&images, &args, lanes, &written[0]);
            let slack = u8::from(format.to_string().ends_with("srgb"));
            for (got, wanted) in written[0].iter().zip(&wanted) {
                assert!(
                    got.bytes()
                        .iter()
                        .zip(wanted.bytes())
                        .all(|(a, b)| a.abs_diff(*b) <= slack),
                    "{format}"
                );
            }
        }
    }
}

#[test]
fn every_code_is_fetched_exactly_and_written_back() {
    use Format as F;
    let formats = [
        F::RGBA8_UNORM,
        F::RGBA8_SRGB,
        F::RG8_SNORM,
        F::RGB10A2_UNORM,
        F::RG11B10_FLOAT,
        F::RG16_UNORM,
        F::R16_SNORM,
        F::RG16_FLOAT,
    ];
    for format in formats {
        let count = 1 << format.fields().map(|it| it.bits).max().unwrap();
        let texel = |code: u32| {
            format
                .fields()
                .map(|it| (code % (1 << it.bits)) << it.start)
                .sum::<u32>()
        };
        let bytes = Vec::from_iter(
            (0..count).flat_map(|code| texel(code).to_le_bytes().into_iter().take(format.bytes())),
        );
        let image = Image::row(format, &bytes).unwrap();
        let mut copy = Image::new(image.layout()).unwrap();
        for first in (0..count).step_by(BLOCK) {
            let mut args =
                from_fn(|lane| from_fn(|at| if at == 1 { first + lane as u32 } else { 0 }));
            for (lane, got) in read(Texel::Fetch, &[Resource::image(&image)], &args, !0)
                .into_iter()
                .enumerate()
            {
                assert_eq!(
                    got,
                    rules::fetch(&image, [args[lane][1], 0, 0, 0, 0, 0]),
                    "{format}"
                );
                args[lane][7..].copy_from_slice(&got);
            }
            let kernel = builds(Texel::Write).pop().unwrap();
            run(
                kernel,
                Texel::Write,
                vec![Resource::storage_image(&mut copy)],
                &args,
                !0,
            );
        }
        let bits = |texel: [f64; 4]| texel.map(f64::to_bits);
        assert!(
            copy.texels().map(bits).eq(image.texels().map(bits)),
            "{format}"
        );
    }
}
