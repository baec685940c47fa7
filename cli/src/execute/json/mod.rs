//! A buffer's bytes as JSON, by the shader's own types.
//!
//! A struct is an object, and a vector, a matrix's columns or an array is a list. A struct of one
//! member may be given as that member, and what is left out is zero. A float that is not finite is
//! the string `inf`, `-inf` or `NaN`.

mod read;
mod write;

use std::borrow::Cow;

use ir_core::Scalar;
use ir_reflect::{DataType, Dimension, Element, Member, Reflection};

pub(super) use self::write::write_texels;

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

fn name(members: &[Member], index: usize) -> Cow<'_, str> {
    let own = members[index].name.as_deref().filter(|it| !it.is_empty());
    own.map_or_else(|| index.to_string().into(), Cow::Borrowed)
}

#[derive(Clone, Copy)]
pub(super) struct Codec<'a>(pub(super) &'a Reflection);

impl<'a> Codec<'a> {
    fn parts(self, shape: Shape<'a>) -> Parts<'a> {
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
}
