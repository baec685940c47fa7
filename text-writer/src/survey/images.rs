//! The image instructions that text languages have functions for.

use ir_core::Opcode;
use ir_core::conventions::{ImageAction, ImageOp};

use super::Behaviour;

/// What an image opcode says, unless it is one that the writers refuse.
#[inline]
pub fn texture_op(opcode: Opcode) -> Option<ImageOp> {
    ImageOp::of(opcode).filter(|op| {
        !op.is_sparse && !matches!(op.action, ImageAction::TexelPointer | ImageAction::Lod)
    })
}

pub fn behaviour_of(op: ImageOp) -> Behaviour {
    match op.action {
        ImageAction::Read => Behaviour::READS,
        ImageAction::Write => Behaviour::WRITES,
        _ if op.implicit => Behaviour::CONVERGENT,
        _ => Behaviour::NONE,
    }
}
