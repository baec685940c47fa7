//! Images, their formats, and samplers.

mod format;
mod sampler;

use std::fmt;
use std::ops::Range;

use ir_core::Dim;

pub use self::format::Format;
pub(crate) use self::format::{Encoding, Field, LINEAR_FROM_SRGB};
pub use self::sampler::{AddressMode, BorderColor, Compare, Filter, Sampler};
use crate::error::{Error, ErrorKind, within};
use crate::limits;

/// The shape of an image, as a shader sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageKind {
    /// One row.
    D1,
    /// Layers of one row.
    D1Array,
    /// A picture. A subpass input is one too.
    D2,
    /// Layers of pictures.
    D2Array,
    /// A volume.
    D3,
    /// Six square layers: +X, -X, +Y, -Y, +Z and -Z.
    Cube,
    /// Six layers for each cube.
    CubeArray,
    /// A texel buffer, which is one row of any length.
    Buffer,
}

impl ImageKind {
    /// The kind for the operands of `OpTypeImage`.
    pub fn from_spirv(dim: Dim, arrayed: bool) -> Option<Self> {
        Some(match (dim, arrayed) {
            (Dim::Dim1D, false) => Self::D1,
            (Dim::Dim1D, true) => Self::D1Array,
            (Dim::Dim2D | Dim::SubpassData, false) => Self::D2,
            (Dim::Dim2D | Dim::SubpassData, true) => Self::D2Array,
            (Dim::Dim3D, false) => Self::D3,
            (Dim::Cube, false) => Self::Cube,
            (Dim::Cube, true) => Self::CubeArray,
            (Dim::Buffer, false) => Self::Buffer,
            _ => return None,
        })
    }

    /// How many axes a layer has.
    pub fn dimensions(self) -> usize {
        match self {
            Self::D1 | Self::D1Array | Self::Buffer => 1,
            Self::D2 | Self::D2Array | Self::Cube | Self::CubeArray => 2,
            Self::D3 => 3,
        }
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }
}

impl fmt::Display for ImageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::D1 => "1D",
            Self::D1Array => "1D array",
            Self::D2 => "2D",
            Self::D2Array => "2D array",
            Self::D3 => "3D",
            Self::Cube => "cube",
            Self::CubeArray => "cube array",
            Self::Buffer => "buffer",
        })
    }
}

/// All of an image but its texels.
///
/// Texels are packed with no padding: by level, then layer, `z`, `y`, `x` and sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageLayout {
    kind: ImageKind,
    format: Format,
    size: [u32; 3],
    layers: u32,
    levels: u32,
    samples: u32,
}

impl ImageLayout {
    /// One level and one sample, and one layer or cube. A size that the kind lacks must be 1.
    pub fn new(kind: ImageKind, format: Format, size: [u32; 3]) -> Self {
        let layers = if kind.is_cube() { 6 } else { 1 };
        Self {
            kind,
            format,
            size,
            layers,
            levels: 1,
            samples: 1,
        }
    }

    /// Sets the number of layers, which for cubes counts each face.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the number of mipmap levels, or as many of them as the size allows.
    #[must_use]
    pub fn with_levels(self, levels: u32) -> Self {
        let longest = self.size.into_iter().fold(1, u32::max);
        Self {
            levels: levels.min(longest.ilog2() + 1),
            ..self
        }
    }

    /// Sets the number of samples for each texel.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Its kind.
    pub fn kind(self) -> ImageKind {
        self.kind
    }

    /// Its format.
    pub fn format(self) -> Format {
        self.format
    }

    /// The width, height and depth of its first level.
    pub fn size(self) -> [u32; 3] {
        self.size
    }

    /// How many layers it has.
    pub fn layers(self) -> u32 {
        self.layers
    }

    /// How many mipmap levels it has.
    pub fn levels(self) -> u32 {
        self.levels
    }

    /// How many samples each texel has.
    pub fn samples(self) -> u32 {
        self.samples
    }

    /// The width, height and depth of a level.
    #[inline]
    pub fn level_size(self, level: u32) -> [u32; 3] {
        self.size.map(|side| side.unbounded_shr(level).max(1))
    }

    /// How many texels come before a level, counting each sample.
    #[inline]
    pub(crate) fn texels_before(self, level: u32) -> u64 {
        let texels = |level| {
            let factors = self
                .level_size(level)
                .into_iter()
                .chain([self.layers, self.samples]);
            factors.map(u64::from).fold(1, u64::saturating_mul)
        };
        (0..level.min(self.levels))
            .map(texels)
            .fold(0, u64::saturating_add)
    }

    /// Where a level lies among the image's bytes.
    pub fn level_range(self, level: u32) -> Range<usize> {
        let before = |level| {
            self.texels_before(level)
                .saturating_mul(self.format.bytes() as u64)
        };
        let before = |level| usize::try_from(before(level)).unwrap_or(usize::MAX);
        before(level)..before(level.saturating_add(1))
    }

    /// The number of its bytes, if it is an image that can exist.
    fn checked_len(self) -> Result<usize, Error> {
        let Self {
            kind,
            size,
            layers,
            levels,
            samples,
            ..
        } = self;
        let fault = match kind {
            _ if size.contains(&0) || [layers, levels, samples].contains(&0) => "cannot be empty",
            _ if size[kind.dimensions()..].iter().any(|&it| it != 1) => {
                "has a size on an axis that it lacks"
            }
            _ if kind.is_cube() && (size[0] != size[1] || layers % 6 != 0) => {
                "needs square faces, six to a cube"
            }
            ImageKind::D1 | ImageKind::D2 | ImageKind::D3 | ImageKind::Buffer if layers > 1 => {
                "has one layer"
            }
            ImageKind::Cube if layers > 6 => "has six layers",
            ImageKind::D2 | ImageKind::D2Array if samples > 1 && levels == 1 => "",
            _ if samples > 1 => "with several samples must be 2D, and have one level",
            _ => "",
        };
        if !fault.is_empty() {
            return Err(ErrorKind::BadArgument.because(format_args!("a {kind} image {fault}")));
        } else if kind.dimensions() > 1 {
            within(
                size.into_iter().fold(0, u32::max).into(),
                limits::IMAGE_SIDE,
                "texels along a side",
            )?;
        }
        let len = self.level_range(levels).start;
        within(len as u64, limits::RESOURCE_BYTES, "bytes in an image").map(|()| len)
    }
}

/// An image and its texels.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    layout: ImageLayout,
    bytes: Vec<u8>,
}

impl Image {
    /// An image of zeros.
    ///
    /// # Errors
    ///
    /// If no image can have the layout, or it passes a limit.
    pub fn new(layout: ImageLayout) -> Result<Self, Error> {
        Ok(Self {
            layout,
            bytes: vec![0; layout.checked_len()?],
        })
    }

    /// An image of these little-endian texels.
    ///
    /// # Errors
    ///
    /// As for [`Image::new`], and if the layout needs another number of bytes.
    pub fn from_bytes(layout: ImageLayout, bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let (needed, bytes) = (layout.checked_len()?, bytes.into());
        if bytes.len() != needed {
            let message = format!("the image takes {needed} bytes, not {}", bytes.len());
            return Err(ErrorKind::BadArgument.because(message));
        }
        Ok(Self { layout, bytes })
    }

    /// A row of texels, such as a vertex attribute or a texel buffer.
    ///
    /// # Errors
    ///
    /// As for [`Image::from_bytes`].
    pub fn row<T: bytemuck::Pod>(format: Format, texels: &[T]) -> Result<Self, Error> {
        let bytes: &[u8] = bytemuck::cast_slice(texels);
        let count = u32::try_from(bytes.len() / format.bytes()).unwrap_or(u32::MAX);
        Self::from_bytes(
            ImageLayout::new(ImageKind::Buffer, format, [count, 1, 1]),
            bytes,
        )
    }

    /// Its layout.
    pub fn layout(&self) -> ImageLayout {
        self.layout
    }

    /// Its texels.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its texels, to change.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// The components of each texel, as numbers.
    pub fn texels(&self) -> impl ExactSizeIterator<Item = [f64; 4]> + '_ {
        let format = self.layout.format;
        self.bytes
            .chunks_exact(format.bytes())
            .map(move |it| format.to_numbers(it))
    }

    /// Sets each texel from its number, counted as the bytes lie.
    pub fn fill(&mut self, mut texel: impl FnMut(usize) -> [f64; 4]) {
        let format = self.layout.format;
        for (index, bytes) in self.bytes.chunks_exact_mut(format.bytes()).enumerate() {
            format.write_numbers(texel(index), bytes);
        }
    }

    /// Makes each level after the first from the one before, by averaging.
    pub fn generate_mipmaps(&mut self) {
        let (layout, bytes) = (self.layout, self.layout.format.bytes());
        for level in 1..layout.levels {
            let (finer, coarser) = self.bytes.split_at_mut(layout.level_range(level).start);
            let finer = &finer[layout.level_range(level - 1).start..];
            let [from, to] =
                [level - 1, level].map(|it| layout.level_size(it).map(|it| it as usize));
            let texels = coarser[..layout.level_range(level).len()].chunks_exact_mut(bytes);
            for (index, texel) in texels.enumerate() {
                let at = [
                    index % to[0],
                    index / to[0] % to[1],
                    index / to[0] / to[1] % to[2],
                ];
                let (layer, corners) = (
                    index / to.iter().product::<usize>(),
                    1 << layout.kind.dimensions(),
                );
                let mut sum = [0.0; 4];
                for corner in 0..corners {
                    let [x, y, z] = [0, 1, 2]
                        .map(|axis| (2 * at[axis] + (corner >> axis & 1)).min(from[axis] - 1));
                    let source = ((layer * from[2] + z) * from[1] + y) * from[0] + x;
                    let numbers = layout.format.to_numbers(&finer[source * bytes..][..bytes]);
                    sum = std::array::from_fn(|at| sum[at] + numbers[at] / corners as f64);
                }
                layout.format.write_numbers(sum, texel);
            }
        }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("layout", &self.layout)
            .finish_non_exhaustive()
    }
}
