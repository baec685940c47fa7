//! From a checked program to IR.

use ir_core::Module;

use crate::Options;
use crate::diagnostic::Report;
use crate::program::Program;

/// The module, or nothing after an error.
pub(crate) fn lower(
    _program: Program<'_>,
    _options: &Options,
    _report: &mut Report,
) -> Option<Module> {
    todo!()
}
