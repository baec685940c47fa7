//! From a buffer or an image to a NumPy array, with no padding.

use std::io::{self, Write};

use ir_exec::{Image, ImageKind};
use npyz::{DType, Field};

use super::{header, in_numpy, numpy_name, shape_text};
use crate::error::{Error, Result, refuse};
use crate::formats::{component_type, stored_type};
use crate::layout::{Node, Parts};
use crate::{BufferType, Number, NumberType};

impl BufferType {
    /// Whether [`BufferType::write_npy`] can write a buffer of `len` bytes.
    ///
    /// # Errors
    ///
    /// If the buffer ends before the type's fixed part does, or the type is too intricate.
    pub fn check_npy(&self, len: usize) -> Result<(), Error> {
        self.npy_header(len).map(drop)
    }

    /// Writes a buffer as the array that [`Npy::to_buffer`](crate::Npy::to_buffer) takes. A struct
    /// of several members makes it structured, and a float that NumPy lacks becomes a single.
    ///
    /// # Errors
    ///
    /// If `out` fails, or [`BufferType::check_npy`] would.
    pub fn write_npy(&self, buffer: &[u8], mut out: impl Write) -> io::Result<()> {
        let (header, len) = self.npy_header(buffer.len()).map_err(io::Error::other)?;
        let mut outcome = out.write_all(&header);
        self.walk(len, |field| {
            if outcome.is_ok() {
                outcome = write_number(field.get(buffer), &mut out);
            }
        });
        outcome
    }

    /// The header, and how much of the buffer is whole elements.
    fn npy_header(&self, len: usize) -> Result<(Vec<u8>, usize)> {
        let end_with = |elements| {
            let mut end = 0;
            self.walk(self.len_with(elements)?, |it| {
                end = end.max(it.offset() + it.ty().bytes());
            });
            Ok::<_, Error>(end)
        };
        let fixed = end_with(0)?;
        if len < fixed {
            refuse!("the buffer has {len} bytes, and an array of its type takes {fixed}");
        }
        // The last element may lack its padding.
        let elements = match (self.open_stride(), len.checked_sub(end_with(1)?)) {
            (Some(stride), Some(rest)) => (rest / stride + 1) as u64,
            _ => 0,
        };
        let (shape, dtype) = describe(&self.0, elements);
        let header = header::spell(&dtype.descr(), &shape_text(&shape))?;
        Ok((header, self.len_with(elements)?.min(len)))
    }
}

/// Writes an image's first level as the array that [`Npy::to_pixels`](crate::Npy::to_pixels) takes.
/// Components of 8, 16 or 32 bits keep the type that stores them.
///
/// # Errors
///
/// If `out` fails.
pub fn write_image_npy(image: &Image, mut out: impl Write) -> io::Result<()> {
    let (layout, format) = (image.layout(), image.layout().format());
    let ([width, height, depth], components) = (layout.size(), format.component_bits().len());
    let mut shape = match layout.kind() {
        ImageKind::D1 | ImageKind::Buffer => vec![width],
        ImageKind::D1Array => vec![layout.layers(), width],
        ImageKind::D2 => vec![height, width],
        _ => vec![depth * layout.layers(), height, width],
    };
    shape.extend(Some(layout.samples()).filter(|&it| it > 1));
    shape.extend((components > 1 || shape.len() > 2).then_some(components as u32));
    let ty = stored_type(format).unwrap_or(component_type(format));
    let header = header::spell(&plain(ty).descr(), &shape_text(&shape));
    out.write_all(&header.map_err(io::Error::other)?)?;
    let bytes = &image.bytes()[layout.level_range(0)];
    if stored_type(format).is_some() {
        return out.write_all(bytes);
    }
    let texels = image.texels().take(bytes.len() / format.bytes());
    let mut values = texels.flat_map(|it| it.into_iter().take(components));
    values.try_for_each(|it| write_number(ty.nearest(it), &mut out))
}

fn write_number(mut number: Number, out: &mut impl Write) -> io::Result<()> {
    if in_numpy(number.ty()) != number.ty() {
        number = in_numpy(number.ty()).nearest(number.to_f64());
    }
    out.write_all(&number.bits().to_le_bytes()[..number.ty().bytes()])
}

fn plain(ty: NumberType) -> DType {
    let bytes = in_numpy(ty).bytes();
    let order = if bytes == 1 { '|' } else { '<' };
    let code = format!("{order}{}{bytes}", &numpy_name(ty)[..1]);
    DType::Plain(code.parse().expect("NumPy has this type"))
}

/// The shape and dtype of a value, whose list with no count has so many elements.
fn describe(node: &Node, elements: u64) -> (Vec<u64>, DType) {
    match &node.unwrapped().0.parts {
        Parts::Number(ty) => (Vec::new(), plain(*ty)),
        Parts::Address(_) => (Vec::new(), plain(NumberType::U64)),
        Parts::List { part, count, .. } => {
            let (mut shape, dtype) = describe(part, elements);
            shape.insert(0, count.unwrap_or(elements));
            (shape, dtype)
        }
        Parts::Members(members) => {
            let fields = members.iter().map(|member| {
                let (shape, dtype) = describe(&member.node, elements);
                let around = |inner, count| DType::Array(count, Box::new(inner));
                Field {
                    name: member.name.clone(),
                    dtype: shape.into_iter().rfold(dtype, around),
                }
            });
            (Vec::new(), DType::Record(fields.collect()))
        }
    }
}
