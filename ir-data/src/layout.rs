//! A buffer's type, as a tree of structs and lists with numbers for leaves.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ir_core::Scalar;
use ir_core::conventions::Encoding;
use ir_exec::limits;
use ir_reflect::{DataType, Dimension, Element, Reflection};

use crate::NumberType;
use crate::error::{Error, Result, buffer_len, refuse};

/// Where each number of a buffer lies, and what it is called. Clones are cheap.
#[derive(Clone, Debug)]
pub struct BufferType(pub(crate) Arc<Node>);

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) parts: Parts,
    /// The bytes up to its end. A list with no count counts as empty.
    pub(crate) size: u64,
    /// The same, with one element in such a list.
    extent: u64,
    /// How many nodes a walk over that extent meets.
    weight: u64,
    depth: u32,
}

#[derive(Debug)]
pub(crate) enum Parts {
    Number(NumberType),
    /// A buffer's address, with the index of the reflected struct that it points to.
    Address(Option<usize>),
    /// An array, a vector or a matrix's columns. With no count, it goes on to the buffer's end.
    List {
        part: Arc<Node>,
        count: Option<u64>,
        stride: u64,
    },
    Members(Vec<Member>),
}

#[derive(Debug)]
pub(crate) struct Member {
    /// Its own, or its index if it has none or shares it.
    pub(crate) name: String,
    pub(crate) offset: u64,
    pub(crate) node: Arc<Node>,
}

/// A matrix adds two levels to those that the executor counts, and its numbers one more.
const DEPTH: u32 = limits::TYPE_NESTING + 3;

impl BufferType {
    /// The type of a buffer or of a block of push constants.
    ///
    /// # Errors
    ///
    /// If it lacks offsets or strides, holds what is no number, or nests too deep.
    pub fn new(reflection: &Reflection, ty: &DataType) -> Result<Self, Error> {
        Builder::new(reflection).data(ty, 0).map(Self)
    }

    /// The type of a struct in [`Reflection::structs`], such as one that an address points to.
    ///
    /// # Errors
    ///
    /// As for [`BufferType::new`].
    ///
    /// # Panics
    ///
    /// If there is no such struct.
    pub fn of_struct(reflection: &Reflection, index: usize) -> Result<Self, Error> {
        Builder::new(reflection).structure(index, 0).map(Self)
    }

    /// Any count of numbers, side by side.
    pub fn list_of(ty: NumberType) -> Self {
        let number = Node::new(Parts::Number(ty));
        Self(Node::list(number, None, ty.bytes() as u64))
    }

    /// The bytes from one element to the next in the array whose length the buffer decides, if it
    /// has one.
    pub fn open_stride(&self) -> Option<usize> {
        self.0.open_list().map(|(_, stride)| stride as usize)
    }

    /// The bytes of a buffer with so many elements in that array.
    ///
    /// # Errors
    ///
    /// If that is more than the executor takes.
    pub fn len_with(&self, elements: u64) -> Result<usize, Error> {
        let (start, stride) = self.0.open_list().unwrap_or_default();
        let end = start.saturating_add(elements.saturating_mul(stride));
        buffer_len(end.max(self.0.size))
    }
}

impl Node {
    pub(crate) fn new(parts: Parts) -> Arc<Self> {
        let (size, extent, weight, depth) = match &parts {
            Parts::Number(ty) => (ty.bytes() as u64, ty.bytes() as u64, 0, 0),
            Parts::Address(_) => (8, 8, 0, 0),
            Parts::List {
                part,
                count,
                stride,
            } => {
                let walked = count.unwrap_or(1);
                let last = walked.saturating_sub(1).saturating_mul(*stride);
                (
                    count.unwrap_or(0).saturating_mul(*stride),
                    last.saturating_add(part.extent),
                    walked.saturating_mul(part.weight),
                    part.depth,
                )
            }
            Parts::Members(members) => {
                let end = |len: fn(&Self) -> u64| {
                    let ends = members
                        .iter()
                        .map(|it| it.offset.saturating_add(len(&it.node)));
                    ends.max().unwrap_or(0)
                };
                let nodes = members.iter().map(|it| &it.node);
                let last = members.iter().max_by_key(|it| it.offset);
                (
                    last.map_or(0, |it| it.offset.saturating_add(it.node.size)),
                    end(|it| it.extent),
                    nodes
                        .clone()
                        .map(|it| it.weight)
                        .fold(0, u64::saturating_add),
                    nodes.map(|it| it.depth).max().unwrap_or(0),
                )
            }
        };
        Arc::new(Self {
            parts,
            size,
            extent,
            weight: weight.saturating_add(1),
            depth: depth + 1,
        })
    }

    pub(crate) fn list(part: Arc<Self>, count: Option<u64>, stride: u64) -> Arc<Self> {
        Self::new(Parts::List {
            part,
            count,
            stride,
        })
    }

    /// The type of a leaf's bits.
    pub(crate) fn number(&self) -> Option<NumberType> {
        match self.parts {
            Parts::Number(ty) => Some(ty),
            Parts::Address(_) => Some(NumberType::U64),
            _ => None,
        }
    }

    /// What lies inside any structs of one member, and its offset.
    pub(crate) fn unwrapped(&self) -> (&Self, u64) {
        let (mut node, mut offset) = (self, 0);
        while let Parts::Members(members) = &node.parts
            && let [only] = &members[..]
        {
            (node, offset) = (&only.node, offset + only.offset);
        }
        (node, offset)
    }

    /// The offset and stride of the list with no count.
    fn open_list(&self) -> Option<(u64, u64)> {
        match &self.parts {
            Parts::List {
                count: None,
                stride,
                ..
            } => Some((0, *stride)),
            Parts::Members(members) => {
                let last = members.iter().max_by_key(|it| it.offset)?;
                let (start, stride) = last.node.open_list()?;
                Some((last.offset + start, stride))
            }
            _ => None,
        }
    }
}

struct Builder<'a> {
    reflection: &'a Reflection,
    structs: HashMap<usize, Arc<Node>>,
}

impl<'a> Builder<'a> {
    fn new(reflection: &'a Reflection) -> Self {
        Self {
            reflection,
            structs: HashMap::new(),
        }
    }

    fn data(&mut self, ty: &DataType, depth: u32) -> Result<Arc<Node>> {
        let unlaid = || Error::new(format_args!("the type {} has no layout", ty.name));
        let number = |scalar: Scalar| {
            let ty = NumberType::of(scalar).ok_or_else(unlaid)?;
            Ok::<_, Error>(Node::new(Parts::Number(ty)))
        };
        let mut node = match ty.element {
            Element::Scalar { scalar, .. } => number(scalar)?,
            Element::Vector {
                scalar, components, ..
            } => {
                let part = number(scalar)?;
                Node::list(part.clone(), Some(components.into()), part.size)
            }
            Element::Matrix {
                scalar,
                columns,
                rows,
                matrix_stride,
                row_major,
                ..
            } => {
                let part = number(scalar)?;
                let strides = [matrix_stride.ok_or_else(unlaid)?.into(), part.size];
                let column = Node::list(part, Some(rows.into()), strides[usize::from(!row_major)]);
                let stride = strides[usize::from(row_major)];
                let mut matrix = Node::list(column, Some(columns.into()), stride);
                if row_major && let Some(matrix) = Arc::get_mut(&mut matrix) {
                    matrix.size = u64::from(rows) * strides[0];
                }
                matrix
            }
            Element::Struct { index, .. } => self.structure(index, depth)?,
            Element::Pointer { index, .. } => Node::new(Parts::Address(index)),
            _ if let Some(floats) = &ty.encoded
                && let Some(scalar) =
                    Encoding::named(floats.encoding).and_then(NumberType::encoded) =>
            {
                let part = Node::new(Parts::Number(scalar));
                match floats.components {
                    Some(count) => Node::list(part.clone(), Some(count.into()), part.size),
                    None => part,
                }
            }
            _ => refuse!("the type {} is not made of numbers", ty.name),
        };
        for &Dimension { length, stride, .. } in ty.arrays.iter().rev() {
            let stride = stride.filter(|&it| it > 0).ok_or_else(unlaid)?;
            node = checked(Node::list(node, length, stride.into()))?;
        }
        Ok(node)
    }

    fn structure(&mut self, index: usize, depth: u32) -> Result<Arc<Node>> {
        if let Some(node) = self.structs.get(&index) {
            return Ok(node.clone());
        }
        check_depth(depth)?;
        let (mut members, mut names) = (Vec::new(), HashSet::new());
        for (at, member) in self.reflection.structs[index].members.iter().enumerate() {
            let own = member.name.as_deref();
            let own = own.filter(|it| !it.is_empty() && names.insert(*it));
            let name = own.map_or_else(|| at.to_string(), Into::into);
            let Some(offset) = member.offset else {
                refuse!("the member {name:?} has no offset");
            };
            members.push(Member {
                name,
                offset: offset.into(),
                node: self.data(&member.ty, depth + 1)?,
            });
        }
        let node = checked(Node::new(Parts::Members(members)))?;
        self.structs.insert(index, node.clone());
        Ok(node)
    }
}

fn check_depth(depth: u32) -> Result<()> {
    if depth > DEPTH {
        refuse!(
            "more than the limit of {} nested types",
            limits::TYPE_NESTING
        );
    }
    Ok(())
}

/// Bounds the stack that a walk takes, and its time by the bytes that it covers.
fn checked(node: Arc<Node>) -> Result<Arc<Node>> {
    check_depth(node.depth)?;
    if node.weight / u64::from(DEPTH) > node.extent.saturating_add(1_024) {
        refuse!("the type has very many parts that are empty or overlap");
    }
    Ok(node)
}
