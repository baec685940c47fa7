//! Checks a syntax tree.

use crate::Options;
use crate::diagnostic::Report;
use crate::program::Program;
use crate::tree::{Tree, Variable};

/// The program, unless it or the parser has an error.
pub(crate) fn valid_program<'t>(
    _tree: &'t Tree<'t>,
    _options: &Options,
    _report: &mut Report,
) -> Option<Program<'t>> {
    todo!()
}

/// Checks a valid program again, with these overrides fixed at their defaults too. It fails if one
/// has no default, or if the defaults make an error in what an entry point uses.
pub(crate) fn with_frozen<'t>(
    _tree: &'t Tree<'t>,
    _options: &Options,
    _frozen: &[Variable],
    _report: &mut Report,
) -> Option<Program<'t>> {
    todo!()
}
