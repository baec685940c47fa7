//! What a job binds, by Vulkan's own numbers.

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use ir_exec::{AddressMode, BorderColor, Filter, Format, ImageKind, ImageLayout, Sampler};
use serde::{Deserialize, Serialize};

/// Where one of a job's buffers is bound, and as what. Slots at one place are an array.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub(super) set: u32,
    pub(super) binding: u32,
    descriptor_type: i32,
    pub(super) texture: Option<Texture>,
}

impl Slot {
    /// A uniform or storage buffer.
    pub(crate) fn buffer((set, binding): (u32, u32), kind: vk::DescriptorType) -> Self {
        Self {
            set,
            binding,
            descriptor_type: kind.as_raw(),
            texture: None,
        }
    }

    /// An image, a texel buffer or a sampler. The job's buffer holds the texels.
    pub(crate) fn texture(
        place: (u32, u32),
        kind: vk::DescriptorType,
        layout: ImageLayout,
        sampler: Sampler,
    ) -> Result<Self> {
        let usage = match kind {
            vk::DescriptorType::STORAGE_IMAGE => vk::ImageUsageFlags::STORAGE,
            vk::DescriptorType::INPUT_ATTACHMENT => vk::ImageUsageFlags::INPUT_ATTACHMENT,
            _ => vk::ImageUsageFlags::SAMPLED,
        };
        Ok(Self {
            texture: Some(Texture::new(layout, usage, sampler)?),
            ..Self::buffer(place, kind)
        })
    }

    pub(super) fn kind(&self) -> vk::DescriptorType {
        vk::DescriptorType::from_raw(self.descriptor_type)
    }
}

/// An image and its sampler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Texture {
    pub(super) view_type: i32,
    pub(super) format: i32,
    pub(super) usage: u32,
    pub(super) size: [u32; 3],
    pub(super) layers: u32,
    /// The first byte of each level, and then the end.
    pub(super) level_offsets: Vec<u64>,
    /// The three filters, the address mode, the border and the comparison.
    pub(super) sampler: [i32; 6],
    /// The bias of the level of detail, and its least and greatest values.
    pub(super) lod: [f32; 3],
}

impl Texture {
    pub(crate) fn new(
        layout: ImageLayout,
        usage: vk::ImageUsageFlags,
        sampler: Sampler,
    ) -> Result<Self> {
        use vk::{ImageViewType as View, SamplerAddressMode as Mode};
        ensure!(
            layout.samples() == 1,
            "the runner has no multisampled images"
        );
        let view_type = match layout.kind() {
            ImageKind::D1 | ImageKind::Buffer => View::TYPE_1D,
            ImageKind::D1Array => View::TYPE_1D_ARRAY,
            ImageKind::D2 => View::TYPE_2D,
            ImageKind::D2Array => View::TYPE_2D_ARRAY,
            ImageKind::D3 => View::TYPE_3D,
            ImageKind::Cube => View::CUBE,
            ImageKind::CubeArray => View::CUBE_ARRAY,
            other => bail!("the runner has no {other} images"),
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
        Ok(Self {
            view_type: view_type.as_raw(),
            format: vulkan_format(layout.format())?.as_raw(),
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
}

fn vulkan_format(format: Format) -> Result<vk::Format> {
    macro_rules! pairs {
        ($($ours:ident $theirs:ident,)*) => { [$((Format::$ours, vk::Format::$theirs)),*] };
    }
    let pairs = pairs! {
        R8_UNORM R8_UNORM, RG8_UNORM R8G8_UNORM, RGBA8_UNORM R8G8B8A8_UNORM,
        R8_SNORM R8_SNORM, RG8_SNORM R8G8_SNORM, RGBA8_SNORM R8G8B8A8_SNORM,
        R8_UINT R8_UINT, RG8_UINT R8G8_UINT, RGBA8_UINT R8G8B8A8_UINT,
        R8_SINT R8_SINT, RG8_SINT R8G8_SINT, RGBA8_SINT R8G8B8A8_SINT,
        R16_UNORM R16_UNORM, RG16_UNORM R16G16_UNORM, RGBA16_UNORM R16G16B16A16_UNORM,
        R16_SNORM R16_SNORM, RG16_SNORM R16G16_SNORM, RGBA16_SNORM R16G16B16A16_SNORM,
        R16_UINT R16_UINT, RG16_UINT R16G16_UINT, RGBA16_UINT R16G16B16A16_UINT,
        R16_SINT R16_SINT, RG16_SINT R16G16_SINT, RGBA16_SINT R16G16B16A16_SINT,
        R16_FLOAT R16_SFLOAT, RG16_FLOAT R16G16_SFLOAT, RGBA16_FLOAT R16G16B16A16_SFLOAT,
        R32_UINT R32_UINT, RG32_UINT R32G32_UINT, RGBA32_UINT R32G32B32A32_UINT,
        R32_SINT R32_SINT, RG32_SINT R32G32_SINT, RGBA32_SINT R32G32B32A32_SINT,
        R32_FLOAT R32_SFLOAT, RG32_FLOAT R32G32_SFLOAT, RGBA32_FLOAT R32G32B32A32_SFLOAT,
        RGBA8_SRGB R8G8B8A8_SRGB, BGRA8_UNORM B8G8R8A8_UNORM, D32_FLOAT D32_SFLOAT,
        RGB10A2_UNORM A2B10G10R10_UNORM_PACK32, RGB10A2_UINT A2B10G10R10_UINT_PACK32,
        RG11B10_FLOAT B10G11R11_UFLOAT_PACK32,
    };
    let pair = pairs.into_iter().find(|it| it.0 == format);
    Ok(pair
        .with_context(|| format!("the runner has no format {format}"))?
        .1)
}
