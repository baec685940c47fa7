//! Workgroups of one dimension.
//!
//! ```text
//! size (8, 4, 1)    =>    size (32, 1, 1); local id = (index % 8, index / 8 % 4, index / 32)
//! ```

use ir_core::conventions::{Axis, WorkgroupSize, WorkgroupSizes, pointee_of};
use ir_core::hash::FastMap;
use ir_core::{
    AnnotationKind, Builder, BuiltIn, Decoration, ExecutionMode, ExecutionModel, Function, Module,
    Scalar, Value,
};

use super::inputs::{ReadInput, complete_interfaces, compute_input, declared, load_builtin};
use crate::edit::decoration_of;

/// Gives each workgroup the same invocations in one row, and works out their old ids from their
/// place in it. The number of workgroups stays as it is.
///
/// It does nothing unless every entry point with a workgroup is a compute shader of a fixed size
/// that makes no quads for derivatives and shades no tiles, and no pointer to an id is passed on or
/// chosen.
pub fn flatten_workgroups(module: &mut Module) -> bool {
    let Some(sizes) = fixed_sizes(module) else {
        return false;
    };
    let ids = [BuiltIn::LocalInvocationId, BuiltIn::GlobalInvocationId]
        .map(|it| (it, declared(module, it)));
    let mut variables = ids.iter().flat_map(|it| &it.1);
    let has_wide_id = variables.any(|&it| {
        module
            .numeric(pointee_of(module, it))
            .is_none_or(|it| it.scalar.width != 32)
    });
    if has_wide_id || sizes.values().all(|it| it[1..] == [1, 1]) {
        return false;
    }
    let ids = ids
        .iter()
        .flat_map(|(builtin, all)| all.iter().map(|&it| (*builtin, it)));
    let inputs = ids.map(|(builtin, it)| Some((builtin, ReadInput::of(module, it)?)));
    let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else {
        return false;
    };
    // The constant keeps its value for the code, and no longer sets the size.
    if let Some(constant) = WorkgroupSizes::new(module).constant() {
        module.retain_annotations(constant, |it| {
            decoration_of(it) != Some(Decoration::BuiltIn)
        });
    }
    for (&function, [x, y, z]) in &sizes {
        let old = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId]
            .map(AnnotationKind::ExecutionMode);
        module.retain_annotations(function, |it| !old.contains(&it.kind()));
        module.set_execution_mode(function, ExecutionMode::LocalSize, &[x * y * z, 1, 1]);
    }
    for (builtin, input) in inputs {
        compute_input(module, &input, |b| {
            // Only a compute shader may use these ids.
            let size = sizes.get(&b.current_function()).copied().unwrap_or([1; 3]);
            let mut id = local_id(b, size);
            if builtin == BuiltIn::GlobalInvocationId {
                let group = load_builtin(b, BuiltIn::WorkgroupId, Scalar::U32.vec(3));
                let size = b.vector(size);
                let first = b.mul(group, size);
                id = b.add(first, id);
            }
            let ty = pointee_of(b, input.0);
            b.bitcast(ty, id)
        });
    }
    complete_interfaces(module);
    module.forget_uses();
    true
}

fn fixed_sizes(module: &Module) -> Option<FastMap<Function, [u32; 3]>> {
    let (known, mut sizes) = (WorkgroupSizes::new(module), FastMap::default());
    for entry in module.entry_points() {
        if matches!(
            entry.stage,
            ExecutionModel::Vertex | ExecutionModel::Fragment
        ) {
            continue;
        }
        let shapes = [
            ExecutionMode::DerivativeGroupQuadsKHR,
            ExecutionMode::TileShadingRateQCOM,
        ];
        let has = |mode| module.execution_mode(entry.function, mode).is_some();
        (entry.stage == ExecutionModel::GLCompute && !shapes.into_iter().any(has)).then_some(())?;
        let WorkgroupSize::Axes([Axis::Fixed(x), Axis::Fixed(y), Axis::Fixed(z)]) =
            known.of(module, entry.function)?
        else {
            return None;
        };
        x.checked_mul(y)?.checked_mul(z).filter(|&it| it > 0)?;
        sizes.insert(entry.function, [x, y, z]);
    }
    Some(sizes)
}

fn local_id(b: &mut Builder<'_>, [x, y, _]: [u32; 3]) -> Value {
    let index = load_builtin(b, BuiltIn::LocalInvocationIndex, Scalar::U32.vec(1));
    let row = b.div(index, x);
    let id = [b.rem(index, x), b.rem(row, y), b.div(row, y)];
    b.vector(id)
}
