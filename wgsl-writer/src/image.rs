//! The image instructions that WGSL has functions for.

use ir_core::Opcode;
use ir_core::conventions::{ImageAction, ImageOp};

use crate::survey::Behaviour;

/// What an image opcode says, unless it is one that the printer refuses.
#[inline]
pub(crate) fn texture_op(opcode: Opcode) -> Option<ImageOp> {
    ImageOp::of(opcode).filter(|op| {
        !op.is_sparse && !matches!(op.action, ImageAction::TexelPointer | ImageAction::Lod)
    })
}

pub(crate) fn behaviour_of(op: ImageOp) -> Behaviour {
    match op.action {
        ImageAction::Read => Behaviour::READS,
        ImageAction::Write => Behaviour::WRITES,
        _ if op.implicit => Behaviour::CONVERGENT,
        _ => Behaviour::NONE,
    }
}
