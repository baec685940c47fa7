//! A fragment shader with its textures, to be drawn by the executor and by a driver.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use ash::vk;
use ir_exec::{
    AddressMode, Bindings, BorderColor, Filter, Format, Image, ImageKind, ImageLayout, Plane, Port,
    Program, Resource, Sampler,
};

use crate::bench::compile_glsl;
use crate::driver::{Draw, Job, Texture};
use crate::paths;

/// In later ones, glslang no longer writes `OpKill`.
const ENVIRONMENT: &str = "vulkan1.1";

/// All that one picture is made from. The input at location 0 is the coordinate from 0 to 1.
pub struct Scene {
    module: Vec<u32>,
    program: Program,
    /// The images at set 0 from binding 0, each with its sampler unless it is a storage image.
    pub textures: Vec<(Image, Option<Sampler>)>,
    target: ImageLayout,
}

impl Scene {
    /// A scene with no textures, from a file of GLSL.
    pub fn new(shader: &Path, format: Format, [width, height]: [u32; 2]) -> Result<Self> {
        let module = compile_glsl(shader, ENVIRONMENT)?;
        let program = Program::compile(&spirv_reader::read(&module)?)?;
        Ok(Self {
            module,
            program,
            textures: Vec::new(),
            target: ImageLayout::new(ImageKind::D2, format, [width, height, 1]),
        })
    }

    /// The executor's picture, and its best time.
    pub fn draw(&self, repeats: u32) -> Result<(Image, Duration)> {
        let (mut picture, mut textures) = (Image::new(self.target)?, self.textures.clone());
        let mut bindings = Bindings::new()
            .plane(Port::Location(0), Plane::COORDINATE)
            .output(Port::Location(0), &mut picture);
        for (binding, (image, sampler)) in (0..).zip(&mut textures) {
            bindings = bindings.bind(
                0,
                binding,
                Resource::storage_image(image).with_sampler(sampler.unwrap_or_default()),
            );
        }
        let ([width, height, _], mut best) = (self.target.size(), Duration::MAX);
        for _ in 0..=repeats {
            let start = Instant::now();
            self.program.draw([width, height], &bindings)?;
            best = best.min(start.elapsed());
        }
        Ok((picture, best))
    }

    /// The same for a driver.
    pub fn job(&self, repeats: u32) -> Result<Job> {
        let usage = |sampler: Option<_>| {
            if sampler.is_some() {
                vk::ImageUsageFlags::SAMPLED
            } else {
                vk::ImageUsageFlags::STORAGE
            }
        };
        let textures = self.textures.iter().map(|(image, sampler)| {
            describe(image.layout(), usage(*sampler), sampler.unwrap_or_default())
        });
        let target = describe(
            self.target,
            vk::ImageUsageFlags::COLOR_ATTACHMENT,
            Sampler::default(),
        )?;
        let vertex = compile_glsl(
            &paths::workspace().join("tests/pictures/whole.vert"),
            ENVIRONMENT,
        )?;
        let texels = self
            .textures
            .iter()
            .map(|(image, _)| bytemuck::pod_collect_to_vec(image.bytes()));
        Ok(Job {
            buffers: [vertex].into_iter().chain(texels).collect(),
            draw: Some(Draw {
                target,
                textures: textures.collect::<Result<_>>()?,
            }),
            repeats,
            time_limit: Duration::from_secs(120),
            ..Job::over_64_words(&self.module)
        })
    }

    /// The share of pixels in which a driver's picture differs from ours by more than `tolerance`.
    pub fn share_that_differs(&self, ours: &Image, theirs: &[u32], tolerance: f64) -> Result<f64> {
        let theirs = Image::from_bytes(self.target, bytemuck::cast_slice(theirs))?;
        let is_near = |(a, b): &([f64; 4], [f64; 4])| {
            a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance)
        };
        Ok(ours
            .texels()
            .zip(theirs.texels())
            .filter(|it| !is_near(it))
            .count() as f64
            / ours.texels().len() as f64)
    }
}

/// An image whose components are waves from 0 to `scale`, which differ in each level and layer.
pub fn waves(layout: ImageLayout, scale: f64) -> Result<Image> {
    let mut places = (0..layout.levels()).flat_map(|level| {
        let [width, height, depth] = layout.level_size(level);
        (0..width * height * depth * layout.layers()).map(move |index| {
            let at = [
                (index % width, width),
                (index / width % height, height),
                (index / width / height % depth, depth),
            ];
            (
                at.map(|(at, side)| (f64::from(at) + 0.5) / f64::from(side)),
                0.6 * f64::from(level) + f64::from(index / width / height / depth),
            )
        })
    });
    let mut image = Image::new(layout)?;
    image.fill(|_| {
        let ([x, y, z], phase) = places.next().unwrap_or_default();
        [
            5.0 * x + y + z,
            2.0 * x - 6.0 * y,
            3.0 * y + 5.0 * z,
            2.0 - 4.0 * x * y,
        ]
        .map(|it| scale * (0.5 + 0.5 * (it + phase).sin()))
    });
    Ok(image)
}

fn describe(layout: ImageLayout, usage: vk::ImageUsageFlags, sampler: Sampler) -> Result<Texture> {
    use vk::{Format as F, ImageViewType as View, SamplerAddressMode as Mode};
    let view_type = match layout.kind() {
        ImageKind::D1 => View::TYPE_1D,
        ImageKind::D1Array => View::TYPE_1D_ARRAY,
        ImageKind::D2 => View::TYPE_2D,
        ImageKind::D2Array => View::TYPE_2D_ARRAY,
        ImageKind::D3 => View::TYPE_3D,
        ImageKind::Cube => View::CUBE,
        ImageKind::CubeArray => View::CUBE_ARRAY,
        other => bail!("the runner has no {other} images"),
    };
    let formats = [
        (Format::RGBA8_UNORM, F::R8G8B8A8_UNORM),
        (Format::RGBA8_SNORM, F::R8G8B8A8_SNORM),
        (Format::RGBA8_SRGB, F::R8G8B8A8_SRGB),
        (Format::BGRA8_UNORM, F::B8G8R8A8_UNORM),
        (Format::RG16_UNORM, F::R16G16_UNORM),
        (Format::RG16_SINT, F::R16G16_SINT),
        (Format::RGBA16_FLOAT, F::R16G16B16A16_SFLOAT),
        (Format::RGB10A2_UNORM, F::A2B10G10R10_UNORM_PACK32),
        (Format::RG11B10_FLOAT, F::B10G11R11_UFLOAT_PACK32),
        (Format::R32_UINT, F::R32_UINT),
        (Format::RGBA32_FLOAT, F::R32G32B32A32_SFLOAT),
        (Format::D32_FLOAT, F::D32_SFLOAT),
    ];
    let Some((_, format)) = formats.into_iter().find(|it| it.0 == layout.format()) else {
        bail!("the runner has no format {}", layout.format());
    };
    let address = match sampler.address[0] {
        AddressMode::Repeat => Mode::REPEAT,
        AddressMode::MirroredRepeat => Mode::MIRRORED_REPEAT,
        AddressMode::ClampToBorder => Mode::CLAMP_TO_BORDER,
        AddressMode::MirrorClampToEdge => Mode::MIRROR_CLAMP_TO_EDGE,
        _ => Mode::CLAMP_TO_EDGE,
    };
    // Each float colour of a border is followed by its integer twin.
    let border = i32::from(layout.format().is_integer())
        + match sampler.border {
            BorderColor::OpaqueBlack => vk::BorderColor::FLOAT_OPAQUE_BLACK,
            BorderColor::OpaqueWhite => vk::BorderColor::FLOAT_OPAQUE_WHITE,
            _ => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        }
        .as_raw();
    let filter = |filter| i32::from(filter == Filter::Linear && !layout.format().is_integer());
    Ok(Texture {
        view_type: view_type.as_raw(),
        format: format.as_raw(),
        usage: usage.as_raw(),
        size: layout.size(),
        layers: layout.layers(),
        level_offsets: (0..=layout.levels())
            .map(|it| layout.level_range(it).start as u64)
            .collect(),
        sampler: [
            filter(sampler.magnify),
            filter(sampler.minify),
            filter(sampler.mipmap),
            address.as_raw(),
            border,
            sampler.compare as i32,
        ],
        lod: [sampler.lod_bias, sampler.min_lod, sampler.max_lod],
    })
}
