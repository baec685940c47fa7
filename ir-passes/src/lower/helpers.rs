//! Whether an invocation is a helper, for languages that cannot ask.
//!
//! ```text
//! demote; … gl_HelperInvocation    =>    is_helper = sample_mask == 0; is_helper = true; demote; … is_helper
//! ```

use ir_core::conventions::pointee_of;
use ir_core::{Builder, BuiltIn, InstKind, Module, Opcode, Scalar, Value};

use super::inputs::{
    ReadInput, builtin_variable, complete_interfaces, compute_input, declared, initialize,
};
use super::{private_flag, replace};

/// Turns `HelperInvocation` and `OpIsHelperInvocationEXT` into a private variable, which each demote
/// sets. It starts as whether the fragment covers no sample.
///
/// A helper that the rasteriser starts has no coverage on most devices, but no API promises that.
/// The builtin stays if its pointer is passed on or chosen.
pub fn lower_helper_invocation(module: &mut Module) -> bool {
    let with_op = |module: &Module, op| {
        Vec::from_iter(module.walk_functions().filter(|&it| module.op(it) == op))
    };
    let mut flags = declared(module, BuiltIn::HelperInvocation);
    flags.retain(|&it| module.numeric(pointee_of(module, it)) == Some(Scalar::BOOL.vec(1)));
    flags.retain(|&flag| {
        let input = ReadInput::of(module, flag);
        input
            .inspect(|it| compute_input(module, it, covers_nothing))
            .is_some()
    });
    let questions = with_op(module, Opcode::IsHelperInvocationEXT.into());
    if !questions.is_empty() {
        let flag = private_flag(module, "is_helper");
        for question in questions {
            let answer = Builder::before(module, question).load(flag);
            replace(module, question, answer);
        }
        initialize(module, flag, covers_nothing);
        flags.push(flag);
    }
    if flags.is_empty() {
        return false;
    }
    for demote in with_op(module, InstKind::Demote.into()) {
        for &flag in &flags {
            Builder::before(module, demote).store(flag, true);
        }
    }
    complete_interfaces(module);
    module.forget_uses();
    true
}

fn covers_nothing(b: &mut Builder<'_>) -> Value {
    let (word, one) = (b.scalar_type(Scalar::U32), b.value(1u32));
    let words = b.array_type(word, one, None);
    let mask = builtin_variable(b, BuiltIn::SampleMask, words);
    // No device has more than 32 samples in a pixel.
    let first = b.access(mask, 0u32);
    let covered = b.load(first);
    let covered = b.bitcast(Scalar::U32, covered);
    b.eq(covered, 0u32)
}
