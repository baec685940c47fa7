//! From text to a syntax tree.

use crate::diagnostic::Report;
use crate::tree::Tree;

/// Parses a text, and binds each name that a function declares. After an error, the tree is not fit
/// to be checked.
pub(crate) fn parse<'t>(_text: &'t str, _report: &mut Report) -> Tree<'t> {
    todo!()
}
