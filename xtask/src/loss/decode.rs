//! Instructions with their ids told from their literals.

use std::collections::HashMap;

use anyhow::{Context, Result};
use spirv_syntax::Opcode;
use spirv_syntax::binary::{Instruction, Instructions, unpack_string};
use spirv_syntax::grammar::{ExtSet, Grammar, OperandKind};

pub(super) type Id = u32;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Operand {
    Id(Id),
    Number(Vec<u32>),
    Text(Vec<u8>),
}

impl Operand {
    pub(super) fn id(&self) -> Option<Id> {
        match *self {
            Self::Id(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(PartialEq, Eq)]
pub(super) struct Inst {
    pub(super) opcode: Opcode,
    pub(super) offset: usize,
    pub(super) result_type: Option<Id>,
    pub(super) result: Option<Id>,
    pub(super) operands: Vec<Operand>,
    /// Whether this is an instruction of GLSL.std.450.
    pub(super) is_builtin: bool,
    /// The operands of the markers in force: `OpLine`, `DebugLine` and `DebugScope`.
    pub(super) markers: [Option<Vec<Operand>>; 3],
}

impl Inst {
    pub(super) fn name(&self) -> String {
        format!("Op{}", self.opcode.name().unwrap_or("Unknown"))
    }

    pub(super) fn ids(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.operands.iter().filter_map(Operand::id)
    }
}

/// What earlier instructions say about later ones.
#[derive(Default)]
pub(super) struct Tables {
    pub(super) imports: HashMap<Id, Vec<u8>>,
    /// For each integer scalar or vector type, its width and its count of components.
    pub(super) integer_shapes: HashMap<Id, (u32, u32)>,
    pub(super) types_of_values: HashMap<Id, Id>,
}

pub(super) fn decode(words: &[u32]) -> Result<(Vec<Inst>, Tables)> {
    let (mut insts, mut tables) = (Vec::new(), Tables::default());
    for instruction in Instructions::new(words) {
        let instruction = instruction?;
        let inst = tables
            .decode(&instruction)
            .with_context(|| format!("at word {}", instruction.offset))?;
        tables.note(&inst, instruction.words);
        insts.push(inst);
    }
    Ok((insts, tables))
}

impl Tables {
    fn decode(&self, instruction: &Instruction) -> Result<Inst> {
        let info = Grammar::get().instruction(instruction.opcode);
        let info = info.context("unknown opcode")?;
        let mut words = instruction.words;
        let mut take = |present: bool| present.then(|| words.split_off_first()).flatten().copied();
        let (result_type, result) = (take(info.has_result_type), take(info.has_result));

        let mut operands = info.decode(words);
        let import = words.first().and_then(|set| self.imports.get(set));
        let import = import.filter(|_| {
            matches!(
                info.opcode,
                Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR
            )
        });
        if let Some(set) = import.and_then(|name| ExtSet::from_import_name(name)) {
            operands = operands.with_ext_set(set);
        }
        if info.opcode == Opcode::Switch {
            let selector = words.first().and_then(|id| self.types_of_values.get(id));
            let shape = selector.and_then(|ty| self.integer_shapes.get(ty));
            operands = operands.with_selector_width(shape.context("no integer selector")?.0);
        }
        let operands = operands.map(|operand| {
            operand.map(|operand| match operand.kind {
                OperandKind::Id => Operand::Id(operand.words[0]),
                OperandKind::String => Operand::Text(unpack_string(operand.words).into_owned()),
                _ => Operand::Number(operand.words.to_vec()),
            })
        });
        Ok(Inst {
            opcode: info.opcode,
            offset: instruction.offset,
            result_type,
            result,
            operands: operands.collect::<Result<_, _>>()?,
            is_builtin: import.is_some_and(|name| name == b"GLSL.std.450"),
            markers: Default::default(),
        })
    }

    fn note(&mut self, inst: &Inst, words: &[u32]) {
        self.types_of_values
            .extend(inst.result.zip(inst.result_type));
        match (inst.opcode, words) {
            (Opcode::ExtInstImport, [id, name @ ..]) => {
                self.imports.insert(*id, unpack_string(name).into_owned());
            }
            (Opcode::TypeInt, &[id, width, _]) => {
                self.integer_shapes.insert(id, (width, 1));
            }
            (Opcode::TypeVector | Opcode::TypeVectorIdEXT, &[id, component, count]) => {
                if let Some(&(width, _)) = self.integer_shapes.get(&component) {
                    // A count that is an id differs between the modules.
                    let is_literal = inst.opcode == Opcode::TypeVector;
                    let count = if is_literal { count } else { 0 };
                    self.integer_shapes.insert(id, (width, count));
                }
            }
            _ => {}
        }
    }
}
