//! Keeps each entry point's workgroup size. A `WorkgroupSize` constant would set that of them all.

use ir_core::conventions::{Axis, WorkgroupSize, WorkgroupSizes};
use ir_core::{
    AnnotationKind, Decoration, ExecutionMode, ExecutionModel, Function, Module, Opcode, Operand,
    Value, Version,
};

use super::Input;
use crate::edit::{decoration_of, result};

/// The functions of the entry points that have a workgroup.
fn kernels(module: &Module) -> Vec<Function> {
    use ExecutionModel as Stage;
    let entries = module.entry_points().iter().filter(|it| {
        matches!(
            it.stage,
            Stage::GLCompute
                | Stage::Kernel
                | Stage::TaskNV
                | Stage::MeshNV
                | Stage::TaskEXT
                | Stage::MeshEXT
        )
    });
    entries.map(|it| it.function).collect()
}

/// The id and the default of each axis, if a `WorkgroupSize` constant has no expression in it.
fn builtin_axes(module: &Module) -> Option<[(Option<u32>, u32); 3]> {
    let sizes = WorkgroupSizes::new(module);
    sizes.constant()?;
    let WorkgroupSize::Axes(axes) = sizes.of(module, *kernels(module).first()?)? else {
        return None;
    };
    let [x, y, z] = axes.map(|axis| {
        let id = match axis {
            Axis::Fixed(_) => None,
            Axis::Specialized(it) => module.decoration_literal(it, Decoration::SpecId),
        };
        Some((id, axis.default_size(module)?))
    });
    Some([x?, y?, z?])
}

/// Leaves one `WorkgroupSize` constant if it is right for all, and execution modes otherwise.
pub(super) fn keep_sizes(inputs: &mut [Input], warnings: &mut Vec<String>) {
    let sized = (0..inputs.len()).filter(|&it| !kernels(&inputs[it].module).is_empty());
    let sized = Vec::from_iter(sized);
    let axes = Vec::from_iter(sized.iter().map(|&it| builtin_axes(&inputs[it].module)));
    let all_agree = axes.len() == 1 || axes.iter().all(|it| it.is_some() && *it == axes[0]);
    for (index, Input { name, module }) in inputs.iter_mut().enumerate() {
        let sizes = WorkgroupSizes::new(module);
        let is_kept = all_agree && sized.first().copied().unwrap_or(0) == index;
        let Some(constant) = sizes.constant().filter(|_| !is_kept) else {
            continue;
        };
        let mut has_ids = false;
        for function in kernels(module).into_iter().filter(|_| !all_agree) {
            // A rate of tile shading gives the size, and allows no mode that does.
            let rate = module.execution_mode(function, ExecutionMode::TileShadingRateQCOM);
            if let Some(size) = sizes.of(module, function).filter(|_| rate.is_none()) {
                has_ids |= set_mode(module, function, size);
            }
        }
        if has_ids {
            module.set_version(module.version().max(Version::V1_2));
            warnings.push(format!(
                "the workgroup size of {name} is now given by LocalSizeId, \
                 for which Vulkan needs maintenance4"
            ));
        }
        let builtin = Some(Decoration::BuiltIn);
        module.retain_annotations(constant, |it| decoration_of(it) != builtin);
    }
}

/// Returns whether the mode is `LocalSizeId`.
fn set_mode(module: &mut Module, function: Function, size: WorkgroupSize) -> bool {
    let [by_number, by_id] =
        [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].map(AnnotationKind::ExecutionMode);
    module.retain_annotations(function, |it| ![by_number, by_id].contains(&it.kind()));
    let axes = match size {
        WorkgroupSize::Axes([Axis::Fixed(x), Axis::Fixed(y), Axis::Fixed(z)]) => {
            module.set_execution_mode(function, ExecutionMode::LocalSize, &[x, y, z]);
            return false;
        }
        WorkgroupSize::Axes(axes) => axes.map(|axis| match axis {
            Axis::Fixed(size) => module.value(size),
            Axis::Specialized(value) => value,
        }),
        WorkgroupSize::Vector(vector) => [0, 1, 2].map(|axis| component(module, vector, axis)),
    };
    module.annotate(function, None, by_id, &axes.map(Operand::from));
    true
}

fn component(module: &mut Module, vector: Value, axis: u32) -> Value {
    let ty = module.part_type(module.type_of(vector), axis);
    let extract = Operand::Literal(Opcode::CompositeExtract.0.into());
    let operands = [extract, vector.into(), Operand::Literal(axis)];
    let inst = module.declare(Opcode::SpecConstantOp, ty, &operands);
    result(module, inst)
}
