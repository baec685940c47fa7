//! Constants and specialization constants.

use spirv_syntax::grammar::{Grammar, InstructionClass};

use super::{Checked, Fault, Kinds, Typing, any_of, bad_shape, require};
use crate::{InstKind, Module, Opcode, Operand, TypeKind, Value};

/// Whether `value` is a constant, a specialization constant or undefined, at module level.
#[inline]
pub(in crate::validate) fn is_constant(module: &Module, value: Value) -> bool {
    let opcode = module.def_op(value).and_then(|(op, _)| op.opcode());
    module.is_global(value)
        && match opcode {
            Some(any_of!(Constant ConstantComposite Undef PoisonKHR)) => true,
            _ => opcode
                .and_then(|opcode| Grammar::get().instruction(opcode))
                .is_some_and(|info| info.class == InstructionClass::Constant),
        }
}

/// Whether `value` is one of those, and an integer.
pub(in crate::validate) fn is_integer_constant(module: &Module, value: Value) -> bool {
    let kind = module.try_type_of(value).map(|ty| module.type_kind(ty));
    matches!(kind, Some(TypeKind::Scalar(it)) if it.is_int()) && is_constant(module, value)
}

impl Typing<'_> {
    pub(super) fn bool_constant(&self) -> Checked {
        self.args::<0>()?;
        let kind = self.module.type_kind(self.result()?);
        let fits = kind == TypeKind::Scalar(crate::Scalar::BOOL);
        require(fits, "`true` and `false` must be bools")
    }

    #[inline]
    pub(super) fn number_constant(&self) -> Checked {
        let scalar = self.scalar("a number", self.result()?, Kinds::NUMBER.or_encoded())?;
        match (self.operands, scalar.width) {
            ([Operand::Literal(_)], ..=32) | ([Operand::Literal(_), Operand::Literal(_)], 64) => {
                Ok(())
            }
            _ => Err(Fault::new("the number must have as many words as its type")),
        }
    }

    pub(super) fn empty_constant(&self) -> Checked {
        self.args::<0>()?;
        let kind = self.module.type_kind(self.result()?);
        let has_values = !matches!(kind, TypeKind::Void | TypeKind::Function { .. });
        require(
            has_values,
            "no value is of type void, or of a function type",
        )
    }

    pub(super) fn null(&self) -> Checked {
        self.empty_constant()?;
        let has_none = matches!(
            self.module.type_opcode(self.result()?),
            any_of!(
                TypeImage TypeSampler TypeSampledImage TypeRuntimeArray TypeRayQueryKHR
                TypeAccelerationStructureKHR
            )
        );
        require(!has_none, "the type has no null")
    }

    pub(super) fn constant_operands(&self) -> Checked {
        let mut values = self.operands.iter().filter_map(|it| it.value());
        let are_constants = values.all(|value| is_constant(self.module, value));
        require(are_constants, "a constant can be made only of constants")
    }

    pub(super) fn composite_constant(&self) -> Checked {
        self.constant_operands()?;
        self.one_operand_for_each_part()
    }

    pub(super) fn spec_operation(&self) -> Checked {
        self.grammar(Opcode::SpecConstantOp)?;
        self.constant_operands()?;
        let [Operand::Literal(opcode), operands @ ..] = self.operands else {
            return Err(bad_shape());
        };
        let opcode = Opcode(*opcode as u16);
        match opcode {
            any_of!(
                SConvert UConvert FConvert SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem SMod
                ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor
                BitwiseAnd VectorShuffle CompositeExtract CompositeInsert LogicalOr LogicalAnd
                LogicalNot LogicalEqual LogicalNotEqual Select IEqual INotEqual ULessThan SLessThan
                UGreaterThan SGreaterThan ULessThanEqual SLessThanEqual UGreaterThanEqual
                SGreaterThanEqual QuantizeToF16 CooperativeMatrixLengthKHR CooperativeMatrixLengthNV
                // The specification has these only for kernels, but shader compilers emit them.
                ConvertFToS ConvertSToF ConvertFToU ConvertUToF ConvertPtrToU ConvertUToPtr Bitcast
                FNegate FAdd FSub FMul FDiv FRem FMod
            ) => Self { operands, ..*self }.check(InstKind::Spirv(opcode)),
            _ => Err(Fault::new(format_args!(
                "Op{opcode} cannot make a specialization constant"
            ))),
        }
    }
}
