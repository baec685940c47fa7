//! Inputs for any entry point, made from its reflection. Integers are small, so that loops end and
//! indexes are in range.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use half::f16;
use ir_core::{BuiltIn, Dim, ExecutionModel, Scalar, ScalarKind};
use ir_exec::{
    AddressMode, Bindings, Filter, Format, Image, ImageKind, ImageLayout, Plane, Port, Resource,
    Sampler,
};
use ir_reflect::{Binding, DataType, DescriptorKind, Dimension, Element, EntryPoint, Reflection};

pub(super) const PICTURE: [u32; 2] = [7, 5];
pub(super) const VERTICES: u32 = 9;
pub(super) const IMAGE_SIDE: u32 = 8;

/// How many elements an array with no length gets.
const OPEN_LENGTH: u64 = 64;
const MOST_BYTES: u64 = 1 << 20;
const LOCATIONS: u32 = 128;

#[derive(Clone)]
pub(super) enum Data {
    /// The bytes, and the offset and size of each float among them.
    Buffer(Vec<u8>, BTreeMap<usize, usize>),
    Image(Image),
    Sampler,
}

impl Data {
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Buffer(bytes, _) => bytes,
            Self::Image(image) => image.bytes(),
            Self::Sampler => &[],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    /// A set and binding, and an element of the array there.
    Descriptor((u32, u32), usize),
    Output(Port),
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Descriptor((set, binding), element) => write!(f, "{set}:{binding}[{element}]"),
            Self::Output(port) => port.fmt(f),
        }
    }
}

#[derive(Clone)]
pub(super) struct Memory {
    pub(super) descriptors: BTreeMap<(u32, u32), Vec<Data>>,
    pub(super) push_constants: Vec<u8>,
    outputs: BTreeMap<Port, Data>,
}

/// A small number that looks random, from 0 to 7.
fn die(seed: u64) -> u64 {
    (seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 61
}

fn number(seed: u64, is_integer: bool) -> f64 {
    if is_integer {
        (die(seed) / 2) as f64
    } else {
        (die(seed) + 1) as f64 / 8.0
    }
}

pub(super) fn sampler() -> Sampler {
    Sampler::new(Filter::Linear, AddressMode::Repeat)
}

impl Memory {
    pub(super) fn for_entry(all: &Reflection, entry: &EntryPoint) -> Result<Self> {
        let mut memory = Self {
            descriptors: BTreeMap::new(),
            push_constants: Vec::new(),
            outputs: BTreeMap::new(),
        };
        for binding in &entry.bindings {
            let seed = |element| u64::from(binding.binding) * 1000 + element * 77;
            let elements =
                (0..binding.count.unwrap_or(4).min(16)).map(|it| resource(all, binding, seed(it)));
            let elements = elements.collect::<Result<_>>()?;
            memory
                .descriptors
                .entry((binding.set, binding.binding))
                .or_insert(elements);
        }
        if let Some(block) = entry.push_constants.first() {
            memory.push_constants = buffer(all, &block.ty, 5).bytes;
        }
        let mut ports = Vec::new();
        for output in &entry.outputs {
            let port = if output.index == Some(1) {
                Port::BlendSource
            } else {
                Port::Location
            };
            ports.extend(
                output
                    .built_in
                    .map(|it| (Port::BuiltIn(it), holds_integers(it))),
            );
            collect_ports(
                all,
                &output.ty,
                &mut output.location.clone(),
                port,
                &mut ports,
            );
        }
        let [width, height] = if entry.stage == ExecutionModel::Vertex {
            [VERTICES, 1]
        } else {
            PICTURE
        };
        for (port, is_integer) in ports {
            let format = if is_integer {
                Format::RGBA32_UINT
            } else {
                Format::RGBA32_FLOAT
            };
            let mut image = Image::new(
                ImageLayout::new(ImageKind::D2Array, format, [width, height, 1]).with_layers(2),
            )?;
            // A discarded pixel keeps this.
            image.fill(|_| [77.0; 4]);
            memory.outputs.insert(port, Data::Image(image));
        }
        Ok(memory)
    }

    pub(super) fn bind(&mut self) -> Bindings<'_> {
        let sampler = sampler();
        let mut bindings = Bindings::new().push_constants(&self.push_constants);
        for (&(set, binding), elements) in &mut self.descriptors {
            let resources = elements.iter_mut().map(|data| match data {
                Data::Buffer(bytes, _) => Resource::buffer(bytes),
                Data::Image(image) => Resource::storage_image(image).with_sampler(sampler),
                Data::Sampler => Resource::sampler(sampler),
            });
            bindings = bindings.bind_array(set, binding, resources);
        }
        for location in 0..LOCATIONS {
            let row = |row: u64, scale| {
                [0, 1, 2, 3]
                    .map(|at| scale * number(u64::from(location) * 12 + row * 4 + at, false) as f32)
            };
            bindings = bindings.plane(
                Port::Location(location),
                Plane::new(row(0, 2.0), row(1, 1.0), row(2, -0.5)),
            );
        }
        self.outputs
            .iter_mut()
            .fold(bindings, |bindings, (&port, data)| match data {
                Data::Image(image) => bindings.output(port, image),
                _ => bindings,
            })
    }

    /// Each resource and output.
    pub(super) fn parts(&self) -> impl Iterator<Item = (Part, &Data)> {
        let descriptors = self.descriptors.iter().flat_map(|(&place, elements)| {
            let elements = elements.iter().enumerate();
            elements.map(move |(element, data)| (Part::Descriptor(place, element), data))
        });
        descriptors.chain(
            self.outputs
                .iter()
                .map(|(&port, data)| (Part::Output(port), data)),
        )
    }
}

fn holds_integers(builtin: BuiltIn) -> bool {
    matches!(
        builtin,
        BuiltIn::Layer
            | BuiltIn::ViewportIndex
            | BuiltIn::SampleMask
            | BuiltIn::FragStencilRefEXT
            | BuiltIn::PrimitiveShadingRateKHR
            | BuiltIn::ViewportMaskNV
            | BuiltIn::SecondaryViewportMaskNV
            | BuiltIn::ViewportMaskPerViewNV
    )
}

/// Adds the ports of an output, each with whether it holds integers. `next` moves past them.
fn collect_ports(
    all: &Reflection,
    ty: &DataType,
    next: &mut Option<u32>,
    port: fn(u32) -> Port,
    ports: &mut Vec<(Port, bool)>,
) {
    let elements: u64 = ty.arrays.iter().map(|it| it.length.unwrap_or(1)).product();
    for _ in 0..elements.min(LOCATIONS.into()) {
        let (scalar, rows, columns) = match ty.element {
            Element::Scalar { scalar, .. } => (scalar, 1, 1),
            Element::Vector {
                scalar, components, ..
            } => (scalar, components, 1),
            Element::Matrix {
                scalar,
                rows,
                columns,
                ..
            } => (scalar, rows, columns),
            Element::Struct { index, .. } => {
                for member in &all.structs[index].members {
                    ports.extend(
                        member
                            .built_in
                            .map(|it| (Port::BuiltIn(it), holds_integers(it))),
                    );
                    *next = member.location.or(*next);
                    collect_ports(all, &member.ty, next, port, ports);
                }
                continue;
            }
            _ => return,
        };
        if let Some(first) = *next {
            let end = first + columns * (rows * u32::from(scalar.width)).div_ceil(128);
            ports.extend((first..end).map(|it| (port(it), scalar.is_int() || scalar.width == 64)));
            *next = Some(end);
        }
    }
}

fn resource(all: &Reflection, binding: &Binding, seed: u64) -> Result<Data> {
    let Element::Image {
        dim,
        arrayed,
        multisampled,
        format,
        scalar,
        ..
    } = binding.ty.element
    else {
        return Ok(if binding.kind == DescriptorKind::Sampler {
            Data::Sampler
        } else {
            let filled = buffer(all, &binding.ty, seed);
            Data::Buffer(filled.bytes, filled.floats)
        });
    };
    let kind = ImageKind::from_spirv(dim, arrayed).context("an image of this kind")?;
    let format = Format::from_spirv(format).unwrap_or(match scalar.map(|it| it.kind) {
        Some(ScalarKind::Sint) => Format::R32_SINT,
        Some(ScalarKind::Uint) => Format::R32_UINT,
        _ if seed.is_multiple_of(2000) => Format::RGBA8_UNORM,
        _ => Format::RGBA32_FLOAT,
    });
    let mut layout = ImageLayout::new(
        kind,
        format,
        [0, 1, 2].map(|axis| {
            if axis < kind.dimensions() {
                IMAGE_SIDE
            } else {
                1
            }
        }),
    );
    if arrayed {
        layout = layout.with_layers(if dim == Dim::Cube { 12 } else { 3 });
    }
    layout = if multisampled {
        layout.with_samples(4)
    } else {
        layout.with_levels(3)
    };
    let mut image = Image::new(layout)?;
    image.fill(|texel| {
        [0, 1, 2, 3].map(|at| number(seed + 4 * texel as u64 + at, format.is_integer()))
    });
    Ok(Data::Image(image))
}

fn buffer<'a>(all: &'a Reflection, ty: &DataType, seed: u64) -> Filler<'a> {
    let mut filler = Filler {
        all,
        seed,
        bytes: vec![0; ty.size.unwrap_or(0).min(MOST_BYTES) as usize],
        floats: BTreeMap::new(),
    };
    filler.fill(&ty.arrays, &ty.element, 0);
    // A driver takes whole words.
    let length = filler.bytes.len().next_multiple_of(4);
    filler.bytes.resize(length, 0);
    filler
}

struct Filler<'a> {
    all: &'a Reflection,
    seed: u64,
    bytes: Vec<u8>,
    floats: BTreeMap<usize, usize>,
}

impl Filler<'_> {
    fn fill(&mut self, arrays: &[Dimension], element: &Element, at: u64) {
        let width = |scalar: Scalar| u64::from(scalar.width.div_ceil(8));
        match (arrays, element) {
            _ if at >= MOST_BYTES => {}
            ([outer, inner @ ..], _) => {
                let stride = u64::from(outer.stride.unwrap_or(4).max(1));
                (0..outer.length.unwrap_or(OPEN_LENGTH).min(MOST_BYTES / stride))
                    .for_each(|it| self.fill(inner, element, at + it * stride));
            }
            (_, &Element::Scalar { scalar, .. }) => self.put(scalar, at),
            (
                _,
                &Element::Vector {
                    scalar, components, ..
                },
            ) => {
                (0..components.into()).for_each(|it: u64| self.put(scalar, at + it * width(scalar)))
            }
            (
                _,
                &Element::Matrix {
                    scalar,
                    columns,
                    rows,
                    matrix_stride,
                    row_major,
                    ..
                },
            ) => {
                let [vectors, components] = if row_major {
                    [rows, columns]
                } else {
                    [columns, rows]
                }
                .map(u64::from);
                for it in 0..vectors * components {
                    self.put(
                        scalar,
                        at + it / components * u64::from(matrix_stride.unwrap_or(0))
                            + it % components * width(scalar),
                    );
                }
            }
            (_, &Element::Struct { index, .. }) => {
                for member in &self.all.structs[index].members {
                    self.fill(
                        &member.ty.arrays,
                        &member.ty.element,
                        at + u64::from(member.offset.unwrap_or(0)),
                    );
                }
            }
            _ => {}
        }
    }

    fn put(&mut self, scalar: Scalar, at: u64) {
        let value = number(self.seed + at / 2, scalar.kind != ScalarKind::Float);
        let bits = match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 16) => f16::from_f64(value).to_bits().into(),
            (ScalarKind::Float, 32) => (value as f32).to_bits().into(),
            (ScalarKind::Float, _) => value.to_bits(),
            _ => value as u64,
        };
        let (at, width) = (at as usize, usize::from(scalar.width.div_ceil(8)));
        if scalar.kind == ScalarKind::Float {
            self.floats.insert(at, width);
        }
        self.bytes.resize(self.bytes.len().max(at + width), 0);
        self.bytes[at..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
    }
}
