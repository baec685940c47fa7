//! WGSL's guards and the bounds of indexes, on the executor.

mod proofs;
mod results;

use ir_core::Module;
use ir_exec::{Backend, Bindings, Checks, CompileOptions, Program};

/// The words of binding 0 after one workgroup has run, with no help from the optimiser. Nothing
/// undefined may be stored.
fn run(module: &Module, mut words: Vec<u32>) -> Vec<u32> {
    ir_core::validate(module).unwrap_or_else(|it| panic!("{it}\n{module}"));
    let options = CompileOptions::default()
        .with_backend(Backend::Interpreter)
        .with_checks(Checks::Faults);
    let program = Program::compile_with(module, &options).unwrap();
    let outcome = program.dispatch([1; 3], &Bindings::new().buffer(0, 0, &mut words));
    outcome.unwrap_or_else(|it| panic!("{it}\n{module}"));
    words
}
