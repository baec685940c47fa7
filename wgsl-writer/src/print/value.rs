//! How each value is written where it is used.

use ir_core::{Block, Inst, InstKind, Numeric, Op, Opcode, ScalarKind, Value, ValueDef};

use super::names::Span;
use super::{Printer, Put, put};
use crate::lower::MAX_COPIED_PARTS;
use crate::survey::{Behaviour, flags};

flags! {
    /// What else is known of a value.
    Traits {
        /// A WGSL compiler evaluates it, and rejects overflow and the like.
        CONSTANT = 0,
        /// It depends on an override, so that happens when a pipeline is made.
        OVERRIDE = 1,
        /// It is a constant that only running code can make.
        LATE = 2,
        /// Its first operand must be hidden from the compiler's evaluation.
        DEFERRED = 3,
        /// It must be written before the next statement that could change it.
        PENDING = 4,
        /// It is a variable or pointer parameter that is written as the value that it holds.
        HOLDS_VALUE = 5,
        /// It is a variable that its first store declares.
        DECLARED_BY_STORE = 6,
        /// It is a block of builtins, with a variable for each member.
        SPLIT = 7,
        /// It is a literal that starts with a minus sign.
        NEGATIVE = 8,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    /// It is global and not yet mentioned, or it is not yet defined.
    #[default]
    Unseen,
    /// Its expression stands at its one use.
    Inline,
    /// Its expression costs nothing, and stands at each use.
    Repeated,
    /// A name or literal.
    Text(Span),
    /// The name of a pointer parameter.
    Pointer(Span),
    /// It is written as another value, which is not an alias.
    Alias(Value),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) form: Form,
    pub(super) traits: Traits,
    /// What its expression does, if that is not yet written.
    pub(super) behaviour: Behaviour,
    /// How many times it is written, up to 255.
    pub(super) uses: u8,
    /// How deep its expression nests.
    pub(super) depth: u8,
    /// Of a variable: 1 if it is only ever written by one store of the whole, up to 255.
    pub(super) writes: u8,
    /// The straight run of code that its first use is in.
    pub(super) region: Option<Block>,
    pub(super) first_use: Option<Inst>,
    /// The step of its last use.
    pub(super) last_use: u32,
}

/// How loosely an expression binds, and so the loosest that needs no brackets in some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Postfix,
    Unary,
    Product,
    Sum,
    Shift,
    Bits,
    Compare,
    /// As `Compare`. Before a comma, WGSL could take it for the start of a template list.
    Less,
    And,
    Or,
    Any,
}

impl Level {
    /// An argument that another follows.
    pub(super) const ARGUMENT: Self = Self::Compare;

    /// Whether an expression of this level needs brackets in `place`. WGSL gives some operators no
    /// order among themselves.
    #[inline]
    fn needs_brackets(self, place: Self) -> bool {
        self > place
            || matches!(
                (self, place),
                (Self::And, Self::Or) | (Self::Bits, Self::And | Self::Or)
            )
    }
}

impl Put for Value {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        printer.value(self, Level::Any);
    }
}

impl Put for (Value, Level) {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        printer.value(self.0, self.1);
    }
}

impl Printer<'_> {
    /// The value that `value` is written as.
    #[inline]
    pub(super) fn resolve(&self, value: Value) -> Value {
        match self.slots[value].form {
            Form::Alias(source) => source,
            _ => value,
        }
    }

    /// The traits of the value that `value` is written as.
    #[inline]
    pub(super) fn traits(&mut self, value: Value) -> Traits {
        let value = self.resolve(value);
        if self.slots[value].form == Form::Unseen {
            self.mention(value);
        }
        self.slots[value].traits
    }

    /// The instruction of a value that is written at its one use.
    #[inline]
    pub(super) fn inline_inst(&self, value: Value) -> Option<Inst> {
        let value = self.resolve(value);
        self.module
            .def_inst(value)
            .filter(|_| self.slots[value].form == Form::Inline)
    }

    /// The shape of a scalar or vector.
    #[inline]
    pub(super) fn numeric(&self, value: Value) -> Option<Numeric> {
        self.module.numeric(self.module.type_of(value))
    }

    /// Writes what `write` does, in brackets if an expression of `level` needs them in `place`.
    #[inline]
    pub(super) fn bracketed(&mut self, level: Level, place: Level, write: impl FnOnce(&mut Self)) {
        let brackets = level.needs_brackets(place);
        if brackets {
            put!(self, "(");
        }
        write(self);
        if brackets {
            put!(self, ")");
        }
    }

    /// Writes a value, or what a pointer refers to.
    pub(super) fn value(&mut self, value: Value, place: Level) {
        if self.defer_next {
            self.call_helper_for(&super::helpers::RUNTIME, self.module.type_of(value));
            return put!(self, "(", value, ")");
        }
        match self.slots[value].form {
            Form::Text(text) => {
                if place == Level::Postfix && self.slots[value].traits.has(Traits::NEGATIVE) {
                    put!(self, "(", text, ")");
                } else {
                    put!(self, text);
                }
            }
            Form::Inline | Form::Repeated => self.expression(value, place),
            Form::Alias(source) => self.value(source, place),
            Form::Pointer(name) => self.bracketed(Level::Unary, place, |p| put!(p, "*", name)),
            Form::Unseen => {
                self.mention(value);
                self.value(value, place);
            }
        }
    }

    /// Writes the operation that makes a value.
    pub(super) fn expression(&mut self, value: Value, place: Level) {
        let module = self.module;
        let inst = match module.def(value) {
            ValueDef::Inst(inst) | ValueDef::Global(inst) => inst,
            ValueDef::Result(construct) => return self.short_circuit(construct, place),
            ValueDef::BlockParam(_) | ValueDef::FunctionParam(_) => return,
        };
        let outer = std::mem::replace(&mut self.site, inst.into());
        self.defer_next = self.slots[value].traits.has(Traits::DEFERRED);
        let ty = module.type_of(value);
        match module.op(inst) {
            _ if self.lowered.obligations.precise.contains(&value) => self.precise(inst, value),
            Op::Ordinary(InstKind::Load) if self.lowered.uniform_loads.contains(&inst) => {
                put!(self, "workgroupUniformLoad(");
                self.address(module.arg(inst, 0));
                put!(self, ")");
            }
            Op::Ordinary(InstKind::Load) => self.value(module.arg(inst, 0), place),
            Op::Ordinary(InstKind::Access { .. }) => self.access(inst),
            Op::Ordinary(InstKind::Call) => self.call(inst),
            Op::Ordinary(InstKind::Builtin(builtin)) => self.builtin(builtin, inst, ty, place),
            Op::Ordinary(InstKind::Spirv(opcode)) => {
                if !self.exact_float_operation(opcode, value, module.operands(inst))
                    && !self.operation(opcode, ty, module.operands(inst), place)
                    && !self.image(opcode, inst, place)
                    && !self.atomic(opcode, inst)
                    && !self.subgroup(opcode, inst, ty, place)
                {
                    self.refuse_opcode(opcode, inst);
                }
            }
            Op::Ordinary(_) | Op::Terminator(_) => {}
        }
        self.site = outer;
    }

    #[cold]
    pub(super) fn refuse_opcode(&mut self, opcode: Opcode, inst: Inst) {
        match (opcode, self.module.extended_inst(inst)) {
            (_, Some(_)) => self.refuse("extended instructions outside GLSL.std.450"),
            // Any smaller one is expanded by now.
            (Opcode::CopyLogical | Opcode::CompositeConstructReplicateEXT, _) => {
                let what = "the number of parts of a composite that is made part by part";
                self.exceed(what, MAX_COPIED_PARTS as u64);
            }
            (Opcode::ImageTexelPointer, _) => self.refuse("atomic operations on images"),
            (Opcode::ConvertUToPtr | Opcode::ConvertPtrToU, _) => self.refuse("buffer addresses"),
            _ => self.refuse(format_args!("Op{opcode}")),
        }
    }

    /// Writes a value, as the other kind of integer if `kind` is that.
    pub(super) fn value_as(&mut self, value: Value, kind: ScalarKind, place: Level) {
        let Some(mut numeric) = self.numeric(value).filter(|it| it.scalar.is_int()) else {
            return self.value(value, place);
        };
        if numeric.scalar.kind == kind || !matches!(kind, ScalarKind::Sint | ScalarKind::Uint) {
            return self.value(value, place);
        }
        numeric.scalar.kind = kind;
        if !self.defer_next {
            if let Some(bits) = self.module.constant_bits(self.resolve(value)) {
                return self.bracketed(Level::Unary, place, |p| p.literal(numeric.scalar, bits));
            }
            if let Some(cast) = self.inline_inst(value)
                && self.module.op(cast) == Opcode::Bitcast.into()
                && let source = self.module.arg(cast, 0)
                && self.numeric(source) == Some(numeric)
                && !self.traits(source).has(Traits::CONSTANT)
            {
                return self.value(source, place);
            }
        }
        put!(self, numeric, "(", value, ")");
    }

    /// Writes an operand whose constant values a WGSL compiler checks. It is hidden from the
    /// compiler unless every component is known to be `allowed`.
    pub(super) fn checked(
        &mut self,
        value: Value,
        kind: ScalarKind,
        place: Level,
        allowed: impl Fn(u64) -> bool,
    ) {
        if self.traits(value).has(Traits::CONSTANT) {
            let known = super::constants::components(self.module, self.resolve(value));
            self.defer_next |= !known.map_or(self.in_override, |it| it.into_iter().all(allowed));
        }
        self.value_as(value, kind, place);
    }

    /// Writes `name(arguments…)`.
    pub(super) fn apply(&mut self, name: impl Put, arguments: impl IntoIterator<Item = Value>) {
        put!(self, name, "(");
        self.list(arguments, |p, value, place| p.value(value, place));
        put!(self, ")");
    }

    /// Writes items with commas between them. `write` gets each with its place.
    #[inline]
    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T, Level),
    ) {
        let mut items = items.into_iter().peekable();
        while let Some(item) = items.next() {
            if items.peek().is_some() {
                write(self, item, Level::ARGUMENT);
                put!(self, ", ");
            } else {
                write(self, item, Level::Any);
            }
        }
    }

    /// Writes an expression that `write` makes of `made` scalars, converted to those of `wanted`.
    #[inline]
    pub(super) fn converted(
        &mut self,
        made: ScalarKind,
        wanted: Option<Numeric>,
        place: Level,
        write: impl FnOnce(&mut Self, Level),
    ) {
        let cast = wanted.filter(|it| it.scalar.is_int() && it.scalar.kind != made);
        if let Some(wanted) = cast {
            put!(self, wanted, "(");
        }
        write(self, if cast.is_some() { Level::Any } else { place });
        if cast.is_some() {
            put!(self, ")");
        }
    }
}
