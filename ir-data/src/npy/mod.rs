//! NumPy's `.npy` files, as buffers and as images.

mod header;
mod read;
mod write;

use npyz::{DType, Endianness, Order, TypeChar};

pub use self::write::write_image_npy;
use crate::error::{Error, Result, refuse};
use crate::{Number, NumberType};

/// The array in a `.npy` file, of either byte order, and in C's order or Fortran's.
#[derive(Clone, Debug)]
pub struct Npy<'a> {
    array: Array,
    data: &'a [u8],
}

#[derive(Clone, Debug)]
struct Array {
    /// The outermost first.
    axes: Vec<Axis>,
    item: Item,
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    count: u64,
    stride: u64,
}

#[derive(Clone, Debug)]
enum Item {
    Plain(Plain),
    /// Each field's name, offset and contents.
    Record(Vec<(String, u64, Array)>),
}

#[derive(Clone, Copy, Debug)]
struct Plain {
    kind: Kind,
    is_big_endian: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Number(NumberType),
    Bool,
    /// Bytes with no meaning, which is how NumPy saves floats that it does not know.
    Bits(usize),
}

impl<'a> Npy<'a> {
    /// The bytes that every such file starts with.
    pub const SIGNATURE: &'static [u8] = b"\x93NUMPY";

    /// Reads a whole file.
    ///
    /// # Errors
    ///
    /// If it is damaged, or holds what is no number, such as text or Python's objects.
    pub fn parse(file: &'a [u8]) -> Result<Self, Error> {
        let (header, data) = header::parse(file)?;
        let (dtype, shape) = (header.dtype(), header.shape());
        let mut array = Array::of(&dtype)?;
        let mut stride = size(&dtype)?;
        array.axes = Vec::from_iter(shape.iter().map(|&count| Axis { count, stride }));
        let mut fastest_first = Vec::from_iter(&mut array.axes);
        if header.order() == Order::C {
            fastest_first.reverse();
        }
        for axis in fastest_first {
            axis.stride = stride;
            stride = stride.saturating_mul(axis.count);
        }
        if stride != data.len() as u64 {
            let (shape, held) = (shape_text(shape), data.len());
            refuse!("an array of shape {shape} takes {stride} bytes, but the file has {held}");
        }
        Ok(Self { array, data })
    }

    /// The type of its numbers, unless it is structured or NumPy has no name for them.
    pub fn number_type(&self) -> Option<NumberType> {
        match self.array.item {
            Item::Plain(plain) => plain.number_type(),
            Item::Record(_) => None,
        }
    }
}

fn size(dtype: &DType) -> Result<u64> {
    let bytes = dtype.num_bytes().map(|it| it as u64);
    bytes.ok_or_else(|| Error::new("an element of the array is too large"))
}

impl Array {
    fn of(dtype: &DType) -> Result<Self> {
        let item = match dtype {
            DType::Array(count, inner) => {
                let mut array = Self::of(inner)?;
                let (count, stride) = (*count, size(inner)?);
                array.axes.insert(0, Axis { count, stride });
                return Ok(array);
            }
            DType::Record(fields) => {
                let (mut named, mut offset) = (Vec::new(), 0);
                for field in fields {
                    // Padding has no name.
                    if !field.name.is_empty() {
                        named.push((field.name.clone(), offset, Self::of(&field.dtype)?));
                    }
                    offset = size(&field.dtype)?.saturating_add(offset);
                }
                Item::Record(named)
            }
            DType::Plain(ty) => {
                let bytes = ty.size_field();
                let number = |letter| format!("{letter}{}", bytes.saturating_mul(8)).parse().ok();
                let kind = match ty.type_char() {
                    TypeChar::Bool => Some(Kind::Bool),
                    TypeChar::RawData if matches!(bytes, 1 | 2) => Some(Kind::Bits(bytes as usize)),
                    TypeChar::Int => number('i').map(Kind::Number),
                    TypeChar::Uint => number('u').map(Kind::Number),
                    TypeChar::Float => number('f').map(Kind::Number),
                    _ => None,
                };
                let Some(kind) = kind else {
                    refuse!("the dtype '{ty}' is no integer or float that a shader has");
                };
                Item::Plain(Plain {
                    kind,
                    is_big_endian: ty.endianness() == Endianness::Big,
                })
            }
        };
        let axes = Vec::new();
        Ok(Self { axes, item })
    }

    fn shape(&self) -> Vec<u64> {
        self.axes.iter().map(|it| it.count).collect()
    }
}

impl Plain {
    fn number_type(self) -> Option<NumberType> {
        match self.kind {
            Kind::Number(ty) => Some(ty),
            Kind::Bool => Some(NumberType::U8),
            Kind::Bits(_) => None,
        }
    }

    fn read(self, ty: NumberType, bytes: &[u8]) -> Number {
        if !self.is_big_endian {
            return ty.read(bytes);
        }
        let mut swapped = [0; 8];
        swapped[..ty.bytes()].copy_from_slice(&bytes[..ty.bytes()]);
        swapped[..ty.bytes()].reverse();
        ty.read(&swapped)
    }

    fn name(self) -> String {
        match self.kind {
            Kind::Number(ty) => numpy_name(ty),
            Kind::Bool => "bool".into(),
            Kind::Bits(bytes) => format!("V{bytes}"),
        }
    }
}

/// The type itself if NumPy has it, and else one that holds all its values.
fn in_numpy(ty: NumberType) -> NumberType {
    match [NumberType::BF16, NumberType::F8E4M3, NumberType::F8E5M2].contains(&ty) {
        true => NumberType::F32,
        false => ty,
    }
}

/// As in `float32`. Its first letter is the dtype's code.
fn numpy_name(ty: NumberType) -> String {
    let family = match (ty.is_float(), ty.is_signed()) {
        (true, _) => "float",
        (false, true) => "int",
        (false, false) => "uint",
    };
    format!("{family}{}", 8 * in_numpy(ty).bytes())
}

/// As Python prints a tuple.
fn shape_text(shape: &[impl ToString]) -> String {
    let counts = Vec::from_iter(shape.iter().map(ToString::to_string)).join(", ");
    format!("({counts}{})", if shape.len() == 1 { "," } else { "" })
}

/// The offset of each element, with the last axis changing fastest.
fn offsets(axes: &[Axis], start: u64) -> impl Iterator<Item = usize> {
    let mut indices = vec![0; axes.len()];
    let mut next = axes.iter().all(|it| it.count > 0).then_some(start);
    std::iter::from_fn(move || {
        let current = next.take()?;
        let mut offset = current;
        for (index, axis) in indices.iter_mut().zip(axes).rev() {
            if *index + 1 < axis.count {
                *index += 1;
                next = Some(offset + axis.stride);
                break;
            }
            offset -= std::mem::take(index) * axis.stride;
        }
        Some(current as usize)
    })
}
