//! Puts the report together, one entry point at a time.

use std::cell::OnceCell;

use ir_core::conventions::{
    Attributes, Descriptor, MemoryKind, contents_of, descriptor_of, image_of,
};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Decoration, Dim, ExecutionModel, Function, IdMap, Module, Opcode, Scalar, StorageClass, Type,
    Value,
};

use crate::budget::Result;
use crate::constants::{Settable, Workgroup};
use crate::layout::Layouts;
use crate::usage::Usage;
use crate::{
    Access, Binding, DescriptorKind, Element, EntryPoint, Port, PushConstants, Reflection,
    SpecConstant, purposes,
};

/// Vulkan wants the offset and the size of a push constant range to be multiples of this.
const PUSH_RANGE_UNIT: u64 = 4;

/// What a variable is to a pipeline, beside an input or an output.
#[derive(Clone, Copy)]
enum Role {
    Resource(Descriptor),
    PushConstants,
    Neither,
}

pub(crate) struct Reflector<'m> {
    module: &'m Module,
    layouts: Layouts<'m>,
    usage: Usage<'m>,
    /// These two are found once, however many entry points share the variable or the function.
    roles: IdMap<Value, Option<Role>>,
    workgroups: FastMap<Function, Workgroup>,
    /// Found only if there is a sampled image.
    purposes: OnceCell<FastMap<Value, DescriptorKind>>,
}

impl<'m> Reflector<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            layouts: Layouts::new(module),
            usage: Usage::new(module),
            roles: IdMap::new(),
            workgroups: FastMap::default(),
            purposes: OnceCell::new(),
        }
    }

    pub(crate) fn run(mut self) -> Result<Reflection> {
        let settable = self.layouts.constants.settable();
        let entries = self.module.entry_points().iter();
        let entry_points = entries
            .map(|it| self.entry_point(it, &settable))
            .collect::<Result<_>>()?;
        Ok(Reflection {
            entry_points,
            structs: self.layouts.into_structs()?,
        })
    }

    fn entry_point(
        &mut self,
        entry: &ir_core::EntryPoint,
        settable: &[Settable],
    ) -> Result<EntryPoint> {
        let mentioned = self.usage.of(entry.function, &mut self.layouts.budget)?;
        let used = FastSet::from_iter(mentioned.iter().map(|&(variable, _)| variable));
        // Vulkan counts a variable that the entry point lists as used, though no code touches it.
        let mut seen = FastSet::default();
        let only_listed = (entry.interface.iter())
            .filter(|&&it| !used.contains(&it) && seen.insert(it))
            .map(|&it| (it, Access::None));
        let (mut slots, mut push_constants) = (Vec::new(), Vec::new());
        for (variable, access) in mentioned.iter().copied().chain(only_listed) {
            match self.role(variable) {
                Role::Resource(descriptor) => slots.push((descriptor, variable, access)),
                Role::PushConstants => push_constants.push(self.push_constants(variable)?),
                Role::Neither => {}
            }
        }
        slots.sort_by_key(|&(descriptor, ..)| descriptor);
        let bindings = slots
            .into_iter()
            .map(|(descriptor, it, access)| self.binding(descriptor, it, access));
        let bindings = bindings.collect::<Result<_>>()?;

        let spec_constants = settable.iter().map(|it| self.spec_constant(it));
        let spec_constants = spec_constants.collect::<Result<_>>()?;
        let (workgroup_size, workgroup_size_spec_ids) = self.workgroup(entry);
        Ok(EntryPoint {
            name: self.module.text(entry.name).into_owned(),
            stage: entry.stage,
            bindings,
            push_constants,
            spec_constants,
            workgroup_size,
            workgroup_size_spec_ids,
            inputs: self.ports(entry, StorageClass::Input, &used)?,
            outputs: self.ports(entry, StorageClass::Output, &used)?,
        })
    }

    fn role(&mut self, variable: Value) -> Role {
        let is_pushed = self.class(variable) == Some(StorageClass::PushConstant);
        *self.roles[variable].get_or_insert_with(|| match descriptor_of(self.module, variable) {
            Some(descriptor) => Role::Resource(descriptor),
            None if is_pushed => Role::PushConstants,
            None => Role::Neither,
        })
    }

    fn workgroup(&mut self, entry: &ir_core::EntryPoint) -> Workgroup {
        use ExecutionModel as Stage;
        match entry.stage {
            Stage::GLCompute | Stage::TaskEXT | Stage::TaskNV | Stage::MeshEXT | Stage::MeshNV => {
                let known = self.workgroups.entry(entry.function);
                *known.or_insert_with(|| self.layouts.constants.workgroup(entry.function))
            }
            _ => Workgroup::default(),
        }
    }

    fn class(&self, variable: Value) -> Option<StorageClass> {
        self.module.storage_class(self.module.type_of(variable))
    }

    fn name(&mut self, value: Value) -> Result<Option<String>> {
        self.layouts
            .budget
            .spend(self.module.annotations(value).len())?;
        self.layouts.budget.name(self.module.name(value))
    }

    fn binding(
        &mut self,
        Descriptor { set, binding }: Descriptor,
        variable: Value,
        access: Access,
    ) -> Result<Binding> {
        let module = self.module;
        let (arrays, ty) = self.layouts.peel(contents_of(module, variable))?;
        let kind = self.descriptor_kind(variable, ty);
        let is_writable = matches!(
            kind,
            DescriptorKind::StorageBuffer
                | DescriptorKind::StorageImage
                | DescriptorKind::StorageTexelBuffer
                | DescriptorKind::Tensor
                | DescriptorKind::Other
        );
        let lacks = |which| module.decoration(variable, which).is_none();
        let members = self.layouts.summary(ty).access.unwrap_or(Access::ReadWrite);
        Ok(Binding {
            set,
            binding,
            name: self.name(variable)?,
            kind,
            count: arrays
                .iter()
                .try_fold(1, |count: u64, it| count.checked_mul(it.length?)),
            count_spec_id: arrays
                .first()
                .filter(|_| arrays.len() == 1)
                .and_then(|it| it.length_spec_id),
            access,
            declared_access: Access::new(
                members.reads() && lacks(Decoration::NonReadable),
                members.writes() && lacks(Decoration::NonWritable) && is_writable,
            ),
            input_attachment_index: module
                .decoration_literal(variable, Decoration::InputAttachmentIndex),
            ty: self.layouts.describe(ty)?,
        })
    }

    /// Follows the table of shader resources and descriptor types in Vulkan's specification.
    fn descriptor_kind(&self, variable: Value, ty: Type) -> DescriptorKind {
        match MemoryKind::of(self.module, variable) {
            MemoryKind::StorageBuffer => return DescriptorKind::StorageBuffer,
            MemoryKind::UniformBuffer => return DescriptorKind::UniformBuffer,
            _ => {}
        }
        let image = image_of(self.module, ty).map(|it| (it.dim, it.sampled == Some(false)));
        match (self.module.type_opcode(ty), image) {
            (_, Some((Dim::SubpassData, _))) => DescriptorKind::InputAttachment,
            (_, Some((Dim::Buffer, true))) => DescriptorKind::StorageTexelBuffer,
            (_, Some((Dim::Buffer, false))) => DescriptorKind::UniformTexelBuffer,
            (Opcode::TypeSampledImage, _) => DescriptorKind::CombinedImageSampler,
            (_, Some((_, true))) => DescriptorKind::StorageImage,
            (_, Some((_, false))) => {
                let kinds = self
                    .purposes
                    .get_or_init(|| purposes::of_images(self.module));
                *kinds
                    .get(&variable)
                    .unwrap_or(&DescriptorKind::SampledImage)
            }
            (Opcode::TypeSampler, _) => DescriptorKind::Sampler,
            (Opcode::TypeAccelerationStructureKHR, _) => DescriptorKind::AccelerationStructure,
            (Opcode::TypeTensorARM, _) => DescriptorKind::Tensor,
            _ => DescriptorKind::Other,
        }
    }

    fn push_constants(&mut self, variable: Value) -> Result<PushConstants> {
        let block = contents_of(self.module, variable);
        let start = u64::from(self.layouts.summary(block).start);
        let ty = self.layouts.describe(block)?;
        let offset = start - start % PUSH_RANGE_UNIT;
        let end = ty
            .size
            .and_then(|it| it.checked_next_multiple_of(PUSH_RANGE_UNIT));
        let size = end.map(|end| end - offset);
        Ok(PushConstants {
            name: self.name(variable)?,
            offset,
            size,
            ty,
        })
    }

    fn spec_constant(&mut self, settable: &Settable) -> Result<SpecConstant> {
        let value = settable.constant;
        let (default, default_bits) = self.layouts.constants.default(value);
        let mut ty = self.layouts.describe(self.module.type_of(value))?;
        if ty.element
            == (Element::Scalar {
                scalar: Scalar::BOOL,
            })
        {
            ty.size = Some(4);
        }
        Ok(SpecConstant {
            id: settable.id,
            name: self.name(value)?,
            default,
            default_bits,
            defaults_differ: settable.defaults_differ,
            ty,
        })
    }

    fn ports(
        &mut self,
        entry: &ir_core::EntryPoint,
        class: StorageClass,
        used: &FastSet<Value>,
    ) -> Result<Vec<Port>> {
        let module = self.module;
        // Before SPIR-V 1.4, an interface may list a variable twice.
        let (mut ports, mut listed) = (Vec::new(), FastSet::default());
        for &variable in &entry.interface {
            if self.class(variable) != Some(class) || !listed.insert(variable) {
                continue;
            }
            let attributes = Attributes::of_variable(module, variable);
            ports.push(Port {
                name: self.name(variable)?,
                location: attributes.location,
                component: attributes.component,
                index: attributes.index,
                built_in: attributes.builtin,
                used: used.contains(&variable),
                ty: self.layouts.describe(contents_of(module, variable))?,
            });
        }
        ports.sort_by_key(|it| (it.location.is_none(), it.location, it.component, it.index));
        Ok(ports)
    }
}
