//! Ways for a value of any type to travel, which consumers must follow it along.

use ir_core::{Jump, Opcode, Scalar, Value};

use super::Maker;

impl Maker<'_> {
    /// `value`, now and then by way of a call, a construct, a choice or a variable.
    pub(super) fn maybe_detour(&mut self, value: Value) -> Value {
        let Some(ty) = self
            .module
            .try_type_of(value)
            .filter(|_| self.choices.one_in(6))
        else {
            return value;
        };
        let way = self.choices.below(7);
        let other = if way < 4 && self.choices.one_in(2) {
            self.value(ty)
        } else {
            value
        };
        match way {
            0 => {
                let condition = self.condition();
                self.builder().if_else(condition, |_| [value], |_| [other])[0]
            }
            1 => {
                let condition = self.condition();
                self.builder()
                    .apply(Opcode::Select, ty, [condition, value, other])
            }
            2 => {
                let condition = self.condition();
                self.builder().repeat([value], |b, looping, [current]| {
                    b.jump_if(condition, Jump::ExitLoop(looping), current);
                    [other]
                })[0]
            }
            3 => {
                let width = self.choices.pick(&[32, 64, 16, 8]);
                let integer = self.module.scalar_type(Scalar {
                    width,
                    ..Scalar::I32
                });
                let selector = self.value(integer);
                let arm = |case: Option<usize>| [case.map_or(other, |_| value)];
                self.builder()
                    .switch(selector, &[&[1], &[2, 3]], |_, case| arm(case))[0]
            }
            4 => {
                let same = self.function(ty);
                self.builder().call(same, value)
            }
            5 => self.builder().apply(Opcode::CopyObject, ty, [value]),
            _ => {
                let mut b = self.builder();
                let variable = b.var(ty);
                b.store(variable, value);
                b.load(variable)
            }
        }
    }

    pub(super) fn condition(&mut self) -> Value {
        let truth = self.module.scalar_type(Scalar::BOOL);
        self.value(truth)
    }
}
