//! Bitcasts that change the shape of narrow integers, or make halves of them. Each goes by words.

use ir_core::{Capability, Numeric, Opcode, Operand, Scalar, Value};

use super::fill::{Fill, Widener};
use super::operations::{Operation, Outcome, is_float};
use crate::fold::from_lanes;

impl Widener<'_> {
    pub(super) fn bitcast(&mut self, it: &Operation) -> Outcome {
        let (source, result) = (it.arg(0), it.result());
        let (from, to) = (self.old_numeric(source), self.old_numeric(result));
        if from.count == to.count && from.scalar.is_int() && to.scalar.is_int() {
            return Outcome::Value(source, Some(self.fill(source)));
        }
        if [from, to]
            .iter()
            .any(|it| is_float(it.scalar) && it.scalar.width == 16)
        {
            self.module.require_capability(Capability::Float16);
        }
        let words = self.pack(source, from);
        let mut value = self.unpack(&words, to);
        if self.scalars[result].is_none() && to.scalar.is_int() && to.scalar.width < 32 {
            value = self.emit(Opcode::SConvert, to, &[value]);
        }
        let is_one_half = is_float(from.scalar) && from.count == 1 && to.count == 1;
        Outcome::Value(
            value,
            Some(if is_one_half { Fill::ZERO } else { Fill::NONE }),
        )
    }

    fn components(&mut self, value: Value) -> Vec<Value> {
        let Numeric { scalar, count } = self.numeric(value);
        if count == 1 {
            return vec![value];
        }
        let ty = self.module.scalar_type(scalar);
        Vec::from_iter((0..count.into()).map(|index| {
            let operands = [value.into(), Operand::Literal(index)];
            self.emit_operands(Opcode::CompositeExtract.into(), ty, &operands)
        }))
    }

    fn vector(&mut self, components: &[Value]) -> Value {
        match *components {
            [only] => only,
            _ => {
                let ty = self
                    .numeric(components[0])
                    .scalar
                    .vec(components.len() as u16);
                self.emit(Opcode::CompositeConstruct, ty, components)
            }
        }
    }

    /// The words that hold the bits of a value. Integers leave any bits after the last of theirs.
    fn pack(&mut self, mut value: Value, Numeric { scalar, count }: Numeric) -> Vec<Value> {
        let (width, bits) = (u32::from(scalar.width), u16::from(scalar.width) * count);
        if width >= 32 || is_float(scalar) && bits.is_multiple_of(32) {
            let words = self.cast(Scalar::U32.vec(bits / 32), value);
            return self.components(words);
        } else if is_float(scalar) {
            let ty = self.module.scalar_type(scalar);
            let (mut halves, zero) = (self.components(value), self.module.zero(ty));
            halves.push(zero);
            let halves = self.vector(&halves);
            return self.pack(halves, scalar.vec(count + 1));
        }
        value = match self.numeric(value).scalar.width {
            32 => self.cast(Scalar::U32.vec(count), value),
            _ => self.emit(Opcode::UConvert, Scalar::U32.vec(count), &[value]),
        };
        let components = self.components(value);
        Vec::from_iter(components.chunks((32 / width) as usize).map(|parts| {
            (1..)
                .zip(&parts[1..])
                .fold(parts[0], |word, (place, &part)| {
                    let [offset, count] = [place * width, width].map(|it| self.module.value(it));
                    self.emit(
                        Opcode::BitFieldInsert,
                        Scalar::U32,
                        &[word, part, offset, count],
                    )
                })
        }))
    }

    /// What the first bits of these words are. An integer of less than a word takes a whole one.
    fn unpack(&mut self, words: &[Value], to: Numeric) -> Value {
        let (width, count) = (u32::from(to.scalar.width), u32::from(to.count));
        if width < 32 && !is_float(to.scalar) {
            let starts = (0..count).map(|it| it * width);
            let sources = Vec::from_iter(starts.clone().map(|it| words[it as usize / 32]));
            let spread = self.vector(&sources);
            if count == 1 {
                return spread;
            }
            let ty = self.module.type_of(spread);
            let amounts = Vec::from_iter(starts.map(|it| u64::from(it % 32)));
            let amounts = from_lanes(self.module, ty, &amounts).expect("the type is numeric");
            return self.emit(Opcode::ShiftRightLogical, ty, &[spread, amounts]);
        }
        let bits = self.vector(words);
        if (width * count).is_multiple_of(32) {
            return self.cast(to, bits);
        }
        let halves = self.cast(to.scalar.vec(to.count + 1), bits);
        let ty = self.module.numeric_type(to.scalar, to.count);
        let (opcode, mut operands) = match count {
            1 => (Opcode::CompositeExtract, vec![halves.into()]),
            _ => (Opcode::VectorShuffle, vec![halves.into(); 2]),
        };
        operands.extend((0..count).map(Operand::Literal));
        self.emit_operands(opcode.into(), ty, &operands)
    }
}
