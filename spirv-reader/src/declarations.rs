//! Everything outside functions: settings, entry points, types, constants and variables.

use ir_core::{
    AddressingModel, Capability, Declaration, EntryPoint, ExecutionModel, Inst, MemoryModel,
    Opcode, Operand, StorageClass, Type, TypeKind,
};
use smallvec::SmallVec;
use spirv_syntax::binary::{Instruction, unpack_string};
use spirv_syntax::grammar::InstructionClass;

use crate::Error;
use crate::annotations::is_annotation;
use crate::error::{Result, invalid, unsupported};
use crate::ids::{Id, Scope};
use crate::instruction::Parts;
use crate::reader::Reader;

#[derive(Default)]
pub(crate) struct Declarations {
    has_memory_model: bool,
    /// Where each `OpEntryPoint` is. They are read last, when their ids are defined.
    entry_points: SmallVec<[usize; 2]>,
    /// Where each `OpTypeForwardPointer` is.
    forward_pointers: Vec<(Type, usize)>,
    /// Without a 64-bit integer type, every literal of an `OpSwitch` is one word.
    pub(crate) has_wide_integers: bool,
}

/// Whether this is a module-level instruction with no result, and no annotation.
#[inline]
pub(crate) fn is_setting(opcode: Opcode) -> bool {
    is_carried_setting(opcode)
        || matches!(
            opcode,
            Opcode::Capability
                | Opcode::Extension
                | Opcode::MemoryModel
                | Opcode::EntryPoint
                | Opcode::TypeForwardPointer
        )
}

#[inline]
fn is_carried_setting(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::Source
            | Opcode::SourceContinued
            | Opcode::SourceExtension
            | Opcode::ModuleProcessed
            | Opcode::SamplerImageAddressingModeNV
    )
}

fn kernel() -> Error {
    unsupported!("this is an OpenCL kernel, and shir reads only Vulkan shaders")
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn read_declaration(&mut self, inst: Instruction<'a>) -> Result<()> {
        match (inst.opcode, inst.words) {
            (opcode, _) if is_annotation(opcode) => self.read_annotation(inst)?,
            (Opcode::Capability, &[capability]) => {
                self.module.capabilities_mut().push(Capability(capability));
            }
            (Opcode::Extension, words) => {
                let (name, _) = self.string(words)?;
                self.module.extensions_mut().push(name);
            }
            (Opcode::MemoryModel, &[addressing, memory]) => {
                self.read_memory_model(AddressingModel(addressing), MemoryModel(memory))?;
            }
            (Opcode::EntryPoint, &[stage, _, _, ..]) => {
                if ExecutionModel(stage) == ExecutionModel::Kernel {
                    return Err(kernel());
                }
                self.declarations.entry_points.push(inst.offset);
            }
            (Opcode::DecorationGroup, &[id]) => {
                self.define(Id(id), Operand::Literal(0), Scope::NOWHERE)?
            }
            (Opcode::TypeForwardPointer, &[id, class]) => {
                self.read_forward_pointer(Id(id), class)?
            }
            (
                Opcode::Capability
                | Opcode::MemoryModel
                | Opcode::EntryPoint
                | Opcode::DecorationGroup
                | Opcode::TypeForwardPointer,
                _,
            ) => return Err(Error::operand_count()),
            (Opcode::Line | Opcode::NoLine, _) => self.read_line(inst)?,
            (Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR, _) => {
                self.read_global_extended(inst)?
            }
            (Opcode::GraphARM | Opcode::GraphConstantARM | Opcode::GraphEntryPointARM, _) => {
                return Err(unsupported!(
                    "this is a data graph, and shir reads only shaders"
                ));
            }
            _ => self.read_carried(inst)?,
        }
        Ok(())
    }

    fn read_memory_model(
        &mut self,
        addressing: AddressingModel,
        memory: MemoryModel,
    ) -> Result<()> {
        if memory == MemoryModel::OpenCL {
            return Err(kernel());
        }
        if std::mem::replace(&mut self.declarations.has_memory_model, true) {
            return Err(invalid!("the module has two memory models"));
        }
        self.module.set_memory_model(addressing, memory);
        Ok(())
    }

    fn read_forward_pointer(&mut self, id: Id, class: u32) -> Result<()> {
        if let Some(ty) = self.ids.get(id).operand.ty() {
            self.module.list(Declaration::ForwardPointer(ty));
            return Ok(());
        }
        let ty = self.module.declare_forward_pointer(StorageClass(class));
        self.declarations.forward_pointers.push((ty, self.offset));
        self.define(id, ty.into(), Scope::GLOBAL)
    }

    #[inline]
    fn read_carried(&mut self, inst: Instruction<'a>) -> Result<()> {
        let info = self.info(inst.opcode)?;
        let Parts {
            ty,
            result,
            operands,
        } = self.split(info, inst.words)?;
        match inst.opcode {
            Opcode::Variable => self.read_variable_operands(ty, operands)?,
            Opcode::Constant if !operands.is_empty() => {
                self.operands.clear();
                self.push_literals(operands);
            }
            Opcode::TypePointer if let &[class, pointee] = operands => {
                self.operands.clear();
                self.operands.push(Operand::Literal(class));
                self.push_ids(&[pointee])?;
            }
            _ => self.read_operands(info, operands)?,
        }
        self.refuse_forward_uses()?;
        if let (InstructionClass::Type, Some(id)) = (info.class, result) {
            return self.declare_type(inst.opcode, id);
        }
        let is_value = matches!(
            inst.opcode,
            Opcode::Variable
                | Opcode::UntypedVariableKHR
                | Opcode::Undef
                | Opcode::PoisonKHR
                | Opcode::String
                | Opcode::ExtInstImport
        );
        let is_constant = info.class == InstructionClass::Constant && ty.is_some();
        if !(is_value || is_constant || is_carried_setting(inst.opcode)) {
            return Err(
                match info.has_result && !info.has_result_type && inst.opcode != Opcode::Label {
                    true => unsupported!("this kind of declaration"),
                    false => invalid!("this instruction cannot stand outside a function"),
                },
            );
        }
        let made = self.module.declare(inst.opcode, ty, &self.operands);
        if inst.opcode == Opcode::ExtInstImport {
            self.note_import(made)?;
        }
        self.finish_global(made, result)
    }

    #[inline]
    pub(crate) fn finish_global(&mut self, inst: Inst, result: Option<Id>) -> Result<()> {
        self.locate_here(inst);
        match result.zip(self.module.result(inst)) {
            Some((id, value)) => self.define(id, value.into(), Scope::GLOBAL),
            None => Ok(()),
        }
    }

    #[inline]
    fn declare_type(&mut self, opcode: Opcode, id: Id) -> Result<()> {
        if let Some(ty) = self.ids.get(id).operand.ty()
            && self.module.type_opcode(ty) == Opcode::TypeForwardPointer
            && matches!(opcode, Opcode::TypePointer | Opcode::TypeUntypedPointerKHR)
        {
            self.module.redefine_type(ty, opcode, &self.operands);
            self.module.list(Declaration::Type(ty));
            self.locate_here(ty);
            return Ok(());
        }
        let ty = self.module.declare_type(opcode, &self.operands);
        self.declarations.has_wide_integers |= self.is_wide_integer(ty);
        self.locate_here(ty);
        self.define(id, ty.into(), Scope::GLOBAL)
    }

    #[inline]
    pub(crate) fn is_wide_integer(&self, ty: Type) -> bool {
        matches!(self.module.type_kind(ty), TypeKind::Scalar(it) if it.is_int() && it.width > 32)
    }

    pub(crate) fn finish_declarations(&mut self) -> Result<()> {
        self.offset = self.words.len();
        self.position.reset();
        if !self.declarations.has_memory_model {
            return Err(invalid!(
                "the module has no OpMemoryModel, so it may be cut short"
            ));
        }
        let is_library = self.module.capabilities().contains(&Capability::Linkage);
        if self.declarations.entry_points.is_empty()
            && self.module.functions().is_empty()
            && !is_library
        {
            return Err(invalid!(
                "the module has no entry point, so it may be cut short"
            ));
        }
        for &(ty, offset) in &self.declarations.forward_pointers {
            if self.module.type_opcode(ty) == Opcode::TypeForwardPointer {
                self.offset = offset;
                return Err(invalid!("the pointer type is never declared"));
            }
        }
        for offset in std::mem::take(&mut self.declarations.entry_points) {
            self.offset = offset;
            self.read_entry_point(self.instruction_at(offset).words)?;
        }
        Ok(())
    }

    fn read_entry_point(&mut self, words: &'a [u32]) -> Result<()> {
        let id = Id(words[1]);
        let function =
            self.ids
                .get(id)
                .operand
                .function()
                .ok_or_else(|| match self.ids.get(id).scope {
                    Scope::UNDEFINED => {
                        invalid!("function {id} is undefined, so the module may be cut short")
                    }
                    _ => self.not_a(id, "function"),
                })?;
        let (name, interface) = self.string(&words[2..])?;
        let mut entry_point = EntryPoint::new(ExecutionModel(words[0]), function, name);
        entry_point.interface.reserve_exact(interface.len());
        for &id in interface {
            entry_point.interface.push(self.value(Id(id))?);
        }
        self.module.entry_points_mut().push(entry_point);
        Ok(())
    }

    /// The name of an entry point that starts at `function`, for errors.
    pub(crate) fn entry_point_name(&self, function: Id) -> Option<String> {
        let stream = spirv_syntax::binary::Instructions::new(self.words).flatten();
        let mut entry_points = stream.filter(|inst| inst.opcode == Opcode::EntryPoint);
        let found = entry_points.find(|inst| inst.words.get(1) == Some(&function.0))?;
        Some(String::from_utf8_lossy(&unpack_string(&found.words[2..])).into_owned())
    }
}
