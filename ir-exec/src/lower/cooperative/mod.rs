//! Cooperative matrices. A value of one is the words of the elements that its lane holds, so an
//! operation on each element is lowered as that on a vector is.

mod grid;
mod product;
mod transfer;

use ir_core::conventions::{CooperativeMatrix, Family};
use ir_core::{Module, Opcode, Operand, Type, Value};

use self::grid::Grid;
pub(super) use self::grid::Spread;
use super::number::Num;
use super::{Lowerer, stage, value_at};
use crate::alu::Alu;
use crate::error::{ErrorKind, Result, unsupported};
use crate::graph::Word;

/// Whether the result of an opcode depends on which lane holds which element.
pub(super) fn crosses_lanes(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::CooperativeMatrixLoadKHR
            | Opcode::CooperativeMatrixStoreKHR
            | Opcode::CooperativeMatrixMulAddKHR
    )
}

/// Folds the specialization constants that ask for a matrix's length, and what is made of them,
/// such as the length of an array. The rest of the module is specialized already.
pub(crate) fn specialize_lengths(module: &mut Module, subgroup_size: u32) -> Result<()> {
    let asks = |value| match *module.def_op(value)?.1 {
        [Operand::Literal(opcode), Operand::Type(ty)]
            if module.is_global(value) && opcode == Opcode::CooperativeMatrixLengthKHR.0.into() =>
        {
            Some((module.def_inst(value)?, CooperativeMatrix::of(module, ty)?))
        }
        _ => None,
    };
    let asked = Vec::from_iter(module.all_values().filter_map(asks));
    if asked.is_empty() {
        return Ok(());
    }
    let stage = stage::of(module, &[], subgroup_size)?;
    for (inst, matrix) in asked {
        // A matrix that cannot be run is refused where the entry point uses it.
        if let Ok(spread) = Spread::of(module, matrix, stage, subgroup_size) {
            module.rewrite(inst, Opcode::Constant, &[Operand::Literal(spread.length())]);
        }
    }
    ir_passes::specialize(module, &ir_passes::SpecValues::new())
        .map_err(|it| ErrorKind::BadArgument.because(it))?;
    ir_core::validate(module).map_err(|it| ErrorKind::BadArgument.because(it))
}

impl<'a> Lowerer<'a> {
    /// What takes more for a cooperative matrix than it does for a vector.
    pub(super) fn cooperative(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Option<Vec<Word>>> {
        let ty = self.module.type_of(result);
        let arg = |at| value_at(operands, at);
        Ok(Some(match (opcode, self.layouts.spread(ty)?) {
            (Opcode::CooperativeMatrixLoadKHR, _) => self.load_matrix(ty, operands)?,
            (Opcode::CooperativeMatrixMulAddKHR, _) => self.multiply_and_add(result, operands)?,
            (Opcode::CooperativeMatrixLengthKHR, _) => {
                let matrix = operands[0].ty().expect("the operand is a type");
                vec![self.b.constant(self.spread(matrix)?.length())]
            }
            (Opcode::CompositeConstruct, Some(_)) => {
                return self.composite(Opcode::CompositeConstructReplicateEXT, result, operands);
            }
            (Opcode::MatrixTimesScalar, Some(_)) if !self.holds_floats(ty) => {
                return self.arithmetic(Opcode::IMul, result, operands);
            }
            // The validator cannot know the length, so even a literal index may be past it.
            (Opcode::CompositeExtract, _) if self.is_past_length(arg(0), &operands[1..])? => {
                self.zeros(ty)?
            }
            (Opcode::CompositeInsert, _) if self.is_past_length(arg(1), &operands[2..])? => {
                self.words(arg(1))?.to_vec()
            }
            (_, Some(spread)) if Family::of(opcode).is_computation() => {
                for value in operands.iter().filter_map(|it| it.value()) {
                    let other = self.layouts.spread(self.module.type_of(value))?;
                    if other.is_some_and(|it| it.rows != spread.rows) {
                        return unsupported("an operation that transposes a cooperative matrix");
                    }
                }
                return Ok(None);
            }
            _ => return Ok(None),
        }))
    }

    fn spread(&self, ty: Type) -> Result<Spread> {
        match self.layouts.spread(ty)? {
            Some(spread) => Ok(spread),
            None => unsupported(format_args!("Op{}", self.module.type_opcode(ty))),
        }
    }

    fn holds_floats(&self, matrix: Type) -> bool {
        self.module.type_opcode(self.component(matrix)) == Opcode::TypeFloat
    }

    fn is_past_length(&self, composite: Value, path: &[Operand]) -> Result<bool> {
        let mut ty = self.module.type_of(composite);
        for index in path.iter().filter_map(|it| it.literal()) {
            match self.module.part_type(ty, index) {
                Some(part) => ty = part,
                None => return Ok(index >= self.spread(ty)?.length()),
            }
        }
        Ok(false)
    }

    /// The row and the column of the grid that a lane stands in.
    fn place_in(&self, grid: Grid) -> [Num<'a>; 2] {
        let lane = Num::word(self.b, self.lane_in(grid.lanes()));
        [
            lane.by(Alu::Shr, grid.columns.ilog2().into()),
            lane.by(Alu::And, (grid.columns - 1).into()),
        ]
    }
}
