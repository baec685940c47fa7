//! Products, determinants and inverses. A matrix's components are in order of its columns.

use ir_core::{Opcode, Operand, ScalarKind, Value};

use super::number::{Num, Nums, dot};
use super::{Lowerer, value_at};
use crate::error::Result;
use crate::graph::Word;

/// `a * b`, where `a` has as many columns, and `b` as many rows, as `inner` says.
fn product<'a>(a: &[Num<'a>], b: &[Num<'a>], inner: usize) -> Nums<'a> {
    let rows = a.len() / inner;
    let entry = |column: &[Num<'a>], row| {
        dot(
            a.iter().copied().skip(row).step_by(rows),
            column.iter().copied(),
        )
    };
    b.chunks(inner)
        .flat_map(|column| (0..rows).map(move |row| entry(column, row)))
        .collect()
}

/// The signed determinant of a square matrix without one column and row.
fn cofactor<'a>(matrix: &[Num<'a>], column: usize, row: usize) -> Num<'a> {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
    let minor = determinant(&kept.map(|at| matrix[at]).collect::<Nums<'a>>());
    if (column + row).is_multiple_of(2) {
        minor
    } else {
        -minor
    }
}

pub(super) fn determinant<'a>(matrix: &[Num<'a>]) -> Num<'a> {
    match *matrix {
        [only] => only,
        [a, b, c, d] => a * d - b * c,
        _ => dot(
            matrix.iter().copied(),
            (0..matrix.len().isqrt()).map(|row| cofactor(matrix, 0, row)),
        ),
    }
}

pub(super) fn inverse<'a>(matrix: &[Num<'a>]) -> Nums<'a> {
    let (size, scale) = (matrix.len().isqrt(), 1.0 / determinant(matrix));
    (0..matrix.len())
        .map(|at| cofactor(matrix, at % size, at / size) * scale)
        .collect()
}

impl Lowerer<'_> {
    pub(super) fn matrix(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Option<Vec<Word>>> {
        let ty = self.module.type_of(result);
        let module = self.module;
        let parts = |ty| module.part_count(ty).unwrap_or(1) as usize;
        let numbers = match opcode {
            Opcode::Dot
            | Opcode::VectorTimesMatrix
            | Opcode::MatrixTimesVector
            | Opcode::MatrixTimesMatrix
            | Opcode::OuterProduct => {
                let [a, b] = [0, 1].map(|at| value_at(operands, at));
                let inner = if opcode == Opcode::OuterProduct {
                    1
                } else {
                    parts(module.type_of(a))
                };
                let rounding = self.rounding_of(result)?;
                let [a, b] = [a, b].map(|it| self.read(it, ScalarKind::Float));
                product(&rounding.of_all(&a?), &b?, inner)
            }
            Opcode::Transpose => {
                let (words, rows) = (self.words(value_at(operands, 0))?, parts(ty));
                let matrix = Nums::from_iter(self.components(&words, self.scalar(ty)?));
                let turned = (0..rows).flat_map(|row| matrix.iter().skip(row).step_by(rows));
                return Ok(Some(turned.flat_map(|it| it.words()).collect()));
            }
            _ => return Ok(None),
        };
        self.pack(ty, numbers).map(Some)
    }
}
