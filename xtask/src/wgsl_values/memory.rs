//! Makes up the resources of an entry point, and compares them after two runs.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use ir_core::{ExecutionModel, ScalarKind};
use ir_data::{BufferType, NumberType, Random};
use ir_exec::{AddressMode, Compare, Filter, Format, Image, ImageKind, ImageLayout, Sampler};
use ir_reflect::{Access, Binding, DataType, DescriptorKind, Element, EntryPoint, Reflection};
use regex_lite::Regex;
use serde_json::{Value, json};
use wgsl_lang::TexelFormat;

use super::job::{Contents, Job, Resource, view_dimension};

/// The side of a fragment shader's picture.
const SIDE: u32 = 8;
/// The elements of a runtime-sized array, beside one for each number of its binding.
const ELEMENTS: u64 = 64;
const LARGEST_BUFFER: usize = 1 << 20;

/// How far a float may be from Dawn's, relative to it or to 1. WGSL lets `sin` be off by 2^-11 in
/// an `f32` and by 2^-7 in an `f16`, and a texel of 8 bits may be rounded either way.
const FINE: f64 = 1e-3;
const COARSE: f64 = 2e-2;

/// One workgroup, or one picture. Integers are from 0 to 3, so that loops end and indexes are in
/// range, and floats are eighths up to 2.
pub(super) fn make_up(code: &str, reflection: &Reflection, entry: &EntryPoint) -> Result<Job> {
    let mut random = Random::new(0);
    // WebGPU filters only colours that are floats.
    let filters = !entry.bindings.iter().any(|it| {
        it.kind == DescriptorKind::SampledImage && sample_type(&it.ty.element) != "float"
    });
    let mut resources = BTreeMap::<_, Resource>::new();
    for binding in &entry.bindings {
        let declared = declared_type(code, binding);
        let (layout, contents) = match binding.kind {
            DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => {
                let kind = match (binding.kind, binding.declared_access.writes()) {
                    (DescriptorKind::UniformBuffer, _) => "uniform",
                    (_, true) => "storage",
                    (_, false) => "read-only-storage",
                };
                let elements = ELEMENTS + u64::from(binding.binding);
                let contents = buffer(reflection, &binding.ty, elements, &mut random)?;
                (json!({ "buffer": { "type": kind } }), contents)
            }
            DescriptorKind::Sampler => sampler(declared == "sampler_comparison", filters),
            _ => texture(binding, declared, &mut random)?,
        };
        let resource = Resource {
            group: binding.set,
            binding: binding.binding,
            layout,
            contents,
        };
        // A `buffer` has a variable for each of its views, and the longest serves all.
        let place = (binding.set, binding.binding);
        let len = |it: &Resource| it.contents.bytes().len();
        if resources
            .get(&place)
            .is_none_or(|it| len(it) < len(&resource))
        {
            resources.insert(place, resource);
        }
    }
    let immediates = match entry.push_constants.first() {
        Some(it) => buffer(reflection, &it.ty, 0, &mut random)?.bytes().to_vec(),
        None => Vec::new(),
    };
    Ok(Job {
        entry_point: entry.name.clone(),
        stage: entry.stage,
        extent: [if entry.stage == ExecutionModel::Fragment {
            SIDE
        } else {
            1
        }; 2],
        overrides: BTreeMap::new(),
        immediates,
        resources: resources.into_values().collect(),
    })
}

/// The type as the text spells it. SPIR-V does not tell every texture and sampler apart.
fn declared_type<'a>(code: &'a str, binding: &Binding) -> &'a str {
    let name = regex_lite::escape(binding.name.as_deref().unwrap_or_default());
    let declaration = Regex::new(&format!(r"var\s+{name}\s*:\s*([^;]*?)\s*;"));
    let found = declaration.ok().and_then(|it| it.captures(code)?.get(1));
    found.map_or("", |it| it.as_str())
}

fn number(random: &mut Random, is_float: bool) -> f64 {
    match is_float {
        true => (random.bits() % 16 + 1) as f64 / 8.0,
        false => (random.bits() % 4) as f64,
    }
}

fn buffer(
    reflection: &Reflection,
    ty: &DataType,
    elements: u64,
    random: &mut Random,
) -> Result<Contents> {
    /// Shows a store to padding, which WGSL forbids.
    const PADDING: u8 = 0x3a;
    let ty = BufferType::new(reflection, ty)?;
    let len = ty.len_with(elements)?;
    if len > LARGEST_BUFFER {
        bail!("a buffer is larger than {LARGEST_BUFFER} bytes");
    }
    // WebGPU counts the padding at the end of a struct.
    let (mut bytes, mut floats) = (vec![PADDING; len.next_multiple_of(16)], BTreeMap::new());
    ty.walk(len, |field| {
        field.set(&mut bytes, number(random, field.ty().is_float()));
        floats.extend(field.ty().is_float().then(|| (field.offset(), field.ty())));
    });
    Ok(Contents::Buffer { bytes, floats })
}

fn sampler(compares: bool, filters: bool) -> (Value, Contents) {
    let (kind, filter) = match (compares, filters) {
        (true, _) => ("comparison", Filter::Nearest),
        (_, true) => ("filtering", Filter::Linear),
        _ => ("non-filtering", Filter::Nearest),
    };
    let mut sampler = Sampler::new(filter, AddressMode::Repeat);
    (sampler.mipmap, sampler.compare) = (Filter::Nearest, Compare::Less);
    (
        json!({ "sampler": { "type": kind } }),
        Contents::Sampler(sampler),
    )
}

fn sample_type(element: &Element) -> &'static str {
    match element {
        Element::Image {
            depth: Some(true), ..
        } => "depth",
        Element::Image {
            scalar: Some(it), ..
        } if it.kind == ScalarKind::Sint => "sint",
        Element::Image {
            scalar: Some(it), ..
        } if it.kind == ScalarKind::Uint => "uint",
        Element::Image {
            multisampled: true, ..
        } => "unfilterable-float",
        _ => "float",
    }
}

/// A texture is 8 by 4 by 2 texels, or has 3 layers. A cube's side is 8, and an array has 2.
fn texture(binding: &Binding, declared: &str, random: &mut Random) -> Result<(Value, Contents)> {
    use TexelFormat::*;
    let Element::Image {
        dim,
        arrayed,
        multisampled,
        format,
        ..
    } = binding.ty.element
    else {
        bail!("WebGPU binds no {}", binding.kind);
    };
    let kind = ImageKind::from_spirv(dim, arrayed).context("WebGPU has no such texture")?;
    let (view, sample_type) = (view_dimension(kind), sample_type(&binding.ty.element));
    let is_external = declared == "texture_external";
    let is_storage = binding.kind == DescriptorKind::StorageImage;
    let texel = match (sample_type, multisampled) {
        _ if declared.contains(Bgra8unorm.name()) => Bgra8unorm,
        _ if is_storage => *(TexelFormat::ALL.iter())
            .find(|it| it.spirv() == Some(format))
            .context("WebGPU has no such format")?,
        _ if is_external => Rgba16float,
        ("sint", true) => Rgba8sint,
        ("uint", true) => Rgba8uint,
        (_, true) => Rgba16float,
        ("sint", _) => Rgba32sint,
        ("uint", _) => Rgba32uint,
        _ => Rgba32float,
    };
    let (format, name) = match texel.spirv().and_then(Format::from_spirv) {
        _ if sample_type == "depth" => (Format::D16_UNORM, "depth16unorm"),
        format => (format.unwrap_or(Format::BGRA8_UNORM), texel.name()),
    };
    let (size, layers) = match kind {
        ImageKind::D1 => ([8, 1, 1], 1),
        ImageKind::D3 => ([8, 4, 2], 1),
        ImageKind::D2Array => ([8, 4, 1], 3),
        ImageKind::Cube => ([8, 8, 1], 6),
        ImageKind::CubeArray => ([8, 8, 1], 12),
        _ => ([8, 4, 1], 1),
    };
    let has_levels = !(is_storage || is_external || multisampled || kind == ImageKind::D1);
    let mut image = Image::new(
        (ImageLayout::new(kind, format, size).with_layers(layers))
            .with_levels(if has_levels { 3 } else { 1 })
            .with_samples(if multisampled { 4 } else { 1 }),
    )?;
    let scale = if format.is_integer() { 8.0 } else { 0.5 };
    image.fill(|_| [(); 4].map(|()| scale * number(random, true)));
    let access = match binding.declared_access {
        Access::Read => "read-only",
        Access::ReadWrite => "read-write",
        _ => "write-only",
    };
    let layout = if is_external {
        json!({ "externalTexture": {} })
    } else if is_storage {
        json!({ "storageTexture": { "access": access, "format": name, "viewDimension": view } })
    } else {
        json!({ "texture": {
            "sampleType": sample_type, "viewDimension": view, "multisampled": multisampled,
        }})
    };
    Ok((layout, Contents::Texture(image, name)))
}

/// The first place where our memory departs from Dawn's.
pub(super) fn difference(ours: &Job, dawns: &Job) -> Option<String> {
    (ours.resources.iter().zip(&dawns.resources)).find_map(|(ours, dawns)| {
        if ours.contents.bytes() == dawns.contents.bytes() {
            return None;
        }
        let mut pairs = cells(&ours.contents)
            .into_iter()
            .zip(cells(&dawns.contents));
        let ((at, a, _), (_, b, _)) = pairs.find(|&((_, a, tolerance), (_, b, _))| {
            let is_near = b.is_finite() && (a - b).abs() <= tolerance * b.abs().max(1.0);
            !(is_near || a == b || (a.is_nan() && b.is_nan()))
        })?;
        let (group, binding) = (ours.group, ours.binding);
        Some(format!(
            "at {at} of {group}:{binding} we have {a}, and Dawn {b}"
        ))
    })
}

/// Each float, other byte or channel: its byte or texel, its value and its tolerance.
fn cells(contents: &Contents) -> Vec<(usize, f64, f64)> {
    let mut cells = Vec::new();
    match contents {
        Contents::Buffer { bytes, floats } => {
            let mut at = 0;
            while at < bytes.len() {
                let ty = floats.get(&at).copied().unwrap_or(NumberType::U8);
                let tolerance = match ty.bytes() {
                    1 => 0.0,
                    2 => COARSE,
                    _ => FINE,
                };
                cells.push((at, ty.read(&bytes[at..]).to_f64(), tolerance));
                at += ty.bytes();
            }
        }
        Contents::Texture(image, _) => {
            let tolerance = if image.layout().format().is_integer() {
                0.0
            } else {
                COARSE
            };
            for (at, texel) in image.texels().enumerate() {
                cells.extend(texel.map(|value| (at, value, tolerance)));
            }
        }
        Contents::Sampler(_) => {}
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_floats_have_a_tolerance() {
        let job = |words: [u32; 2]| {
            let mut job = Job::over_words(1, &[&words]);
            if let Contents::Buffer { floats, .. } = &mut job.resources[0].contents {
                floats.insert(0, NumberType::F32);
            }
            job
        };
        let one = 1f32.to_bits();
        let differs = |words| difference(&job(words), &job([one, one])).is_some();
        assert!(!differs([one + 1, one]));
        assert!(differs([one, one + 1]));
        assert!(differs([1.01f32.to_bits(), one]));
        assert!(differs([f32::NAN.to_bits(), one]));
    }
}
