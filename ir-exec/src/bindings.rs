//! The caller's memory, by the places where a shader looks for it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use bytemuck::Pod;
use ir_core::BuiltIn;

use crate::machine::{Region, regions};
use crate::{Image, ImageLayout, Sampler};

/// An input or output of a vertex or fragment shader, of up to four 32-bit components.
///
/// A 16-bit number travels as a 32-bit one, and a 64-bit number as two integer components. A
/// builtin that is a longer array goes on in the further layers of its image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Port {
    /// A location.
    Location(u32),
    /// The second output at a location, for dual-source blending.
    BlendSource(u32),
    /// A builtin, such as `Position` or `FragDepth`.
    BuiltIn(BuiltIn),
}

/// An input that changes evenly over a picture. An integer input takes its value at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane(pub(crate) [[f32; 4]; 3]);

impl Plane {
    /// From 0 to 1 across the picture in `x`, and down it in `y`.
    pub const COORDINATE: Self = Self::new([0.0; 4], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]);

    /// The value at the top left corner, and how much it grows to the right edge and to the bottom.
    pub const fn new(top_left: [f32; 4], across: [f32; 4], down: [f32; 4]) -> Self {
        Self([top_left, across, down])
    }

    /// The same value for every invocation.
    pub const fn constant(value: [f32; 4]) -> Self {
        Self::new(value, [0.0; 4], [0.0; 4])
    }
}

/// A buffer, an image, a sampler, or an image with a sampler. Clones share their memory, so one
/// buffer can be bound in several places.
#[derive(Clone, Debug)]
pub struct Resource<'a> {
    pub(crate) memory: Option<Region<'a>>,
    pub(crate) layout: Option<ImageLayout>,
    pub(crate) sampler: Option<Sampler>,
}

impl<'a> Resource<'a> {
    pub(crate) const NONE: Self = Self {
        memory: None,
        layout: None,
        sampler: None,
    };

    pub(crate) fn of(memory: Region<'a>) -> Self {
        Self {
            memory: Some(memory),
            ..Self::NONE
        }
    }

    /// A buffer that the shader may write.
    pub fn buffer<T: Pod>(data: &'a mut [T]) -> Self {
        Self::of(Region::new(bytemuck::cast_slice_mut(data)))
    }

    /// A buffer that the shader only reads.
    pub fn read_only_buffer<T: Pod>(data: &'a [T]) -> Self {
        Self::of(Region::read_only(bytemuck::cast_slice(data)))
    }

    /// An image that the shader only reads.
    pub fn image(image: &'a Image) -> Self {
        Self {
            layout: Some(image.layout()),
            ..Self::read_only_buffer(image.bytes())
        }
    }

    /// An image that the shader may write.
    pub fn storage_image(image: &'a mut Image) -> Self {
        Self {
            layout: Some(image.layout()),
            ..Self::buffer(image.bytes_mut())
        }
    }

    /// A sampler alone.
    pub fn sampler(sampler: Sampler) -> Self {
        Self::NONE.with_sampler(sampler)
    }

    /// Combines an image with a sampler.
    #[must_use]
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self {
            sampler: Some(sampler),
            ..self
        }
    }

    /// Some bytes of a buffer, as a dynamic offset gives. `None` if it is no buffer or lacks them.
    pub fn slice(&self, bytes: Range<usize>) -> Option<Self> {
        let memory = self.memory.filter(|_| self.layout.is_none())?;
        memory.slice(bytes).map(Self::of)
    }
}

/// Where a shader looks for a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Slot {
    Descriptor { set: u32, binding: u32 },
    PushConstants,
    Input(Port),
    Output(Port),
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Location(location) => write!(f, "location {location}"),
            Self::BlendSource(location) => write!(f, "location {location}, index 1"),
            Self::BuiltIn(builtin) => builtin.fmt(f),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Descriptor { set, binding } => write!(f, "binding {set}:{binding}"),
            Self::PushConstants => f.write_str("the block of push constants"),
            Self::Input(port) => write!(f, "the input at {port}"),
            Self::Output(port) => write!(f, "the output at {port}"),
        }
    }
}

/// All that a run reads and writes. What the shader does not use may be left out.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Bindings<'a> {
    pub(crate) resources: BTreeMap<Slot, Vec<Resource<'a>>>,
    pub(crate) planes: BTreeMap<Port, Plane>,
    pub(crate) addressed: Vec<Resource<'a>>,
}

impl<'a> Bindings<'a> {
    /// Nothing bound.
    pub fn new() -> Self {
        Self::default()
    }

    fn with(mut self, slot: Slot, resources: Vec<Resource<'a>>) -> Self {
        self.resources.insert(slot, resources);
        self
    }

    /// Binds any resource.
    pub fn bind(self, set: u32, binding: u32, resource: Resource<'a>) -> Self {
        self.bind_array(set, binding, [resource])
    }

    /// Binds an array of resources.
    pub fn bind_array(
        self,
        set: u32,
        binding: u32,
        resources: impl IntoIterator<Item = Resource<'a>>,
    ) -> Self {
        self.with(
            Slot::Descriptor { set, binding },
            resources.into_iter().collect(),
        )
    }

    /// Binds a buffer that the shader may write.
    pub fn buffer<T: Pod>(self, set: u32, binding: u32, data: &'a mut [T]) -> Self {
        self.bind(set, binding, Resource::buffer(data))
    }

    /// Binds a buffer that the shader only reads.
    pub fn read_only_buffer<T: Pod>(self, set: u32, binding: u32, data: &'a [T]) -> Self {
        self.bind(set, binding, Resource::read_only_buffer(data))
    }

    /// Binds an image with its sampler.
    pub fn texture(self, set: u32, binding: u32, image: &'a Image, sampler: Sampler) -> Self {
        self.bind(set, binding, Resource::image(image).with_sampler(sampler))
    }

    /// Sets the push constants, from byte 0.
    pub fn push_constants<T: Pod>(self, data: &'a [T]) -> Self {
        self.with(Slot::PushConstants, vec![Resource::read_only_buffer(data)])
    }

    /// Gives an input a texel for each invocation: the one at its pixel, or at its vertex's index.
    pub fn input(mut self, port: Port, values: &'a Image) -> Self {
        self.planes.remove(&port);
        self.with(Slot::Input(port), vec![Resource::image(values)])
    }

    /// Gives an input a value that changes evenly, or not at all.
    pub fn plane(mut self, port: Port, plane: Plane) -> Self {
        self.resources.remove(&Slot::Input(port));
        self.planes.insert(port, plane);
        self
    }

    /// Collects an output, in the image's format. The texel of a discarded pixel stays as it was.
    pub fn output(self, port: Port, values: &'a mut Image) -> Self {
        self.with(Slot::Output(port), vec![Resource::storage_image(values)])
    }

    /// Gives a buffer an address, by which a shader can reach it as a physical storage buffer.
    pub fn add_address(&mut self, buffer: Resource<'a>) -> u64 {
        self.addressed.push(buffer);
        (u64::from(regions::FIRST_BUFFER) + self.addressed.len() as u64 - 1) << 32
    }
}
