//! Turns a function's graph of blocks into nested constructs.
//!
//! The descent keeps its own stack. Each step reads one SPIR-V block into the current block of the
//! IR and returns the [`Next`] thing to do.

mod carry;
mod edges;
mod frames;
mod graph;
mod loops;
mod phis;
mod scopes;
mod selection;
mod switch;

use ir_core::{Block, Inst, InstKind, Join, Opcode, Terminator, TypeKind, Value};
use spirv_syntax::binary::{Instruction, Instructions};

use self::carry::Carried;
use self::frames::{Frame, Open};
use self::graph::{Graph, Node, Role};
use self::phis::WidePhis;
use self::scopes::Scopes;
use crate::Error;
use crate::error::{Result, invalid, unstructured};
use crate::ids::Id;
use crate::reader::Reader;

pub(crate) struct Flow {
    pub(crate) scopes: Scopes,
    pub(crate) last_variable: Option<Inst>,
    graph: Graph,
    frames: Vec<Frame>,
    carried: Carried,
    wide_phis: WidePhis,
    /// The values for the phis of the block that is read next.
    arriving: Vec<Value>,
    /// How many continuing blocks are open.
    continuing: usize,
}

impl Flow {
    pub(crate) fn new() -> Self {
        Self {
            scopes: Scopes::new(),
            last_variable: None,
            graph: Graph::default(),
            frames: Vec::new(),
            carried: Carried::default(),
            wide_phis: WidePhis::default(),
            arriving: Vec::new(),
            continuing: 0,
        }
    }
}

#[derive(Clone, Copy)]
enum Next {
    /// Read this block, whose one live edge comes from the given block.
    Follow { node: Node, from: Node },
    /// Read this block, whose phis take the values in `Flow::arriving`.
    Arrive(Node),
    /// The current block of the IR has its terminator.
    Close,
}

impl<'a> Reader<'a> {
    pub(crate) fn read_body(&mut self, body: Block, stream: &mut Instructions<'a>) -> Result<()> {
        self.scan_blocks(stream)?;
        self.count_edges()?;
        self.flow.last_variable = None;
        self.flow.arriving.clear();
        self.flow.scopes.open(body, &self.module);
        if self.flow.graph[Node::ENTRY].phi_count > 0 {
            return Err(invalid!("the function's first block has a phi"));
        }
        let mut next = Next::Arrive(Node::ENTRY);
        loop {
            next = match next {
                Next::Follow { node, from } => {
                    self.position.reset();
                    self.follow_edge(from, node)?;
                    self.read_block(node)?
                }
                Next::Arrive(node) => {
                    self.arrive(node)?;
                    self.read_block(node)?
                }
                Next::Close => {
                    self.flow.scopes.close(&self.module);
                    self.position.reset();
                    match self.flow.frames.last().map(|frame| &frame.open) {
                        Some(Open::If(_)) => self.advance_if()?,
                        Some(Open::Loop(_)) => self.advance_loop()?,
                        Some(Open::Switch(_)) => self.advance_switch()?,
                        None => return Ok(()),
                    }
                }
            }
        }
    }

    #[inline]
    fn read_block(&mut self, node: Node) -> Result<Next> {
        let data = self.flow.graph[node];
        let mut offset = data.start as usize;
        while offset < data.end as usize {
            let inst = self.instruction_at(offset);
            self.offset = offset;
            offset += 1 + inst.words.len();
            self.read_ordinary(inst)?;
        }
        self.offset = data.terminator as usize;
        self.read_terminator(node, self.instruction_at(self.offset))
    }

    fn read_terminator(&mut self, node: Node, inst: Instruction<'a>) -> Result<Next> {
        let merge = self.merge_opcode(node);
        self.operands.clear();
        let terminator = match (inst.opcode, merge) {
            (Opcode::BranchConditional, Some(Opcode::SelectionMerge)) => {
                return self.open_selection(node);
            }
            (Opcode::Switch, Some(Opcode::SelectionMerge)) => return self.open_switch(node),
            (Opcode::Branch | Opcode::BranchConditional, None | Some(Opcode::LoopMerge)) => {
                return self.read_branch(node);
            }
            (Opcode::Switch, _) => return Err(unstructured!("the switch has no OpSelectionMerge")),
            (_, Some(_)) => {
                return Err(invalid!(
                    "this terminator cannot follow a merge instruction"
                ));
            }
            (Opcode::Return, None) => Terminator::Return,
            (Opcode::ReturnValue, None) => {
                let &[value] = inst.words else {
                    return Err(Error::operand_count());
                };
                let value = self.value(Id(value))?;
                self.operands.push(value.into());
                Terminator::Return
            }
            (Opcode::Kill, None) => self.read_kill(),
            (Opcode::TerminateInvocation, None) => Terminator::TerminateInvocation,
            (Opcode::Unreachable, None) => Terminator::Unreachable,
            (opcode, None) => {
                self.read_operands(self.info(opcode)?, inst.words)?;
                self.refuse_forward_uses()?;
                Terminator::EndInvocation(opcode)
            }
        };
        if self.flow.continuing > 0 {
            return Err(unstructured!(
                "a continue construct is left other than by its back edge"
            ));
        }
        self.append(terminator, None);
        Ok(Next::Close)
    }

    /// Appends `discard`, and sets up the `ret` that follows it.
    fn read_kill(&mut self) -> Terminator {
        self.append(InstKind::Discard, None);
        let ty = self
            .function
            .map(|(_, function)| function.return_type(&self.module));
        if let Some(ty) = ty.filter(|&ty| self.module.type_kind(ty) != TypeKind::Void) {
            let zero = self.module.zero(ty);
            self.operands.push(zero.into());
        }
        Terminator::Return
    }

    /// Closes a `Loop` or `Switch`, whose results are its merge block's phis.
    fn close_construct(&mut self) -> Next {
        let Frame {
            construct, merge, ..
        } = self.flow.frames.pop().expect("a construct is open");
        self.flow.carried.note_end(construct, &self.module);
        let is_reached = self
            .module
            .jumps_to(Join::After(construct))
            .next()
            .is_some();
        self.flow.arriving.clear();
        self.flow.arriving.extend(construct.results(&self.module));
        self.go_on_at_merge(merge, is_reached)
    }

    fn go_on_at_merge(&mut self, merge: Option<Node>, is_reached: bool) -> Next {
        match merge {
            Some(merge) if is_reached => return Next::Arrive(merge),
            Some(merge) => self.flow.graph[merge].role = Role::Done,
            None => {}
        }
        self.operands.clear();
        if !self.end_dead_continuing() {
            self.append(Terminator::Unreachable, None);
        }
        Next::Close
    }
}
