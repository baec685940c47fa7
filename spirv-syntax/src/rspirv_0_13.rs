//! rspirv 0.13's `dr::Module`, in and out. Needs the feature `rspirv-0_13`.
//!
//! ```
//! use spirv_syntax::rspirv_0_13::{from_module, to_module};
//!
//! let words = spirv_syntax::assemble("OpCapability Shader %void = OpTypeVoid")?;
//! let module = to_module(&words)?;
//! assert_eq!(module.types_global_values[0].class.opname, "TypeVoid");
//! assert_eq!(from_module(&module)?, words);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::VecDeque;

use rspirv::binary::Assemble;
use rspirv::{dr, grammar as source};
use spirv::Op;

use crate::binary::{
    DecodeError, DecodeErrorKind, Header, Instruction, Instructions, MAX_INSTRUCTION_WORDS,
    native_words, unpack_string,
};
use crate::definitions::{Decoded, Definitions};
use crate::enumerants::bits;
use crate::grammar::{EnumKind, Operand, OperandKind};
use crate::{Opcode, Version};

type Kind = DecodeErrorKind;

/// The words of an rspirv module. One with no header gets version 1.6 and the lowest bound.
pub fn from_module(module: &dr::Module) -> Result<Vec<u32>, DecodeError> {
    let mut words = Vec::new();
    match &module.header {
        Some(header) => header.assemble_into(&mut words),
        None => {
            let highest = module.all_inst_iter().filter_map(|i| i.result_id).max();
            let header = Header {
                version: Version::V1_6,
                generator: 0,
                bound: highest.unwrap_or(0).saturating_add(1),
            };
            words.extend(header.to_words());
        }
    }
    for instruction in module.all_inst_iter() {
        let offset = words.len();
        instruction.assemble_into(&mut words);
        // rspirv would let the count wrap around, and the rest be read as instructions.
        if words.len() - offset > MAX_INSTRUCTION_WORDS {
            return Err(DecodeError {
                kind: Kind::Unrepresentable("an instruction has more than 65535 words"),
                offset,
                opcode: Some(Opcode(instruction.class.opcode as u16)),
            });
        }
    }
    Ok(words)
}

/// The rspirv module for `words`, in either byte order. It takes valid modules that rspirv's own
/// loader refuses.
///
/// `dr::Module` has no place for an `OpLine` between or just inside functions, so that moves to
/// the start of the next block. An enumerant newer than rspirv becomes a plain literal. A newer
/// opcode, a string that is not UTF-8, and any other instruction between functions are errors.
pub fn to_module(words: &[u32]) -> Result<dr::Module, DecodeError> {
    let words = native_words(words);
    let header = Header::parse(&words)?;
    let mut loader = Loader::default();
    loader.module.header = Some(dr::ModuleHeader {
        version: header.version.to_word(),
        generator: header.generator,
        ..dr::ModuleHeader::new(header.bound)
    });
    let mut definitions = Definitions::default();
    for instruction in Instructions::new(&words) {
        let instruction: Instruction<'_> = instruction?;
        convert_instruction(definitions.decode(instruction)?)
            .and_then(|converted| loader.place(converted))
            .map_err(|kind| instruction.error(kind))?;
    }
    Ok(loader.module)
}

fn convert_instruction(decoded: Decoded<'_>) -> Result<dr::Instruction, Kind> {
    let class = source::INSTRUCTION_TABLE.lookup_opcode(decoded.info.opcode.0.into());
    let class = class.ok_or(Kind::Unrepresentable("rspirv 0.13 lacks this opcode"))?;
    // rspirv tells scopes and memory semantics from other ids, which our grammar does not.
    let results =
        usize::from(decoded.result_type.is_some()) + usize::from(decoded.result.is_some());
    let mut expected: VecDeque<_> = class.operands[results..].iter().map(|o| o.kind).collect();
    let mut operands = Vec::new();
    for operand in decoded.operands {
        let operand = operand?;
        operands.push(convert_operand(operand, expected.pop_front())?);
        if let OperandKind::Enum(kind) = operand.kind {
            for parameter in parameters(kind, operand.words[0]).iter().rev() {
                expected.push_front(parameter.kind);
            }
        }
    }
    Ok(dr::Instruction {
        class,
        result_type: decoded.result_type,
        result_id: decoded.result,
        operands,
    })
}

fn parameters(kind: EnumKind, value: u32) -> Vec<source::LogicalOperand> {
    let of = |value| {
        kind.to_rspirv(value)
            .map_or(Vec::new(), |o| o.additional_operands())
    };
    if kind.is_mask() {
        bits(value).flat_map(of).collect()
    } else {
        of(value)
    }
}

fn convert_operand(
    operand: Operand<'_>,
    expected: Option<source::OperandKind>,
) -> Result<dr::Operand, Kind> {
    let word = operand.words[0];
    let plain = dr::Operand::LiteralBit32(word);
    Ok(match operand.kind {
        OperandKind::Id => match expected {
            Some(source::OperandKind::IdScope) => dr::Operand::IdScope(word),
            Some(source::OperandKind::IdMemorySemantics) => dr::Operand::IdMemorySemantics(word),
            _ => dr::Operand::IdRef(word),
        },
        OperandKind::Integer | OperandKind::Float | OperandKind::Number => match *operand.words {
            [_] => plain,
            [low, high] => dr::Operand::LiteralBit64(u64::from(high) << 32 | u64::from(low)),
            _ => {
                return Err(Kind::Unrepresentable(
                    "rspirv holds no number above 64 bits",
                ));
            }
        },
        OperandKind::String => String::from_utf8(unpack_string(operand.words).into_owned())
            .map(dr::Operand::LiteralString)
            .map_err(|_| Kind::Unrepresentable("rspirv holds only UTF-8 strings"))?,
        OperandKind::ExtInstruction => dr::Operand::LiteralExtInstInteger(word),
        OperandKind::SpecOpcode => {
            Op::from_u32(word).map_or(plain, dr::Operand::LiteralSpecConstantOpInteger)
        }
        OperandKind::Enum(kind) => kind.to_rspirv(word).unwrap_or(plain),
    })
}

#[derive(Default)]
struct Loader {
    module: dr::Module,
    /// Line markers that wait for the next block.
    markers: Vec<dr::Instruction>,
}

impl Loader {
    fn place(&mut self, instruction: dr::Instruction) -> Result<(), Kind> {
        let misplaced = Kind::Unrepresentable("rspirv has no place for this instruction here");
        let opcode = instruction.class.opcode;
        if opcode == Op::Function {
            self.module.functions.push(dr::Function {
                def: Some(instruction),
                ..Default::default()
            });
            return Ok(());
        }
        let Some(function) = self.module.functions.last_mut() else {
            return self.place_global(instruction).ok_or(misplaced);
        };
        let is_open = function.end.is_none();
        match (opcode, function.blocks.last_mut()) {
            (Op::FunctionEnd, _) if is_open => function.end = Some(instruction),
            (Op::FunctionParameter, None) if is_open => function.parameters.push(instruction),
            (Op::Label, _) if is_open => function.blocks.push(dr::Block {
                label: Some(instruction),
                instructions: std::mem::take(&mut self.markers),
            }),
            (_, Some(block)) if is_open && !has_ended(block) => {
                block.instructions.push(instruction)
            }
            (Op::Line | Op::NoLine, _) => self.markers.push(instruction),
            _ => return Err(misplaced),
        }
        Ok(())
    }

    fn place_global(&mut self, instruction: dr::Instruction) -> Option<()> {
        let module = &mut self.module;
        let section = match instruction.class.opcode {
            Op::Capability => &mut module.capabilities,
            Op::Extension => &mut module.extensions,
            Op::ExtInstImport => &mut module.ext_inst_imports,
            Op::MemoryModel => {
                return module
                    .memory_model
                    .replace(instruction)
                    .is_none()
                    .then_some(());
            }
            Op::SamplerImageAddressingModeNV | Op::EntryPoint => &mut module.entry_points,
            Op::ExecutionMode | Op::ExecutionModeId => &mut module.execution_modes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => {
                &mut module.debug_string_source
            }
            Op::Name | Op::MemberName => &mut module.debug_names,
            Op::ModuleProcessed => &mut module.debug_module_processed,
            _ if instruction.class.opname.contains("Decorat") => &mut module.annotations,
            _ => &mut module.types_global_values,
        };
        section.push(instruction);
        Some(())
    }
}

fn has_ended(block: &dr::Block) -> bool {
    let last = block.instructions.last();
    last.is_some_and(|last| source::reflect::is_block_terminator(last.class.opcode))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble;

    #[test]
    fn takes_what_the_loader_refuses() {
        let words = assemble(
            r#"%set = OpExtInstImport "NonSemantic.Mine"
               OpExecutionModeId %main LocalSizeId %a %a %a
               OpDecorate %a SpecId 1
               %u = OpTypeInt 64 0
               %a = OpSpecConstant %u 0x100000000
               %b = OpSpecConstantOp %u VectorShuffle %a %a 0 1 2
               %c = OpExtInst %u %set 1 %a
               %main = OpFunction %u None %u
               %entry = OpLabel
               OpStore %a %a Aligned|MakePointerAvailable 4 %b
               OpReturn
               OpFunctionEnd"#,
        )
        .unwrap();
        let module = to_module(&words).unwrap();
        assert_eq!(from_module(&module).unwrap(), words);
        assert_eq!(module.annotations.len(), 1);
        let store = &module.functions[0].blocks[0].instructions[0];
        assert!(matches!(
            store.operands[3..],
            [dr::Operand::LiteralBit32(4), dr::Operand::IdScope(_)]
        ));
    }

    #[test]
    fn refuses_what_rspirv_cannot_hold() {
        for text in ["%a = OpPoisonKHR %t", "OpExtension !0xff"] {
            let error = to_module(&assemble(text).unwrap()).unwrap_err();
            assert!(matches!(error.kind, Kind::Unrepresentable(_)), "{text}");
        }
    }

    #[test]
    fn makes_up_a_missing_header() {
        let words = assemble("%void = OpTypeVoid").unwrap();
        let mut module = to_module(&words).unwrap();
        module.header = None;
        assert_eq!(from_module(&module).unwrap(), words);
    }
}
