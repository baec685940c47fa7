//! Picture files. Their numbers are taken as they are, with no colour conversion.

mod openexr;
mod png;

use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, RgbImage};
use ir_data::{NumberType, Pixels};
use ir_exec::{Image, limits};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

pub(super) use self::openexr::encode as encode_exr;
pub(super) use self::png::{Depth, encode as encode_png, is_clamped_in_png, png_pixels};

type Decoded = Result<Pixels, String>;

/// What the pictures of one image may be. Sizes are checked before any pixel is decoded.
pub(super) struct Room {
    pub(super) bytes: u64,
    /// Whether its rows may be those of several layers.
    pub(super) may_be_stack: bool,
    /// The image holds integers of 8 bits, so a deeper picture is scaled to those.
    pub(super) is_for_bytes: bool,
}

impl Room {
    fn take(&mut self, [width, height]: [u64; 2], pixel_bytes: u64) -> Result<(), String> {
        let (side, most) = (limits::IMAGE_SIDE, limits::RESOURCE_BYTES);
        let bytes = width.saturating_mul(height).saturating_mul(pixel_bytes);
        let limit = if width > side.into() || height > side.into() && !self.may_be_stack {
            format!("{side} texels along a side")
        } else if bytes > self.bytes {
            format!("{most} bytes in an image")
        } else {
            self.bytes -= bytes;
            return Ok(());
        };
        Err(format!(
            "a picture of {width}x{height} is past the limit of {limit}"
        ))
    }
}

/// What reads a file, if it starts as a picture does. Raw texels may well start with the three
/// bytes of a JPEG, so those count only if the file's name or its next marker says so too.
pub(super) fn decoder(file: &[u8], is_named: bool) -> Option<fn(&[u8], &mut Room) -> Decoded> {
    let has_marker = || matches!(file.get(6..10), Some(b"JFIF" | b"Exif"));
    Some(match file {
        [0x89, b'P', b'N', b'G', ..] => png::decode,
        [0x76, 0x2f, 0x31, 0x01, ..] => openexr::decode,
        [0xff, 0xd8, 0xff, ..] if is_named || has_marker() => decode_jpeg,
        _ if file.starts_with(b"#?RADIANCE") => decode_radiance,
        _ => return None,
    })
}

/// It is turned as its Exif data says, so that it stands as a viewer shows it.
fn decode_jpeg(file: &[u8], room: &mut Room) -> Decoded {
    let damaged = |error| {
        format!("the JPEG cannot be read: {error}")
            .trim()
            .to_owned()
    };
    // Unless it is strict, the decoder makes up what a damaged file lacks.
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    room.take([width as u64, height as u64], 4)?;
    let bytes = decoder.decode().map_err(damaged)?;
    let picture = RgbImage::from_raw(width as u32, height as u32, bytes);
    let mut picture = DynamicImage::from(picture.ok_or("the JPEG is not of colours or greys")?);
    if let Some(turn) = decoder
        .exif()
        .and_then(|it| Orientation::from_exif_chunk(it))
    {
        picture.apply_orientation(turn);
    }
    pixels(NumberType::U8, picture.into_rgba8().into())
}

fn decode_radiance(file: &[u8], room: &mut Room) -> Decoded {
    let decoder = HdrDecoder::new(file).map_err(|it| it.to_string())?;
    let (width, height) = decoder.dimensions();
    room.take([width.into(), height.into()], 16)?;
    let picture = DynamicImage::from_decoder(decoder).map_err(|it| it.to_string())?;
    pixels(NumberType::F32, picture.into_rgba32f().into())
}

/// The picture has four components of type `ty`.
fn pixels(ty: NumberType, picture: DynamicImage) -> Decoded {
    let size = [picture.width(), picture.height()];
    Pixels::rgba(ty, size, picture.into_bytes()).map_err(|it| it.to_string())
}

/// The size of an image's first level, with its layers or slices one below the other.
fn stacked_size(image: &Image) -> [u32; 2] {
    let [width, height, depth] = image.layout().size();
    [width, height * depth * image.layout().layers()]
}

fn first_level(image: &Image) -> impl Iterator<Item = [f64; 4]> {
    let [width, height] = stacked_size(image);
    image.texels().take(width as usize * height as usize)
}
