//! What earlier instructions say about how to read later ones.

use std::collections::HashMap;

use crate::Opcode;
use crate::binary::{DecodeError, DecodeErrorKind, Instruction, unpack_string};
use crate::grammar::{ExtSet, Grammar, InstructionInfo, OperandError, OperandKind, Operands};
use crate::text::number::NumberType;

/// The scalar number types, the values of those types, and the extended sets seen so far.
#[derive(Default)]
pub(crate) struct Definitions {
    numbers: HashMap<u32, NumberType>,
    ext_sets: HashMap<u32, &'static ExtSet>,
}

/// An instruction split by its grammar.
pub(crate) struct Decoded<'a> {
    pub(crate) info: &'static InstructionInfo,
    pub(crate) result_type: Option<u32>,
    pub(crate) result: Option<u32>,
    pub(crate) operands: Operands<'a>,
    /// The type of its context-dependent numbers.
    pub(crate) number_type: Option<NumberType>,
    pub(crate) ext_set: Option<&'static ExtSet>,
}

impl Definitions {
    /// The type of an instruction's context-dependent numbers. `words` follow its first word, and
    /// start with a constant's type or a switch's selector.
    pub(crate) fn number_type(&self, words: &[u32]) -> Option<NumberType> {
        self.numbers.get(words.first()?).copied()
    }

    /// The set of an `OpExtInst`. `words` follow its first word.
    pub(crate) fn ext_set(&self, words: &[u32]) -> Option<&'static ExtSet> {
        self.ext_sets.get(words.get(2)?).copied()
    }

    /// Notes what an instruction defines. `words` follow its first word.
    pub(crate) fn record(&mut self, info: &InstructionInfo, words: &[u32]) {
        let number = match (info.opcode, words) {
            (Opcode::ExtInstImport, [id, name @ ..]) => {
                let set = ExtSet::from_import_name(&unpack_string(name));
                self.ext_sets.extend(set.map(|set| (*id, set)));
                return;
            }
            (Opcode::TypeInt, &[id, width, sign]) => {
                Some(id).zip(NumberType::integer(width, sign != 0))
            }
            (Opcode::TypeFloat, &[id, width, ref encoding @ ..]) => {
                Some(id).zip(NumberType::float(width, encoding.first().copied()))
            }
            (_, &[_, id, ..]) if info.has_result_type => Some(id).zip(self.number_type(words)),
            _ => None,
        };
        self.numbers.extend(number);
    }

    /// Splits the module's next instruction, and notes what it defines.
    pub(crate) fn decode<'a>(
        &mut self,
        instruction: Instruction<'a>,
    ) -> Result<Decoded<'a>, DecodeError> {
        let info = Grammar::get().instruction(instruction.opcode);
        let info = info.ok_or_else(|| instruction.error(DecodeErrorKind::UnknownOpcode))?;
        let mut rest = instruction.words;
        let mut take_id = |present: bool| {
            let missing = || instruction.error(OperandError::Missing(OperandKind::Id));
            let id = present.then(|| rest.split_off_first().copied().ok_or_else(missing));
            id.transpose()
        };
        let result_type = take_id(info.has_result_type)?;
        let result = take_id(info.has_result)?;

        let mut operands = info.decode(rest);
        let number_type = self.number_type(instruction.words);
        if let Some(number_type) = number_type {
            operands = operands.with_selector_width(number_type.width());
        }
        let mut ext_set = None;
        if let Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR = info.opcode {
            let set = self.ext_set(instruction.words);
            let set = set.ok_or_else(|| instruction.error(DecodeErrorKind::UnknownExtSet))?;
            operands = operands.with_ext_set(set);
            ext_set = Some(set);
        }
        self.record(info, instruction.words);
        Ok(Decoded {
            info,
            result_type,
            result,
            operands,
            number_type,
            ext_set,
        })
    }
}
