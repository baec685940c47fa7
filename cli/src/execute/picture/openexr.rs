//! OpenEXR files, which hold floats of any range.

use std::io::{self, Cursor};

use exr::meta::header::Header;
use exr::prelude::{
    Encoding, ReadChannels, ReadLayers, SpecificChannels, Vec2, WritableImage, read,
};
use ir_data::{NumberType, Pixels};
use ir_exec::Image;

use super::{Decoded, Room, first_level, stacked_size};
use crate::output::Contents;

/// The first part of the file, over its display window.
pub(super) fn decode(file: &[u8], room: &mut Room) -> Decoded {
    let damaged = |error| format!("the OpenEXR file cannot be read: {error}");
    let chunks = exr::block::read(Cursor::new(file), false).map_err(damaged)?;
    let header = chunks.headers().iter().find(|it| !it.deep);
    let header = header.ok_or("the OpenEXR file holds only deep data")?;
    let (window, stored) = (header.shared_attributes.display_window, header.layer_size);
    let shift = header.own_attributes.layer_position - window.position;
    let sides = |size: Vec2<usize>| [size.width() as u64, size.height() as u64];
    // Every channel is decoded, and is dropped once the picture is made.
    Room { ..*room }.take(sides(stored), 4 * header.channels.list.len() as u64)?;
    room.take(sides(window.size), 16)?;
    let sources = choose_channels(header)?;

    let reader = read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels();
    let reader = reader.first_valid_layer().all_attributes().non_parallel();
    let channels = reader
        .from_chunks(chunks)
        .map_err(damaged)?
        .layer_data
        .channel_data
        .list;
    let mut bytes = vec![0; 16 * window.size.area()];
    let (texels, _) = bytes.as_chunks_mut::<16>();
    for index in 0..stored.area() {
        let x = (index % stored.width()) as i64 + i64::from(shift.x());
        let y = (index / stored.width()) as i64 + i64::from(shift.y());
        let [width, height] = sides(window.size).map(u64::cast_signed);
        if !(0..width).contains(&x) || !(0..height).contains(&y) {
            continue;
        }
        let (texel, _) = texels[(y * width + x) as usize].as_chunks_mut::<4>();
        for (at, source) in sources.into_iter().enumerate() {
            let sample =
                source.map(|it| channels[it].sample_data.value_by_flat_index(index).to_f32());
            texel[at] = sample
                .unwrap_or(if at == 3 { 1.0 } else { 0.0 })
                .to_le_bytes();
        }
    }
    let size = sides(window.size).map(|it| it as u32);
    Pixels::rgba(NumberType::F32, size, bytes).map_err(|it| it.to_string())
}

/// The channel for each of red, green, blue and alpha. A lone channel, such as `Y`, is a grey.
fn choose_channels(header: &Header) -> Result<[Option<usize>; 4], String> {
    let names = Vec::from_iter(header.channels.list.iter().map(|it| it.name.to_string()));
    let find = |name| names.iter().position(|it| it.eq_ignore_ascii_case(name));
    let [red, green, blue, alpha] = ["R", "G", "B", "A"].map(find);
    let mut others = (0..names.len()).filter(|&it| Some(it) != alpha);
    match (others.next(), others.next()) {
        _ if red.or(green).or(blue).is_some() => Ok([red, green, blue, alpha]),
        (grey, None) => Ok([grey, grey, grey, alpha]),
        _ => Err(format!(
            "the OpenEXR file has the channels {names:?}, and no R, G or B"
        )),
    }
}

/// The first level as RGBA of singles, with its layers or slices one below the other.
pub(in crate::execute) fn encode(image: &Image) -> Contents<'_> {
    Box::new(move |out| {
        let [width, height] = stacked_size(image).map(|it| it as usize);
        let texels = Vec::from_iter(first_level(image).map(|it| it.map(|it| it as f32)));
        let channels = SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| {
            <(f32, f32, f32, f32)>::from(texels[y * width + x])
        });
        let picture = exr::image::Image::from_encoded_channels(
            (width, height),
            Encoding::SMALL_LOSSLESS,
            channels,
        );
        // The writer goes back to fill in a table, which a pipe would not allow.
        let mut file = Cursor::new(Vec::new());
        let written = picture.write().non_parallel().to_buffered(&mut file);
        written.map_err(io::Error::other)?;
        out.write_all(file.get_ref())
    })
}
