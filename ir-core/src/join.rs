//! Joins, where edges meet and their arguments become values. This is what phis are in SPIR-V.

use std::ops::Range;

use crate::pool::List;
use crate::{
    Construct, ConstructKind, Inst, InstKind, Jump, Module, MultiInBlock, Op, Operand, Terminator,
    Type, Use, Value, ValueDef,
};

/// A place where edges meet. Each edge has one argument for each of the join's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Join {
    /// Just after a construct. The values are its results.
    After(Construct),
    /// The start of a block. The values are its parameters.
    Start(MultiInBlock),
}

impl Jump {
    /// Where it goes.
    #[inline]
    pub fn target(self, module: &Module) -> Join {
        match self {
            Self::ExitIf(construct) => Join::After(construct.into()),
            Self::ExitSwitch(construct) => Join::After(construct.into()),
            Self::ExitLoop(construct) => Join::After(construct.into()),
            Self::Continue(construct) => Join::Start(construct.continuing(module)),
            Self::Fallthrough(case) => Join::Start(case),
        }
    }
}

impl Module {
    /// The results or parameters of a join.
    #[inline]
    pub fn join_values(&self, join: Join) -> &[Value] {
        match join {
            Join::After(construct) => construct.results(self),
            Join::Start(block) => block.params(self),
        }
    }

    /// The join that a result or block parameter belongs to.
    #[inline]
    pub fn join_of(&self, value: Value) -> Option<Join> {
        match self.def(value) {
            ValueDef::Result(construct) => Some(Join::After(construct)),
            ValueDef::BlockParam(block) => Some(Join::Start(block)),
            ValueDef::Global(_) | ValueDef::Inst(_) | ValueDef::FunctionParam(_) => None,
        }
    }

    /// The terminators and `branch_if`s that go to a join, in the order in which they were made.
    #[inline]
    pub fn jumps_to(&self, join: Join) -> impl Iterator<Item = Inst> + Clone + '_ {
        let edges = match join {
            Join::After(construct) => self.constructs[construct].edges,
            Join::Start(block) => self.blocks[block.block()].edges,
        };
        self.edge_pool
            .get(edges)
            .iter()
            .copied()
            .filter(|&edge| self.block_of(edge).is_some())
    }

    /// Every edge into a join: the `Loop` or `Switch` itself for a body or a case, then the jumps.
    pub fn edges(&self, join: Join) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.entry_edge(join).into_iter().chain(self.jumps_to(join))
    }

    fn entry_edge(&self, join: Join) -> Option<Inst> {
        let Join::Start(block) = join else {
            return None;
        };
        let construct = block.construct(self);
        let is_continuing = matches!(construct.kind(self), ConstructKind::Loop(_))
            && self.block_position(block.block()) == 1;
        (!is_continuing).then(|| construct.inst(self))
    }

    /// Which operands of `edge` are its arguments for `join`. The edge is not a `Switch`.
    #[inline]
    fn arg_range(&self, edge: Inst, join: Join) -> Range<usize> {
        let len = self.insts[edge].operands.len();
        match (self.op(edge), join) {
            (Op::Ordinary(InstKind::BranchIf { .. }), _) => len.min(1)..len,
            (Op::Terminator(Terminator::BreakIf { target, .. }), _) => {
                let split = len.min(1 + target.body(self).params(self).len());
                if join == Join::After(target.into()) {
                    split..len
                } else {
                    len.min(1)..split
                }
            }
            _ => 0..len,
        }
    }

    /// The arguments that a jump or a `Loop` passes to `join`. For a `Switch`, see
    /// [`Module::initial_value`].
    #[inline]
    pub fn edge_args(&self, edge: Inst, join: Join) -> &[Operand] {
        &self.operands(edge)[self.arg_range(edge, join)]
    }

    /// The operand of `edge` that gives a result or block parameter its value.
    fn arg_index(&self, edge: Inst, join: Join, value: Value) -> Option<usize> {
        if let Op::Ordinary(InstKind::Switch(_)) = self.op(edge) {
            return self.case_slots.get(&value).map(|&slot| slot as usize);
        }
        self.arg_range(edge, join).nth(self.position(value))
    }

    /// The operands that flow into a result or block parameter, one for each edge.
    pub fn incoming(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        self.join_of(value).into_iter().flat_map(move |join| {
            self.edges(join).filter_map(move |inst| {
                self.arg_index(inst, join, value)
                    .map(|index| Use { inst, index })
            })
        })
    }

    /// The value that a parameter of a body or case has when its construct enters the block.
    pub fn initial_value(&self, param: Value) -> Option<Value> {
        let join = self.join_of(param)?;
        let edge = self.entry_edge(join)?;
        self.operands(edge)
            .get(self.arg_index(edge, join, param)?)?
            .value()
    }

    /// Gives `edge` its argument for `value`, a result or block parameter. Arguments are given in
    /// the order of the join's values.
    ///
    /// # Panics
    ///
    /// If `value` belongs to no join.
    pub fn push_arg(&mut self, edge: Inst, value: Value, arg: Value) {
        let join = self
            .join_of(value)
            .expect("the value is a result or a block parameter");
        let len = self.insts[edge].operands.len();
        let index = match (self.op(edge), join) {
            (Op::Ordinary(InstKind::Switch(switch)), _) => {
                self.case_slots.insert(value, len as u32);
                self.value_pool
                    .push(&mut self.constructs[switch.construct()].case_params, value);
                len
            }
            (Op::Terminator(Terminator::BreakIf { .. }), Join::Start(_)) => {
                len.min(1 + self.position(value))
            }
            _ => len,
        };
        self.insert_operand(edge, index, arg.into());
    }

    /// Adds a result or block parameter, and gives each edge the argument that `arg_for` picks.
    ///
    /// `arg_for` gets the edge and the new value.
    pub fn add_join_value(
        &mut self,
        join: Join,
        ty: Type,
        mut arg_for: impl FnMut(&mut Module, Inst, Value) -> Value,
    ) -> Value {
        let value = match join {
            Join::After(construct) => construct.add_result(self, ty),
            Join::Start(block) => block.add_param(self, ty),
        };
        let edges: smallvec::SmallVec<[Inst; 8]> = self.edges(join).collect();
        for edge in edges {
            let arg = arg_for(self, edge, value);
            self.push_arg(edge, value, arg);
        }
        value
    }

    /// Removes the results or block parameters that `keep` refuses, with their arguments on every
    /// edge. They must have no other uses left.
    pub fn retain_join_values(&mut self, join: Join, mut keep: impl FnMut(Value) -> bool) {
        let values = self.join_values(join).to_vec();
        let kept: Vec<bool> = values.iter().map(|&value| keep(value)).collect();
        if !kept.contains(&false) {
            return;
        }
        for edge in self.edges(join).collect::<Vec<_>>() {
            if let Op::Ordinary(InstKind::Switch(switch)) = self.op(edge) {
                for (&value, _) in values.iter().zip(&kept).filter(|(_, kept)| !**kept) {
                    self.remove_case_slot(switch.into(), value);
                }
                continue;
            }
            let args = self.arg_range(edge, join);
            self.operand_pool
                .retain(&mut self.insts[edge].operands, |index, _| {
                    !args.contains(&index) || kept.get(index - args.start) != Some(&false)
                });
            self.record_uses(edge, args.start..self.insts[edge].operands.len());
        }
        let list = match join {
            Join::After(construct) => &mut self.constructs[construct].results,
            Join::Start(block) => &mut self.blocks[block.block()].params,
        };
        self.value_pool.retain(list, |index, _| kept[index]);
        for (position, &value) in self.value_pool.get(*list).iter().enumerate() {
            self.values[value].position = position as u32;
        }
    }

    /// Fills the slot with the last one, so that a switch with many cases shifts nothing.
    fn remove_case_slot(&mut self, switch: Construct, param: Value) {
        let Some(slot) = self.case_slots.remove(&param) else {
            return;
        };
        let (inst, params) = (switch.inst(self), self.constructs[switch].case_params);
        let last = params.len();
        let moved = self.value_pool.get(params)[last - 1];
        if moved != param {
            self.value_pool.get_mut(params)[slot as usize - 1] = moved;
            self.case_slots.insert(moved, slot);
            self.set_operand(inst, slot as usize, self.operands(inst)[last]);
        }
        self.constructs[switch].case_params.truncate(last - 1);
        self.insts[inst].operands.truncate(last);
    }

    /// Notes a new instruction at the joins that it goes to.
    #[inline]
    pub(crate) fn record_edges(&mut self, inst: Inst, op: Op) {
        match op {
            Op::Ordinary(InstKind::BranchIf { jump, .. })
            | Op::Terminator(Terminator::Jump(jump)) => self.record_edge(inst, jump.target(self)),
            Op::Terminator(Terminator::NextIteration(target)) => {
                self.record_edge(inst, Join::Start(target.body(self)));
            }
            Op::Terminator(Terminator::BreakIf { target, .. }) => {
                self.record_edge(inst, Join::Start(target.body(self)));
                self.record_edge(inst, Join::After(target.into()));
            }
            Op::Terminator(
                Terminator::Return
                | Terminator::TerminateInvocation
                | Terminator::Unreachable
                | Terminator::EndInvocation(_),
            )
            | Op::Ordinary(_) => {}
        }
    }

    fn record_edge(&mut self, inst: Inst, join: Join) {
        let edges: &mut List<Inst> = match join {
            Join::After(construct) => &mut self.constructs[construct].edges,
            Join::Start(block) => &mut self.blocks[block.block()].edges,
        };
        self.edge_pool.push(edges, inst);
    }
}
