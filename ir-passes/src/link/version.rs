//! Brings each input to the highest version among them, by the rules that later versions add.

use ir_core::conventions::{CallGraph, MemoryKind, arguments, base_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    BuiltIn, Capability, Declaration, Decoration, Dim, Inst, InstKind, MemoryModel, Module, Opcode,
    Step, StorageClass, TypeKind, Value, Version,
};

use super::Input;
use crate::Error;
use crate::edit::{decoration_of, joins, start_of};
use crate::plain_types::strip_layouts;

pub(super) fn agree(inputs: &mut [Input]) -> Result<(), Error> {
    let versions = inputs.iter().map(|it| it.module.version());
    let version = versions.max().expect("there is an input");
    // One buffer can be one variable only if all inputs give it one class.
    let drops_buffer_blocks = version >= Version::V1_4
        || inputs.iter().any(|Input { module, .. }| {
            let class = |it| module.storage_class(module.type_of(it));
            (module.variables()).any(|it| class(it) == Some(StorageClass::StorageBuffer))
        });
    for input in inputs {
        let module = &mut input.module;
        let old = module.version();
        let crosses = |step| old < step && step <= version;
        module.set_version(version);
        if drops_buffer_blocks {
            replace_buffer_blocks(module);
        }
        if crosses(Version::V1_4) {
            list_all_variables(module);
        }
        if crosses(Version::V1_6) {
            unwrap_sampled_buffers(module);
            mark_helper_volatile(module);
        }
        let outcome = match crosses(Version::V1_5) {
            true => strip_layouts(module),
            false => Ok(()),
        };
        let outcome = (outcome.map_err(String::from))
            .and_then(|()| ir_core::validate(module).map_err(|it| it.to_string()));
        if let Err(why) = outcome {
            return Err(input.refuse(format_args!(
                "it cannot be brought from SPIR-V {old} to the others' {version}: {why}"
            )));
        }
    }
    Ok(())
}

/// Moves each `BufferBlock`, with all pointers into it, to the class `StorageBuffer`.
fn replace_buffer_blocks(module: &mut Module) {
    let buffers = module.variables().filter(|&it| {
        is_in(module, it, StorageClass::Uniform)
            && MemoryKind::of(module, it) == MemoryKind::StorageBuffer
    });
    let buffers = Vec::from_iter(buffers);
    for &buffer in &buffers {
        move_pointer(module, buffer);
    }
    for ty in module.all_types() {
        if module.decoration(ty, Decoration::BufferBlock).is_some() {
            module.retain_annotations(ty, |it| decoration_of(it) != Some(Decoration::BufferBlock));
            module.decorate(ty, Decoration::Block, &[]);
        }
    }
    if buffers.is_empty() {
        return;
    }
    let graph = CallGraph::of(module, module.functions().iter().copied());
    for &function in graph.callees_first().iter().rev() {
        let mut step = function.body(module).map(Step::Enter);
        while let Some(current) = step {
            step = module.next_step(current);
            let join = match current {
                Step::Inst(inst) => {
                    follow_operands(module, inst);
                    None
                }
                Step::Enter(block) => start_of(module, block),
                Step::End(construct) => joins(module, construct).pop(),
                Step::Leave(_) => None,
            };
            for value in join.map_or(Vec::new(), |it| module.join_values(it).to_vec()) {
                let first = module.incoming(value).next();
                if let Some(first) = first {
                    follow(module, module.arg(first.inst, first.index), value);
                }
            }
        }
    }
    // Unused pointers to the old blocks would now declare uniform buffers with no length.
    module.retain_declarations(|module, it| match it {
        Declaration::Type(ty) => module.storage_class(ty) != Some(StorageClass::Uniform),
        Declaration::ForwardPointer(_) | Declaration::Inst(_) => true,
    });
}

fn follow_operands(module: &mut Module, inst: Inst) {
    if module.op(inst) == InstKind::Call.into() {
        let pairs = Vec::from_iter(arguments(module, inst));
        let mut moved = false;
        for (param, arg) in pairs {
            moved |= follow(module, arg, param);
        }
        if let Some(callee) = module.operands(inst)[0].function().filter(|_| moved) {
            let params = callee.params(module).to_vec();
            callee.set_signature(module, callee.return_type(module), &params);
        }
    } else if let Some(result) = module.result(inst)
        && let Some(base) = base_of(module, result)
    {
        follow(module, base, result);
    }
}

/// Moves `derived` if `base` has moved, and returns whether it did.
fn follow(module: &mut Module, base: Value, derived: Value) -> bool {
    let is_stale = is_in(module, base, StorageClass::StorageBuffer)
        && is_in(module, derived, StorageClass::Uniform);
    if is_stale {
        move_pointer(module, derived);
    }
    is_stale
}

fn is_in(module: &Module, pointer: Value, class: StorageClass) -> bool {
    (module.try_type_of(pointer)).is_some_and(|ty| module.storage_class(ty) == Some(class))
}

fn move_pointer(module: &mut Module, pointer: Value) {
    if let Some(pointee) = module.pointee(module.type_of(pointer)) {
        let ty = module.pointer_type(StorageClass::StorageBuffer, pointee);
        module.set_type(pointer, ty);
    }
}

/// From SPIR-V 1.4, an interface lists every global variable that is used, and each once.
fn list_all_variables(module: &mut Module) {
    for entry in module.entry_points_mut() {
        let mut seen = FastSet::default();
        entry.interface.retain(|&it| seen.insert(it));
    }
    module.complete_interfaces();
}

/// From SPIR-V 1.6, a texel buffer has no sampled image type. Its descriptor is the same.
fn unwrap_sampled_buffers(module: &mut Module) {
    let mut images = FastMap::default();
    for ty in module.all_types() {
        if let TypeKind::SampledImage { image } = module.type_kind(ty)
            && (module.image_type(image)).is_some_and(|it| it.dim == Dim::Buffer)
        {
            images.insert(ty, image);
        }
    }
    if images.is_empty() {
        return;
    }
    for inst in Vec::from_iter(module.walk_functions()) {
        let wrapped = match module.op(inst).opcode() {
            Some(Opcode::Image) => module.args(inst).next(),
            Some(Opcode::SampledImage) => module.result(inst),
            _ => None,
        };
        if wrapped.is_some_and(|it| images.contains_key(&module.type_of(it))) {
            let image = module.operands(inst)[0];
            module.rewrite(inst, Opcode::CopyObject, &[image]);
        }
    }
    module.redirect(|ty| *images.get(&ty).unwrap_or(&ty), |value| value);
    module.retain_declarations(
        |_, it| !matches!(it, Declaration::Type(ty) if images.contains_key(&ty)),
    );
}

/// From SPIR-V 1.6, `HelperInvocation` must be volatile in a shader that may demote.
fn mark_helper_volatile(module: &mut Module) {
    let demotes = (module.capabilities()).contains(&Capability::DemoteToHelperInvocation);
    if !demotes || module.memory_model().1 == MemoryModel::Vulkan {
        return;
    }
    for variable in Vec::from_iter(module.variables()) {
        let builtin = module.decoration_literal(variable, Decoration::BuiltIn);
        if builtin == Some(BuiltIn::HelperInvocation.0) {
            module.decorate(variable, Decoration::Volatile, &[]);
        }
    }
}
