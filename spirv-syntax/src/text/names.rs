//! Readable names for the ids of a disassembly.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::number::NumberType;
use crate::binary::{Instruction, unpack_string};
use crate::{Opcode, StorageClass};

/// Names are built from names, so without a limit a deep type's would grow with its depth.
const MAX_LENGTH: usize = 64;

/// A unique name for each id that has an `OpName` or is a simple type or constant.
#[derive(Default)]
pub(super) struct IdNames {
    names: HashMap<u32, String>,
    taken: HashSet<String>,
}

impl IdNames {
    /// The id with its `%`.
    pub(super) fn display(&self, id: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.names.get(&id) {
            Some(name) => write!(f, "%{name}"),
            None => write!(f, "%{id}"),
        })
    }

    /// Takes the name, if any, that the module's next instruction suggests.
    pub(super) fn record(&mut self, instruction: Instruction<'_>, number: Option<NumberType>) {
        if let Some((id, name)) = self.suggest(instruction, number) {
            self.assign(id, &name);
        }
    }

    fn suggest(
        &self,
        instruction: Instruction<'_>,
        number: Option<NumberType>,
    ) -> Option<(u32, String)> {
        let name = |id| self.names.get(id);
        Some(match (instruction.opcode, instruction.words) {
            (Opcode::Name, [id, text @ ..]) => {
                let text = unpack_string(text);
                // glslang appends a function's signature, as in `shade(vf3;`.
                let text = text.split(|&byte| byte == b'(').next()?;
                (*id, String::from_utf8_lossy(text).into_owned())
            }
            (Opcode::TypeVoid, [id]) => (*id, "void".into()),
            (Opcode::TypeBool, [id]) => (*id, "bool".into()),
            (Opcode::TypeInt, [id, width, 0]) => (*id, format!("u{width}")),
            (Opcode::TypeInt, [id, width, _]) => (*id, format!("i{width}")),
            (Opcode::TypeFloat, [id, width]) => (*id, format!("f{width}")),
            (Opcode::TypeVector, [id, of, count]) => (*id, format!("vec{count}_{}", name(of)?)),
            (Opcode::TypeMatrix, [id, of, count]) => (*id, format!("mat{count}_{}", name(of)?)),
            (Opcode::TypePointer, [id, class, to]) => {
                (*id, format!("ptr_{}_{}", StorageClass(*class), name(to)?))
            }
            (Opcode::ConstantTrue, [_, id]) => (*id, "true".into()),
            (Opcode::ConstantFalse, [_, id]) => (*id, "false".into()),
            (Opcode::Constant, [of, id, value @ ..]) => {
                let value = number?.spell(value)?.replace('-', "n");
                (
                    *id,
                    format!("{}_{}", name(of)?, value.trim_end_matches(".0")),
                )
            }
            _ => return None,
        })
    }

    fn assign(&mut self, id: u32, suggestion: &str) {
        if suggestion.is_empty() || suggestion.len() > MAX_LENGTH || self.names.contains_key(&id) {
            return;
        }
        let mut name = suggestion.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert(0, '_');
        }
        if self.taken.contains(&name) {
            name = format!("{name}_{id}");
        }
        // If that is taken too, the id keeps its number, which no name can be.
        if self.taken.insert(name.clone()) {
            self.names.insert(id, name);
        }
    }
}
