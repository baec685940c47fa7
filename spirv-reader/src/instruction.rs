//! Ordinary instructions and their operands. Nothing here knows of control flow.

use ir_core::{Inst, InstKind, Op, Opcode, Operand, Place, Symbol, Type};
use spirv_syntax::binary::{Instruction, string_word_count, unpack_string};
use spirv_syntax::grammar::{
    InstructionClass, InstructionInfo, OperandError, OperandKind, Operands,
};

use crate::Error;
use crate::error::{Result, invalid, unsupported};
use crate::ids::{Id, Scope};
use crate::reader::Reader;

/// An operand that names something which is defined later.
pub(crate) struct ForwardUse {
    id: Id,
    index: usize,
    offset: usize,
    /// `None` until the instruction is made.
    user: Option<Inst>,
}

/// An instruction's words, split at its result.
pub(crate) struct Parts<'a> {
    pub(crate) ty: Option<Type>,
    pub(crate) result: Option<Id>,
    pub(crate) operands: &'a [u32],
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn info(&self, opcode: Opcode) -> Result<&'static InstructionInfo> {
        self.grammar
            .instruction(opcode)
            .ok_or_else(|| unsupported!("unknown opcode"))
    }

    #[inline(always)]
    pub(crate) fn split(&self, info: &InstructionInfo, words: &'a [u32]) -> Result<Parts<'a>> {
        let (ty, result, operands) = match (info.has_result_type, info.has_result, words) {
            (true, _, [ty, id, rest @ ..]) => (Some(self.ty(Id(*ty))?), Some(Id(*id)), rest),
            (false, true, [id, rest @ ..]) => (None, Some(Id(*id)), rest),
            (false, false, rest) => (None, None, rest),
            _ => return Err(Error::operand_count()),
        };
        Ok(Parts {
            ty,
            result,
            operands,
        })
    }

    /// Fills `self.operands`.
    #[inline(always)]
    pub(crate) fn read_operands(&mut self, info: &InstructionInfo, words: &[u32]) -> Result<()> {
        self.operands.clear();
        let Some(ids) = info.flat.ids_among(words.len()) else {
            return self.push_decoded(info.decode(words));
        };
        let (ids, literals) = words.split_at(ids);
        self.push_ids(ids)?;
        self.push_literals(literals);
        Ok(())
    }

    /// Fills `self.operands` for an `OpVariable`. The IR takes the storage class from the type.
    #[inline]
    pub(crate) fn read_variable_operands(&mut self, ty: Option<Type>, words: &[u32]) -> Result<()> {
        let ([class] | [class, _]) = *words else {
            return Err(Error::operand_count());
        };
        if ty.and_then(|ty| self.module.storage_class(ty)) != Some(ir_core::StorageClass(class)) {
            return Err(invalid!(
                "the variable's type is not a pointer of its storage class"
            ));
        }
        self.operands.clear();
        self.push_ids(&words[1..])
    }

    #[inline(always)]
    pub(crate) fn push_ids(&mut self, ids: &[u32]) -> Result<()> {
        for &id in ids {
            let operand = match self.try_operand(Id(id))? {
                Some(operand) => operand,
                None => self.forward_use(Id(id)),
            };
            self.operands.push(operand);
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn push_literals(&mut self, words: &[u32]) {
        for &word in words {
            self.operands.push(Operand::Literal(word));
        }
    }

    pub(crate) fn push_decoded(&mut self, operands: Operands<'_>) -> Result<()> {
        for operand in operands {
            let operand = operand?;
            match operand.kind {
                OperandKind::Id => self.push_ids(operand.words)?,
                OperandKind::String => {
                    let symbol = self.module.add_symbol(unpack_string(operand.words));
                    self.operands.push(symbol.into());
                }
                _ => self.push_literals(operand.words),
            }
        }
        Ok(())
    }

    /// The string that `words` start with, and the words after it.
    #[inline]
    pub(crate) fn string(&mut self, words: &'a [u32]) -> Result<(Symbol, &'a [u32])> {
        let count = string_word_count(words).ok_or(OperandError::UnterminatedString)?;
        let (text, rest) = words.split_at(count);
        Ok((self.module.add_symbol(unpack_string(text)), rest))
    }

    /// Notes that the next operand is not defined yet, and returns a stand-in.
    #[cold]
    fn forward_use(&mut self, id: Id) -> Operand {
        let (index, offset) = (self.operands.len(), self.offset);
        self.forward_uses.push(ForwardUse {
            id,
            index,
            offset,
            user: None,
        });
        Operand::Literal(id.0)
    }

    /// Says which instruction the operands just read went to. Only a function may be named before
    /// its definition, except by debug information at module level.
    #[inline]
    pub(crate) fn claim_forward_uses(&mut self, user: Inst) {
        let unclaimed = self
            .forward_uses
            .iter_mut()
            .rev()
            .take_while(|it| it.user.is_none());
        unclaimed.for_each(|forward| forward.user = Some(user));
    }

    /// Refuses the operands just read if one is not defined yet.
    #[inline]
    pub(crate) fn refuse_forward_uses(&self) -> Result<()> {
        match self.forward_uses.last() {
            Some(&ForwardUse { id, user: None, .. }) => Err(self.not_a(id, "value")),
            _ => Ok(()),
        }
    }

    pub(crate) fn resolve_forward_uses(&mut self) -> Result<()> {
        for ForwardUse {
            id,
            index,
            offset,
            user,
        } in std::mem::take(&mut self.forward_uses)
        {
            let Some(user) = user else { continue };
            let entry = self.ids.get(id);
            let is_debug_info =
                self.module.block_of(user).is_none() && self.module.extended_inst(user).is_some();
            if entry.scope != Scope::GLOBAL
                || !(is_debug_info || entry.operand.function().is_some())
            {
                self.offset = offset;
                self.recall_context(user);
                return Err(match self.ids.get(id).scope {
                    Scope::UNDEFINED => invalid!("id {id} is undefined"),
                    _ => invalid!("id {id} is used where its definition does not dominate"),
                });
            }
            self.module.set_operand(user, index, entry.operand);
        }
        Ok(())
    }

    /// Makes an error speak of the function and line of an instruction that was read earlier.
    #[cold]
    fn recall_context(&mut self, inst: Inst) {
        self.position.recall(self.module.location(inst));
        self.function = self.module.function_of(inst).and_then(|function| {
            let mut stream = spirv_syntax::binary::Instructions::new(self.words).flatten();
            let position = self
                .module
                .functions()
                .iter()
                .position(|&it| it == function)?;
            let header = stream
                .by_ref()
                .filter(|it| it.opcode == Opcode::Function)
                .nth(position)?;
            Some((Id(header.words[1]), function))
        });
    }

    /// Appends an instruction, with `self.operands`, to the current block.
    #[inline(always)]
    pub(crate) fn append(&mut self, op: impl Into<Op>, ty: Option<Type>) -> Inst {
        let block = self.flow.scopes.block();
        let inst = self.module.append_inst(block, op, ty, &self.operands);
        self.locate_here(inst);
        inst
    }

    /// Appends an instruction that is already made to the current block.
    #[inline]
    pub(crate) fn place(&mut self, inst: Inst) {
        self.module
            .insert(Place::End(self.flow.scopes.block()), inst);
        self.locate_here(inst);
    }

    /// Reads an instruction of a block that is neither its merge instruction nor its terminator.
    #[inline(always)]
    pub(crate) fn read_ordinary(&mut self, inst: Instruction<'a>) -> Result<()> {
        match inst.opcode {
            // The edges into the block have seen to these.
            Opcode::Label | Opcode::Phi => Ok(()),
            Opcode::Line | Opcode::NoLine => self.read_line(inst),
            Opcode::ExtInst => self.read_extended(inst),
            _ => self.read_plain(inst),
        }
    }

    #[inline(always)]
    fn read_plain(&mut self, inst: Instruction<'a>) -> Result<()> {
        let info = self.info(inst.opcode)?;
        let Parts {
            ty,
            result,
            operands,
        } = self.split(info, inst.words)?;
        if info.class != InstructionClass::Other || (ty.is_none() && is_module_level(info)) {
            return Err(invalid!("this instruction cannot stand in a function"));
        }
        match inst.opcode {
            Opcode::Variable => self.read_variable_operands(ty, operands)?,
            _ => self.read_operands(info, operands)?,
        }
        let made = self.append(InstKind::from_opcode(inst.opcode), ty);
        self.finish_local(made, result)?;
        match inst.opcode {
            Opcode::Variable | Opcode::UntypedVariableKHR => self.move_to_front(made),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(crate) fn finish_local(&mut self, inst: Inst, result: Option<Id>) -> Result<()> {
        if !self.forward_uses.is_empty() {
            self.claim_forward_uses(inst);
        }
        match result.zip(self.module.result(inst)) {
            Some((id, value)) => self.define(id, value.into(), self.flow.scopes.current()),
            None => Ok(()),
        }
    }
}

/// Of the instructions with no result type, whether this one stands only outside functions.
#[inline]
fn is_module_level(info: &InstructionInfo) -> bool {
    info.has_result
        || crate::annotations::is_annotation(info.opcode)
        || crate::declarations::is_setting(info.opcode)
}
