//! A fragment shader with its textures, to be drawn by the executor and by a driver.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use ir_exec::{
    Bindings, Format, Image, ImageKind, ImageLayout, Plane, Port, Program, Resource, Sampler,
};

use crate::bench::compile_glsl;
use crate::driver::{Draw, Job, Slot, Texture};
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
        let slots = (0..)
            .zip(&self.textures)
            .map(|(binding, (image, sampler))| {
                let kind = match sampler {
                    Some(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
                    None => vk::DescriptorType::STORAGE_IMAGE,
                };
                Slot::texture(
                    (0, binding),
                    kind,
                    image.layout(),
                    sampler.unwrap_or_default(),
                )
            });
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let target = Texture::new(self.target, usage, Sampler::default())?;
        let vertex_module = compile_glsl(
            &paths::workspace().join("tests/pictures/whole.vert"),
            ENVIRONMENT,
        )?;
        let texels = self
            .textures
            .iter()
            .map(|(image, _)| bytemuck::pod_collect_to_vec(image.bytes()));
        Ok(Job {
            buffers: texels.collect(),
            slots: slots.collect::<Result<_>>()?,
            draw: Some(Draw {
                target,
                vertex_module,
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
