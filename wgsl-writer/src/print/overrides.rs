//! Specialization constants, as `override`s and expressions of them.

use ir_core::hash::FastSet;
use ir_core::{Declaration, Decoration, Inst, Opcode, Operand, Scalar, Value};

use super::names::{Scope, Span, source_name};
use super::value::{Level, Traits};
use super::{Printer, put};
use crate::Change;

/// An override is a scalar, so a composite's expression is written at each use, even in another.
const MAX_EXPRESSION_BYTES: usize = 1 << 16;

const MAX_ID: u32 = 65_535;

impl Printer<'_> {
    /// Keeps even those that nothing uses, since a pipeline may not set an unknown override.
    pub(super) fn name_overrides(&mut self) {
        let module = self.module;
        if !self.survey.work.specialization {
            return;
        }
        for &declaration in module.declarations() {
            if let Declaration::Inst(inst) = declaration
                && let Some(value) = module.result(inst)
                && module.spec_default_bits(value).is_some()
                && self
                    .numeric(value)
                    .is_some_and(|it| it.scalar.width == 32 || it.scalar == Scalar::BOOL)
            {
                self.mention(value);
            }
        }
    }

    pub(super) fn mention_override(&mut self, value: Value, inst: Inst) {
        let module = self.module;
        let traits = Traits::CONSTANT | Traits::OVERRIDE;
        let opcode = module.op(inst).opcode().unwrap_or(Opcode::Nop);
        if !(Opcode::SpecConstantTrue..=Opcode::SpecConstantOp).contains(&opcode) {
            self.refuse_opcode(opcode, inst);
        } else if self.numeric(value).is_some_and(|it| it.count == 1) {
            let unnamed: &[u8] = if opcode == Opcode::SpecConstantOp {
                b"derived"
            } else {
                b"spec"
            };
            let name = self
                .names
                .claim(source_name(module, value).unwrap_or(unnamed), Scope::Module);
            self.set_text(value, name, traits);
            self.overrides.push((value, inst));
        } else {
            let text = self.capture(|p| p.override_expression(value, inst, Level::Postfix));
            self.set_override_text(value, text, traits);
        }
    }

    pub(super) fn set_override_text(&mut self, value: Value, text: Span, traits: Traits) {
        if self.names.get(text).len() > MAX_EXPRESSION_BYTES {
            return self.exceed("an expression of specialization constants");
        }
        self.set_text(value, text, traits);
    }

    fn override_expression(&mut self, value: Value, inst: Inst, place: Level) {
        let module = self.module;
        let [Operand::Literal(opcode), operands @ ..] = module.operands(inst) else {
            return self.refuse_opcode(Opcode::SpecConstantOp, inst);
        };
        let opcode = Opcode(*opcode as u16);
        let outer = std::mem::replace(&mut self.in_override, true);
        if module
            .args(inst)
            .any(|it| self.traits(it).has(Traits::LATE))
        {
            self.refuse("an infinity or a NaN in an expression of specialization constants");
        } else if !self.operation(opcode, module.type_of(value), operands, place) {
            self.refuse_opcode(opcode, inst);
        }
        self.in_override = outer;
    }

    /// Declaring one may mention more.
    pub(super) fn declare_overrides(&mut self) {
        let module = self.module;
        let (mut done, mut ids) = (0, FastSet::default());
        while let Some(&(value, inst)) = self.overrides.get(done) {
            done += 1;
            self.site = value.into();
            match module.decoration_literal(value, Decoration::SpecId) {
                Some(id) if id <= MAX_ID && ids.insert(id) => put!(self, "@id(", id, ") "),
                Some(spec_id) => {
                    let name = self.capture(|p| put!(p, value));
                    let name = self.names.string(name);
                    self.output.report.push(Change::Override { spec_id, name });
                }
                None => {}
            }
            put!(self, "override ", value, ": ", module.type_of(value), " = ");
            match module.spec_default_bits(value).zip(self.numeric(value)) {
                Some((bits, numeric)) => self.literal(numeric.scalar, bits),
                None => self.override_expression(value, inst, Level::Any),
            }
            put!(self, ";\n");
        }
    }
}
