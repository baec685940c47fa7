//! From a path to a validated module, for every subcommand.

use std::borrow::Cow;
use std::path::Path;

use ir_core::{Module, limits};
use spirv_syntax::{AssembleOptions, SourceMap, Version};

use crate::constants;
use crate::failure::{Failure, Remarks, Result};
use crate::format::Format;
use crate::input::{self, Limit};
use crate::recognize;
use crate::wgsl_input::{Goal, Pipeline, WgslText};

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

    /// Leave the indexes of WGSL input as they are, and do not keep them in bounds as WebGPU does
    #[arg(long)]
    pub(crate) no_bounds_checks: bool,
}

/// A shader as its file gives it. What WGSL becomes depends on the pipeline, so it is still text.
pub(crate) enum Opened {
    Module(Box<Module>),
    Wgsl(WgslText),
}

impl Opened {
    pub(crate) fn is_wgsl(&self) -> bool {
        matches!(self, Self::Wgsl(_))
    }

    /// The id of the constant that a key of `--spec` means, if the shader has one.
    pub(crate) fn constant_id(&self, key: &str) -> Result<Option<u32>> {
        Ok(match self {
            Self::Module(module) => constants::id_in(module, key),
            Self::Wgsl(text) => text.find(key)?.map(|it| it.id.into()),
        })
    }

    /// The module, with the pipeline's constants fixed. Only WGSL loses its other entry points.
    pub(crate) fn specialized(
        self,
        path: &Path,
        pipeline: Pipeline<'_>,
        goal: Goal,
        remarks: &mut Remarks,
    ) -> Result<Module> {
        let mut module = match self {
            Self::Module(module) => *module,
            Self::Wgsl(text) => return text.read(pipeline, goal, remarks),
        };
        let values = constants::resolve(pipeline.constants, &module);
        let values = values.map_err(|it| Failure::in_file(path, it))?;
        let outcome = match (pipeline.fixes_all, values.iter().next()) {
            (true, _) => ir_passes::specialize(&mut module, &values),
            (false, Some(_)) => ir_passes::specialize_only(&mut module, &values),
            (false, None) => Ok(()),
        };
        outcome.map_err(|it| Failure::in_file(path, it))?;
        Ok(module)
    }
}

/// Whether the path is `-`, which means standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a shader in any input format, and validates it unless it is WGSL.
pub(crate) fn open(path: &Path, args: &LoadArgs) -> Result<Opened> {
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
        match decode(path, &bytes)? {
            (Format::Wgsl, text) => {
                let text = WgslText::new(path, text.into_owned(), !args.no_bounds_checks);
                return Ok(Opened::Wgsl(text));
            }
            (Format::Spvasm, text) => load_assembly(path, &text, args)?,
            (_, text) => ir_core::parse(&text)
                .map_err(|it| Failure::in_text(path, &text, it.span(), it.message()))?,
        }
    };
    ir_core::validate(&module).map_err(|error| Failure::in_file(path, error))?;
    Ok(Opened::Module(Box::new(module)))
}

/// A file that is no binary as text, and its format.
fn decode<'a>(path: &Path, bytes: &'a [u8]) -> Result<(Format, Cow<'a, str>)> {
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
    Ok((format, text))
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
