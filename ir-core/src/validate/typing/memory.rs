//! Variables, memory access, atomics and barriers.

use super::{Checked, Fault, Kinds, Typing, always, any_of, bad_shape, broken, require};
use crate::{Opcode, Operand, StorageClass, Type, TypeKind};

impl Typing<'_> {
    #[inline]
    pub(super) fn pointer(&self, ty: Type) -> Checked<(StorageClass, Type)> {
        match self.module.type_kind(ty) {
            TypeKind::Pointer { class, pointee } => Ok((class, pointee)),
            _ if self.is_pointer(ty) => Err(broken("a typed pointer is needed")),
            _ => Err(Fault::types("a pointer is needed")),
        }
    }

    #[inline]
    fn variable_class(&self, class: StorageClass) -> Checked {
        always(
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

        match *self.operands {
            [] => Ok(()),
            [Operand::Value(initial)] => always(
                module.is_global(initial) && module.try_type_of(initial) == Some(pointee),
                "an initializer must be a constant or global of the type that the variable holds",
            ),
            _ => Err(Fault::new("a variable takes at most one value")),
        }
    }

    pub(super) fn untyped_variable(&self) -> Checked {
        self.grammar(Opcode::UntypedVariableKHR)?;
        let class = self.module.storage_class(self.result()?);
        self.variable_class(class.ok_or_else(|| Fault::types("a pointer is needed"))?)
    }

    /// Checks the memory operands of a load or store.
    #[inline]
    fn tail(&self, opcode: Opcode, tail: &[Operand]) -> Checked {
        match tail {
            [] => Ok(()),
            _ => self.grammar(opcode),
        }
    }

    #[inline]
    pub(super) fn load(&self) -> Checked {
        let (result, ([pointer], tail)) = (self.result()?, self.leading()?);
        let fits = self.pointer(pointer)?.1 == result;
        always(fits, "the result must have the type that is pointed to")?;
        let is_void = self.module.type_kind(result) == TypeKind::Void;
        always(!is_void, "void cannot be loaded")?;
        self.tail(Opcode::Load, tail)
    }

    #[inline]
    pub(super) fn store(&self) -> Checked {
        use StorageClass as Class;
        let ([pointer, value], tail) = self.leading()?;
        self.no_result()?;
        let (class, pointee) = self.pointer(pointer)?;
        always(
            pointee == value,
            "the value must have the type that is pointed to",
        )?;
        let is_read_only = matches!(
            class,
            Class::UniformConstant | Class::Input | Class::PushConstant
        );
        always(!is_read_only, "the storage class is read-only")?;
        self.tail(Opcode::Store, tail)
    }

    pub(super) fn copy_memory(&self) -> Checked {
        self.grammar(Opcode::CopyMemory)?;
        let ([to, from], _) = self.leading()?;
        let fits = self.pointer(to)?.1 == self.pointer(from)?.1;
        always(fits, "both pointers must point to the same type")
    }

    /// An access chain whose first `elements` indices step over whole pointees.
    #[inline]
    pub(super) fn access(&self, elements: usize) -> Checked {
        let module = self.module;
        let (result, ([base], indices)) = (self.result()?, self.leading()?);
        let (Some(part), TypeKind::Pointer { class, mut pointee }) =
            (module.pointee(result), module.type_kind(base))
        else {
            return Err(Fault::types(
                "the base and the result must be typed pointers",
            ));
        };
        let fits = matches!(module.type_kind(result), TypeKind::Pointer { class: own, .. } if own == class);
        always(fits, "the result must have the base's storage class")?;
        if indices.len() < elements {
            return Err(bad_shape());
        }
        let mut is_known = true;
        for (step, &index) in indices.iter().enumerate() {
            let (index, ty) = self.value(index)?;
            let is_int = matches!(module.type_kind(ty), TypeKind::Scalar(it) if it.is_int());
            always(is_int, "an index must be an integer")?;
            let next = match module.type_kind(pointee) {
                _ if step < elements => continue,
                TypeKind::Other => {
                    is_known = false;
                    continue;
                }
                TypeKind::Struct => {
                    let member = module.constant_bits(index);
                    always(
                        member.is_some(),
                        "an index into a struct must be a constant",
                    )?;
                    member.and_then(|it| module.part_type(pointee, it.try_into().ok()?))
                }
                _ => module.part_type(pointee, 0),
            };
            pointee = next.ok_or_else(|| Fault::types("an index names no part"))?;
        }
        always(
            pointee == part || !is_known,
            "the indices lead to another type than the result points to",
        )
    }

    pub(super) fn compare_pointers(&self, kinds: Kinds) -> Checked {
        let (result, [a, b]) = (self.result()?, self.args()?);
        self.scalar("the result", result, kinds)?;
        require(
            a == b && self.is_pointer(a),
            "the operands must be pointers of one type",
        )
    }

    pub(super) fn array_length(&self) -> Checked {
        let module = self.module;
        let (result, ([pointer], &[Operand::Literal(member)])) = (self.result()?, self.leading()?)
        else {
            return Err(bad_shape());
        };
        self.scalar("the result", result, Kinds::UINT)?;
        let block = self.pointer(pointer)?.1;
        let array = module
            .part_type(block, member)
            .map(|it| module.type_kind(it));
        always(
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
        let pointee = self.pointer(pointer)?.1;
        let held = self.numeric("what is pointed to", pointee, kinds)?;
        // `AtomicFloat16VectorNV` allows vectors of halves.
        let is_half = Kinds::FLOAT.has(held.scalar) && held.scalar.width == 16;
        require(
            held.count == 1 || is_half,
            "what is pointed to must be a scalar",
        )?;
        let mut fits = self.result.is_none_or(|result| result == Some(pointee));
        for &value in values {
            fits &= self.type_of(value)? == pointee;
        }
        always(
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
