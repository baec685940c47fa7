//! Samplers, as Vulkan has them.

/// How neighbouring texels, or neighbouring levels, make one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest alone.
    Nearest,
    /// A mix of those around. An integer image takes the nearest all the same.
    #[default]
    Linear,
}

/// What lies outside an image. A cube has none of these: its faces join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// The image again.
    Repeat,
    /// The image again, turned over each time.
    MirroredRepeat,
    /// The nearest texel.
    #[default]
    ClampToEdge,
    /// The [`BorderColor`].
    ClampToBorder,
    /// One mirror image before the start, and past that the nearest texel.
    MirrorClampToEdge,
}

/// The value outside an image, for [`AddressMode::ClampToBorder`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BorderColor {
    /// 0, 0, 0, 0
    #[default]
    TransparentBlack,
    /// 0, 0, 0, 1
    OpaqueBlack,
    /// 1, 1, 1, 1
    OpaqueWhite,
}

/// How the shader's depth must stand to the texel's, for a comparison to give 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Compare {
    Never,
    Less,
    Equal,
    #[default]
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

/// How an image is sampled. By default all filters are linear, and coordinates clamp to the edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter where a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter where it is smaller.
    pub minify: Filter,
    /// The filter between levels.
    pub mipmap: Filter,
    /// The mode on each axis.
    pub address: [AddressMode; 3],
    /// The colour of the border.
    pub border: BorderColor,
    /// The test of the instructions that compare with a depth.
    pub compare: Compare,
    /// What is added to the level of detail.
    pub lod_bias: f32,
    /// The least level of detail.
    pub min_lod: f32,
    /// The greatest level of detail.
    pub max_lod: f32,
}

impl Sampler {
    pub(crate) const DEFAULT: Self = Self {
        magnify: Filter::Linear,
        minify: Filter::Linear,
        mipmap: Filter::Linear,
        address: [AddressMode::ClampToEdge; 3],
        border: BorderColor::TransparentBlack,
        compare: Compare::LessOrEqual,
        lod_bias: 0.0,
        min_lod: 0.0,
        max_lod: 1000.0,
    };

    /// A sampler with one filter for all three uses, and one mode for all axes.
    pub fn new(filter: Filter, address: AddressMode) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mipmap: filter,
            address: [address; 3],
            ..Self::DEFAULT
        }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::DEFAULT
    }
}
