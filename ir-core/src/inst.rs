//! Making instructions, and reading and changing their operands.

use crate::pool::List;
use crate::{Block, Inst, InstKind, Location, Module, Op, Operand, Type, Value, ValueDef};

#[derive(Clone)]
pub(crate) struct InstData {
    pub(crate) op: Op,
    pub(crate) operands: List<Operand>,
    pub(crate) result: Option<Value>,
    pub(crate) location: Option<Location>,
    pub(crate) block: Option<Block>,
    pub(crate) prev: Option<Inst>,
    pub(crate) next: Option<Inst>,
}

/// The values among some operands. Every walk uses it, and a `filter_map` is often left as a call.
#[derive(Clone)]
struct Args<'a>(std::slice::Iter<'a, Operand>);

impl Iterator for Args<'_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        loop {
            if let Operand::Value(value) = *self.0.next()? {
                return Some(value);
            }
        }
    }
}

impl Module {
    /// Makes an instruction that is in no block yet, with a result if `ty` is given.
    ///
    /// As in SPIR-V, a call or `OpExtInst` that yields nothing has a result of type `void`.
    /// Constructs are made by [`Module::create_if`] and its siblings.
    #[inline]
    pub fn create_inst(
        &mut self,
        op: impl Into<Op>,
        ty: Option<Type>,
        operands: &[Operand],
    ) -> Inst {
        let op = op.into();
        let def = ValueDef::Inst(self.insts.next_id());
        let result = ty.map(|ty| self.new_value(Some(ty), def, 0));
        let inst = self.new_inst(op, result, operands);
        self.record_edges(inst, op);
        inst
    }

    /// As [`Module::create_inst`], and puts it at the end of `block`.
    #[inline(always)]
    pub fn append_inst(
        &mut self,
        block: Block,
        op: impl Into<Op>,
        ty: Option<Type>,
        operands: &[Operand],
    ) -> Inst {
        let (op, inst) = (op.into(), self.insts.next_id());
        let result = ty.map(|ty| self.new_value(Some(ty), ValueDef::Inst(inst), 0));
        let operands = self.operand_pool.add_slice(operands);
        let ends = &mut self.blocks[block];
        let prev = ends.last.replace(inst);
        match prev {
            Some(prev) => self.insts[prev].next = Some(inst),
            None => ends.first = Some(inst),
        }
        self.insts.alloc(InstData {
            op,
            operands,
            result,
            location: None,
            block: Some(block),
            prev,
            next: None,
        });
        self.record_uses(inst, 0..operands.len());
        if matches!(
            op,
            Op::Terminator(_) | Op::Ordinary(InstKind::BranchIf { .. })
        ) {
            self.record_edges(inst, op);
        }
        inst
    }

    #[inline(always)]
    pub(crate) fn new_inst(&mut self, op: Op, result: Option<Value>, operands: &[Operand]) -> Inst {
        let operands = self.operand_pool.add_slice(operands);
        let data = InstData {
            op,
            operands,
            result,
            location: None,
            block: None,
            prev: None,
            next: None,
        };
        let inst = self.insts.alloc(data);
        self.record_uses(inst, 0..operands.len());
        inst
    }

    /// What an instruction does.
    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].op
    }

    /// An instruction's operands.
    #[inline(always)]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        self.operand_pool.get(self.insts[inst].operands)
    }

    /// The value at `index` among an instruction's operands.
    ///
    /// # Panics
    ///
    /// If that operand is not a value. In a valid module it is one wherever the opcode says so.
    #[inline(always)]
    pub fn arg(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
            .value()
            .expect("the operand is a value")
    }

    /// The values among an instruction's operands.
    #[inline]
    pub fn args(&self, inst: Inst) -> impl Iterator<Item = Value> + Clone + '_ {
        Args(self.operands(inst).iter())
    }

    /// The result of an instruction that is not a construct, if it has one.
    #[inline]
    pub fn result(&self, inst: Inst) -> Option<Value> {
        self.insts[inst].result
    }

    /// All results of an instruction or construct.
    #[inline]
    pub fn results(&self, inst: Inst) -> &[Value] {
        let data = &self.insts[inst];
        match data.op.construct() {
            Some(construct) => construct.results(self),
            None => data.result.as_slice(),
        }
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, inst: Inst, index: usize, operand: impl Into<Operand>) {
        self.operand_pool.get_mut(self.insts[inst].operands)[index] = operand.into();
        self.record_uses(inst, index..index + 1);
    }

    /// Replaces all operands.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Operand]) {
        self.insts[inst].operands = self.operand_pool.add_slice(operands);
        self.record_uses(inst, 0..operands.len());
    }

    pub(crate) fn insert_operand(&mut self, inst: Inst, index: usize, operand: Operand) {
        self.operand_pool
            .insert(&mut self.insts[inst].operands, index, operand);
        self.record_uses(inst, index..self.insts[inst].operands.len());
    }

    /// Gives an instruction another operation and operands. Its result and its place stay.
    ///
    /// # Panics
    ///
    /// If the old or the new operation is control flow: make a new instruction for that.
    pub fn rewrite(&mut self, inst: Inst, op: impl Into<Op>, operands: &[Operand]) {
        let op = op.into();
        assert!(
            op.opcode().is_some() && self.op(inst).opcode().is_some(),
            "control flow cannot be rewritten in place"
        );
        self.insts[inst].op = op;
        self.set_operands(inst, operands);
    }

    /// How likely the condition of an `If`, `branch_if` or `break_if` is to be true, and false.
    #[inline]
    pub fn branch_weights(&self, inst: Inst) -> Option<[u32; 2]> {
        self.branch_weights.get(&inst).copied()
    }

    /// Sets or clears [`Module::branch_weights`].
    pub fn set_branch_weights(&mut self, inst: Inst, weights: Option<[u32; 2]>) {
        match weights {
            Some(weights) => self.branch_weights.insert(inst, weights),
            None => self.branch_weights.remove(&inst),
        };
    }
}
