//! Variables, memory access, atomics and barriers.

use super::{Checked, Count, Fault, Kinds, Typing, any_of, bad_shape, broken, require};
use crate::{Opcode, Operand, StorageClass, Type, TypeKind};

fn has_atomics(class: StorageClass) -> bool {
    use StorageClass as Class;
    matches!(
        class,
        Class::Uniform
            | Class::StorageBuffer
            | Class::PhysicalStorageBuffer
            | Class::Workgroup
            | Class::TaskPayloadWorkgroupEXT
            | Class::Image
            | Class::AtomicCounter
            | Class::Function
            | Class::CrossWorkgroup
            | Class::Generic
            | Class::NodePayloadAMDX
    )
}

impl Typing<'_> {
    #[inline]
    pub(super) fn pointer(&self, ty: Type) -> Checked<(StorageClass, Type)> {
        match self.module.type_kind(ty) {
            TypeKind::Pointer { class, pointee } => Ok((class, pointee)),
            _ if self.is_pointer(ty) => Err(broken("a typed pointer is needed")),
            _ => Err(broken("a pointer is needed")),
        }
    }

    /// The storage class of a pointer, and what it points to unless it is untyped.
    #[inline(always)]
    pub(super) fn pointee(&self, ty: Type) -> Checked<(StorageClass, Option<Type>)> {
        match self.module.type_kind(ty) {
            TypeKind::Pointer { class, pointee } => Ok((class, Some(pointee))),
            _ => match self.module.storage_class(ty) {
                Some(class) => Ok((class, None)),
                None => Err(broken("a pointer is needed")),
            },
        }
    }

    /// What a pointer that is written through points to, unless it is untyped.
    #[inline(always)]
    pub(super) fn writable(&self, ty: Type) -> Checked<Option<Type>> {
        use StorageClass as Class;
        match self.pointee(ty)? {
            (Class::UniformConstant | Class::Input | Class::PushConstant, _) => {
                Err(broken("the storage class is read-only"))
            }
            (_, pointee) => Ok(pointee),
        }
    }

    /// Checks that values of `ty` can go to and from memory.
    #[inline(always)]
    fn movable(&self, ty: Type) -> Checked {
        match self.module.type_kind(ty) {
            TypeKind::Void | TypeKind::Function { .. } | TypeKind::RuntimeArray { .. } => Err(
                broken("void, a function or a runtime array cannot be loaded or stored"),
            ),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn variable_class(&self, class: StorageClass) -> Checked {
        require(
            (class == StorageClass::Function) != self.is_global,
            "variables in functions, and only those, have the storage class Function",
        )
    }

    #[inline]
    pub(super) fn variable(&self) -> Checked {
        let module = self.module;
        let kind = self.result.flatten().map(|ty| module.type_kind(ty));
        let Some(TypeKind::Pointer { class, pointee }) = kind else {
            return Err(Fault::new("a variable's type must be a typed pointer"));
        };
        self.variable_class(class)?;
        self.initializer(pointee, self.operands)
    }

    /// Checks what a variable holds, and the value that it may start with.
    #[inline]
    pub(super) fn initializer(&self, held: Type, operands: &[Operand]) -> Checked {
        let module = self.module;
        let is_sound = match module.type_kind(held) {
            // Some producers keep the result of every call in a variable.
            TypeKind::Void => !self.is_global && operands.is_empty(),
            TypeKind::Function { .. } => false,
            _ => true,
        };
        require(is_sound, "a variable cannot hold void or a function")?;
        match *operands {
            [] => Ok(()),
            [Operand::Value(initial)] => require(
                module.is_global(initial) && module.try_type_of(initial) == Some(held),
                "an initializer must be a constant or global of the type that the variable holds",
            ),
            _ => Err(Fault::new("a variable takes at most one value")),
        }
    }

    /// Checks the memory operands of a load or store.
    #[inline(always)]
    fn tail(&self, opcode: Opcode, tail: &[Operand]) -> Checked {
        match tail {
            [] => Ok(()),
            _ => self
                .grammar(opcode)
                .and_then(|()| self.memory_operands(tail)),
        }
    }

    /// The only values among memory operands are scopes.
    pub(super) fn memory_operands(&self, operands: &[Operand]) -> Checked {
        let mut scopes = operands.iter().filter(|it| it.literal().is_none());
        scopes.try_for_each(|&scope| self.control_word(self.type_of(scope)?))
    }

    #[inline]
    pub(super) fn load(&self) -> Checked {
        let (result, ([pointer], tail)) = (self.result()?, self.leading()?);
        let fits = self.pointee(pointer)?.1.is_none_or(|it| it == result);
        require(fits, "the result must have the type that is pointed to")?;
        self.movable(result)?;
        self.tail(Opcode::Load, tail)
    }

    #[inline]
    pub(super) fn store(&self) -> Checked {
        let ([pointer, value], tail) = self.leading()?;
        self.no_result()?;
        require(
            self.writable(pointer)?.is_none_or(|it| it == value),
            "the value must have the type that is pointed to",
        )?;
        self.movable(value)?;
        self.tail(Opcode::Store, tail)
    }

    pub(super) fn copy_memory(&self, opcode: Opcode) -> Checked {
        self.grammar(opcode)?;
        let ([to, from], rest) = self.leading()?;
        let pointees = (self.writable(to)?, self.pointee(from)?.1);
        if let (Opcode::CopyMemorySized, [size, rest @ ..]) = (opcode, rest) {
            self.scalar("the size", self.type_of(*size)?, Kinds::INT)?;
            return self.memory_operands(rest);
        }
        match pointees {
            (Some(to), Some(from)) if to != from => {
                Err(broken("both pointers must point to the same type"))
            }
            (Some(ty), _) | (_, Some(ty)) => self.movable(ty),
            (None, None) => Err(broken("one of the pointers must be typed")),
        }?;
        self.memory_operands(rest)
    }

    /// An access chain whose first `elements` indices step over whole pointees.
    #[inline]
    pub(super) fn access(&self, elements: usize) -> Checked {
        let module = self.module;
        let (result, ([base], indices)) = (self.result()?, self.leading()?);
        let (Some(part), TypeKind::Pointer { class, pointee }) =
            (module.pointee(result), module.type_kind(base))
        else {
            return Err(Fault::types(
                "the base and the result must be typed pointers",
            ));
        };
        let fits = matches!(module.type_kind(result), TypeKind::Pointer { class: own, .. } if own == class);
        require(fits, "the result must have the base's storage class")?;
        require(
            self.follow_indices(pointee, indices, elements)? == part,
            "the indices lead to another type than the result points to",
        )
    }

    /// The part of `ty` that `indices` lead to. The first `elements` of them do not go into it.
    #[inline(always)]
    pub(super) fn follow_indices(
        &self,
        mut ty: Type,
        indices: &[Operand],
        elements: usize,
    ) -> Checked<Type> {
        let module = self.module;
        if indices.len() < elements {
            return Err(bad_shape());
        }
        for (step, &index) in indices.iter().enumerate() {
            let (index, index_type) = self.value(index)?;
            let is_int =
                matches!(module.type_kind(index_type), TypeKind::Scalar(it) if it.is_int());
            require(is_int, "an index must be an integer")?;
            let next = match module.type_kind(ty) {
                _ if step < elements => continue,
                TypeKind::Struct => {
                    let member = module.constant_bits(index);
                    require(
                        member.is_some(),
                        "an index into a struct must be a constant",
                    )?;
                    member.and_then(|it| module.part_type(ty, it.try_into().ok()?))
                }
                _ => self.part_type(ty, 0),
            };
            ty = next.ok_or_else(|| Fault::types("an index names no part"))?;
        }
        Ok(ty)
    }

    pub(super) fn compare_pointers(&self, kinds: Kinds) -> Checked {
        let (result, [a, b]) = (self.result()?, self.args()?);
        self.scalar("the result", result, kinds)?;
        let (left, right) = (self.pointee(a)?, self.pointee(b)?);
        require(
            a == b || left.0 == right.0 && (left.1.is_none() || right.1.is_none()),
            "the operands must be pointers of one type",
        )
    }

    pub(super) fn array_length(&self) -> Checked {
        let (result, ([pointer], &[Operand::Literal(member)])) = (self.result()?, self.leading()?)
        else {
            return Err(bad_shape());
        };
        self.scalar("the result", result, Kinds::UINT)?;
        self.ends_in_runtime_array(self.pointer(pointer)?.1, member)
    }

    pub(super) fn ends_in_runtime_array(&self, block: Type, member: u32) -> Checked {
        let module = self.module;
        let array = module
            .part_type(block, member)
            .map(|it| module.type_kind(it));
        require(
            module.type_kind(block) == TypeKind::Struct
                && module.part_count(block) == Some(u64::from(member) + 1)
                && matches!(array, Some(TypeKind::RuntimeArray { .. })),
            "the member must be a runtime array at the end of a struct",
        )
    }

    /// The operands are a pointer, a scope, one or two memory semantics, and values.
    pub(super) fn atomic(&self, opcode: Opcode) -> Checked {
        self.grammar(opcode)?;
        let ([pointer], rest) = self.leading()?;
        let (kinds, controls) = match opcode {
            any_of!(AtomicLoad AtomicStore AtomicExchange) => (Kinds::NUMBER, 2),
            any_of!(AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT) => (Kinds::FLOAT, 2),
            any_of!(AtomicCompareExchange AtomicCompareExchangeWeak) => (Kinds::INT, 3),
            _ => (Kinds::INT, 2),
        };
        let (controls, values) = rest.split_at(controls);
        for &control in controls {
            self.control_word(self.type_of(control)?)?;
        }
        let (class, pointee) = self.pointee(pointer)?;
        require(has_atomics(class), "the storage class has no atomics")?;
        // An untyped pointer points to what is read or written.
        let pointee = match pointee.or(self.result.flatten()) {
            Some(pointee) => pointee,
            None => self.type_of(*values.first().ok_or_else(bad_shape)?)?,
        };
        let held = self.numeric("what is pointed to", pointee, kinds)?;
        // `AtomicFloat16VectorNV` allows vectors of halves.
        let is_half = Kinds::FLOAT.has(held.scalar.kind) && held.scalar.width == 16;
        require(
            held.count == Count::Scalar || is_half && matches!(held.count, Count::Vector(2 | 4)),
            "what is pointed to must be a scalar",
        )?;
        let mut fits = self.result.is_none_or(|result| result == Some(pointee));
        for &value in values {
            fits &= self.type_of(value)? == pointee;
        }
        require(
            fits,
            "values and result must have the type that is pointed to",
        )
    }

    pub(super) fn barrier<const N: usize>(&self) -> Checked {
        self.no_result()?;
        self.args::<N>()?
            .into_iter()
            .try_for_each(|ty| self.control_word(ty))
    }
}
