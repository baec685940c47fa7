//! The IR that is stored for each GLSL and HLSL shader in `tests/cases/wgsl`, so that `cargo test`
//! needs no compiler.

use std::fs;

use anyhow::{Result, bail};
use ir_core::Module;
use tests::wgsl_case::{self, stored_path};

use crate::corpus::{Language, Selection, Shader, Variant};

/// Whether `cargo test` opens stored IR in place of this shader's source.
pub(crate) fn needs_stored_ir(shader: &Shader) -> bool {
    shader.variant == Variant::Plain && shader.language != Language::Assembly
}

/// Whether the stored text means `module`, however the printer would now spell it.
pub(crate) fn is_current(shader: &Shader, module: &Module) -> Result<bool> {
    let text = fs::read_to_string(stored_path(&shader.path, "shir")).unwrap_or_default();
    let stored = ir_core::parse(&text).ok();
    let stored = stored.and_then(|it| spirv_writer::write(&it).ok());
    Ok(stored == Some(spirv_writer::write(module)?))
}

/// `cargo xtask store-cases`: writes the IR that is missing or stale.
pub fn run() -> Result<()> {
    let selection = Selection {
        dir: Some(wgsl_case::folder()),
        variants: vec![Variant::Plain],
        ..Selection::default()
    };
    let corpus = selection.load()?;
    for shader in corpus.shaders.iter().filter(|it| needs_stored_ir(it)) {
        let module = spirv_reader::read(&shader.words)?;
        if !is_current(shader, &module)? {
            fs::write(stored_path(&shader.path, "shir"), module.to_string())?;
            println!("stored {}", shader.name);
        }
    }
    match corpus.unbuilt.first() {
        Some(unbuilt) => bail!("{} does not build: {}", unbuilt.name, unbuilt.reason),
        None => Ok(()),
    }
}
