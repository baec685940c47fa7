//! Feeds arbitrary input to each front end, and what it accepts to everything behind it.
//!
//! Errors are welcome here. The fuzz targets and the mutation tests look only for panics, for
//! invalid IR that is made from valid, and for memory out of proportion to the input.
//! Their allocator must be [`memory::Counting`].

mod consumers;
mod runs;

use std::fmt::Display;
use std::hint::black_box;

use ir_core::Module;

pub use self::consumers::{Reach, consume};
pub use self::runs::compare_backends;
use crate::{memory, one_instruction};

/// Runs `job` on an input of `length` bytes.
fn within_budget<T>(length: usize, job: impl FnOnce() -> T) -> T {
    // Less than a table with four bytes for each id that a header may claim.
    within_budget_from(8 << 20, length, job)
}

/// As [`within_budget`], where even an empty input may take `base` bytes.
fn within_budget_from<T>(base: usize, length: usize, job: impl FnOnce() -> T) -> T {
    const FOR_EACH_BYTE: usize = 256;
    let (outcome, peak) = memory::peak_of(job);
    let budget = base + FOR_EACH_BYTE * length;
    assert!(peak <= budget, "{length} bytes of input took {peak}");
    outcome
}

/// Formats an error, since that is code which might panic too.
fn accepted<T, E: Display>(result: Result<T, E>) -> Option<T> {
    result.map_err(|error| black_box(error.to_string())).ok()
}

/// Says whether the reader accepted the bytes.
pub fn binary(bytes: &[u8]) -> bool {
    within_budget(bytes.len(), || {
        let words = accepted(spirv_syntax::binary::words_from_bytes(bytes))?;
        accepted(spirv_syntax::disassemble(&words))
    });
    use_module(bytes.len(), || accepted(spirv_reader::read_bytes(bytes)))
}

/// Says whether the assembler accepted the text.
pub fn assembly(text: &str) -> bool {
    let Some(words) = within_budget(text.len(), || accepted(spirv_syntax::assemble(text))) else {
        return false;
    };
    within_budget(text.len(), || accepted(spirv_syntax::disassemble(&words)));
    use_module(text.len(), || accepted(spirv_reader::read(&words)));
    true
}

/// Says whether the parser accepted the text.
pub fn ir_text(text: &str) -> bool {
    use_module(text.len(), || accepted(ir_core::parse(text)))
}

/// Says whether the WGSL reader accepted the text. It is read as it is, and as a pipeline.
pub fn wgsl(text: &str) -> bool {
    // A short text can spend the whole budget of constant evaluation.
    const BASE: usize = 256 << 20;
    let read = |options: &wgsl_reader::Options| {
        let result = within_budget_from(BASE, text.len(), || wgsl_reader::read_with(text, options));
        let diagnostics = match &result {
            Ok(output) => &output.warnings,
            Err(error) => error.diagnostics(),
        };
        for diagnostic in diagnostics {
            for label in diagnostic.related().iter().chain([diagnostic.primary()]) {
                assert!(
                    text.get(label.span()).is_some(),
                    "{diagnostic:?}\nin\n{text}"
                );
            }
        }
        let module = accepted(result)?.module;
        if let Err(errors) = ir_core::validate(&module) {
            panic!("invalid IR: {errors}\nfrom\n{text}");
        }
        Some(module)
    };
    let options = wgsl_reader::Options::default().with_file_name("input.wgsl");
    let Some(module) = read(&options) else {
        return false;
    };
    read(&options.with_fixed_overrides(true).with_bounds_checks(false));
    consume(&module);
    true
}

/// Makes [one instruction](one_instruction) of the bytes. `None` if it does not validate.
pub fn instruction(bytes: &[u8]) -> Option<Reach> {
    let module = one_instruction::make(bytes);
    accepted(ir_core::validate(&module))?;
    Some(consume(&module))
}

/// [Compares the back ends](compare_backends) on SPIR-V, or else on one instruction that is made of
/// the bytes.
pub fn backends(bytes: &[u8]) -> bool {
    let module = spirv_reader::read_bytes(bytes).unwrap_or_else(|_| one_instruction::make(bytes));
    ir_core::validate(&module).is_ok() && compare_backends(&module)
}

/// Says whether `read` gave a module.
fn use_module(length: usize, read: impl FnOnce() -> Option<Module>) -> bool {
    let Some((module, is_valid)) = within_budget(length, || {
        let module = read()?;
        black_box(module.to_string());
        accepted(spirv_writer::write(&module));
        let is_valid = accepted(ir_core::validate(&module)).is_some();
        Some((module, is_valid))
    }) else {
        return false;
    };
    // These inline and unroll, so their own limits bound them and not the input's length.
    if is_valid {
        consume(&module);
    }
    true
}
