//! Decides which values nest in the expression that uses them, and which get a `let`.
//!
//! A value with one use, in its own straight run of code, waits for that use. If it reads memory
//! or has an effect it is *pending*, and gets a `let` as soon as something comes that it must not
//! pass. So an expression with an effect holds no other read or effect, apart from its own
//! operands, and a language's order of evaluation does not matter.

use ir_core::conventions::class_of;
use ir_core::{Inst, InstKind, Op, Opcode, Value};

use super::{Arranger, Dialect, for_each_use};
use crate::names::source_name;
use crate::survey::Behaviour;
use crate::tree::{Form, Statement, Traits};

/// The deepest that an expression nests. Readers and parsers both have limits.
const MAX_DEPTH: u8 = 12;

/// The longest chain of pointers into pointers. No type that a compiler accepts needs more.
const MAX_POINTER_DEPTH: u8 = 128;

/// What the operands of an instruction add up to.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub(super) behaviour: Behaviour,
    are_constants: bool,
    depth: u8,
    has_inline: bool,
}

impl Operands {
    pub(super) const NONE: Self = Self {
        behaviour: Behaviour::NONE,
        are_constants: true,
        depth: 0,
        has_inline: false,
    };

    /// The traits of a pure operation on them.
    #[inline]
    pub(super) fn traits(self) -> Traits {
        match self.are_constants {
            true => Traits::OF_CONSTANTS,
            false => Traits::NONE,
        }
    }
}

impl<D: Dialect> Arranger<'_, D> {
    /// Takes `value` as an operand of what is written next, so that it is no longer pending.
    #[inline(always)]
    pub(super) fn absorb(&mut self, value: Value, sum: &mut Operands) {
        let value = self.tree.resolve(value);
        let slot = &mut self.tree.slots[value];
        slot.traits = slot.traits - Traits::PENDING;
        sum.behaviour |= slot.behaviour;
        sum.are_constants = sum.are_constants
            && match slot.form {
                Form::Name(_) | Form::Alias(_) => false,
                _ if slot.traits.has(Traits::OF_CONSTANTS) => true,
                _ => self.survey.root(value).is_none() && self.module.is_global(value),
            };
        sum.depth = sum.depth.max(slot.depth);
        sum.has_inline |= slot.form == Form::Inline;
    }

    /// Absorbs the operands of an instruction that itself does `own`, and writes the pending
    /// values that it must not pass.
    #[inline]
    pub(super) fn prepare(&mut self, inst: Inst, own: Behaviour) -> Operands {
        let mut sum = Operands::NONE;
        for_each_use::<D>(
            self.module,
            inst,
            #[inline(always)]
            |value, _| self.absorb(value, &mut sum),
        );
        if own.has(Behaviour::WRITES)
            || own != Behaviour::NONE
                && self.draft.effect_pending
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
        for index in 0..self.draft.pending.len() {
            let value = self.draft.pending[index];
            if self.tree.slots[value].traits.has(Traits::PENDING) {
                self.materialize(value, value);
            }
        }
        self.draft.pending.clear();
        self.draft.effect_pending = false;
    }

    #[inline]
    pub(super) fn has_one_use_here(&self, value: Value) -> bool {
        let slot = &self.tree.slots[value];
        slot.uses == 1 && slot.region == self.draft.region
    }

    /// The name that the shader gives a local value. glslang's copies of arguments have none
    /// worth keeping.
    #[inline]
    fn telling_name(&self, value: Value) -> Option<&[u8]> {
        source_name(self.module, value)
            .filter(|name| !matches!(*name, b"param" | [b'p', b'a', b'r', b'a', b'm', b'.', ..]))
    }

    /// Has a value written as a name of its own, which the next statement declares.
    #[inline]
    pub(super) fn name(&mut self, value: Value) {
        self.tree.slots[value].form = Form::Name(value);
    }

    /// Defines the result of an instruction that is an expression, and that itself does `own`.
    #[inline]
    pub(super) fn define(&mut self, inst: Inst, value: Value, own: Behaviour) {
        let mut sum = self.prepare(inst, own);
        sum.behaviour |= own;
        let op = self.module.op(inst);
        if own == Behaviour::NONE && op != InstKind::Call.into() {
            self.tree.slots[value].traits = sum.traits();
        }
        let is_path = match op {
            Op::Ordinary(InstKind::Access { .. }) => {
                if sum.depth > MAX_POINTER_DEPTH {
                    self.exceed(inst, "the nesting of pointers", MAX_POINTER_DEPTH.into());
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
            let slot = &mut self.tree.slots[value];
            (slot.form, slot.depth) = (Form::Repeated, sum.depth.saturating_add(1));
        } else {
            self.schedule(value, sum);
        }
    }

    /// Lets a value wait for its use, or writes it now.
    #[inline]
    pub(super) fn schedule(&mut self, value: Value, sum: Operands) {
        let waits = self.has_one_use_here(value)
            && sum.depth < MAX_DEPTH
            && self.telling_name(value).is_none();
        let slot = &mut self.tree.slots[value];
        (slot.form, slot.behaviour) = (Form::Inline, sum.behaviour);
        slot.depth = sum.depth.saturating_add(1);
        if !waits {
            self.materialize(value, value);
        } else if sum.behaviour != Behaviour::NONE {
            slot.traits |= Traits::PENDING;
            self.draft.effect_pending |= sum.behaviour.has(Behaviour::WRITES);
            self.draft.pending.push(value);
        }
    }

    /// Gives a waiting value a `let`, with the name of `namesake`. No language can hold every
    /// pointer, so for one of those its indices get theirs.
    pub(super) fn materialize(&mut self, value: Value, namesake: Value) {
        let module = self.module;
        let value = self.tree.resolve(value);
        if self.tree.slots[value].form != Form::Inline {
            return;
        }
        let form = match module.def_inst(value) {
            Some(inst) if matches!(module.op(inst), Op::Ordinary(InstKind::Access { .. })) => {
                module.args(inst).for_each(|it| self.materialize(it, it));
                Form::Repeated
            }
            _ => {
                self.tree.slots[value].depth = 0;
                self.push(Statement::Let { value, namesake });
                Form::Name(value)
            }
        };
        let slot = &mut self.tree.slots[value];
        (slot.form, slot.traits, slot.behaviour) =
            (form, slot.traits - Traits::PENDING, Behaviour::NONE);
    }

    /// Defines `value` as the same as `source`.
    pub(super) fn alias(&mut self, value: Value, source: Value) {
        let source = self.tree.resolve(source);
        let is_named = self.telling_name(value).is_some()
            && class_of(self.module, source).is_none()
            || self.telling_name(value).is_some()
                && self.tree.slots[source].traits.has(Traits::HOLDS_VALUE);
        if is_named && self.tree.slots[source].form != Form::Inline {
            self.name(value);
            return self.push(Statement::Copy { value, source });
        }
        if is_named || !self.has_one_use_here(value) {
            self.materialize(source, value);
        }
        self.tree.slots[value].form = Form::Alias(source);
    }
}
