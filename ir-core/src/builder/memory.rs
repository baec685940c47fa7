//! Variables, memory access and composites.

use spirv_syntax::MemorySemantics;

use super::{Builder, IntoType, IntoValues};
use crate::{
    Inst, InstKind, IntoValue, MemoryModel, Opcode, Operand, Place, Scope, StorageClass, Type,
    Value,
};

impl Builder<'_> {
    /// Declares a variable at the top of the current function, and returns the pointer to it.
    pub fn var(&mut self, ty: impl IntoType) -> Value {
        let ty = ty.into_type(self);
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let top = Place::Start(self.current_function().define(self));
        if self.place == top {
            return self.emit(InstKind::Var, pointer, &[]);
        }
        Builder::new(self, top).emit(InstKind::Var, pointer, &[])
    }

    #[track_caller]
    fn pointee_of(&self, pointer: Value) -> Type {
        self.pointee(self.type_of(pointer))
            .expect("the argument is a pointer")
    }

    /// What `pointer` points to.
    #[track_caller]
    pub fn load(&mut self, pointer: Value) -> Value {
        self.apply(InstKind::Load, self.pointee_of(pointer), pointer)
    }

    /// Writes `value` where `pointer` points.
    pub fn store(&mut self, pointer: Value, value: impl IntoValue) -> Inst {
        let value = self.value(value);
        self.emit_void(InstKind::Store, &[pointer.into(), value.into()])
    }

    /// A pointer to a part of what `base` points to. An index into a struct is a constant.
    #[track_caller]
    pub fn access(&mut self, base: Value, indices: impl IntoValues) -> Value {
        let operands = self.operands_of(Some(base.into()), indices);
        let path = operands[1..].iter().map(|index| {
            let known = index.value().and_then(|index| self.constant_bits(index));
            known.map_or(u32::MAX, |bits| bits as u32)
        });
        let part = self.type_at(self.pointee_of(base), path);
        let class = self.storage_class(self.type_of(base));
        let ty = self.pointer_type(class.expect("it has a pointee"), part);
        self.emit(InstKind::Access { in_bounds: false }, ty, &operands)
    }

    #[track_caller]
    fn type_at(&self, ty: Type, mut path: impl Iterator<Item = u32>) -> Type {
        path.try_fold(ty, |ty, index| self.part_type(ty, index))
            .expect("the indices name a part")
    }

    /// An atomic operation that takes one value, such as `OpAtomicIAdd`, relaxed and seen by all
    /// invocations. It yields what the memory held before.
    #[track_caller]
    pub fn atomic(&mut self, opcode: Opcode, pointer: Value, value: impl IntoValue) -> Value {
        // The Vulkan memory model has the device's scope only with a further capability.
        let scope = match self.memory_model().1 {
            MemoryModel::Vulkan => Scope::QueueFamily,
            _ => Scope::Device,
        };
        let args = (pointer, scope.0, MemorySemantics(0).0, value);
        self.apply(opcode, self.pointee_of(pointer), args)
    }

    /// A composite of type `ty`. A vector's parts may be vectors too.
    pub fn construct(&mut self, ty: impl IntoType, parts: impl IntoValues) -> Value {
        self.apply(Opcode::CompositeConstruct, ty, parts)
    }

    /// A vector of these scalars and vectors. Of constant scalars, it is a constant.
    pub fn vector(&mut self, parts: impl IntoValues) -> Value {
        let mut values = Vec::new();
        parts.for_each_value(self, |value| values.push(value));
        let count = values.iter().map(|&it| self.numeric_of(it).count).sum();
        let ty = self.numeric_of(values[0]).scalar.vec(count).into_type(self);
        if values.iter().all(|&it| self.constant_bits(it).is_some()) {
            self.composite_constant(ty, &values)
        } else {
            self.construct(ty, values.as_slice())
        }
    }

    /// The part of a composite that `path` leads to.
    #[track_caller]
    pub fn extract(&mut self, composite: Value, path: &[u32]) -> Value {
        let ty = self.type_at(self.type_of(composite), path.iter().copied());
        self.with_literals(Opcode::CompositeExtract, ty, composite, path)
    }

    /// A copy of a composite, with `part` where `path` leads.
    pub fn with_part(&mut self, composite: Value, path: &[u32], part: impl IntoValue) -> Value {
        let ty = self.type_of(composite);
        self.with_literals(Opcode::CompositeInsert, ty, (part, composite), path)
    }

    /// The given components of a vector.
    pub fn swizzle(&mut self, vector: Value, components: &[u32]) -> Value {
        if components.len() == 1 {
            return self.extract(vector, components);
        }
        let ty = self.numeric_of(vector).scalar.vec(components.len() as u16);
        self.with_literals(Opcode::VectorShuffle, ty, (vector, vector), components)
    }

    fn with_literals(
        &mut self,
        opcode: Opcode,
        ty: impl IntoType,
        args: impl IntoValues,
        literals: &[u32],
    ) -> Value {
        let mut operands = self.operands_of(None, args);
        operands.extend(literals.iter().map(|&word| Operand::Literal(word)));
        self.emit(opcode, ty, &operands)
    }
}
