//! How an entry point's invocations are laid out in lanes.

use ir_core::conventions::{Attributes, Family, WorkgroupSizes};
use ir_core::{BuiltIn, ExecutionMode, ExecutionModel, Inst, Module, StorageClass, Value};

use super::cooperative::crosses_lanes;
use crate::batch::{Quads, Stage};
use crate::error::{Result, unsupported, within};
use crate::limits;

/// The stage of the module's one entry point, which runs `code`.
pub(super) fn of(module: &Module, code: &[Inst], subgroup_size: u32) -> Result<Stage> {
    let entry = &module.entry_points()[0];
    match entry.stage {
        ExecutionModel::Fragment => return Ok(Stage::Fragment),
        ExecutionModel::Vertex => return Ok(Stage::Vertex),
        _ => {}
    }
    let size = WorkgroupSizes::new(module).of(module, entry.function);
    let size = size.and_then(|it| it.default_size(module));
    let Some(size @ [x, y, z]) = size.filter(|it| !it.contains(&0)) else {
        return unsupported("a compute shader with no workgroup size");
    };
    within(
        (u64::from(x) * u64::from(y)).saturating_mul(z.into()),
        limits::WORKGROUP_INVOCATIONS,
        "invocations in a workgroup",
    )?;
    let has_mode = |mode| module.execution_mode(entry.function, mode).is_some();
    let quads = if has_mode(ExecutionMode::DerivativeGroupQuadsKHR) {
        Some(Quads::Square)
    } else {
        has_mode(ExecutionMode::DerivativeGroupLinearKHR).then_some(Quads::Linear)
    };
    let needed = match quads {
        Some(Quads::Square) if x % 2 + y % 2 != 0 => {
            Some("DerivativeGroupQuadsKHR needs an even width and height")
        }
        Some(Quads::Linear) if x * y * z % 4 != 0 => {
            Some("DerivativeGroupLinearKHR needs a multiple of 4 invocations")
        }
        _ => None,
    };
    if let Some(needed) = needed {
        return unsupported(format_args!("a workgroup of {x}x{y}x{z}: {needed}"));
    }
    // Small workgroups share the lanes of a subgroup, unless the shader could tell.
    let sees_subgroups = code.iter().any(|&it| sees_subgroups(module, it));
    Ok(Stage::Compute {
        size,
        stride: (x * y * z).next_multiple_of(if sees_subgroups { subgroup_size } else { 1 }),
        quads,
    })
}

fn sees_subgroups(module: &Module, inst: Inst) -> bool {
    let opcode = module.op(inst).opcode();
    opcode.is_some_and(|it| Family::of(it).sees_subgroups() || crosses_lanes(it))
        || module.args(inst).any(|it| may_show_subgroups(module, it))
}

/// Whether a value is an input that is not known to depend on the workgroup alone.
fn may_show_subgroups(module: &Module, value: Value) -> bool {
    let class = module
        .try_type_of(value)
        .and_then(|it| module.storage_class(it));
    class == Some(StorageClass::Input)
        && module.is_global(value)
        && !matches!(
            Attributes::of_variable(module, value).builtin,
            Some(
                BuiltIn::GlobalInvocationId
                    | BuiltIn::LocalInvocationId
                    | BuiltIn::LocalInvocationIndex
                    | BuiltIn::WorkgroupId
                    | BuiltIn::WorkgroupSize
                    | BuiltIn::NumWorkgroups
            )
        )
}
