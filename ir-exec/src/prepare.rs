//! Work on a module that pays only in a long run.

use ir_core::{Builder, BuiltinFn, Inst, InstKind, Module, Op};

/// An optimised module with its short loops unrolled, and the arrays that they indexed turned into
/// values. It gives the same bits. `None` if it has no such loop.
///
/// The result may pass a limit that `module` does not, so the caller must be able to do without it.
pub(crate) fn unrolled(module: &Module) -> Option<Module> {
    let is_loop = |inst| matches!(module.op(inst), Op::Ordinary(InstKind::Loop(_)));
    module.walk_functions().any(is_loop).then_some(())?;
    let mut module = module.clone();
    hide_exponents(&mut module);
    ir_passes::unroll_exactly(&mut module).then_some(module)
}

/// A power is multiplied out only if its exponent is a constant, and then gives other bits. So an
/// exponent that is none must not become one. Nothing folds two negations here.
fn hide_exponents(module: &mut Module) {
    let is_power = |&inst: &Inst| {
        module.op(inst) == BuiltinFn::Pow.into() && module.constant(module.arg(inst, 1)).is_none()
    };
    for inst in Vec::from_iter(module.walk_functions().filter(is_power)) {
        let exponent = module.arg(inst, 1);
        let mut b = Builder::before(module, inst);
        let negated = b.neg(exponent);
        let hidden = b.neg(negated);
        module.set_operand(inst, 1, hidden);
    }
}
