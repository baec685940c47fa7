//! The needs that depend on a type or a stage, which the specifications state in prose.

use spirv_syntax::{MemoryModel, Scope};

use super::narrow::Narrow;
use super::survey::Survey;
use crate::conventions::{
    Attributes, Family, ImageAction, ImageArgs, ImageOp, MemoryKind, contents_of, image_of,
};
use crate::{
    BuiltIn, BuiltinFn, Capability as C, Decoration, Dim, ExecutionModel, ImageFormat, ImageType,
    Inst, InstKind, Opcode, Scalar, ScalarKind, StorageClass, Type, TypeKind, Value, Version,
};

const BFLOAT16: u32 = spirv_syntax::FPEncoding::BFloat16KHR.0;
/// `RowBlockedInterleavedARM` and `ColumnBlockedInterleavedARM`.
const BLOCKED_LAYOUTS: [u64; 2] = [4202, 4203];

impl Survey<'_> {
    pub(super) fn interface_in_prose(&mut self, stage: ExecutionModel, variable: Value) {
        if let ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation = stage {
            let own = Attributes::of_variable(self.module, variable);
            let members = own.of_members(self.module, contents_of(self.module, variable));
            for built_in in members.iter().chain([&own]).filter_map(|it| it.builtin) {
                let core = match built_in {
                    BuiltIn::Layer => C::ShaderLayer,
                    BuiltIn::ViewportIndex => C::ShaderViewportIndex,
                    _ => continue,
                };
                self.needs
                    .capability(&[C::ShaderViewportIndexLayerEXT, core]);
            }
        }
    }

    pub(super) fn type_in_prose(&mut self, ty: Type) {
        let module = self.module;
        match module.type_kind(ty) {
            TypeKind::Scalar(Scalar { kind, width: 64 }) => self.need(match kind {
                ScalarKind::Float => C::Float64,
                _ => C::Int64,
            }),
            TypeKind::Scalar(_) if let Some(narrow) = Narrow::of(module, ty) => {
                narrow.need_to_declare(module, &mut self.needs);
            }
            TypeKind::Vector { count, .. } if !(2..=4).contains(&count) => {
                self.needs.capability(&[C::LongVectorEXT, C::Vector16]);
            }
            TypeKind::Pointer {
                class: StorageClass::PhysicalStorageBuffer,
                pointee,
            } => self.stored(pointee, MemoryKind::StorageBuffer),
            TypeKind::Function { result } => self.chosen_pointer(result),
            _ if let Some(image) = module.image_type(ty) => self.image_type(image),
            _ if module.type_opcode(ty) == Opcode::TypeCooperativeMatrixKHR => {
                match self.component(ty).and_then(|it| self.float_encoding(it)) {
                    Some(BFLOAT16) => self.need(C::BFloat16CooperativeMatrixKHR),
                    Some(_) => self.need(C::Float8CooperativeMatrixEXT),
                    None => {}
                }
            }
            _ => {}
        }
    }

    /// That of a vector or a matrix of any kind.
    fn component(&self, ty: Type) -> Option<Type> {
        let is_cooperative = matches!(
            self.module.type_opcode(ty),
            Opcode::TypeCooperativeMatrixKHR
                | Opcode::TypeCooperativeMatrixNV
                | Opcode::TypeVectorIdEXT
        );
        match is_cooperative {
            true => self.module.type_operands(ty).first()?.ty(),
            false => self.module.part_type(ty, 0),
        }
    }

    /// `None` for an IEEE 754 float, and for any other type.
    fn float_encoding(&self, ty: Type) -> Option<u32> {
        let encoding = self.module.type_operands(ty).get(1)?.literal();
        encoding.filter(|_| self.module.type_opcode(ty) == Opcode::TypeFloat)
    }

    fn image_type(&mut self, image: ImageType) {
        let texel = self.module.numeric(image.texel);
        if texel.is_some_and(|it| it.scalar.width == 64) {
            self.need(C::Int64ImageEXT);
        }
        if image.multisampled && image.sampled == Some(false) {
            let is_attachment = matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT);
            if !is_attachment {
                self.need(C::StorageImageMultisample);
            }
        }
    }

    pub(super) fn inst_in_prose(&mut self, inst: Inst, kind: InstKind) {
        let module = self.module;
        let result = module
            .result(inst)
            .filter(|&it| module.try_type_of(it).is_some());
        let result_type = result.map(|it| module.type_of(it));
        let arg_types = module.args(inst).filter_map(|it| module.try_type_of(it));
        match kind {
            InstKind::Var => result.into_iter().for_each(|it| self.variable(it)),
            // The capabilities for storage let a scalar, a vector or a matrix be moved.
            InstKind::Load | InstKind::Store => {
                let is_aggregate = |&ty: &Type| {
                    matches!(
                        module.type_kind(ty),
                        TypeKind::Struct | TypeKind::Array { .. }
                    )
                };
                self.computes(arg_types.chain(result_type).filter(is_aggregate));
            }
            InstKind::Call => {
                let is_buffer =
                    |&ty: &Type| module.storage_class(ty) == Some(StorageClass::StorageBuffer);
                self.computes(arg_types.clone());
                arg_types
                    .filter(is_buffer)
                    .for_each(|it| self.chosen_pointer(it));
            }
            InstKind::Builtin(
                BuiltinFn::InterpolateAtCentroid
                | BuiltinFn::InterpolateAtSample
                | BuiltinFn::InterpolateAtOffset,
            ) => self.need(C::InterpolationFunction),
            InstKind::Builtin(function) => {
                let exponent = match function {
                    BuiltinFn::FrexpStruct => result_type.and_then(|it| module.part_type(it, 1)),
                    BuiltinFn::Frexp => arg_types.clone().last().and_then(|it| module.pointee(it)),
                    _ => None,
                };
                if exponent.and_then(|it| Narrow::of(module, it)).is_some() {
                    self.needs.extension(&["SPV_AMD_gpu_shader_int16"]);
                }
                self.computes(arg_types.chain(result_type));
            }
            InstKind::Access { .. } => self.computes(arg_types),
            InstKind::Spirv(opcode) => self.opcode_in_prose(inst, opcode, result_type),
            _ => {}
        }
    }

    fn opcode_in_prose(&mut self, inst: Inst, opcode: Opcode, result_type: Option<Type>) {
        let module = self.module;
        let arg_types = module.args(inst).filter_map(|it| module.try_type_of(it));
        let (first, family) = (arg_types.clone().next(), Family::of(opcode));
        match (opcode, family) {
            // The capabilities for storage allow these.
            (Opcode::FConvert | Opcode::SConvert | Opcode::UConvert | Opcode::CopyObject, _) => {}
            (_, Family::Constant | Family::SpecConstant | Family::Composite) => {
                self.computes(arg_types.clone().chain(result_type));
            }
            _ if family.is_computation() => self.computes(arg_types.clone().chain(result_type)),
            _ => self.computes(arg_types.clone()),
        }
        match (opcode, family) {
            (Opcode::ExtInstImport, _) => self.import(inst),
            (Opcode::Select, _) if self.selects_a_buffer(inst) => self.need(C::VariablePointers),
            (Opcode::CooperativeMatrixLoadKHR, _) => self.matrix_layout(module.args(inst).nth(1)),
            (Opcode::CooperativeMatrixStoreKHR, _) => self.matrix_layout(module.args(inst).nth(2)),
            (Opcode::Select | Opcode::PtrAccessChain, _) => {
                (result_type.into_iter()).for_each(|it| self.chosen_pointer(it));
            }
            (Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff, _) => {
                arg_types.for_each(|it| self.chosen_pointer(it));
            }
            (Opcode::Dot, _)
                if result_type.and_then(|it| self.float_encoding(it)) == Some(BFLOAT16) =>
            {
                self.need(C::BFloat16DotProductKHR);
            }
            (Opcode::SpecConstantOp, _) => {
                let inner = module.operands(inst).first().and_then(|it| it.literal());
                if inner == Some(Opcode::UConvert.0.into()) && module.version() < Version::V1_4 {
                    self.needs.extension(&["SPV_AMD_gpu_shader_int16"]);
                }
            }
            (_, Family::Derivative) if first.and_then(|it| Narrow::of(module, it)).is_some() => {
                self.needs.extension(&["SPV_AMD_gpu_shader_half_float"]);
            }
            (_, Family::Atomic) => {
                self.atomic(
                    opcode,
                    result_type.or(first.and_then(|it| module.pointee(it))),
                );
                self.memory_scope(module.args(inst).nth(1));
            }
            (_, Family::Barrier) => {
                let position = usize::from(opcode == Opcode::ControlBarrier);
                self.memory_scope(module.args(inst).nth(position));
            }
            (_, Family::IntegerDot) => {
                let input = first.and_then(|it| module.numeric(it));
                self.needs
                    .capability(match input.map(|it| (it.count, it.scalar.width)) {
                        Some((1, _)) => &[C::DotProductInput4x8BitPacked],
                        Some((4, 8)) => &[C::DotProductInput4x8Bit, C::DotProductInputAll],
                        _ => &[C::DotProductInputAll],
                    });
            }
            _ if let Some(op) = ImageOp::of(opcode)
                && let Some(image) = first.and_then(|it| image_of(module, it)) =>
            {
                let args = ImageArgs::of(module, inst, op);
                self.memory_scope(args.scope);
                self.image_level(op.action, &args);
                self.image_access(op.action, image);
            }
            _ => {}
        }
    }

    fn computes(&mut self, types: impl Iterator<Item = Type>) {
        for ty in types {
            if !std::mem::replace(&mut self.computed[ty], true) {
                self.stored(ty, MemoryKind::Private);
            }
        }
    }

    fn image_level(&mut self, action: ImageAction, args: &ImageArgs) {
        match action {
            ImageAction::Read | ImageAction::Write if args.level.is_some() => {
                self.need(C::ImageReadWriteLodAMD);
            }
            ImageAction::Gather if args.level.or(args.bias).is_some() => {
                self.need(C::ImageGatherBiasLodAMD);
            }
            _ => {}
        }
    }

    fn variable(&mut self, variable: Value) {
        let module = self.module;
        let (memory, ty) = (
            MemoryKind::of(module, variable),
            contents_of(module, variable),
        );
        self.stored(ty, memory);
        match (memory, module.type_kind(ty)) {
            (MemoryKind::WorkgroupBlock, _) => self.need(C::WorkgroupMemoryExplicitLayoutKHR),
            (
                MemoryKind::UniformBuffer | MemoryKind::StorageBuffer | MemoryKind::Handle,
                TypeKind::RuntimeArray { .. },
            ) if module.pointee(module.type_of(variable)).is_some() => {
                self.need(C::RuntimeDescriptorArray);
            }
            _ => {}
        }
    }

    /// Finds the narrow numbers in a type that lies in `memory`.
    fn stored(&mut self, whole: Type, memory: MemoryKind) {
        if !self.has_narrow_numbers {
            return;
        }
        let module = self.module;
        let mut pending = vec![whole];
        while let Some(ty) = pending.pop() {
            if !self.stored.insert((ty, memory)) {
                continue;
            }
            match Narrow::of(module, ty) {
                Some(narrow) => narrow.need_to_store(memory, module, &mut self.needs),
                None => pending.extend(module.members(ty).chain(self.component(ty))),
            }
        }
    }

    /// A value of the type is chosen, passed or compared in a run. For a pointer, that makes it a
    /// variable pointer.
    fn chosen_pointer(&mut self, ty: Type) {
        match self.module.storage_class(ty) {
            Some(StorageClass::StorageBuffer) => self.need(C::VariablePointersStorageBuffer),
            Some(StorageClass::Workgroup) => self.need(C::VariablePointers),
            _ => {}
        }
    }

    /// Whether the two pointers are into different buffers, which the lesser capability forbids.
    fn selects_a_buffer(&mut self, select: Inst) -> bool {
        let module = self.module;
        let roots = [1, 2].map(|at| self.roots.of(module, module.arg(select, at)));
        let [a, b] = roots.map(|it| module.type_of(it));
        let is_block = |pointer| {
            let pointee = module.pointee(pointer);
            module.storage_class(pointer) == Some(StorageClass::StorageBuffer)
                && pointee.is_some_and(|it| module.decoration(it, Decoration::Block).is_some())
        };
        // Two parameters of one type may be one buffer.
        let is_variable = |it| module.def_inst(it).is_some_and(|it| module.is_variable(it));
        let are_variables = roots.into_iter().all(is_variable);
        let differ =
            module.pointee(a) != module.pointee(b) || are_variables && roots[0] != roots[1];
        is_block(a) && is_block(b) && differ
    }

    fn matrix_layout(&mut self, layout: Option<Value>) {
        let layout = layout.and_then(|it| self.module.constant_bits(it));
        if layout.is_some_and(|it| BLOCKED_LAYOUTS.contains(&it)) {
            self.need(C::CooperativeMatrixLayoutsARM);
        }
    }

    fn import(&mut self, inst: Inst) {
        let module = self.module;
        let name = module.operands(inst).first().and_then(|it| it.string());
        let name = name.map_or(&[][..], |it| module.bytes(it));
        if name.starts_with(b"NonSemantic.") {
            self.needs.extension(&["SPV_KHR_non_semantic_info"]);
        }
    }

    fn image_access(&mut self, action: ImageAction, image: ImageType) {
        let without_format = match action {
            _ if image.dim == Dim::SubpassData => return,
            ImageAction::Read => C::StorageImageReadWithoutFormat,
            ImageAction::Write => C::StorageImageWriteWithoutFormat,
            _ => return,
        };
        if image.format == ImageFormat::Unknown {
            self.need(without_format);
        }
        match image.dim {
            Dim::Dim1D => self.need(C::Image1D),
            Dim::Rect => self.need(C::ImageRect),
            Dim::Buffer => self.need(C::ImageBuffer),
            Dim::Cube if image.arrayed => self.need(C::ImageCubeArray),
            _ if image.multisampled && image.arrayed => self.need(C::ImageMSArray),
            _ => {}
        }
    }

    fn atomic(&mut self, opcode: Opcode, ty: Option<Type>) {
        let Some(numeric) = ty.and_then(|it| self.module.numeric(it)) else {
            return;
        };
        let by_width = |[half, single, double]: [C; 3]| match numeric.scalar.width {
            16 => half,
            32 => single,
            _ => double,
        };
        self.need(match opcode {
            _ if numeric.count > 1 => C::AtomicFloat16VectorNV,
            Opcode::AtomicFAddEXT => by_width([
                C::AtomicFloat16AddEXT,
                C::AtomicFloat32AddEXT,
                C::AtomicFloat64AddEXT,
            ]),
            Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT => by_width([
                C::AtomicFloat16MinMaxEXT,
                C::AtomicFloat32MinMaxEXT,
                C::AtomicFloat64MinMaxEXT,
            ]),
            _ if numeric.scalar.is_int() && numeric.scalar.width == 64 => C::Int64Atomics,
            _ => return,
        });
    }

    pub(super) fn memory_scope(&mut self, scope: Option<Value>) {
        let module = self.module;
        let scope = scope.and_then(|it| module.constant_bits(it));
        if module.memory_model().1 == MemoryModel::Vulkan && scope == Some(Scope::Device.0.into()) {
            self.need(C::VulkanMemoryModelDeviceScope);
        }
    }
}
