//! The file formats.

use std::path::Path;

use clap::ValueEnum;
use ir_core::{ExecutionModel, Module};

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
    /// WGSL, the language of WebGPU
    Wgsl,
}

/// What the flags ask of the output, in any language.
#[derive(Clone, Copy)]
pub(crate) struct Wishes {
    pub(crate) wants_report: bool,
    pub(crate) flips_y: bool,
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

    /// The module that was read from `path` as a file of this format.
    pub(crate) fn encode(
        self,
        mut module: Module,
        path: &Path,
        wgsl: &WgslArgs,
        wishes: Wishes,
    ) -> Result<(Vec<u8>, Remarks)> {
        let mut remarks = Remarks::default();
        // A text writer flips by itself, so that its report can say so.
        if wishes.flips_y && self != Self::Wgsl {
            ir_passes::flip_y(&mut module);
            if let Some(stage) = stage_that_places_vertices(&module) {
                let what = "`--flip-y` changes only vertex shaders";
                remarks.warn(
                    path,
                    format_args!("{what}, and leaves the {stage} stage as it is"),
                );
            }
        }
        let words = || spirv_writer::write(&module).map_err(|error| Failure::in_file(path, error));
        let bytes = match self {
            Self::Spv => {
                spirv_writer::write_bytes(&module).map_err(|error| Failure::in_file(path, error))?
            }
            Self::Spvasm => spirv_syntax::disassemble(&words()?)
                .map_err(|error| Failure::in_file(path, error))?
                .into_bytes(),
            Self::Shir => module.to_string().into_bytes(),
            Self::Wgsl => return wgsl.write(module, path, wishes),
        };
        Ok((bytes, remarks))
    }
}

/// A stage other than the vertex shader that may give the position which is drawn.
fn stage_that_places_vertices(module: &Module) -> Option<ExecutionModel> {
    use ExecutionModel as Stage;
    let mut stages = module.entry_points().iter().map(|it| it.stage);
    stages.find(|&it| {
        matches!(
            it,
            Stage::TessellationEvaluation | Stage::Geometry | Stage::MeshEXT | Stage::MeshNV
        )
    })
}
