//! From JSON to bytes. Each number is stored as it is parsed, so only the bytes take memory.

use std::fmt;
use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use half::f16;
use ir_core::{Opcode, Scalar, ScalarKind};
use ir_exec::limits;
use ir_passes::fold_scalar;
use ir_reflect::{DataType, Member};
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::error::Category;

use super::{Codec, Parts, Shape, name, shape, width};

impl<'a> Codec<'a> {
    /// The bytes that the text stands for. It may be UTF-8, or UTF-16 with a byte-order mark.
    pub(in crate::execute) fn read(
        self,
        text: impl Read,
        ty: &'a DataType,
    ) -> Result<Vec<u8>, String> {
        let mut buffer = Buffer::default();
        buffer.grow(ty.size.unwrap_or(0))?;
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(text);
        let mut text = Watched {
            inner: BufReader::new(text),
            last: [0; 2],
        };
        let mut json = serde_json::Deserializer::from_reader(&mut text);
        let whole = Slot {
            codec: self,
            shape: shape(ty),
            at: 0,
            buffer: &mut buffer,
        };
        match whole.deserialize(&mut json).and_then(|()| json.end()) {
            Ok(()) => Ok(buffer.bytes),
            Err(error) => Err(match error.classify() {
                Category::Io => error.to_string(),
                Category::Eof => format!("not valid JSON: {error}"),
                Category::Syntax => format!("not valid JSON: {error}{}", advice(text.last)),
                Category::Data => {
                    let within = buffer.open_keys.iter().map(|key| format!("in {key:?}: "));
                    within.chain([error.to_string()]).collect()
                }
            }),
        }
    }
}

/// A reader that knows its last bytes. The parser takes one at a time, up to one past a wrong one.
struct Watched<R> {
    inner: R,
    last: [u8; 2],
}

impl<R: Read> Read for Watched<R> {
    #[inline]
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(bytes)?;
        for &byte in &bytes[..count] {
            self.last = [self.last[1], byte];
        }
        Ok(count)
    }
}

/// What people and programs most often mean by bytes that JSON does not allow.
fn advice(last: [u8; 2]) -> &'static str {
    match last {
        [_, b'/' | b'#'] => "; JSON has no comments",
        [_, b'\''] => "; JSON has only double quotes",
        [_, b'`'] => "; remove the Markdown fence",
        [_, b'N' | b'I' | b'i'] | [b'I' | b'i' | b'a', b'n'] => {
            r#"; write "NaN", "inf" and "-inf" in quotes"#
        }
        [_, 0] => "; if it is UTF-16, save it as UTF-8",
        _ => "",
    }
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// The members that are being read, outermost first. After an error, they say where it is.
    open_keys: Vec<String>,
}

impl Buffer {
    fn grow(&mut self, len: u64) -> Result<(), String> {
        let most = limits::RESOURCE_BYTES;
        if len > most as u64 {
            return Err(format!("more than the limit of {most} bytes in a buffer"));
        }
        self.bytes.resize(self.bytes.len().max(len as usize), 0);
        Ok(())
    }
}

/// The part of the buffer that the next JSON value fills.
struct Slot<'a, 'b> {
    codec: Codec<'a>,
    shape: Shape<'a>,
    at: u64,
    buffer: &'b mut Buffer,
}

impl<'a> Slot<'a, '_> {
    fn part(&mut self, shape: Shape<'a>, offset: u64) -> Slot<'a, '_> {
        Slot {
            codec: self.codec,
            shape,
            at: self.at + offset,
            buffer: self.buffer,
        }
    }

    fn member(&mut self, member: &'a Member) -> Slot<'a, '_> {
        self.part(shape(&member.ty), member.offset.unwrap_or(0).into())
    }

    /// Goes into each struct of one member, which may be given as that member.
    fn unwrap_structs(&mut self) -> Parts<'a> {
        loop {
            match self.codec.parts(self.shape) {
                Parts::Members([only]) => {
                    self.shape = shape(&only.ty);
                    self.at += u64::from(only.offset.unwrap_or(0));
                }
                parts => return parts,
            }
        }
    }

    fn scalar<E: Error>(mut self, value: Value) -> Result<(), E> {
        let parts = self.unwrap_structs();
        let Parts::Scalar(scalar) = parts else {
            return Err(mismatch(&parts, ""));
        };
        let unfit = || E::custom(format_args!("{:.40} is no {scalar}", value.to_string()));
        let bits = to_bits(&value, scalar).ok_or_else(unfit)?;
        self.buffer
            .grow(self.at + width(scalar))
            .map_err(E::custom)?;
        let width = width(scalar) as usize;
        self.buffer.bytes[self.at as usize..][..width]
            .copy_from_slice(&bits.to_le_bytes()[..width]);
        Ok(())
    }
}

fn mismatch<E: Error>(wanted: &Parts<'_>, given: &str) -> E {
    match wanted {
        Parts::Members(_) => E::custom("a struct is given as an object"),
        Parts::List { .. } => E::custom("a vector, matrix or array is given as a list"),
        Parts::Scalar(scalar) => E::custom(format_args!("{given} is no {scalar}")),
    }
}

impl<'de> DeserializeSeed<'de> for Slot<'_, '_> {
    type Value = ();

    fn deserialize<D: serde::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $rust:ty),*) => {$(
        fn $method<E: Error>(self, value: $rust) -> Result<(), E> {
            self.scalar(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Slot<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a list or an object")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        let parts = self.unwrap_structs();
        let Parts::List {
            part,
            count,
            stride,
        } = parts
        else {
            return Err(mismatch(&parts, "a list"));
        };
        let mut given = 0;
        while count != Some(given) {
            if list
                .next_element_seed(self.part(part, given * stride))?
                .is_none()
            {
                // An array with no length ends after the padding of its last element.
                let end = count.map_or(self.at + given * stride, |_| 0);
                return self.buffer.grow(end).map_err(Error::custom);
            }
            given += 1;
        }
        let room = given;
        while list.next_element::<IgnoredAny>()?.is_some() {
            given += 1;
        }
        if given > room {
            return Err(Error::custom(format_args!(
                "there is room for {room} values, not {given}"
            )));
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<(), A::Error> {
        let parts = self.codec.parts(self.shape);
        let Parts::Members(members) = parts else {
            return Err(mismatch(&parts, "an object"));
        };
        while let Some(key) = object.next_key::<String>()? {
            let names = (0..members.len()).map(|it| name(members, it));
            let index = names.clone().position(|it| it == key).ok_or_else(|| {
                let names = Vec::from_iter(names);
                Error::custom(format_args!("there is no member {key:?}, only {names:?}"))
            })?;
            self.buffer.open_keys.push(key);
            object.next_value_seed(self.member(&members[index]))?;
            self.buffer.open_keys.pop();
        }
        Ok(())
    }
}

fn to_bits(value: &Value, scalar: Scalar) -> Option<u64> {
    if scalar.kind == ScalarKind::Float {
        let given = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
        let (bits, is_finite) = match scalar.width {
            16 => {
                // `f16::from_f64` rounds twice on some processors.
                let double = Scalar {
                    width: 64,
                    ..scalar
                };
                let bits =
                    fold_scalar(Opcode::FConvert.into(), double, scalar, &[given.to_bits()])?;
                (bits, f16::from_bits(bits as u16).is_finite())
            }
            32 => ((given as f32).to_bits().into(), (given as f32).is_finite()),
            _ => return Some(given.to_bits()),
        };
        return (is_finite == given.is_finite()).then_some(bits);
    }
    // Many programs write a whole number as `1.0`.
    let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() < (1_u64 << 53) as f64;
    let whole = value
        .as_f64()
        .filter(is_whole)
        .map(|it| Value::from(it as i64));
    let integer = whole.as_ref().unwrap_or(value);
    if scalar.kind == ScalarKind::Sint {
        let signed = integer.as_i64()?;
        return Some(signed as u64).filter(|&it| scalar.sign_extend(it) == signed);
    }
    // A `bool` in a block has become an unsigned integer.
    let unsigned = integer.as_u64().or(value.as_bool().map(u64::from));
    unsigned.filter(|&it| scalar.truncate(it) == it)
}
