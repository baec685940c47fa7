//! Reads the WGSL that we write, with naga and with our own reader.

use std::error::Error;
use std::iter::successors;

use ir_core::{Capability, Module};
use ir_exec::{Backend, CompileOptions};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::executor;
use crate::properties::{Subject, Verdict, during};

/// Checks that a module, written as WGSL and read back, gives its result on the executor. So
/// must it after `-O`.
pub fn keeps_the_result(subject: &Subject) -> Verdict {
    // A few control-flow cases have them, and no generated program does. WGSL has none.
    if subject.module.capabilities().contains(&Capability::Int64) {
        return Ok(());
    }
    survives(subject, &subject.module)?;
    let mut optimized = subject.module.clone();
    ir_passes::optimize(&mut optimized);
    survives(subject, &optimized).map_err(during("after -O"))
}

fn survives(subject: &Subject, module: &Module) -> Verdict {
    let output = wgsl_writer::write(module).map_err(during("writing"))?;
    let module = wgsl_reader::read(output.text()).map_err(during("reading"))?;
    ir_core::validate(&module).map_err(during("invalid IR"))?;
    let options = CompileOptions::default()
        .with_backend(Backend::Interpreter)
        .with_optimization(false);
    executor::gives_the_result(subject, &module, &options)
}

/// Has naga parse and validate `text`. The first line of a complaint is its cause.
pub fn naga_accepts(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text)
        .map_err(|error| error.emit_to_string(text).replace("error: ", ""))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(&module).map(drop).map_err(|error| {
        let chain = successors(Some(error.as_inner() as &dyn Error), |&it| it.source());
        let cause = chain.last().expect("a chain holds its first error");
        format!("{cause}\n{}", error.emit_to_string(text))
    })
}
