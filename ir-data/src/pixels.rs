//! The numbers of a picture or an array, on their way to an image.

use ir_core::ScalarKind;
use ir_exec::{Format, Image, ImageKind, ImageLayout};

use crate::NumberType;
use crate::error::{Error, Result, refuse};
use crate::formats::{holds, stored_type};

/// Texels as a file holds them, before they have the format of an image.
///
/// For an image that is not of integers, an integer of 8 or 16 bits is a fraction of its greatest
/// value. There is no colour conversion.
#[derive(Clone, Debug)]
pub struct Pixels {
    ty: NumberType,
    components: usize,
    /// The width, the height, and the layers or depth.
    size: [u32; 3],
    bytes: Vec<u8>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Its numbers are colours, so an image of narrower integers takes their low bits.
    Picture,
    Array,
    /// Texels with no rows.
    List,
}

impl Pixels {
    /// A picture of four little-endian components for each pixel, row by row from the top.
    ///
    /// # Errors
    ///
    /// If the size needs another number of bytes.
    pub fn rgba(ty: NumberType, [width, height]: [u32; 2], bytes: Vec<u8>) -> Result<Self, Error> {
        let needed = u128::from(width) * u128::from(height) * 4 * ty.bytes() as u128;
        if needed != bytes.len() as u128 {
            refuse!("the picture takes {needed} bytes, not {}", bytes.len());
        }
        Ok(Self {
            ty,
            components: 4,
            size: [width, height, 1],
            bytes,
            origin: Origin::Picture,
        })
    }

    /// Finds the size and the components in an array's shape.
    pub(crate) fn from_array(
        ty: NumberType,
        shape: &[u64],
        bytes: Vec<u8>,
        kind: ImageKind,
        format: Option<Format>,
    ) -> Result<Self> {
        let stored = format.map(|it| it.component_bits().len() as u64);
        let (rank, axes) = match kind {
            ImageKind::D1 | ImageKind::Buffer => (1, "width"),
            ImageKind::D1Array => (2, "layers, width"),
            ImageKind::D2 => (2, "height, width"),
            ImageKind::D3 => (3, "depth, height, width"),
            _ => (3, "layers, height, width"),
        };
        let (sides, components) = match *shape {
            [ref sides @ .., last @ 1..=4] if sides.len() == rank => (sides, last),
            // One layer, of which several files may each hold one.
            [_, _, last @ 1..=4] if rank == 3 && stored != Some(1) => (&shape[..2], last),
            _ if shape.len() == rank || (shape.len(), rank) == (2, 3) => (shape, 1),
            _ => (shape, 0),
        };
        let fits = |stored| components == stored || (components, stored) == (3, 4);
        if components == 0 || !stored.is_none_or(fits) {
            let wanted = stored.map_or("components".into(), |it| it.to_string());
            let shape = Vec::from_iter(shape.iter().map(u64::to_string)).join(", ");
            refuse!("the array has the shape ({shape}), but the image takes ({axes}, {wanted})");
        }
        let mut size = [1; 3];
        for (side, &count) in size.iter_mut().zip(sides.iter().rev()) {
            *side = u32::try_from(count).unwrap_or(u32::MAX);
        }
        Ok(Self {
            ty,
            components: components as usize,
            size,
            bytes,
            origin: Origin::Array,
        })
    }

    /// The width, the height, and the layers or depth.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// Whether they came as a list of texels, which counts as one row until it is given a size.
    pub fn is_list(&self) -> bool {
        self.origin == Origin::List
    }

    /// Whether [`Pixels::with_size`] would take a size.
    pub fn can_have_size(&self, size: [u32; 3]) -> bool {
        let count = |size: [u32; 3]| size.map(u128::from).into_iter().product::<u128>();
        let is_stack = self.size[0] == size[0] && self.size[2] == 1;
        count(size) == count(self.size) && (self.is_list() || is_stack || size == self.size)
    }

    /// Gives a list of texels any size, or takes the rows of a tall picture as several layers.
    ///
    /// # Errors
    ///
    /// If the texels are not so many, or their rows are of another width.
    pub fn with_size(self, size: [u32; 3]) -> Result<Self, Error> {
        if !self.can_have_size(size) {
            let [held, wanted] = [self.size, size].map(|size| match size {
                [width, height, 1] => format!("{width}x{height}"),
                [width, height, depth] => format!("{width}x{height}x{depth}"),
            });
            refuse!("there are {held} texels, and not {wanted}");
        }
        Ok(Self { size, ..self })
    }

    /// A format that loses nothing of them, for a shader that declares only the kind of its numbers.
    pub fn usual_format(&self, kind: ScalarKind) -> Format {
        let stored = match (kind, self.ty) {
            (ScalarKind::Sint, _) => NumberType::I32,
            (ScalarKind::Uint, _) => NumberType::U32,
            (_, ty) if ty.bytes() <= 2 => ty,
            _ => NumberType::F32,
        };
        let is_integer = matches!(kind, ScalarKind::Sint | ScalarKind::Uint);
        let found = Format::ALL.iter().find(|it| {
            it.is_integer() == is_integer
                && stored_type(**it) == Some(stored)
                && it.component_bits().len() == self.components.next_power_of_two()
        });
        found.copied().unwrap_or(Format::RGBA32_FLOAT)
    }

    /// An image of these as its first level, from which any others are made. Several pixels are
    /// its layers or slices in turn.
    ///
    /// # Errors
    ///
    /// If the layout has another number of texels, or its format cannot hold a number.
    pub fn into_image(parts: Vec<Self>, layout: ImageLayout) -> Result<Image, Error> {
        let (len, mut bytes) = (Image::new(layout)?.bytes().len(), Vec::new());
        for part in parts {
            let texels = part.convert(layout.format())?;
            match bytes.is_empty() {
                true => bytes = texels,
                false => bytes.extend(texels),
            }
        }
        if bytes.len() != layout.level_range(0).len() {
            refuse!("the image has another number of texels than are given");
        }
        bytes.resize(len, 0);
        let mut image = Image::from_bytes(layout, bytes)?;
        image.generate_mipmaps();
        Ok(image)
    }

    fn convert(self, format: Format) -> Result<Vec<u8>> {
        const BAND: usize = 4_096;
        let (ty, bits) = (self.ty, format.component_bits());
        if stored_type(format) == Some(ty) && bits.len() == self.components {
            return Ok(self.bytes);
        }
        let one = match ty.is_float() || format.is_integer() {
            true => 1.0,
            false if ty.bytes() <= 2 => ty.nearest(f64::MAX).to_f64(),
            false => refuse!("numbers of type {ty} are neither floats nor colours"),
        };
        let (texel_bytes, mut bytes) = (self.components * ty.bytes(), Vec::new());
        let may_wrap = self.origin == Origin::Picture && ty == NumberType::U8;
        for band in self.bytes.chunks(BAND * texel_bytes) {
            let size = [(band.len() / texel_bytes) as u32, 1, 1];
            let mut row = Image::new(ImageLayout::new(ImageKind::Buffer, format, size))?;
            let mut unfit = None;
            row.fill(|index| {
                let mut texel = [0.0, 0.0, 0.0, 1.0];
                for (at, &bits) in bits.iter().enumerate().take(self.components) {
                    let number = ty.read(&band[index * texel_bytes + at * ty.bytes()..]);
                    texel[at] = number.to_f64() / one;
                    // The least signed integer is -1, as the next one is.
                    if one > 1.0 {
                        texel[at] = texel[at].max(-1.0);
                    }
                    if !may_wrap && !holds(format, bits, texel[at]) {
                        unfit = unfit.or(Some(number));
                    }
                }
                texel
            });
            if let Some(number) = unfit {
                refuse!("an image of {format} cannot hold the number {number}");
            }
            bytes.extend(row.bytes());
        }
        Ok(bytes)
    }
}
