//! From nested lists of numbers to pixels.

use std::fmt;
use std::io::Read;

use ir_exec::{Format, ImageKind, limits};
use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};

use super::text;
use crate::pixels::Origin;
use crate::{NumberType, Pixels};

impl Pixels {
    /// Reads numbers as a shader sees them, for an image of a kind, with the format that the shader
    /// declares, if any. Lists that nest as [a NumPy array's axes](crate::Npy::to_pixels) give the
    /// size. One list of texels, as [`write_image_json`](crate::write_image_json) writes, is a row
    /// that awaits [its size](Pixels::with_size).
    ///
    /// # Errors
    ///
    /// If the text is no JSON, or its lists are uneven or do not fit.
    pub fn read_json(
        text: impl Read,
        kind: ImageKind,
        format: Option<Format>,
    ) -> Result<Self, crate::Error> {
        let mut lists = Lists::default();
        let (depth, all) = (0, &mut lists);
        text::parse(text, Level { depth, all })?;
        let shape = Vec::from_iter(lists.shape.iter().map(|it| it.unwrap_or(0)));
        let stored = format.map(|it| it.component_bits().len());
        // Texels are written with four components, whatever their format stores.
        let is_padded = matches!(shape[..], [_, 4]) && lists.is_padded_from(stored.unwrap_or(4));
        let has_rows = !matches!(kind, ImageKind::D1 | ImageKind::Buffer);
        let is_rows =
            has_rows && stored == Some(1) && matches!(shape[..], [_, (2..)]) && !is_padded;
        let is_list = matches!(shape[..], [_] | [_, ..=4]) && !is_rows;
        let kind = if is_list { ImageKind::Buffer } else { kind };
        let format = format.filter(|_| !is_padded);
        let mut pixels = Self::from_array(NumberType::F64, &shape, lists.bytes, kind, format)?;
        if is_list {
            pixels.origin = Origin::List;
        }
        Ok(pixels)
    }
}

#[derive(Default)]
struct Lists {
    /// The length of the lists at each depth, once one has ended.
    shape: Vec<Option<u64>>,
    bytes: Vec<u8>,
}

impl Lists {
    /// Whether each four numbers end as a shader reads a texel that stores only so many.
    fn is_padded_from(&self, stored: usize) -> bool {
        let (numbers, _) = self.bytes.as_chunks();
        numbers.chunks(4).all(|texel| {
            let mut rest = texel.iter().zip([0.0, 0.0, 0.0, 1.0]).skip(stored);
            rest.all(|(&number, usual)| f64::from_le_bytes(number) == usual)
        })
    }
}

struct Level<'a> {
    depth: usize,
    all: &'a mut Lists,
}

fn uneven<E: Error>() -> E {
    E::custom("the lists of an image must be alike in length and depth")
}

impl<'de> DeserializeSeed<'de> for Level<'_> {
    type Value = ();

    fn deserialize<D: serde::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a list")
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        if self.depth != self.all.shape.len() {
            return Err(uneven());
        } else if self.all.bytes.len() >= limits::RESOURCE_BYTES {
            let most = limits::RESOURCE_BYTES / size_of::<f64>();
            return Err(E::custom(format_args!(
                "more than the limit of {most} numbers"
            )));
        }
        self.all.bytes.extend(value.to_le_bytes());
        Ok(())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let unfit = |_| E::custom(format_args!("{:.40} is no number", format!("{text:?}")));
        self.visit_f64(text.parse().map_err(unfit)?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self { depth, all } = self;
        if depth == all.shape.len() {
            if !all.bytes.is_empty() {
                return Err(uneven());
            }
            all.shape.push(None);
        }
        let mut count = 0;
        loop {
            let (depth, all) = (depth + 1, &mut *all);
            match list.next_element_seed(Level { depth, all })? {
                Some(()) => count += 1,
                None => break,
            }
        }
        match *all.shape[depth].get_or_insert(count) == count {
            true => Ok(()),
            false => Err(uneven()),
        }
    }
}
