//! Local variables, loads, stores and the paths that lead into composites.

use ir_core::conventions::Attributes;
use ir_core::{
    BuiltIn, Inst, InstKind, Op, Opcode, ScalarKind, StorageClass, Type, TypeKind, Value,
};

use super::lines::Statement;
use super::value::{Form, Level, Traits};
use super::{Printer, put};
use crate::survey::{Behaviour, class_of, is_handle, is_mutable, is_reference, pointee_of};

pub(crate) const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

impl Printer<'_> {
    pub(super) fn local_variable(&mut self, inst: Inst) {
        let Some(variable) = self.module.result(inst) else {
            return;
        };
        let slot = &self.slots[variable];
        if slot.first_use.is_some() && !slot.traits.has(Traits::DECLARED_BY_STORE) {
            self.declare_local(variable, self.module.args(inst).next());
        }
    }

    /// Writes `var`, and gives the variable its name.
    pub(super) fn declare_local(&mut self, variable: Value, first: Option<Value>) {
        let name = self.local_name(variable);
        self.var_statement(name, pointee_of(self.module, variable), first);
        self.slots[variable].form = Form::Text(name);
        if first.is_some() {
            self.body.line.statement = Statement::Declaration(variable);
        }
    }

    pub(super) fn var_statement(&mut self, name: super::Span, ty: Type, first: Option<Value>) {
        self.check_sized(ty);
        self.line();
        match first {
            Some(first) => put!(self, "var ", name, " = ", first, ";\n"),
            None => put!(self, "var ", name, ": ", ty, ";\n"),
        }
    }

    /// The variable or parameter behind a pointer, or a refusal.
    #[inline]
    fn root(&mut self, pointer: Value) -> Option<Value> {
        let root = self.survey.root(pointer);
        if root.is_none() {
            self.refuse_pointer(pointer);
        }
        root
    }

    #[cold]
    pub(super) fn refuse_pointer(&mut self, pointer: Value) {
        if self.module.try_type_of(pointer).is_none() {
            return self.refuse("extended instructions outside GLSL.std.450");
        }
        self.refuse(match class_of(self.module, pointer) {
            Some(StorageClass::PhysicalStorageBuffer) => "buffer addresses",
            Some(StorageClass::Image) => "atomic operations on images",
            _ if is_handle(self.module, pointee_of(self.module, pointer)) => {
                "a texture or sampler that is chosen while the shader runs"
            }
            _ => "variable pointers",
        });
    }

    #[inline]
    pub(super) fn load(&mut self, inst: Inst, result: Value) {
        let module = self.module;
        let pointer = module.arg(inst, 0);
        if is_reference(module, module.type_of(result)) {
            if !is_handle(module, module.type_of(result)) {
                self.refuse_pointer(result);
            }
            return;
        }
        let Some(root) = self.root(pointer) else {
            return;
        };
        self.check_sized(module.type_of(result));
        if self.lowered.uniform_loads.contains(&inst) {
            self.define(inst, result, Behaviour::WRITES);
        } else if self.is_point_size(pointer, root) {
            let slot = &mut self.slots[result];
            (slot.form, slot.traits) = (Form::Text(self.names.keep(b"1.0")), Traits::CONSTANT);
        } else if !self.slots[root].traits.has(Traits::HOLDS_VALUE) && is_mutable(module, root) {
            self.define(inst, result, Behaviour::READS);
        } else if pointer == root {
            self.alias(result, root);
        } else {
            self.define(inst, result, Behaviour::NONE);
        }
    }

    pub(super) fn store(&mut self, inst: Inst) {
        let (pointer, value) = (self.module.arg(inst, 0), self.module.arg(inst, 1));
        let Some(root) = self.root(pointer) else {
            return;
        };
        let slot = self.slots[pointer];
        if is_reference(self.module, self.module.type_of(value)) {
            return self.refuse_pointer(value);
        } else if slot.traits.has(Traits::HOLDS_VALUE) {
            return self.alias(pointer, value);
        } else if slot.traits.has(Traits::DECLARED_BY_STORE) && slot.first_use == Some(inst) {
            self.prepare(inst, Behaviour::NONE);
            return self.declare_local(pointer, Some(value));
        } else if self.is_point_size(pointer, root) {
            return self.check_point_size(value);
        }
        self.prepare(inst, Behaviour::WRITES);
        self.line_of(Statement::Assignment(root));
        put!(self, pointer);
        self.assignment(value, |p, old| {
            p.inline_inst(old).is_some_and(|load| {
                p.module.op(load) == InstKind::Load.into() && p.module.arg(load, 0) == pointer
            })
        });
    }

    /// Writes the rest of an assignment of `value`. `is_target` says whether a value is what the
    /// target holds now, so that the assignment can be a compound one.
    pub(super) fn assignment(&mut self, value: Value, is_target: impl Fn(&Self, Value) -> bool) {
        let module = self.module;
        let is_precise = self
            .lowered
            .obligations
            .precise
            .contains(&self.resolve(value));
        let compound = self
            .inline_inst(value)
            .filter(|_| !is_precise)
            .and_then(|inst| {
                let operator = match module.op(inst).opcode()? {
                    Opcode::IAdd | Opcode::FAdd => " += ",
                    Opcode::ISub | Opcode::FSub => " -= ",
                    Opcode::IMul | Opcode::FMul | Opcode::VectorTimesScalar => " *= ",
                    Opcode::FDiv => " /= ",
                    Opcode::BitwiseAnd => " &= ",
                    Opcode::BitwiseOr => " |= ",
                    Opcode::BitwiseXor => " ^= ",
                    _ => return None,
                };
                let (old, operand) = (module.arg(inst, 0), module.arg(inst, 1));
                let scalar = self.numeric(value)?.scalar;
                let fits = self.numeric(old)?.scalar == scalar && is_target(self, old);
                fits.then_some((operator, operand, scalar))
            });
        let Some((operator, operand, scalar)) = compound else {
            return put!(self, " = ", value, ";\n");
        };
        let is_one = scalar.is_int() && module.constant_bits(operand) == Some(1);
        match operator {
            " += " if is_one => put!(self, "++"),
            " -= " if is_one => put!(self, "--"),
            _ => {
                put!(self, operator);
                self.value_as(operand, scalar.kind, Level::Any);
            }
        }
        put!(self, ";\n");
    }

    #[inline]
    fn is_point_size(&self, pointer: Value, root: Value) -> bool {
        let module = self.module;
        if class_of(module, root) != Some(StorageClass::Output) {
            return false;
        }
        let mut attributes = Attributes::of_variable(module, root);
        if self.slots[root].traits.has(Traits::SPLIT)
            && let Some((Op::Ordinary(InstKind::Access { .. }), &[base, index])) =
                module.def_op(self.resolve(pointer))
            && base.value().map(|it| self.resolve(it)) == Some(root)
            && let Some(member) = index.value().and_then(|it| module.constant_bits(it))
        {
            attributes = attributes.of_members(module, pointee_of(module, root))[member as usize];
        }
        attributes.builtin == Some(BuiltIn::PointSize)
    }

    pub(super) fn check_point_size(&mut self, size: Value) {
        if self.module.constant_bits(self.resolve(size)) != Some(1f32.to_bits().into()) {
            self.refuse("a PointSize other than 1");
        }
    }

    /// Writes a pointer as one.
    pub(super) fn address(&mut self, pointer: Value) {
        match self.slots[self.resolve(pointer)].form {
            Form::Pointer(name) => put!(self, name),
            _ => put!(self, "&", (pointer, Level::Postfix)),
        }
    }

    pub(super) fn access(&mut self, inst: Inst) {
        let module = self.module;
        let base = module.arg(inst, 0);
        let mut ty = pointee_of(module, base);
        let mut indices = module.args(inst).skip(1);
        let variable = self.resolve(base);
        if self.slots[variable].traits.has(Traits::SPLIT) {
            let member = indices
                .next()
                .and_then(|it| module.constant_bits(it))
                .unwrap_or(0) as u32;
            put!(
                self,
                self.builtin_member(variable, member).unwrap_or_default()
            );
            ty = module.part_type(ty, member).unwrap_or(ty);
        } else {
            self.value(base, Level::Postfix);
        }
        for index in indices {
            ty = self.subscript(ty, index);
        }
    }

    /// Writes the step from a composite to the part at `index`, and gives the part's type.
    #[inline]
    pub(super) fn subscript(&mut self, ty: Type, index: Value) -> Type {
        let module = self.module;
        let known = module.constant_bits(self.resolve(index));
        let count = match module.type_kind(ty) {
            TypeKind::RuntimeArray { .. } => 1 << 31,
            // An override may leave only the first element.
            _ => module.part_count(ty).unwrap_or(1),
        };
        if let Some(known) = known.filter(|&known| known < count) {
            return self.part(ty, known as u32);
        }
        put!(self, "[");
        self.checked(index, ScalarKind::Bool, Level::Any, |_| false);
        put!(self, "]");
        module.part_type(ty, 0).unwrap_or(ty)
    }

    /// As [`Self::subscript`], for an index that is in range.
    #[inline]
    pub(super) fn part(&mut self, ty: Type, index: u32) -> Type {
        match self.module.type_kind(ty) {
            TypeKind::Struct => put!(self, ".", self.member_name(ty, index)),
            TypeKind::Vector { .. } => put!(self, ".", COMPONENTS[index as usize % 4]),
            _ => put!(self, "[", index, "]"),
        }
        self.module.part_type(ty, index).unwrap_or(ty)
    }
}
