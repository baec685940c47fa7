//! A fragment shader with its resources, to be drawn by the executor and by a driver.

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use ash::vk;
use ir_core::{BuiltIn, ExecutionModel};
use ir_exec::{
    Bindings, CompileOptions, Format, Image, ImageKind, ImageLayout, Plane, Port, Program,
    Resource, Sampler,
};

use super::ENVIRONMENT;
use crate::bench::compile_glsl;
use crate::driver::{Clock, Draw, Job, Outcome, Slot, Texture};

/// A resource at a set and a binding. Neighbours at one place are an array.
#[derive(Clone)]
pub(crate) struct Bound {
    pub(crate) place: (u32, u32),
    pub(crate) kind: vk::DescriptorType,
    pub(crate) contents: Contents,
}

#[derive(Clone)]
pub(crate) enum Contents {
    Buffer(Vec<u32>),
    /// The descriptor's kind says which of the two a shader sees.
    Image(Image, Sampler),
}

/// An input that changes evenly over the picture.
#[derive(Clone, Copy)]
pub(crate) struct Varying {
    /// Its type in GLSL.
    pub(crate) ty: &'static str,
    /// Its value at the top left, and how much it grows across and down.
    pub(crate) plane: [[f32; 4]; 3],
}

impl Varying {
    const COORDINATE: Self = Self {
        ty: "vec2",
        plane: [[0.0; 4], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]],
    };
}

/// All that one draw is made from.
pub(crate) struct Scene {
    module: Vec<u32>,
    entry_point: String,
    pub(crate) resources: Vec<Bound>,
    pub(crate) push_constants: Vec<u32>,
    /// By location.
    pub(crate) inputs: Vec<Varying>,
    /// The depth of a fragment at the top, and how much it grows to the bottom.
    pub(crate) depth: [f32; 2],
    /// By location.
    targets: Vec<ImageLayout>,
}

impl Scene {
    /// A scene with no resources, whose one input is the coordinate from 0 to 1.
    pub(crate) fn new(
        words: Vec<u32>,
        outputs: &[Format],
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let (module, stage) = (spirv_reader::read(&words)?, ExecutionModel::Fragment);
        let entry = module.entry_points().iter().find(|it| it.stage == stage);
        let target = |&format| ImageLayout::new(ImageKind::D2, format, [width, height, 1]);
        Ok(Self {
            entry_point: module
                .text(entry.context("no fragment shader")?.name)
                .to_string(),

            module: words,
            resources: Vec::new(),
            push_constants: Vec::new(),
            inputs: vec![Varying::COORDINATE],
            depth: [0.0; 2],
            targets: outputs.iter().map(target).collect(),
        })
    }

    pub(crate) fn compile(&self, options: CompileOptions) -> Result<Program> {
        let options = options.with_stage(ExecutionModel::Fragment);
        Ok(Program::compile_with(
            &spirv_reader::read(&self.module)?,
            &options,
        )?)
    }

    /// Pictures to draw in, and a copy of the resources.
    pub(crate) fn memory(&self) -> Result<(Vec<Image>, Vec<Bound>)> {
        let pictures = self.targets.iter().map(|&it| Image::new(it));
        Ok((pictures.collect::<Result<_, _>>()?, self.resources.clone()))
    }

    /// The executor's pictures, and its best time.
    pub(crate) fn draw(
        &self,
        program: &Program,
        (mut pictures, mut resources): (Vec<Image>, Vec<Bound>),
        repeats: u32,
        clock: Clock,
    ) -> Result<(Vec<Image>, Duration)> {
        let [top, down] = self.depth;
        let depth = Plane::new([0.0, 0.0, top, 1.0], [0.0; 4], [0.0, 0.0, down, 0.0]);
        let mut bindings = Bindings::new()
            .push_constants(&self.push_constants)
            .plane(Port::BuiltIn(BuiltIn::FragCoord), depth);
        for (location, input) in (0..).zip(&self.inputs) {
            let [start, across, down] = input.plane;
            bindings = bindings.plane(Port::Location(location), Plane::new(start, across, down));
        }
        for (location, picture) in (0..).zip(&mut pictures) {
            bindings = bindings.output(Port::Location(location), picture);
        }
        for array in resources.chunk_by_mut(|a, b| a.place == b.place) {
            let (set, binding) = array[0].place;
            let elements = array.iter_mut().map(|it| match &mut it.contents {
                Contents::Buffer(words) => Resource::buffer(words),
                Contents::Image(image, sampler) => {
                    Resource::storage_image(image).with_sampler(*sampler)
                }
            });
            bindings = bindings.bind_array(set, binding, elements);
        }
        let ([width, height, _], mut best) = (self.targets[0].size(), Duration::MAX);
        for _ in 0..=repeats {
            best = best.min(clock.time(|| Ok(program.draw([width, height], &bindings)?))?);
        }
        Ok((pictures, best))
    }

    /// The same for a driver.
    pub(crate) fn job(&self, repeats: u32, clock: Clock) -> Result<Job> {
        let (mut slots, mut buffers) = (Vec::new(), Vec::new());
        for Bound {
            place,
            kind,
            contents,
        } in &self.resources
        {
            let (slot, words) = match contents {
                Contents::Buffer(words) => (Slot::buffer(*place, *kind), words.clone()),
                Contents::Image(image, sampler) => (
                    Slot::texture(*place, *kind, image.layout(), *sampler)?,
                    bytemuck::pod_collect_to_vec(image.bytes()),
                ),
            };
            slots.push(slot);
            buffers.push(words);
        }
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let target = |&layout| Texture::new(layout, usage, Sampler::default());
        Ok(Job {
            entry_point: self.entry_point.clone(),
            buffers,
            slots,
            push_constants: bytemuck::pod_collect_to_vec(&self.push_constants),
            draw: Some(Draw {
                targets: self.targets.iter().map(target).collect::<Result<_>>()?,
                vertex_module: self.vertex_module()?,
                clock,
            }),
            repeats,
            time_limit: Duration::from_secs(300),
            ..Job::over_64_words(&self.module)
        })
    }

    /// One triangle over the whole picture, which gives a driver the same inputs.
    fn vertex_module(&self) -> Result<Vec<u32>> {
        let (mut outputs, mut body) = (String::new(), String::new());
        for (location, Varying { ty, plane }) in self.inputs.iter().enumerate() {
            let [start, across, down] =
                plane.map(|[x, y, z, w]| format!("vec4({x:?}, {y:?}, {z:?}, {w:?})"));
            writeln!(
                outputs,
                "layout(location = {location}) out {ty} out{location};"
            )?;
            writeln!(
                body,
                "out{location} = {ty}({start} + uv.x * {across} + uv.y * {down});"
            )?;
        }
        let [top, down] = self.depth;
        let text = format!(
            "#version 450
            {outputs}
            void main() {{
                vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
                gl_Position = vec4(uv * 2.0 - 1.0, {top:?} + uv.y * {down:?}, 1.0);
                {body}
            }}"
        );
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("whole.vert");
        std::fs::write(&path, text)?;
        compile_glsl(&path, ENVIRONMENT)
    }

    /// The greatest share of pixels in which a driver's picture differs from ours by more than
    /// `tolerance`.
    pub(crate) fn share_that_differs(
        ours: &[Image],
        theirs: &Outcome,
        tolerance: f64,
    ) -> Result<f64> {
        let is_near = |(a, b): &([f64; 4], [f64; 4])| {
            a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance)
        };
        let mut worst = 0_f64;
        for (ours, theirs) in ours.iter().zip(&theirs.buffers) {
            let theirs = Image::from_bytes(ours.layout(), bytemuck::cast_slice(theirs))?;
            let far = ours.texels().zip(theirs.texels()).filter(|it| !is_near(it));
            worst = worst.max(far.count() as f64 / ours.texels().len() as f64);
        }
        Ok(worst)
    }
}
