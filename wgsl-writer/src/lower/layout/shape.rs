//! How a value lies in memory, in terms of types that WGSL has.

use std::ops::{Index, Range};

use ir_core::{Numeric, Scalar, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ShapeId(u32);

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) form: Form,
    /// The size and alignment that WGSL gives it.
    pub(super) size: u64,
    pub(super) align: u32,
    /// The module's own type, if that has this shape.
    pub(super) same: Option<Type>,
    /// Whether it breaks the 16-byte rules of uniform buffers.
    pub(super) is_loose: bool,
    /// For a struct or a trimmed array whose members are those of the struct around it: how many.
    /// WGSL rounds a struct's size up, where a scalar layout may put the next member.
    pub(super) spread: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Numeric(Numeric),
    Matrix {
        column: Numeric,
        count: u32,
    },
    Atomic(Scalar),
    /// A vector whose components are members of the struct around it.
    Scattered(Numeric),
    /// The elements of an array, the columns of a matrix or the components of a vector. If
    /// `wrapped`, `element` is a struct whose one field is the part.
    Array {
        element: ShapeId,
        length: Length,
        wrapped: bool,
    },
    /// An array whose last element has no padding, since something else lies there. `parts` is a
    /// struct of an array of the other elements, if there are any, and of that one.
    Trimmed {
        parts: ShapeId,
        last: u32,
    },
    /// A row-major matrix, which lies as its transpose does.
    Transposed(ShapeId),
    /// `fields` has an entry for each member of `logical`, in the module's order.
    Struct {
        logical: Option<Type>,
        fields: Range<usize>,
    },
    /// A struct with no members.
    Empty,
    /// Memory that WGSL has no type for. Only its use is refused, with this feature.
    Omitted(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    Fixed(u32),
    Declared(Value),
    Runtime,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub(super) shape: ShapeId,
    pub(super) offset: u32,
    /// The first member of the WGSL struct that holds it.
    pub(super) position: u32,
}

#[derive(Default)]
pub(super) struct Shapes {
    shapes: Vec<Shape>,
    pub(super) fields: Vec<Field>,
}

impl Shape {
    pub(super) fn new(form: Form, size: u64, align: u32) -> Self {
        Self {
            form,
            size,
            align,
            same: None,
            is_loose: false,
            spread: None,
        }
    }

    /// How many members of a WGSL struct it takes.
    pub(super) fn member_count(&self) -> u32 {
        match self.form {
            Form::Empty | Form::Omitted(_) => 0,
            Form::Scattered(numeric) => numeric.count.into(),
            _ => self.spread.unwrap_or(1),
        }
    }

    pub(super) fn is_runtime_array(&self) -> bool {
        matches!(
            self.form,
            Form::Array {
                length: Length::Runtime,
                ..
            }
        )
    }
}

impl Shapes {
    pub(super) fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        ShapeId(self.shapes.len() as u32 - 1)
    }

    /// Whether any shape has an array in it.
    pub(super) fn has_array(&self) -> bool {
        self.shapes
            .iter()
            .any(|it| matches!(it.form, Form::Array { .. } | Form::Trimmed { .. }))
    }

    /// The fields of a struct. Any other shape has none.
    pub(super) fn fields_of(&self, shape: ShapeId) -> &[Field] {
        match &self[shape].form {
            Form::Struct { fields, .. } => &self.fields[fields.clone()],
            _ => &[],
        }
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}

/// The bytes that a scalar takes.
pub(super) fn width_of(scalar: Scalar) -> u32 {
    if scalar.width == 16 { 2 } else { 4 }
}
