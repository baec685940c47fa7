//! The values of constant expressions. A composite shares its parts with others.

use crate::arena::{List, Pool, Table, ids};
use crate::types::{Type, TypeKind, Types};

ids! {
    Constant;
}

/// The value of a scalar. It is in the range of its type, and a float is finite and rounded to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Bool(bool),
    Int(i64),
    Float(f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Content {
    Number(Number),
    /// Components, columns, elements or members.
    Parts(List<Constant>),
    /// An array or a struct of zeros, which may be far longer than its text. A scalar, vector or
    /// matrix is never this.
    Zero,
}

#[derive(Debug)]
pub(crate) struct Constants {
    nodes: Table<Constant, (Type, Content)>,
    parts: Pool<Constant>,
}

impl Constants {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let (nodes, parts) = (Table::with_capacity(capacity), Pool::default());
        Self { nodes, parts }
    }

    pub(crate) fn table(&self) -> &Table<Constant, (Type, Content)> {
        &self.nodes
    }

    #[inline]
    pub(crate) fn add_number(&mut self, ty: Type, number: Number) -> Constant {
        self.nodes.push((ty, Content::Number(number)))
    }

    pub(crate) fn add_composite(&mut self, ty: Type, parts: &[Constant]) -> Constant {
        let parts = self.parts.add(parts.iter().copied());
        self.nodes.push((ty, Content::Parts(parts)))
    }

    pub(crate) fn add_zero(&mut self, types: &Types<'_>, ty: Type) -> Constant {
        match (types.kind(ty), ty.numeric().and(types.part(ty, 0))) {
            (TypeKind::Scalar(scalar), _) => {
                let zero = match (scalar.is_float(), scalar.is_integer()) {
                    (true, _) => Number::Float(0.0),
                    (_, true) => Number::Int(0),
                    _ => Number::Bool(false),
                };
                self.add_number(ty, zero)
            }
            (_, Some(part)) => {
                let parts = [self.add_zero(types, part); 4];
                self.add_composite(ty, &parts[..types.part_count(ty).unwrap_or(0) as usize])
            }
            _ => self.nodes.push((ty, Content::Zero)),
        }
    }

    #[inline]
    pub(crate) fn ty(&self, constant: Constant) -> Type {
        self.nodes[constant].0
    }

    #[inline]
    pub(crate) fn content(&self, constant: Constant) -> Content {
        self.nodes[constant].1
    }

    #[inline]
    pub(crate) fn number(&self, constant: Constant) -> Option<Number> {
        match self.content(constant) {
            Content::Number(number) => Some(number),
            _ => None,
        }
    }

    pub(crate) fn int(&self, constant: Constant) -> Option<i64> {
        match self.number(constant)? {
            Number::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The parts that are stored. A scalar and a [`Content::Zero`] have none.
    #[inline]
    pub(crate) fn parts(&self, constant: Constant) -> &[Constant] {
        match self.content(constant) {
            Content::Parts(parts) => &self.parts[parts],
            _ => &[],
        }
    }

    /// The part of a composite at an index that is in bounds.
    pub(crate) fn part(&mut self, types: &Types<'_>, whole: Constant, index: usize) -> Constant {
        match self.content(whole) {
            Content::Parts(parts) => self.parts[parts][index],
            _ => {
                let ty = types.part(self.ty(whole), index);
                self.add_zero(types, ty.unwrap_or(Type::ERROR))
            }
        }
    }

    /// The number of a scalar, or those of a vector.
    pub(crate) fn numbers(&self, constant: Constant) -> impl Iterator<Item = Number> {
        let parts = self.parts(constant).iter().copied();
        (self.number(constant).into_iter()).chain(parts.filter_map(|part| self.number(part)))
    }
}
