//! What a host needs to know to make pipelines from a writer's text.
//!
//! One schema serves every language. [`webgpu`] has the parts that only WGSL fills. With the
//! feature `serde`, a [`Report`] serializes as `shir convert --report` writes each file.

#[macro_use]
mod macros;
mod changes;
mod pairs;
mod source;
pub mod webgpu;

use std::collections::BTreeMap;

pub use self::changes::{Binding, Warning};
#[doc(hidden)]
pub use self::pairs::{Pair, SampledPairs};
#[doc(hidden)]
pub use self::source::Source;
use self::webgpu::{DeviceDescriptor, LayoutEntry, PipelineLayout};
use crate::Reason;

parts! {
    /// One module, as it was written.
    pub struct Report {
        /// The language, as `--to` names it.
        pub language: String,
        /// The entry points, in the module's order.
        pub entry_points: Vec<EntryPoint>,
        /// Each id of the module's specialization constants, once, in order.
        pub overrides: Vec<Override>,
        /// The optional parts of the language that the text uses, in order of name.
        pub language_features: Vec<String>,
        /// The options in force, each under its flag's name with `_` for `-`.
        pub choices: BTreeMap<String, Choice>,
        /// Each approximation that was made.
        pub warnings: Vec<Warning>,
        /// WGSL: a device that can make a pipeline of every entry point.
        pub device: Option<DeviceDescriptor>,
        /// WGSL: one layout for all the vertex and fragment entry points, if there are any.
        pub render_layout: Option<PipelineLayout>,
        /// WGSL: one layout for all the compute entry points, if there are any.
        pub compute_layout: Option<PipelineLayout>,
    }

    /// One entry point.
    pub struct EntryPoint {
        /// The name that a pipeline asks for.
        pub name: String,
        /// Its name in the module.
        pub original_name: String,
        /// The stage.
        pub stage: Stage,
        /// The size of a workgroup if the pipeline sets nothing, in the stages that have one.
        pub workgroup_size: Option<[u32; 3]>,
        /// For each axis, the id of the override that is the workgroup's size.
        pub workgroup_size_ids: [Option<u32>; 3],
        /// The bytes of workgroup memory that it takes if the pipeline sets nothing.
        pub workgroup_memory: u64,
        /// What it and its callees use, by group and binding.
        pub resources: Vec<Resource>,
        /// Each texture with each sampler that samples it.
        pub sampled_pairs: Vec<SampledPair>,
        /// The inputs that have a location, in order of that.
        pub inputs: Vec<Port>,
        /// The outputs, likewise.
        pub outputs: Vec<Port>,
        /// The language's names for the builtins that it takes.
        pub builtin_inputs: Vec<String>,
        /// The same for those that it gives.
        pub builtin_outputs: Vec<String>,
        /// The bytes of push constants that it takes in no buffer, or 0.
        pub immediate_size: u64,
        /// WGSL: a device that can make its pipeline.
        pub device: Option<DeviceDescriptor>,
        /// WGSL: the layout of its own resources.
        pub layout: Option<PipelineLayout>,
    }

    /// A buffer, texture or sampler.
    pub struct Resource {
        /// Its name in the text.
        pub name: String,
        /// The name of the variable that it stands for, or else of that one's block.
        pub original_name: Option<String>,
        /// The names of all the views of one buffer that it stands for, if there were several.
        pub merged: Vec<String>,
        /// What the host binds.
        pub kind: ResourceKind,
        /// The binding of the resource that it stands for.
        pub from: Option<Binding>,
        /// Which element of that resource it is, if that was an array.
        pub element: Option<u32>,
        /// Its binding in the text.
        pub to: Binding,
        /// Why it moved, unless it did not, or only because an array was unrolled.
        pub reason: Option<Reason>,
        /// What the text declares of a storage buffer or storage texture.
        pub access: Option<Access>,
        /// What the module declares of it.
        pub declared_access: Option<Access>,
        /// Whether `access` allows less than `declared_access`.
        pub narrowed: bool,
        /// Where a storage texture's format comes from.
        pub format_origin: Option<FormatOrigin>,
        /// WGSL: its entry in a bind group layout.
        pub layout: Option<LayoutEntry>,
    }

    /// A texture, and a sampler that samples it.
    pub struct SampledPair {
        /// The texture's name in the text.
        pub texture: String,
        /// Its binding there.
        pub texture_binding: Binding,
        /// The sampler's name in the text.
        pub sampler: String,
        /// Its binding there.
        pub sampler_binding: Binding,
    }

    /// An input or output at one location.
    pub struct Port {
        /// The location.
        pub location: u32,
        /// The module's name for the variable or member that starts there.
        pub name: Option<String>,
        /// Its type, as the language spells it.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: String,
        /// For a vertex output or fragment input, how it varies. Both stages must say the same.
        pub interpolation: Option<Interpolation>,
        /// Where in a pixel such a one is taken, unless it is flat. The same holds.
        pub sampling: Option<Sampling>,
        /// For a vertex input, the vertex format that holds just that type, by WebGPU's name.
        pub format: Option<String>,
        /// For a fragment output under dual-source blending, which source it is.
        pub blend_source: Option<u32>,
    }

    /// The specialization constants of one id.
    pub struct Override {
        /// Their `SpecId`.
        pub id: u32,
        /// What a pipeline sets it by. With none it is frozen, and a pipeline must not set it.
        pub key: Option<String>,
        /// Whether it has no key.
        pub frozen: bool,
        /// The module's name for it.
        pub name: Option<String>,
        /// The type of the value to give, such as `bool`, `i32`, `u32` or `f32`.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: String,
        /// Its value until it is set, unless the constants of this id differ in that.
        pub default: Option<Number>,
    }
}

words! {
    /// The stage of an entry point.
    Stage {
        /// A vertex shader.
        #[default]
        Vertex = "vertex",
        /// A fragment shader.
        Fragment = "fragment",
        /// A compute shader.
        Compute = "compute",
    }

    /// What the host binds for a resource.
    ResourceKind {
        /// A uniform buffer.
        #[default]
        UniformBuffer = "uniform-buffer",
        /// A storage buffer.
        StorageBuffer = "storage-buffer",
        /// A texture that is sampled or fetched from.
        Texture = "texture",
        /// The same, of depths.
        DepthTexture = "depth-texture",
        /// A storage texture.
        StorageTexture = "storage-texture",
        /// A sampler that does not compare.
        Sampler = "sampler",
        /// One that does.
        ComparisonSampler = "comparison-sampler",
        /// A frame of video, which only a module that was read from WGSL has.
        ExternalTexture = "external-texture",
    }

    /// What a shader may do with a storage buffer or storage texture.
    Access {
        /// Read it.
        #[default]
        ReadOnly = "read-only",
        /// Write it.
        WriteOnly = "write-only",
        /// Both.
        ReadWrite = "read-write",
    }

    /// How a value varies across a triangle.
    Interpolation {
        /// Evenly in space.
        #[default]
        Perspective = "perspective",
        /// Evenly on the screen.
        Linear = "linear",
        /// Not at all.
        Flat = "flat",
    }

    /// Where in its pixel a value is taken.
    Sampling {
        /// At the centre.
        #[default]
        Center = "center",
        /// Somewhere that the triangle covers.
        Centroid = "centroid",
        /// At each sample.
        Sample = "sample",
    }

    /// Where the format of a storage texture comes from.
    FormatOrigin {
        /// The module declares it.
        #[default]
        Declared = "declared",
        /// The options give it.
        Chosen = "chosen",
        /// Neither does, so it is the writer's guess, with a warning.
        Guessed = "guessed",
    }
}

impl Access {
    /// The least that allows these uses. What is neither read nor written counts as read.
    #[doc(hidden)]
    pub fn allowing(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (true, true) => Self::ReadWrite,
            (false, true) => Self::WriteOnly,
            (_, false) => Self::ReadOnly,
        }
    }

    /// The least that allows all that either does.
    #[doc(hidden)]
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::ReadWrite }
    }
}

/// The value of an option.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Choice {
    /// It is on or off.
    Switch(bool),
    /// A number.
    Number(u32),
    /// A word, as its flag takes it.
    Word(String),
    /// The rules of a flag that may be repeated, each as the flag takes it.
    Rules(Vec<String>),
}

/// The value of a constant. That of a `bool` is 0 or 1, as pipelines take it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Number {
    /// A signed integer.
    Sint(i64),
    /// An unsigned integer.
    Uint(u64),
    /// A float of any width. JSON has `null` for one that is not finite.
    Float(f64),
}

/// Floats are equal if their bits are.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Sint(a), Self::Sint(b)) => a == b,
            (Self::Uint(a), Self::Uint(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

impl Eq for Number {}
