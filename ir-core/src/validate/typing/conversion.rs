//! Conversions.

use super::{Checked, Kinds, Typing, require};
use crate::{Opcode, Scalar, Type};

impl Typing<'_> {
    /// Each component goes from one kind to another. Gives the two scalars.
    pub(super) fn convert(&self, from: Kinds, to: Kinds) -> Checked<(Scalar, Scalar)> {
        let (result, [arg]) = (self.result()?, self.args()?);
        let from = self.numeric("the operand", arg, from)?;
        let to = self.sized("the result", result, to, from.count)?;
        Ok((from.scalar, to))
    }

    pub(super) fn resize(&self, from: Kinds, to: Kinds) -> Checked {
        let (from, to) = self.convert(from, to)?;
        require(
            from.width != to.width,
            "the conversion must change the width",
        )
    }

    pub(super) fn is_pointer(&self, ty: Type) -> bool {
        self.module.storage_class(ty).is_some()
    }

    pub(super) fn convert_address(&self, opcode: Opcode) -> Checked {
        let (result, [arg]) = (self.result()?, self.args()?);
        let (pointer, address) = match opcode {
            Opcode::ConvertPtrToU => (arg, result),
            _ => (result, arg),
        };
        self.scalar("the address", address, Kinds::INT)?;
        require(self.is_pointer(pointer), "one side must be a pointer")
    }

    pub(super) fn bitcast(&self) -> Checked {
        let (result, [arg]) = (self.result()?, self.args()?);
        let bits = |what, ty| {
            let numeric = self.numeric(what, ty, Kinds::NUMBER)?;
            Ok(u32::from(numeric.scalar.width) * u32::from(numeric.count))
        };
        let other_side = match (self.is_pointer(result), self.is_pointer(arg)) {
            (true, true) => return Ok(()),
            (true, false) => arg,
            (false, true) => result,
            (false, false) => {
                let fits = bits("the result", result)? == bits("the operand", arg)?;
                return require(fits, "a bitcast must keep the number of bits");
            }
        };
        self.numeric("an address", other_side, Kinds::INT).map(drop)
    }
}
