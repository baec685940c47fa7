//! What operands each instruction takes, and a decoder that follows them.
//!
//! The tables are rspirv's, with a supplement for what is newer. Opcodes are indexed on first use,
//! and each kind of enumerant and each extended set when it is first met. No look-up allocates.
//!
//! "Operands" here never include an instruction's result type or result.
//!
//! ```
//! use spirv_syntax::Opcode;
//! use spirv_syntax::grammar::{EnumKind, Grammar, OperandKind};
//!
//! let load = Grammar::get().instruction(Opcode::Load).unwrap();
//! assert!(load.has_result_type && load.has_result);
//!
//! // The pointer %7, then `Aligned 16`.
//! let kinds: Vec<_> = load.decode(&[7, 2, 16]).map(|operand| operand.unwrap().kind).collect();
//! let access = OperandKind::Enum(EnumKind::MemoryAccess);
//! assert_eq!(kinds, [OperandKind::Id, access, OperandKind::Integer]);
//! ```

mod cursor;
mod decode;
mod enablers;
mod enumerants;
mod ext;
mod kinds;
mod supplement;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use cursor::OperandCursor;
pub use decode::{Operand, OperandError, Operands};
pub use enablers::{Enablers, core_version};
pub use ext::{DebugMarker, ExtInstructionInfo, ExtSet};
pub use kinds::{EnumKind, OperandInfo, OperandKind, Quantifier};

use crate::Opcode;

/// The core instructions, by opcode.
#[derive(Debug)]
pub struct Grammar {
    /// For each opcode, its position in `instructions`, or a position past their end.
    positions: Vec<u16>,
    instructions: Vec<InstructionInfo>,
}

/// What an instruction's result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstructionClass {
    /// A type. `OpTypeForwardPointer` has no result, so it is not of this class.
    Type,
    /// A constant or a specialization constant.
    Constant,
    /// Anything else, or nothing.
    Other,
}

/// The grammar of one core instruction.
#[derive(Debug)]
#[non_exhaustive]
pub struct InstructionInfo {
    /// The opcode.
    pub opcode: Opcode,
    /// The name, without its `Op` prefix.
    pub name: &'static str,
    /// Whether the first word after the opcode is a result type.
    pub has_result_type: bool,
    /// Whether a result id comes next.
    pub has_result: bool,
    /// What the result is.
    pub class: InstructionClass,
    /// The operands after the result type and the result.
    pub operands: &'static [OperandInfo],
    /// The operand counts that need no decoding.
    pub flat: FlatShape,
}

/// The operand word counts at which an instruction is "some ids, then plain words".
///
/// A plain word is a one-word literal, or an enumerant of a kind that has no parameters. `OpLoad`
/// is flat with one operand, and not with more. Where no count is flat, `min` is above `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlatShape {
    /// The fewest words.
    pub min: u16,
    /// The most words.
    pub max: u16,
    /// How many words at the start are ids, as far as there are words.
    pub ids: u16,
    /// Whether a plain word is an enumerant, whose value only decoding checks.
    pub has_enumerants: bool,
}

impl FlatShape {
    /// How many of `count` operand words are ids, or `None` if they have to be decoded.
    #[inline]
    pub fn ids_among(self, count: usize) -> Option<usize> {
        (usize::from(self.min) <= count && count <= usize::from(self.max))
            .then(|| count.min(usize::from(self.ids)))
    }

    /// The shape of any operand list, such as an extended instruction's.
    pub fn of(operands: &[OperandInfo]) -> Self {
        let mut shape = Self {
            min: 0,
            max: 0,
            ids: 0,
            has_enumerants: false,
        };
        for operand in operands {
            let is_flat = match operand.kind {
                _ if operand.quantifier == Quantifier::RepeatedPair => false,
                OperandKind::Id => shape.ids == shape.max,
                OperandKind::Integer | OperandKind::Float => true,
                OperandKind::Enum(kind) => !kind.has_parameters(),
                _ => false,
            };
            if !is_flat {
                if !operand.is_optional() {
                    shape.min = u16::MAX;
                }
                break;
            }
            shape.min += u16::from(!operand.is_optional());
            shape.max = match operand.quantifier {
                Quantifier::Repeated => u16::MAX,
                _ => shape.max.saturating_add(1),
            };
            match operand.kind {
                OperandKind::Id => shape.ids = shape.max,
                OperandKind::Enum(_) => shape.has_enumerants = true,
                _ => {}
            }
        }
        shape
    }
}

impl InstructionInfo {
    fn new(
        opcode: Opcode,
        name: &'static str,
        has_result_type: bool,
        has_result: bool,
        operands: &'static [OperandInfo],
    ) -> Self {
        let class = if has_result && name.starts_with("Type") {
            InstructionClass::Type
        } else if has_result && (name.starts_with("Constant") || name.starts_with("SpecConstant")) {
            InstructionClass::Constant
        } else {
            InstructionClass::Other
        };
        Self {
            opcode,
            name,
            has_result_type,
            has_result,
            class,
            operands,
            flat: FlatShape::of(operands),
        }
    }

    /// A cursor at the first operand.
    #[inline]
    pub fn cursor(&self) -> OperandCursor {
        OperandCursor::new(self.operands)
    }

    /// Splits the words after the result type and the result into operands.
    #[inline]
    pub fn decode<'a>(&self, words: &'a [u32]) -> Operands<'a> {
        Operands::new(self.operands, words)
    }
}

impl Grammar {
    /// The grammar, which the first call indexes.
    #[inline]
    pub fn get() -> &'static Self {
        static GRAMMAR: OnceLock<Grammar> = OnceLock::new();
        GRAMMAR.get_or_init(Self::index)
    }

    /// The instruction with this opcode.
    #[inline]
    pub fn instruction(&self, opcode: Opcode) -> Option<&InstructionInfo> {
        let position = *self.positions.get(usize::from(opcode.0))?;
        self.instructions.get(usize::from(position))
    }

    /// Every instruction, in ascending order of opcode.
    pub fn instructions(&self) -> impl Iterator<Item = &InstructionInfo> {
        let positions = self.positions.iter();
        positions.filter_map(|&position| self.instructions.get(usize::from(position)))
    }

    fn index() -> Self {
        use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind as Source};

        let opcodes = Opcode::names().canonical;
        let mut pool = Vec::with_capacity(4 * opcodes.len());
        let mut ranges = Vec::with_capacity(opcodes.len());
        for source in INSTRUCTION_TABLE.iter() {
            let start = pool.len();
            kinds::import_operands(source.operands, &mut pool);
            ranges.push(start..pool.len());
        }
        let pool: &'static [OperandInfo] = pool.leak();

        let mut instructions = Vec::with_capacity(opcodes.len());
        for (source, range) in INSTRUCTION_TABLE.iter().zip(ranges) {
            let has = |kind| source.operands.iter().take(2).any(|o| o.kind == kind);
            instructions.push(InstructionInfo::new(
                Opcode(source.opcode as u16),
                source.opname,
                has(Source::IdResultType),
                has(Source::IdResult),
                &pool[range],
            ));
        }
        for &(opcode, has_value, operands) in supplement::INSTRUCTIONS {
            let name = opcode.name().unwrap_or_default();
            instructions.push(InstructionInfo::new(
                opcode, name, has_value, has_value, operands,
            ));
        }

        // The supplement comes last, so it wins where both describe an opcode.
        let highest = opcodes.last().map_or(0, |&(opcode, _)| opcode as usize);
        let mut positions = vec![u16::MAX; highest + 1];
        for (position, info) in instructions.iter().enumerate() {
            positions[usize::from(info.opcode.0)] = position as u16;
        }
        Self {
            positions,
            instructions,
        }
    }
}
