//! The pipeline for speed and size.

use ir_core::Module;

use crate::ranges::remove_needless_guards;
use crate::sweep::{Rules, fuse_loop_headers, sweep};
use crate::{inline, promote_variables, remove_dead_code, remove_dead_globals, split_aggregates};

/// Each round does whole chains of folds, so real shaders settle in two or three.
const ROUNDS: usize = 6;

/// Runs all the passes for speed and size. The module's interface stays as it is.
pub fn optimize(module: &mut Module) -> bool {
    optimize_by(module, Rules::ALL)
}

pub(crate) fn optimize_by(module: &mut Module, rules: Rules) -> bool {
    module.with_same_needs(|module| run_all(module, rules))
}

fn run_all(module: &mut Module, rules: Rules) -> bool {
    // First, since a variable that is passed to a call cannot become a value.
    let mut changed = inline(module);
    changed |= settle(module, rules);
    // Once counters are values and repeated lengths are one, which the proofs need.
    if remove_needless_guards(module) {
        changed = true;
        settle(module, rules);
    }
    // Last, since it hides a loop's exit from the rules that look at the end of its body.
    changed |= fuse_loop_headers(module);
    changed |= crate::remove_dead_functions(module);
    changed | remove_dead_globals(module)
}

fn settle(module: &mut Module, rules: Rules) -> bool {
    let mut changed = false;
    for _ in 0..ROUNDS {
        // Folding makes indices constant and removal frees variables, so these two run again too.
        let mut progress = split_aggregates(module);
        progress |= promote_variables(module);
        progress |= sweep(module, rules);
        progress |= remove_dead_code(module);
        changed |= progress;
        if !progress {
            break;
        }
    }
    changed
}
