//! The file formats.

use std::error::Error;
use std::path::Path;

use clap::ValueEnum;
use ir_core::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// SPIR-V binary
    Spv,
    /// SPIR-V assembly text
    Spvasm,
    /// shir's IR as text
    Shir,
}

impl Format {
    /// The format that the extension names, in either case.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Spv => "spv",
            Self::Spvasm => "spvasm",
            Self::Shir => "shir",
        }
    }

    /// Whether files of this format can be read, and so count as shaders in a folder.
    pub(crate) fn is_readable(self) -> bool {
        matches!(self, Self::Spv | Self::Spvasm | Self::Shir)
    }

    /// The module as a file of this format.
    pub(crate) fn encode(self, module: &Module) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok(match self {
            Self::Spv => spirv_writer::write_bytes(module)?,
            Self::Spvasm => spirv_syntax::disassemble(&spirv_writer::write(module)?)?.into_bytes(),
            Self::Shir => module.to_string().into_bytes(),
        })
    }
}
