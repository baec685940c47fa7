//! From bytes to JSON. Each number is written as it is read, so the text takes no memory.

use half::f16;
use ir_core::{Scalar, ScalarKind};
use ir_exec::Image;
use ir_reflect::DataType;
use serde::{Serialize, Serializer};

use super::{Codec, Parts, Shape, name, shape, width};
use crate::output::Contents;

impl<'a> Codec<'a> {
    /// What lies past the buffer's end is left out.
    pub(in crate::execute) fn write(self, bytes: &'a [u8], ty: &'a DataType) -> Contents<'a> {
        Box::new(move |out| {
            serde_json::to_writer(&mut *out, &View::of(self, shape(ty), bytes, 0))?;
            writeln!(out)
        })
    }
}

/// The texels of the first level, as lists of four numbers.
pub(in crate::execute) fn write_texels(image: &Image) -> Contents<'_> {
    let count = image.layout().level_range(0).len() / image.layout().format().bytes();
    Box::new(move |out| {
        serde_json::Serializer::new(&mut *out).collect_seq(image.texels().take(count))?;
        writeln!(out)
    })
}

/// A value, and the bytes from its start to the buffer's end.
struct View<'a> {
    codec: Codec<'a>,
    parts: Parts<'a>,
    rest: &'a [u8],
}

impl<'a> View<'a> {
    fn of(codec: Codec<'a>, shape: Shape<'a>, bytes: &'a [u8], at: u64) -> Option<Self> {
        let (parts, rest) = (codec.parts(shape), bytes.get(usize::try_from(at).ok()?..)?);
        let is_cut = matches!(parts, Parts::Scalar(it) if width(it) > rest.len() as u64);
        (!is_cut).then_some(Self { codec, parts, rest })
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let view = |shape, at| Self::of(self.codec, shape, self.rest, at);
        match self.parts {
            Parts::Members(members) => {
                json.collect_map(members.iter().enumerate().filter_map(|(index, it)| {
                    Some((
                        name(members, index),
                        view(shape(&it.ty), it.offset?.into())?,
                    ))
                }))
            }
            Parts::List {
                part,
                count,
                stride,
            } => {
                let room = (self.rest.len() as u64).div_ceil(stride.max(1));
                let indices = 0..count.unwrap_or(u64::MAX).min(room);
                json.collect_seq(indices.map_while(|index| view(part, index * stride)))
            }
            Parts::Scalar(scalar) => {
                let own = self.rest[..width(scalar) as usize].iter();
                number(
                    json,
                    own.rfold(0, |bits, &it| bits << 8 | u64::from(it)),
                    scalar,
                )
            }
        }
    }
}

fn number<S: Serializer>(json: S, bits: u64, scalar: Scalar) -> Result<S::Ok, S::Error> {
    // The shortest digits for its own width: 0.1, and not 0.10000000149.
    let digits = match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => f16::from_bits(bits as u16).to_string(),
        (ScalarKind::Float, 32) => f32::from_bits(bits as u32).to_string(),
        (ScalarKind::Float, _) => f64::from_bits(bits).to_string(),
        (ScalarKind::Sint, _) => return json.serialize_i64(scalar.sign_extend(bits)),
        _ => return json.serialize_u64(bits),
    };
    match digits.parse::<f64>() {
        Ok(value) if value.is_finite() => json.serialize_f64(value),
        _ => json.serialize_str(&digits),
    }
}
