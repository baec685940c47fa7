//! PNG files, as images.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use image::codecs::png::{PngDecoder, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, Limits};
use ir_exec::{Format, Image, ImageKind, ImageLayout, limits};

use crate::failure::{Failure, Result};
use crate::output::Contents;

/// How many rows are converted at a time. A whole picture of floats could take gigabytes.
const BAND: u32 = 16;

/// `WxH`
pub(super) fn size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let parse = || {
        let (width, height) = text.split_once(['x', 'X'])?;
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
            .filter(|it| !it.contains(&0))
    };
    parse().ok_or("give a width and a height of at least 1, as in `640x480`")
}

/// The layers of one image. Sizes are checked before any pixel is decoded.
pub(super) fn read_layers(paths: &[&str]) -> Result<Vec<DynamicImage>> {
    let (mut layers, mut total) = (Vec::<DynamicImage>::new(), 0);
    for path in paths.iter().map(Path::new) {
        let file = File::open(path).map_err(|it| Failure::in_file(path, it))?;
        // These limits are for the decoder's own memory, and not for the pixels.
        let decoder = PngDecoder::with_limits(BufReader::new(file), Limits::default());
        let decoder = decoder.map_err(|it| Failure::in_file(path, it))?;
        let (width, height) = decoder.dimensions();
        total += decoder.total_bytes().min(u32::MAX.into());
        let fault = match layers.first() {
            _ if width.max(height) > limits::IMAGE_SIDE => {
                format!(
                    "is past the limit of {} texels along a side",
                    limits::IMAGE_SIDE
                )
            }
            _ if total > limits::RESOURCE_BYTES as u64 => {
                format!(
                    "is past the limit of {} bytes in an image",
                    limits::RESOURCE_BYTES
                )
            }
            Some(first) if (first.width(), first.height()) != (width, height) => {
                format!(
                    "is not the {}x{} of the first layer",
                    first.width(),
                    first.height()
                )
            }
            _ => {
                let picture = DynamicImage::from_decoder(decoder);
                layers.push(picture.map_err(|it| Failure::in_file(path, it))?);
                continue;
            }
        };
        return Err(Failure::in_file(
            path,
            format_args!("a picture of {width}x{height} {fault}"),
        ));
    }
    Ok(layers)
}

pub(super) fn has_16_bits(picture: &DynamicImage) -> bool {
    picture.color().bytes_per_pixel() > picture.color().channel_count()
}

/// An image with these pictures as its layers, faces or slices, with no colour conversion. An
/// integer is from 0 to 255.
pub(super) fn to_image(
    layout: ImageLayout,
    pictures: Vec<DynamicImage>,
) -> std::result::Result<Image, ir_exec::Error> {
    let zeros = Image::new(layout)?;
    if pictures.is_empty() {
        return Ok(zeros);
    }
    let mut bytes = Vec::new();
    for picture in pictures {
        if layout.format() != Format::RGBA8_UNORM || has_16_bits(&picture) {
            convert(&picture, layout.format(), &mut bytes)?;
        } else if bytes.is_empty() {
            bytes = picture.into_rgba8().into_raw();
        } else {
            bytes.extend(picture.into_rgba8().as_raw());
        }
    }
    bytes.resize(zeros.bytes().len(), 0);
    let mut image = Image::from_bytes(layout, bytes)?;
    image.generate_mipmaps();
    Ok(image)
}

/// Appends the picture's pixels to `bytes`.
fn convert(
    picture: &DynamicImage,
    format: Format,
    bytes: &mut Vec<u8>,
) -> std::result::Result<(), ir_exec::Error> {
    let component = |it: f32| match format.is_integer() {
        true => (f64::from(it) * 255.0).round(),
        false => it.into(),
    };
    for top in (0..picture.height()).step_by(BAND as usize) {
        let band = picture
            .crop_imm(0, top, picture.width(), BAND)
            .into_rgba32f();
        let size = [band.width(), band.height(), 1];
        let mut texels = Image::new(ImageLayout::new(ImageKind::D2, format, size))?;
        let (pixels, _) = band.as_chunks::<4>();
        texels.fill(|index| pixels[index].map(component));
        bytes.extend(texels.bytes());
    }
    Ok(())
}

/// The first level as RGBA8, with its layers or slices one below the other.
pub(super) fn encode(image: &Image) -> Contents<'_> {
    let layout = image.layout();
    let ([width, height, depth], format) = (layout.size(), layout.format());
    let height = height * depth * layout.layers();
    let count = width as usize * height as usize;
    let scale = if format.is_integer() { 1.0 } else { 255.0 };
    Box::new(move |out| {
        let converted: Vec<u8>;
        let pixels = if format == Format::RGBA8_UNORM {
            &image.bytes()[..4 * count]
        } else {
            let components = image.texels().take(count).flatten();
            converted = components.map(|it| (it * scale).round() as u8).collect();
            &converted
        };
        let written =
            PngEncoder::new(out).write_image(pixels, width, height, ExtendedColorType::Rgba8);
        written.map_err(|error| match error {
            image::ImageError::IoError(error) => error,
            other => io::Error::other(other),
        })
    })
}
