//! Feeds arbitrary input to each front end, and what it accepts to everything behind it.
//!
//! Errors are welcome here. The fuzz targets and the mutation tests look only for panics, and for
//! memory out of proportion to the input. Their allocator must be [`memory::Counting`].

use std::fmt::Display;
use std::hint::black_box;

use ir_core::Module;

use crate::memory;

/// Runs `job` on an input of `length` bytes.
fn within_budget(length: usize, job: impl FnOnce() -> bool) -> bool {
    // Less than a table with four bytes for each id that a header may claim.
    const BASE: usize = 8 << 20;
    const FOR_EACH_BYTE: usize = 256;
    let (is_accepted, peak) = memory::peak_of(job);
    let budget = BASE + FOR_EACH_BYTE * length;
    assert!(peak <= budget, "{length} bytes of input took {peak}");
    is_accepted
}

/// Formats an error, since that is code which might panic too.
fn accepted<T, E: Display>(result: Result<T, E>) -> Option<T> {
    result.map_err(|error| black_box(error.to_string())).ok()
}

/// Says whether the reader accepted the bytes.
pub fn binary(bytes: &[u8]) -> bool {
    within_budget(bytes.len(), || {
        if let Some(words) = accepted(spirv_syntax::binary::words_from_bytes(bytes)) {
            accepted(spirv_syntax::disassemble(&words));
        }
        accepted(spirv_reader::read_bytes(bytes))
            .inspect(use_module)
            .is_some()
    })
}

/// Says whether the assembler accepted the text.
pub fn assembly(text: &str) -> bool {
    within_budget(text.len(), || {
        let Some(words) = accepted(spirv_syntax::assemble(text)) else {
            return false;
        };
        accepted(spirv_syntax::disassemble(&words));
        accepted(spirv_reader::read(&words)).inspect(use_module);
        true
    })
}

/// Says whether the parser accepted the text.
pub fn ir_text(text: &str) -> bool {
    within_budget(text.len(), || {
        accepted(ir_core::parse(text)).inspect(use_module).is_some()
    })
}

fn use_module(module: &Module) {
    black_box(module.to_string());
    accepted(ir_core::validate(module));
    accepted(spirv_writer::write(module));
}
