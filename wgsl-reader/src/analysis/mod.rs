//! The rules that need a whole function: uniformity and aliasing.

use crate::diagnostic::Report;
use crate::program::Program;

pub(crate) fn analyze(_program: &Program<'_>, _report: &mut Report) {
    // todo!()
}
