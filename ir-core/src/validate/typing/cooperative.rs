//! What `SPV_KHR_cooperative_matrix` asks beyond the roles of its operands. A size that
//! specialization decides agrees with any.

use super::{Checked, Kinds, Typing, broken, is_integer_constant, require};
use crate::conventions::CooperativeMatrix;
use crate::{Opcode, Operand, Type, Value};

impl Typing<'_> {
    fn may_be_equal(&self, pairs: &[[Value; 2]]) -> bool {
        pairs.iter().all(|pair| {
            let [a, b] = pair.map(|it| self.module.constant_bits(it));
            a.zip(b).is_none_or(|(a, b)| a == b)
        })
    }

    /// Checks an operand and the result of an operation on each element. Other types pass.
    #[cold]
    pub(super) fn same_elements(&self, a: Type, b: Type) -> Checked {
        let (a, b) = match [a, b].map(|it| CooperativeMatrix::of(self.module, it)) {
            [None, None] => return Ok(()),
            [Some(a), Some(b)] => (a, b),
            _ => return Err(broken("cooperative matrices of two extensions cannot mix")),
        };
        // A decoration can make a conversion transpose.
        let fits = |rows, columns| {
            self.may_be_equal(&[[a.scope, b.scope], [a.rows, rows], [a.columns, columns]])
        };
        require(
            fits(b.rows, b.columns) || fits(b.columns, b.rows),
            "the cooperative matrices must agree in scope, rows and columns",
        )
    }

    fn cooperative(&self, ty: Type) -> Checked<CooperativeMatrix> {
        CooperativeMatrix::of(self.module, ty)
            .ok_or_else(|| broken("the matrix must be of an OpTypeCooperativeMatrixKHR"))
    }

    pub(super) fn cooperative_product(&self) -> Checked {
        let (result, ([a, b, c], _)) = (self.result()?, self.leading()?);
        let [result, a, b, c] = [result, a, b, c].map(|it| self.cooperative(it));
        let (result, a, b, c) = (result?, a?, b?, c?);
        require(
            self.may_be_equal(&[a, b, c].map(|it| [it.scope, result.scope]))
                && self.may_be_equal(&[
                    [a.rows, result.rows],
                    [c.rows, result.rows],
                    [b.columns, result.columns],
                    [c.columns, result.columns],
                    [a.columns, b.rows],
                ]),
            "the factors, the addend and the result must agree in their scopes and sizes",
        )
    }

    /// A load or a store.
    pub(super) fn cooperative_transfer(&self, opcode: Opcode) -> Checked {
        let ([pointer], rest) = self.leading()?;
        let (matrix, rest) = match (opcode, rest) {
            (Opcode::CooperativeMatrixStoreKHR, [matrix, rest @ ..]) => {
                self.writable(pointer)?;
                (self.type_of(*matrix)?, rest)
            }
            _ => (self.result()?, rest),
        };
        self.cooperative(matrix)?;
        let is_layout = |it: &Operand| {
            it.value()
                .is_some_and(|it| is_integer_constant(self.module, it))
        };
        require(
            rest.first().is_some_and(is_layout),
            "the layout must be an integer constant",
        )?;
        let [_, stride, memory_operands @ ..] = rest else {
            return Ok(());
        };
        self.scalar("the stride", self.type_of(*stride)?, Kinds::INT)?;
        self.memory_operands(memory_operands)
    }
}
