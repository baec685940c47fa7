//! Where operands come from, and where a result goes.

use ir_core::Operand::{self, Literal};
use ir_core::{
    Builder, Decoration, InstKind, Op, Opcode, Scalar, StorageClass, Type, TypeKind, Value,
};

use super::Maker;

/// Bit patterns that are special as integers, or as floats of some width.
const BITS: [u64; 12] = [
    1,
    0,
    2,
    3,
    32,
    u64::MAX,
    0x8000_0000,
    0x3F80_0000,
    0x7FC0_0000,
    0x7C00,
    0x3FF0 << 48,
    1 << 63,
];

impl Maker<'_> {
    pub(super) fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.module, self.place)
    }

    pub(super) fn global(&mut self, op: impl Into<Op>, ty: Type, operands: &[Operand]) -> Value {
        let inst = self.module.declare(op, Some(ty), operands);
        self.module.result(inst).expect("it has a type")
    }

    pub(super) fn spec_constant(&mut self, ty: Type, bits: u64) -> Value {
        let constant = match self.module.type_kind(ty) {
            TypeKind::Scalar(Scalar::BOOL) => self.global(Opcode::SpecConstantTrue, ty, &[]),
            TypeKind::Scalar(scalar) => {
                let words = Vec::from_iter(scalar.literal_words(bits).map(Literal));
                self.global(Opcode::SpecConstant, ty, &words)
            }
            _ => self.global(Opcode::SpecConstant, ty, &[Literal(1)]),
        };
        let id = self.fresh_number();
        self.module.decorate(constant, Decoration::SpecId, &[id]);
        constant
    }

    /// One that no binding, location or specialization constant has yet, but for a seldom clash.
    fn fresh_number(&mut self) -> u32 {
        self.last_number += u32::from(!self.choices.one_in(32));
        self.last_number
    }

    pub(super) fn constant(&mut self, ty: Type, is_special: bool) -> Value {
        let bits = self.choices.pick(&BITS);
        let is_number = matches!(
            self.module.type_opcode(ty),
            Opcode::TypeBool | Opcode::TypeInt | Opcode::TypeFloat
        );
        let count = self.module.part_count(ty).filter(|&it| it < 9);
        match (self.choices.below(12), self.module.type_kind(ty), count) {
            (11, ..) => self.module.undef(ty),
            (10, ..) => self.module.null(ty),
            _ if is_number && is_special => self.spec_constant(ty, bits),
            (_, TypeKind::Scalar(_), _) => self.module.scalar_constant(ty, bits),
            _ if is_number => self.global(Opcode::Constant, ty, &[Literal(1)]),
            (9, ..) | (_, _, None)
                if self.module.type_kind(ty) != TypeKind::Struct
                    && let Some(part) =
                        self.module.type_operands(ty).first().and_then(|it| it.ty())
                    && self.module.image_type(ty).is_none() =>
            {
                let opcodes = [
                    Opcode::ConstantCompositeReplicateEXT,
                    Opcode::SpecConstantCompositeReplicateEXT,
                ];
                let part = self.constant(part, is_special);
                self.global(opcodes[usize::from(is_special)], ty, &[part.into()])
            }
            (_, _, Some(count)) => {
                let types = Vec::from_iter(
                    (0..count as u32).filter_map(|it| self.module.part_type(ty, it)),
                );
                let parts = Vec::from_iter(
                    types
                        .into_iter()
                        .map(|it| self.constant(it, is_special).into()),
                );
                let opcodes = [Opcode::ConstantComposite, Opcode::SpecConstantComposite];
                self.global(opcodes[usize::from(is_special)], ty, &parts)
            }
            _ => self.module.undef(ty),
        }
    }

    pub(super) fn value(&mut self, ty: Type) -> Value {
        if self.only_constants {
            let is_special = self.choices.one_in(2);
            return self.constant(ty, is_special);
        }
        let is_resource = matches!(
            self.module
                .type_opcode(ir_core::conventions::without_arrays(&self.module, ty)),
            Opcode::TypeImage
                | Opcode::TypeSampler
                | Opcode::TypeSampledImage
                | Opcode::TypeAccelerationStructureKHR
        );
        let class = match (self.choices.below(16), self.module.type_kind(ty)) {
            (15, _) => return self.module.undef(ty),
            (14, TypeKind::Pointer { .. }) => return self.module.null(ty),
            (13, _) => self.any_class(),
            (_, TypeKind::Pointer { class, pointee }) => return self.pointer_to(class, pointee),
            (_, TypeKind::Other) if let Some(class) = self.module.storage_class(ty) => {
                let word = self.module.scalar_type(Scalar::U32);
                let block = self.block(word);
                let operands = [Literal(class.0), block.into()];
                if class == StorageClass::Function {
                    return self.module.undef(ty);
                }
                let variable = self.global(Opcode::UntypedVariableKHR, ty, &operands);
                self.bind(variable);
                return variable;
            }
            (0..5, TypeKind::SampledImage { image }) => {
                let sampler = self.module.intern_type(Opcode::TypeSampler, &[]);
                let parts = [self.value(image), self.value(sampler)];
                return self.builder().apply(Opcode::SampledImage, ty, parts);
            }
            _ if is_resource => StorageClass::UniformConstant,
            (0..4, _) => return self.constant(ty, false),
            (4 | 5, _) => return self.constant(ty, true),
            _ => self.any_class(),
        };
        let pointer = self.pointer_to(class, ty);
        self.builder().load(pointer)
    }

    fn block(&mut self, member: Type) -> Type {
        let block = self.structure(&[member]);
        self.module.decorate(block, Decoration::Block, &[]);
        block
    }

    fn bind(&mut self, variable: Value) {
        let binding = self.fresh_number();
        self.module
            .decorate(variable, Decoration::DescriptorSet, &[0]);
        self.module
            .decorate(variable, Decoration::Binding, &[binding]);
    }

    /// A pointer to a `ty` in a new variable, which is dressed as its storage class asks.
    pub(super) fn pointer_to(&mut self, class: StorageClass, ty: Type) -> Value {
        use StorageClass as Class;
        if class == Class::PhysicalStorageBuffer {
            let pointer = self.pointer(class, ty);
            let address = self.pointer_to(Class::PushConstant, pointer);
            return self.builder().load(address);
        }
        // The indices that lead from the variable to the `ty`.
        let (mut held, mut path) = (ty, Vec::new());
        let is_buffer = matches!(
            class,
            Class::StorageBuffer | Class::Uniform | Class::PushConstant
        );
        let is_block = self.module.decoration(ty, Decoration::Block).is_some();
        if (is_buffer && !is_block) != self.choices.one_in(16) {
            held = self.block(held);
            path.push(self.module.value(0u32));
        }
        if self.choices.one_in(10) {
            held = self.array(held, Some(2));
            let word = self.module.scalar_type(Scalar::U32);
            path.insert(0, self.value(word));
        }
        let pointer = self.pointer(class, held);
        let has_initializer = matches!(class, Class::Private | Class::Output | Class::Workgroup)
            && self.choices.one_in(4);
        let initializer = has_initializer.then(|| self.constant(held, false).into());
        let variable = match class {
            Class::Function => self.builder().var(held),
            _ => self.global(InstKind::Var, pointer, initializer.as_slice()),
        };
        match class {
            _ if self.choices.one_in(32) => {}
            Class::StorageBuffer | Class::Uniform | Class::UniformConstant => self.bind(variable),
            Class::Input | Class::Output => {
                let location = 4 * self.fresh_number();
                self.module
                    .decorate(variable, Decoration::Location, &[location]);
            }
            _ => {}
        }
        self.maybe_decorate(variable.into(), None);
        match path.is_empty() {
            true => variable,
            false => self.builder().access(variable, path.as_slice()),
        }
    }

    /// Stores `value`, a part of it, or what it points to, so that no pass finds it dead.
    pub(super) fn keep(&mut self, mut value: Value) {
        use StorageClass as Class;
        value = self.maybe_detour(value);
        let module = &self.module;
        match module.try_type_of(value).map(|it| module.type_kind(it)) {
            None | Some(TypeKind::Void) => return,
            Some(TypeKind::Pointer { pointee, .. }) if self.choices.one_in(3) => {
                let stored = self.value(pointee);
                self.builder().store(value, stored);
                return;
            }
            Some(TypeKind::Pointer { .. }) if !self.choices.one_in(8) => {
                value = self.builder().load(value)
            }
            Some(_) => {}
        }
        let ty = self.module.type_of(value);
        if let Some(count @ 1..) = self.module.part_count(ty)
            && self.choices.one_in(2)
            && self.module.part_type(ty, 0).is_some()
        {
            let index = self.choices.below(count.min(8) as usize) as u32;
            value = self.builder().extract(value, &[index]);
        }
        let classes = [
            Class::StorageBuffer,
            Class::StorageBuffer,
            Class::Workgroup,
            Class::Output,
            Class::Private,
            Class::Function,
        ];
        let class = self.choices.pick(&classes);
        let pointer = self.pointer_to(class, self.module.type_of(value));
        self.builder().store(pointer, value);
    }
}
