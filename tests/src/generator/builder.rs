//! The state of the function being written, and how it finds operands and records what it saw.

use super::Shape;
use super::blocks::{Block, Label};
use super::module::Module;
use super::sketch::Dice;
use super::types::{BOOL, F32, Form, I32, Type, U32, Value};

/// Where a function keeps the hash of the values that it has observed.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Trace {
    /// In the invocation's word of the buffer.
    Buffer,
    Phis,
    Variable(String),
}

/// How far the writing of a body has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Region {
    Open,
    /// A loop's body, while its continue construct is written.
    Continuing,
    Closed,
}

pub(super) struct Builder<'m> {
    pub(super) module: &'m mut Module,
    /// The dice of the step or body being written.
    pub(super) dice: Dice,
    pub(super) blocks: Vec<Block>,
    pub(super) current: Label,
    pub(super) variables: Vec<String>,
    pub(super) regions: Vec<Region>,
    pub(super) region: usize,
    pub(super) trace: Trace,
    pub(super) result: Option<Type>,
    /// The pointer to the invocation's word, if the entry block has one.
    pub(super) slot: Option<String>,
    /// Whether the function's first call is in a live block.
    pub(super) is_called: bool,
    /// How often the current block may run in one call.
    pub(super) trips: usize,
    /// How many instructions one call may run.
    pub(super) cost: usize,
}

impl Builder<'_> {
    pub(super) fn is_reached(&self) -> bool {
        self.is_called && self.block(self.current).is_live
    }

    pub(super) fn note(&mut self, shape: Shape) {
        if self.is_reached() {
            self.module.shapes.insert(shape);
        }
    }

    pub(super) fn note_use(&mut self, value: &Value) {
        let region = self.regions[value.region];
        match (region, value.form) {
            (Region::Open, _) | (_, Form::Variable(_)) => return,
            (_, Form::Chain(_)) => self.note(Shape::PointerEscapes),
            _ if value.ty == Type::Image => self.note(Shape::ImageEscapes),
            _ => self.note(Shape::ValueEscapes),
        }
        if region == Region::Continuing {
            self.note(Shape::BodyToContinue);
        }
    }

    pub(super) fn with_dice(&mut self, dice: Dice, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.dice, dice);
        write(self);
        self.dice = outer;
    }

    /// Writes a body of its own, and returns its index among the regions.
    pub(super) fn in_region(&mut self, dice: Dice, write: impl FnOnce(&mut Self)) -> usize {
        let inner = self.regions.len();
        self.regions.push(Region::Open);
        let outer = std::mem::replace(&mut self.region, inner);
        self.with_dice(dice, write);
        self.regions[inner] = Region::Closed;
        self.region = outer;
        inner
    }

    pub(super) fn line(&mut self, line: String) {
        self.cost += self.trips;
        self.here().lines.push(line);
    }

    /// Writes an instruction with a result, and returns the result.
    pub(super) fn assign(&mut self, instruction: &str) -> String {
        let id = self.module.fresh("v");
        self.line(format!("{id} = {instruction}"));
        id
    }

    fn instruction(&mut self, opcode: &str, type_id: &str, operands: &[&str]) -> String {
        self.module.uses_builtins |= opcode == "OpExtInst";
        [&[opcode, type_id], operands].concat().join(" ")
    }

    /// Writes an instruction whose result only the caller uses.
    pub(super) fn emit(&mut self, opcode: &str, ty: Type, operands: &[&str]) -> String {
        let type_id = self.module.type_id(ty);
        let instruction = self.instruction(opcode, &type_id, operands);
        self.assign(&instruction)
    }

    /// Writes an instruction whose result later steps may pick.
    pub(super) fn define(&mut self, opcode: &str, ty: Type, operands: &[&str]) -> Value {
        self.define_as(opcode, ty, Form::Plain, operands)
    }

    pub(super) fn define_as(
        &mut self,
        opcode: &str,
        ty: Type,
        form: Form,
        operands: &[&str],
    ) -> Value {
        let type_id = self.module.type_of(ty, form);
        let instruction = self.instruction(opcode, &type_id, operands);
        let id = self.assign(&instruction);
        self.publish(id, ty, form, Some(instruction))
    }

    pub(super) fn publish(
        &mut self,
        id: String,
        ty: Type,
        form: Form,
        recipe: Option<String>,
    ) -> Value {
        let value = Value {
            id,
            ty,
            form,
            region: self.region,
            recipe,
        };
        self.here().values.push(value.clone());
        value
    }

    /// A value that the end of `label` may use, most often a new one.
    pub(super) fn pick_in(&mut self, label: Label, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let count = self.visible(label).filter(|value| fits(value)).count();
        if count == 0 {
            return None;
        }
        let at = [0, 0, 1, 2, 0, 1, 3, 4, 5, 7, 11, 17, count - 1][self.dice.below(13)] % count;
        self.visible(label)
            .filter(|value| fits(value))
            .nth(at)
            .cloned()
    }

    pub(super) fn pick(&mut self, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let value = self.pick_in(self.current, fits)?;
        self.note_use(&value);
        Some(value)
    }

    /// Some value of the type: an earlier one, a new one, or now and then a constant.
    pub(super) fn operand(&mut self, ty: Type) -> String {
        if self.dice.one_in(7) {
            self.random_constant(ty)
        } else {
            self.varying(ty)
        }
    }

    /// Some value of the type that is not a constant. A `u32` is always in view.
    pub(super) fn varying(&mut self, ty: Type) -> String {
        if (ty == U32 || !self.dice.one_in(4))
            && let Some(value) = self.pick(|value| value.is(ty))
        {
            return value.id;
        }
        match ty {
            BOOL => self.bit_test(),
            I32 => {
                let word = self.varying(U32);
                self.define("OpBitcast", I32, &[&word]).id
            }
            F32 => {
                let byte = self.masked(U32, 255);
                self.define("OpConvertUToF", F32, &[&byte]).id
            }
            _ => self.construct(ty).id,
        }
    }

    /// Some value with only the bits of `mask` set.
    pub(super) fn masked(&mut self, ty: Type, mask: u32) -> String {
        let value = self.varying(ty);
        self.with_constant("OpBitwiseAnd", ty, &value, mask)
    }

    pub(super) fn with_constant(&mut self, opcode: &str, ty: Type, a: &str, b: u32) -> String {
        let b = self.module.constant(ty, b);
        self.emit(opcode, ty, &[a, &b])
    }

    pub(super) fn random_bits(&mut self) -> u32 {
        const EDGES: [u32; 8] = [0, 1, 2, u32::MAX, 31, 1 << 31, u32::MAX >> 1, 0xffff_fff9];
        match self.dice.below(3) {
            0 => self.dice.below(100) as u32,
            1 => self.dice.choose(&EDGES),
            _ => (self.dice.below(256) as u32).wrapping_mul(0x85eb_ca6b),
        }
    }

    pub(super) fn random_constant(&mut self, ty: Type) -> String {
        if self.dice.one_in(10) {
            return self.module.blank(ty, "OpConstantNull");
        }
        let (bits, step) = (self.random_bits(), self.dice.choose(&[0, 1, 7]));
        self.module.ramp(ty, bits, step)
    }

    fn bit_test(&mut self) -> String {
        let bit = 1 << self.dice.below(6);
        let (masked, zero) = (self.masked(U32, bit), self.module.constant(U32, 0));
        self.define("OpINotEqual", BOOL, &[&masked, &zero]).id
    }

    pub(super) fn condition(&mut self) -> String {
        match self.dice.below(12) {
            0..=2 => self.varying(BOOL),
            11 => {
                self.note(Shape::ConstantCondition);
                self.module.constant(BOOL, self.dice.below(2) as u32)
            }
            _ => self.bit_test(),
        }
    }

    /// Makes the program's result depend on `value`, or on one member of it.
    pub(super) fn observe(&mut self, value: &Value) {
        let mut ty = value.ty;
        let mut id = match value.form {
            Form::Plain => value.id.clone(),
            _ => self.emit("OpLoad", ty, &[&value.id]),
        };
        if ty == Type::Image {
            (id, ty) = (self.sample(&id), F32);
        }
        if ty.is_composite() {
            let mut path = String::new();
            while ty.is_composite() {
                let members = ty.members();
                let at = self.dice.below(members.len());
                path += &format!(" {at}");
                ty = members[at];
            }
            id = self.emit("OpCompositeExtract", ty, &[&id, path.trim()]);
        }
        let word = match ty {
            BOOL => {
                let [yes, no] = [1, 2].map(|bits| self.module.constant(U32, bits));
                self.emit("OpSelect", U32, &[&id, &yes, &no])
            }
            F32 => self.emit("OpConvertFToS", I32, &[&id]),
            _ => id,
        };
        match self.trace.clone() {
            Trace::Phis => {
                let trace = self.here().trace.clone();
                self.here().trace = self.mix(&trace, &word);
            }
            Trace::Variable(variable) => self.mix_into(&variable, &word),
            Trace::Buffer => self.mix_into_buffer(&word),
        }
    }

    fn mix(&mut self, hash: &str, word: &str) -> String {
        let scaled = self.with_constant("OpIMul", U32, hash, 31);
        self.emit("OpIAdd", U32, &[&scaled, word])
    }

    fn mix_into(&mut self, pointer: &str, word: &str) {
        let old = self.emit("OpLoad", U32, &[pointer]);
        let new = self.mix(&old, word);
        self.line(format!("OpStore {pointer} {new}"));
    }

    pub(super) fn mix_into_buffer(&mut self, word: &str) {
        let slot = self.slot();
        self.mix_into(&slot, word);
    }

    /// A pointer to the invocation's word of the buffer.
    pub(super) fn slot(&mut self) -> String {
        self.slot.clone().unwrap_or_else(|| {
            let index = self.emit("OpLoad", U32, &["%index_in"]);
            let pointer = self.module.pointer_to(self.module.buffer_class(), "%u32");
            let zero = self.module.constant(U32, 0);
            self.assign(&format!("OpAccessChain {pointer} %data {zero} {index}"))
        })
    }
}
