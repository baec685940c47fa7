//! Entry points: their modes, inputs and outputs.

use ir_core::{
    self as ir, AnnotationKind, BuiltIn, Decoration, EntryPoint, ExecutionMode, ExecutionModel,
    InstKind, Opcode, Operand, StorageClass, Value,
};
use ir_passes::guards;
use wgsl_lang::{
    AddressSpace, BuiltinValue, DepthMode, Fact, Interpolation, Note, Sampling, Scalar,
    ShaderStage, Subject,
};

use super::specialization::{declare, retype};
use super::{Item, Lowerer, requirements};
use crate::diagnostic::Diagnostic;
use crate::program::{Meaning, Port};
use crate::tree::Function;
use crate::types::{Traits, Type};

const GRID: Type = Type::vector(Scalar::U32, 3);

/// A variable that an entry point's result goes to.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pointer: Value,
    ty: Type,
    /// The member of the result that it takes, if not the whole.
    member: Option<u32>,
    is_mask: bool,
}

/// An entry point whose variables are being declared.
struct Entry<'t> {
    name: &'t str,
    function: ir::Function,
    stage: ShaderStage,
    interface: Vec<Value>,
    /// Each builtin input may have only one variable.
    builtins: Vec<(BuiltIn, Value)>,
}

fn spirv_builtin(builtin: BuiltinValue, stage: ShaderStage) -> BuiltIn {
    match builtin {
        BuiltinValue::VertexIndex => BuiltIn::VertexIndex,
        BuiltinValue::InstanceIndex => BuiltIn::InstanceIndex,
        BuiltinValue::ClipDistances => BuiltIn::ClipDistance,
        BuiltinValue::Position if stage == ShaderStage::Vertex => BuiltIn::Position,
        BuiltinValue::Position => BuiltIn::FragCoord,
        BuiltinValue::FrontFacing => BuiltIn::FrontFacing,
        BuiltinValue::FragDepth => BuiltIn::FragDepth,
        BuiltinValue::PrimitiveIndex => BuiltIn::PrimitiveId,
        BuiltinValue::SampleIndex => BuiltIn::SampleId,
        BuiltinValue::SampleMask => BuiltIn::SampleMask,
        BuiltinValue::LocalInvocationId => BuiltIn::LocalInvocationId,
        BuiltinValue::LocalInvocationIndex => BuiltIn::LocalInvocationIndex,
        BuiltinValue::GlobalInvocationId | BuiltinValue::GlobalInvocationIndex => {
            BuiltIn::GlobalInvocationId
        }
        BuiltinValue::WorkgroupId | BuiltinValue::WorkgroupIndex => BuiltIn::WorkgroupId,
        BuiltinValue::NumWorkgroups => BuiltIn::NumWorkgroups,
        BuiltinValue::SubgroupInvocationId => BuiltIn::SubgroupLocalInvocationId,
        BuiltinValue::SubgroupSize => BuiltIn::SubgroupSize,
        BuiltinValue::SubgroupId => BuiltIn::SubgroupId,
        BuiltinValue::NumSubgroups => BuiltIn::NumSubgroups,
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn declare_entry_point(
        &mut self,
        function: Function,
        stage: ShaderStage,
        has_one_workgroup: bool,
    ) -> ir::Function {
        let name = self.tree.name(self.tree[function].name.symbol);
        let void = self.ty(Type::VOID);
        let made = self.code.function(void, &[]);
        self.code.add_name(made, None, name);
        let model = match stage {
            ShaderStage::Vertex => ExecutionModel::Vertex,
            ShaderStage::Fragment => {
                (self.code).set_execution_mode(made, ExecutionMode::OriginUpperLeft, &[]);
                ExecutionModel::Fragment
            }
            ShaderStage::Compute => {
                self.declare_workgroup(function, made, has_one_workgroup);
                ExecutionModel::GLCompute
            }
        };
        let entry = EntryPoint::new(model, made, self.code.add_symbol(name));
        self.code.entry_points_mut().push(entry);
        made
    }

    fn declare_workgroup(&mut self, function: Function, made: ir::Function, is_alone: bool) {
        let (info, unsigned) = (&self.program[function], self.ty(Type::U32));
        let sizes = info.workgroup_size.map(|size| {
            let size = size.map(|it| self.size(it));
            match size.unwrap_or_else(|| self.code.u32(1)) {
                size if self.code.type_of(size) == unsigned || !is_alone => size,
                size => retype(&mut self.code, unsigned, size),
            }
        });
        self.workgroups.insert(made, sizes);
        let known = sizes.map(|it| self.code.constant_bits(it));
        if known.contains(&None) && !is_alone {
            let kind = AnnotationKind::ExecutionMode(ExecutionMode::LocalSizeId);
            (self.code).annotate(made, None, kind, &sizes.map(Operand::from));
        } else {
            let literals = known.map(|it| it.unwrap_or(1) as u32);
            (self.code).set_execution_mode(made, ExecutionMode::LocalSize, &literals);
        }
        // The builtin needs no feature of the device, but it holds for every entry point.
        if known.contains(&None) && is_alone {
            let (ty, parts) = (self.ty(GRID), sizes.map(Operand::from));
            let size = declare(&mut self.code, Opcode::SpecConstantComposite, ty, &parts);
            let builtin = Some(BuiltIn::WorkgroupSize.0);
            (self.code).add_decoration(size, None, Decoration::BuiltIn, builtin);
        }
        if let Some(size) = info.subgroup_size {
            let value = match (self.program[size].value, self.program[size].meaning) {
                (Some(constant), _) => Some(self.constant(constant)),
                (_, Meaning::Variable(named)) if let Item::Value(it) = self.bindings[named] => {
                    Some(it)
                }
                _ => None,
            };
            self.note_subgroup_size(self.tree.name(self.tree[function].name.symbol), value);
            let message = "SPIR-V cannot ask for a size of subgroup";
            let help = "give the pipeline this `requiredSubgroupSize`, and require full subgroups";
            let warning = Diagnostic::about_spirv(self.tree[size].span, message);
            self.diagnostics.push(warning.with_help(help));
        }
    }

    /// The code that comes before an entry point's body.
    pub(super) fn start_entry_point(&mut self, function: Function, made: ir::Function) {
        let (program, tree) = (self.program, self.tree);
        let (info, variables) = (&program[function], self.uses.variables(program, function));
        for &variable in &variables {
            let space = program[variable].memory.map(|it| it.space);
            if (program[variable].binding.is_some() || space == Some(AddressSpace::Immediate))
                && let Some(pointer) = self.global_pointer(variable)
            {
                self.code.build(|b| guards::mention(b, pointer));
            }
        }
        let mut entry = Entry {
            name: tree.name(tree[function].name.symbol),
            function: made,
            stage: info.stage.expect("it is an entry point"),
            interface: Vec::new(),
            builtins: Vec::new(),
        };
        for parameter in tree[function].parameters {
            let (ty, name) = (
                program[parameter].ty,
                tree.name(tree[parameter].name.symbol),
            );
            let members = program.types.members(ty);
            let value = if members.is_empty() {
                self.input(&mut entry, program[parameter].port, ty, name)
            } else {
                let parts = members.iter();
                let parts = parts.map(|it| self.input(&mut entry, it.port, it.ty, it.name));
                let (parts, ty) = (Vec::from_iter(parts), self.ty(ty));
                let whole = self.code.apply(Opcode::CompositeConstruct, ty, &parts);
                self.code.add_name(whole, None, name);
                whole
            };
            self.bindings[parameter] = Item::Value(value);
        }
        let members = program.types.members(info.result);
        for (index, member) in (0..).zip(members) {
            self.output(&mut entry, member.port, member.ty, Some(index), member.name);
        }
        if members.is_empty() && info.result != Type::VOID {
            self.output(&mut entry, info.result_port, info.result, None, "result");
        }
        // Entry points are listed in the order of their functions.
        let entries = self.code.entry_points_mut();
        let index = entries.partition_point(|it| it.function < made);
        entries[index].interface = entry.interface;
        self.initialize(variables);
    }

    fn port(
        &mut self,
        entry: &mut Entry<'_>,
        class: StorageClass,
        port: Port,
        ty: Type,
        name: &str,
    ) -> Value {
        let has_halves = self.program.types.has(ty, Traits::HOLDS_F16);
        requirements::of_port(&mut self.code, port, has_halves);
        let mut stored = self.plain(ty);
        if port.builtin == Some(BuiltinValue::SampleMask) {
            let one = self.code.u32(1);
            stored = self.code.array_type(stored, one, None);
        }
        let pointer = self.code.add_variable(class, stored);
        self.code.add_name(pointer, None, name);
        entry.interface.push(pointer);
        let mut decorate = |decoration, literal| {
            self.code.add_decoration(pointer, None, decoration, literal);
        };
        match port.builtin {
            Some(it) => decorate(Decoration::BuiltIn, Some(spirv_builtin(it, entry.stage).0)),
            None => decorate(Decoration::Location, port.location),
        }
        if port.blend_src.is_some() {
            decorate(Decoration::Index, port.blend_src);
        }
        let is_received = (entry.stage, class) == (ShaderStage::Fragment, StorageClass::Input);
        let is_sent = (entry.stage, class) == (ShaderStage::Vertex, StorageClass::Output);
        if port.is_invariant && is_sent {
            decorate(Decoration::Invariant, None);
        }
        // Vulkan wants every integer that a fragment shader takes to be flat, builtins too.
        let is_integer = ty.numeric().is_some_and(|it| it.scalar.is_integer());
        match port.interpolation.filter(|_| is_received || is_sent) {
            _ if is_received && is_integer => decorate(Decoration::Flat, None),
            Some((Interpolation::Flat, _)) => decorate(Decoration::Flat, None),
            Some((interpolation, sampling)) => {
                if interpolation == Interpolation::Linear {
                    decorate(Decoration::NoPerspective, None);
                }
                match sampling {
                    Some(Sampling::Centroid) => decorate(Decoration::Centroid, None),
                    Some(Sampling::Sample) => decorate(Decoration::Sample, None),
                    _ => {}
                }
            }
            None => {}
        }
        if let (Some((_, Some(Sampling::Either))), Some(location)) =
            (port.interpolation, port.location)
            && (is_received || is_sent)
        {
            self.note(Note::new(
                Subject::Varying(entry.name, location),
                Fact::Either,
            ));
        }
        pointer
    }

    fn input(&mut self, entry: &mut Entry<'_>, port: Port, ty: Type, name: &str) -> Value {
        use BuiltinValue::{
            GlobalInvocationId, GlobalInvocationIndex, WorkgroupId, WorkgroupIndex,
        };
        let builtin = match port.builtin {
            Some(GlobalInvocationIndex) => return self.linear_index(entry, GlobalInvocationId),
            Some(WorkgroupIndex) => return self.linear_index(entry, WorkgroupId),
            builtin => builtin.map(|it| spirv_builtin(it, entry.stage)),
        };
        if let Some(known) = entry.builtins.iter().find(|it| Some(it.0) == builtin) {
            return known.1;
        }
        let mut pointer = self.port(entry, StorageClass::Input, port, ty, name);
        if builtin == Some(BuiltIn::SampleMask) {
            pointer = self.code.build(|b| b.access(pointer, 0u32));
        }
        let ty = self.ty(ty);
        let value = self.code.emit(InstKind::Load, ty, &[pointer.into()]);
        entry.builtins.extend(builtin.map(|it| (it, value)));
        value
    }

    /// An id's place in the whole dispatch, row by row.
    fn linear_index(&mut self, entry: &mut Entry<'_>, id: BuiltinValue) -> Value {
        let [position, groups] = [id, BuiltinValue::NumWorkgroups].map(|builtin| {
            let port = Port {
                builtin: Some(builtin),
                ..Port::default()
            };
            self.input(entry, port, GRID, builtin.name())
        });
        let mut index = self.extract(position, 2, Type::U32);
        for axis in [1, 0] {
            let mut extent = self.extract(groups, axis, Type::U32);
            if id == BuiltinValue::GlobalInvocationId {
                let size = self.unsigned(self.workgroups[&entry.function][axis as usize]);
                extent = self.code.build(|b| b.mul(extent, size));
            }
            let along = self.extract(position, axis, Type::U32);
            let before = self.code.build(|b| b.mul(index, extent));
            index = self.code.build(|b| b.add(before, along));
        }
        index
    }

    fn output(
        &mut self,
        entry: &mut Entry<'_>,
        port: Port,
        ty: Type,
        member: Option<u32>,
        name: &str,
    ) {
        let pointer = self.port(entry, StorageClass::Output, port, ty, name);
        self.body.outputs.push(Output {
            pointer,
            ty,
            member,
            is_mask: port.builtin == Some(BuiltinValue::SampleMask),
        });
        let mut set = |mode| self.code.set_execution_mode(entry.function, mode, &[]);
        if port.builtin == Some(BuiltinValue::FragDepth) {
            set(ExecutionMode::DepthReplacing);
            match port.depth_mode {
                Some(DepthMode::Less) => set(ExecutionMode::DepthLess),
                Some(DepthMode::Greater) => set(ExecutionMode::DepthGreater),
                None => {}
            }
        }
    }

    /// Stores what an entry point returns, and says whether this function is one.
    pub(super) fn store_outputs(&mut self, result: Value) -> bool {
        for index in 0..self.body.outputs.len() {
            let output = self.body.outputs[index];
            let part = output.member.map(|it| self.extract(result, it, output.ty));
            let value = self.convert_twin(part.unwrap_or(result), output.ty, true);
            let pointer = match output.is_mask {
                true => self.code.build(|b| b.access(output.pointer, 0u32)),
                false => output.pointer,
            };
            self.code.store(pointer, value);
        }
        !self.body.outputs.is_empty()
    }
}
