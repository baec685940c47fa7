//! Tells what a text is from what it holds, so that a misnamed file is read or explained.

use std::path::Path;

use crate::format::Format;

/// The format of a text, or why it cannot be read.
pub(crate) fn text_format(path: &Path, text: &str) -> Result<Format, String> {
    let start = text.trim_start();
    if start.is_empty() {
        return Err("the file is empty".into());
    }
    if start.starts_with("\u{3}\u{2}#\u{7}") {
        return Err(
            "this SPIR-V was damaged by being saved as text, as PowerShell's `>` does; \
                    write it again with `-o`"
                .into(),
        );
    }
    if is_assembly(start) {
        return Ok(Format::Spvasm);
    }
    if is_ir(start) {
        return Ok(Format::Shir);
    }
    if let Some(advice) = source_language_advice(path, text) {
        return Err(advice.into());
    }
    match Format::of_path(path) {
        // The parser says best what is wrong with it.
        Some(format @ (Format::Spvasm | Format::Shir)) => Ok(format),
        _ => Err(
            "not SPIR-V: the file does not start with the magic number 0x07230203, \
                  nor as assembly or IR text does"
                .into(),
        ),
    }
}

fn is_assembly(start: &str) -> bool {
    let opcode = match start.split_once('=') {
        Some((_, rest)) if start.starts_with('%') => rest.trim_start(),
        _ => start,
    };
    matches!(
        opcode.as_bytes(),
        [b';', ..] | [b'O', b'p', b'A'..=b'Z', ..]
    )
}

fn is_ir(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_start);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with("shir") || line.starts_with('%'))
}

struct SourceLanguage {
    extensions: &'static [&'static str],
    telltales: &'static [&'static str],
    advice: &'static str,
}

const SOURCE_LANGUAGES: [SourceLanguage; 3] = [
    SourceLanguage {
        extensions: &["wgsl"],
        telltales: &["@vertex", "@fragment", "@compute", "@group("],
        advice: "this is WGSL source, which shir does not read; compile it to SPIR-V first",
    },
    SourceLanguage {
        extensions: &["hlsl", "hlsli", "fx", "slang"],
        telltales: &["SV_", "float4", "cbuffer", "[numthreads", "register("],
        advice: "this is HLSL or Slang source; compile it to SPIR-V first, with `dxc -spirv` or \
                 `slangc`",
    },
    SourceLanguage {
        extensions: &["glsl", "vert", "frag", "comp", "geom", "tesc", "tese"],
        telltales: &["#version", "gl_", "layout(", "layout (", "void main"],
        advice: "this is GLSL source; compile it to SPIR-V first, with `glslang -V` or `glslc`",
    },
];

fn source_language_advice(path: &Path, text: &str) -> Option<&'static str> {
    let extension = path.extension().unwrap_or_default();
    let evidence = |language: &SourceLanguage| {
        let is_named = language
            .extensions
            .iter()
            .any(|e| extension.eq_ignore_ascii_case(e));
        let telltales = language.telltales.iter().filter(|&&t| text.contains(t));
        usize::from(is_named) + telltales.count()
    };
    // Of equals `min_by_key` takes the first, and `void main` is the weakest sign.
    let languages = SOURCE_LANGUAGES
        .iter()
        .map(|language| (evidence(language), language.advice));
    let (count, advice) = languages.min_by_key(|&(count, _)| std::cmp::Reverse(count))?;
    (count > 0).then_some(advice)
}
