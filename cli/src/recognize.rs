//! Tells what a file is from what it holds, so that a misnamed file is read or explained.

use std::path::Path;

use spirv_syntax::Opcode;
use spirv_syntax::binary::{Instructions, MAGIC, has_magic, words_from_bytes};

use crate::format::Format;

/// How far into a file its magic number is looked for.
const HEAD: usize = 4_096;

pub(crate) const COLOURED: &str = "this disassembly holds a terminal's colour codes; make it again with \
    `spirv-dis --no-color`";

/// Says so if a binary is whole, and is followed by padding or a line break.
pub(crate) fn bytes_after_module(bytes: &[u8]) -> Option<String> {
    let words = words_from_bytes(&bytes[..bytes.len() / 4 * 4]).ok()?;
    let last = Instructions::new(&words).map_while(Result::ok).last()?;
    let end = 4 * (last.offset + 1 + last.words.len());
    let (module, rest) = bytes.split_at(end);
    let what = match rest {
        [] => return None,
        _ if rest.iter().all(|it| b"\r\n".contains(it)) => "a trailing newline",
        _ if rest.iter().all(|it| b"\0\t\r\n ".contains(it)) => "padding",
        [first, others @ ..] if others.len() > 1 && others.iter().all(|it| it == first) => {
            "padding"
        }
        _ => return None,
    };
    // The first bytes of an instruction that is cut short can look the same.
    let is_whole = last.opcode == Opcode::FunctionEnd || spirv_reader::read_bytes(module).is_ok();
    is_whole.then(|| {
        let all = bytes.len();
        format!("the module is followed by {what}; keep only the first {end} of its {all} bytes")
    })
}

/// Says so if a binary starts a little way into the file.
pub(crate) fn bytes_before_module(bytes: &[u8]) -> Option<String> {
    let start = bytes
        .windows(4)
        .take(HEAD)
        .position(has_magic)
        .filter(|&it| it > 0)?;
    Some(format!(
        "SPIR-V starts only at byte {start}; remove the padding or header before it"
    ))
}

pub(crate) fn is_coloured(text: &str) -> bool {
    text.contains("\u{1b}[")
}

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
    if is_coloured(start) && start.contains("Op") {
        return Err(COLOURED.into());
    }
    if spells_magic_number(start) {
        return Err(
            "this is SPIR-V spelled out as numbers, as in a C array of words; give the binary, \
            which glslang writes without `-x` or `--vn`, and glslc without `-mfmt`"
                .into(),
        );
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

/// As one word or as four bytes, in hexadecimal or decimal.
fn spells_magic_number(text: &str) -> bool {
    let number = |word: &str| {
        let word = word.trim_end_matches(['u', 'U']).to_ascii_lowercase();
        match word.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        }
    };
    let head = &text[..text.floor_char_boundary(HEAD)];
    let words = head.split(|it: char| !it.is_ascii_alphanumeric());
    let numbers = Vec::from_iter(words.filter_map(number));
    numbers.contains(&MAGIC)
        || numbers
            .windows(4)
            .any(|it| it == MAGIC.to_le_bytes().map(u32::from))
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
