//! From bytes to JSON. Each number is written as it is read, so the text takes no memory.

use std::io::{self, Write};

use ir_exec::Image;
use serde::{Serialize, Serializer};

use crate::layout::{Node, Parts};
use crate::{BufferType, Number};

impl BufferType {
    /// Writes a buffer as one line of [JSON](BufferType::read_json). What lies past the buffer's
    /// end is left out.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_json(&self, buffer: &[u8], mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, &View::of(&self.0, buffer, 0))?;
        writeln!(out)
    }
}

/// Writes the texels of an image's first level as one line of JSON: a list of lists of four numbers.
///
/// # Errors
///
/// If `out` fails.
pub fn write_image_json(image: &Image, mut out: impl Write) -> io::Result<()> {
    let count = image.layout().level_range(0).len() / image.layout().format().bytes();
    let texels = image.texels().take(count);
    let texels = texels.map(|texel| texel.map(|it| Digits(it.into())));
    serde_json::Serializer::new(&mut out).collect_seq(texels)?;
    writeln!(out)
}

/// A value, and the bytes from its start to the buffer's end.
struct View<'a> {
    node: &'a Node,
    rest: &'a [u8],
}

impl<'a> View<'a> {
    fn of(node: &'a Node, bytes: &'a [u8], at: u64) -> Option<Self> {
        let rest = bytes.get(usize::try_from(at).ok()?..)?;
        let is_cut = node.number().is_some_and(|it| it.bytes() > rest.len());
        (!is_cut).then_some(Self { node, rest })
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let view = |node, at| Self::of(node, self.rest, at);
        match &self.node.parts {
            Parts::Members(members) => {
                let members = members.iter();
                json.collect_map(
                    members.filter_map(|it| Some((&it.name, view(&it.node, it.offset)?))),
                )
            }
            Parts::List {
                part,
                count,
                stride,
            } => {
                let room = (self.rest.len() as u64).div_ceil((*stride).max(1));
                let indices = 0..count.unwrap_or(u64::MAX).min(room);
                json.collect_seq(indices.map_while(|index| view(part, index * stride)))
            }
            Parts::Number(_) | Parts::Address(_) => {
                let number = self.node.number().map(|it| Digits(it.read(self.rest)));
                number.serialize(json)
            }
        }
    }
}

/// A number, or a string for a float that JSON has no number for.
struct Digits(Number);

impl Serialize for Digits {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        if let Some(integer) = self.0.to_integer() {
            return json.serialize_i128(integer);
        }
        let digits = self.0.to_string();
        match digits.parse::<f64>() {
            Ok(value) if value.is_finite() => json.serialize_f64(value),
            _ => json.serialize_str(&digits),
        }
    }
}
