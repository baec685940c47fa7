//! The parts of a report that are WebGPU's own descriptors. As JSON, its calls take them unchanged.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::{Access, Binding, EntryPoint, Stage};

/// Each limit that a shader can pass, with the value that every device has.
const DEFAULT_LIMITS: [(&str, u64); 19] = [
    ("maxBindGroups", 4),
    ("maxBindingsPerBindGroup", 1000),
    ("maxBufferSize", 1 << 28),
    ("maxColorAttachments", 8),
    ("maxComputeInvocationsPerWorkgroup", 256),
    ("maxComputeWorkgroupSizeX", 256),
    ("maxComputeWorkgroupSizeY", 256),
    ("maxComputeWorkgroupSizeZ", 64),
    ("maxComputeWorkgroupStorageSize", 1 << 14),
    ("maxImmediateSize", 64),
    ("maxInterStageShaderVariables", 16),
    ("maxSampledTexturesPerShaderStage", 16),
    ("maxSamplersPerShaderStage", 16),
    ("maxStorageBufferBindingSize", 1 << 27),
    ("maxStorageBuffersPerShaderStage", 8),
    ("maxStorageTexturesPerShaderStage", 4),
    ("maxUniformBufferBindingSize", 1 << 16),
    ("maxUniformBuffersPerShaderStage", 12),
    ("maxVertexAttributes", 16),
];

parts! {
    /// What `requestDevice` must ask for.
    #[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
    pub struct DeviceDescriptor {
        /// The optional features, such as `shader-f16`.
        pub required_features: BTreeSet<String>,
        /// The limits that must be above their defaults, and no others.
        pub required_limits: BTreeMap<String, u64>,
    }

    /// All that `createPipelineLayout` needs.
    pub struct PipelineLayout {
        /// The groups that have entries, in order. Any between them are empty.
        pub groups: Vec<GroupLayout>,
        /// Its `immediateSize`.
        pub immediate_size: u64,
        /// The bindings at which the entry points want things that no one entry allows. They have
        /// no entry, so the layout serves only the entry points that do not use them.
        pub conflicts: Vec<Binding>,
        /// The limits that the layout itself needs above their defaults.
        pub limits: BTreeMap<String, u64>,
    }

    /// What `createBindGroupLayout` takes.
    pub struct GroupLayout {
        /// Its place among the pipeline's groups.
        pub group: u32,
        /// Its entries, by binding.
        pub entries: Vec<LayoutEntry>,
    }

    /// A `GPUBindGroupLayoutEntry`.
    pub struct LayoutEntry {
        /// The binding in its group.
        pub binding: u32,
        /// The bits of `GPUShaderStage`: 1 for vertex, 2 for fragment and 4 for compute.
        pub visibility: u32,
        /// What is bound there.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub ty: BindingType,
    }
}

/// The member of a layout entry that says what is bound.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum BindingType {
    /// A buffer.
    Buffer(BufferLayout),
    /// A sampler.
    Sampler(SamplerLayout),
    /// A texture that is sampled or loaded from.
    Texture(TextureLayout),
    /// A storage texture.
    StorageTexture(StorageTextureLayout),
    /// A frame of video.
    ExternalTexture(ExternalTextureLayout),
}

impl Default for BindingType {
    fn default() -> Self {
        Self::Buffer(BufferLayout::default())
    }
}

parts! {
    /// A `GPUBufferBindingLayout`.
    #[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
    pub struct BufferLayout {
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: BufferType,
        /// The bytes of the shader's type, with one element in an array that has no length.
        pub min_binding_size: u64,
    }

    /// A `GPUSamplerBindingLayout`.
    pub struct SamplerLayout {
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: SamplerType,
    }

    /// A `GPUTextureBindingLayout`.
    #[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
    pub struct TextureLayout {
        /// What its texels are read as.
        pub sample_type: SampleType,
        /// The shape of the view.
        pub view_dimension: ViewDimension,
        /// Whether it has several samples.
        pub multisampled: bool,
    }

    /// A `GPUExternalTextureBindingLayout`.
    pub struct ExternalTextureLayout {}

    /// A `GPUStorageTextureBindingLayout`.
    #[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
    pub struct StorageTextureLayout {
        /// What the shader may do with it.
        pub access: Access,
        /// The format of the view, such as `rgba8unorm`.
        pub format: String,
        /// The shape of the view.
        pub view_dimension: ViewDimension,
    }
}

words! {
    /// A `GPUBufferBindingType`.
    BufferType {
        /// A uniform buffer.
        #[default]
        Uniform = "uniform",
        /// A storage buffer that may be written.
        Storage = "storage",
        /// One that may not.
        ReadOnlyStorage = "read-only-storage",
    }

    /// A `GPUSamplerBindingType`.
    SamplerType {
        /// It may filter.
        #[default]
        Filtering = "filtering",
        /// It may not, since it samples a texture of depths or integers.
        NonFiltering = "non-filtering",
        /// It compares with a depth.
        Comparison = "comparison",
    }

    /// A `GPUTextureSampleType`.
    SampleType {
        /// Floats that a sampler may filter.
        #[default]
        Float = "float",
        /// Floats that no sampler reads, so that any format of floats will do.
        UnfilterableFloat = "unfilterable-float",
        /// Depths.
        Depth = "depth",
        /// Signed integers.
        Sint = "sint",
        /// Unsigned integers.
        Uint = "uint",
    }

    /// A `GPUTextureViewDimension`.
    ViewDimension {
        /// A row.
        D1 = "1d",
        /// A picture.
        #[default]
        D2 = "2d",
        /// Layers of pictures.
        D2Array = "2d-array",
        /// Six faces.
        Cube = "cube",
        /// Layers of cubes.
        CubeArray = "cube-array",
        /// A volume.
        D3 = "3d",
    }
}

impl DeviceDescriptor {
    /// Asks for all that `other` does too.
    pub fn include(&mut self, other: &Self) {
        (self.required_features).extend(other.required_features.iter().cloned());
        for (name, &value) in &other.required_limits {
            let known = self.required_limits.entry(name.clone()).or_default();
            *known = value.max(*known);
        }
    }

    /// Asks for at least `value` of a limit, if the default is less.
    #[doc(hidden)]
    pub fn need(&mut self, limit: &str, value: u64) {
        let default = DEFAULT_LIMITS.iter().find(|it| it.0 == limit);
        if value > default.expect("the limit is in the table").1 {
            let known = self.required_limits.entry(limit.into()).or_default();
            *known = value.max(*known);
        }
    }
}

/// The bit of a stage in [`LayoutEntry::visibility`].
#[doc(hidden)]
pub fn visibility_of(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex => 1,
        Stage::Fragment => 2,
        Stage::Compute => 4,
    }
}

impl LayoutEntry {
    /// Makes it serve `other` as well, and says whether one entry can.
    fn widen(&mut self, other: &Self) -> bool {
        use BindingType::{Buffer, Sampler, StorageTexture, Texture};
        self.visibility |= other.visibility;
        match (&mut self.ty, &other.ty) {
            (Buffer(a), Buffer(b)) => {
                a.min_binding_size = a.min_binding_size.max(b.min_binding_size);
                a.ty == b.ty
            }
            (Sampler(a), Sampler(b)) => {
                let compares = [a.ty, b.ty].map(|it| it == SamplerType::Comparison);
                if b.ty == SamplerType::NonFiltering {
                    a.ty = b.ty;
                }
                compares[0] == compares[1]
            }
            (Texture(a), Texture(b)) => {
                let mut b = b.clone();
                let types = [a.sample_type, b.sample_type];
                if types.contains(&SampleType::Float)
                    && types.contains(&SampleType::UnfilterableFloat)
                {
                    (a.sample_type, b.sample_type) = (SampleType::Float, SampleType::Float);
                }
                *a == b
            }
            (StorageTexture(a), StorageTexture(b)) => {
                let mut b = b.clone();
                // A shader that only writes may be given a texture for both.
                if ![a.access, b.access].contains(&Access::ReadOnly) {
                    a.access = a.access.or(b.access);
                    b.access = a.access;
                }
                *a == b
            }
            (a, b) => a == b,
        }
    }

    /// The limits that it counts against, and how much.
    fn counted_by(&self) -> &'static [(&'static str, u64)] {
        const UNIFORMS: &str = "maxUniformBuffersPerShaderStage";
        const SAMPLERS: &str = "maxSamplersPerShaderStage";
        const TEXTURES: &str = "maxSampledTexturesPerShaderStage";
        match &self.ty {
            BindingType::Buffer(it) if it.ty == BufferType::Uniform => &[(UNIFORMS, 1)],
            BindingType::Buffer(_) => &[("maxStorageBuffersPerShaderStage", 1)],
            BindingType::Sampler(_) => &[(SAMPLERS, 1)],
            BindingType::Texture(_) => &[(TEXTURES, 1)],
            BindingType::StorageTexture(_) => &[("maxStorageTexturesPerShaderStage", 1)],
            BindingType::ExternalTexture(_) => &[(TEXTURES, 4), (SAMPLERS, 1), (UNIFORMS, 1)],
        }
    }
}

impl PipelineLayout {
    /// One layout for several entry points, such as the stages of a pipeline. They may come from
    /// the reports of different modules.
    pub fn shared_by<'a>(entry_points: impl IntoIterator<Item = &'a EntryPoint>) -> Self {
        let mut layout = Self::default();
        let (mut entries, mut conflicts) = (BTreeMap::new(), BTreeSet::new());
        for entry_point in entry_points {
            layout.immediate_size = layout.immediate_size.max(entry_point.immediate_size);
            for resource in &entry_point.resources {
                match (entries.entry(resource.to), &resource.layout) {
                    (Entry::Vacant(free), Some(own)) => _ = free.insert(own.clone()),
                    (Entry::Occupied(mut known), Some(own)) => {
                        conflicts.extend((!known.get_mut().widen(own)).then_some(resource.to));
                    }
                    (_, None) => {}
                }
            }
        }
        entries.retain(|at, _| !conflicts.contains(at));
        for (Binding { group, .. }, entry) in entries {
            match layout.groups.last_mut().filter(|it| it.group == group) {
                Some(last) => last.entries.push(entry),
                None => layout.groups.push(GroupLayout {
                    group,
                    entries: vec![entry],
                }),
            }
        }
        layout.conflicts = Vec::from_iter(conflicts);
        layout.limits = layout.needs().required_limits;
        layout
    }

    fn needs(&self) -> DeviceDescriptor {
        let mut device = DeviceDescriptor::default();
        device.need("maxImmediateSize", self.immediate_size);
        let mut counts = BTreeMap::<_, u64>::new();
        for GroupLayout { group, entries } in &self.groups {
            device.need("maxBindGroups", u64::from(*group) + 1);
            for entry in entries {
                device.need("maxBindingsPerBindGroup", u64::from(entry.binding) + 1);
                if let BindingType::Buffer(buffer) = &entry.ty {
                    let limit = match buffer.ty {
                        BufferType::Uniform => "maxUniformBufferBindingSize",
                        _ => "maxStorageBufferBindingSize",
                    };
                    device.need(limit, buffer.min_binding_size);
                    device.need("maxBufferSize", buffer.min_binding_size);
                }
                let stages = [Stage::Vertex, Stage::Fragment, Stage::Compute].map(visibility_of);
                for stage in stages.into_iter().filter(|it| entry.visibility & it != 0) {
                    for &(limit, count) in entry.counted_by() {
                        *counts.entry((limit, stage)).or_default() += count;
                    }
                }
            }
        }
        for ((limit, _), count) in counts {
            device.need(limit, count);
        }
        device
    }
}
