//! How each value is written where it is used.

use ir_core::conventions::is_reference;
use ir_core::{Construct, Inst, InstKind, Numeric, Op, Opcode, ScalarKind, Value, ValueDef};
use text_writer::arrange::Logical;
use text_writer::flags;
use text_writer::names::{Scope, Span, source_name};
use text_writer::page::Group;
use text_writer::tree::{Condition, Form};

use super::{COMMA, GAP, Printer, Put, put};
use crate::Target;
use crate::lower::MAX_COPIED_PARTS;

flags! {
    /// What else is known of a value.
    pub(super) Traits {
        /// A WGSL compiler evaluates it, and rejects overflow and the like.
        CONSTANT = 0,
        /// It depends on an override, so that happens when a pipeline is made.
        OVERRIDE = 1,
        /// It is a constant that only running code can make.
        LATE = 2,
        /// Its first operand must be hidden from the compiler's evaluation.
        DEFERRED = 3,
        /// It is written as its result.
        FOLDED = 4,
        /// The traits of its operation are worked out.
        CLASSIFIED = 5,
        /// It is a pointer parameter.
        POINTER = 6,
        /// It is a block of builtins, with a variable for each member.
        SPLIT = 7,
        /// It is a literal that starts with a minus sign.
        NEGATIVE = 8,
    }
}

/// How a value is spelled.
#[derive(Clone, Copy, Default)]
pub(super) struct Spelling {
    /// Its name or literal, once it is declared or mentioned.
    pub(super) text: Option<Span>,
    pub(super) traits: Traits,
}

/// How loosely an expression binds, and so the loosest that needs no brackets in some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Postfix,
    Unary,
    Product,
    /// No expression has this level. It takes what `Product` does, where that is no factor.
    Term,
    Sum,
    /// No expression has this level. It takes what `Sum` does, where that is no term.
    Compared,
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

impl Put for Condition {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        printer.condition(self.value, self.when, Level::Any);
    }
}

impl Printer<'_> {
    /// The value that `value` is written as.
    #[inline]
    pub(super) fn resolve(&self, value: Value) -> Value {
        self.tree().resolve(value)
    }

    /// The traits of the value that `value` is written as.
    #[inline]
    pub(super) fn traits(&mut self, value: Value) -> Traits {
        let value = self.resolve(value);
        match self.tree().form(value) {
            Form::Outside => {
                self.text(value);
                self.spellings[value].traits
            }
            Form::Inline | Form::Repeated => self.operation_traits(value),
            Form::Name(_) | Form::Alias(_) => Traits::NONE,
        }
    }

    /// The name or literal of a value that is not written as an operation.
    #[inline]
    pub(super) fn text(&mut self, value: Value) -> Span {
        if self.spellings[value].text.is_none() {
            self.mention(value);
        }
        self.spellings[value].text.unwrap_or_default()
    }

    /// Gives a value of the function a name: that which the shader gives `namesake`, if any.
    pub(super) fn name_local(&mut self, value: Value, namesake: Value) -> Span {
        let name = match source_name(self.module, namesake) {
            Some(name) => self.names.claim(name, Scope::Function),
            None => self.names.temporary(),
        };
        self.spellings[value].text = Some(name);
        name
    }

    /// The instruction of a value that is written at its one use.
    #[inline]
    pub(super) fn inline_inst(&self, value: Value) -> Option<Inst> {
        self.tree().inline_inst(self.module, value)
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
        match self.tree().form(value) {
            Form::Inline | Form::Repeated => self.expression(value, place),
            Form::Alias(source) => self.value(source, place),
            Form::Name(owner) => put!(self, self.text(owner)),
            Form::Outside => {
                let (text, traits) = (self.text(value), self.spellings[value].traits);
                if !traits.has(Traits::NEGATIVE | Traits::POINTER) {
                    return put!(self, text);
                }
                let star = if traits.has(Traits::POINTER) { "*" } else { "" };
                self.bracketed(Level::Unary, place, |p| put!(p, star, text));
            }
        }
    }

    /// Writes operators of one level with their operands, in brackets if `place` needs them.
    #[inline]
    pub(super) fn chain(&mut self, level: Level, place: Level, write: impl FnOnce(&mut Self)) {
        // Only a chain of this level asks for such an operand, and this goes on it.
        if level == place && matches!(level, Level::Sum | Level::Product | Level::And | Level::Or) {
            return write(self);
        }
        self.bracketed(level, place, |p| {
            p.page.open(Group::Chain);
            write(p);
            p.page.close();
        });
    }

    fn short_circuit(&mut self, construct: Construct, place: Level) {
        if let Some(Logical { is_and, operands }) = self.tree().logical(self.module, construct) {
            self.lazy(if is_and { Level::And } else { Level::Or }, operands, place);
        }
    }

    /// Writes `&&` or `||`, as `level` says.
    pub(super) fn lazy(&mut self, level: Level, [first, second]: [Value; 2], place: Level) {
        let operator = if level == Level::And { "&& " } else { "|| " };
        self.chain(level, place, |p| {
            put!(p, (first, level), GAP, operator);
            p.conditionally(|p| put!(p, (second, level)));
        });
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
        let traits = self.operation_traits(value);
        self.defer_next = traits.has(Traits::DEFERRED);
        let ty = module.type_of(value);
        match module.op(inst) {
            _ if traits.has(Traits::FOLDED) => self.folded(value, place),
            _ if self.lowered.obligations.precise.contains(&value) => self.precise(inst, value),
            Op::Ordinary(InstKind::Load) if self.lowered.uniform_loads.contains(&inst) => {
                put!(self, "workgroupUniformLoad(");
                self.address(module.arg(inst, 0));
                put!(self, ")");
            }
            Op::Ordinary(InstKind::Load) if is_reference(module, ty) => self.refuse_pointer(value),
            Op::Ordinary(InstKind::Load) => {
                self.check_sized(ty);
                self.memory(module.arg(inst, 0), place);
            }
            Op::Ordinary(InstKind::Access { .. }) => self.access(inst),
            Op::Ordinary(InstKind::Call) => self.call(inst),
            Op::Ordinary(InstKind::Builtin(_))
                if let Some(&function) = self.lowered.restored.builtins.get(&value) =>
            {
                self.restored_builtin(function, inst)
            }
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

    /// Writes a value, as the other kind of integer if `kind` is that. WGSL's builtins and
    /// attributes take one sign where SPIR-V's take either.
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
    /// compiler unless every component is known to be `allowed`. `kind` is the sign that WGSL
    /// wants of it, where the opcode leaves that open.
    pub(super) fn checked(
        &mut self,
        value: Value,
        kind: Option<ScalarKind>,
        place: Level,
        allowed: impl Fn(u64) -> bool,
    ) {
        if self.traits(value).has(Traits::CONSTANT) {
            let known = self.known(value);
            self.defer_next |= !known.map_or(self.overrides.in_initializer, |it| {
                it.into_iter().all(allowed)
            });
        } else if self.options.target == Target::Wgpu {
            self.defer_next |= !self.constant_parts(value).into_iter().all(allowed);
        }
        match kind {
            Some(kind) => self.value_as(value, kind, place),
            None => self.value(value, place),
        }
    }

    /// Writes `name(arguments…)`.
    pub(super) fn apply(&mut self, name: impl Put, arguments: impl IntoIterator<Item = Value>) {
        put!(self, name, "(");
        self.list(arguments, |p, value, place| p.value(value, place));
        put!(self, ")");
    }

    /// Writes the items between two brackets. `write` gets each with its place.
    #[inline]
    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T, Level),
    ) {
        let mut items = items.into_iter().peekable();
        self.page.open(Group::List);
        while let Some(item) = items.next() {
            if items.peek().is_some() {
                write(self, item, Level::ARGUMENT);
                put!(self, COMMA);
            } else {
                write(self, item, Level::Any);
            }
        }
        self.page.close();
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
