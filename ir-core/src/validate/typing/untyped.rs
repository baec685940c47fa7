//! The instructions of untyped pointers, which name the type that they look at memory through.

use super::{Checked, Kinds, Typing, bad_shape, broken, require};
use crate::{Opcode, Operand, StorageClass, Type};

impl Typing<'_> {
    /// The storage class of an untyped pointer.
    fn untyped(&self, ty: Type) -> Checked<StorageClass> {
        let class = self.module.storage_class(ty);
        let class = class.filter(|_| self.module.pointee(ty).is_none());
        class.ok_or_else(|| broken("an untyped pointer is needed"))
    }

    pub(super) fn untyped_variable(&self) -> Checked {
        self.grammar(Opcode::UntypedVariableKHR)?;
        let class = self.untyped(self.result()?)?;
        self.variable_class(class)?;
        let is_own = self.operands.first() == Some(&Operand::Literal(class.0));
        require(is_own, "a variable must have its type's storage class")?;
        match *self.operands {
            [_] => require(
                !matches!(
                    class,
                    StorageClass::Function | StorageClass::Private | StorageClass::Workgroup
                ),
                "the variable must name the type that it holds",
            ),
            [_, Operand::Type(held), ref initial @ ..] => self.initializer(held, initial),
            _ => Err(broken("operand 1 must be a type")),
        }
    }

    /// An access chain whose first `elements` indices step over whole values of its type.
    pub(super) fn untyped_access(&self, elements: usize) -> Checked {
        let &[Operand::Type(whole), base, ref indices @ ..] = self.operands else {
            return Err(broken("the operands must be a type, a base and indices"));
        };
        let fits = self.pointee(self.type_of(base)?)?.0 == self.untyped(self.result()?)?;
        require(fits, "the result must have the base's storage class")?;
        self.follow_indices(whole, indices, elements).map(drop)
    }

    pub(super) fn untyped_array_length(&self) -> Checked {
        let &[Operand::Type(block), pointer, Operand::Literal(member)] = self.operands else {
            return Err(broken(
                "the operands must be a type, a pointer and a member",
            ));
        };
        self.scalar("the result", self.result()?, Kinds::UINT)?;
        self.pointee(self.type_of(pointer)?)?;
        self.ends_in_runtime_array(block, member)
    }

    pub(super) fn untyped_texel_pointer(&self) -> Checked {
        let &[Operand::Type(image), pointer, coordinates, sample] = self.operands else {
            return Err(bad_shape());
        };
        self.pointee(self.type_of(pointer)?)?;
        self.point_to_texel(image, self.type_of(coordinates)?, self.type_of(sample)?)
    }
}
