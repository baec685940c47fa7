//! Feeds arbitrary input to each front end, and what it accepts to everything behind it.
//!
//! Errors are welcome here. The fuzz targets and the mutation tests look only for panics.

use std::fmt::Display;
use std::hint::black_box;

use ir_core::Module;

/// Formats an error, since that is code which might panic too.
fn accepted<T, E: Display>(result: Result<T, E>) -> Option<T> {
    result.map_err(|error| black_box(error.to_string())).ok()
}

/// Says whether the reader accepted the bytes.
pub fn binary(bytes: &[u8]) -> bool {
    if let Some(words) = accepted(spirv_syntax::binary::words_from_bytes(bytes)) {
        accepted(spirv_syntax::disassemble(&words));
    }
    accepted(spirv_reader::read_bytes(bytes))
        .inspect(use_module)
        .is_some()
}

/// Says whether the assembler accepted the text.
pub fn assembly(text: &str) -> bool {
    let Some(words) = accepted(spirv_syntax::assemble(text)) else {
        return false;
    };
    accepted(spirv_syntax::disassemble(&words));
    accepted(spirv_reader::read(&words)).inspect(use_module);
    true
}

/// Says whether the parser accepted the text.
pub fn ir_text(text: &str) -> bool {
    accepted(ir_core::parse(text)).inspect(use_module).is_some()
}

fn use_module(module: &Module) {
    black_box(module.to_string());
    accepted(ir_core::validate(module));
    accepted(spirv_writer::write(module));
}
