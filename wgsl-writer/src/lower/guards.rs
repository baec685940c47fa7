//! Takes out the guards that WGSL's own operations have built in.
//!
//! ```text
//! %d = spirv.select (%b == 0u), 1u, %b
//! %q = spirv.u_div %a, %d                 =>      %q = spirv.u_div %a, %b
//! ```
//!
//! Those instructions then have WGSL's meaning and not SPIR-V's, so no pass may fold them later.

use ir_core::{Opcode, Operand};
use ir_passes::guards::{Plain, plain};
use smallvec::SmallVec;

use super::Lowered;

/// It adds no instruction and changes no type, so the survey stays true. The guards themselves are
/// left unused, and so are not written.
pub(super) fn remove(lowered: &mut Lowered<'_>) {
    let guarded = std::mem::take(&mut lowered.survey.work.guarded);
    // All are found first, since a remainder is known by its quotient's guard.
    let found = guarded
        .into_iter()
        .filter_map(|it| Some((it, plain(&lowered.module, it)?)))
        .filter(|(_, it)| !it.is_looser || lowered.authored.is_only_wgsl);
    for (inst, Plain { mut op, args, .. }) in Vec::from_iter(found) {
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
