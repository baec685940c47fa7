//! Matrices.

use super::{Checked, Component, Count, Kinds, Number, Typing, broken, require};
use crate::{Opcode, Type, TypeKind};

const SCALED: &str = "the operands must be a matrix of the result's type, and a component of it";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Grid {
    pub(super) scalar: Component,
    pub(super) rows: u32,
    pub(super) columns: u32,
}

impl Grid {
    fn transposed(self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            ..self
        }
    }
}

impl Typing<'_> {
    pub(super) fn matrix(&self, ty: Type) -> Checked<Grid> {
        let TypeKind::Matrix { column, count } = self.module.type_kind(ty) else {
            return Err(broken("a matrix is needed"));
        };
        Ok(Grid {
            columns: count,
            ..self.column(column)?
        })
    }

    fn column(&self, ty: Type) -> Checked<Grid> {
        let vector = self.numeric("a column", ty, Kinds::FLOAT)?;
        let Count::Vector(rows) = vector.count else {
            return Err(broken("a vector is needed"));
        };
        Ok(Grid {
            scalar: vector.scalar,
            rows: rows.into(),
            columns: 1,
        })
    }

    fn row(&self, ty: Type) -> Checked<Grid> {
        self.column(ty).map(Grid::transposed)
    }

    pub(super) fn matrix_product(&self, opcode: Opcode) -> Checked {
        let (result, [a, b]) = (self.result()?, self.args()?);
        let (result, a, b) = match opcode {
            Opcode::VectorTimesMatrix => (self.row(result)?, self.row(a)?, self.matrix(b)?),
            Opcode::MatrixTimesVector => (self.column(result)?, self.matrix(a)?, self.column(b)?),
            Opcode::OuterProduct => (self.matrix(result)?, self.column(a)?, self.row(b)?),
            _ => (self.matrix(result)?, self.matrix(a)?, self.matrix(b)?),
        };
        let columns = b.columns;
        require(
            a.scalar == b.scalar && a.columns == b.rows && result == Grid { columns, ..a },
            "the factors and the product must agree in their sizes and components",
        )
    }

    pub(super) fn matrix_times_scalar(&self) -> Checked {
        let (result, [matrix, factor]) = (self.result()?, self.args()?);
        if Number::of(self.module, result).is_some_and(|it| it.count == Count::Cooperative) {
            let fits = self.are_alike(matrix, result) && self.part_type(result, 0) == Some(factor);
            return require(fits, SCALED);
        }
        let factor = self.scalar("the factor", factor, Kinds::FLOAT)?;
        require(
            matrix == result && self.matrix(result)?.scalar == factor,
            SCALED,
        )
    }

    pub(super) fn transpose(&self) -> Checked {
        let (result, [matrix]) = (self.result()?, self.args()?);
        require(
            self.matrix(result)? == self.matrix(matrix)?.transposed(),
            "the result must have the operand's rows as its columns",
        )
    }
}
