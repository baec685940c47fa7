//! The file formats.

use std::path::Path;

use clap::ValueEnum;
use ir_core::Module;

use crate::failure::{Failure, Remarks, Result};
use crate::wgsl::WgslArgs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// SPIR-V binary
    Spv,
    /// SPIR-V assembly text
    Spvasm,
    /// shir's IR as text
    Shir,
    /// WGSL, which is only written
    Wgsl,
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
            Self::Wgsl => "wgsl",
        }
    }

    /// Whether files of this format can be read, and so count as shaders in a folder.
    pub(crate) fn is_readable(self) -> bool {
        matches!(self, Self::Spv | Self::Spvasm | Self::Shir)
    }

    /// The module that was read from `path` as a file of this format.
    pub(crate) fn encode(
        self,
        module: Module,
        path: &Path,
        wgsl: &WgslArgs,
    ) -> Result<(Vec<u8>, Remarks)> {
        let words = || spirv_writer::write(&module).map_err(|error| Failure::in_file(path, error));
        let bytes = match self {
            Self::Spv => {
                spirv_writer::write_bytes(&module).map_err(|error| Failure::in_file(path, error))?
            }
            Self::Spvasm => spirv_syntax::disassemble(&words()?)
                .map_err(|error| Failure::in_file(path, error))?
                .into_bytes(),
            Self::Shir => module.to_string().into_bytes(),
            Self::Wgsl => return wgsl.write(module, path),
        };
        Ok((bytes, Remarks::default()))
    }
}
