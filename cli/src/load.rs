//! From a path to a validated module, for every subcommand.

use std::path::Path;

use ir_core::{Module, limits};
use spirv_syntax::{AssembleOptions, SourceMap, Version};

use crate::failure::{Failure, Result};
use crate::format::Format;
use crate::input::{self, Limit};
use crate::recognize;

/// The longest file in any format. The readers have their own limits too.
const SHADER: Limit = Limit {
    bytes: if limits::TEXT_BYTES > 4 * limits::MODULE_WORDS {
        limits::TEXT_BYTES
    } else {
        4 * limits::MODULE_WORDS
    },
    of: "a shader",
};

/// The flags that say how to read input.
#[derive(clap::Args)]
pub(crate) struct LoadArgs {
    /// The SPIR-V version of assembly input [default: its `; Version:` comment, else 1.6]
    #[arg(long, value_name = "1.N")]
    spirv_version: Option<Version>,
}

/// Whether the path is `-`, which means standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a shader in any input format, and validates it.
pub(crate) fn load(path: &Path, args: &LoadArgs) -> Result<Module> {
    let bytes = if is_standard_stream(path) {
        input::read_stdin(SHADER)?
    } else {
        input::read_file(path, SHADER)?
    };
    let module = if spirv_syntax::binary::has_magic(&bytes) {
        spirv_reader::read_bytes(&bytes).map_err(|error| {
            let cause = recognize::bytes_after_module(&bytes);
            Failure::in_file(path, cause.unwrap_or_else(|| error.to_string()))
        })?
    } else {
        load_text(path, &bytes, args)?
    };
    ir_core::validate(&module).map_err(|error| Failure::in_file(path, error))?;
    Ok(module)
}

fn load_text(path: &Path, bytes: &[u8], args: &LoadArgs) -> Result<Module> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let format = recognize::text_format(path, &text).map_err(|why| {
        Failure::in_file(path, recognize::bytes_before_module(bytes).unwrap_or(why))
    })?;
    if is_malformed && let Some(at) = text.find(char::REPLACEMENT_CHARACTER) {
        let message = format!(
            "the text is not valid {}; save it as UTF-8",
            encoding.name()
        );
        return Err(Failure::in_text(path, &text, at..at, message));
    }
    if let Some(at) = text.find('\0') {
        let message = "the text holds a zero byte; if it is UTF-16, save it as UTF-8";
        return Err(Failure::in_text(path, &text, at..at, message));
    }
    match format {
        Format::Spvasm => load_assembly(path, &text, args),
        _ => {
            ir_core::parse(&text).map_err(|e| Failure::in_text(path, &text, e.span(), e.message()))
        }
    }
}

fn load_assembly(path: &Path, text: &str, args: &LoadArgs) -> Result<Module> {
    let mut options = AssembleOptions::default();
    options.version = args.spirv_version;
    let (words, map) = spirv_syntax::assemble_with_map(text, &options).map_err(|error| {
        let message = match recognize::is_coloured(&text[error.span()]) {
            true => recognize::COLOURED.into(),
            false => error.message().to_string(),
        };
        Failure::in_text(path, text, error.span(), message)
    })?;
    spirv_reader::read(&words).map_err(|error| {
        let message = with_id_names(&error.to_string(), &map);
        match map.instruction_span(error.offset()) {
            Some(span) => Failure::in_text(path, text, span, message),
            None => Failure::in_file(path, message),
        }
    })
}

/// Respells each `%12` as the text does: the user has never seen the assembler's numbers.
fn with_id_names(message: &str, map: &SourceMap<'_>) -> String {
    let mut pieces = message.split('%');
    let mut respelled = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = &piece[..piece.len() - rest.len()];
        let name = number.parse().ok().and_then(|id| map.id_name(id));
        respelled.extend(["%", name.unwrap_or(number), rest]);
    }
    respelled
}
