//! Visits each number of a buffer, with the members and indices that lead to it.

use std::fmt::Write;

use crate::layout::{Node, Parts};
use crate::{BufferType, Number, NumberType};

#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    Member(&'a str),
    Index(u64),
}

/// The place of one number in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    offset: usize,
    ty: NumberType,
    /// For an address, the struct that it points to, if it points to one.
    address: Option<Option<usize>>,
    path: &'a [Step<'a>],
}

impl Field<'_> {
    /// The bytes before it.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Its type. That of an address is `u64`.
    pub fn ty(&self) -> NumberType {
        self.ty
    }

    /// Whether the shader declares it as a buffer's address.
    pub fn is_address(&self) -> bool {
        self.address.is_some()
    }

    /// The index in [`Reflection::structs`](ir_reflect::Reflection::structs) of the struct that it
    /// points to, if it is the address of one.
    pub fn pointee(&self) -> Option<usize> {
        self.address.flatten()
    }

    /// The members that lead to it, the outermost first.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.iter().filter_map(|step| match *step {
            Step::Member(name) => Some(name),
            Step::Index(_) => None,
        })
    }

    /// The indices that lead to it, the outermost first.
    pub fn indices(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.path.iter().filter_map(|step| match *step {
            Step::Member(_) => None,
            Step::Index(index) => Some(index),
        })
    }

    /// Its members and indices, as in `lights[2].color[0]`. A matrix has its column first.
    pub fn path(&self) -> String {
        self.path.iter().fold(String::new(), |mut text, step| {
            let dot = if text.is_empty() { "" } else { "." };
            let _ = match step {
                Step::Member(name) => write!(text, "{dot}{}", name.escape_debug()),
                Step::Index(index) => write!(text, "[{index}]"),
            };
            text
        })
    }

    /// Its number in a buffer.
    ///
    /// # Panics
    ///
    /// If the buffer is shorter than the one that is walked.
    pub fn get(&self, buffer: &[u8]) -> Number {
        self.ty.read(&buffer[self.offset..])
    }

    /// Sets it in a buffer, to the [nearest](NumberType::nearest) number of its type.
    ///
    /// # Panics
    ///
    /// As for [`Field::get`].
    pub fn set(&self, buffer: &mut [u8], value: f64) {
        self.ty.nearest(value).write(&mut buffer[self.offset..]);
    }
}

impl BufferType {
    /// Visits each number that lies wholly in a buffer of `len` bytes, in the order of declaration.
    ///
    /// Padding, and bytes past the end of the type, belong to no field.
    pub fn walk(&self, len: usize, mut visit: impl FnMut(Field<'_>)) {
        walk(&self.0, 0, len as u64, &mut Vec::new(), &mut visit);
    }
}

fn walk<'a>(
    node: &'a Node,
    at: u64,
    len: u64,
    path: &mut Vec<Step<'a>>,
    visit: &mut impl FnMut(Field<'_>),
) {
    match &node.parts {
        Parts::Members(members) => {
            for member in members.iter().filter(|it| at + it.offset < len) {
                path.push(Step::Member(&member.name));
                walk(&member.node, at + member.offset, len, path, visit);
                path.pop();
            }
        }
        Parts::List {
            part,
            count,
            stride,
        } => {
            let room = (len - at).div_ceil((*stride).max(1));
            for index in 0..count.unwrap_or(room).min(room) {
                path.push(Step::Index(index));
                walk(part, at + index * stride, len, path, visit);
                path.pop();
            }
        }
        Parts::Number(_) | Parts::Address(_) => {
            if let Some(ty) = node.number().filter(|it| at + it.bytes() as u64 <= len) {
                visit(Field {
                    offset: at as usize,
                    ty,
                    address: match node.parts {
                        Parts::Address(pointee) => Some(pointee),
                        _ => None,
                    },
                    path,
                });
            }
        }
    }
}
