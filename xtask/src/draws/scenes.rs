//! The shaders that are timed, and the scene of each.

use anyhow::{Context, Result, bail};
use ash::vk::DescriptorType;
use ir_core::ExecutionModel;
use ir_exec::Format;
use ir_reflect::DescriptorKind;

use super::world::{self, World};
use super::{blocks, textures};
use crate::bench::compile_glsl;
use crate::corpus::{Selection, Variant};
use crate::paths;
use crate::pictures::{Bound, Contents, ENVIRONMENT, Scene, Varying};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// `xtask/benches/draw`
    Bench,
    /// `tests/shaders`
    Engine,
}

pub(super) struct Shader {
    pub(super) origin: Origin,
    file: &'static str,
    /// Of a picture of 16:9. The heavier shaders draw smaller ones.
    height: u32,
    outputs: &'static [Format],
    /// None stands for the coordinate in the picture.
    inputs: &'static [Varying],
}

const fn small(file: &'static str) -> Shader {
    Shader {
        origin: Origin::Bench,
        ..engine(file, 1080, &[COLOR], &[])
    }
}

const fn engine(
    file: &'static str,
    height: u32,
    outputs: &'static [Format],
    inputs: &'static [Varying],
) -> Shader {
    Shader {
        origin: Origin::Engine,
        file,
        height,
        outputs,
        inputs,
    }
}

const COLOR: Format = Format::RGBA8_UNORM;
const LIGHT: Format = Format::RGBA16_FLOAT;

#[rustfmt::skip]
pub(super) const SHADERS: &[Shader] = {
    use world::{BITANGENT, MATERIAL, NORMAL, PICTURE, POSITION, PREVIOUS, SIGNED_TANGENT, TANGENT, UV};
    &[
        small("arithmetic.frag"),
        small("textures.frag"),
        small("divergent.frag"),
        small("discarding.frag"),
        engine("glsl/clouds.frag", 180, &[LIGHT], &[]),
        engine("glsl/deferred_lighting.frag", 540, &[LIGHT], &[]),
        engine("glsl/forward_pbr.frag", 360, &[LIGHT, Format::RG16_FLOAT],
            &[POSITION, UV, TANGENT, BITANGENT, NORMAL, PREVIOUS, MATERIAL]),
        engine("glsl/shadow_caster.frag", 1080, &[Format::RG32_FLOAT], &[UV]),
        engine("glsl/temporal_resolve.frag", 720, &[LIGHT], &[]),
        engine("glsl/tonemap.frag", 720, &[COLOR], &[]),
        engine("hlsl/ambient_occlusion.frag.hlsl", 540, &[Format::RG8_UNORM], &[]),
        engine("hlsl/terrain_pbr.frag.hlsl", 540, &[LIGHT, Format::RGB10A2_UNORM], &[POSITION, NORMAL, UV]),
        engine("slang/depth_of_field.slang", 360, &[LIGHT], &[]),
        engine("slang/layered_pbr.slang", 540, &[LIGHT], &[POSITION, NORMAL, SIGNED_TANGENT, UV]),
        engine("slang/particles.slang", 1080, &[LIGHT], &[UV, PICTURE]),
    ]
};

impl Shader {
    pub(super) fn name(&self) -> &'static str {
        let file = self.file.rsplit('/').next().unwrap_or_default();
        file.split('.').next().unwrap_or_default()
    }

    fn words(&self) -> Result<Vec<u32>> {
        if self.origin == Origin::Bench {
            let folder = paths::workspace().join("xtask/benches/draw");
            return compile_glsl(&folder.join(self.file), ENVIRONMENT);
        }
        let selection = Selection {
            dir: Some(paths::workspace().join("tests/shaders").join(self.file)),
            variants: vec![Variant::Plain],
            ..Selection::default()
        };
        Ok(selection
            .load()?
            .shaders
            .pop()
            .context("it does not build")?
            .words)
    }

    /// Each resource is filled by its name.
    pub(super) fn scene(&self) -> Result<Scene> {
        let (words, size) = (self.words()?, [self.height * 16 / 9, self.height]);
        let reflection = ir_reflect::reflect(&spirv_reader::read(&words)?)?;
        let mut scene = Scene::new(words, self.outputs, size)?;
        if !self.inputs.is_empty() {
            (scene.inputs, scene.depth) = (self.inputs.to_vec(), world::FRAGMENT_DEPTH);
        }
        let world = World {
            size,
            is_glsl: self.file.ends_with(".frag"),
        };
        let block = |ty: &ir_reflect::DataType, name: &Option<String>| {
            let value = world.block(&blocks::plain_name(name.as_ref().unwrap_or(&ty.name)))?;
            blocks::words(&reflection, ty, &value).with_context(|| format!("in {}", ty.name))
        };
        let mut entries = reflection.entry_points.iter();
        let entry = entries
            .find(|it| it.stage == ExecutionModel::Fragment)
            .context("no fragment shader")?;
        for pushed in &entry.push_constants {
            scene.push_constants = block(&pushed.ty, &pushed.name)?;
        }
        for binding in &entry.bindings {
            let kind = descriptor_type(binding.kind)?;
            for element in 0..binding.count.unwrap_or(1) as u32 {
                let contents = match kind {
                    DescriptorType::UNIFORM_BUFFER | DescriptorType::STORAGE_BUFFER => {
                        Contents::Buffer(block(&binding.ty, &binding.name)?)
                    }
                    _ => {
                        let name = blocks::plain_name(binding.name.as_deref().unwrap_or_default());
                        textures::named(&name, element, size)?
                    }
                };
                scene.resources.push(Bound {
                    place: (binding.set, binding.binding),
                    kind,
                    contents,
                });
            }
        }
        Ok(scene)
    }
}

fn descriptor_type(kind: DescriptorKind) -> Result<DescriptorType> {
    Ok(match kind {
        DescriptorKind::UniformBuffer => DescriptorType::UNIFORM_BUFFER,
        DescriptorKind::StorageBuffer => DescriptorType::STORAGE_BUFFER,
        DescriptorKind::Sampler => DescriptorType::SAMPLER,
        DescriptorKind::SampledImage => DescriptorType::SAMPLED_IMAGE,
        DescriptorKind::CombinedImageSampler => DescriptorType::COMBINED_IMAGE_SAMPLER,
        // Lavapipe reads one through its descriptor, so it needs no place among the attachments.
        DescriptorKind::InputAttachment => DescriptorType::INPUT_ATTACHMENT,
        other => bail!("no scene has a {other:?}"),
    })
}
