//! PNG files, as images.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader, Limits, Rgba32FImage};
use ir_exec::{Image, ImageKind, ImageLayout, limits};

use crate::failure::{Failure, Result};

/// `WxH`
pub(super) fn size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let parse = || {
        let (width, height) = text.split_once(['x', 'X'])?;
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
            .filter(|it| !it.contains(&0))
    };
    parse().ok_or("give a width and a height of at least 1, as in `640x480`")
}

/// A file's pixels from 0 to 1, with no colour conversion, and whether it has 16 bits for each.
pub(super) fn read(path: &Path) -> Result<(Rgba32FImage, bool)> {
    let file = File::open(path).map_err(|it| Failure::in_file(path, it))?;
    let (mut reader, mut most) = (
        ImageReader::with_format(BufReader::new(file), ImageFormat::Png),
        Limits::default(),
    );
    (most.max_image_width, most.max_image_height) =
        (Some(limits::IMAGE_SIDE), Some(limits::IMAGE_SIDE));
    reader.limits(most);
    let picture = reader.decode().map_err(|it| Failure::in_file(path, it))?;
    let color = picture.color();
    Ok((
        picture.into_rgba32f(),
        color.bytes_per_pixel() > color.channel_count(),
    ))
}

/// An image with these pictures as its layers, faces or slices. An integer is from 0 to 255.
pub(super) fn to_image(
    layout: ImageLayout,
    pictures: &[Rgba32FImage],
) -> std::result::Result<Image, ir_exec::Error> {
    let mut image = Image::new(layout)?;
    let is_integer = layout.format().is_integer();
    let component = |it: f32| {
        if is_integer {
            (f64::from(it) * 255.0).round()
        } else {
            it.into()
        }
    };
    let mut pixels = pictures.iter().flat_map(|it| it.pixels());
    image.fill(|_| pixels.next().map_or([0.0; 4], |it| it.0.map(component)));
    image.generate_mipmaps();
    Ok(image)
}

/// The first level as RGBA8, with its layers or slices one below the other.
pub(super) fn encode(image: &Image) -> Result<Vec<u8>> {
    let layout = image.layout();
    let ([width, height, depth], format) = (layout.size(), layout.format());
    let height = height * depth * layout.layers();
    let (count, scale) = (
        width as usize * height as usize,
        if format.is_integer() { 1.0 } else { 255.0 },
    );
    let converted: Vec<u8>;
    let pixels = if format == ir_exec::Format::RGBA8_UNORM && layout.kind() == ImageKind::D2 {
        &image.bytes()[..4 * count]
    } else {
        converted = image
            .texels()
            .take(count)
            .flatten()
            .map(|it| (it * scale).round() as u8)
            .collect();
        &converted
    };
    let mut png = Vec::new();
    let written =
        PngEncoder::new(&mut png).write_image(pixels, width, height, ExtendedColorType::Rgba8);
    written
        .map_err(|it| Failure::refused(format_args!("cannot make a PNG: {it}")))
        .map(|()| png)
}
