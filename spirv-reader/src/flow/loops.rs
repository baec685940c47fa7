//! Loops: the header, the continue construct and the back edge.

use ir_core::{Join, Jump, Loop, Operand, Terminator};

use super::Next;
use super::edges::Branch;
use super::frames::{Depth, Open};
use super::graph::{Node, Role};
use crate::Error;
use crate::error::{Result, unstructured};
use crate::reader::Reader;

#[derive(Clone, Copy)]
pub(super) struct OpenLoop {
    pub(super) construct: Loop,
    pub(super) in_continuing: bool,
    continue_target: Node,
    /// Where the header is its own continue target, all blocks go to the body. The branch of this
    /// one, the back edge, then makes up the continuing block.
    latch: Option<Node>,
}

impl Reader<'_> {
    /// Opens the loop that `header` heads, and swaps the arriving values for the body's parameters.
    pub(super) fn open_loop(&mut self, header: Node) -> Result<()> {
        self.offset = self.flow.graph[header].end as usize;
        let inst = self.instruction_at(self.offset);
        let &[merge, continue_target, control, ..] = inst.words else {
            return Err(Error::operand_count());
        };
        let (merge, continue_target) = (self.node(merge)?, self.node(continue_target)?);
        let construct = self.module.create_loop();
        if control != 0 || inst.words.len() > 3 {
            self.info(inst.opcode)?
                .decode(inst.words)
                .try_for_each(|operand| operand.map(drop))?;
            construct
                .construct()
                .set_hints(&mut self.module, &inst.words[2..]);
        }
        let entry = construct.inst(&self.module);
        self.place(entry);

        let depth = self.next_depth();
        self.flow.graph[header].role = Role::Header(depth);
        self.claim(merge, Role::Merge(depth))?;
        if continue_target != header {
            self.claim(continue_target, Role::Continue(depth))?;
        }
        let open = OpenLoop {
            construct,
            in_continuing: false,
            continue_target,
            latch: None,
        };
        self.push_frame(Open::Loop(open), construct.into(), header, Some(merge))?;

        let body = construct.body(&self.module);
        self.flow.scopes.open(body.block(), &self.module);
        for (position, phi) in self.phis(header).enumerate() {
            let ty = self.phi_type(phi)?;
            let param = body.add_param(&mut self.module, ty);
            let initial = std::mem::replace(&mut self.flow.arriving[position], param);
            self.module.push_arg(entry, param, initial);
        }
        Ok(())
    }

    fn open_loop_at(&mut self, depth: Depth) -> &mut OpenLoop {
        match &mut self.flow.frames[usize::from(depth.0)].open {
            Open::Loop(open) => open,
            Open::If(_) | Open::Switch(_) => unreachable!("the frame is a loop's"),
        }
    }

    /// Goes on after the body, or after the continuing block.
    pub(super) fn advance_loop(&mut self) -> Result<Next> {
        let (depth, header) = (Depth(self.next_depth().0 - 1), self.top().header);
        let open = *self.open_loop_at(depth);
        if open.in_continuing {
            self.flow.continuing -= 1;
            self.flow.graph[header].role = Role::Done;
            return Ok(self.close_construct());
        }
        self.open_loop_at(depth).in_continuing = true;
        self.flow.continuing += 1;
        let continuing = open.construct.continuing(&self.module);
        self.flow.scopes.open(continuing.block(), &self.module);
        let Some(first_edge) = self.module.jumps_to(Join::Start(continuing)).next() else {
            if open.continue_target != header {
                self.flow.graph[open.continue_target].role = Role::Done;
            }
            self.operands.clear();
            self.end_dead_continuing();
            return Ok(Next::Close);
        };
        if let Some(latch) = open.latch {
            self.position.recall(self.module.location(first_edge));
            return self.read_back_edge(latch, depth);
        }
        self.flow.arriving.clear();
        self.flow.arriving.extend(continuing.params(&self.module));
        Ok(Next::Arrive(open.continue_target))
    }

    /// If the current block is a continuing block, whose rest nothing reaches, gives it the back
    /// edge that every loop must have.
    pub(super) fn end_dead_continuing(&mut self) -> bool {
        let Some(&Open::Loop(OpenLoop {
            construct,
            in_continuing: true,
            ..
        })) = self.flow.frames.last().map(|frame| &frame.open)
        else {
            return false;
        };
        let params = construct.body(&self.module).params(&self.module);
        self.operands
            .extend(params.iter().map(|&param| Operand::Value(param)));
        self.append(Terminator::NextIteration(construct), None);
        true
    }

    /// Reads the terminator of `from`, which names the header of the loop at `depth`.
    pub(super) fn read_back_edge(&mut self, from: Node, depth: Depth) -> Result<Next> {
        let (header, merge) = (self.frame(depth).header, self.frame(depth).merge);
        let open = *self.open_loop_at(depth);
        let from_id = self.flow.graph[from].id;
        self.operands.clear();
        let all_is_body = open.continue_target == header && open.latch.is_none();
        if all_is_body && self.top().innermost_loop == Some(depth) {
            self.open_loop_at(depth).latch = Some(from);
            self.append(Jump::Continue(open.construct), None);
            return Ok(Next::Close);
        }
        if !(open.in_continuing && self.is_innermost(depth)) {
            return Err(unstructured!(
                "block {from_id} branches back, and does not end a continue construct"
            ));
        }
        let Branch::Fork(fork) = self.branch_of(from)? else {
            self.push_phi_args(from, header)?;
            self.append(Terminator::NextIteration(open.construct), None);
            return Ok(Next::Close);
        };
        let when = fork.targets[1] == header;
        let exit = fork.targets[usize::from(!when)];
        if Some(exit) != merge {
            return Err(unstructured!(
                "the back edge of block {from_id} has a target besides the loop's merge"
            ));
        }
        let condition = self.value(fork.condition)?;
        self.operands.push(condition.into());
        self.push_phi_args(from, header)?;
        self.ensure_join_values(Join::After(open.construct.into()), exit)?;
        self.push_phi_args(from, exit)?;
        let inst = self.append(
            Terminator::BreakIf {
                when,
                target: open.construct,
            },
            None,
        );
        self.keep_weights(inst, fork);
        Ok(Next::Close)
    }
}
