//! Work on a module that pays only in a long run.

use ir_core::{InstKind, Module, Op};

/// An optimised module with its short loops unrolled, and the arrays that they indexed turned into
/// values. `None` if it has no such loop.
///
/// The result may pass a limit that `module` does not, so the caller must be able to do without it.
pub(crate) fn unrolled(module: &Module) -> Option<Module> {
    let is_loop = |inst| matches!(module.op(inst), Op::Ordinary(InstKind::Loop(_)));
    module.walk_functions().any(is_loop).then_some(())?;
    let mut module = module.clone();
    ir_passes::unroll(&mut module).then(|| {
        ir_passes::optimize(&mut module);
        module
    })
}
