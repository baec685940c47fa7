//! Arithmetic, bit operations and comparisons.

use super::{Checked, Count, Kinds, Number, Typing, broken, require};
use crate::{Opcode, Operand, Type, TypeKind, Version};

const SAME_TYPE: &str = "the operands must have the result's type";

impl Typing<'_> {
    /// `N` operands and the result all have one type.
    #[inline]
    pub(super) fn uniform<const N: usize>(&self, kinds: Kinds) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        self.numeric("the result", result, kinds)?;
        require(
            args.into_iter().all(|arg| self.are_alike(arg, result)),
            SAME_TYPE,
        )
    }

    pub(super) fn quantize(&self) -> Checked {
        self.uniform::<1>(Kinds::FLOAT)?;
        let scalar = self
            .numeric("the result", self.result()?, Kinds::FLOAT)?
            .scalar;
        require(scalar.width == 32, "only 32-bit floats can be quantized")
    }

    /// `N` integer operands differ from the result at most in sign.
    #[inline]
    pub(super) fn any_sign<const N: usize>(&self, kinds: Kinds) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        let count = self.numeric("the result", result, kinds)?.count;
        for arg in args {
            self.like_integer(arg, result)?;
            if count == Count::Cooperative {
                self.same_elements(arg, result)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn like_integer(&self, ty: Type, other: Type) -> Checked {
        let integers = |ty| Number::of(self.module, ty).filter(|it| Kinds::INT.has(it.scalar.kind));
        let agree = |(a, b): (Number, Number)| {
            a.scalar.width == b.scalar.width && a.count.agrees_with(b.count)
        };
        require(
            ty == other || integers(ty).zip(integers(other)).is_some_and(agree),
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
        let scalar = self.scalar("the result", result, Kinds::FLOAT.or_encoded())?;
        require(scalar.width >= 16, "floats this narrow have no dot product")?;
        require(
            self.are_alike(a, b) && self.component(a) == Some(result),
            "the operands must be two like vectors of the result's type",
        )
    }

    pub(super) fn integer_dot(&self, opcode: Opcode) -> Checked {
        self.grammar(opcode)?;
        let (result, ([a, b], rest)) = (self.result()?, self.leading()?);
        let sum = self.scalar("the result", result, Kinds::INT)?;
        let Number { scalar, count } = self.numeric("an operand", a, Kinds::INT)?;
        self.like_integer(b, a)?;
        let is_packed = matches!(rest.last(), Some(Operand::Literal(_)));
        let width = match count {
            Count::Scalar if is_packed && scalar.width == 32 => 8,
            Count::Scalar => return Err(broken("a scalar must be 32 bits, with a packed format")),
            _ => scalar.width,
        };
        require(
            sum.width >= width,
            "the result cannot be narrower than a component",
        )?;
        match rest.first() {
            Some(&sum) if !matches!(sum, Operand::Literal(_)) => {
                let fits = self.type_of(sum)? == result;
                require(fits, "the accumulator must have the result's type")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn vector_times_scalar(&self) -> Checked {
        let (result, [vector, scalar]) = (self.result()?, self.args()?);
        self.numeric("the result", result, Kinds::FLOAT)?;
        require(
            self.are_alike(vector, result) && self.component(result) == Some(scalar),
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
            require(self.are_alike(a, b), "the operands must have the same type")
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
        require(
            [a, b] == [result; 2],
            "both choices must have the result's type",
        )?;
        let count = self.numeric("the condition", condition, Kinds::BOOL)?.count;
        let takes_one = match (module.type_kind(result), Number::of(module, result)) {
            (_, Some(own)) if own.count.agrees_with(count) => return Ok(()),
            (TypeKind::Void, _) => return Err(broken("the result cannot be void")),
            (TypeKind::Matrix { .. } | TypeKind::Array { .. } | TypeKind::Struct, _)
            | (_, Some(_)) => module.version() >= Version::V1_4 || self.is_global,
            (TypeKind::RuntimeArray { .. }, _) => false,
            _ => true,
        };
        require(
            count == Count::Scalar && takes_one,
            "the condition must have a bool for each component, or from SPIR-V 1.4 one for all",
        )
    }
}
