//! Words to assembly text.

use std::fmt::{self, Write};

use super::names::IdNames;
use super::number::NumberType;
use crate::Opcode;
use crate::binary::{DecodeError, Header, Instructions, native_words, pack_string, unpack_string};
use crate::definitions::{Decoded, Definitions};
use crate::grammar::{Operand, OperandKind};

/// The column that opcodes start in, unless a result's name is too long.
const OPCODE_COLUMN: usize = 15;

/// Writes a module, in either byte order, as text that [`assemble`](crate::assemble) and
/// `spirv-as` take.
///
/// Assembling it gives every literal the same bits. One that has no spelling, such as a string
/// that is not UTF-8, is written as `!` immediates.
pub fn disassemble(words: &[u32]) -> Result<String, DecodeError> {
    let words = native_words(words);
    let header = Header::parse(&words)?;

    // An id may be used before the instruction that names it.
    let mut names = IdNames::default();
    let mut definitions = Definitions::default();
    for instruction in Instructions::new(&words) {
        let instruction = instruction?;
        let mut decoded = definitions.decode(instruction)?;
        let checked = decoded.operands.try_for_each(|operand| operand.map(drop));
        checked.map_err(|error| instruction.error(error))?;
        names.record(instruction, decoded.number_type);
    }

    let mut text = format!("; SPIR-V\n; Version: {}\n", header.version);
    let mut definitions = Definitions::default();
    for instruction in Instructions::new(&words) {
        let decoded = definitions.decode(instruction?)?;
        write_instruction(&decoded, &names, &mut text).expect("a string takes any text");
    }
    Ok(text)
}

fn write_instruction(decoded: &Decoded<'_>, names: &IdNames, out: &mut String) -> fmt::Result {
    if decoded.info.opcode == Opcode::Function {
        out.push('\n');
    }
    let result = decoded.result.map(|id| format!("{} = ", names.display(id)));
    let (result, name) = (result.unwrap_or_default(), decoded.info.name);
    write!(out, "{result:>OPCODE_COLUMN$}Op{name}")?;
    if let Some(id) = decoded.result_type {
        write!(out, " {}", names.display(id))?;
    }
    // After an immediate the assembler no longer follows the grammar, and knows only ids by sight.
    let mut is_raw = false;
    for operand in decoded.operands.clone().flatten() {
        if operand.kind == OperandKind::Id {
            write!(out, " {}", names.display(operand.words[0]))?;
        } else if !is_raw && let Some(literal) = spell_literal(decoded, operand) {
            write!(out, " {literal}")?;
        } else {
            is_raw = true;
            for word in operand.words {
                write!(out, " !{word:#010x}")?;
            }
        }
    }
    writeln!(out)
}

fn spell_literal(decoded: &Decoded<'_>, operand: Operand<'_>) -> Option<String> {
    let word = operand.words[0];
    Some(match operand.kind {
        OperandKind::Id | OperandKind::Integer => word.to_string(),
        OperandKind::Float => NumberType::F32.spell(operand.words)?,
        OperandKind::Number => decoded.number_type?.spell(operand.words)?,
        OperandKind::String => spell_string(operand.words)?,
        OperandKind::ExtInstruction => match decoded.ext_set?.instruction(word) {
            Some(info) => info.name.to_string(),
            None => word.to_string(),
        },
        OperandKind::SpecOpcode => Opcode(word as u16).to_string(),
        OperandKind::Enum(kind) => kind.display(word).to_string(),
    })
}

fn spell_string(words: &[u32]) -> Option<String> {
    let bytes = unpack_string(words);
    let text = str::from_utf8(&bytes).ok()?;
    let mut repacked = Vec::with_capacity(words.len());
    pack_string(&bytes, &mut repacked);
    // The syntax cannot escape control characters, and a terminal would obey them.
    let is_hazard = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    (repacked == words && !text.contains(is_hazard))
        .then(|| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}
