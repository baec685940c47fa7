//! Arithmetic, bit operations and comparisons.

use super::{Checked, Kinds, Typing, always, broken, require};
use crate::{Opcode, Operand, Type, TypeKind, Version};

const SAME_TYPE: &str = "the operands must have the result's type";

impl Typing<'_> {
    /// `N` operands and the result all have one type.
    #[inline]
    pub(super) fn uniform<const N: usize>(&self, kinds: Kinds) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        self.numeric("the result", result, kinds)?;
        require(args == [result; N], SAME_TYPE)
    }

    /// `N` integer operands differ from the result at most in sign.
    #[inline]
    pub(super) fn any_sign<const N: usize>(&self) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        self.numeric("the result", result, Kinds::INT)?;
        args.into_iter()
            .try_for_each(|arg| self.like_integer(arg, result))
    }

    #[inline]
    fn like_integer(&self, ty: Type, other: Type) -> Checked {
        let size = |ty| {
            let numeric = self.module.numeric(ty).filter(|it| it.scalar.is_int())?;
            Some((numeric.scalar.width, numeric.count))
        };
        require(
            ty == other || size(ty) == size(other),
            "the integers must agree in width and number of components",
        )
    }

    pub(super) fn shift(&self) -> Checked {
        let (result, [base, amount]) = (self.result()?, self.args()?);
        let count = self.numeric("the result", result, Kinds::INT)?.count;
        self.sized("the amount", amount, Kinds::INT, count)?;
        self.like_integer(base, result)
    }

    /// The operands are bit patterns, then an offset and a count.
    pub(super) fn bit_field<const N: usize>(&self) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        self.numeric("the result", result, Kinds::INT)?;
        self.scalar("the offset", args[N - 2], Kinds::INT)?;
        self.scalar("the count", args[N - 1], Kinds::INT)?;
        require(args[..N - 2].iter().all(|&arg| arg == result), SAME_TYPE)
    }

    /// The result is a low half, and a carry or a high half.
    pub(super) fn wide_result(&self, kinds: Kinds) -> Checked {
        let (result, [a, b]) = (self.result()?, self.args()?);
        self.numeric("an operand", a, kinds)?;
        require(
            a == b && self.module.members(result).eq([a, a]),
            "the result must be a struct of two members, each of the operands' type",
        )
    }

    pub(super) fn dot(&self) -> Checked {
        let (result, [a, b]) = (self.result()?, self.args()?);
        self.scalar("the result", result, Kinds::FLOAT)?;
        require(
            a == b && self.component(a) == Some(result),
            "the operands must be two like vectors of the result's type",
        )
    }

    pub(super) fn integer_dot(&self, opcode: Opcode) -> Checked {
        self.grammar(opcode)?;
        let (result, ([a, b], rest)) = (self.result()?, self.leading()?);
        self.scalar("the result", result, Kinds::INT)?;
        self.numeric("an operand", a, Kinds::INT)?;
        self.like_integer(b, a)?;
        match rest.first() {
            Some(&sum) if !matches!(sum, Operand::Literal(_)) => {
                let fits = self.type_of(sum)? == result;
                require(fits, "the accumulator must have the result's type")
            }
            _ => Ok(()),
        }
    }

    /// The type of a vector's components.
    #[inline]
    pub(super) fn component(&self, ty: Type) -> Option<Type> {
        match self.module.type_kind(ty) {
            TypeKind::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    pub(super) fn vector_times_scalar(&self) -> Checked {
        let (result, [vector, scalar]) = (self.result()?, self.args()?);
        self.numeric("the result", result, Kinds::FLOAT)?;
        require(
            vector == result && self.component(result) == Some(scalar),
            "the operands must be a vector of the result's type, and a component of it",
        )
    }

    #[inline]
    pub(super) fn compare(&self, kinds: Kinds) -> Checked {
        let (result, [a, b]) = (self.result()?, self.args()?);
        let count = self.numeric("an operand", a, kinds)?.count;
        self.sized("the result", result, Kinds::BOOL, count)?;
        if kinds == Kinds::INT {
            self.like_integer(b, a)
        } else {
            require(a == b, "the operands must have the same type")
        }
    }

    pub(super) fn reduce_bools(&self) -> Checked {
        let (result, [vector]) = (self.result()?, self.args()?);
        self.scalar("the result", result, Kinds::BOOL)?;
        let fits = self.component(vector) == Some(result);
        require(fits, "the operand must be a vector of bools")
    }

    pub(super) fn select(&self) -> Checked {
        let module = self.module;
        let (result, [condition, a, b]) = (self.result()?, self.args()?);
        always(
            [a, b] == [result; 2],
            "both choices must have the result's type",
        )?;
        let count = self.numeric("the condition", condition, Kinds::BOOL)?.count;
        let takes_one = match module.type_kind(result) {
            TypeKind::Vector { count: own, .. } if own == u32::from(count) => return Ok(()),
            TypeKind::Void => return Err(broken("the result cannot be void")),
            TypeKind::Vector { .. }
            | TypeKind::Matrix { .. }
            | TypeKind::Array { .. }
            | TypeKind::Struct => module.version() >= Version::V1_4 || self.is_global,
            _ => true,
        };
        require(
            count == 1 && takes_one,
            "the condition must have a bool for each component, or from SPIR-V 1.4 one for all",
        )
    }
}
