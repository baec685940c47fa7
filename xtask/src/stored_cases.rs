//! The IR that is stored for each GLSL and HLSL shader in `tests/cases/wgsl`, `checks` and `pipelines`,
//! so that `cargo test` needs no compiler.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use ir_core::Module;
use tests::wgsl_case::{self, stored_path};
use tests::{check_case, pipeline_case};

use crate::corpus::{Language, Selection, Shader, Variant};
use crate::process;
use crate::tools::Tool;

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

/// These hold their source, under the file's bare name.
fn store_check_cases() -> Result<()> {
    let scratch = tempfile::NamedTempFile::new()?;
    for path in check_case::paths() {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            continue;
        };
        let mut glslang = Tool::Glslang.command()?;
        glslang.args(["-V", "-g", "--quiet", "--target-env", "vulkan1.3", "-o"]);
        process::run(glslang.arg(scratch.path()).arg(name).current_dir(folder))?;
        let text = spirv_reader::read_bytes(&fs::read(scratch.path())?)?.to_string();
        let stored = stored_path(&path, "shir");
        if fs::read_to_string(&stored).ok().as_ref() != Some(&text) {
            fs::write(stored, text)?;
            println!("stored {}", name.display());
        }
    }
    Ok(())
}

/// `cargo xtask store-cases`: writes the IR that is missing or stale.
pub fn run() -> Result<()> {
    store_check_cases()?;
    store_folder(wgsl_case::folder())?;
    store_folder(pipeline_case::folder())
}

fn store_folder(folder: PathBuf) -> Result<()> {
    let selection = Selection {
        dir: Some(folder),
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
