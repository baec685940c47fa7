//! Two-way selections, and arms that meet before the merge.
//!
//! An edge to a block where arms meet leaves the `If` with a flag set for that block. Each such
//! block then becomes an `If` on its flag, in an order where all its edges come first:
//!
//! ```text
//! %go, %p, %r = if %c { …; exit_if true, %a, undef } else { …; exit_if false, undef, %b }
//! %merged     = if %go { …uses %p…; exit_if %d } else { exit_if %r }
//! ```
//!
//! A block that every edge comes to needs no flag, and simply follows.

use std::ops::Range;

use ir_core::{If, Join, Jump, Operand, Type, Value};
use smallvec::SmallVec;

use super::Next;
use super::edges::{Branch, Fork};
use super::frames::{Depth, Frame, Open};
use super::graph::{Node, Role};
use crate::Error;
use crate::error::{Result, unstructured};
use crate::reader::Reader;

/// The results that take an edge on to `target`: a flag unless it is the merge, then its phis.
#[derive(Clone)]
struct Slot {
    target: Node,
    results: Range<u32>,
}

impl Slot {
    fn range(&self) -> Range<usize> {
        self.results.start as usize..self.results.end as usize
    }
}

/// What the false block will hold.
enum Otherwise {
    /// The header's edge to this block.
    Edge(Node),
    /// An exit that hands on what the previous `If` yielded for other targets.
    HandOn(Vec<Operand>),
    Begun,
}

pub(super) struct OpenIf {
    construct: If,
    otherwise: Otherwise,
    slots: SmallVec<[Slot; 1]>,
    /// For each result, what an edge to another target passes. Empty until arms meet.
    idle: Vec<Value>,
}

impl Reader<'_> {
    pub(super) fn open_selection(&mut self, header: Node) -> Result<Next> {
        let Branch::Fork(fork) = self.branch_of(header)? else {
            unreachable!("a selection keeps both its edges");
        };
        let (merge, control) = self.selection_merge(header)?;
        let next = self.open_if(header, fork, Some(merge))?;
        if control != 0 {
            self.top().construct.set_hints(&mut self.module, &[control]);
        }
        Ok(next)
    }

    /// Claims the merge block of an `OpSelectionMerge`, and returns it with the control mask.
    pub(super) fn selection_merge(&mut self, header: Node) -> Result<(Node, u32)> {
        let branch = std::mem::replace(&mut self.offset, self.flow.graph[header].end as usize);
        let &[merge, control] = self.instruction_at(self.offset).words else {
            return Err(Error::operand_count());
        };
        let merge = self.node(merge)?;
        self.claim(merge, Role::Merge(self.next_depth()))?;
        self.offset = branch;
        Ok((merge, control))
    }

    pub(super) fn open_if(
        &mut self,
        header: Node,
        fork: Fork,
        merge: Option<Node>,
    ) -> Result<Next> {
        let condition = self.value(fork.condition)?;
        let construct =
            self.begin_if(condition, Otherwise::Edge(fork.targets[1]), header, merge)?;
        self.keep_weights(construct.inst(&self.module), fork);
        self.go_to(header, fork.targets[0])
    }

    #[inline]
    fn begin_if(
        &mut self,
        condition: Value,
        otherwise: Otherwise,
        header: Node,
        merge: Option<Node>,
    ) -> Result<If> {
        let construct = self.module.create_if(condition);
        self.place(construct.inst(&self.module));
        let open = OpenIf {
            construct,
            otherwise,
            slots: SmallVec::new(),
            idle: Vec::new(),
        };
        self.push_frame(Open::If(open), construct.into(), header, merge)?;
        self.flow
            .scopes
            .open(construct.true_block(&self.module), &self.module);
        Ok(construct)
    }

    #[inline]
    fn top_if(&mut self) -> &mut OpenIf {
        match &mut self.top().open {
            Open::If(open) => open,
            Open::Loop(_) | Open::Switch(_) => unreachable!("the frame is a selection's"),
        }
    }

    /// Appends to `self.operands` the arguments that leave the innermost `If` on the way to `to`.
    #[inline]
    pub(super) fn push_selection_args(&mut self, from: Node, to: Node) -> Result<()> {
        let is_merge = self.top().merge == Some(to);
        let found = self
            .top_if()
            .slots
            .iter()
            .find(|slot| slot.target == to)
            .cloned();
        let slot = match found {
            Some(slot) => slot,
            None => self.add_slot(to, is_merge)?,
        };
        if is_merge && self.top_if().slots.len() == 1 {
            return self.push_phi_args(from, to);
        }
        let idle = std::mem::take(&mut self.top_if().idle);
        self.flow.carried.spend(idle.len())?;
        let (before, after) = (&idle[..slot.range().start], &idle[slot.range().end..]);
        self.operands
            .extend(before.iter().map(|&value| Operand::Value(value)));
        if !is_merge {
            self.flow.graph[to].edges_in = self.flow.graph[to].edges_in.saturating_sub(1);
            let set = self.module.value(true);
            self.operands.push(set.into());
        }
        self.push_phi_args(from, to)?;
        self.operands
            .extend(after.iter().map(|&value| Operand::Value(value)));
        self.top_if().idle = idle;
        Ok(())
    }

    /// Gives the innermost `If` the results for `target`.
    fn add_slot(&mut self, target: Node, is_merge: bool) -> Result<Slot> {
        let construct = self.top().construct;
        let start = construct.results(&self.module).len() as u32;
        if is_merge && self.top_if().slots.is_empty() {
            self.ensure_join_values(Join::After(construct), target)?;
        } else {
            self.add_rejoin_results(target, is_merge)?;
        }
        let slot = Slot {
            target,
            results: start..construct.results(&self.module).len() as u32,
        };
        self.top_if().slots.push(slot.clone());
        Ok(slot)
    }

    #[cold]
    fn add_rejoin_results(&mut self, target: Node, is_merge: bool) -> Result<()> {
        let construct = self.top().construct;
        self.flow.carried.note_flags(construct);
        self.complete_idle_values();
        if !is_merge {
            self.flow.graph[target].role = Role::Rejoin(Depth(self.next_depth().0 - 1));
            let unset = self.module.value(false);
            self.add_idle_result(self.module.type_of(unset), unset)?;
        }
        for phi in self.phis(target) {
            let ty = self.phi_type(phi)?;
            let undef = self.module.undef(ty);
            self.add_idle_result(ty, undef)?;
        }
        Ok(())
    }

    /// Results that were made while the merge was the only target have no idle values yet.
    fn complete_idle_values(&mut self) {
        let construct = self.top().construct;
        for position in self.top_if().idle.len()..construct.results(&self.module).len() {
            let ty = self
                .module
                .type_of(construct.results(&self.module)[position]);
            let undef = self.module.undef(ty);
            self.top_if().idle.push(undef);
        }
    }

    fn add_idle_result(&mut self, ty: Type, idle: Value) -> Result<()> {
        let join = Join::After(self.top().construct);
        self.flow
            .carried
            .spend(1 + self.module.jumps_to(join).count())?;
        self.module.add_join_value(join, ty, |_, _, _| idle);
        self.top_if().idle.push(idle);
        Ok(())
    }

    /// Goes on after the true block, or after the false one.
    pub(super) fn advance_if(&mut self) -> Result<Next> {
        let (header, construct) = (self.top().header, self.top_if().construct);
        let otherwise = std::mem::replace(&mut self.top_if().otherwise, Otherwise::Begun);
        if let Otherwise::Begun = otherwise {
            return self.close_if();
        }
        self.flow
            .scopes
            .open(construct.false_block(&self.module), &self.module);
        self.offset = self.flow.graph[header].terminator as usize;
        self.operands.clear();
        match otherwise {
            Otherwise::Edge(target) => return self.go_to(header, target),
            Otherwise::HandOn(values) => {
                self.complete_idle_values();
                let idle = std::mem::take(&mut self.top_if().idle);
                let added = idle
                    .iter()
                    .skip(values.len())
                    .map(|&value| Operand::Value(value));
                self.operands.extend(values.iter().copied().chain(added));
                self.append(Jump::ExitIf(construct), None)
            }
            Otherwise::Begun => unreachable!("that closed the selection above"),
        };
        Ok(Next::Close)
    }

    fn close_if(&mut self) -> Result<Next> {
        let Some(Frame {
            open: Open::If(open),
            construct,
            header,
            merge,
            ..
        }) = self.flow.frames.pop()
        else {
            unreachable!("the frame is a selection's");
        };
        self.flow.carried.note_end(construct, &self.module);
        if open.slots.iter().any(|slot| Some(slot.target) != merge) {
            return self.open_rejoin(open, header, merge);
        }
        self.flow.arriving.clear();
        self.flow.arriving.extend(construct.results(&self.module));
        let next = self.go_on_at_merge(merge, !open.slots.is_empty());
        if merge.is_some()
            && open.slots.is_empty()
            && open.construct.is_loop_header_branch(&self.module)
        {
            construct.set_hints(&mut self.module, &[0]);
        }
        Ok(next)
    }

    /// Opens the `If` for the next block where arms meet.
    #[cold]
    fn open_rejoin(&mut self, previous: OpenIf, header: Node, merge: Option<Node>) -> Result<Next> {
        let is_ready =
            |slot: &&Slot| Some(slot.target) != merge && self.flow.graph[slot.target].edges_in == 0;
        let Some(ready) = previous.slots.iter().find(is_ready) else {
            let id = self.flow.graph[header].id;
            return Err(unstructured!(
                "a block of the selection at {id} is also entered from outside it"
            ));
        };
        let results = previous
            .construct
            .construct()
            .results(&self.module)
            .to_vec();
        let others = || {
            previous
                .slots
                .iter()
                .filter(|slot| slot.target != ready.target)
        };
        self.flow.arriving.clear();
        self.flow.arriving.extend(&results[ready.range()][1..]);
        // Where every edge comes here, this block dominates the rest. A flag would hide that, and
        // its pointers would need phis.
        if others().next().is_none() {
            if let Some(merge) = merge {
                self.flow.graph[merge].role = Role::Postponed(self.next_depth());
            }
            return Ok(Next::Arrive(ready.target));
        }
        let condition = results[ready.range().start];
        let handed_on = others().flat_map(|slot| &results[slot.range()]);
        let otherwise = Otherwise::HandOn(handed_on.map(|&value| value.into()).collect());
        let construct = self.begin_if(condition, otherwise, header, merge)?;
        self.flow.carried.note_flags(construct.into());
        for slot in others() {
            let start = construct.construct().results(&self.module).len() as u32;
            self.add_rejoin_results(slot.target, Some(slot.target) == merge)?;
            let results = start..start + slot.results.len() as u32;
            self.top_if().slots.push(Slot {
                target: slot.target,
                results,
            });
        }
        Ok(Next::Arrive(ready.target))
    }
}
