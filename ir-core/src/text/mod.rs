//! The IR as text, in both directions. `docs/ir.md` describes the notation.
//!
//! The text is a stored format: whatever version [`FORMAT`] has once accepted keeps its meaning.
//! It holds all that the writer looks at, so a module gives the same SPIR-V after going through it.

mod literal;
mod nest;
mod parse;
mod print;
mod vocabulary;

pub use self::parse::{ParseError, parse};
pub(crate) use self::print::Printer;

/// The version that the first line states.
const FORMAT: u32 = 1;

impl crate::Module {
    /// One instruction as the module's text shows it, without a construct's blocks.
    ///
    /// Numbering the values takes a walk over the module, so this is for messages and debugging.
    pub fn display_inst(&self, inst: crate::Inst) -> String {
        Printer::new(self).inst(inst).to_string()
    }
}
