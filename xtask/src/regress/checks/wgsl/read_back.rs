//! Our reader must take all the WGSL that we write.

use wgsl_writer::PushConstants;

use super::{naga, translated};
use crate::regress::{Outcome, Stop, Subject};
use crate::wgsl_corpus::gives_valid_spirv;

pub(in crate::regress) fn is_valid(subject: &Subject) -> Outcome {
    let usual = translated(subject)?;
    reads(usual.text())?;
    let for_wgpu = match naga::written(subject, PushConstants::Uniform) {
        // The check of naga counts such a refusal.
        Err(Stop::Skipped(_)) => return Ok(()),
        written => written?,
    };
    naga::for_dawn(&for_wgpu, usual).map_or(Ok(()), |text| reads(&text))
}

fn reads(text: &str) -> Outcome {
    gives_valid_spirv(&wgsl_reader::read(text).map_err(Stop::at("read WGSL"))?)
}
