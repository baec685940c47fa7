//! Specialization constants, as `override`s and expressions of them.
//!
//! WebGPU works out every such expression when it makes a pipeline, and fails if one overflows or
//! divides by zero, even where no invocation would use it. So an integer expression is written in
//! a form that holds for all values, since a workgroup's size may need it. One that may give an
//! infinity or a NaN is *late*: a function works it out while the shader runs.

use ir_core::ScalarKind::Uint;
use ir_core::conventions::Family;
use ir_core::hash::FastMap;
use ir_core::{Declaration, Decoration, Inst, Numeric, Opcode, Operand, Scalar, Value};
use text_writer::names::{Scope, Span, source_name};

use wgsl_lang::Fact;

use super::constants::{components, is_finite};
use super::value::{Level, Traits};
use super::{CLOSE, COMMA, END, GAP, OPEN, Printer, put};
use crate::Change;

/// An override is a scalar, so a composite's expression is written at each use, even in another.
const MAX_EXPRESSION_BYTES: usize = 1 << 16;

pub(super) const MAX_ID: u32 = 65_535;

#[derive(Default)]
pub(super) struct Overrides {
    /// Those that have a name, in the order of their declarations.
    pub(super) named: Vec<(Value, Inst)>,
    /// Whether each expression of specialization constants must wait for running code.
    lateness: FastMap<Value, bool>,
    /// Whether an override's initializer is being written, where no helper can be called.
    pub(super) in_initializer: bool,
}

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
                && self.is_settable(value)
                && let Some(Numeric { scalar, .. }) = self.numeric(value)
                // A half needs a feature of the device, which WGSL's host has asked for.
                && (scalar.width == 32 || scalar == Scalar::BOOL || self.lowered.authored.is_only_wgsl)
            {
                self.mention(value);
            }
        }
    }

    /// Only an override that WGSL declared has both an id and an expression for its default.
    fn is_settable(&self, value: Value) -> bool {
        match self.lowered.authored.is_only_wgsl {
            true => self.module.decoration(value, Decoration::SpecId).is_some(),
            false => self.module.spec_default_bits(value).is_some(),
        }
    }

    /// The name of the override that has this `SpecId`.
    pub(super) fn override_with_id(&mut self, id: u32) -> Option<Span> {
        let mut all = self.overrides.named.iter().map(|it| it.0);
        let has_it =
            |&it: &Value| self.module.decoration_literal(it, Decoration::SpecId) == Some(id);
        all.find(has_it).map(|it| self.text(it))
    }

    pub(super) fn mention_override(&mut self, value: Value, inst: Inst) {
        let module = self.module;
        let traits = Traits::CONSTANT | Traits::OVERRIDE;
        let opcode = module.op(inst).opcode().unwrap_or(Opcode::Nop);
        if Family::of(opcode) != Family::SpecConstant {
            self.refuse_opcode(opcode, inst);
        } else if self.is_late(value) {
            let name = source_name(module, value).unwrap_or(b"derived");
            let name = self.names.claim(name, Scope::Module);
            let call = self.capture(|p| put!(p, name, "()"));
            self.set_text(value, call, Traits::LATE);
            self.overrides.named.push((value, inst));
        } else if self.numeric(value).is_some_and(|it| it.count == 1) && !self.is_plain_cast(value)
        {
            let unnamed: &[u8] = if opcode == Opcode::SpecConstantOp {
                b"derived"
            } else {
                b"spec"
            };
            let wanted = source_name(module, value).unwrap_or(unnamed);
            let name = match self.lowered.authored.has(value, Fact::ByName) {
                true => self.host_name(wanted),
                false => self.names.claim(wanted, Scope::Module),
            };
            self.set_text(value, name, traits);
            self.overrides.named.push((value, inst));
        } else {
            let text = self.capture(|p| p.override_expression(value, inst, Level::Postfix));
            self.set_override_text(value, text, traits);
        }
    }

    /// Whether a constant only gives another the other sign, which needs no override of its own.
    fn is_plain_cast(&self, value: Value) -> bool {
        let is_integer = |it| self.numeric(it).is_some_and(|it| it.scalar.is_int());
        matches!(self.module.def_op(value), Some((_, &[Operand::Literal(opcode), Operand::Value(source)]))
            if opcode == u32::from(Opcode::Bitcast.0) && is_integer(source))
            && is_integer(value)
            && self.module.annotations(value).is_empty()
    }

    pub(super) fn set_override_text(&mut self, value: Value, text: Span, traits: Traits) {
        if self.names.get(text).len() > MAX_EXPRESSION_BYTES {
            return self.exceed(
                "the length of an expression of specialization constants",
                MAX_EXPRESSION_BYTES as u64,
            );
        }
        self.set_text(value, text, traits);
    }

    fn override_expression(&mut self, value: Value, inst: Inst, place: Level) {
        let module = self.module;
        let [Operand::Literal(opcode), operands @ ..] = module.operands(inst) else {
            return self.refuse_opcode(Opcode::SpecConstantOp, inst);
        };
        let opcode = Opcode(*opcode as u16);
        let (ty, is_late) = (module.type_of(value), self.is_late(value));
        let outer = std::mem::replace(&mut self.overrides.in_initializer, !is_late);
        self.defer_next = is_late;
        if !self.exact_float_operation(opcode, value, operands)
            && (is_late || !self.total_operation(opcode, value, operands, place))
            && !self.operation(opcode, ty, operands, place)
        {
            self.refuse_opcode(opcode, inst);
        }
        self.overrides.in_initializer = outer;
    }

    /// Whether a constant is, or is made from, one that only running code can work out.
    fn is_late(&mut self, constant: Value) -> bool {
        let module = self.module;
        let mut pending = vec![constant];
        while let Some(&value) = pending.last() {
            let parts = module
                .def_inst(value)
                .into_iter()
                .flat_map(|it| module.args(it));
            let waiting = pending.len();
            if !self.overrides.lateness.contains_key(&value) {
                pending.extend(
                    parts
                        .clone()
                        .filter(|it| !self.overrides.lateness.contains_key(it)),
                );
                if pending.len() > waiting {
                    continue;
                }
                let is_late = self.may_not_be_finite(value)
                    || parts.clone().any(|it| self.overrides.lateness[&it]);
                self.overrides.lateness.insert(value, is_late);
            }
            pending.pop();
        }
        self.overrides.lateness[&constant]
    }

    /// Whether a constant can be an infinity or a NaN, though its parts are not.
    fn may_not_be_finite(&self, constant: Value) -> bool {
        let module = self.module;
        let numeric = module
            .try_type_of(constant)
            .and_then(|it| module.numeric(it));
        let Some(Numeric { scalar, .. }) =
            numeric.filter(|it| it.scalar.kind == ir_core::ScalarKind::Float)
        else {
            return false;
        };
        match module.def_op(constant) {
            Some((op, &[Operand::Literal(opcode), Operand::Value(first), ..]))
                if op == Opcode::SpecConstantOp.into() =>
            {
                let opcode = Opcode(opcode as u16);
                let is_exact = opcode == Opcode::FConvert && scalar.width > 16
                    || opcode == Opcode::Bitcast && self.numeric(first) == numeric;
                !is_exact && opcode != Opcode::Select && Family::of(opcode) != Family::Composite
            }
            _ => module
                .constant_bits(constant)
                .is_some_and(|it| !is_finite(scalar, it)),
        }
    }

    /// Writes an integer division or a shift so that no operands make it fail, and says whether
    /// `opcode` is one that needs that. Only results that SPIR-V leaves undefined are changed.
    fn total_operation(
        &mut self,
        opcode: Opcode,
        value: Value,
        operands: &[Operand],
        place: Level,
    ) -> bool {
        let (Some(result), &[Operand::Value(left), Operand::Value(right)]) =
            (self.numeric(value), operands)
        else {
            return false;
        };
        let known = components(self.module, right);
        let always = |holds: fn(i32) -> bool| {
            known
                .as_ref()
                .is_some_and(|all| all.iter().all(|&it| holds(it as i32)))
        };
        let is_short = always(|amount| (0..32).contains(&amount));
        let level = match opcode {
            Opcode::UDiv | Opcode::UMod if !always(|it| it != 0) => Level::Product,
            Opcode::SDiv | Opcode::SRem if !always(|it| it > 0) => Level::Product,
            Opcode::SMod => Level::Postfix,
            Opcode::ShiftLeftLogical => Level::Shift,
            Opcode::ShiftRightLogical | Opcode::ShiftRightArithmetic if !is_short => Level::Shift,
            _ => return false,
        };
        // A signed left shift that changes the sign would overflow too.
        let kind = if opcode == Opcode::ShiftLeftLogical {
            Uint
        } else {
            result.scalar.kind
        };
        let a = self.capture(|p| p.value_as(left, kind, Level::Unary));
        let b = self.capture(|p| p.value(right, Level::Unary));
        let number = |p: &mut Self, scalar: Scalar, bits: u32| {
            p.capture(|p| match result.count {
                1 => p.literal(scalar, bits.into()),
                count => {
                    put!(p, scalar.vec(count), "(");
                    p.literal(scalar, bits.into());
                    put!(p, ")");
                }
            })
        };
        let [one, widest, ones] = [1, 31, u32::MAX].map(|it| number(self, Scalar::U32, it));
        let [zero, unit, minus_one, least] =
            [0, 1, -1, i32::MIN].map(|it| number(self, Scalar::I32, it as u32));
        let guarded = |p: &mut Self| match (level, kind) {
            (Level::Shift, _) if is_short => put!(p, b),
            (Level::Shift, _) => put!(p, "(", b, " & ", widest, ")"),
            (_, Uint) => put!(p, "max", OPEN, b, COMMA, one, CLOSE),
            _ if always(|it| it > 0) => put!(p, b),
            _ => {
                put!(
                    p, "select", OPEN, b, COMMA, unit, COMMA, "(", b, " == ", zero, ") | "
                );
                put!(
                    p, "((", a, " == ", least, ") & (", b, " == ", minus_one, "))", CLOSE
                );
            }
        };
        let with_guarded = |p: &mut Self, left: Span, operator: &str| {
            put!(p, left, operator);
            guarded(p);
        };
        self.converted(kind, Some(result), place, |p, place| {
            p.bracketed(level, place, |p| match opcode {
                Opcode::UDiv | Opcode::SDiv => with_guarded(p, a, " / "),
                Opcode::UMod | Opcode::SRem => with_guarded(p, a, " % "),
                Opcode::SMod => {
                    let rest = |p: &mut Self| {
                        put!(p, "(");
                        with_guarded(p, a, " % ");
                        put!(p, ")");
                    };
                    let rest_and = |p: &mut Self, level, operator: &str| {
                        p.chain(level, Level::Any, |p| {
                            rest(p);
                            put!(p, GAP, operator);
                            guarded(p);
                        })
                    };
                    put!(p, "select", OPEN);
                    rest(p);
                    put!(p, COMMA);
                    rest_and(p, Level::Sum, "+ ");
                    put!(p, COMMA);
                    p.chain(Level::Bits, Level::Any, |p| {
                        put!(p, "(");
                        rest(p);
                        put!(p, " != ", zero, ")", GAP, "& ((");
                        rest_and(p, Level::Bits, "^ ");
                        put!(p, ") < ", zero, ")");
                    });
                    put!(p, CLOSE);
                }
                // WGSL takes the loss of a set bit for an overflow.
                Opcode::ShiftLeftLogical => {
                    let b = p.capture(guarded);
                    p.chain(Level::Shift, Level::Any, |p| {
                        put!(p, "(", a, " & (", ones, " >> ", b, "))", GAP, "<< ", b);
                    });
                }
                _ => with_guarded(p, a, " >> "),
            });
        });
        true
    }

    /// Declaring one may mention more.
    pub(super) fn declare_overrides(&mut self) {
        let module = self.module;
        let mut done = 0;
        while let Some(&(value, inst)) = self.overrides.named.get(done) {
            done += 1;
            self.site = value.into();
            if self.spellings[value].traits.has(Traits::LATE) {
                self.aside(
                    |it| &mut it.helpers,
                    |p| {
                        put!(p, "fn ", value, " -> ", module.type_of(value));
                        p.braces(|p| {
                            p.line(|p| {
                                put!(p, "return ");
                                p.override_expression(value, inst, Level::Any);
                                put!(p, ";");
                            })
                        });
                    },
                );
                continue;
            }
            match module.decoration_literal(value, Decoration::SpecId) {
                Some(spec_id) if self.lowered.authored.has(value, Fact::ByName) => {
                    let name = self.text(value);
                    if Some(self.names.get(name)) != source_name(module, value) {
                        let name = self.names.string(name);
                        self.output.report.push(Change::Override { spec_id, name });
                    }
                }
                Some(id) if id <= MAX_ID => put!(self, "@id(", id, ") "),
                Some(spec_id) => {
                    let name = self.text(value);
                    let name = self.names.string(name);
                    self.output.report.push(Change::Override { spec_id, name });
                }
                None => {}
            }
            put!(self, "override ", value, ": ", module.type_of(value));
            if !self.lowered.authored.has(value, Fact::NoDefault) {
                put!(self, " =", GAP);
                match module.spec_default_bits(value).zip(self.numeric(value)) {
                    Some((bits, numeric)) => self.literal(numeric.scalar, bits),
                    None => self.override_expression(value, inst, Level::Any),
                }
            }
            put!(self, ";", END);
        }
    }
}
