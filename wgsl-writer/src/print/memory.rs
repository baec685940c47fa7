//! Local variables, assignments, and the paths that lead into composites.

use ir_core::conventions::{class_of, is_handle, pointee_of};
use ir_core::{Constant, Inst, Opcode, StorageClass, Type, TypeKind, Value};
use text_writer::names::Span;

use super::value::{Level, Traits};
use super::{GAP, Printer, put};
use crate::Error;

pub(crate) const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

impl Printer<'_> {
    /// Writes a `var`, without its semicolon.
    pub(super) fn declare_local(&mut self, name: Span, ty: Type, first: Option<Value>) {
        self.check_sized(ty);
        // WGSL's variables start as zero, but on Vulkan, Dawn zeroes one in a loop only once.
        let is_zero = |it| self.module.constant(self.resolve(it)) == Some(Constant::Null);
        match first.filter(|&it| self.function.is_conditional || !is_zero(it)) {
            Some(first) => put!(self, "var ", name, " =", GAP, first),
            None => put!(self, "var ", name, ": ", ty),
        }
    }

    /// Writes what a pointer refers to, if its variable or parameter is known.
    #[inline]
    pub(super) fn memory(&mut self, pointer: Value, place: Level) {
        match self.survey.root(pointer) {
            Some(_) => self.value(pointer, place),
            None => self.refuse_pointer(pointer),
        }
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
                    Opcode::IAdd | Opcode::FAdd => " +=",
                    Opcode::ISub | Opcode::FSub => " -=",
                    Opcode::IMul | Opcode::FMul | Opcode::VectorTimesScalar => " *=",
                    Opcode::FDiv => " /=",
                    Opcode::BitwiseAnd => " &=",
                    Opcode::BitwiseOr => " |=",
                    Opcode::BitwiseXor => " ^=",
                    _ => return None,
                };
                let (old, operand) = (module.arg(inst, 0), module.arg(inst, 1));
                let scalar = self.numeric(value)?.scalar;
                let fits = self.numeric(old)?.scalar == scalar && is_target(self, old);
                fits.then_some((operator, operand, scalar))
            });
        let Some((operator, operand, scalar)) = compound else {
            return put!(self, " =", GAP, value);
        };
        let is_one = scalar.is_int() && module.constant_bits(operand) == Some(1);
        match operator {
            " +=" if is_one => put!(self, "++"),
            " -=" if is_one => put!(self, "--"),
            _ => put!(self, operator, GAP, operand),
        }
    }

    /// Checks the stores to the point size, which the function's statements leave out.
    pub(super) fn check_point_sizes(&mut self) {
        for store in std::mem::take(&mut self.arranger.dialect().point_sizes) {
            self.site = store.into();
            self.check_point_size(self.module.arg(store, 1));
        }
    }

    pub(super) fn check_point_size(&mut self, size: Value) {
        if self.module.constant_bits(self.resolve(size)) != Some(1f32.to_bits().into()) {
            let refusal = Error::unsupported(self.module, self.site, "a PointSize other than 1");
            let hint = "make each point one pixel with --drop-point-size";
            self.error.get_or_insert(refusal.with_hint(hint));
        }
    }

    /// Writes a pointer as one.
    pub(super) fn address(&mut self, pointer: Value) {
        let spelling = self.spellings[self.resolve(pointer)];
        match spelling
            .text
            .filter(|_| spelling.traits.has(Traits::POINTER))
        {
            Some(name) => put!(self, name),
            None => put!(self, "&", (pointer, Level::Postfix)),
        }
    }

    pub(super) fn access(&mut self, inst: Inst) {
        let module = self.module;
        let base = module.arg(inst, 0);
        let mut ty = pointee_of(module, base);
        let mut indices = module.args(inst).skip(1);
        let variable = self.resolve(base);
        if self.spellings[variable].traits.has(Traits::SPLIT) {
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
            if self.lowered.layouts.bare.contains(&variable) && indices.next().is_some() {
                ty = module.part_type(ty, 0).unwrap_or(ty);
            }
        }
        for index in indices {
            ty = self.subscript(ty, index);
        }
    }

    /// Writes the step from a composite to the part at `index`, and gives the part's type.
    #[inline]
    pub(super) fn subscript(&mut self, ty: Type, index: Value) -> Type {
        let module = self.module;
        let known = self.known_scalar(index);
        let count = match module.type_kind(ty) {
            TypeKind::RuntimeArray { .. } => 1 << 31,
            // An override may leave only the first element.
            _ => module.part_count(ty).unwrap_or(1),
        };
        if let Some(known) = known.filter(|&known| known < count) {
            return self.part(ty, known as u32);
        }
        put!(self, "[");
        self.checked(index, None, Level::Any, |_| false);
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
