//! A buffer's bytes as JSON, by the shader's own types.
//!
//! A struct is an object, and a vector, a matrix's columns or an array is a list. A struct of one
//! member may be given as that member, and what is left out is zero. A float that is not finite is
//! the string `inf`, `-inf` or `NaN`.

use half::f16;
use ir_core::{Scalar, ScalarKind};
use ir_exec::limits;
use ir_reflect::{DataType, Dimension, Element, Member, Reflection};
use serde_json::Value;

type Result<T> = std::result::Result<T, String>;

/// A type that the executor has taken, so its depth is bounded.
#[derive(Clone, Copy)]
enum Shape<'a> {
    Of(&'a [Dimension], &'a Element),
    Vector {
        scalar: Scalar,
        count: u32,
        stride: u64,
    },
    Scalar(Scalar),
}

enum Parts<'a> {
    /// With no count, it goes on to the buffer's end.
    List {
        part: Shape<'a>,
        count: Option<u64>,
        stride: u64,
    },
    Members(&'a [Member]),
    Scalar(Scalar),
}

fn width(scalar: Scalar) -> u64 {
    if scalar == Scalar::BOOL {
        4
    } else {
        u64::from(scalar.width / 8)
    }
}

fn shape(ty: &DataType) -> Shape<'_> {
    Shape::Of(&ty.arrays, &ty.element)
}

fn name(members: &[Member], index: usize) -> String {
    members[index]
        .name
        .clone()
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| index.to_string())
}

pub(super) struct Codec<'a>(pub(super) &'a Reflection);

impl<'a> Codec<'a> {
    fn parts(&self, shape: Shape<'a>) -> Parts<'a> {
        let list = |part, count: u32, stride| Parts::List {
            part,
            count: Some(count.into()),
            stride,
        };
        match shape {
            Shape::Of([outer, inner @ ..], element) => Parts::List {
                part: Shape::Of(inner, element),
                count: outer.length,
                stride: outer.stride.unwrap_or(0).into(),
            },
            Shape::Scalar(scalar) | Shape::Of([], &Element::Scalar { scalar, .. }) => {
                Parts::Scalar(scalar)
            }
            Shape::Vector {
                scalar,
                count,
                stride,
            } => list(Shape::Scalar(scalar), count, stride),
            Shape::Of(
                [],
                &Element::Vector {
                    scalar, components, ..
                },
            ) => list(Shape::Scalar(scalar), components, width(scalar)),
            Shape::Of(
                [],
                &Element::Matrix {
                    scalar,
                    columns,
                    rows,
                    matrix_stride,
                    row_major,
                    ..
                },
            ) => {
                let strides = [u64::from(matrix_stride.unwrap_or(0)), width(scalar)];
                list(
                    Shape::Vector {
                        scalar,
                        count: rows,
                        stride: strides[usize::from(!row_major)],
                    },
                    columns,
                    strides[usize::from(row_major)],
                )
            }
            Shape::Of([], &Element::Struct { index, .. }) => {
                Parts::Members(&self.0.structs[index].members)
            }
            Shape::Of([], Element::Pointer { .. }) => Parts::Scalar(Scalar {
                width: 64,
                ..Scalar::U32
            }),
            Shape::Of([], _) => Parts::Members(&[]),
        }
    }

    pub(super) fn encode(&self, value: &Value, ty: &'a DataType) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        grow(&mut bytes, ty.size.unwrap_or(0))?;
        self.write(value, shape(ty), 0, &mut bytes).map(|()| bytes)
    }

    fn write(&self, value: &Value, shape: Shape<'a>, at: u64, bytes: &mut Vec<u8>) -> Result<()> {
        let mut write_member = |member: &'a Member, value| {
            self.write(
                value,
                self::shape(&member.ty),
                at + u64::from(member.offset.unwrap_or(0)),
                bytes,
            )
        };
        match (self.parts(shape), value) {
            (Parts::Members(members), Value::Object(given)) => {
                given.iter().try_for_each(|(key, value)| {
                    let names = (0..members.len()).map(|it| name(members, it));
                    let index = names.clone().position(|it| it == *key);
                    let index = index.ok_or_else(|| {
                        format!(
                            "there is no member {key:?}, only {:?}",
                            Vec::from_iter(names)
                        )
                    })?;
                    write_member(&members[index], value)
                        .map_err(|fault| format!("in {key:?}: {fault}"))
                })
            }
            (Parts::Members([only]), _) => write_member(only, value),
            (Parts::Members(_), _) => Err("a struct is given as an object".into()),
            (
                Parts::List {
                    count: Some(count), ..
                },
                Value::Array(given),
            ) if given.len() as u64 > count => Err(format!(
                "there is room for {count} values, not {}",
                given.len()
            )),
            (
                Parts::List {
                    part,
                    count,
                    stride,
                },
                Value::Array(given),
            ) => {
                grow(
                    bytes,
                    if count.is_none() {
                        at + stride * given.len() as u64
                    } else {
                        0
                    },
                )?;
                (0..)
                    .zip(given)
                    .try_for_each(|(index, it)| self.write(it, part, at + index * stride, bytes))
            }
            (Parts::List { .. }, _) => Err("a vector, matrix or array is given as a list".into()),
            (Parts::Scalar(scalar), _) => {
                let bits = to_bits(value, scalar)
                    .ok_or_else(|| format!("{:.40} is no {scalar}", value.to_string()))?;
                grow(bytes, at + width(scalar))?;
                bytes[at as usize..][..width(scalar) as usize]
                    .copy_from_slice(&bits.to_le_bytes()[..width(scalar) as usize]);
                Ok(())
            }
        }
    }

    pub(super) fn decode(&self, bytes: &[u8], ty: &'a DataType) -> Value {
        self.read(shape(ty), 0, bytes).unwrap_or_default()
    }

    /// What lies past the buffer's end is left out.
    fn read(&self, shape: Shape<'a>, at: u64, bytes: &[u8]) -> Option<Value> {
        let rest = bytes.get(usize::try_from(at).ok()?..)?;
        Some(match self.parts(shape) {
            Parts::Members(members) => {
                let member = |(index, it): (usize, &'a Member)| {
                    Some((
                        name(members, index),
                        self.read(self::shape(&it.ty), at + u64::from(it.offset?), bytes)?,
                    ))
                };
                members.iter().enumerate().filter_map(member).collect()
            }
            Parts::List {
                part,
                count,
                stride,
            } => {
                let count = count
                    .unwrap_or(u64::MAX)
                    .min((rest.len() as u64).div_ceil(stride.max(1)));
                (0..count)
                    .map_while(|index| self.read(part, at + index * stride, bytes))
                    .collect()
            }
            Parts::Scalar(scalar) => {
                let own = rest.get(..width(scalar) as usize)?;
                from_bits(
                    own.iter()
                        .rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
                    scalar,
                )
            }
        })
    }
}

fn grow(bytes: &mut Vec<u8>, len: u64) -> Result<()> {
    if len > limits::RESOURCE_BYTES as u64 {
        return Err(format!(
            "more than the limit of {} bytes in a buffer",
            limits::RESOURCE_BYTES
        ));
    }
    bytes.resize(bytes.len().max(len as usize), 0);
    Ok(())
}

fn to_bits(value: &Value, scalar: Scalar) -> Option<u64> {
    let float = || value.as_f64().or_else(|| value.as_str()?.parse().ok());
    // Many programs write a whole number as `1.0`.
    let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() < (1_u64 << 53) as f64;
    let whole = value
        .as_f64()
        .filter(is_whole)
        .map(|it| Value::from(it as i64));
    let integer = whole.as_ref().unwrap_or(value);
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => float().map(|it| f16::from_f64(it).to_bits().into()),
        (ScalarKind::Float, 32) => float().map(|it| (it as f32).to_bits().into()),
        (ScalarKind::Float, _) => float().map(f64::to_bits),
        (ScalarKind::Sint, _) => integer
            .as_i64()
            .filter(|&it| scalar.sign_extend(it as u64) == it)
            .map(|it| it as u64),
        // A `bool` in a block has become an unsigned integer.
        _ => integer
            .as_u64()
            .or(value.as_bool().map(u64::from))
            .filter(|&it| scalar.truncate(it) == it),
    }
}

fn from_bits(bits: u64, scalar: Scalar) -> Value {
    // The shortest digits for its own width: 0.1, and not 0.10000000149.
    let float = |digits: String| {
        digits
            .parse()
            .ok()
            .and_then(serde_json::Number::from_f64)
            .map_or(Value::String(digits), Value::Number)
    };
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => float(f16::from_bits(bits as u16).to_string()),
        (ScalarKind::Float, 32) => float(f32::from_bits(bits as u32).to_string()),
        (ScalarKind::Float, _) => float(f64::from_bits(bits).to_string()),
        (ScalarKind::Sint, _) => scalar.sign_extend(bits).into(),
        _ => bits.into(),
    }
}
