//! What reflection says of entry points.

use std::fmt;

use ir_core::{BuiltIn, ExecutionModel};

use crate::{DataType, Struct};

/// Declares a part of the report: plain data, which may gain fields and variants.
macro_rules! part {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        $item
    )*};
}
pub(crate) use part;

/// Declares an enum that is one word in the table and in JSON.
macro_rules! words {
    ($(#[$attribute:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        pub enum $name {
            $($(#[$doc])* #[cfg_attr(feature = "serde", serde(rename = $word))] $variant,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $word,)*
                })
            }
        }
    };
}

part! {
    /// What a module's entry points need from their pipelines.
    pub struct Reflection {
        /// The entry points, in the module's order.
        pub entry_points: Vec<EntryPoint>,
        /// Every struct that they mention, once. Types refer to these by index.
        pub structs: Vec<Struct>,
    }

    /// One entry point.
    pub struct EntryPoint {
        /// The name that the pipeline asks for.
        pub name: String,
        /// The stage.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::stage"))]
        pub stage: ExecutionModel,
        /// The descriptors that it or a function that it calls mentions, or that its interface
        /// lists, by set and binding. Variables that share a binding each have an entry.
        pub bindings: Vec<Binding>,
        /// The push constant blocks that it mentions or lists. Vulkan allows one.
        pub push_constants: Vec<PushConstants>,
        /// Each id of the module's specialization constants, once, in order.
        pub spec_constants: Vec<SpecConstant>,
        /// The size of a workgroup, in the stages that have one.
        pub workgroup_size: Option<[u32; 3]>,
        /// For each axis, the specialization constant that is the workgroup's size.
        pub workgroup_size_spec_ids: [Option<u32>; 3],
        /// The inputs that it lists, by location, and then those without one.
        pub inputs: Vec<Port>,
        /// The outputs, in the same order.
        pub outputs: Vec<Port>,
    }

    /// A descriptor, or an array of them.
    pub struct Binding {
        /// The descriptor set.
        pub set: u32,
        /// The binding in the set.
        pub binding: u32,
        /// The variable's name.
        pub name: Option<String>,
        /// What the pipeline has to bind.
        pub kind: DescriptorKind,
        /// How many descriptors there are, or `None` if the pipeline decides.
        pub count: Option<u64>,
        /// The specialization constant that is the count.
        pub count_spec_id: Option<u32>,
        /// What the entry point's code does with the resource's contents.
        pub access: Access,
        /// What the descriptor's kind and its `NonReadable` and `NonWritable` decorations allow.
        pub declared_access: Access,
        /// Which of the subpass's inputs an input attachment is.
        pub input_attachment_index: Option<u32>,
        /// The type of one descriptor.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: DataType,
    }

    /// A block of push constants.
    pub struct PushConstants {
        /// The variable's name.
        pub name: Option<String>,
        /// Where its push constant range starts: at the block's first byte, rounded down to a
        /// multiple of 4.
        pub offset: u64,
        /// The bytes from there to the block's end, rounded up to a multiple of 4.
        pub size: Option<u64>,
        /// The block.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: DataType,
    }

    /// A constant that the pipeline can set. Of several with one id, it is the first with a name.
    pub struct SpecConstant {
        /// Its `SpecId`.
        pub id: u32,
        /// Its name.
        pub name: Option<String>,
        /// Its value unless the pipeline sets it, or `None` for a float that is neither IEEE 754,
        /// `bfloat16`, E4M3 nor E5M2.
        pub default: Option<Number>,
        /// The bits of that value, zero-extended.
        pub default_bits: u64,
        /// Whether another constant has this id and another default. Then to set the id to
        /// `default` is not the same as to leave it unset.
        pub defaults_differ: bool,
        /// Its type. A `bool` has the size of a `VkBool32`.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: DataType,
    }

    /// A scalar's value.
    #[derive(Copy)]
    #[cfg_attr(feature = "serde", serde(untagged))]
    pub enum Number {
        /// A `bool`.
        Bool(bool),
        /// A signed integer.
        Sint(i64),
        /// An unsigned integer.
        Uint(u64),
        /// A float of 16 or 32 bits.
        F32(f32),
        /// A float of 64 bits.
        F64(f64),
    }

    /// An input or an output. In a block, the members may have the locations and built-ins.
    pub struct Port {
        /// The variable's name.
        pub name: Option<String>,
        /// Its first location.
        pub location: Option<u32>,
        /// Its first component in that location.
        pub component: Option<u32>,
        /// Which input of the blend equation a fragment output is.
        pub index: Option<u32>,
        /// The built-in that it is.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::optional"))]
        pub built_in: Option<BuiltIn>,
        /// Whether the entry point's code mentions it.
        pub used: bool,
        /// Its type, with the array over vertices that some stages have.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: DataType,
    }
}

words! {
    /// Vulkan's descriptor types. Whether a buffer is dynamic is not in a shader.
    #[non_exhaustive]
    DescriptorKind {
        /// A sampler.
        Sampler = "sampler",
        /// An image with its sampler.
        CombinedImageSampler = "combined_image_sampler",
        /// An image that is sampled or fetched from.
        SampledImage = "sampled_image",
        /// An image that is read or written without a sampler.
        StorageImage = "storage_image",
        /// A buffer of texels that are fetched.
        UniformTexelBuffer = "uniform_texel_buffer",
        /// A buffer of texels that are read or written.
        StorageTexelBuffer = "storage_texel_buffer",
        /// A uniform buffer.
        UniformBuffer = "uniform_buffer",
        /// A storage buffer, in either of SPIR-V's two spellings.
        StorageBuffer = "storage_buffer",
        /// An input of a subpass.
        InputAttachment = "input_attachment",
        /// An acceleration structure.
        AccelerationStructure = "acceleration_structure",
        /// A tensor.
        Tensor = "tensor",
        /// Something with a binding that is none of Vulkan's, such as OpenGL's atomic counters.
        Other = "other",
        /// The weights of `VK_QCOM_image_processing`'s weighted sampling.
        SampleWeightImage = "sample_weight_image",
        /// An image for that extension's block matching.
        BlockMatchImage = "block_match_image",
    }
}

words! {
    /// What is done with a resource's contents.
    Access {
        /// Nothing, as when only its size is asked, or it is only listed. It has to be bound all the same.
        None = "none",
        /// It is only read.
        Read = "read",
        /// It is only written.
        Write = "write",
        /// It is read and written, as by an atomic operation.
        ReadWrite = "read_write",
    }
}

impl Access {
    pub(crate) fn new(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (false, false) => Self::None,
            (true, false) => Self::Read,
            (false, true) => Self::Write,
            (true, true) => Self::ReadWrite,
        }
    }

    /// Whether it includes reading.
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    /// Whether it includes writing.
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self::new(
            self.reads() || other.reads(),
            self.writes() || other.writes(),
        )
    }
}

impl EntryPoint {
    /// The stage as the table and JSON spell it: `vertex`, `compute`, `closest_hit`.
    pub fn stage_name(&self) -> &'static str {
        stage_name(self.stage)
    }
}

fn stage_name(stage: ExecutionModel) -> &'static str {
    match stage {
        ExecutionModel::Vertex => "vertex",
        ExecutionModel::TessellationControl => "tessellation_control",
        ExecutionModel::TessellationEvaluation => "tessellation_evaluation",
        ExecutionModel::Geometry => "geometry",
        ExecutionModel::Fragment => "fragment",
        ExecutionModel::GLCompute => "compute",
        ExecutionModel::TaskEXT | ExecutionModel::TaskNV => "task",
        ExecutionModel::MeshEXT | ExecutionModel::MeshNV => "mesh",
        ExecutionModel::RayGenerationKHR => "ray_generation",
        ExecutionModel::IntersectionKHR => "intersection",
        ExecutionModel::AnyHitKHR => "any_hit",
        ExecutionModel::ClosestHitKHR => "closest_hit",
        ExecutionModel::MissKHR => "miss",
        ExecutionModel::CallableKHR => "callable",
        _ => "other",
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(it) => it.fmt(f),
            Self::Sint(it) => it.fmt(f),
            Self::Uint(it) => it.fmt(f),
            Self::F32(it) => write!(f, "{it:?}"),
            Self::F64(it) => write!(f, "{it:?}"),
        }
    }
}

/// How the IR's own types go into JSON: by name.
#[cfg(feature = "serde")]
pub(crate) mod json {
    use std::fmt::Display;

    use ir_core::ExecutionModel;
    use serde::Serializer;

    pub(crate) fn named<S: Serializer>(it: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(it)
    }

    pub(crate) fn optional<S: Serializer>(
        it: &Option<impl Display>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        match it {
            Some(it) => to.serialize_some(&it.to_string()),
            None => to.serialize_none(),
        }
    }

    pub(super) fn stage<S: Serializer>(stage: &ExecutionModel, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(super::stage_name(*stage))
    }
}
