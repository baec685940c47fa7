//! Puts the report together, one entry point at a time.

use ir_core::hash::FastSet;
use ir_core::{BuiltIn, Decoration, Dim, Module, Opcode, Scalar, StorageClass, Type, Value};

use crate::budget::Result;
use crate::layout::{Layouts, image_of};
use crate::usage::{self, References};
use crate::{
    Access, Binding, DescriptorKind, Element, EntryPoint, Port, PushConstants, Reflection,
    SpecConstant,
};

pub(crate) struct Reflector<'m> {
    module: &'m Module,
    layouts: Layouts<'m>,
    references: References,
}

impl<'m> Reflector<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            layouts: Layouts::new(module),
            references: References::default(),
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
        settable: &[(u32, Value)],
    ) -> Result<EntryPoint> {
        let module = self.module;
        let used = usage::find(
            module,
            entry.function,
            &mut self.references,
            &mut self.layouts.budget,
        )?;
        let (mut slots, mut push_constants) = (Vec::new(), Vec::new());
        for &(variable, access) in &used {
            let literal = |which| module.decoration_literal(variable, which);
            if self.class(variable) == Some(StorageClass::PushConstant) {
                push_constants.push(self.push_constants(variable)?);
            } else if let Some(binding) = literal(Decoration::Binding) {
                slots.push((
                    (literal(Decoration::DescriptorSet).unwrap_or(0), binding),
                    variable,
                    access,
                ));
            }
        }
        slots.sort_by_key(|&(slot, ..)| slot);
        let bindings = slots
            .into_iter()
            .map(|(slot, it, access)| self.binding(slot, it, access));
        let bindings = bindings.collect::<Result<_>>()?;

        let spec_constants = settable.iter().map(|&(id, it)| self.spec_constant(id, it));
        let spec_constants = spec_constants.collect::<Result<_>>()?;
        let (workgroup_size, workgroup_size_spec_ids) = self.layouts.constants.workgroup(entry);
        let used = used.iter().map(|&(variable, _)| variable).collect();
        Ok(EntryPoint {
            name: module.text(entry.name).into_owned(),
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

    fn class(&self, variable: Value) -> Option<StorageClass> {
        self.module.storage_class(self.module.type_of(variable))
    }

    /// What a variable holds. An untyped one need not say, and then this is its pointer's type.
    fn contents(&self, variable: Value) -> Type {
        let (module, pointer) = (self.module, self.module.type_of(variable));
        let stated = || module.def_op(variable)?.1.iter().find_map(|it| it.ty());
        module.pointee(pointer).or_else(stated).unwrap_or(pointer)
    }

    fn name(&mut self, value: Value) -> Result<Option<String>> {
        self.layouts
            .budget
            .spend(self.module.annotations(value).len())?;
        self.layouts.budget.name(self.module.name(value))
    }

    fn binding(
        &mut self,
        (set, binding): (u32, u32),
        variable: Value,
        access: Access,
    ) -> Result<Binding> {
        let module = self.module;
        let (arrays, ty) = self.layouts.peel(self.contents(variable))?;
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
    fn descriptor_kind(&mut self, variable: Value, ty: Type) -> DescriptorKind {
        match self.class(variable) {
            Some(StorageClass::StorageBuffer) => return DescriptorKind::StorageBuffer,
            Some(StorageClass::Uniform) if self.layouts.summary(ty).is_buffer_block => {
                return DescriptorKind::StorageBuffer;
            }
            Some(StorageClass::Uniform) => return DescriptorKind::UniformBuffer,
            _ => {}
        }
        let image = image_of(self.module, ty).map(|it| (it.dim, it.sampled == Some(false)));
        match (self.module.type_opcode(ty), image) {
            (_, Some((Dim::SubpassData, _))) => DescriptorKind::InputAttachment,
            (_, Some((Dim::Buffer, true))) => DescriptorKind::StorageTexelBuffer,
            (_, Some((Dim::Buffer, false))) => DescriptorKind::UniformTexelBuffer,
            (Opcode::TypeSampledImage, _) => DescriptorKind::CombinedImageSampler,
            (_, Some((_, true))) => DescriptorKind::StorageImage,
            (_, Some((_, false))) => DescriptorKind::SampledImage,
            (Opcode::TypeSampler, _) => DescriptorKind::Sampler,
            (Opcode::TypeAccelerationStructureKHR, _) => DescriptorKind::AccelerationStructure,
            (Opcode::TypeTensorARM, _) => DescriptorKind::Tensor,
            _ => DescriptorKind::Other,
        }
    }

    fn push_constants(&mut self, variable: Value) -> Result<PushConstants> {
        let block = self.contents(variable);
        let (offset, ty) = (
            u64::from(self.layouts.summary(block).start),
            self.layouts.describe(block)?,
        );
        let size = ty.size.map(|end| end - offset);
        Ok(PushConstants {
            name: self.name(variable)?,
            offset,
            size,
            ty,
        })
    }

    fn spec_constant(&mut self, id: u32, value: Value) -> Result<SpecConstant> {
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
            id,
            name: self.name(value)?,
            default,
            default_bits,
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
            let literal = |which| module.decoration_literal(variable, which);
            ports.push(Port {
                name: self.name(variable)?,
                location: literal(Decoration::Location),
                component: literal(Decoration::Component),
                index: literal(Decoration::Index),
                built_in: literal(Decoration::BuiltIn).map(BuiltIn),
                used: used.contains(&variable),
                ty: self.layouts.describe(self.contents(variable))?,
            });
        }
        ports.sort_by_key(|it| (it.location.is_none(), it.location, it.component, it.index));
        Ok(ports)
    }
}
