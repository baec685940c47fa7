//! Conversions.

use super::{Checked, Component, Count, Kinds, Number, Typing, require};
use crate::{Opcode, ScalarKind, Type};

impl Typing<'_> {
    /// Each component goes from one kind to another. Gives the two scalars.
    pub(super) fn convert(&self, from: Kinds, to: Kinds) -> Checked<(Component, Component)> {
        let (result, [arg]) = (self.result()?, self.args()?);
        let from = self.numeric("the operand", arg, from)?;
        let to = self.sized("the result", result, to, from.count)?;
        if from.count == Count::Cooperative {
            self.same_elements(arg, result)?;
        }
        Ok((from.scalar, to))
    }

    pub(super) fn resize(&self, from: Kinds, to: Kinds) -> Checked {
        let (from, to) = self.convert(from, to)?;
        require(
            from.width != to.width || from.kind == ScalarKind::Float && from != to,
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
        let other_side = match (self.is_pointer(result), self.is_pointer(arg)) {
            (true, true) => return Ok(()),
            (true, false) => arg,
            (false, true) => result,
            (false, false) => {
                let kinds = Kinds::NUMBER.or_encoded().or_cooperative();
                let to = self.numeric("the result", result, kinds)?;
                let from = self.numeric("the operand", arg, kinds)?;
                if [from.count, to.count] == [Count::Cooperative; 2] {
                    self.same_elements(arg, result)?;
                }
                return require(
                    have_equal_bits(from, to),
                    "a bitcast must keep the number of bits",
                );
            }
        };
        let address = self.numeric("an address", other_side, Kinds::INT)?;
        require(
            address.count == Count::Scalar || address.scalar.width == 32,
            "an address must be an integer, or a vector of 32-bit integers",
        )
    }
}

#[inline]
fn have_equal_bits(a: Number, b: Number) -> bool {
    let bits = |it: Number| Some(u32::from(it.scalar.width) * u32::from(it.count.known()?));
    match (a.count, b.count) {
        (Count::Cooperative, _) | (_, Count::Cooperative) => {
            a.count == b.count && a.scalar.width == b.scalar.width
        }
        _ => bits(a).zip(bits(b)).is_none_or(|(a, b)| a == b),
    }
}
