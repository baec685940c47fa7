//! The state machine that says which operand comes next.

use super::ext::ANY_IDS;
use super::{EnumKind, ExtSet, Grammar, OperandError, OperandInfo, OperandKind, Quantifier};
use crate::Opcode;
use crate::enumerants::bits;

/// A position in an instruction's operands, for anything that reads or writes them in order.
///
/// Ask [`peek`](Self::peek) what comes next, handle it, and give its first word to
/// [`advance`](Self::advance). An enumerant's parameters, an extended instruction's operands and
/// those within `OpSpecConstantOp` then come in their turn.
///
/// ```
/// use spirv_syntax::grammar::{Grammar, OperandKind};
/// use spirv_syntax::{Decoration, Opcode};
///
/// let mut cursor = Grammar::get().instruction(Opcode::Decorate).unwrap().cursor();
/// cursor.advance(7)?;
/// cursor.advance(Decoration::Binding.0)?;
/// assert_eq!(cursor.peek().unwrap().kind, OperandKind::Integer);
/// cursor.advance(0)?;
/// assert_eq!(cursor.peek(), None);
/// # Ok::<(), spirv_syntax::grammar::OperandError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OperandCursor {
    /// What is left of the instruction's own list.
    operands: &'static [OperandInfo],
    /// What comes before that: an enumerant's parameters, or the second half of a pair. One level
    /// is enough, since no parameter has parameters.
    pending: &'static [OperandInfo],
    /// The bits of a mask whose parameters come after `pending`.
    mask: (EnumKind, u32),
    ext_set: Option<&'static ExtSet>,
}

impl OperandCursor {
    /// A cursor at the start of `operands`.
    #[inline]
    pub fn new(operands: &'static [OperandInfo]) -> Self {
        Self {
            operands,
            pending: &[],
            mask: (EnumKind::ImageOperands, 0),
            ext_set: None,
        }
    }

    /// Says which set an `OpExtInst` uses. Without it, any ids may follow any number.
    #[inline]
    pub fn set_ext_set(&mut self, set: &'static ExtSet) {
        self.ext_set = Some(set);
    }

    /// The next operand, or `None` if the instruction must end here.
    #[inline]
    pub fn peek(&self) -> Option<OperandInfo> {
        self.pending.first().or(self.operands.first()).copied()
    }

    /// Checks that the instruction may end here.
    #[inline]
    pub fn finish(&self) -> Result<(), OperandError> {
        match self.peek() {
            Some(next) if !next.is_optional() => Err(OperandError::Missing(next.kind)),
            _ => Ok(()),
        }
    }

    /// Moves past the next operand. `word` matters only for an enumerant, an extended
    /// instruction's number and an opcode. After an unknown one the cursor has still moved, as if
    /// it had no parameters.
    #[inline]
    pub fn advance(&mut self, word: u32) -> Result<(), OperandError> {
        let next = self.peek().ok_or(OperandError::TooMany)?;
        match next.quantifier {
            Quantifier::Repeated => {}
            Quantifier::RepeatedPair => self.pending = &self.operands[1..],
            _ if self.pending.is_empty() => self.operands = &self.operands[1..],
            _ => self.pending = &self.pending[1..],
        }
        let result = match next.kind {
            OperandKind::Enum(kind) => self.enter_enumerant(kind, word),
            OperandKind::ExtInstruction => self.enter_ext_instruction(word),
            OperandKind::SpecOpcode => self.enter_spec_opcode(word),
            _ => Ok(()),
        };
        while self.pending.is_empty()
            && let Some(bit) = bits(self.mask.1).next()
        {
            self.mask.1 ^= bit;
            self.pending = self.mask.0.parameters(bit).unwrap_or_default();
        }
        result
    }

    fn enter_enumerant(&mut self, kind: EnumKind, value: u32) -> Result<(), OperandError> {
        let unknown = |value| OperandError::UnknownEnumerant(kind, value);
        if kind.is_mask() {
            if kind.has_parameters() {
                self.mask = (kind, value);
            }
            let unnamed = bits(value).find(|&bit| kind.name(bit).is_none());
            return unnamed.map_or(Ok(()), |bit| Err(unknown(bit)));
        }
        let parameters = kind.parameters(value).ok_or(unknown(value))?;
        if !parameters.is_empty() {
            self.pending = parameters;
        }
        Ok(())
    }

    fn enter_ext_instruction(&mut self, number: u32) -> Result<(), OperandError> {
        self.operands = match self.ext_set {
            Some(set) => set
                .operands(number)
                .ok_or(OperandError::UnknownExtInstruction(number))?,
            None => ANY_IDS,
        };
        Ok(())
    }

    fn enter_spec_opcode(&mut self, word: u32) -> Result<(), OperandError> {
        let is_plain = |operand: &OperandInfo| {
            matches!(operand.kind, OperandKind::Id | OperandKind::Integer)
                && operand.quantifier != Quantifier::RepeatedPair
        };
        let inner = u16::try_from(word)
            .ok()
            .and_then(|opcode| Grammar::get().instruction(Opcode(opcode)))
            .filter(|inner| inner.has_result_type && inner.operands.iter().all(is_plain));
        self.operands = inner.ok_or(OperandError::BadSpecOpcode(word))?.operands;
        Ok(())
    }
}
