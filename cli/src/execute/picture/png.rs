//! PNG files, of 8 or 16 bits.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor};
use std::path::Path;

use image::codecs::png::{PngDecoder, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, Limits};
use ir_data::{NumberType, Pixels};
use ir_exec::{Format, Image};

use super::{Decoded, Room, first_level, pixels, stacked_size};
use crate::output::Contents;

/// The bits of a component.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::execute) enum Depth {
    Eight,
    Sixteen,
}

impl Depth {
    /// That of a file, if it is a PNG. A pipe is not opened, since it can be read only once.
    pub(in crate::execute) fn of_file(path: &Path) -> Option<Self> {
        let file = File::open(Some(path).filter(|it| it.is_file())?).ok()?;
        Some(Self::of(&PngDecoder::new(BufReader::new(file)).ok()?))
    }

    fn of(decoder: &impl ImageDecoder) -> Self {
        match decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count() {
            true => Self::Sixteen,
            false => Self::Eight,
        }
    }

    /// Sixteen where eight would lose some of a fixed range, or of the integers that are there.
    fn suiting(image: &Image) -> Self {
        let format = image.layout().format();
        let is_deep = format.component_bits()[0] > 8
            && !format.is_float()
            && (!format.is_integer() || first_level(image).flatten().any(|it| it > 255.0));
        if is_deep { Self::Sixteen } else { Self::Eight }
    }

    fn number_type(self) -> NumberType {
        match self {
            Self::Eight => NumberType::U8,
            Self::Sixteen => NumberType::U16,
        }
    }

    fn greatest(self) -> f64 {
        self.number_type().nearest(f64::MAX).to_f64()
    }
}

pub(super) fn decode(file: &[u8], room: &mut Room) -> Decoded {
    // These limits are for the decoder's own memory, and not for the pixels.
    let decoder = PngDecoder::with_limits(Cursor::new(file), Limits::default());
    let decoder = decoder.map_err(|it| it.to_string())?;
    let ((width, height), depth) = (decoder.dimensions(), Depth::of(&decoder));
    room.take(
        [width.into(), height.into()],
        4 * depth.number_type().bytes() as u64,
    )?;
    let picture = DynamicImage::from_decoder(decoder).map_err(|it| it.to_string())?;
    match depth {
        Depth::Sixteen if !room.is_for_bytes => {
            pixels(NumberType::U16, picture.into_rgba16().into())
        }
        _ => pixels(NumberType::U8, picture.into_rgba8().into()),
    }
}

/// The first level as RGBA, with its layers or slices one below the other.
pub(in crate::execute) fn encode(image: &Image, depth: Option<Depth>) -> Contents<'_> {
    Box::new(move |out| {
        let ([width, height], depth) = (
            stacked_size(image),
            depth.unwrap_or_else(|| Depth::suiting(image)),
        );
        let color = match depth {
            Depth::Eight => ExtendedColorType::Rgba8,
            Depth::Sixteen => ExtendedColorType::Rgba16,
        };
        let written = PngEncoder::new(out).write_image(&codes(image, depth), width, height, color);
        written.map_err(|error| match error {
            image::ImageError::IoError(error) => error,
            other => io::Error::other(other),
        })
    })
}

/// What a PNG of the image would give back.
pub(in crate::execute) fn png_pixels(
    image: &Image,
    depth: Depth,
) -> Result<Pixels, ir_data::Error> {
    Pixels::rgba(
        depth.number_type(),
        stacked_size(image),
        codes(image, depth).into(),
    )
}

/// Whether the image has a number outside the range of a PNG.
pub(in crate::execute) fn is_clamped_in_png(image: &Image) -> bool {
    let format = image.layout().format();
    let most = if format.is_integer() {
        Depth::Sixteen.greatest()
    } else {
        1.0
    };
    (format.is_float() || format.is_integer() || format.is_signed_fixed())
        && first_level(image)
            .flatten()
            .any(|it| !(0.0..=most).contains(&it))
}

fn codes(image: &Image, depth: Depth) -> Cow<'_, [u8]> {
    let layout = image.layout();
    if layout.format() == Format::RGBA8_UNORM && depth == Depth::Eight {
        return image.bytes()[layout.level_range(0)].into();
    }
    let scale = if layout.format().is_integer() {
        1.0
    } else {
        depth.greatest()
    };
    let scaled = first_level(image).flatten().map(|it| (it * scale).round());
    match depth {
        Depth::Eight => scaled.map(|it| it as u8).collect(),
        Depth::Sixteen => scaled.flat_map(|it| (it as u16).to_ne_bytes()).collect(),
    }
}
