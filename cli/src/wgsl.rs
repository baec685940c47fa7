//! The flags for WGSL output, and what its writer has to tell.

use std::path::Path;

use ir_core::Module;
use wgsl_writer::{Options, PushConstants};

use crate::failure::{Failure, Remarks, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "WGSL output")]
pub(crate) struct WgslArgs {
    /// What push constants become: `immediate`, or a uniform buffer at GROUP:BINDING
    /// [default: a uniform buffer at 0:999]
    #[arg(long, value_name = "WHERE", value_parser = push_constants)]
    push_constants: Option<PushConstants>,

    /// Put the sampler of a combined image sampler at its texture's binding plus N [default: 500]
    #[arg(long, value_name = "N")]
    sampler_offset: Option<u32>,
}

fn push_constants(text: &str) -> std::result::Result<PushConstants, &'static str> {
    let place = || {
        let (group, binding) = text.split_once(':')?;
        let (group, binding) = (group.parse().ok()?, binding.parse().ok()?);
        Some(PushConstants::UniformAt { group, binding })
    };
    match text {
        "immediate" => Ok(PushConstants::Immediate),
        _ => place().ok_or("give `immediate`, or a group and a binding such as `3:0`"),
    }
}

impl WgslArgs {
    pub(crate) fn are_given(&self) -> bool {
        self.push_constants.is_some() || self.sampler_offset.is_some()
    }

    /// The text of the module that was read from `path`, with the warnings and the report.
    pub(crate) fn write(&self, module: Module, path: &Path) -> Result<(Vec<u8>, Remarks)> {
        let mut options =
            Options::default().with_push_constants(self.push_constants.unwrap_or_default());
        if let Some(offset) = self.sampler_offset {
            options = options.with_sampler_offset(offset);
        }
        let output = wgsl_writer::write_owned(module, &options)
            .map_err(|error| Failure::in_file(path, error))?;
        let mut remarks = Remarks::default();
        output
            .warnings()
            .iter()
            .for_each(|it| remarks.warn(path, it));
        output.report().iter().for_each(|it| remarks.note(path, it));
        Ok((output.into_text().into_bytes(), remarks))
    }
}
