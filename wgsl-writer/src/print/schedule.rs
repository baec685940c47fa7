//! Decides which values nest in the expression that uses them, and which get a `let`.
//!
//! A value with one use, in its own straight run of code, waits for that use. If it reads memory
//! or has an effect it is *pending*, and gets a `let` as soon as something comes that it must not
//! pass. So an expression with an effect holds no other read or effect, apart from its own
//! operands, and WGSL's order of evaluation does not matter.

use ir_core::{BuiltinFn, Inst, InstKind, Op, Opcode, ScalarKind, Value};

use super::names::{Scope, Span, source_name};
use super::plan::for_each_use;
use super::value::{Form, Level, Traits};
use super::{Printer, put};
use crate::survey::{Behaviour, class_of};

/// The deepest that an expression nests. Readers and parsers both have limits.
const MAX_DEPTH: u8 = 12;

/// The longest chain of pointers into pointers. No type that WGSL accepts needs more.
const MAX_POINTER_DEPTH: u8 = 128;

/// What the operands of an instruction add up to.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub(super) behaviour: Behaviour,
    /// The traits of all, and those of any.
    all: Traits,
    any: Traits,
    depth: u8,
    has_inline: bool,
}

impl Operands {
    pub(super) const NONE: Self = Self {
        behaviour: Behaviour::NONE,
        all: Traits::CONSTANT,
        any: Traits::NONE,
        depth: 0,
        has_inline: false,
    };
}

impl Printer<'_> {
    /// Takes `value` as an operand of what is written next, so that it is no longer pending.
    #[inline]
    pub(super) fn absorb(&mut self, value: Value, sum: &mut Operands) {
        let value = self.resolve(value);
        if self.slots[value].form == Form::Unseen && self.survey.root(value).is_none() {
            self.mention(value);
        }
        let slot = &mut self.slots[value];
        slot.traits = slot.traits - Traits::PENDING;
        sum.behaviour |= slot.behaviour;
        sum.all = sum.all & slot.traits;
        sum.any |= slot.traits;
        sum.depth = sum.depth.max(slot.depth);
        sum.has_inline |= slot.form == Form::Inline;
    }

    /// Absorbs the operands of an instruction that itself does `own`, and writes the pending
    /// values that it must not pass.
    #[inline]
    pub(super) fn prepare(&mut self, inst: Inst, own: Behaviour) -> Operands {
        let mut sum = Operands::NONE;
        for_each_use(self.module, inst, |value, _| self.absorb(value, &mut sum));
        if own.has(Behaviour::WRITES)
            || own != Behaviour::NONE
                && self.body.effect_pending
                && !sum.behaviour.has(Behaviour::WRITES)
        {
            self.flush();
        }
        sum
    }

    /// Absorbs a condition or selector, and writes all other pending values.
    pub(super) fn prepare_branch(&mut self, value: Value) {
        let mut sum = Operands::NONE;
        self.absorb(value, &mut sum);
        self.flush();
    }

    /// Writes every pending value.
    #[inline]
    pub(super) fn flush(&mut self) {
        for index in 0..self.body.pending.len() {
            let value = self.body.pending[index];
            if self.slots[value].traits.has(Traits::PENDING) {
                self.materialize(value, value);
            }
        }
        self.body.pending.clear();
        self.body.effect_pending = false;
    }

    #[inline]
    pub(super) fn has_one_use_here(&self, value: Value) -> bool {
        let slot = &self.slots[value];
        slot.uses == 1 && slot.region == self.body.region
    }

    /// The name that the shader gives a local value. glslang's copies of arguments have none
    /// worth keeping.
    #[inline]
    fn telling_name(&self, value: Value) -> Option<&[u8]> {
        source_name(self.module, value)
            .filter(|name| !matches!(*name, b"param" | [b'p', b'a', b'r', b'a', b'm', b'.', ..]))
    }

    pub(super) fn local_name(&mut self, value: Value) -> Span {
        match source_name(self.module, value) {
            Some(name) => self.names.claim(name, Scope::Function),
            None => self.names.temporary(),
        }
    }

    /// Defines the result of an instruction that is an expression, and that itself does `own`.
    #[inline]
    pub(super) fn define(&mut self, inst: Inst, value: Value, own: Behaviour) {
        let mut sum = self.prepare(inst, own);
        sum.behaviour |= own;
        let op = self.module.op(inst);
        let mut traits = Traits::NONE;
        if sum.all.has(Traits::CONSTANT) && own == Behaviour::NONE && op != InstKind::Call.into() {
            let overrides = sum.any & Traits::OVERRIDE;
            traits = if self.can_fail(inst, value, overrides.has(Traits::OVERRIDE)) {
                Traits::DEFERRED
            } else {
                Traits::CONSTANT | overrides
            };
        }
        self.slots[value].traits = traits;
        let is_path = match op {
            Op::Ordinary(InstKind::Access { .. }) => {
                if sum.depth > MAX_POINTER_DEPTH {
                    self.exceed("the nesting of pointers", MAX_POINTER_DEPTH.into());
                }
                true
            }
            _ => {
                op == Opcode::CompositeExtract.into()
                    && sum.depth < 3
                    && self.telling_name(value).is_none()
            }
        };
        if is_path && !sum.has_inline {
            let slot = &mut self.slots[value];
            (slot.form, slot.depth) = (Form::Repeated, sum.depth.saturating_add(1));
        } else {
            self.schedule(value, sum);
        }
    }

    /// The traits of an operation that cannot fail.
    pub(super) fn traits_of_total(sum: Operands) -> Traits {
        match sum.all.has(Traits::CONSTANT) {
            true => Traits::CONSTANT | sum.any & Traits::OVERRIDE,
            false => Traits::NONE,
        }
    }

    /// Lets a value wait for its use, or writes it now.
    #[inline]
    pub(super) fn schedule(&mut self, value: Value, sum: Operands) {
        let waits = self.has_one_use_here(value)
            && sum.depth < MAX_DEPTH
            && self.telling_name(value).is_none();
        let slot = &mut self.slots[value];
        (slot.form, slot.behaviour) = (Form::Inline, sum.behaviour);
        slot.depth = sum.depth.saturating_add(1);
        if !waits {
            self.materialize(value, value);
        } else if sum.behaviour != Behaviour::NONE {
            slot.traits |= Traits::PENDING;
            self.body.effect_pending |= sum.behaviour.has(Behaviour::WRITES);
            self.body.pending.push(value);
        }
    }

    /// Whether a WGSL compiler could reject this operation on constants, or give it another type
    /// than the module does. On overrides, only what no value can make fail is left to the pipeline.
    #[cold]
    fn can_fail(&self, inst: Inst, value: Value, on_overrides: bool) -> bool {
        let scalar = self.numeric(value).map(|it| it.scalar);
        let opcode = match self.module.op(inst) {
            Op::Ordinary(InstKind::Spirv(opcode)) => opcode,
            Op::Ordinary(InstKind::Builtin(BuiltinFn::Min | BuiltinFn::Max)) => {
                return !on_overrides;
            }
            Op::Ordinary(InstKind::Builtin(_)) => return true,
            Op::Ordinary(_) | Op::Terminator(_) => return false,
        };
        match opcode {
            Opcode::CompositeConstruct
            | Opcode::CompositeExtract
            | Opcode::VectorShuffle
            | Opcode::Transpose
            | Opcode::FNegate => false,
            Opcode::ConvertSToF | Opcode::ConvertUToF => scalar.is_none_or(|it| it.width != 32),
            _ if scalar.is_some_and(|it| it.kind == ScalarKind::Bool) => false,
            Opcode::Bitcast => !on_overrides || scalar.is_none_or(|it| !it.is_int()),
            // A divisor is checked on its own.
            Opcode::IAdd
            | Opcode::ISub
            | Opcode::IMul
            | Opcode::UDiv
            | Opcode::UMod
            | Opcode::BitwiseAnd
            | Opcode::BitwiseOr
            | Opcode::BitwiseXor => !on_overrides,
            _ => true,
        }
    }

    /// Gives a waiting value a `let`, with the name of `namesake`. WGSL cannot hold every pointer,
    /// so for one of those its indices get theirs.
    pub(super) fn materialize(&mut self, value: Value, namesake: Value) {
        let module = self.module;
        let value = self.resolve(value);
        if self.slots[value].form != Form::Inline {
            return;
        }
        let form = match module.def_inst(value) {
            Some(inst) if matches!(module.op(inst), Op::Ordinary(InstKind::Access { .. })) => {
                module.args(inst).for_each(|it| self.materialize(it, it));
                Form::Repeated
            }
            _ => {
                self.slots[value].depth = 0;
                let name = self.local_name(namesake);
                self.bind(name, value);
                Form::Text(name)
            }
        };
        let slot = &mut self.slots[value];
        (slot.form, slot.traits, slot.behaviour) = (form, Traits::NONE, Behaviour::NONE);
    }

    /// Writes `let name = value;`.
    pub(super) fn bind(&mut self, name: Span, value: Value) {
        self.line();
        put!(self, "let ", name, " = ", (value, Level::Any), ";\n");
    }

    /// Defines `value` as the same as `source`.
    pub(super) fn alias(&mut self, value: Value, source: Value) {
        let source = self.resolve(source);
        let is_named = self.telling_name(value).is_some()
            && class_of(self.module, source).is_none()
            || self.telling_name(value).is_some()
                && self.slots[source].traits.has(Traits::HOLDS_VALUE);
        if is_named && self.slots[source].form != Form::Inline {
            let name = self.local_name(value);
            self.bind(name, source);
            self.slots[value].form = Form::Text(name);
            return;
        }
        if is_named || !self.has_one_use_here(value) {
            self.materialize(source, value);
        }
        self.slots[value].form = Form::Alias(source);
    }
}
