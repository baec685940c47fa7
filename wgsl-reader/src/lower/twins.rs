//! Converts a value between a type that has a layout and its plain twin.

use ir_core::{InstKind, Opcode, StorageClass, Value};

use super::Lowerer;
use super::code::Helper;
use crate::types::Type;

/// An array of more elements is moved by a loop.
pub(super) const UNROLLED_ELEMENTS: u32 = 8;

impl Lowerer<'_, '_> {
    /// A value of `ty` as its plain twin, or the other way round.
    pub(super) fn convert_twin(&mut self, value: Value, ty: Type, to_plain: bool) -> Value {
        if !self.types.has_twin(ty) {
            return value;
        }
        let result = self.twin(ty, to_plain);
        self.call_helper(Helper::Convert(result), result, &[value], |this, params| {
            Some(this.convert_parts(params[0], ty, to_plain))
        })
    }

    fn convert_parts(&mut self, value: Value, ty: Type, to_plain: bool) -> Value {
        let types = &self.program.types;
        let count = types.part_count(ty).expect("a value has a fixed size");
        let part_type = |index| types.part(ty, index as usize).expect("it is in bounds");
        if count > UNROLLED_ELEMENTS && types.members(ty).is_empty() {
            return self.convert_elements(value, ty, count, to_plain);
        }
        let mut parts = Vec::with_capacity(count as usize);
        for index in 0..count {
            let part = self.code.build(|b| b.extract(value, &[index]));
            parts.push(self.convert_twin(part, part_type(index), to_plain));
        }
        let result = self.twin(ty, to_plain);
        self.code.apply(Opcode::CompositeConstruct, result, &parts)
    }

    fn convert_elements(&mut self, value: Value, ty: Type, count: u32, to_plain: bool) -> Value {
        let element = self.program.types.part(ty, 0).expect("it is an array");
        let [from, to] = [!to_plain, to_plain].map(|is_plain| {
            let twin = self.twin(ty, is_plain);
            let pointer = self.code.pointer_type(StorageClass::Function, twin);
            self.code.emit(InstKind::Var, pointer, &[])
        });
        self.code.store(from, value);
        self.for_each_index(count, |this, index| {
            let [from, to] = [from, to].map(|it| this.code.build(|b| b.access(it, index)));
            let part = this.code.build(|b| b.load(from));
            let part = this.convert_twin(part, element, to_plain);
            this.code.store(to, part);
        });
        self.code.build(|b| b.load(to))
    }
}
