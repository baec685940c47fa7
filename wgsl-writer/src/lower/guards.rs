//! Takes out the guards that WGSL's own operations have built in.
//!
//! ```text
//! %d = spirv.select (%b == 0u), 1u, %b
//! %q = spirv.u_div %a, %d                 =>      %q = spirv.u_div %a, %b
//! ```
//!
//! Those instructions then have WGSL's meaning and not SPIR-V's, so no pass may fold them later.

use ir_core::{Declaration, Op, Opcode, Operand};
use ir_passes::guards::{Plain, plain};
use smallvec::SmallVec;

use super::Lowered;
use crate::Target;

/// It adds no instruction and changes no type, so the survey stays true. The guards themselves are
/// left unused, and so are not written.
pub(super) fn remove(lowered: &mut Lowered<'_>, target: Target) {
    // A guard that another language's author wrote stays, for compilers that lack WGSL's.
    if !lowered.authored.is_only_wgsl {
        return;
    }
    let module = &*lowered.module;
    let declared = module.declarations().iter().filter_map(|it| match *it {
        Declaration::Inst(inst) => Some(inst),
        _ => None,
    });
    // naga gives a shift's count to the driver as it is.
    let is_built_in = |op: Op| {
        use Opcode as O;
        target != Target::Wgpu
            || !matches!(
                op.opcode(),
                Some(O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic)
            )
    };
    // All are found first, since a remainder is known by its quotient's guard.
    let found = (declared.chain(module.walk_functions()))
        .filter_map(|it| Some((it, plain(module, it)?)))
        .filter(|(_, it)| is_built_in(it.op));
    for (inst, Plain { mut op, args }) in Vec::from_iter(found) {
        let module = lowered.module.to_mut();
        let mut operands = SmallVec::<[Operand; 4]>::new();
        if module.op(inst) == Opcode::SpecConstantOp.into() {
            operands.extend(op.opcode().map(|it| Operand::Literal(it.0.into())));
            op = module.op(inst);
        }
        operands.extend(args.into_iter().map(Operand::from));
        module.rewrite(inst, op, &operands);
    }
}
