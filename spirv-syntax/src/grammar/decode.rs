//! Splits an instruction's words into operands.

use super::{EnumKind, ExtSet, OperandCursor, OperandInfo, OperandKind};
use crate::binary::string_word_count;

/// Why an instruction's words do not fit its grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OperandError {
    /// The words end before a required operand, or within one.
    #[error("too few operands: expected {0}")]
    Missing(OperandKind),
    /// Words are left after the last operand.
    #[error("too many operands")]
    TooMany,
    /// A string has no zero byte to end it.
    #[error("a string does not end")]
    UnterminatedString,
    /// The grammar has no such enumerant, or no such bit of a mask.
    #[error("unknown {0:?} {value}", value = .0.display(*.1))]
    UnknownEnumerant(EnumKind, u32),
    /// The extended set has no instruction with this number.
    #[error("unknown extended instruction {0}")]
    UnknownExtInstruction(u32),
    /// `OpSpecConstantOp` cannot hold this opcode.
    #[error("opcode {0} cannot make a specialization constant")]
    BadSpecOpcode(u32),
}

/// One operand, in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand<'a> {
    /// What the words mean.
    pub kind: OperandKind,
    /// One word, or more for a string or a wide number.
    pub words: &'a [u32],
}

/// An iterator over an instruction's operands. It ends after its first error.
#[derive(Clone, Debug)]
pub struct Operands<'a> {
    cursor: OperandCursor,
    words: &'a [u32],
    case_words: usize,
}

impl<'a> Operands<'a> {
    /// Splits `words` as `operands` says.
    #[inline]
    pub fn new(operands: &'static [OperandInfo], words: &'a [u32]) -> Self {
        Self {
            cursor: OperandCursor::new(operands),
            words,
            case_words: 1,
        }
    }

    /// Says which set an `OpExtInst` uses. Without it, any ids may follow any number.
    #[inline]
    pub fn with_ext_set(mut self, set: &'static ExtSet) -> Self {
        self.cursor.set_ext_set(set);
        self
    }

    /// Says how many bits the selector of an `OpSwitch` has. Without it, 32.
    #[inline]
    pub fn with_selector_width(mut self, bits: u32) -> Self {
        self.case_words = bits.div_ceil(32).max(1) as usize;
        self
    }

    #[inline]
    fn step(&mut self) -> Result<Option<Operand<'a>>, OperandError> {
        let Some(&first) = self.words.first() else {
            return self.cursor.finish().map(|()| None);
        };
        let next = self.cursor.peek().ok_or(OperandError::TooMany)?;
        let count = match next.kind {
            OperandKind::String => {
                string_word_count(self.words).ok_or(OperandError::UnterminatedString)?
            }
            // Only a switch repeats its numbers. A constant's is all that is left.
            OperandKind::Number if next.is_optional() => self.case_words,
            OperandKind::Number => self.words.len(),
            _ => 1,
        };
        let kind = next.kind;
        let split = self.words.split_at_checked(count);
        let (words, rest) = split.ok_or(OperandError::Missing(kind))?;
        self.words = rest;
        self.cursor.advance(first)?;
        Ok(Some(Operand { kind, words }))
    }
}

impl<'a> Iterator for Operands<'a> {
    type Item = Result<Operand<'a>, OperandError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let step = self.step();
        if step.is_err() {
            *self = Self::new(&[], &[]);
        }
        step.transpose()
    }
}
