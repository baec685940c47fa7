//! `SHADER`

use anyhow::{Result, anyhow, bail};
use ir_core::Module;
use spirv_syntax::AssembleOptions;

use super::tokens::Tokens;
use super::{Script, named};
use crate::memo::{self, Input};
use crate::spirv_tools::to_words;
use crate::tools::Tool;

pub(super) struct Shader(pub(super) Module);

/// The SPIR-V version of a `TARGET_ENV`.
fn version(environment: &str) -> Result<&str> {
    Ok(match environment {
        "vulkan1.0" => "1.0",
        "vulkan1.1" => "1.3",
        "vulkan1.1spv1.4" => "1.4",
        "vulkan1.2" => "1.5",
        "vulkan1.3" | "vulkan1.4" => "1.6",
        _ if let Some(version) = environment.strip_prefix("spv") => version,
        _ => bail!("`{environment}` is not a target environment"),
    })
}

impl Shader {
    pub(super) fn parse(tokens: &mut Tokens<'_>, script: &Script) -> Result<Self> {
        let (language, usual) = (
            tokens.word()?,
            if script.needs_spirv_1_4 { "1.4" } else { "1.0" },
        );
        let version = if tokens.accept("TARGET_ENV") {
            version(tokens.word()?)?
        } else {
            usual
        };
        let source = match tokens.next() {
            Some("FILE") => std::fs::read_to_string(script.folder.join(tokens.word()?))?,
            Some("VIRTUAL_FILE") => named(&script.virtual_files, tokens.word()?)?.clone(),
            Some(other) => bail!("`{other}` is not expected here"),
            None => tokens.block()?.to_owned(),
        };
        let words = match language {
            "GLSL" => compile(&source, version, &[])?,
            "HLSL" => compile(&source, version, &["-D", "-e", "main"])?,
            "SPIRV-ASM" => {
                let mut options = AssembleOptions::default();
                options.version = Some(version.parse()?);
                spirv_syntax::assemble_with(&source, &options)?
            }
            "SPIRV-HEX" => {
                let byte = |word: &str| u8::from_str_radix(word.trim_start_matches("0x"), 16);
                to_words(
                    &source
                        .split_whitespace()
                        .map(byte)
                        .collect::<Result<Vec<_>, _>>()?,
                )
            }
            _ => bail!("`{language}` is not a language that is compiled here"),
        };
        let module = spirv_reader::read(&words)?;
        ir_core::validate(&module)?;
        Ok(Self(module))
    }
}

fn compile(source: &str, version: &str, flags: &[&str]) -> Result<Vec<u32>> {
    let vulkan = match version {
        "1.0" => "vulkan1.0",
        "1.5" => "vulkan1.2",
        "1.6" => "vulkan1.3",
        _ => "vulkan1.1",
    };
    let spirv = format!("spirv{version}");
    let args = [
        &[
            "-V",
            "-S",
            "comp",
            "--target-env",
            vulkan,
            "--target-env",
            &spirv,
        ],
        flags,
    ]
    .concat();
    let answer = memo::run(Tool::Glslang, &args, &Input::Bytes(source.as_bytes()))?;
    Ok(to_words(
        &answer.map_err(|complaint| anyhow!("glslang: {complaint}"))?,
    ))
}
